"""The one chooser of pair columns: which cells are the phrases, the label and the score."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from .rows import Row, RowReader, filled_width

logger = logging.getLogger(__name__)

Columns = Sequence[str | int]

LABELS = {
    **dict.fromkeys(["true", "yes", "similar"], 1.0),
    **dict.fromkeys(["false", "no", "dissimilar"], 0.0),
}
_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MISSING = ("na", "nan", "null", "none", "inf")

# Columns' names, in lower case and without punctuation.
_STEMS = "word|phrase|text|sentence|sent|term|question|string|s|w|p|q"
_FIRST = re.compile(rf"a|left|first|source|src|anchor|query|original|({_STEMS})(1|a)|(input)?word")
_SECOND = re.compile(rf"b|right|second|target|tgt|positive|paraphrase|synonym|({_STEMS})(2|b)")
_EITHER = re.compile(r"(input)?phrase|text|sentence|term")
# Only these may precede "score": a "confidence score" or a "model score" is something else.
_WHOSE = "(gold|human|mean|average)?(similarity|relatedness)?"
_LABEL = re.compile(rf"{_WHOSE}label|(is)?(similar|duplicate|match)|isparaphrase")
_SCORE = re.compile(rf"{_WHOSE}(score|similarity|relatedness|rating)|gold")
_WEIGHT = re.compile(r"weight|confidence")
_ASIDE = re.compile(r"|q?id\d?|idx|index|unnamed\d*|notes?|comments?|lang(uage)?|negative")


class Choice(NamedTuple):
    """The places of the columns that matter. Without a name to tell, a value is a `label`."""

    a: int
    b: int
    label: int | None = None
    score: int | None = None


class PairCells(NamedTuple):
    """A row's cells in the columns of a `Choice`; None where the file has no such column."""

    line: int
    a: str
    b: str
    label: str | None
    score: str | None


def value_of(cell: str) -> float:
    """A number, perhaps with a decimal comma, or a label as 1 or 0. NaN for anything else."""
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("−", "-"))
    return LABELS.get(cell.lower(), math.nan)


