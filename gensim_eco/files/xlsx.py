"""Rows from an Excel workbook: which sheet to read, and what each cell holds.

It needs the extra `tables`.
"""

import datetime
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import WINDOWS_EPOCH, from_excel

from .cells import ErrorCode, Formatted, Formula, as_phrase, as_text, is_blank
from .columns import ROWS_ABOVE_HEADER, places_named
from .rows import Row, RowOptions, Rows
from .workbooks import Workbook, merges_of, reading

logger = logging.getLogger(__name__)

# Built-in formats that are dates or times in Japanese, Chinese, Korean and Thai Excel.
_LOCAL_DATE_FORMATS = {*range(27, 37), *range(50, 59), *range(71, 82)}
# A workbook may spell any character by its code, as in _x000D_.
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_MOST_EXACT_WHOLE = 2**53
_LEAST_LONG_NUMBER = 10**15


def read_rows(file: BinaryIO, source: str, options: RowOptions, exact: bool) -> Rows:
    """One sheet's rows as text, or with `exact` all its rows with their values and formats."""
    reader = _SheetReader(file, source)
    title = _chosen_sheet(reader, source, options)
    if title is None:
        return Rows(source, [], unit="row")
    rows = reader.rows(title)
    if not exact:
        filled = (row for row in rows if not is_blank(row.cells))
        texts = (Row(row.line, [as_phrase(cell) for cell in row.cells]) for row in filled)
        return Rows(source, texts, unit="row")
    with reading(source):
        merges = merges_of(reader.book.sheets[title])
    return Rows(source, rows, unit="row", merges=merges)


def _chosen_sheet(reader: "_SheetReader", source: str, options: RowOptions) -> str | None:
    """The sheet that was asked for, or the first that has the column, or that has anything."""
    sheets = reader.book.sheets
    if options.sheet:
        if options.sheet not in sheets:
            titles = ", ".join(map(repr, sheets))
            raise ValueError(f"{source} has no sheet {options.sheet!r}. It has {titles}.")
        return options.sheet

    tops = {title: _first_texts(reader.rows(title)) for title in sheets}
    filled = [title for title in sheets if tops[title]]
    if not filled:
        return None
    # Hidden sheets come last.
    filled.sort(key=lambda title: sheets[title].sheet_state != "visible")
    with_column = [
        title for title in filled if any(places_named(row, options.column) for row in tops[title])
    ]
    chosen = (with_column or filled)[0]
    if len(filled) > 1:
        others = ", ".join(repr(title) for title in filled if title != chosen)
        message = "%s: read the sheet %r, and not %s. `sheet` chooses another."
        logger.warning(message, source, chosen, others)
    return chosen


def _first_texts(rows: Iterator[Row]) -> list[list[str]]:
    filled = (row for row in rows if row.cells)
    return [list(map(as_text, row.cells)) for row in islice(filled, ROWS_ABOVE_HEADER)]


class _SheetReader:
    """Turns openpyxl's cells into ours."""

    def __init__(self, file: BinaryIO, source: str) -> None:
        self._file = file
        self._source = source
        self.book = Workbook(file, source)

    def rows(self, title: str) -> Iterator[Row]:
        """The sheet's rows, down to the last that holds anything."""
        last_filled = 0
        with reading(self._source):
            for number, cells in self._cells_with_results(title):
                values = [self._cell(cell) for cell in cells]
                while values and values[-1] is None:
                    values.pop()
                if not values:
                    continue
                for blank in range(last_filled + 1, number):
                    yield Row(blank, [])
                yield Row(number, values)
                last_filled = number

    def _cells_with_results(self, title: str) -> Iterator[tuple[int, Sequence[Any]]]:
        """Each row's number and cells, with the stored result in the place of a formula."""
        # openpyxl gives formulas or results, so the sheet is read twice from the first formula on.
        result_rows = None
        for number, cells in enumerate(self.book.sheets[title].rows, 1):
            if any(cell.data_type == "f" for cell in cells):
                if result_rows is None:
                    with_results = Workbook(self._file, self._source, results=True)
                    result_rows = enumerate(with_results.sheets[title].rows, 1)
                results = next(row for other, row in result_rows if other == number)
                cells = [
                    result if self._is_worked_out(result) else cell
                    for cell, result in zip(cells, results, strict=True)
                ]
            yield number, cells

    def _is_worked_out(self, result: Any) -> bool:
        if result.data_type != "n":
            return True
        is_placeholder = result.value == 0 and self.book.has_stale_results
        return result.value is not None and not is_placeholder

    def _cell(self, cell: Any) -> Any:
        value = _stored_value(cell)
        if value is None:
            return None
        format = cell.number_format
        is_number = type(value) in (int, float)
        if is_number and cell.style_array.numFmtId in _LOCAL_DATE_FORMATS:
            return self._date(value, format, cell.style_array.numFmtId)
        if format == "General":
            # A long number from anywhere else is written to a workbook as text, but not this one.
            is_long = is_number and abs(value) >= _LEAST_LONG_NUMBER
            return Formatted(value, format) if is_long else value
        if is_number and is_date_format(format):
            return self._date(value, format)
        return Formatted(value, format)

    def _date(self, serial: float, format: str, format_id: int | None = None) -> Formatted:
        try:
            value = from_excel(serial, self.book.epoch, timedelta=is_timedelta_format(format))
        except (OverflowError, ValueError):
            # Such as a phone number in a column that was once formatted for dates.
            return Formatted(serial, format, serial, format_id)
        is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        if is_midnight and "h" not in format.lower():
            value = value.date()
        # We write workbooks with the usual epoch, in which another's number is another day.
        has_usual_epoch = self.book.epoch == WINDOWS_EPOCH
        return Formatted(value, format, serial if has_usual_epoch else None, format_id)


def _stored_value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f":
        # The formula of an array or of a data table is an object, and the latter has no text.
        return Formula(value if isinstance(value, str) else getattr(value, "text", "=TABLE()"))
    if value is None:
        return None
    if cell.data_type == "e":
        return ErrorCode(value)
    if isinstance(value, str):
        return _unescaped(value)
    if isinstance(value, float) and value.is_integer() and abs(value) <= _MOST_EXACT_WHOLE:
        # A workbook has one kind of number, and some programs store 1001 as 1001.0.
        return int(value)
    return value


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    # The codes are UTF-16's, in which an emoji takes two.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
