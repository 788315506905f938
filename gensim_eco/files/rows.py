"""Rows from a file of any format: their header, a column of them, and their errors."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from .cells import Nested, as_text, is_blank, text_of
from .columns import ROWS_ABOVE_HEADER, counted_place, place_of, places_named

logger = logging.getLogger(__name__)

_RECORDS_TO_FIND_FIELD = 10_000


class Row(NamedTuple):
    """A row's first line, its cells, and their names if it is a record."""

    line: int
    cells: list[Any]
    keys: list[str] | None = None


@dataclass(frozen=True)
class RowOptions:
    """What a user says about a file. `argument` is the name under which they gave `column`.

    `header` matters only if no header names the column.
    """

    column: str | None = None
    header: bool = True
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    argument: str = "text_field"

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        elif self.delimiter == "" or set(self.delimiter or "") & set('"\r\n'):
            raise ValueError(f"`delimiter` is {self.delimiter!r}. Give one such as ; or tab.")


class Rows:
    """A file's rows, which can be read once. `unit` is what their numbers count."""

    separator: str | None = None  # of a delimited text
    first_line = ""
    is_json = is_list = False  # a list has one cell a row, and no header
    schema: Any = None  # Parquet's

    def __init__(self, source: object, rows: Iterable[Row], unit: str) -> None:
        self.source, self._rows, self._unit = source, rows, unit

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def error(self, line: int, problem: object) -> ValueError:
        """The error to raise for a bad row."""
        return ValueError(f"{self.source}, {self._unit} {line}: {problem}.")

    def no_column(self, options: RowOptions, names: list[str]) -> ValueError:
        """The error that lists the columns."""
        problem = f"has no column {options.column!r}" if options.column else "is no plain list"
        listed = ", ".join(repr(name.strip()[:40]) for name in names[:50]) or "none"
        return ValueError(
            f"{self.source} {problem}. It has {listed}{', ...' * (len(names) > 50)}. "
            f"Give `{options.argument}` one of those, or a place such as 2nd."
        )

    def text(self, line: int, cell: Any) -> str:
        """A cell as text, refused if it is a nested value."""
        if isinstance(text := text_of(cell), Nested):
            raise self.error(line, f"{text:.40} is not text. Choose another column")
        return text

    def check_width(self, row: Row, width: int) -> None:
        """Refuse a row whose cells may be in the wrong columns. Only in text can they be."""

    def header(
        self, rows: Iterator[Row], options: RowOptions
    ) -> tuple[list[Row], Row | None, Iterator[Row]]:
        """The titles, the header if there is one, and the rows below.

        Titles may stand above the header, but a row of data that says "text" is not one.
        """
        top, above, seen = list[Row](), list[str](), 0
        for row in rows:
            names = [as_text(cell).strip() for cell in row.cells]
            filled, widest = sum(map(bool, names)), sum(map(bool, above))
            is_data = len(names) == len(above) and widest >= max(filled, 2)
            if places_named(names, options.column) and not is_data:
                return top, row, rows
            top.append(row)
            above, seen = names if filled > widest else above, seen + bool(filled)
            if seen == ROWS_ABOVE_HEADER:
                break
        if (place := counted_place(options.column)) is None or place >= len(above):
            raise self.no_column(options, self._likeliest_header(top))
        if not options.header:
            return [], None, chain(top, rows)
        names = self._likeliest_header(top)
        at = next(at for at, row in enumerate(top) if list(map(as_text, row.cells)) == names)
        message = "%s, %s %d: took %.80r for a header. If it is none, turn `header` off."
        logger.warning(message, self.source, self._unit, top[at].line, names)
        return top[:at], top[at], chain(top[at + 1 :], rows)

    def column(self, options: RowOptions) -> Iterator[str]:
        """The text in the named column or field. Rows without it are counted in the log."""
        rows, found, lacking = iter(self), False, 0
        if (first := next(rows, None)) is None:
            return
        rows, name, names = chain([first], rows), options.column or "", first.keys or []
        if self.is_list:
            names = [name]
        elif first.keys is None:
            _, header, rows = self.header(rows, options)
            names = [as_text(cell).strip() for cell in (header or first).cells]
        if (place := place_of(names, name)) is not None and first.keys:
            name = names[place]
        for row in rows:
            if row.keys is None and len(names) > 1:
                self.check_width(row, len(names))
            cells = [" ".join(row.cells)] if self.separator and len(names) == 1 else row.cells
            at = place if row.keys is None else place_of(row.keys, name)
            if at is None or at >= len(cells) or cells[at] is None:
                lacking += 1
                if not found and lacking == _RECORDS_TO_FIND_FIELD:
                    break
            elif isinstance(cells[at], str | list):
                found = True
                yield self.text(row.line, cells[at])
            else:
                problem = f"{name!r} holds a {type(cells[at]).__name__}, not text"
                raise self.error(row.line, f"{problem}. Name another with `{options.argument}`")
        if lacking and not found:
            raise self.no_column(options, self.schema.names if self.schema else names)
        if lacking:
            logger.warning("%s: skipped %d records that have no %r.", self.source, lacking, name)

    @staticmethod
    def _likeliest_header(top: list[Row]) -> list[str]:
        """The first row with several cells, as a title has one."""
        rows = [list(map(as_text, row.cells)) for row in top if not is_blank(row.cells)]
        wide = (names for names in rows if sum(bool(name.strip()) for name in names) > 1)
        return next(chain(wide, rows), [])
