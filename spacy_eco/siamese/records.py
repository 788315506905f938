"""Splitting the lines of a pair file into cells, whichever format it has."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from . import ppdb

FORMATS = ("ppdb", "bars", "tsv", "csv", "jsonl")
Record = tuple[int, Any]  # a line number, and a list of cells or a JSON object

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(["\[{]|$)|\{\s*$)')
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SEPARATOR_LINE = re.compile(r"sep=([,;\t|])\s*")


class RowError(ValueError):
    """A bad row. The reader adds the file's name."""

    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}.")


def split_records(stream: Iterable[str], format: str | None) -> tuple[str, Iterator[Record]]:
    """The format, told from the first line unless given, and the records that hold anything."""
    lines = enumerate(stream, 1)
    number, first = next((line for line in lines if line[1].strip()), (1, ""))
    if format in (None, "csv") and (declared := _SEPARATOR_LINE.fullmatch(first)):
        return "csv", _csv((line for _, line in lines), declared[1], number)
    format = format or _detect(first)
    lines = chain([(number, first)], lines)  # type: ignore[assignment]
    if format == "csv":
        return format, _csv((line for _, line in lines), _delimiter(first), number - 1)
    filled = ((number, line) for number, line in lines if not line.isspace() and line)
    if format == "jsonl":
        return format, _json_lines(filled)
    split = _tab_cells if format == "tsv" else _bar_cells
    return format, ((number, split(line)) for number, line in filled)


def _detect(line: str) -> str:
    if ppdb.RULE.match(line):
        return "ppdb"
    if _JSON.match(line):
        return "jsonl"
    if "|||" in line:
        return "bars"
    return "tsv" if "\t" in line else "csv"


def _delimiter(line: str) -> str:
    bare = _QUOTED.sub("", line)
    # Files with semicolons leave their commas unquoted, so semicolons win a tie.
    return ";" if ";" in bare and bare.count(";") >= bare.count(",") else ","


def _bar_cells(line: str) -> list[str]:
    return line.split("|||")


def _tab_cells(line: str) -> list[str]:
    """Quotes are text, as most TSV writers mean them, unless they wrap a whole cell."""
    cells = line.rstrip("\r\n").split("\t")
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _csv(lines: Iterable[str], delimiter: str, offset: int) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = offset + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start, cells
            start = offset + reader.line_num + 1
    except csv.Error as error:
        raise RowError(
            start, f"the row is not CSV ({error}). Close its quotes, and double those in a text"
        ) from None


def _json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
    for number, line in lines:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        nested = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        if nested or not isinstance(value, list | dict):
            raise RowError(
                number, 'this is not JSON Lines. Write one {"a": ..., "b": ...} on each line'
            )
        yield number, value