class PairFile:
    """A file's rows below its titles and header, as stripped text. `sample` is the first few.

    `columns` names the two phrases and perhaps the value, by header or counted from `first_column`.
    """

    def __init__(self, reader: RowReader, columns: Columns | None, first_column: int) -> None:
        self.reader, self._columns, self._first_column = reader, columns, first_column
        rows = (
            Row(line, [reader.text(line, cell).strip() for cell in cells], keys)
            for line, cells, keys in reader
        )
        self._rest = dropwhile(_is_comment, (row for row in rows if any(row.cells)))
        self.sample = list(islice(self._rest, _SAMPLE_ROWS))
        wide = [bool(row.keys) or sum(map(bool, row.cells)) > 1 for row in self.sample]
        start = wide.index(True) if any(wide) else 0
        for line, cells, _ in self.sample[:start]:
            logger.warning("%s, line %d: skipped %.60r as a title", reader.source, line, cells[0])
        del self.sample[:start]
        self._first = self.sample[0] if self.sample else Row(1, [])
        self.names = self._first.keys or []

    def take_header(self, header: bool | None = None) -> None:
        """Make the first row the `names`, if it is said to be a header or looks like one."""
        by_name = any(isinstance(column, str) for column in self._columns or ())
        may_have_one = self.sample and not self.names and header is not False
        if may_have_one and (header or by_name or self._has_header()):
            self.names = self.sample.pop(0).cells

    def most(self, *, width: int, at: int, pattern: str) -> bool:
        """A kind is told by most rows, so that a bad row gets that kind's own message."""
        rows = (row.cells for row in self.sample if filled_width(row.cells) == width)
        return 2 * sum(bool(re.fullmatch(pattern, cells[at])) for cells in rows) > len(self.sample)

    def select(self, places: Sequence[int | None]) -> Iterator[Row]:
        """Every row's cells in these places."""
        width = len(self._first.cells)
        if len(set(places) - {None}) == 2 and not self._columns:
            width = filled_width(self._first.cells)  # a last column with no name may be the label
        # A phrase table has extras past its third field.
        open_ended = self.reader.separator == "|||" and width > 2
        needed = max(at for at in places if at is not None) + 1
        for row in chain(self.sample, self._rest):
            if (row.keys is None) != (self._first.keys is None):
                raise self.reader.error(row.line, "lists and objects are mixed. Write one kind")
            own = places
            if row.keys is not None and row.keys != self.names:
                own = self._places_in(row, places)
            elif len(row.cells) < needed:
                problem = f"{needed} fields are needed, and it has {len(row.cells)}"
                raise self.reader.error(row.line, f"{problem}. Complete the row")
            elif not open_ended:
                self.reader.check_width(row, width)
            yield Row(row.line, [None if at is None else row.cells[at] for at in own])

    def pairs(self, choice: Choice) -> Iterator[PairCells]:
        """The chosen cells of every row that has a phrase."""
        for line, cells, _ in self.select(choice):
            if cells[0] and cells[1]:
                yield PairCells(line, *cells)
            elif cells[0] or cells[1]:  # with neither, it is blank but for a number or a label
                raise self.reader.error(line, "a phrase is empty. Fill it in or delete the row")

    def choose(self) -> Choice:
        """The columns that were asked for, or those that their names or their contents suggest."""
        if self._columns:
            return Choice(*self._given(self._columns))
        if choice := _by_name(self.names):
            return choice
        if self.most(width=5, at=1, pattern=r"\[.+\]"):
            return Choice(2, 3, 0)  # Pavlick et al.: score, category, two phrases, single scores
        filled = self._filled_columns()
        values = [at for at, cells in filled.items() if _mostly_values(cells)]
        phrases = [at for at in filled if at not in values]
        if len(phrases) == 2 and len(values) < 2:
            return Choice(*phrases, *values)
        width = filled_width(self._first.cells)
        if not self.names and (width in (2, 3) or (width > 3 and self.reader.separator == "|||")):
            return Choice(*range(min(width, 3)))
        if width < 2:
            raise self.reader.error(
                self._first.line,
                "this is not a pair. Separate two phrases with a tab, a comma or |||",
            )
        raise self.unclear()

    def unclear(self, problem: str | None = None) -> ValueError:
        """The error that asks for `columns`."""
        problem = problem or f"the use of the columns {self.names or self._first.cells} is unclear"
        return self.reader.error(
            self._first.line,
            f"{problem}. Name the two phrases' columns, and the value's, with `columns`: "
            f"by header, or counted from {self._first_column}",
        )

    def is_named(self, place: int) -> bool:
        """Whether a header leaves no doubt that this column is a label or a score."""
        name = plain_name(self.names[place]) if self.names and not self._columns else ""
        return not name.strip("0123456789") or bool(_find([name], _LABEL, _SCORE, _WEIGHT))

    def _has_header(self) -> bool:
        cells, below = self._first.cells, [row.cells for row in self.sample[1:]]
        names = [plain_name(cell) for cell in cells]
        # "similar" is a label where other rows spell theirs out, and otherwise heads a column.
        spelt_out = any(cell.lower().endswith("similar") for row in below for cell in row[2:])
        title = None if spelt_out else "similar"
        valued = {at for at, cell in enumerate(cells) if _is_value(cell) and cell.lower() != title}
        phrases = _find(names, _FIRST, _EITHER, _SECOND)
        values = set(_find(names, _LABEL, _SCORE, _WEIGHT)) - valued
        if (values and len(phrases) > 1) or (max(values, default=0) > 1 and not valued):
            return True
        if not _counts_up([cell for cell in cells if cell]):  # pandas names columns 0, 1, 2
            if valued or (len(cells) > 2 and names[-1] in _MISSING):
                return False
            if len(phrases) + ("label" in names) > 1:
                return True
            named = [at for at, name in enumerate(names) if name and len(cells) > 2]
            if not any(_mostly_values([row[at] for row in below if at < len(row)]) for at in named):
                return False
        source, line = self.reader.source, self._first.line
        logger.warning("%s, line %d: took %.80r for a header", source, line, cells)
        return True

    def _filled_columns(self) -> dict[int, list[str]]:
        """The sample's columns, without empty ones, ids and row numbers."""
        columns = {
            at: [row.cells[at] if at < len(row.cells) else "" for row in self.sample]
            for at in range(len(self._first.cells))
        }
        aside = _find([plain_name(name) or "?" for name in self.names], _ASIDE)
        filled = {at: cells for at, cells in columns.items() if any(cells) and at not in aside}
        if len(filled) > 2 and all(map(str.isdigit, filled[first := min(filled)])):
            unnamed = bool(self.names) and not self.names[first]
            others = sum(not _mostly_values(cells) for cells in filled.values())
            if others > 1 and (unnamed or _counts_up(filled[first])):
                del filled[first]
        return filled

    def _given(self, columns: Columns) -> list[int]:
        names, width = [plain_name(name) for name in self.names], len(self._first.cells)
        known: dict[str | int, int] = {n: at for at, n in enumerate(names) if names.count(n) == 1}
        known |= {at + self._first_column: at for at in range(width)}
        places = [known.get(plain_name(c) if isinstance(c, str) else c, -1) for c in columns]
        if -1 in places or len(set(places)) < len(places):
            there = ", ".join(filter(None, self.names)) or width
            raise self.unclear(f"{list(columns)} are not different columns. There are {there}")
        return places

    def _places_in(self, row: Row, places: Sequence[int | None]) -> Sequence[int | None]:
        """The same columns in a JSON object with other keys than the first one's."""
        keys, wanted = row.keys or [], [None if at is None else self.names[at] for at in places]
        named = None if self._columns else _by_name(keys)
        if named and (named[2:] == (None, None)) != (not any(wanted[2:])):
            raise self.reader.error(
                row.line, "only some records have a label. Give all of them one"
            )
        if lacking := [name for name in wanted if name is not None and name not in keys]:
            if not named:
                raise self.reader.error(row.line, f"it has no {lacking[0]!r}. Complete the record")
            return named
        return [None if name is None else keys.index(name) for name in wanted]


