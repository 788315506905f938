"""Splitting a file of rows into cells, whichever separator it uses."""

from __future__ import annotations

import csv
import itertools
import json
import logging
import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from ..io.text import PathLike, open_text

logger = logging.getLogger(__name__)

# In order of preference: a later one may well occur inside the cells of an earlier one.
_SEPARATORS = ("|||", "\t", "|", ";", ",", " ")
_SNIFFED_LINES = 200
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
MAX_CHARACTERS = 200_000_000


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: PathLike, encoding: str | None = None) -> list[Row]:
    """The rows that hold anything, all equally wide. JSON lines get their keys as a first row."""
    with open_text(path, encoding) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"{path} holds over {MAX_CHARACTERS:,} characters, the limit for an evaluation file. "
            "Score a sample of its rows."
        )
    if re.match(r'\s*\[[\s\[{]*"', text):
        raise ValueError(
            f"{path} holds a JSON array. Write one object on each line, such as "
            '{"phrase1": "red tape", "phrase2": "bureaucracy", "score": 4.5}.'
        )
    lines = text.split("\n")
    is_json = re.match(r'\s*\{\s*"', text)
    parsed = _json_rows(path, lines) if is_json else _separated_rows(path, lines)
    stripped = (Row(line, [cell.strip() for cell in cells]) for line, cells in parsed)
    rows = _without_titles(path, [row for row in stripped if any(row.cells)])
    if not rows:
        raise ValueError(f"{path} holds no rows. Give two phrases and a score or label a line.")
    return _squared(path, rows)


def _json_rows(path: PathLike, lines: list[str]) -> Iterator[Row]:
    keys: list[str] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise ValueError(f"{path}, line {number}: not a JSON object. Write one on each line.")
        if not keys:
            keys = list(record)
            yield Row(number, keys)
        yield Row(number, [_json_cell(record.get(key)) for key in keys])


def _json_cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    return "" if value is None else str(value)


def _separated_rows(path: PathLike, lines: list[str]) -> Iterator[Row]:
    sample = [line for line in lines if line.strip() and not line.startswith("#")][:_SNIFFED_LINES]
    separator = next(
        (mark for mark in _SEPARATORS if 2 * sum(mark in line for line in sample) > len(sample)),
        "\t",
    )
    if separator in ";,":
        return _csv_rows(path, lines, separator)
    cells = [line.split(None if separator == " " else separator) for line in lines]
    if separator in ("\t", "|") and _is_quoted(cells):
        return _csv_rows(path, lines, separator)
    return (Row(number, row) for number, row in enumerate(cells, 1))


def _is_quoted(rows: list[list[str]]) -> bool:
    """Benchmarks hold bare quotes, which are text. A spreadsheet's pair up, or change the width."""
    quoting = [row for row in rows if any('"' in cell for cell in row)]
    if not quoting:
        return False
    width = statistics.mode(len(row) for row in rows if any(row))
    paired = all(_QUOTED.fullmatch(cell) for row in quoting for cell in row if '"' in cell)
    return paired or any(len(row) != width for row in quoting)


def _csv_rows(path: PathLike, lines: list[str], separator: str) -> Iterator[Row]:
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {start}: not valid CSV ({error}). Check its quotes."
        ) from None


def _without_titles(path: PathLike, rows: list[Row]) -> list[Row]:
    """Drop the comments and one-cell titles above the table."""
    rows = list(itertools.dropwhile(_is_comment, rows))
    start = next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    for line, cells in rows[:start]:
        logger.warning("%s, line %d: skipped %.60r as a title", path, line, "".join(cells))
    return rows[start:]


def _is_comment(row: Row) -> bool:
    """A phrase may start with # too, but then its row ends in a score or a label."""
    ends_in_value = len(row.cells) > 2 and re.fullmatch(r"[-+\d.,]+|[a-zA-Z]+", row.cells[-1])
    return row.cells[0].startswith("# ") and not ends_in_value


def _squared(path: PathLike, rows: list[Row]) -> list[Row]:
    """Rows as wide as the first, less the empty columns at the end. Others keep their numbers."""
    first = rows[0]
    for line, cells in rows:
        if any(cells[len(first.cells) :]):
            raise ValueError(
                f"{path}, line {line}: {len(cells)} fields, where line {first.line} has "
                f"{len(first.cells)}. Separate the fields with tabs, or quote them as CSV does. "
                "Plain text without labels goes to the held-out check (`--text`)."
            )
    width = 1 + max(at for row in rows for at, cell in enumerate(row.cells) if cell)
    return [Row(line, (cells + [""] * width)[:width]) for line, cells in rows]
