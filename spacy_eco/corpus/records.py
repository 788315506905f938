"""The text field of each record of a JSON Lines or CSV file."""

from __future__ import annotations

import csv
import itertools
import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

logger = logging.getLogger(__name__)

# A record has to be held whole, unlike a line of plain text.
MAX_RECORD_LENGTH = 1 << 27
_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 20
_RECORDS_TO_FIND_FIELD = 10_000


def whole_lines(stream: TextIO, head: str, path: Path) -> Iterator[str]:
    """The lines of a stream, of which `head` was already read."""
    line = head if head.endswith("\n") else head + stream.readline(MAX_RECORD_LENGTH)
    while line:
        if len(line) >= MAX_RECORD_LENGTH:
            raise ValueError(
                f"{path} has a record of over {MAX_RECORD_LENGTH:,} characters. "
                "Split it, or save it as plain text, whose lines can have any length."
            )
        yield line
        line = stream.readline(MAX_RECORD_LENGTH)


def json_texts(lines: Iterable[str], field: str, path: Path) -> Iterator[str]:
    """The field of each line's object. Records without it are skipped, and counted in the log."""
    found, lacking, names = False, 0, []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record = _json_record(line, f"{path}, line {number}")
        text = record.get(field)
        if isinstance(text, str):
            found = True
            yield text
        elif text is None:
            lacking, names = lacking + 1, list(record)
            if not found and lacking == _RECORDS_TO_FIND_FIELD:
                break
        else:
            raise ValueError(
                f"{path}, line {number}: {field!r} holds a {type(text).__name__}, not text. "
                "Name another field with --text-field."
            )
    if lacking and not found:
        raise _no_such_field(path, field, names)
    _log_skipped(path, lacking, field)


def _log_skipped(path: Path, records: int, field: str) -> None:
    if records:
        logger.warning("%s: skipped %d records that have no %r.", path, records, field)


def _json_record(line: str, where: str) -> dict[str, object]:
    try:
        # Files that were joined with `cat` have a BOM at each seam. NaN is pandas' null.
        record = json.loads(line.lstrip("\ufeff"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError(
            f"{where} is not a JSON object. JSON Lines has one whole object a line; "
            "`jq -c '.[]'` makes that from an array. For plain text, give --format text."
        )
    return record


def csv_texts(lines: Iterator[str], field: str, path: Path) -> Iterator[str]:
    """The named column of each row. The header decides the delimiter."""
    csv.field_size_limit(MAX_RECORD_LENGTH)
    widest: list[str] = []
    for number, line in enumerate(itertools.islice(lines, _ROWS_ABOVE_HEADER), 1):
        above = widest
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            names = [name.strip() for name in _cells(line, delimiter)]
            column = _column(names, field)
            # Titles may stand above the header, but a row of data that says "text" is not one.
            is_data = len(names) == len(above) and _filled(above) >= max(_filled(names), 2)
            if column is not None and not is_data:
                yield from _column_texts(lines, delimiter, column, names, number, path)
                return
            widest = max(widest, names, key=_filled)
    if _filled(widest):
        raise _no_such_field(path, field, widest)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _column(names: list[str], field: str) -> int | None:
    folded = [name.casefold() for name in names]
    if field in names:
        return names.index(field)
    return folded.index(field.casefold()) if field.casefold() in folded else None


def _column_texts(
    lines: Iterator[str], delimiter: str, column: int, names: list[str], number: int, path: Path
) -> Iterator[str]:
    record: list[str] = []
    width, lacking = len(names), 0

    def remembered() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    # A lone column has no delimiter, so its commas are text.
    delimiter = "\t" if width == 1 else delimiter
    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number += len(record)
        record.clear()
        try:
            rows = [next(reader)]
        except StopIteration:
            _log_skipped(path, lacking, names[column])
            return
        except csv.Error as error:
            if delimiter != "\t":
                raise ValueError(
                    f"{path}, line {number + 1}: a quoted field is malformed ({error}). "
                    'Close its quote, and write a quote inside it as "".'
                ) from None
            rows = []
        # Many tab-separated files are never quoted, and their quotes are text.
        if not rows or (delimiter == "\t" and _are_whole_rows(record, width)):
            rows = [line.rstrip("\n").split("\t") for line in record]
        for row in rows:
            if width == 1:
                yield " ".join(row)
            elif any(map(str.strip, row[width:])):
                raise ValueError(
                    f"{path}, line {number + 1} has {len(row)} fields and the header {width}. "
                    f"Put text that holds {delimiter!r} in double quotes."
                )
            elif column < len(row):
                yield row[column]
            else:
                lacking += any(map(str.strip, row))


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether two stray quotes made one record of lines that each have all the columns."""
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    return len(widths) > 1 and width > 1 and set(widths) == {width}


def _no_such_field(path: Path, field: str, names: list[str]) -> ValueError:
    listed = ", ".join(repr(name.strip()[:40]) for name in names[:20])
    return ValueError(
        f"{path} has no text in a field {field!r}. It has {listed or 'no fields'}. "
        "Name the one with the text with --text-field."
    )
