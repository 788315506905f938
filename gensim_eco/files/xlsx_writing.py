"""Writing rows as a workbook of one sheet, in which text is always text and never a formula.

It needs the extra `tables`.
"""

import datetime
import itertools
import math
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter
from rich.cells import cell_len

from .cells import ErrorCode, Formatted, IsoTime, as_text, plain

# Excel's limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
_FIRST_YEAR = 1900
_LONGEST_DURATION = datetime.timedelta(days=2_958_465)
# Excel rounds to milliseconds, so a later time would fall on the next day. The last has no next.
_LAST_TIME_OF_DAY = datetime.time(23, 59, 59, 999_499)
_ROWS_MEASURED = 200  # from which the columns get their widths
_NARROWEST = 9  # characters, which is about Excel's own width
_WIDEST = 60
# XML can't hold control codes, so Excel spells them as in _x000D_. Text that looks so is escaped.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_DAY = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(\.\d{6})?"


def write_workbook(path: Path, rows: Iterable[list[Any]]) -> None:
    """Write the rows. A cell that came from a workbook keeps its value and its number format."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    rows = iter(rows)
    first_rows = list(itertools.islice(rows, _ROWS_MEASURED))
    _fit_columns(sheet, first_rows)
    try:
        for number, cells in enumerate(itertools.chain(first_rows, rows), 1):
            if number > MAX_ROWS or len(cells) > MAX_COLUMNS:
                limits = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
                raise ValueError(f"A workbook holds {limits}. Write .csv or .parquet.")
            sheet.append([_written(sheet, cell, number) for cell in cells])
        # `book.save` would leave the archive open if it failed.
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    except etree.SerialisationError as error:
        raise OSError(
            f"Can't write the workbook ({error}). Is the disk of temporary files full?"
        ) from None
    finally:
        _remove_temporary_file(sheet)


def _fit_columns(sheet: Any, rows: list[list[Any]]) -> None:
    """Widen the columns, so that a reviewer can read names and reasons."""
    columns = itertools.zip_longest(*rows, fillvalue="")
    for number, cells in enumerate(itertools.islice(columns, MAX_COLUMNS), 1):
        longest = max(map(_shown_length, cells))
        width = min(max(longest + 2, _NARROWEST), _WIDEST)
        sheet.column_dimensions[get_column_letter(number)].width = width


def _shown_length(cell: Any) -> int:
    """About how many characters it takes. Excel shows #### for a number that does not fit."""
    length = cell_len(as_text(plain(cell)))
    if isinstance(cell, Formatted):
        # A format adds about as much as its first section is long.
        length += len(cell.format.partition(";")[0])
    return length


def _remove_temporary_file(sheet: Any) -> None:
    """openpyxl keeps the rows in a file until Python exits, and for good after a SIGTERM."""
    writer = sheet._writer
    if writer is None:
        return
    # Its two generators hold the file open. After a failed write, closing them fails again.
    for generator in (sheet._rows, writer.xf):
        with suppress(etree.LxmlError, OSError):
            if generator is not None:
                generator.close()
    with suppress(FileNotFoundError):
        writer.cleanup()


def _written(sheet: Any, cell: Any, row: int) -> Any:
    """openpyxl's cell for one of ours."""
    if not isinstance(cell, Formatted):
        return _cell_of_value(sheet, plain(cell), row)

    value = cell.value if cell.serial is None else cell.serial
    if type(value) in (int, float):
        written = _number_cell(sheet, value)
    else:
        written = _cell_of_value(sheet, value, row) or WriteOnlyCell(sheet)
    written.number_format = cell.format
    if cell.format_id is not None:
        written._style.numFmtId = cell.format_id  # openpyxl knows no code for this format
    return written


def _cell_of_value(sheet: Any, value: Any, row: int) -> Any:
    text = as_text(value)
    if not text:
        return None
    if isinstance(value, IsoTime):
        value = _parsed_time(value)
    if isinstance(value, bool) or _is_excels_time(value):
        return WriteOnlyCell(sheet, value)
    if _is_excels_number(value):
        return _number_cell(sheet, value)

    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(
            f"Row {row} has a cell of {len(text):,} characters, and a workbook's may have "
            f"{_MAX_CHARACTERS:,}. Write .csv or .parquet."
        )
    written = WriteOnlyCell(sheet, text)
    written.data_type = "e" if isinstance(value, ErrorCode) else "s"
    if text[0] in "=+-@":
        written.quotePrefix = True  # so that it stays text when it is edited
    return written


def _number_cell(sheet: Any, number: int | float | Decimal) -> Any:
    # Given the number itself, openpyxl would round it to 16 digits.
    written = WriteOnlyCell(sheet, as_text(number))
    written.data_type = "n"
    return written


def _parsed_time(text: IsoTime) -> Any:
    """The date or time, or the same text if it has a zone, nanoseconds or a year beyond 9999."""
    if text.startswith("0000"):  # Python's years start at 1
        return text
    if re.fullmatch(_DAY, text):
        return datetime.date.fromisoformat(text)
    if re.fullmatch(_TIME, text):
        return datetime.time.fromisoformat(text)
    if re.fullmatch(f"{_DAY} {_TIME}", text):
        return datetime.datetime.fromisoformat(text)
    return text


def _is_excels_number(value: Any) -> bool:
    """Whether it is a number that Excel does not round."""
    if isinstance(value, int | Decimal):
        # A decimal column pads every fraction with zeros, which are no digits to lose.
        whole, _, fraction = as_text(value).partition(".")
        digits = (whole + fraction.rstrip("0")).lstrip("-0")
        return len(digits) <= _MAX_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_excels_time(value: Any) -> bool:
    """Whether it is a date, a time or a duration that Excel can show."""
    if isinstance(value, datetime.datetime):
        return _is_excels_time(value.date()) and _is_excels_time(value.time())
    if isinstance(value, datetime.date):
        return value.year >= _FIRST_YEAR
    if isinstance(value, datetime.time):
        return value <= _LAST_TIME_OF_DAY
    if isinstance(value, datetime.timedelta):
        return datetime.timedelta(0) <= value <= _LONGEST_DURATION
    return False