def plain_name(name: str) -> str:
    """A column's name as it is compared."""
    return re.sub(r"[\W_]", "", name.lower())


def _find(names: list[str], *patterns: re.Pattern[str]) -> list[int]:
    return [at for pattern in patterns for at, name in enumerate(names) if pattern.fullmatch(name)]


def _by_name(header: list[str]) -> Choice | None:
    names = [plain_name(name) for name in header]
    labels, scores, weights = (_find(names, pattern) for pattern in (_LABEL, _SCORE, _WEIGHT))
    known = {*labels, *scores, *weights, *_find(names, _ASIDE)}
    others = [at for at in range(len(names)) if at not in known]
    candidates = _find(names, _FIRST, _EITHER, _SECOND), _find(names, _FIRST, _SECOND), others
    numbered = [at for at in candidates[1] if re.search(r"(\d|^a|^b)$", names[at])]
    phrases = next((found for found in (numbered, *candidates) if len(found) == 2), None)
    # An unknown column may be the label, and without it every pair would count as similar.
    sure = len(labels) == 1 or (not labels and len(scores) == 1)
    if phrases is None or not (sure or (len(others) == 2 and not labels and not scores)):
        return None
    label, score = (next(iter(found), None) for found in (labels, scores + weights))
    return Choice(phrases[0], phrases[1], label, score)


def _is_value(cell: str) -> bool:
    return not math.isnan(value_of(cell))


def _mostly_values(cells: list[str]) -> bool:
    return 2 * sum(map(_is_value, cells)) > len(cells)


def _counts_up(cells: list[str]) -> bool:
    runs = ([str(n) for n in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) > 2 and cells in runs


def _is_comment(row: Row) -> bool:
    """A phrase may start with # too, but then its row ends in a score or a label."""
    return row.cells[0].startswith("# ") and not (len(row.cells) > 2 and _is_value(row.cells[-1]))
