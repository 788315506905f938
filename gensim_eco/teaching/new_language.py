"""Adding a language to a model, from translations into the languages that it knows.

Each new word is placed so that the new language's texts point where their translations do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._kernels.weighing import rarities
from .._kernels.words import spelling_vectors
from ..export_format import Export
from ..subwords import Subwords
from ..tables import Table
from ..text_rules import UNSPACED, Tokenizer
from ..vectors import EcoKeyedVectors
from .adapting import at_part_lengths, can_be_adapted
from .fitting import Meanings, unit
from .joining import Spellings, joined_grammar, with_rows
from .student import subwords_of

FEWEST_PAIRS = 10
MOST_PAIRS = 3_000_000
LONGEST_TEXT = 1000  # characters
# When a new word is spelt like an old one, each meaning counts by its frequency to this power.
SAY_OF_FREQUENCY = 0.6
_SAMPLE = 2000  # pairs, which tell the new side from the known one
_LEAST_LEAD = 0.1  # of the known side, in the share of its words that the model knows
_LEAST_TEXT = 100_000  # words. A word is not common just because its list is short
_SEED = 0

Pair = tuple[str, str]


def with_language(wv: Any, pairs: Sequence[Pair], lang: str) -> EcoKeyedVectors:
    """New vectors that know `lang` too. Its texts may be the pairs' first or their second."""
    _check(wv, pairs)
    texts, translations = _new_and_known(wv, pairs)
    splitter = Tokenizer({}, replace(wv.text_rules, punctuation=False))
    split_texts = [splitter.tokens(text) for text in texts]
    counts = Counter(word for words in split_texts for word in words)
    # Numbers mean the same in every language, and keep their rows.
    words = [word for word, _ in counts.most_common() if any(map(str.isalpha, word))]
    if not words:
        raise ValueError(f"The new column, as in {texts[0]!r:.40}, has no words. Choose another.")
    word_counts = np.array([counts[word] for word in words], np.int64)

    targets = wv.encode(translations)[:, : wv.layout.trained_size]
    meanings, weights = _fitted(wv, _bags(split_texts, words), targets, word_counts)
    model = _with_words(wv, words, word_counts, meanings, weights)
    if wv.subwords is not None:
        model = replace(model, subwords=_with_grams(wv, words, meanings, word_counts))
    if wv.grammar is not None:
        read_as = _single_translations(wv, split_texts, translations)
        model = replace(model, grammar=joined_grammar(wv.grammar, model.keys, read_as))

    languages = wv.meta.get("languages") or [wv.meta.get("lang")]
    about = {"lang": "xx", "languages": list(dict.fromkeys(filter(None, [*languages, lang])))}
    if "license" in wv.meta:
        about["license"] = wv.meta["license"]
    return EcoKeyedVectors.from_contents(replace(model, about=about))


def _check(wv: Any, pairs: Sequence[Pair]) -> None:
    if not can_be_adapted(wv):
        raise ValueError("Only ECO vectors with a spelling part take another language. Give xx.")
    if not FEWEST_PAIRS <= len(pairs) <= MOST_PAIRS:
        raise ValueError(
            f"There are {len(pairs):,} translations. Give from {FEWEST_PAIRS} to {MOST_PAIRS:,}; "
            "some ten thousands make a useful model."
        )
    longest = max((text for pair in pairs for text in pair), key=len)
    if len(longest) > LONGEST_TEXT:
        raise ValueError(
            f"A text has {len(longest):,} characters ({longest[:40]!r}...), and may have "
            f"{LONGEST_TEXT:,}. Give words, phrases or single sentences."
        )


def _new_and_known(wv: EcoKeyedVectors, pairs: Sequence[Pair]) -> tuple[list[str], list[str]]:
    """The side of which the model knows fewer words, and then the other."""
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    sides = list(zip(*sample, strict=True))
    known_shares = [float(np.mean([wv.coverage(text) for text in side])) for side in sides]
    if abs(known_shares[0] - known_shares[1]) < _LEAST_LEAD:
        raise ValueError(
            f"The model knows {known_shares[0]:.0%} of one column's words, and "
            f"{known_shares[1]:.0%} of the other's. Give one column in a new language, and one in "
            "a language that it knows."
        )
    new_side = int(np.argmin(known_shares))
    if sum(bool(UNSPACED.search(text)) for text in sides[new_side]) > len(sample) / 2:
        raise ValueError(
            "The new language is written without spaces, so the model could not find its words. "
            "Train a model of its own, with a multilingual transformer as the teacher."
        )
    return [pair[new_side] for pair in pairs], [pair[1 - new_side] for pair in pairs]


