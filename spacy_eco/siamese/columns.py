"""Finding the two phrases and the label among a file's columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .records import Record, RowError

Column = str | int

_STEMS = "word|phrase|text|sentence|sent|term|question|string|s|w|p|q"
_FIRST = re.compile(rf"a|left|first|source|src|anchor|query|original|({_STEMS})(1|a)|(input)?word")
_SECOND = re.compile(rf"b|right|second|target|tgt|positive|paraphrase|synonym|({_STEMS})(2|b)")
_EITHER = re.compile(r"(input)?phrase|text|sentence|term")
_LABEL = re.compile(r"label|(is)?(similar|duplicate|match)|isparaphrase")
_SCORE = re.compile(r"score|similarity|weight|confidence")
_ASIDE = re.compile(r"|q?id\d?|idx|index|unnamed\d*|notes?|comments?|lang(uage)?|negative")
_CHOOSE = "Name the two phrases' columns, and the label's if there is one, with `columns`"


class Row(NamedTuple):
    """The cells that matter. `label` and `score` are ABSENT where the file has no such column."""

    line: int
    a: Any
    b: Any
    label: Any
    score: Any


ABSENT = object()


def select_columns(
    records: Iterator[Record], header: bool | None, columns: Sequence[Column] | None, bars: bool
) -> Iterator[Row]:
    """The rows of a table. With `bars`, fields past the third are a phrase table's extras."""
    chosen: list[Any] | None = None
    keys: Any = None
    width = 0
    for line, cells in records:
        if isinstance(cells, dict):
            if keys != cells.keys():
                keys, before = cells.keys(), chosen
                names = list(cells)
                chosen = [at if at is None else names[at] for at in _named(names, columns, line)]
                if before and _filled(before) != _filled(chosen):
                    raise RowError(line, "only some records have a label. Give all of them one")
        elif keys is not None:
            raise RowError(line, "a list follows JSON objects. Write every line the same way")
        elif chosen is None:
            by_name = any(isinstance(column, str) for column in columns or ())
            if header or (header is None and (by_name or _is_header(cells))):
                chosen = _named(cells, columns, line)
                # A last column with no name may be the label, so it must stay empty.
                width = len(cells) if columns else _width(cells)
                continue
            width = _width(cells)
            chosen = _unnamed(width, columns, bars, line)
        assert chosen is not None
        if keys is None:
            _check_width(cells, chosen, None if bars and width > 2 else width, line)
        yield Row(line, *(ABSENT if at is None else cells[at] for at in chosen))


def _filled(chosen: list[Any]) -> list[bool]:
    return [at is not None for at in chosen]


def _width(cells: list[Any]) -> int:
    """The number of cells, without empty ones at the end."""
    width = len(cells)
    while width and isinstance(cells[width - 1], str) and not cells[width - 1].strip():
        width -= 1
    return width


def _check_width(cells: list[Any], chosen: list[Any], width: int | None, line: int) -> None:
    needed = max(at for at in chosen if at is not None) + 1
    if len(cells) < needed:
        raise RowError(
            line, f"{needed} fields are needed, and it has {len(cells)}. Complete the row"
        )
    if width is not None and _width(cells) > width:
        raise RowError(
            line,
            f"it has {_width(cells)} fields, and the first row has {width}. Give every row, a "
            "header too, the same fields, and quote a phrase that holds the separator",
        )


def _plain(name: Any) -> str:
    return re.sub(r"[\s_\-:.]", "", str(name)).lower()


def _matches(pattern: re.Pattern[str], names: list[Any]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(_plain(name))]


def _phrase_columns(names: list[Any]) -> list[int]:
    return [at for pattern in (_FIRST, _EITHER, _SECOND) for at in _matches(pattern, names)]


def _is_header(cells: list[Any]) -> bool:
    if any(at >= 2 for at in _matches(_LABEL, cells) + _matches(_SCORE, cells)):
        return True
    # A pair such as "word, term, 1" is data: column names are not numbers.
    numbers = any(re.fullmatch(r"[\d.,]+|true|false", str(cell).strip().lower()) for cell in cells)
    names = len(_phrase_columns(cells)) + ("label" in map(_plain, cells))
    return names >= 2 and not numbers


def _named(names: list[Any], columns: Sequence[Column] | None, line: int) -> list[Any]:
    """The places of a, b, the label and the score under a header."""
    if columns is not None:
        return _padded([_place(names, column, line) for column in columns])
    phrases = _phrase_columns(names)
    labels, scores = (
        [at for at in _matches(pattern, names) if at not in phrases] for pattern in (_LABEL, _SCORE)
    )
    known = {*labels, *scores, *_matches(_ASIDE, names)}
    others = [at for at in range(len(names)) if at not in known]
    if len(phrases) != 2:
        phrases = others
    # An unknown column may be the label, and without it every pair would count as similar.
    if len(phrases) != 2 or len(labels) > 1 or (len(others) > 2 and not labels):
        raise RowError(line, f"the use of the columns {names} is not clear. {_CHOOSE}")
    return [*phrases, next(iter(labels), None), next(iter(scores), None)]


def _unnamed(width: int, columns: Sequence[Column] | None, bars: bool, line: int) -> list[Any]:
    if columns is not None:
        if any(isinstance(column, str) for column in columns):
            raise RowError(line, "without a header, columns have no names. Count them from 0")
        return _padded(list(columns))
    if width < 2:
        raise RowError(
            line,
            "this is not a pair. Separate two phrases with a tab, a comma or |||, and delete any "
            "title above the table",
        )
    if width > 3 and not bars:
        raise RowError(
            line, f"it has {width} fields and no known header. {_CHOOSE}, counted from 0"
        )
    return _padded(list(range(min(width, 3))))


def _padded(places: list[Any]) -> list[Any]:
    return places + [None] * (4 - len(places))


def _place(names: list[Any], column: Column, line: int) -> int:
    plain = [_plain(name) for name in names]
    if isinstance(column, int) and column < len(names):
        return column
    if isinstance(column, str) and plain.count(_plain(column)) == 1:
        return plain.index(_plain(column))
    raise RowError(line, f"{names} has no single column {column!r}. Check `columns`")
