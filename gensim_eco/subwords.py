"""Vectors for character n-grams, fitted to the trained word vectors by ridge regression.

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

RIDGE = 1.0
ITERATIONS = 6  # of conjugate gradients; 3 scored lower
HALF_TRUSTED_COUNT = 20  # a word seen this often has half the weight of a frequent one
COLUMNS_AT_A_TIME = 20
COLUMNS_FOR_A_THREAD = 80  # which keeps the threads' scratch within the size of one table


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
        lengths = np.linalg.norm(self.grams().vectors(keys[:: len(keys) // 5000 + 1]), axis=1)
        factor = np.float32(1 / np.median(lengths[lengths > 0]) if lengths.any() else 1)
        values, scales = self.table.values, self.table.scales
        table = Table(values * factor) if scales is None else Table(values, scales * factor)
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
    """N-gram rows whose sum over a word, by the root of their number, nears its scaled vector."""
    hashes, design = _design_matrix(keys, rows or most_rows(len(keys)), longest)
    trust = (counts / (counts + HALF_TRUSTED_COUNT)).astype(np.float32)[:, np.newaxis]
    diagonal = design.power(2).T @ trust + np.float32(RIDGE)
    table = np.zeros((len(hashes), vectors.shape[1]), np.float32)
    cancelled = threading.Event()

    def to_grams(by_word: np.ndarray) -> np.ndarray:
        by_word *= trust
        return design.T @ by_word

    def fit(start: int) -> None:
        """Conjugate gradients on some columns, mostly in place: this is the peak of memory."""
        columns = slice(start, start + COLUMNS_AT_A_TIME)
        residual = to_grams((vectors[:, columns] - centre[columns]) * scale[columns])
        direction = residual / diagonal
        size = np.einsum("ij,ij->", residual, direction)
        for _ in range(ITERATIONS):
            if size < 1e-20 or cancelled.is_set():
                break
            scratch = to_grams(design @ direction)
            scratch += RIDGE * direction
            step = size / np.einsum("ij,ij->", direction, scratch)
            residual -= np.multiply(scratch, step, out=scratch)
            table[:, columns] += np.multiply(direction, step, out=scratch)
            np.divide(residual, diagonal, out=scratch)
            size, previous = np.einsum("ij,ij->", residual, scratch), size
            direction *= size / previous
            direction += scratch
            del scratch

    # Columns are separate problems in fixed groups, so the thread count changes no byte.
    workers = min(workers, max(vectors.shape[1] // COLUMNS_FOR_A_THREAD, 1))
    with ThreadPoolExecutor(workers, "eco-subwords") as threads:
        try:
            list(threads.map(fit, range(0, vectors.shape[1], COLUMNS_AT_A_TIME)))
        finally:
            cancelled.set()
    return Subwords(hashes, Table(table), longest)


def _design_matrix(keys: list[Any], rows: int, longest: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The commonest n-grams that occur at least twice, and which words hold them."""
    grams, starts = gram_hashes(keys, longest)
    order = np.argsort(grams)
    grams = grams[order]
    firsts = np.flatnonzero(np.diff(grams, prepend=~grams[:1]))
    uses = np.diff(firsts, append=len(grams))
    chosen = np.zeros(len(firsts), bool)
    chosen[np.argsort(-uses, kind="stable")[:rows]] = True
    chosen &= uses >= 2
    column = np.empty(len(grams), np.int32)
    column[order] = np.repeat(np.where(chosen, np.cumsum(chosen) - 1, -1).astype(np.int32), uses)
    hashes = grams[firsts[chosen]]
    del grams, order
    known = column >= 0
    starts = np.concatenate([[0], np.cumsum(known)])[starts]
    lengths = np.diff(starts)
    values = np.repeat(np.maximum(lengths, 1) ** -0.5, lengths).astype(np.float32)
    starts = starts.astype(np.int32) if len(values) < 2**31 else starts
    design = sparse.csr_array((values, column[known], starts), shape=(len(keys), len(hashes)))
    design.sum_duplicates()
    return hashes, design
