"""The one reader of rows: it streams delimited text or JSON Lines, and tells which it has."""

import csv
import json
import logging
import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any, NamedTuple, TextIO

logger = logging.getLogger(__name__)

# The separators that each format allows. An earlier one may well have a later one in its cells.
SEPARATORS = {
    None: ("|||", "\t", "|", ";", ",", " "),
    "delimited": ("|||", "\t", "|", ";", ","),
    "bars": ("|||",),
    "tsv": ("\t",),
    "csv": (",", ";"),
    "jsonl": (),
}
LABELS = {
    **dict.fromkeys(["true", "yes", "similar"], 1.0),
    **dict.fromkeys(["false", "no", "dissimilar"], 0.0),
}
MAX_ROW_LENGTH = 1 << 27  # a row is held whole, unlike a line of plain text
_SAMPLE_LINES, _SAMPLE_LENGTH = 200, 1 << 22
_ROWS_ABOVE_HEADER = 20
_RECORDS_TO_FIND_FIELD = 10_000
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(["\[{]|$)|\{\s*$)')
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_DECLARED = re.compile(r"sep=([,;\t|])\s*")  # as Excel writes it


class Row(NamedTuple):
    """A row's first line, its cells, and their names if it is a JSON object."""

    line: int
    cells: list[Any]
    keys: list[str] | None = None


class Nested(str):
    """A JSON value that is not text, spelt out. It is refused only where it is used."""


class RowReader:
    """The rows of a text that hold anything. `head` is what was already read of the stream.

    If a `column` is named, the line that holds that name decides the separator, and quotes are
    judged row by row. `bare` says that quotes are text.
    """

    def __init__(
        self,
        stream: TextIO,
        source: object,
        format: str | None = None,
        column: str = "",
        head: str = "",
        bare: bool = False,
    ) -> None:
        self.source = source
        lines, top, length, quotes = self._numbered(stream, head), [], 0, 0
        for number, line in lines:
            top.append((number, line))
            length, quotes = length + len(line), quotes + line.count('"')
            # A sample that ended inside a quoted cell would show a stray quote.
            if (len(top) >= _SAMPLE_LINES and quotes % 2 == 0) or length > _SAMPLE_LENGTH:
                break
        self._lines = chain(top, lines)
        sample = [line for _, line in top if not line.isspace()] or [""]
        self.first_line = sample[0]
        self.separator: str | None = None  # for JSON Lines
        if format != "jsonl" and (declared := _DECLARED.fullmatch(sample[0])):
            self.separator = declared[1]
            next(line for _, line in self._lines if not line.isspace())
        elif format != "jsonl" and (format or not _JSON.match(sample[0])):
            self.separator = _separator(sample, SEPARATORS[format], column)
        # The lines of a quoted cell may outnumber the rows, so only the others tell the width.
        widths = [self._width_of(line) for line in sample if '"' not in line]
        self._width = statistics.mode([n for n in widths if n > 1] or map(self._width_of, sample))
        self._may_be_bare = not column
        self._bare = bare or self._is_bare(sample)

    def __iter__(self) -> Iterator[Row]:
        if self.separator is None:
            return (self._json_row(*line) for line in self._lines if not line[1].isspace())
        is_plain = self.separator in ("|||", " ")
        rows = starmap(self._plain_row, self._lines) if is_plain else self._quoted_rows()
        return (row for row in rows if any(map(str.strip, row.cells)))

    def error(self, line: int, problem: object) -> ValueError:
        """The error to raise for a bad row."""
        return ValueError(f"{self.source}, line {line}: {problem}.")

    def text(self, line: int, cell: Any) -> str:
        """A cell as text, refused if it is a nested value."""
        if isinstance(text := text_of(cell), Nested):
            raise self.error(line, f"{text:.40} is not text. Choose another column")
        return text

    def check_width(self, row: Row, width: int) -> None:
        """Refuse a row that runs past the others, as its cells may be in the wrong columns."""
        if (own := filled_width(row.cells)) > width:
            raise self.error(
                row.line,
                f"it has {own} fields, and the first row {width}. Give every row, a header too, "
                "the same fields, and put text that holds the separator in double quotes",
            )

    def column(self, name: str) -> Iterator[str]:
        """The text in the named column or field. Rows without it are counted in the log."""
        rows, found, lacking = iter(self), False, 0
        if (first := next(rows, None)) is None:
            return
        rows = chain([first], rows)
        names = self._header(rows, name) if first.keys is None else first.keys
        self._width = len(names)
        for row in rows:
            if row.keys is None and len(names) > 1:
                self.check_width(row, len(names))
            cells = [" ".join(row.cells)] if self.separator and len(names) == 1 else row.cells
            at = _place(names if row.keys is None else row.keys, name)
            if at is None or at >= len(cells) or cells[at] is None:
                lacking += 1
                if not found and lacking == _RECORDS_TO_FIND_FIELD:
                    break
            elif isinstance(cells[at], str | list):
                found = True
                yield self.text(row.line, cells[at])
            else:
                problem = f"{name!r} holds a {type(cells[at]).__name__}, not text"
                raise self.error(row.line, f"{problem}. Name another field with `text_field`")
        if lacking and not found:
            raise self._no_column(name, names)
        if lacking:
            logger.warning("%s: skipped %d records that have no %r.", self.source, lacking, name)

    def _header(self, rows: Iterator[Row], name: str) -> list[str]:
        """Titles may stand above the header, but a row of data that says "text" is not one."""
        above: list[str] = []
        for row in islice(rows, _ROWS_ABOVE_HEADER):
            names = [text_of(cell).strip() for cell in row.cells]
            filled, widest = sum(map(bool, names)), sum(map(bool, above))
            is_data = len(names) == len(above) and widest >= max(filled, 2)
            if _place(names, name) is not None and not is_data:
                return names
            above = names if filled > widest else above
        raise self._no_column(name, above)

    def _no_column(self, name: str, names: list[str]) -> ValueError:
        return ValueError(
            f"{self.source} has no text in a field {name!r}. It has "
            f"{', '.join(repr(other[:40]) for other in names[:20]) or 'no fields'}. "
            "Name the one with the text with `text_field`."
        )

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

    def _json_row(self, number: int, line: str) -> Row:
        try:
            value = json.loads(line, strict=False, parse_constant=lambda _: None)  # pandas' NaN
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict):
            return Row(number, list(value.values()), list(value))
        if isinstance(value, list) and not any(isinstance(cell, dict) for cell in value):
            return Row(number, value)
        raise self.error(
            number,
            "this is not JSON Lines, which has one whole object or list a line. "
            "`jq -c '.[]'` makes that from an array. For a file of another kind, set `format`",
        )

    def _plain_row(self, number: int, line: str) -> Row:
        separator = None if self.separator == " " else self.separator
        return Row(number, line.rstrip("\n").split(separator))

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
            for line in self._lines:
                held.append(line)
                yield line[1].rstrip("\n").rstrip(" ") + "\n"

        reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            held.clear()
            limit = csv.field_size_limit(MAX_ROW_LENGTH)
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if separator in ",;":
                    cure = 'Close its quotes, and write a quote inside a cell as ""'
                    raise self.error(held[0][0], f"this is not CSV ({error}). {cure}") from None
                cells = []
            finally:
                csv.field_size_limit(limit)  # the limit is the whole process's
            lines = [line for _, line in held]
            self._bare = self._bare or self._is_bare(lines)
            # Two stray quotes must not join the rows between them.
            telling = (line for line in lines if '"' in line or not self._bare)
            as_text = (self._bare or len(held) > 1) and self._are_rows(telling)
            if not (cells or as_text) and len(held) > 1:
                problem = "a quote is left open, so the lines below it are read one by one"
                logger.warning("%s, line %d: %s", self.source, held[0][0], problem)
            plain = as_text or not cells
            yield from starmap(self._plain_row, held) if plain else [Row(held[0][0], cells)]


def text_of(cell: Any) -> str:
    """A cell as text. JSON's null is empty, and a list of tokens is joined."""
    if isinstance(cell, list) and all(isinstance(token, str) for token in cell):
        return " ".join(cell)
    if isinstance(cell, list | dict | Nested):
        return Nested(cell)
    return "" if cell is None else str(cell)


def value_of(cell: str) -> float:
    """A number, perhaps with a decimal comma, or a label as 1 or 0. NaN for anything else."""
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("−", "-"))
    return LABELS.get(cell.lower(), math.nan)


