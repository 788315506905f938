"""Reading and writing Excel workbooks. It needs the extra `tables`."""

import datetime
import logging
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell

from .cells import Formatted, as_text, is_blank, plain
from .columns import ROWS_ABOVE_HEADER, places_named
from .rows import Row, RowOptions, Rows

logger = logging.getLogger(__name__)

MAX_ROWS, MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_MAX_DIGITS = 15
# XML can't hold control codes, so Excel spells them as in _x000D_.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F)_")


def read(file: BinaryIO, source: str, options: RowOptions, exact: bool) -> Rows:
    """The sheet that was asked for, or the first that has the column, or that has anything."""
    book = _opened(file, source, values=False)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if options.sheet:
        if options.sheet not in sheets:
            raise ValueError(
                f"{source} has no sheet {options.sheet!r}. It has {', '.join(map(repr, sheets))}."
            )
        sheets = {options.sheet: sheets[options.sheet]}
    tops = {title: _top(_rows(sheet, file, source)) for title, sheet in sheets.items()}
    filled = [title for title in tops if tops[title]]
    filled.sort(key=lambda title: sheets[title].sheet_state != "visible")
    named = [t for t in filled if any(places_named(row, options.column) for row in tops[t])]
    if not (title := next(iter(named + filled), None)):
        return Rows(source, [], "row")
    if len(filled) > 1:
        others = ", ".join(repr(other) for other in filled if other != title)
        message = "%s: read the sheet %r, and not %s. `sheet` chooses another."
        logger.warning(message, source, title, others)
    rows = _rows(sheets[title], file, source)
    if not exact:
        rows = (Row(at, list(map(as_text, cells))) for at, cells, _ in rows if not is_blank(cells))
    return Rows(source, rows, "row")


def write(path: Path, rows: Iterable[list[Any]]) -> None:
    """Write one sheet, in which text is always text and never a formula."""
    book = openpyxl.Workbook(write_only=True)
    with closing(book.create_sheet()) as sheet:
        for number, cells in enumerate(rows, 1):
            if number > MAX_ROWS or len(cells) > MAX_COLUMNS:
                limits = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
                raise ValueError(f"A workbook holds {limits}. Write .csv or .parquet.")
            sheet.append([_written(sheet, cell, number) for cell in cells])
    book.save(path)


def _opened(file: BinaryIO, source: str, values: bool) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other parts that are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=values)
    except Exception as error:  # of the zip, of the XML, or for a missing part
        raise _damaged(source, error) from error
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write too small a size, which would cut rows off
    return book


def _damaged(source: str, error: Exception) -> ValueError:
    return ValueError(f"{source} is not a whole workbook ({error}). Save it again as xlsx.")


def _top(rows: Iterator[Row]) -> list[list[str]]:
    filled = (list(map(as_text, row.cells)) for row in rows if row.cells)
    return list(islice(filled, ROWS_ABOVE_HEADER))


def _rows(sheet: Any, file: BinaryIO, source: str) -> Iterator[Row]:
    """The rows down to the last that holds anything. A formula gives its stored result."""
    results, last = None, 0
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if any(cell.data_type == "f" for cell in cells):
                results = results or enumerate(_opened(file, source, True)[sheet.title].rows, 1)
                stored = next(row for at, row in results if at == number)
                # A formula that was never worked out has only its text.
                cells = [
                    own if result.value is None and result.data_type == "n" else result
                    for own, result in zip(cells, stored, strict=True)
                ]
            values = list(map(_value, cells))
            while values and values[-1] is None:
                values.pop()
            if values:
                yield from (Row(blank, []) for blank in range(last + 1, number))
                yield Row(last := number, values)
    except Exception as error:
        raise _damaged(source, error) from error


def _value(cell: Any) -> Any:
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    if value is None or cell.number_format == "General":
        return value
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    if is_midnight and "h" not in cell.number_format.lower():
        value = value.date()
    return Formatted(value, cell.number_format)


def _written(sheet: Any, cell: Any, row: int) -> Any:
    is_own = isinstance(cell, Formatted)
    value = cell.value if is_own else plain(cell)
    if not (text := as_text(value)):
        return None
    if isinstance(value, bool) or _is_time(value):
        written = WriteOnlyCell(sheet, value)
    elif _is_number(value):
        written = WriteOnlyCell(sheet, text)  # openpyxl would round it to 16 digits
        written.data_type = "n"
    else:
        text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _MAX_CHARACTERS:
            raise ValueError(
                f"Row {row} has a cell of {len(text):,} characters, and a workbook's may have "
                f"{_MAX_CHARACTERS:,}. Write .csv or .parquet."
            )
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"
        if text[0] in "=+-@":
            written.quotePrefix = True  # so that it stays text when it is edited
    if is_own:
        written.number_format = cell.format
    return written


def _is_number(value: Any) -> bool:
    """Whether it is a number that Excel does not round."""
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _MAX_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_time(value: Any) -> bool:
    """Excel has no time zones, and no years before 1900."""
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return is_time and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900
