"""Telling which kind of evaluation file a table is, and which of its columns matter."""

from __future__ import annotations

import logging
import math
import numbers
import re
from collections.abc import Callable, Iterable, Sequence, Sized

import numpy as np

from ..io.text import PathLike
from .table import Row, read_rows
from .tasks import Choices, Dataset, LabelledPairs, Rankings, ScoredPairs

logger = logging.getLogger(__name__)

Columns = Sequence[str | int]

MIN_ROWS = 3
_LABELS = {
    **dict.fromkeys(["true", "yes", "similar"], 1.0),
    **dict.fromkeys(["false", "no", "dissimilar"], 0.0),
}
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_SIDE = "(phrase|text|term|word|sentence|question)"
# Only these may precede "score": a "confidence score" or a "model score" is something else.
_WHOSE = "(gold|human|mean|average)?(similarity|relatedness)?"
_COLUMN_NAMES = (
    re.compile(f"{_SIDE}[1a]|a|left|first"),
    re.compile(f"{_SIDE}[2b]|b|right|second"),
    re.compile(f"{_WHOSE}(score|label|similarity|relatedness|rating)|gold|similar|isduplicate"),
)
_NAME_THE_COLUMNS = (
    "Name the two phrases and the score with the `columns` option, by header or number from 1."
)


def read_dataset(
    path: PathLike, columns: Columns | None = None, encoding: str | None = None
) -> Dataset:
    """Read scored pairs, labelled pairs, Turney's questions or rankings, whichever it holds."""
    rows = read_rows(path, encoding)
    if len(rows[0].cells) < 3:
        raise ValueError(
            f"{path} has fewer than three columns. Give two phrases and a score or label a line. "
            "Plain text without labels goes to the held-out check (`--text`)."
        )
    if columns is None and _most(rows, _is_turney):
        complete = _select(path, rows, [0, 1, 4, 5, 6, 7])
        return Choices([cells for _, cells in complete])
    header = _header(path, rows)
    rows = rows[1:] if header else rows
    _check_length(path, len(rows))
    if columns is not None:
        chosen = _given_columns(path, columns, header, len(rows[0].cells))
    elif _is_ranking(header, rows):
        return _rankings(path, rows)
    else:
        chosen = _found_columns(path, header, rows)
    score_name = header[chosen[2]] if header else ""
    if re.search("distance|dissimilar", score_name):
        logger.warning("%s: a higher %r is taken to mean more alike", path, score_name)
    for at in chosen[:2]:
        if sum(_is_value(row.cells[at]) for row in rows) == len(rows):
            logger.warning("%s: column %d is taken for phrases, but holds numbers", path, at + 1)
    is_bird = score_name == "relatednessscore" and "term1" in header
    return _pairs(path, _select(path, rows, chosen), linear=is_bird)


def dataset_of_rows(rows: Iterable[tuple[str, str, float]]) -> Dataset:
    """Scored or labelled pairs that are already in memory."""
    scored = []
    for row in rows:
        kinds = (str, str, (numbers.Real, np.bool_))
        is_triple = isinstance(row, Sized) and len(row) == 3
        if not is_triple or not all(map(isinstance, row, kinds)):  # type: ignore[arg-type]
            raise TypeError(f"{row!r} is not a row of (phrase, phrase, score or label).")
        if not (row[0].strip() and row[1].strip()):
            raise ValueError(f"A phrase of {row!r} is empty. Leave that row out.")
        if not math.isfinite(row[2]):
            raise ValueError(f"The score of {row!r} is not finite. Leave that row out.")
        scored.append((row[0], row[1], float(row[2])))
    _check_length("The list", len(scored))
    return _scored_or_labelled("the list", scored, linear=False)


def _check_length(source: PathLike, rows: int) -> None:
    if rows < MIN_ROWS:
        raise ValueError(f"{source} has {rows} rows. A score needs at least {MIN_ROWS}.")


def _most(rows: Sequence[Row], test: Callable[[list[str]], object]) -> bool:
    """A kind is told by most rows, so that a bad row gets that kind's own message."""
    return 2 * sum(bool(test(row.cells)) for row in rows) > len(rows)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _LABELS


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(n) for n in range(start, start + len(cells))] for start in (0, 1))


def _is_turney(cells: list[str]) -> bool:
    return len(cells) == 8 and cells[0].lower().split() == [c.lower() for c in cells[2:4]]


def _header(path: PathLike, rows: list[Row]) -> list[str]:
    """The columns' names, or none if the first row is a pair."""
    line, cells = rows[0]
    names = [_plain(cell) for cell in cells]
    if _counts_up([cell for cell in cells if cell]):  # pandas names columns 0, 1, 2
        logger.warning("%s, line %d: took %.80r for a header", path, line, cells)
        return [""] * len(cells)
    unvalued = [name for name, cell in zip(names, cells, strict=True) if not _is_value(cell)]
    if all(any(map(pattern.fullmatch, unvalued)) for pattern in _COLUMN_NAMES):
        return names
    # "similar" is a label where other pairs are "dissimilar", and otherwise heads a column.
    spelt_out = any(cell.lower() == "dissimilar" for row in rows for cell in row.cells[2:])
    if any(_is_value(cell) and (spelt_out or cell.lower() != "similar") for cell in cells):
        return []
    if names[-1] in ("", "na", "nan", "null", "none", "inf"):
        raise _bad_value(path, line, cells[-1])
    if not any(pattern.fullmatch(name) for name in names for pattern in _COLUMN_NAMES):
        logger.warning("%s, line %d: took %.80r for a header", path, line, cells)
    return names