def is_value(cell: str) -> bool:
    """Whether the cell holds a number or a label."""
    return not math.isnan(value_of(cell.strip()))


def filled_width(cells: Sequence[Any]) -> int:
    """The number of cells, without empty ones at the end."""
    width = len(cells)
    while width and not str(cells[width - 1]).strip():
        width -= 1
    return width


def _place(names: list[str], name: str) -> int | None:
    if name in names:
        return names.index(name)
    return next((at for at, other in enumerate(names) if other.casefold() == name.casefold()), None)


def _separator(sample: list[str], allowed: Iterable[str], column: str) -> str:
    marks = [mark for mark in allowed if mark != " "]
    for line in sample[:_ROWS_ABOVE_HEADER] if column else ():
        # A lone name has no separator, and is split at tabs: the commas below it are text.
        for mark in sorted(marks, key=lambda mark: (-line.count(mark) * len(mark), mark != "\t")):
            if _place([cell.strip('" \t\n') for cell in line.split(mark)], column) is not None:
                return mark
    lines = [line for line in sample if not line.startswith("#")] or sample
    for mark in ("|||", "\t"):
        if mark in marks and 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    lines = re.sub(r'(?<![^,;|\s])"(?:[^"]|"")*"', "", "".join(lines)).rstrip("\n").split("\n")
    for mark in marks:  # one that sets a score or a label apart is no part of the phrases
        rows = (line.split(mark) for line in lines)
        if 2 * sum(len(row) > 2 and any(map(is_value, row)) for row in rows) > len(lines):
            return mark

    def regularity(mark: str) -> tuple[float, int]:
        """The cuts in rows of one width if those are most rows, and the rows with any cut."""
        cuts = Counter(line.rstrip(f"{mark} ").count(mark) for line in lines if mark in line)
        usual, rows = max(cuts.items(), key=lambda item: item[::-1], default=(0, 0))
        regular = usual * rows * (2 * rows > len(lines))
        # Titles such as "Drill | Bosch" are regular too, so a bar yields to any other regular mark.
        return min(regular, 0.5) if mark == "|" else regular, cuts.total()

    best = max(marks, key=regularity)
    if 2 * regularity(best)[1] <= len(lines) and " " in allowed:
        widths = Counter(len(line.split()) for line in lines)
        if any(width > 2 and 2 * rows > len(lines) for width, rows in widths.items()):
            return " "
    return best if regularity(best)[1] or "\t" not in marks else "\t"
