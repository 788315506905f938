"""What a job adds to a table, in a form that files and frames can both be made from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..files.writing import free_names


class Computed(NamedTuple):
    """An added column whose cells are of this type: str, int or float."""

    name: str
    type: type


class Copied(NamedTuple):
    """An added column whose cells are those of a column of the searched table, in some rows."""

    name: str
    place: int


OutputColumn = Computed | Copied


class Output(NamedTuple):
    """The input's rows that come out, and the columns that are added to them.

    `cells` has an array for each column. That of a `Copied` one holds rows. A gap is -1 among
    whole numbers, NaN among others, and None among texts.
    """

    rows: np.ndarray
    columns: list[OutputColumn]
    cells: list[np.ndarray]

    @classmethod
    def of(cls, rows: np.ndarray, columns: list[OutputColumn], cells: Sequence[Any]) -> "Output":
        """From arrays of numbers and lists of texts."""
        arrays = [own if isinstance(own, np.ndarray) else np.array(own, object) for own in cells]
        return cls(rows, columns, arrays)

    def take(self, lines: np.ndarray | slice) -> "Output":
        """Only these lines."""
        return Output(self.rows[lines], self.columns, [cells[lines] for cells in self.cells])

    def cells_of(self, name: str) -> np.ndarray:
        """The cells of the first added column of this name."""
        return self.cells[[column.name for column in self.columns].index(name)]


def with_gaps(cells: np.ndarray) -> list[Any]:
    """A column of an `Output` as a list, with None for its gaps."""
    if cells.dtype == object:
        return cells.tolist()
    filled = cells.astype(object)
    filled[~(cells >= 0)] = None
    return filled.tolist()


def written_names(columns: list[OutputColumn], taken: list[str]) -> list[str]:
    """What the added columns are called beside a table's own."""
    return free_names([column.name for column in columns], taken)