def _bags(split_texts: list[list[str]], words: list[str]) -> sparse.csr_array:
    """A matrix that counts the words of each text."""
    place_of = {word: place for place, word in enumerate(words)}
    places = [[place_of[word] for word in text if word in place_of] for text in split_texts]
    columns = np.array([place for of_text in places for place in of_text], np.int32)
    starts = np.cumsum([0, *map(len, places)])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), (len(split_texts), len(words)))


def _fitted(
    wv: EcoKeyedVectors, bags: sparse.csr_array, targets: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The words' order and topic parts at their lengths, and their weights."""
    # A word starts at the mean of its texts' translations, in which short texts count far more.
    sizes = np.diff(bags.indptr)
    says = np.maximum(sizes, 1).astype(np.float32) ** -2
    first_guess = bags.T @ (targets * says[:, np.newaxis])

    topic = wv.layout.topic
    meanings = Meanings(unit(first_guess[:, topic]), rarities(counts))
    is_useful = (sizes > 0) & targets.any(axis=1)
    meanings.fit(bags[np.flatnonzero(is_useful)], unit(targets[is_useful][:, topic]), _SEED)

    spelling = np.zeros((len(counts), wv.layout.spelling_size), np.float32)
    orders = first_guess[:, : wv.layout.positional_size]
    rows = at_part_lengths(np.hstack([orders, meanings.directions, spelling]), wv.layout)
    return rows, meanings.weights


def _with_words(
    wv: EcoKeyedVectors, words: list[str], counts: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> Export:
    """The model with these words. One that is spelt like an old key shares that key's row."""
    old = wv.contents()
    layout = wv.layout
    old_rows = np.array([wv.key_to_index.get(word, -1) for word in words])
    is_new = old_rows < 0
    shared = old_rows[~is_new]

    # The new language's text counts as much as that of each old one.
    words_of_a_language = old.counts.sum() / len(wv.meta.get("languages") or [None])
    shares = counts / max(counts.sum(), _LEAST_TEXT)
    counts = np.ceil(shares * words_of_a_language).astype(np.int64)
    new_says = counts[~is_new] ** SAY_OF_FREQUENCY
    new_shares = new_says / (new_says + old.counts[shared] ** SAY_OF_FREQUENCY)

    shared_rows = old.words.decode(shared)
    change = rows[~is_new] - shared_rows
    change[:, layout.trained_size :] = 0  # the spelling stays
    shared_rows = at_part_lengths(shared_rows + new_shares[:, np.newaxis] * change, layout)
    old_weights = np.where(old.weights > 0, old.weights, rarities(old.counts))
    old_weights[shared] += new_shares * (weights[~is_new] - old_weights[shared])

    new_words = [word for word in words if word not in wv.key_to_index]
    new_rows = rows[is_new]
    spelling = spelling_vectors(new_words, layout.spelling_size, layout.part_lengths[-1])
    new_rows[:, layout.trained_size :] = spelling

    # The other old rows keep their very bytes.
    table = with_rows(old.words, np.vstack([new_rows, shared_rows]))
    places = np.arange(len(old.keys) + len(new_words))
    places[shared] = len(places) + np.arange(len(shared))
    return replace(
        old,
        keys=old.keys + new_words,
        counts=np.append(old.counts, counts[is_new]),
        weights=np.append(old_weights, weights[is_new]).astype(np.float32),
        words=_rows_at(table, places),
    )


def _with_grams(
    wv: EcoKeyedVectors, words: list[str], rows: np.ndarray, counts: np.ndarray
) -> Subwords:
    """The model's n-grams, and those of the new words that it lacks. They give unseen forms."""
    old = wv.subwords
    assert old is not None
    # An n-gram must occur twice to get a row, and a dictionary has each stem only once.
    fitted = subwords_of(2 * words, np.vstack([rows, rows]), np.tile(counts, 2), wv.layout)
    is_new = ~np.isin(fitted.hashes, old.hashes)
    table = with_rows(old.table, fitted.table.decode()[is_new])

    hashes = np.append(old.hashes, fitted.hashes[is_new])
    order = np.argsort(hashes)
    return replace(old, hashes=hashes[order], table=_rows_at(table, order))


def _rows_at(table: Table, places: np.ndarray) -> Table:
    return Table(table.values[places], None if table.scales is None else table.scales[places])


def _single_translations(
    wv: EcoKeyedVectors, split_texts: list[list[str]], translations: list[str]
) -> Spellings:
    """For each new word that is translated by one key, the first such key. It lends its grammar."""
    read_as: Spellings = {}
    for words, translation in zip(split_texts, translations, strict=True):
        if len(words) == 1 and words[0] not in wv.key_to_index:
            tokens = wv.tokenize(translation)
            if len(tokens) == 1 and tokens[0] in wv.key_to_index:
                read_as.setdefault(words[0], tokens[0])
    return read_as
