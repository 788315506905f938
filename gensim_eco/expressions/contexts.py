"""Where a corpus's expressions occur, and what stands around them there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..counting import hash_runs
from ..training.corpus import SENTENCE_END
from ..training.pieces import StoredIds
from .finding import Expressions, base_ids, lengths_of

WINDOW = 5


class Mentions(NamedTuple):
    """Occurrences in a piece of a corpus: which row each is of, its first token and its end."""

    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


class Contexts(NamedTuple):
    """For each expression, the sum of its neighbours' vectors, and how often it occurred."""

    sums: np.ndarray
    counts: np.ndarray


class RunFinder:
    """Finds padded rows of word ids in pieces of a corpus, by their hashes."""

    def __init__(self, rows: np.ndarray) -> None:
        # For each length: its rows' sorted hashes, those rows' places, and their first words.
        self._by_length = {}
        lengths = lengths_of(rows)
        for length in np.unique(lengths).tolist():
            places = np.flatnonzero(lengths == length)
            hashes = hash_runs(rows.ravel(), places * rows.shape[1], length)
            order = np.argsort(hashes)
            self._by_length[length] = (hashes[order], places[order], np.unique(rows[places, 0]))

    def mentions(self, piece: np.ndarray) -> Iterator[Mentions]:
        """The occurrences of the rows of each length. One within a longer one counts too."""
        for length, (hashes, places, first_words) in self._by_length.items():
            possible_starts = piece[: max(len(piece) - length + 1, 0)]
            starts = np.flatnonzero(np.isin(possible_starts, first_words, kind="table"))
            wanted = hash_runs(piece, starts, length)
            nearest = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
            matches = hashes[nearest] == wanted
            yield Mentions(places[nearest[matches]], starts[matches], starts[matches] + length)


def read_contexts(ids: StoredIds, expressions: Expressions, vectors: np.ndarray) -> Contexts:
    """Add up the `vectors` of the words within `WINDOW` places of each expression, in any form."""
    rows = expressions.in_base_forms().rows
    finder = RunFinder(rows)
    sums = np.zeros((len(rows), vectors.shape[1]), np.float32)
    counts = np.zeros(len(rows), np.int64)
    for piece in ids.sentence_pieces():
        for mentions in finder.mentions(base_ids(piece, expressions.bases)):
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
    is_neighbour = (neighbours >= 0) & ~is_beyond

    mentioned, numbers = np.unique(mentions.rows, return_inverse=True)
    pairs = (numbers[np.nonzero(is_neighbour)[0]], neighbours[is_neighbour])
    ones = np.ones(len(pairs[0]), np.float32)
    return mentioned, sparse.coo_array((ones, pairs), (len(mentioned), words))
