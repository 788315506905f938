"""What the offsets' tables predict: the word in a gap, and the probability of a sentence."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from scipy.special import log_expit, softmax

from .corpus import IterableCorpus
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
    wv, context = model.wv, [model.wv.get_index(word, -1) for word in words]
    gap = (len(context) + 1) // 2 if gap is None else gap
    if not 0 <= gap <= len(context):
        raise ValueError(f"position is {gap}. It must be from 0 to {len(context)}.")
    evidence, present = _evidence(
        model, life, np.insert(np.array(context, int), gap, -1), np.array([gap])
    )
    if not present.any():
        logger.warning("No context word within %i places of the gap is known.", model.window)
        return None
    # Negative sampling learns each score relative to the noise, so the noise is the prior.
    prior = np.log(noise_weights(wv.counts(), model.ns_exponent)[: len(model.syn1neg)])
    chances = softmax(model.syn1neg[:, : wv.layout.positional_size] @ evidence.ravel() + prior)
    best = np.argsort(-chances, kind="stable")[:topn]
    return [(wv.index_to_key[word], float(chances[word])) for word in best]


def sentence_scores(
    model: Word2Vec, life: Lifecycle, sentences: Iterable[Any], limit: int
) -> np.ndarray:
    """Each sentence's sum of log p(word | neighbour, offset) over its pairs."""
    if not model.hs or vars(model).get("syn1") is None:
        raise RuntimeError("score needs a model trained with hs=1.")
    rest, paths = iter(sentences), huffman_paths(model.wv.expandos, len(model.wv))
    ids = (next(IterableCorpus([one]).ids(model.wv.key_to_index)) for one in islice(rest, limit))
    scores = [_log_probability(model, life, paths, sentence) for sentence in ids]
    if next(rest, None) is not None:
        logger.warning("Stopped after total_sentences=%i sentences.", limit)
    return np.array(scores, np.float32)


def _log_probability(model: Word2Vec, life: Lifecycle, paths: Paths, ids: np.ndarray) -> float:
    nodes = model.syn1[:, : model.wv.layout.positional_size]
    starts, points, signs = paths
    known, total = np.flatnonzero(ids >= 0), 0.0
    for first in range(0, len(known), _TARGETS_AT_A_TIME):
        places = known[first : first + _TARGETS_AT_A_TIME]
        evidence, present = _evidence(model, life, ids, places)
        ways = [np.arange(starts[word], starts[word + 1]) for word in ids[places].tolist()]
        steps = np.concatenate(ways)
        target = np.repeat(np.arange(len(places)), [len(way) for way in ways])
        rows = nodes[points[steps]].reshape(-1, *evidence.shape[1:])
        scores = np.einsum("stk,stk->st", rows, evidence[target]) * signs[steps, np.newaxis]
        total += float(log_expit(scores.astype(np.float64))[present[target]].sum())
    return total


def _evidence(
    model: Word2Vec, life: Lifecycle, ids: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each place and offset, the input row that predicts it, and whether there is one."""
    layout = model.wv.layout
    padded = np.pad(ids, layout.window, constant_values=-1)
    sources = padded[places[:, np.newaxis] + layout.window - layout.offsets]
    present = sources >= 0
    words, which = np.unique(np.maximum(sources, 0), return_inverse=True)
    rows = life.input_rows(model.wv, words)[:, : layout.positional_size]
    evidence = rows.reshape(len(words), -1, layout.width)[
        which.reshape(sources.shape), np.arange(len(layout.offsets))
    ]
    return evidence * present[..., np.newaxis], present
