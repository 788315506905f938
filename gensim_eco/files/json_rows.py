"""Rows from JSON: a value on each line, one array, or an array under a key of one object.

An object is a record, a list is a row of cells, and a string is an entry of a plain list.
"""

import json
import logging
from collections.abc import Iterator
from typing import Any

from .cells import JsonNumber
from .columns import counted_place, places_named
from .lines import Lines
from .rows import Row, RowOptions, Rows, row_error

logger = logging.getLogger(__name__)

_NOT_JSON = object()


def read_json(lines: Lines, options: RowOptions, exact: bool = False) -> Rows:
    """The rows. `exact` keeps the digits of numbers."""
    first_line = lines.sample[0]
    first = _value_of_line(first_line, exact)
    if _is_one_document(lines, first, options.column, exact):
        items = _items_of_document(lines, options.column, exact)
        rows: Iterator[Row] = (_row(number, item) for number, item in enumerate(items, 1))
        is_list = not any(isinstance(item, dict | list) for item in items)
        unit = "record"
    else:
        is_list = first is None or isinstance(first, str)
        rows = _rows_of_lines(lines, is_list, exact)
        unit = "line"
    return Rows(lines.source, rows, unit, first_line, is_json=True, is_list=is_list)


def _is_one_document(lines: Lines, first: Any, column: str | None, exact: bool) -> bool:
    """Whether the text is one value that holds all the rows. `first` is that of its first line."""
    is_only_line = len(lines.sample) == 1
    if first is _NOT_JSON:
        # A document that goes on below.
        return lines.sample[0].lstrip().startswith(("[", "{"))
    if isinstance(first, list):
        # To a reader of pairs, a lone ["a", "b"] is a pair. To the others it is a list of names.
        wants_column = exact or bool(column)
        return _holds_records(first) or (is_only_line and wants_column)
    if isinstance(first, dict) and is_only_line:
        texts = [value for value in first.values() if isinstance(value, str)]
        is_record = places_named(list(first), column) if column else len(texts) > 1
        return not is_record and bool(_keys_of_records(first, column))
    return False


def _items_of_document(lines: Lines, column: str | None, exact: bool) -> list[Any]:
    try:
        document = _parsed("".join(line for _, line in lines.numbered), exact)
    except (json.JSONDecodeError, RecursionError) as error:
        problem = f"this is not JSON ({getattr(error, 'msg', 'it is nested too deeply')})"
        cure = "Give one array of records, or one whole record a line"
        line = getattr(error, "lineno", 1)
        raise row_error(lines.source, "line", line, f"{problem}. {cure}") from None
    if isinstance(document, list):
        return document

    keys = _keys_of_records(document, column)
    if not keys:
        return [document]
    if len(keys) > 1:
        raise ValueError(
            f"{lines.source} has records under each of {', '.join(map(repr, keys))}. "
            "Save the array that you mean as a file of its own."
        )
    logger.warning("%s: read the records under %r, and nothing else.", lines.source, keys[0])
    return document[keys[0]]


def _keys_of_records(document: dict[str, Any], column: str | None) -> list[str]:
    """The keys that hold arrays of records, or only those with the column if some have it."""
    keys = [key for key, value in document.items() if _holds_records(value)]
    if not column or counted_place(column) is not None:
        return keys
    with_column = [key for key in keys if any(_has_field(item, column) for item in document[key])]
    if with_column or places_named(list(document), column):
        return with_column
    return keys


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _has_field(item: Any, name: str) -> bool:
    return isinstance(item, dict) and bool(places_named(list(item), name))


def _rows_of_lines(lines: Lines, is_list: bool, exact: bool) -> Iterator[Row]:
    for number, line in lines.numbered:
        if line.isspace():
            continue
        value = _value_of_line(line, exact)
        if is_list:
            fits = value is not _NOT_JSON and not isinstance(value, dict | list)
        else:
            fits = isinstance(value, dict | list) and not _holds_records(value)
        if not fits:
            raise row_error(
                lines.source,
                "line",
                number,
                "this is not JSON Lines, which has one whole object, list or string a line, all "
                "alike. Mend it, or give a file of another kind its own suffix or `format`",
            )
        yield _row(number, value)


def _value_of_line(line: str, exact: bool) -> Any:
    try:
        return _parsed(line, exact)
    except (ValueError, RecursionError):
        return _NOT_JSON


def _parsed(text: str, exact: bool) -> Any:
    if exact:
        return json.loads(text, strict=False, parse_float=JsonNumber)
    # pandas writes NaN for a missing value.
    return json.loads(text, strict=False, parse_constant=lambda _: None)


def _row(number: int, value: Any) -> Row:
    if isinstance(value, dict):
        return Row(number, list(value.values()), list(value))
    if isinstance(value, list):
        return Row(number, value)
    return Row(number, [value])