def _is_ranking(header: list[str], rows: list[Row]) -> bool:
    if header:
        return header[:4] == ["source", "target1", "target2", "label"]
    # Three texts and a 0, 1 or 2 might as well be a category, a pair and its grade.
    return len(rows[0].cells) == 5 and _most(rows, lambda c: c[4] in ("lexical", "phrasal"))


def _rankings(path: PathLike, rows: list[Row]) -> Rankings:
    rankings = []
    for line, cells in _select(path, rows, range(min(5, len(rows[0].cells)))):
        source, first, second, nearer, *kind = cells
        if nearer not in ("0", "1", "2"):
            raise ValueError(
                f"{path}, line {line}: {nearer!r} names no target. Write 1, 2, or 0 for neither."
            )
        rankings.append((source, first, second, int(nearer), "".join(kind)))
    return Rankings(rankings)


def _given_columns(path: PathLike, columns: Columns, header: list[str], width: int) -> list[int]:
    columns = columns.split(",") if isinstance(columns, str) else columns
    known = {name: at for at, name in enumerate(header) if name and header.count(name) == 1}
    known |= {str(at + 1): at for at in range(width)}
    chosen = [known.get(_plain(str(c)) if str(c)[:1] != "-" else "-", -1) for c in columns]
    if len(chosen) != 3 or len(set(chosen) - {-1}) != 3:
        raise ValueError(
            f"{list(columns)} are not three different columns of {path}, which has "
            f"{', '.join(filter(None, header)) or width}. {_NAME_THE_COLUMNS}"
        )
    return chosen


def _found_columns(path: PathLike, header: list[str], rows: list[Row]) -> list[int]:
    named = [[at for at, n in enumerate(header) if names.fullmatch(n)] for names in _COLUMN_NAMES]
    if all(len(matches) == 1 for matches in named):
        return [matches[0] for matches in named]
    width = len(rows[0].cells)
    if width == 5 and _most(rows, lambda c: _is_value(c[0]) and re.fullmatch(r"\[.+\]", c[1])):
        return [2, 3, 0]  # Pavlick et al.: mean score, category, two phrases, single scores
    filled = {at: cells for at in range(width) if any(cells := [row.cells[at] for row in rows])}
    first = min(filled)
    is_index = header[first : first + 1] in ([""], ["id"], ["index"])
    if _counts_up(filled[first]) or (is_index and all(map(str.isdigit, filled[first]))):
        del filled[first]  # Row numbers are not scores.
    values = [at for at, cells in filled.items() if 2 * sum(map(_is_value, cells)) > len(rows)]
    if len(filled) == 3 and len(values) == 1:
        return [at for at in filled if at not in values] + values
    if not values:
        raise ValueError(
            f"{path} has no column of scores or labels. Give each pair a number, or 1 for similar "
            "and 0 for not. Plain text without labels goes to the held-out check (`--text`)."
        )
    raise ValueError(f"Can't tell which columns of {path} to score. {_NAME_THE_COLUMNS}")


def _select(path: PathLike, rows: list[Row], columns: Sequence[int]) -> list[Row]:
    for line, cells in rows:
        for at in columns:
            if not cells[at]:
                raise ValueError(
                    f"{path}, line {line}: column {at + 1} is empty. Fill it in or delete the row."
                )
    return [Row(line, [cells[at] for at in columns]) for line, cells in rows]


def _pairs(path: PathLike, rows: list[Row], linear: bool) -> ScoredPairs | LabelledPairs:
    with_comma = [row for row in rows if "," in row.cells[2]]
    if with_comma and all(_THOUSANDS.fullmatch(row.cells[2]) for row in with_comma):
        line, cells = with_comma[0]
        raise ValueError(
            f"{path}, line {line}: the comma in {cells[2]!r} may mark decimals or thousands. "
            "Write scores with a decimal point and no grouping."
        )
    scored = [(a, b, _value(path, line, value)) for line, (a, b, value) in rows]
    worded = next((row for row in rows if row.cells[2].lower() in _LABELS), None)
    if worded and any(value not in (0, 1) for *_, value in scored):
        raise ValueError(
            f"{path}, line {worded.line}: {worded.cells[2]!r} is a label, but other rows have "
            "scores. Give every row a score, or every row a label."
        )
    return _scored_or_labelled(path, scored, linear)


def _scored_or_labelled(
    source: PathLike, scored: list[tuple[str, str, float]], linear: bool
) -> ScoredPairs | LabelledPairs:
    distinct = {row[2] for row in scored}
    if len(distinct) == 1:
        raise ValueError(
            f"Every pair in {source} has the value {scored[0][2]:g}, so any encoder would do as "
            "well as another. Add pairs that are less alike."
        )
    if distinct in ({0, 1}, {-1, 1}):
        return LabelledPairs([(a, b, value == 1) for a, b, value in scored])
    return ScoredPairs(scored, linear)


def _value(path: PathLike, line: int, cell: str) -> float:
    if cell.lower() in _LABELS:
        return _LABELS[cell.lower()]
    if _NUMBER.fullmatch(cell):
        value = float(cell.replace(",", ".").replace("−", "-"))
        if math.isfinite(value):
            return value
    raise _bad_value(path, line, cell)


def _bad_value(path: PathLike, line: int, cell: str) -> ValueError:
    return ValueError(
        f"{path}, line {line}: {cell!r} is not a score or a label. "
        "Write a number, or one of 1/0, true/false, yes/no and similar/dissimilar."
    )
