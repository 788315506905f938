"""Vectors for character n-grams, fitted to the trained word vectors by ridge regression.

A word that was never seen gets the sum of its n-grams' rows. So the rows are fitted such that
this sum comes near the vector of each word that was seen.

Training n-gram rows in the kernel, as fastText does, would cost some twenty rows a word in every
epoch. Fitting them afterwards costs a few passes over the vocabulary, whatever the corpus's size.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ._kernels.words import Grams, gram_hashes
from .tables import Table

RIDGE = 1.0  # how hard each row is pulled towards zero
ITERATIONS = 6  # of conjugate gradients; 3 scored lower
HALF_TRUSTED_COUNT = 20  # a word seen this often has half the weight of a frequent one
COLUMNS_AT_A_TIME = 20
COLUMNS_FOR_A_THREAD = 80  # which keeps the threads' scratch within the size of one table
_WORDS_TO_MEASURE = 5000  # enough to tell a typical length
_SOLVED = 1e-20  # an error so small that another step would divide by almost zero


@dataclass(frozen=True)
class Subwords:
    """A row for each n-gram, in the order of their hashes."""

    hashes: np.ndarray
    table: Table
    longest: int = 6  # letters in an n-gram

    def grams(self) -> Grams:
        """The kernel's view."""
        return Grams(self.hashes, self.table.view(), self.longest)

    def of_unit_length(self, keys: list[Any]) -> "Subwords":
        """The same rows, scaled so that a typical word like these keys has length 1."""
        stride = len(keys) // _WORDS_TO_MEASURE + 1
        lengths = np.linalg.norm(self.grams().vectors(keys[::stride]), axis=1)
        factor = np.float32(1)
        if lengths.any():
            factor = np.float32(1 / np.median(lengths[lengths > 0]))

        values = self.table.values
        if self.table.scales is None:
            table = Table(values * factor)
        else:
            table = Table(values, self.table.scales * factor)
        return replace(self, table=table.astype(values.dtype.name))


def most_rows(words: int) -> int:
    """How many n-grams are kept. Beyond one for each word, more gain nothing."""
    return max(words, min(4 * words, 50_000))


