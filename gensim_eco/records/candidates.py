"""The rows that are worth comparing with a row: those that share its rarest keys.

Every field gives keys, so one bad cell loses no row. They are its value, its words, and each word's
two ends, of which a typo leaves one. Those count in whichever field they stand. Each two values of
a row are a key too, since in a long table only such a pair is rare.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import sparse

from .._kernels.cells import rows_sharing_keys, span_hashes
from .cells import MISSING, Cells

_BUDGET = 2000  # rows that a row meets through its keys
_END = 4  # letters
_BUCKETS_FOR_A_ROW = 32
_ROWS_AT_ONCE = 50_000
_PAIRED_FIELDS = 8
# Odd numbers, which keep a word, its two ends and a pair of values from having one hash.
_START_SALT = np.uint64(0x9E3779B97F4A7C15)
_END_SALT = np.uint64(0xC2B2AE3D27D4EB4F)
_PAIR_SALT = np.uint64(0x165667B19E3779F9)


class RowIndex:
    """The rows that hold each key.

    `parts` has a number for each row, and rows with different numbers share no key.
    """

    def __init__(self, columns: list[Cells], parts: np.ndarray, rows: np.ndarray) -> None:
        self._rows = rows
        self._parts = parts
        self._buckets = max(_BUCKETS_FOR_A_ROW * len(rows), 1 << 20) + 1
        by_variety = np.argsort([-len(cells.hashes) for cells in columns], kind="stable")
        self._paired = by_variety[:_PAIRED_FIELDS].tolist()

        blocks = [sparse.csr_array((0, self._buckets), dtype=bool)]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            blocks.append(self._keys(columns, parts, rows[start : start + _ROWS_AT_ONCE]))
        keys = sparse.vstack(blocks, "csr")
        del blocks
        holders = keys.tocsc()
        del keys
        self._holders = holders.indices.astype(np.int32, copy=False)
        self._holder_starts = holders.indptr.astype(np.int64)
        uses = np.maximum(np.diff(holders.indptr), 1, dtype=np.float32)
        self._key_weights = (1 + 4 * np.log2((len(rows) + 1) / uses)).astype(np.uint8)

    def pairs(
        self, columns: list[Cells], parts: np.ndarray, rows: np.ndarray, wanted: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each of these rows of a table, once with each of its `wanted` candidates."""
        keys = self._keys(columns, parts, rows)
        best = rows_sharing_keys(
            keys.indptr.astype(np.int64),
            keys.indices.astype(np.int32),
            self._holder_starts,
            self._holders,
            self._key_weights,
            len(self._rows),
            wanted,
            _BUDGET + wanted,
        )
        queries, ranks = np.nonzero(best >= 0)
        lefts = rows[queries]
        rights = self._rows[best[queries, ranks]]
        # Two parts' keys may fall into one bucket.
        is_allowed = parts[lefts] == self._parts[rights]
        return lefts[is_allowed], rights[is_allowed]

    def _keys(self, columns: list[Cells], parts: np.ndarray, rows: np.ndarray) -> sparse.csr_array:
        """A matrix that is true for each of the rows and each of its keys."""
        all_places = []
        all_buckets = []
        for places, hashes in self._hashed_keys(columns, rows):
            buckets = (hashes ^ parts[rows[places]]) % np.uint64(self._buckets)
            all_places.append(places.astype(np.int32))
            all_buckets.append(buckets.astype(np.int32))
        where = (np.concatenate(all_places), np.concatenate(all_buckets))
        trues = np.ones(len(where[0]), bool)
        return sparse.csr_array((trues, where), shape=(len(rows), self._buckets))

    def _hashed_keys(
        self, columns: list[Cells], rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Keys of one sort at a time, each with the place of its row among `rows`."""
        for cells in columns:
            yield from _keys_of_cells(cells, rows)
        value_hashes = [
            columns[field].of_rows(columns[field].hashes, rows) for field in self._paired
        ]
        for first, second in combinations(value_hashes, 2):
            places = np.flatnonzero((first != 0) & (second != 0))
            yield places, (first[places] + second[places]) * _PAIR_SALT


def _keys_of_cells(cells: Cells, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    places = np.flatnonzero(cells.values[rows] != MISSING)
    values = cells.values[rows[places]]
    yield places, cells.hashes[values]

    word_counts = cells.starts[values + 1] - cells.starts[values]
    places = places.repeat(word_counts)
    words = ranges(cells.starts[values], word_counts)
    starts = cells.letter_starts[words]
    ends = cells.letter_starts[words + 1]
    yield places, span_hashes(cells.letters, starts, ends)

    is_long = ends - starts > _END
    places = places[is_long]
    starts = starts[is_long]
    ends = ends[is_long]
    # The ends of a short word must not overlap.
    sizes = np.minimum((ends - starts) // 2, _END)
    yield places, span_hashes(cells.letters, starts, starts + sizes) * _START_SALT
    yield places, span_hashes(cells.letters, ends - sizes, ends) * _END_SALT


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The numbers from each start, so many of them, one range after another."""
    offsets = np.cumsum(counts) - counts
    return np.repeat(starts - offsets, counts) + np.arange(counts.sum())
