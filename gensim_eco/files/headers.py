"""Finding a table's header among its first rows, below any titles.

The header is the row that names the column which the user asked for. A title or a row of data may
hold that word too, so the rows around it decide.
"""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .cells import as_text, filled_count, is_blank, is_value
from .columns import ROWS_ABOVE_HEADER, counted_place, places_named
from .rows import Row, RowOptions, Rows, no_column_error

logger = logging.getLogger(__name__)

_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}\b")


class Layout(NamedTuple):
    """A table's rows: those above the header, the header if there is one, and those below it."""

    titles: list[Row]
    header: Row | None
    body: Iterator[Row]


def find_header(reader: Rows, rows: Iterator[Row], options: RowOptions) -> Layout:
    """Part the rows at their header. Refuses a column that no row names."""
    top, filled = _first_rows(rows)
    header = _row_that_names(filled, options.column)
    if header is None:
        header = _likeliest_header(filled)
        place = counted_place(options.column)
        widest = max(filled, key=lambda row: filled_count(row.cells), default=header)
        if place is None or place >= len(widest.cells):
            raise no_column_error(reader.source, options, header.cells)
        if not options.header:
            return Layout([], None, chain(top, rows))
        message = "%s, %s %d: took %.80r for a header. If it is none, turn `header` off."
        logger.warning(message, reader.source, reader.unit, header.line, header.cells)

    index = [row.line for row in top].index(header.line)
    return Layout(top[:index], top[index], chain(top[index + 1 :], rows))


def _first_rows(rows: Iterator[Row]) -> tuple[list[Row], list[Row]]:
    """The rows that may be the header: as they are, and as stripped text without blank ones."""
    top = []
    filled = []
    for row in rows:
        top.append(row)
        if not is_blank(row.cells):
            filled.append(Row(row.line, [as_text(cell).strip() for cell in row.cells]))
        if len(filled) == ROWS_ABOVE_HEADER:
            break
    return top, filled


def _row_that_names(rows: list[Row], column: str | None) -> Row | None:
    """The first row that names the column and is neither data nor a heading over a fuller one."""
    found = None
    for index, row in enumerate(rows):
        if not places_named(row.cells, column) or _is_data(rows, index):
            continue
        if found is None or _is_heading(found, rows, index, column):
            found = row
    return found


def _is_data(rows: list[Row], index: int) -> bool:
    """Whether this row belongs to a table that started above it."""
    row = rows[index]
    if _starts_block(rows, index):
        return False
    for above in rows[:index]:
        is_as_wide = len(above.cells) == len(row.cells)
        is_as_full = filled_count(above.cells) >= max(filled_count(row.cells), 2)
        if is_as_wide and is_as_full and (_has_values(row) or not _is_metadata(above)):
            return True
    return False


def _is_heading(earlier: Row, rows: list[Row], index: int, column: str | None) -> bool:
    """Whether an earlier row with the column's name is a title or a group heading over this one."""
    row = rows[index]
    # A title has one cell, and a group heading leaves gaps that the header below it fills.
    most_in_heading = max(1, filled_count(row.cells) // 2)
    if filled_count(row.cells) == 1 or filled_count(earlier.cells) > most_in_heading:
        return False
    is_in_other_place = places_named(row.cells, column) != places_named(earlier.cells, column)
    # Otherwise this may be data, below a header that leaves some columns without a name.
    return is_in_other_place or _starts_block(rows, index) or not _has_values(row)


def _starts_block(rows: list[Row], index: int) -> bool:
    """Whether the row looks like names, with a blank line above it and none below."""
    if not 0 < index < len(rows) - 1:
        return False
    above, row, below = rows[index - 1 : index + 2]
    has_gap_above = row.line > above.line + 1
    has_gap_below = below.line > row.line + 1
    return has_gap_above and not has_gap_below and not _has_values(row)


def _is_metadata(row: Row) -> bool:
    """Whether the row is a note such as "Report date:, 2024-01-01"."""
    return _is_labelled_note(row) or (filled_count(row.cells) == 2 and _has_values(row))


def _has_values(row: Row) -> bool:
    return any(is_value(cell) or _DATE.match(cell) for cell in row.cells)


def _likeliest_header(rows: list[Row]) -> Row:
    """The first row with several cells, as a title has one, and a note starts with a label."""
    for row in rows:
        if filled_count(row.cells) > 1 and not _is_labelled_note(row):
            return row
    return rows[0] if rows else Row(1, [])


def _is_labelled_note(row: Row) -> bool:
    # In a header such as "Name:, City:" every cell has the colon.
    first, *others = filter(None, row.cells)
    return first.endswith(":") and not any(cell.endswith(":") for cell in others)
