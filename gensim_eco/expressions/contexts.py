"""Where a corpus's expressions occur, and what stands around them there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..counting import hash_runs
from ..training.corpus import SENTENCE_END
from ..training.pieces import StoredIds
from .finding import in_base_forms, lengths_of

WINDOW = 5


class Mentions(NamedTuple):
    """Occurrences in a piece of a corpus: which row each is of, its first token and its end."""

    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


class Contexts(NamedTuple):
    """For each row, the sum of its neighbours' vectors, and how often it occurred."""

    sums: np.ndarray
    counts: np.ndarray


class RunFinder:
    """Finds padded rows of word ids in pieces of a corpus, by their hashes."""

    def __init__(self, rows: np.ndarray) -> None:
        self._by_length = {}
        lengths = lengths_of(rows)
        for length in np.unique(lengths).tolist():
            places = np.flatnonzero(lengths == length)
            hashes = hash_runs(rows.ravel(), places * rows.shape[1], length)
            order = np.argsort(hashes)
            self._by_length[length] = (hashes[order], places[order], np.unique(rows[places, 0]))

    def mentions(self, piece: np.ndarray) -> Mentions:
        """Every occurrence, unless it lies within a longer one. That is the kernel's rule too."""
        # The row and the end of the longest occurrence that starts at each token.
        rows = np.zeros(len(piece), np.intp)
        stops = np.zeros(len(piece), np.intp)
        for length, starts, found in self._matches(piece):
            rows[starts] = found
            stops[starts] = starts + length
        covered = np.maximum.accumulate(np.append(0, stops[:-1]))
        starts = np.flatnonzero(stops > covered)
        return Mentions(rows[starts], starts, stops[starts])

    def _matches(self, piece: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length from the shortest up, where rows of it start, and which they are."""
        for length, (hashes, places, first_words) in self._by_length.items():
            last_start = max(len(piece) - length + 1, 0)
            starts = np.flatnonzero(np.isin(piece[:last_start], first_words, kind="table"))
            wanted = hash_runs(piece, starts, length)
            nearest = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
            matches = hashes[nearest] == wanted
            yield length, starts[matches], places[nearest[matches]]


def read_contexts(
    ids: StoredIds, rows: np.ndarray, vectors: np.ndarray, bases: np.ndarray | None = None
) -> Contexts:
    """Add up the `vectors` of the words within `WINDOW` places of each row, in its sentences.

    With `bases`, the rows are in base forms, and are found in any form.
    """
    finder = RunFinder(rows)
    sums = np.zeros((len(rows), vectors.shape[1]), np.float32)
    counts = np.zeros(len(rows), np.int64)
    for piece in ids.sentence_pieces():
        mentions = finder.mentions(piece if bases is None else in_base_forms(piece, bases))
        counts += np.bincount(mentions.rows, minlength=len(rows))
        mentioned, neighbours = _neighbours(piece, mentions, len(vectors))
        sums[mentioned] += neighbours @ vectors
    return Contexts(sums, counts)


def _neighbours(
    piece: np.ndarray, mentions: Mentions, words: int
) -> tuple[np.ndarray, sparse.coo_array]:
    """The different rows that are mentioned, and how often each word stands near each of them."""
    padded = np.pad(piece, WINDOW, constant_values=SENTENCE_END)
    distances = np.arange(WINDOW)
    before = padded[WINDOW + mentions.starts[:, np.newaxis] - 1 - distances]
    after = padded[WINDOW + mentions.stops[:, np.newaxis] + distances]
    neighbours = np.hstack([before, after])
    is_beyond = np.hstack(
        [np.logical_or.accumulate(side == SENTENCE_END, axis=1) for side in (before, after)]
    )
    counts = (neighbours >= 0) & ~is_beyond

    mentioned, numbers = np.unique(mentions.rows, return_inverse=True)
    pairs = (numbers[np.nonzero(counts)[0]], neighbours[counts])
    ones = np.ones(len(pairs[0]), np.float32)
    return mentioned, sparse.coo_array((ones, pairs), (len(mentioned), words))
