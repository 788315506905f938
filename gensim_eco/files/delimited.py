"""Rows from lines with separators: CSV, TSV and their kin, or a plain list.

Python's `csv` does the splitting. The work here is to choose the separator, and to tell a
spreadsheet's quotes, which wrap a cell, from *bare* ones, which are text, as in: 5" disk.
"""

import csv
import logging
import re
import statistics
from collections.abc import Iterable, Iterator

from .columns import ROWS_ABOVE_HEADER, counted_place
from .lines import MAX_ROW_LENGTH, Lines
from .rows import Row, RowOptions, Rows, row_error
from .separators import has_columns, header_separator, is_padded, names_column, separator_of

logger = logging.getLogger(__name__)

# An earlier one may well have a later one in its cells.
_MARKS = ("|||", "\t", "|", ";", ",")
# The separators that are allowed, for each thing that a caller may expect.
_SEPARATORS = {
    None: (*_MARKS, " "),
    "delimited": _MARKS,
    "list": _MARKS,  # a plain list, unless it proves to have columns
    "bars": ("|||",),
    "tsv": ("\t",),
    "csv": (",", ";"),
}
_CSV_SEPARATORS = (",", ";")  # with these, quotes are never bare
_WHOLE_LINE = "\n"  # the separator of a plain list
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_DECLARED_SEPARATOR = re.compile(r"sep=([,;\t|])\s*")  # as Excel writes it


def read_delimited(
    lines: Lines, expected: str | None, options: RowOptions, exact: bool = False, bare: bool = False
) -> Rows:
    """The rows that hold anything, or with `exact` all of them, with the spaces in their cells.

    `expected` limits the separators, and `bare` says that every quote is text.
    """
    sample = lines.sample
    declared = _DECLARED_SEPARATOR.fullmatch(sample[0])
    if declared:
        _skip_first_filled_line(lines)
        separator = options.delimiter or declared[1]
    else:
        separator = options.delimiter or separator_of(sample, _SEPARATORS[expected], options.column)
        if exact:
            separator = _separator_if_table(lines, separator, expected == "list", options)

    below_declaration = sample[1:] if declared else sample
    skips_spaces = not exact or is_padded(below_declaration, separator)
    splitter = _Splitter(lines, separator, options.column, exact, bare)
    rows = splitter.rows(skips_spaces)
    if not exact:
        rows = (row for row in rows if any(map(str.strip, row.cells)))
    return Rows(
        lines.source,
        rows,
        unit="line",
        first_line=sample[0],
        separator=separator,
        is_list=separator == _WHOLE_LINE,
    )


def _skip_first_filled_line(lines: Lines) -> None:
    for _, line in lines.numbered:
        if not line.isspace():
            return


def _separator_if_table(lines: Lines, mark: str, may_be_list: bool, options: RowOptions) -> str:
    """The mark, unless it is only text: the commas in a list of names, or in a lone column."""
    sample = lines.sample
    may_be_headers = sample
    if may_be_list:
        # Further down in a list, the column's name is just another name.
        may_be_headers = [sample[0], *(line for line in sample[1:] if mark in line)]
    if header_separator(may_be_headers, [mark], options.column):
        return mark

    is_split = has_columns(sample, mark)
    if not may_be_list:
        return mark if is_split else "\t"

    # "Smith, John" has a space after its comma, and the cells of a table seldom do.
    asks_for_columns = options.delimiter or counted_place(options.column) is not None
    is_table = is_split and (asks_for_columns or not is_padded(sample, mark))
    if is_table and (options.column or options.delimiter):
        return mark
    if is_table:
        message = "Each whole line of %s is read as one name. `%s` chooses a column."
        logger.warning(message, lines.source, options.argument)
    return _WHOLE_LINE


