"""What the offsets' tables predict: the word in a gap, and the probability of a sentence."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import log_expit, softmax

from ..layout import Layout
from .sampling import Paths

InputRows = Callable[[np.ndarray], np.ndarray]
_TARGETS_AT_A_TIME = 512


def gap_probabilities(
    layout: Layout,
    input_rows: InputRows,
    outputs: np.ndarray,
    noise: np.ndarray,
    context: list[int],
    gap: int,
) -> np.ndarray | None:
    """Each word's chance to stand before context[gap]; None if no known word is near enough."""
    ids = np.array([*context[:gap], -1, *context[gap:]])
    evidence, present = _evidence(layout, input_rows, ids, np.array([gap]))
    if not present.any():
        return None
    # Negative sampling learns each score relative to the noise, so the noise is the prior.
    return softmax(outputs[:, : layout.positional_size] @ evidence.ravel() + np.log(noise))


def log_probability(
    layout: Layout, input_rows: InputRows, nodes: np.ndarray, paths: Paths, ids: np.ndarray
) -> float:
    """The sum of log p(word | neighbour, offset) over all pairs of a sentence."""
    starts, points, signs = paths
    known, total = np.flatnonzero(ids >= 0), 0.0
    for first in range(0, len(known), _TARGETS_AT_A_TIME):
        places = known[first : first + _TARGETS_AT_A_TIME]
        evidence, present = _evidence(layout, input_rows, ids, places)
        ways = [np.arange(starts[word], starts[word + 1]) for word in ids[places].tolist()]
        steps = np.concatenate(ways)
        target = np.repeat(np.arange(len(places)), [len(way) for way in ways])
        rows = nodes[points[steps], : layout.positional_size].reshape(-1, *evidence.shape[1:])
        scores = np.einsum("stk,stk->st", rows, evidence[target]) * signs[steps, np.newaxis]
        total += float(log_expit(scores.astype(np.float64))[present[target]].sum())
    return total


def _evidence(
    layout: Layout, input_rows: InputRows, ids: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each place and offset, the input row that predicts it, and whether there is one."""
    padded = np.pad(ids, layout.window, constant_values=-1)
    sources = padded[places[:, np.newaxis] + layout.window - layout.offsets]
    present = sources >= 0
    words, which = np.unique(np.maximum(sources, 0), return_inverse=True)
    rows = input_rows(words)[:, : layout.positional_size].reshape(len(words), -1, layout.width)
    evidence = rows[which.reshape(sources.shape), np.arange(len(layout.offsets))]
    return evidence * present[..., np.newaxis], present
