"""One column of a table as a stream of texts, which is all that a corpus needs of it."""

import logging
from collections.abc import Iterator
from itertools import chain
from typing import Any

from .cells import as_text
from .columns import place_of
from .headers import find_header
from .rows import Row, RowOptions, Rows, no_column_error

logger = logging.getLogger(__name__)

# A mistyped field is reported after so many records, and not at the end of a large file.
_RECORDS_TO_FIND_FIELD = 10_000


def column_texts(reader: Rows, options: RowOptions) -> Iterator[str]:
    """The text in the named column or field. Rows without it are counted in the log."""
    rows = iter(reader)
    first = next(rows, None)
    if first is None:
        return
    rows = chain([first], rows)

    name = options.column or ""
    if reader.is_list:
        names = [name]
    elif first.keys is None:
        _, header, rows = find_header(reader, rows, options)
        names = [as_text(cell).strip() for cell in (header or first).cells]
    else:
        names = first.keys
    place = place_of(names, name)
    if place is not None and first.keys:
        # Later records may have their fields in another order, so a place won't do for them.
        name = names[place]

    is_found = False
    lacking = 0
    for row in rows:
        if row.keys is None:
            cell = _cell_of_row(reader, row, place, len(names))
        else:
            cell = _cell_in_place(row.cells, place_of(row.keys, name))
        if cell is None:
            lacking += 1
            if not is_found and lacking == _RECORDS_TO_FIND_FIELD:
                break
        elif isinstance(cell, str | list):
            is_found = True
            yield reader.text(row.line, cell)
        else:
            problem = f"{name!r} holds a {type(cell).__name__}, not text"
            raise reader.error(row.line, f"{problem}. Name another with `{options.argument}`")

    if lacking and not is_found:
        raise no_column_error(reader.source, options, reader.field_names or names)
    if lacking:
        logger.warning("%s: skipped %d records that have no %r.", reader.source, lacking, name)


def _cell_of_row(reader: Rows, row: Row, place: int | None, width: int) -> Any:
    if width > 1:
        reader.check_width(row, width)
    elif reader.separator:
        # A table of one column has no fields to separate. A row that was split all the same is
        # one text, whose pieces are joined by spaces.
        return _cell_in_place([" ".join(row.cells)], place)
    return _cell_in_place(row.cells, place)


def _cell_in_place(cells: list[Any], place: int | None) -> Any:
    if place is None or place >= len(cells):
        return None
    return cells[place]