class _Splitter:
    """Splits lines into cells, and learns on the way whether their quotes are bare."""

    def __init__(
        self, lines: Lines, separator: str, column: str | None, exact: bool, bare: bool
    ) -> None:
        self._lines = lines
        self._separator = separator
        self._exact = exact
        # Prose has many quotes of both kinds, so those of a corpus are judged row by row.
        self._may_be_bare = exact or not column
        self._width = self._usual_width()
        self._is_bare = bare or self._shows_bare_quotes(lines.sample)
        # From here on, a header is the better witness of a row's width.
        self._width = self._header_width(column) or self._width

    def rows(self, skips_spaces: bool) -> Iterator[Row]:
        """Every row, a blank one too."""
        if len(self._separator) > 1 or self._separator in (" ", _WHOLE_LINE):
            return (self._plain_row(number, line) for number, line in self._lines.numbered)
        return self._quoted_rows(skips_spaces)

    def _plain_row(self, number: int, line: str) -> Row:
        return Row(number, self._split(line))

    def _split(self, line: str) -> list[str]:
        """The cells of a line in which quotes mean nothing."""
        if self._separator == " ":
            return line.split()
        return line.rstrip("\r\n").split(self._separator)

    def _usual_width(self) -> int:
        # The lines of a quoted cell may outnumber the rows, so only the others tell the width.
        widths = [len(self._split(line)) for line in self._lines.sample if '"' not in line]
        widths = [width for width in widths if width > 1]
        return statistics.mode(widths or [len(self._split(line)) for line in self._lines.sample])

    def _header_width(self, column: str | None) -> int | None:
        top = self._lines.sample[:ROWS_ABOVE_HEADER]
        headers = [line for line in top if names_column(line, self._separator, column)]
        return max((len(self._split(line)) for line in headers), default=None)

    def _are_whole_rows(self, lines: Iterable[str]) -> bool:
        """Whether each line is a row as it stands, in a format that may have bare quotes."""
        if self._separator in _CSV_SEPARATORS or self._width <= 1:
            return False
        widths = {len(self._split(line)) for line in lines if not line.isspace()}
        return widths == {self._width}

    def _shows_bare_quotes(self, lines: Iterable[str]) -> bool:
        """A spreadsheet's quotes would wrap whole cells, or else change a line's width."""
        if not self._may_be_bare:
            return False
        with_quotes = [line for line in lines if '"' in line]
        cells = (cell for line in with_quotes for cell in self._split(line))
        has_stray_quote = any('"' in cell and not _QUOTED.fullmatch(cell) for cell in cells)
        return has_stray_quote and self._are_whole_rows(with_quotes)

    def _quoted_rows(self, skips_spaces: bool) -> Iterator[Row]:
        """Rows as CSV quotes them, but for those whose quotes prove to be text."""
        row_lines: list[tuple[int, str]] = []
        reader = csv.reader(
            self._lines_for_csv(row_lines),
            delimiter=self._separator,
            skipinitialspace=skips_spaces,
            strict=True,
        )
        while True:
            row_lines.clear()
            # The limit is the whole process's, so it is raised for one row at a time.
            usual_limit = csv.field_size_limit(MAX_ROW_LENGTH)
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if self._separator in _CSV_SEPARATORS:
                    cure = 'Close its quotes, and write a quote inside a cell as ""'
                    problem = f"this is not CSV ({error}). {cure}"
                    raise row_error(self._lines.source, "line", row_lines[0][0], problem) from None
                cells = None
            finally:
                csv.field_size_limit(usual_limit)
            yield from self._judged(cells, row_lines)

    def _lines_for_csv(self, row_lines: list[tuple[int, str]]) -> Iterator[str]:
        """The lines for `csv.reader`. Each is noted in `row_lines`, which every new row clears."""
        quotes = 0
        for number, line in self._lines.numbered:
            if not row_lines:
                quotes = 0
            quotes += line.count('"')
            row_lines.append((number, line))
            trimmed = line.rstrip("\r\n").rstrip(" ")
            # Spaces after a closing quote are no part of any cell.
            ends_with_closing_quote = quotes % 2 == 0 and trimmed.endswith('"')
            if self._exact and not ends_with_closing_quote:
                yield line
            else:
                yield f"{trimmed}\n"

    def _judged(self, cells: list[str] | None, row_lines: list[tuple[int, str]]) -> list[Row]:
        """The row that `csv` made of these lines, if it could, or else a row for each line."""
        first_number = row_lines[0][0]
        lines = [line for _, line in row_lines]
        self._is_bare = self._is_bare or self._shows_bare_quotes(lines)

        if self._is_bare:
            quotes_are_text = self._are_whole_rows(line for line in lines if '"' in line)
        else:
            # Two stray quotes must not join the rows between them.
            quotes_are_text = len(lines) > 1 and self._are_whole_rows(lines)
        if cells is not None and not quotes_are_text:
            return [Row(first_number, cells)]

        if not quotes_are_text and len(lines) > 1:
            message = "%s, line %d: a quote is left open, so the lines below it are read one by one"
            logger.warning(message, self._lines.source, first_number)
        return [self._plain_row(number, line) for number, line in row_lines]
