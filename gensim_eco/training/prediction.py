"""What the offsets' tables predict: the word in a gap, and the probability of a sentence."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from scipy.special import log_expit, softmax

from .corpus import UNKNOWN, IterableCorpus
from .lifecycle import Lifecycle
from .sampling import Paths, huffman_paths, noise_weights

logger = logging.getLogger(__name__)

_TARGETS_AT_A_TIME = 512


def likeliest_words(
    model: Word2Vec, life: Lifecycle, words: Sequence[Any], topn: int, gap: int | None
) -> list[tuple[Any, float]] | None:
    """The words most likely to stand before words[gap]; None if no known word is near enough."""
    if not model.negative or vars(model).get("syn1neg") is None:
        raise RuntimeError("predict_output_word needs a model trained with negative > 0.")
    if isinstance(words, str):
        raise TypeError("The context is a string. Pass a list of tokens.")
    wv = model.wv
    context = [wv.get_index(word, UNKNOWN) for word in words]
    if gap is None:
        gap = (len(context) + 1) // 2
    if not 0 <= gap <= len(context):
        raise ValueError(f"position is {gap}. It must be from 0 to {len(context)}.")
    ids = np.insert(np.array(context, int), gap, UNKNOWN)
    evidence, present = _evidence(model, life, ids, np.array([gap]))
    if not present.any():
        logger.warning("No context word within %i places of the gap is known.", model.window)
        return None
    # Negative sampling learns each score relative to the noise, so the noise is the prior.
    prior = np.log(noise_weights(wv.counts(), model.ns_exponent)[: len(model.syn1neg)])
    scores = model.syn1neg[:, : wv.layout.positional_size] @ evidence.ravel()
    chances = softmax(scores + prior)
    best = np.argsort(-chances, kind="stable")[:topn]
    return [(wv.index_to_key[word], float(chances[word])) for word in best]


def sentence_scores(
    model: Word2Vec, life: Lifecycle, sentences: Iterable[Any], limit: int
) -> np.ndarray:
    """Each sentence's sum of log p(word | neighbour, offset) over its pairs."""
    if not model.hs or vars(model).get("syn1") is None:
        raise RuntimeError("score needs a model trained with hs=1.")
    paths = huffman_paths(model.wv.expandos, len(model.wv))
    remaining = iter(sentences)
    scores = []
    for sentence in islice(remaining, limit):
        ids = next(IterableCorpus([sentence]).ids(model.wv.key_to_index))
        scores.append(_log_probability(model, life, paths, ids))
    if next(remaining, None) is not None:
        logger.warning("Stopped after total_sentences=%i sentences.", limit)
    return np.array(scores, np.float32)


def _log_probability(model: Word2Vec, life: Lifecycle, paths: Paths, ids: np.ndarray) -> float:
    """One sentence's score. A word's probability is that of each turn on its way down the tree."""
    node_rows = model.syn1[:, : model.wv.layout.positional_size]
    known_places = np.flatnonzero(ids >= 0)
    total = 0.0
    for first in range(0, len(known_places), _TARGETS_AT_A_TIME):
        places = known_places[first : first + _TARGETS_AT_A_TIME]
        evidence, present = _evidence(model, life, ids, places)

        # All the targets' turns in one array.
        words = ids[places].tolist()
        ways = [np.arange(paths.starts[word], paths.starts[word + 1]) for word in words]
        turns = np.concatenate(ways)
        target_of_turn = np.repeat(np.arange(len(places)), [len(way) for way in ways])

        # A score for each turn and offset.
        rows = node_rows[paths.nodes[turns]].reshape(-1, *evidence.shape[1:])
        scores = np.einsum("stk,stk->st", rows, evidence[target_of_turn])
        scores = scores * paths.signs[turns, np.newaxis]
        total += float(log_expit(scores.astype(np.float64))[present[target_of_turn]].sum())
    return total


def _evidence(
    model: Word2Vec, life: Lifecycle, ids: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each place and offset, the input row that predicts it, and whether there is one."""
    layout = model.wv.layout
    padded = np.pad(ids, layout.window, constant_values=UNKNOWN)
    sources = padded[places[:, np.newaxis] + layout.window - layout.offsets]
    present = sources >= 0

    # Undoing the finish is slow, so each different word is asked for once.
    words, word_of_source = np.unique(np.maximum(sources, 0), return_inverse=True)
    rows = life.input_rows(model.wv, words)[:, : layout.positional_size]
    by_word_and_offset = rows.reshape(len(words), -1, layout.width)
    offsets = np.arange(len(layout.offsets))
    evidence = by_word_and_offset[word_of_source.reshape(sources.shape), offsets]
    return evidence * present[..., np.newaxis], present
