"""A field is a column that is compared. Two of its cells agree at one of a few levels."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._kernels.cells import CellView
from .amounts import amount_of
from .cells import MISSING, Cells, Counts
from .kinds import Kind

_PRIOR_VALUES = 100  # in a column with far fewer, no word counts as common
_LIGHTEST_WORD = 0.1


class Level(IntEnum):
    """How far two cells agree."""

    MISSING = 0  # in either row
    DIFFERENT = 1
    MOVED = 2  # different, but the other row has the value in another field
    SOME = 3
    MOST = 4
    CONTAINED = 5
    CLOSE = 6
    EQUAL = 7


class Field:
    """What the table that is searched tells about one of its columns.

    Attributes:
        kind: what the column holds.
        filled: the number of its rows that have a value.
        variety: one over the chance that two of those have the same value.
        mean_words: how many words a value has.
    """

    def __init__(self, kind: Kind, cells: Cells, counted_rows: np.ndarray) -> None:
        self.kind = kind
        values = cells.values[counted_rows]
        values = values[values != MISSING]
        self.filled = len(values)
        self.variety = max(self.filled**2 / max(np.square(np.bincount(values)).sum(), 1), 1)
        self.mean_words = cells.starts[-1] / max(len(cells.hashes), 1)
        self._value_counts = Counts(cells.hashes[values])
        self._word_counts = Counts(cells.word_hashes())
        self._size = len(cells.hashes) + _PRIOR_VALUES

    def read(self, cells: Cells) -> "FieldCells":
        """Cells of that table or another, with how common their values and words are in it."""
        uses = np.maximum(self._word_counts.of(cells.word_hashes()), 1)
        rarities = np.maximum(1 - np.log(uses) / np.log(self._size), _LIGHTEST_WORD)
        weights = rarities.astype(np.float32)
        return FieldCells(self.kind, cells, weights, self._value_counts.of(cells.hashes))


class FieldCells:
    """A column, ready to be compared. `counts` has each value's rows in the searched table."""

    def __init__(
        self, kind: Kind, cells: Cells, word_weights: np.ndarray, counts: np.ndarray
    ) -> None:
        self.kind = kind
        self.cells = cells
        self.counts = counts
        self._word_weights = word_weights

    def levels(
        self, others: "FieldCells", values: np.ndarray, other_values: np.ndarray
    ) -> np.ndarray:
        """The level of each pair of values, by spelling."""
        view = self._view()
        other_view = others._view()
        sizes = (self.cells.sizes[values], others.cells.sizes[other_values])
        edits, same_start, same_end = view.spelling(other_view, values, other_values).T
        spelling = _Spelling(edits, same_start, same_end, np.minimum(*sizes), np.maximum(*sizes))
        if self.kind is Kind.AMOUNT:
            levels = _levels_of_amounts(self._amounts(values), others._amounts(other_values))
        elif self.kind.has_words:
            levels = _levels_of_words(spelling, *view.covers(other_view, values, other_values))
        else:
            levels = _levels_of_codes(spelling)
        levels[spelling.edits == 0] = Level.EQUAL
        return levels

    def _view(self) -> CellView:
        cells = self.cells
        return CellView(cells.letters, cells.letter_starts, cells.starts, self._word_weights)

    def _amounts(self, values: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(values, return_inverse=True)
        amounts = [amount_of(self.cells.texts[value]) for value in distinct.tolist()]
        return np.array(amounts, np.float64)[places]


class _Spelling(NamedTuple):
    """For some pairs of values: their edits, the letters that they share at each end, and sizes."""

    edits: np.ndarray
    same_start: np.ndarray
    same_end: np.ndarray
    shorter: np.ndarray
    longer: np.ndarray

    def has_typos(self, count: int, shortest: int) -> np.ndarray:
        """Whether the two are so many edits apart, and long enough for those to be typos."""
        return (self.edits == count) & (self.longer >= shortest)


def _levels_of_words(spelling: _Spelling, covers: np.ndarray, clashes: np.ndarray) -> np.ndarray:
    """`covers` has the share of each value's words that the other has, by their weights."""
    is_mistyped = spelling.has_typos(1, shortest=4) | spelling.has_typos(2, shortest=9)
    levels = _highest(
        {
            Level.CLOSE: is_mistyped | (covers.min(axis=1) >= 0.85),
            Level.CONTAINED: covers.max(axis=1) >= 0.8,
            Level.MOST: spelling.has_typos(2, shortest=5) | (covers.mean(axis=1) >= 0.6),
            Level.SOME: (covers.mean(axis=1) >= 0.25) | (spelling.same_start >= 3),
        }
    )
    # 40 mg is not 80 mg, however alike the rest is.
    levels[clashes] = np.minimum(levels[clashes], Level.SOME)
    return levels


def _levels_of_codes(spelling: _Spelling) -> np.ndarray:
    # As with a phone number, and the same after its country's code.
    is_an_end = np.maximum(spelling.same_start, spelling.same_end) == spelling.shorter
    return _highest(
        {
            Level.CLOSE: spelling.has_typos(1, shortest=3),
            Level.CONTAINED: is_an_end & (spelling.shorter >= 4),
            Level.MOST: spelling.has_typos(2, shortest=5),
            Level.SOME: (2 * spelling.same_start >= spelling.longer) & (spelling.same_start >= 3),
        }
    )


def _levels_of_amounts(amounts: np.ndarray, others: np.ndarray) -> np.ndarray:
    gap = np.abs(amounts - others)
    size = np.maximum(np.abs(amounts), np.abs(others))
    return _highest(
        {
            Level.CLOSE: gap <= 0.02 * size,
            Level.MOST: gap <= 0.1 * size,
            Level.SOME: gap <= 0.3 * size,
        }
    )


def _highest(tests: dict[Level, np.ndarray]) -> np.ndarray:
    """For each pair, the first level whose test it passes."""
    return np.select(list(tests.values()), list(tests), Level.DIFFERENT).astype(np.uint8)
