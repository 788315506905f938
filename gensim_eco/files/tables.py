"""A user's whole table, whose cells pass through a job untouched.

A job reads the columns that it works on as `texts`. All others stay as their reader gave them:
Arrow arrays from Parquet, and lists of cells from every other format. They travel in blocks of
rows, from which the job takes rows, and to which it adds columns. Only a writer looks inside.
"""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from .cells import Formula, Nested, as_phrase, as_text, is_filled, plain
from .columns import place_of, places_named
from .rows import RowOptions, no_column_error, row_error

logger = logging.getLogger(__name__)

ROWS_IN_BLOCK = 16_384
# Excel's errors, which a CSV file has as plain text.
_ERROR_CODE = re.compile(r"#(N/A|NAME\?|(VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC)!)")

# What a column holds: a `pyarrow.Field` if it came from Parquet; str, int or float if all of its
# cells are that; and None if they may differ, as in JSON and workbooks. pyarrow is an extra, so
# its class can't be named here.
ColumnType: TypeAlias = Any


class Column(Protocol):
    """The cells of one column in some rows."""

    def cells(self) -> list[Any]:
        """The cells as `files.cells` describes them."""

    def take(self, rows: Sequence[int | None]) -> "Column":
        """The cells in these rows. None gives an empty one."""

    def filled(self) -> list[bool]:
        """For each cell, whether it holds anything."""


@dataclass
class CellColumn:
    """A `Column` that is a list."""

    items: list[Any]

    def cells(self) -> list[Any]:
        return self.items

    def take(self, rows: Sequence[int | None]) -> "CellColumn":
        return CellColumn([None if row is None else self.items[row] for row in rows])

    def filled(self) -> list[bool]:
        return [is_filled(cell) for cell in self.items]


@dataclass
class Block:
    """Some rows of a table. `empty_lines` are the rows that had not even a separator."""

    columns: list[Column]
    length: int
    empty_lines: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return self.length

    def texts(self, place: int) -> list[str]:
        """One column as names to work on."""
        return [name_in(cell) for cell in self.columns[place].cells()]

    def blank_rows(self) -> set[int]:
        """The rows in which no cell holds anything."""
        blank = list(range(self.length))
        for column in self.columns:
            if not blank:
                break
            filled = column.filled()
            blank = [row for row in blank if not filled[row]]
        return set(blank)

    def take(self, rows: Sequence[int]) -> "Block":
        """These rows, in this order. One may be taken several times."""
        if list(rows) == list(range(self.length)):
            return self
        empty_lines = {index for index, row in enumerate(rows) if row in self.empty_lines}
        return Block([column.take(rows) for column in self.columns], len(rows), empty_lines)

    def with_columns(self, added: Sequence[Column]) -> "Block":
        """The same rows with more columns at their end."""
        return Block([*self.columns, *added], self.length, self.empty_lines)

    def rows(self) -> Iterator[list[Any]]:
        """Each row's cells, and none for an empty line."""
        by_row = zip(*(column.cells() for column in self.columns), strict=True)
        for index, cells in enumerate(by_row):
            yield [] if index in self.empty_lines else list(cells)


class Table(ABC):
    """A table or a plain list, which can be read any number of times while it is open.

    Attributes:
        source: the file as messages call it.
        unit: what the numbers of its rows count: "line", "row" or "record".
        names: the cells of the header, or names made up for a file without one.
        types: what each column holds.
        place: of the column that the user asked for.
        titles: the rows above the header.
        separator: of a delimited text.
        is_json: whether the file is JSON.
        is_list: whether it is a plain list, which has no header.
        metadata: of a Parquet file.
        obeys_encoding: whether it is text without a byte order mark, so that `encoding` counts.
    """

    source: object
    unit: str
    names: list[Any]
    types: list[ColumnType]
    place: int
    titles: Sequence[list[Any]] = ()
    separator: str | None = None
    is_json: bool = False
    is_list: bool = False
    metadata: dict[bytes, bytes] | None = None
    obeys_encoding: bool = False

    @abstractmethod
    def __len__(self) -> int:
        """The number of rows below the header."""

    @abstractmethod
    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        """The rows below the header, a block at a time."""

    @abstractmethod
    def whole(self) -> Block:
        """All of those rows in one block, which is held in memory."""

    @abstractmethod
    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        """One column's cells, each with the number that its row has in the file."""

    def unify_types(self) -> None:  # noqa: B027 (only a folder of Parquet files has work to do)
        """From now on, give every block the `types`, as writing Parquet needs. Or refuse to."""

    def column(self, place: int) -> Column:
        """One whole column, which is held in memory."""
        return CellColumn([cell for _, cell in self.numbered_cells(place)])

    def texts(self, place: int) -> Iterator[str]:
        """One column as names to work on."""
        return (name_in(cell) for _, cell in self.numbered_cells(place))

    def check_texts(self, place: int, longest: int | None = None) -> None:
        """Refuse a column that holds other things than names, and warn of cells that hold none."""
        formulas = []
        errors = []
        for line, cell in self.numbered_cells(place):
            text = name_in(cell)
            if isinstance(text, Nested):
                problem = f"{text:.40} is not text. Choose another column"
                raise row_error(self.source, self.unit, line, problem)
            if longest is not None and len(text) > longest:
                problem = f"a name may have {longest:,} characters, and this has {len(text):,}"
                cure = "Shorten it, or choose a column of names"
                raise row_error(self.source, self.unit, line, f"{problem}. {cure}")
            if isinstance(plain(cell), Formula):
                formulas.append(line)
            elif not text and as_text(cell).startswith("#"):
                errors.append(line)

        if formulas:
            cure = " Save the file in a spreadsheet program, which stores the results."
            self._warn_of_missing(formulas, "formulas without a result", cure)
        if errors:
            self._warn_of_missing(errors, "errors such as #N/A", "")

    def _warn_of_missing(self, lines: list[int], what: str, cure: str) -> None:
        message = "%s: %d names count as missing, being %s. The first is in %s %d.%s"
        logger.warning(message, self.source, len(lines), what, self.unit, lines[0], cure)


def name_in(cell: Any) -> str:
    """The name that a cell holds, which is empty for a missing value or a spreadsheet's error."""
    if type(cell) is str and not cell.startswith("#"):
        return cell  # as nearly all are, and a long table has millions
    text = as_phrase(cell)
    return "" if _ERROR_CODE.fullmatch(text) else text


def chosen_place(source: object, names: list[str], options: RowOptions) -> int:
    """The place of the column that was asked for, or of the only one."""
    if options.column is None:
        filled = [place for place, name in enumerate(names) if name.strip()]
        if len(filled) != 1:
            raise no_column_error(source, options, names)
        return filled[0]

    namesakes = places_named(names, options.column)
    if len(namesakes) > 1:
        raise ValueError(
            f"{source} has {len(namesakes)} columns called {options.column!r}. "
            f"Give `{options.argument}` the place of one, as in 2nd."
        )
    place = place_of(names, options.column)
    if place is None:
        raise no_column_error(source, options, names)
    return place


def check_column_is_used(*sides: tuple[Table, RowOptions]) -> None:
    """A plain list needs no column, but a name that fits no file is a mistake."""
    used = {options.column for table, options in sides if not table.is_list}
    for table, options in sides:
        if options.column and options.column not in used:
            first = next(table.texts(table.place))
            raise ValueError(
                f"{table.source} has no column {options.column!r}: it is a plain list, which "
                f"starts with {first:.40}. Leave out `{options.argument}`."
            )