def fit_subwords(
    keys: list[Any],
    vectors: np.ndarray,
    counts: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    workers: int = 1,
    rows: int | None = None,
    longest: int = 6,
) -> Subwords:
    """Fit a row for each of the commonest n-grams.

    Args:
        keys: the words.
        vectors: a row for each word.
        counts: how often each was seen. A rare word's vector is noisy, so it counts for less.
        centre, scale: for each column. A word's target is `(vector - centre) * scale`.
        workers: the most threads to use.
        rows: the most n-grams to keep; by default, `most_rows`.
        longest: the most letters in an n-gram.

    Returns:
        Rows whose sum over a word, divided by the root of their number, is near its target.
    """
    hashes, design = _design_matrix(keys, rows or most_rows(len(keys)), longest)
    regression = _Regression(design, counts)
    table = np.zeros((len(hashes), vectors.shape[1]), np.float32)

    def fit_columns(start: int) -> None:
        columns = slice(start, start + COLUMNS_AT_A_TIME)
        # The targets get no name, so that their memory is free again before the solver starts.
        residual = regression.to_grams((vectors[:, columns] - centre[columns]) * scale[columns])
        regression.solve(residual, out=table[:, columns])

    # Columns are separate problems in fixed groups, so the thread count changes no byte.
    starts = range(0, vectors.shape[1], COLUMNS_AT_A_TIME)
    most_workers = max(vectors.shape[1] // COLUMNS_FOR_A_THREAD, 1)
    with ThreadPoolExecutor(min(workers, most_workers), "eco-subwords") as threads:
        try:
            list(threads.map(fit_columns, starts))
        finally:
            regression.cancelled.set()  # after Ctrl-C, the threads stop at their next step
    return Subwords(hashes, Table(table), longest)


class _Regression:
    """Solves (Dᵀ W D + RIDGE) rows = Dᵀ W targets, for the design matrix D and the words' trust W.

    It works in place wherever it can, since this is the peak of a training's memory.
    """

    def __init__(self, design: sparse.csr_array, counts: np.ndarray) -> None:
        self.cancelled = threading.Event()
        self._design = design
        trust = counts / (counts + HALF_TRUSTED_COUNT)
        self._trust = trust.astype(np.float32)[:, np.newaxis]
        # The diagonal of the left side. Dividing by it evens out common and rare n-grams.
        self._diagonal = design.power(2).T @ self._trust + np.float32(RIDGE)

    def to_grams(self, by_word: np.ndarray) -> np.ndarray:
        """Dᵀ W times a row for each word, which is overwritten."""
        by_word *= self._trust
        return self._design.T @ by_word

    def solve(self, residual: np.ndarray, out: np.ndarray) -> None:
        """Conjugate gradients. `out` starts as zeros, and `residual` as the right side."""
        direction = residual / self._diagonal
        error = _dot(residual, direction)
        for _ in range(ITERATIONS):
            if error < _SOLVED or self.cancelled.is_set():
                break
            # The left side, applied to the direction, tells how far to go along it.
            scratch = self.to_grams(self._design @ direction)
            scratch += RIDGE * direction
            step = error / _dot(direction, scratch)

            scratch *= step
            residual -= scratch
            np.multiply(direction, step, out=scratch)
            out += scratch

            # The next direction is what is left to fit, with a share of the last one.
            np.divide(residual, self._diagonal, out=scratch)
            previous_error = error
            error = _dot(residual, scratch)
            direction *= error / previous_error
            direction += scratch
            del scratch  # before the next one is made


def _dot(first: np.ndarray, second: np.ndarray) -> np.floating:
    """The sum of two matrices' products, cell by cell, without a matrix of those products."""
    return np.einsum("ij,ij->", first, second)


def _design_matrix(keys: list[Any], rows: int, longest: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The hashes of the n-grams that are kept, and a matrix of words by those n-grams.

    A word has 1 / √n for each of its n kept n-grams.
    """
    # All words' n-grams in one array, in which word i has those from starts[i] to starts[i + 1].
    grams, starts = gram_hashes(keys, longest)
    hashes, columns = _commonest(grams, rows)
    del grams

    is_kept = columns >= 0
    kept_before = np.concatenate([[0], np.cumsum(is_kept)])
    starts = kept_before[starts]
    del kept_before
    kept_of_word = np.diff(starts)
    value_of_word = np.maximum(kept_of_word, 1) ** -0.5
    values = np.repeat(value_of_word, kept_of_word).astype(np.float32)
    if len(values) < 2**31:
        starts = starts.astype(np.int32)  # or SciPy would widen the columns to match

    design = sparse.csr_array((values, columns[is_kept], starts), shape=(len(keys), len(hashes)))
    design.sum_duplicates()  # a word may hold an n-gram twice
    return hashes, design


def _commonest(grams: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The commonest hashes that occur at least twice, sorted, and each gram's place among them.

    The place of a gram that is not kept is -1. `grams` is sorted in place, to save memory.
    """
    order = np.argsort(grams)
    grams[:] = grams[order]

    # Equal hashes now stand in runs.
    starts_run = np.ones(len(grams), bool)
    starts_run[1:] = grams[1:] != grams[:-1]
    run_starts = np.flatnonzero(starts_run)
    run_lengths = np.diff(run_starts, append=len(grams))

    longest_runs = np.argsort(-run_lengths, kind="stable")[:most]
    is_kept = np.zeros(len(run_starts), bool)
    is_kept[longest_runs] = True
    is_kept &= run_lengths >= 2

    place_of_run = np.full(len(run_starts), -1, np.int32)
    place_of_run[is_kept] = np.arange(np.count_nonzero(is_kept))
    places = np.empty(len(grams), np.int32)
    places[order] = np.repeat(place_of_run, run_lengths)
    return grams[run_starts[is_kept]], places
