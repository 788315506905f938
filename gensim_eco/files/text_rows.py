"""The one reader of rows in text: delimited, JSON or a plain list. It tells which it has."""

import csv
import io
import json
import logging
import re
import statistics
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import Any, TextIO, cast

from .cells import Spelt, filled_width
from .columns import counted_place
from .rows import Row, RowOptions, Rows
from .separators import has_columns, header_separator, is_padded, separator_of

logger = logging.getLogger(__name__)

# The separators that each format allows. An earlier one may well have a later one in its cells.
_MARKS = ("|||", "\t", "|", ";", ",")
SEPARATORS = {
    None: (*_MARKS, " "),
    "delimited": _MARKS,
    "list": _MARKS,  # a plain list, unless it proves to have columns
    "bars": ("|||",),
    "tsv": ("\t",),
    "csv": (",", ";"),
}
MAX_ROW_LENGTH = 1 << 27  # a row is held whole, unlike a line of plain text
_SAMPLE_LINES, _SAMPLE_LENGTH = 200, 1 << 22
_JSON = {
    None: re.compile(r'\s*(\{\s*["}]|\[\s*["\[{]|[\[{] *\n)'),
    "list": re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:|\s*\[\s*"[^"]*"\s*[,\]]'),
    "jsonl": re.compile(""),
}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_DECLARED = re.compile(r"sep=([,;\t|])\s*")  # as Excel writes it
_WHOLE_LINE = "\n"  # as a separator


