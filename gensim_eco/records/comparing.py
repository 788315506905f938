"""Comparing pairs of rows, field by field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .cells import MISSING
from .fields import FieldCells, Level

_SHORTEST_MOVED = 3  # letters


class Comparison(NamedTuple):
    """A row for each field, and a column for each pair of rows.

    Attributes:
        levels: how far the two cells agree.
        counts: how many rows of the searched table have the commoner of their values.
        sizes: the letters of the shorter one.
    """

    levels: np.ndarray
    counts: np.ndarray
    sizes: np.ndarray

    def take(self, pairs: np.ndarray) -> "Comparison":
        """Only these pairs."""
        return Comparison(*(table[:, pairs] for table in self))


def compare(
    left: Sequence[FieldCells], right: Sequence[FieldCells], lefts: np.ndarray, rights: np.ndarray
) -> Comparison:
    """Compare each of the rows `lefts` with its row of `rights`."""
    shape = (len(left), len(lefts))
    levels = np.zeros(shape, np.uint8)
    counts = np.zeros(shape, np.float32)
    sizes = np.zeros(shape, np.int32)
    for field, (ours, theirs) in enumerate(zip(left, right, strict=True)):
        values = ours.cells.values[lefts]
        other_values = theirs.cells.values[rights]
        filled = np.flatnonzero((values != MISSING) & (other_values != MISSING))
        values = values[filled]
        other_values = other_values[filled]

        firsts, seconds, places = distinct_pairs(values, other_values)
        levels[field, filled] = ours.levels(theirs, firsts, seconds)[places]
        counts[field, filled] = np.maximum(ours.counts[values], theirs.counts[other_values])
        sizes[field, filled] = np.minimum(
            ours.cells.sizes[values], theirs.cells.sizes[other_values]
        )

    is_moved = _is_moved(_row_hashes(left, lefts), _row_hashes(right, rights), levels)
    levels[is_moved & (sizes >= _SHORTEST_MOVED)] = Level.MOVED
    return Comparison(levels, counts, sizes)


def distinct_pairs(
    firsts: np.ndarray, seconds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each different pair of numbers once, in order, and the place of each pair among those."""
    pairs, places = np.unique(firsts.astype(np.int64) << 32 | seconds, return_inverse=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, places


def _row_hashes(fields: Sequence[FieldCells], rows: np.ndarray) -> list[np.ndarray]:
    return [field.cells.of_rows(field.cells.hashes, rows) for field in fields]


def _is_moved(left: list[np.ndarray], right: list[np.ndarray], levels: np.ndarray) -> np.ndarray:
    """Where two cells differ, and one stands in another field of the other's row."""
    is_moved = np.zeros(levels.shape, bool)
    for field, hashes in enumerate(left):
        for other, other_hashes in enumerate(right):
            # A value that both rows have in the other field counts there already.
            is_found = (hashes == other_hashes) & (hashes != 0)
            is_found &= (levels[field] < Level.CLOSE) & (levels[other] < Level.CLOSE)
            is_moved[field] |= is_found
            is_moved[other] |= is_found
    return is_moved & (levels == Level.DIFFERENT)
