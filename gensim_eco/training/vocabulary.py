"""From raw counts to a vocabulary, by gensim's rules but a whole array at a time."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors, Word2Vec

from . import sampling
from .corpus import Pruner

TrimRule = Callable[[Any, int, int], int]


class NoWordsError(RuntimeError, ValueError):
    """There is nothing to train on. It is bad input, for which gensim raises RuntimeError."""


def pruner(max_size: int | None, trim_rule: TrimRule | None) -> Pruner | None:
    """A function to keep the counts within `max_vocab_size`. Each pruning drops commoner words."""
    if not max_size:
        return None
    threshold = 1

    def prune(counts: dict[Any, int]) -> None:
        nonlocal threshold
        if len(counts) > max_size:
            utils.prune_vocab(counts, threshold, trim_rule=trim_rule)
            threshold += 1

    return prune


def lowest_count(raw: Mapping[Any, int], min_count: int, most_words: int | None) -> int:
    """`min_count`, raised until at most `most_words` reach it."""
    if most_words is None or most_words >= len(raw):
        return min_count
    highest_left_out = sorted(raw.values(), reverse=True)[most_words]
    return max(min_count, highest_left_out + 1)


def retained(raw: Mapping[Any, int], min_count: int, trim_rule: TrimRule | None) -> dict[Any, int]:
    """The words that stay in the vocabulary, with their counts."""
    if trim_rule is None:
        return {word: count for word, count in raw.items() if count >= min_count}
    return {
        word: count
        for word, count in raw.items()
        if utils.keep_vocab_item(word, count, min_count, trim_rule)
    }


def report(
    raw: Mapping[Any, int], words: Mapping[Any, int], sample: float | None
) -> dict[str, int]:
    """What gensim's `prepare_vocab` returns, if of `raw` these words stay."""
    counts = np.array(list(words.values()), np.int64)
    chances = sampling.keep_chances(counts, sample)
    return {
        "drop_unique": len(raw) - len(words),
        "retain_total": int(counts.sum()),
        "downsample_unique": int((chances < 1).sum()),
        "downsample_total": int((chances * counts).sum()),
        "num_retained_words": len(words),
    }


def clear(wv: KeyedVectors) -> None:
    """Drop every word, with its row and its lock."""
    wv.index_to_key = []
    wv.key_to_index = {}
    wv.expandos = {}
    wv.vectors = np.zeros((0, wv.vector_size), np.float32)
    wv.vectors_lockf = np.ones(1, np.float32)


def derive_attributes(model: Word2Vec) -> None:
    """Set what gensim derives from the counts."""
    chances = sampling.keep_chances(model.wv.counts(), model.sample)
    model.wv.expandos["sample_int"] = sampling.as_uint32(chances)
    if model.hs:
        model.create_binary_tree()
    if model.negative:
        model.make_cum_table()


def add_words(wv: KeyedVectors, words: Mapping[Any, int], raw: Mapping[Any, int]) -> None:
    """Append the new ones among `words`, and add `raw`'s counts to every word's."""
    for word in words:
        if word not in wv.key_to_index:
            wv.key_to_index[word] = len(wv.index_to_key)
            wv.index_to_key.append(word)
    wv.allocate_vecattrs(["count"], [int])
    wv.expandos["count"] += np.array([raw.get(word, 0) for word in wv.index_to_key], np.int64)


def huffman_codes(counts: np.ndarray) -> dict[str, np.ndarray]:
    """gensim's "code" and "point" attributes for words with these counts."""
    # gensim builds the tree by looking indices up as keys, which goes wrong with integer tokens.
    keyless = KeyedVectors(1, len(counts))
    keyless.expandos["count"] = counts
    Word2Vec.create_binary_tree(SimpleNamespace(wv=keyless))
    return {name: keyless.expandos[name] for name in ("code", "point")}