class RowReader(Rows):
    """The rows of a text that hold anything. `head` is what was already read of the stream.

    If `options` name a column, the line that holds that name decides the separator, and quotes
    are judged row by row. `bare` says that quotes are text. `exact` keeps blank rows, the spaces
    and line endings in cells, and the digits of JSON's numbers.
    """

    def __init__(
        self,
        stream: TextIO,
        source: object,
        format: str | None = None,
        options: RowOptions | None = None,
        head: str = "",
        bare: bool = False,
        exact: bool = False,
    ) -> None:
        super().__init__(source, (), "line")
        options, self._exact = options or RowOptions(), exact
        if exact:
            cast(io.TextIOWrapper, stream).reconfigure(newline="")
        lines, top, length, quotes = self._numbered(stream, head), [], 0, 0
        for number, line in lines:
            top.append((number, line))
            length, quotes = length + len(line), quotes + line.count('"')
            # A sample that ended inside a quoted cell would show a stray quote.
            if (len(top) >= _SAMPLE_LINES and quotes % 2 == 0) or length > _SAMPLE_LENGTH:
                break
        self._lines = chain(top, lines)
        sample = [line.rstrip("\r\n") + "\n" for _, line in top if not line.isspace()] or [""]
        self.first_line = sample[0]
        if format in _JSON and _JSON[format].match("".join(sample[:3])):
            self.is_json, is_table = True, exact or bool(options.column)
            self._rows = self._json_rows(is_table and len(sample) == 1)
            return
        if declared := _DECLARED.fullmatch(sample[0]):
            next(line for _, line in self._lines if not line.isspace())
        given = options.delimiter or (declared and declared[1])
        self.separator = given or separator_of(sample, SEPARATORS[format], options.column)
        if exact and not declared:
            self._check_for_columns(sample, self.separator, format == "list", options)
        self._skips_spaces = not exact or is_padded(sample[bool(declared) :], self.separator)
        # The lines of a quoted cell may outnumber the rows, so only the others tell the width.
        widths = [self._width_of(line) for line in sample if '"' not in line]
        self._width = statistics.mode([n for n in widths if n > 1] or map(self._width_of, sample))
        self._may_be_bare = exact or not options.column
        self._bare = bare or self._is_bare(sample)
        is_plain = len(self.separator) > 1 or self.separator in (" ", _WHOLE_LINE)
        rows = starmap(self._plain_row, self._lines) if is_plain else self._quoted_rows()
        self._rows = rows if exact else (row for row in rows if any(map(str.strip, row.cells)))

    def check_width(self, row: Row, width: int) -> None:
        """Refuse a row that runs past the others, as its cells may be in the wrong columns."""
        if len(row.cells) > width and (own := filled_width(row.cells)) > width:
            raise self.error(
                row.line,
                f"it has {own} fields, and the first row {width}. Give every row, a header too, "
                "the same fields, and put text that holds the separator in double quotes",
            )

    def header(
        self, rows: Iterator[Row], options: RowOptions
    ) -> tuple[list[Row], Row | None, Iterator[Row]]:
        """A header also tells the width, by which stray quotes are known."""
        titles, header, rows = super().header(rows, options)
        if header:
            self._width = len(header.cells)
        return titles, header, rows

    def _check_for_columns(
        self, sample: list[str], mark: str, may_be_list: bool, options: RowOptions
    ) -> None:
        """The commas in a list of names, or in a table's only column, are text."""
        # Further down in a list, the column's name is just another name.
        headers = [
            line for at, line in enumerate(sample) if not (at and may_be_list) or mark in line
        ]
        if header_separator(headers, [mark], options.column):
            return
        is_split = has_columns(sample, mark)
        if not may_be_list:
            self.separator = mark if is_split else "\t"
            return
        is_asked = options.delimiter or counted_place(options.column) is not None
        is_table = is_split and (is_asked or not is_padded(sample, mark))
        if is_table and (options.column or options.delimiter):
            return
        if is_table:
            message = "Each whole line of %s is read as one name. `%s` chooses a column."
            logger.warning(message, self.source, options.argument)
        self.separator, self.is_list = _WHOLE_LINE, True

    def _numbered(self, stream: TextIO, head: str) -> Iterator[tuple[int, str]]:
        *whole, rest = head.split("\n")
        more = iter(lambda: stream.readline(MAX_ROW_LENGTH), "")
        lines = chain((f"{line}\n" for line in whole), [rest + next(more, "") or "\n"], more)
        for number, line in enumerate(lines, 1):
            if len(line) >= MAX_ROW_LENGTH:
                problem = f"the row has over {MAX_ROW_LENGTH:,} characters"
                raise self.error(number, f"{problem}. Split it, or save a corpus as plain text")
            # Files that were joined with `cat` have a BOM at each seam.
            yield number, line.lstrip("\ufeff") or "\n"

    def _json_rows(self, line_is_array: bool) -> Iterable[Row]:
        """A list on the first line is a row, unless it holds objects or goes on below."""
        try:
            first = self._parsed(self.first_line)
            is_array = isinstance(first, list) and (line_is_array or dict in map(type, first))
        except (ValueError, RecursionError):
            is_array = self.first_line.lstrip().startswith("[")
        if not is_array:
            return (self._json_line(*line) for line in self._lines if not line[1].isspace())
        try:
            items = self._parsed("".join(line for _, line in self._lines))
        except (json.JSONDecodeError, RecursionError) as error:
            problem = f"this is not JSON ({getattr(error, 'msg', 'it is nested too deeply')})"
            cure = "Give one array of records, or one whole record a line"
            raise self.error(getattr(error, "lineno", 1), f"{problem}. {cure}") from None
        self._unit = "record"
        self.is_list = not any(isinstance(item, dict | list) for item in items)
        return starmap(_json_row, enumerate(items, 1))

    def _json_line(self, number: int, line: str) -> Row:
        try:
            value = self._parsed(line)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict) or (isinstance(value, list) and dict not in map(type, value)):
            return _json_row(number, value)
        raise self.error(
            number,
            "this is not JSON Lines, which has one whole object or list a line, nor one array of "
            "them. Mend it, or give a file of another kind its own suffix or `format`",
        )

    def _parsed(self, text: str) -> Any:
        if self._exact:
            return json.loads(text, strict=False, parse_float=Spelt)
        return json.loads(text, strict=False, parse_constant=lambda _: None)  # pandas' NaN

    def _plain_row(self, number: int, line: str) -> Row:
        separator = None if self.separator == " " else self.separator
        return Row(number, line.rstrip("\r\n").split(separator))

    def _width_of(self, line: str) -> int:
        return len(self._plain_row(0, line).cells)

    def _are_rows(self, lines: Iterable[str]) -> bool:
        """Whether each line is a whole row as it stands, in a format that may have bare quotes."""
        widths = {self._width_of(line) for line in lines if not line.isspace()}
        return self.separator not in (",", ";") and self._width > 1 and widths == {self._width}

    def _is_bare(self, lines: Iterable[str]) -> bool:
        """Whether quotes are text. A spreadsheet's wrap whole cells, or change a line's width."""
        quoting = [line for line in lines if '"' in line and self._may_be_bare]
        cells = (cell for line in quoting for cell in self._plain_row(0, line).cells)
        return any('"' in c and not _QUOTED.fullmatch(c) for c in cells) and self._are_rows(quoting)

    def _quoted_rows(self) -> Iterator[Row]:
        """Rows as CSV quotes them, but for those whose quotes prove to be text."""
        separator = self.separator or ""
        held: list[tuple[int, str]] = []

        def remembered() -> Iterator[str]:
            quotes = 0
            for number, line in self._lines:
                quotes = line.count('"') + (quotes if held else 0)
                held.append((number, line))
                text = line.rstrip("\r\n").rstrip(" ")
                # Spaces after a closing quote are no part of any cell.
                is_closed = quotes % 2 == 0 and text.endswith('"')
                yield line if self._exact and not is_closed else f"{text}\n"

        skips = self._skips_spaces
        reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=skips, strict=True)
        while True:
            held.clear()
            limit = csv.field_size_limit(MAX_ROW_LENGTH)
            try:
                cells: list[str] | None = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if separator in ",;":
                    cure = 'Close its quotes, and write a quote inside a cell as ""'
                    raise self.error(held[0][0], f"this is not CSV ({error}). {cure}") from None
                cells = None
            finally:
                csv.field_size_limit(limit)  # the limit is the whole process's
            lines = [line for _, line in held]
            self._bare = self._bare or self._is_bare(lines)
            # Two stray quotes must not join the rows between them.
            telling = (line for line in lines if '"' in line or not self._bare)
            as_text = (self._bare or len(held) > 1) and self._are_rows(telling)
            if cells is None and not as_text and len(held) > 1:
                problem = "a quote is left open, so the lines below it are read one by one"
                logger.warning("%s, line %d: %s", self.source, held[0][0], problem)
            if as_text or cells is None:
                yield from starmap(self._plain_row, held)
            else:
                yield Row(held[0][0], cells)


def _json_row(number: int, value: Any) -> Row:
    if isinstance(value, dict):
        return Row(number, list(value.values()), list(value))
    return Row(number, value if isinstance(value, list) else [value])
