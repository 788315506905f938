"""The one chooser of pair columns: which cells are the phrases, the label and the score."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from .cells import Nested, filled_width, is_value, text_of
from .columns import counted_place, ordinal
from .rows import Row, Rows

logger = logging.getLogger(__name__)

Columns = Sequence[str | int]

_SAMPLE_ROWS = 200
_MISSING = ("na", "nan", "null", "none", "inf")

# Columns' names, in lower case and without punctuation.
_STEMS = "word|phrase|text|sentence|sent|term|question|string|s|w|p|q"
_FIRST = re.compile(rf"a|left|first|source|src|anchor|query|original|({_STEMS})(1|a)|(input)?word")
_SECOND = re.compile(rf"b|right|second|target|tgt|positive|paraphrase|synonym|({_STEMS})(2|b)")
_EITHER = re.compile(r"(input)?phrase|text|sentence|term")
_LABEL = re.compile(r"label|(is)?(similar|duplicate|match|same|equivalent)|isparaphrase")
_SCORE = re.compile(r"score|similarity|weight|confidence")
# The names that benchmarks use, which leave no doubt whatever other columns there are.
_SIDE = "(phrase|text|term|word|sentence|question)"
_SIDES = re.compile(f"{_SIDE}[1a]|a|left|first"), re.compile(f"{_SIDE}[2b]|b|right|second")
# Only these may precede "score": a "confidence score" or a "model score" is something else.
_WHOSE = "(gold|human|mean|average)?(similarity|relatedness)?"
_GOLD = re.compile(f"{_WHOSE}(score|label|similarity|relatedness|rating)|gold|similar|isduplicate")
_VALUES = _LABEL, _SCORE, _GOLD
# Other names under which a higher value surely means more alike.
_ALIKE = re.compile(f"{_WHOSE}(sim|rel|simlex999|grade|judge?ment|human|mean|average|avg){{1,2}}")
_ASIDE = re.compile(r"|q?id\d?|idx|index|unnamed\d*|notes?|comments?|lang(uage)?|negative")


class Choice(NamedTuple):
    """The places of the columns that matter. Without a name to tell, a value is a `label`."""

    a: int
    b: int
    label: int | None = None
    score: int | None = None


class PairFile:
    """A file's rows below its titles and header, as stripped text. `sample` is the first few.

    `columns` names the two phrases and perhaps the value: by header, by a place such as 2nd, or by
    a number that counts from `first_column`.
    `header` says whether the first row holds names, if that is known.
    """

    def __init__(
        self, reader: Rows, columns: Columns | None, first_column: int, header: bool | None
    ) -> None:
        self.reader, self._columns, self._first_column = reader, columns, first_column
        self._header = header
        names = (column for column in columns or () if isinstance(column, str))
        self._asked = {plain_name(name) for name in names if counted_place(name) is None}
        rows = (Row(line, list(map(_stripped, cells)), keys) for line, cells, keys in reader)
        self._rest = self._below_comments(row for row in rows if any(row.cells))
        self.sample = list(islice(self._rest, _SAMPLE_ROWS))
        wide = [bool(row.keys) or sum(map(bool, row.cells)) > 1 for row in self.sample]
        start = wide.index(True) if any(wide) else 0
        for line, cells, _ in self.sample[:start]:
            logger.warning("%s, line %d: skipped %.60r as a title", reader.source, line, cells[0])
        del self.sample[:start]
        self._first = self.sample[0] if self.sample else Row(1, [])
        self.names = self._first.keys or []

    def take_header(self) -> None:
        """Make the first row the `names`, if it is said to be a header or looks like one."""
        may_have_one = self.sample and not self.names and self._header is not False
        if may_have_one and (self._header or self._asked or self._has_header()):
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
            text = self.reader.text
            yield Row(row.line, [at if at is None else text(row.line, row.cells[at]) for at in own])

    def choose(self, to_score: bool = False) -> Choice:
        """The columns that were asked for, or those that their names or their contents suggest.

        Training goes by the roles in a header: the label, and a word before its phrase. A file
        `to_score` goes by a benchmark's names, and otherwise keeps its own order.
        """
        if self._columns:
            given = Choice(*self._given(self._columns))
            if any(isinstance(column, int) for column in self._columns):
                logger.warning(
                    "%s: read %s, as numbers count from %d here. A place such as 2nd is clearer.",
                    self.reader.source,
                    ", ".join(self.described(at) for at in given if at is not None),
                    self._first_column,
                )
            return given
        by_role, plainly = _by_role(self.names), _as_benchmark(self.names) or self._by_content()
        if choice := (plainly or by_role) if to_score else (by_role or plainly):
            return choice
        width = filled_width(self._first.cells)
        if not self.names and (width in (2, 3) or (width > 3 and self.reader.separator == "|||")):
            return Choice(*range(min(width, 3)))
        if width < 2:
            cure = "Separate two phrases with a tab, a comma or |||"
            raise self.reader.error(self._first.line, f"this is not a pair. {cure}")
        raise self.unclear()

    def unclear(self, problem: str | None = None) -> ValueError:
        """The error that asks for `columns`."""
        problem = problem or f"the use of the columns {self.names or self._first.cells} is unclear"
        return self.reader.error(
            self._first.line,
            f"{problem}. Name the two phrases' columns, and the value's, with `columns`: "
            f"by header, by places such as 2nd, or counted from {self._first_column}",
        )

    def described(self, place: int) -> str:
        """A column as a message calls it."""
        name = "".join(self.names[place : place + 1])
        return f"the {ordinal(place)} column" + (f" ({name!r:.40})" if name else "")

    def named_values(self) -> set[int]:
        """The columns that the header calls labels or scores, unless `columns` chose."""
        return set() if self._columns else set(_find(list(map(plain_name, self.names)), *_VALUES))

    def is_named(self, place: int) -> bool:
        """Whether a header leaves no doubt that this column is a label or a score."""
        name = plain_name(self.names[place]) if self.names and not self._columns else ""
        is_alike = bool(_ALIKE.fullmatch(name))
        return not name.strip("0123456789") or is_alike or place in self.named_values()

    def _below_comments(self, rows: Iterator[Row]) -> Iterator[Row]:
        """A header or a phrase may start with "# " too, and then its row is like those below."""
        top = []
        for row in rows:
            top.append(row)
            if not (self.reader.separator and row.cells[0].startswith("# ")):
                break

        def is_comment(row: Row) -> bool:
            cells, below = row.cells, top[-1].cells
            if row is top[-1] or (len(cells) > 2 and is_value(cells[-1])):
                return False
            names, width = [plain_name(cell) or "?" for cell in cells], filled_width(cells)
            known = _find(names, *_VALUES, _ASIDE) or self._asked.intersection(names)
            is_row = self._header or width == 2 or known or any(map(is_value, cells))
            return not (is_row and max(filled_width(below), 2) <= width <= len(below))

        return chain(dropwhile(is_comment, top), rows)

    def _has_header(self) -> bool:
        cells, below = self._first.cells, [row.cells for row in self.sample[1:]]
        names = [plain_name(cell) for cell in cells]
        # "similar" is a label where other rows spell theirs out, and otherwise heads a column.
        spelt_out = any(cell.lower().endswith("similar") for row in below for cell in row[2:])
        title = None if spelt_out else "similar"
        valued = {at for at, cell in enumerate(cells) if is_value(cell) and cell.lower() != title}
        phrases = _find(names, _FIRST, _EITHER, _SECOND)
        values = set(_find(names, *_VALUES)) - valued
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

    def _by_content(self) -> Choice | None:
        """Two columns of text and at most one of values, besides ids, notes and row numbers."""
        if self.most(width=5, at=1, pattern=r"\[.+\]"):
            return Choice(2, 3, 0)  # Pavlick et al.: score, category, two phrases, single scores
        places = range(len(self._first.cells))
        columns = {at: ["".join(row.cells[at : at + 1]) for row in self.sample] for at in places}
        filled = {at: cells for at, cells in columns.items() if any(cells)}
        texts = [at for at, cells in filled.items() if not _mostly_values(cells)]
        aside = _find([plain_name(name) or "?" for name in self.names], _ASIDE)
        if len(filled) > 2 and len(texts) > 1 and all(map(str.isdigit, filled[top := min(filled)])):
            unnamed = bool(self.names) and not self.names[top]
            aside += [top] if unnamed or _counts_up(filled[top]) else []
        named = filled_width(self.names) or len(places)  # a last column with no name is in doubt
        values = [at for at in filled if at not in texts + aside and at < named]
        # Beside a value, the only two texts are the phrases whatever they are called.
        phrases = texts if values and len(texts) == 2 else [at for at in texts if at not in aside]
        return Choice(*phrases, *values) if len(phrases) == 2 and len(values) < 2 else None

    def _given(self, columns: Columns) -> list[int]:
        names, width = [plain_name(name) for name in self.names], len(self._first.cells)
        known: dict[str | int, int] = {n: at for at, n in enumerate(names) if names.count(n) == 1}
        known |= {at + self._first_column: at for at in range(width)}
        known = {ordinal(at): at for at in range(width)} | known
        places = [known.get(plain_name(c) if isinstance(c, str) else c, -1) for c in columns]
        if -1 in places:
            there, absent = ", ".join(filter(None, self.names)) or width, columns[places.index(-1)]
            raise self.unclear(f"there is no single column {absent!r}. There are {there}")
        if len(set(places)) < len(places):
            raise self.unclear(f"{list(columns)} name one column twice")
        return places

    def _places_in(self, row: Row, places: Sequence[int | None]) -> Sequence[int | None]:
        """The same columns in a JSON object with other keys than the first one's."""
        keys, wanted = row.keys or [], [None if at is None else self.names[at] for at in places]
        named = None if self._columns else _by_role(keys) or _as_benchmark(keys)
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
    return "id" if name.strip() == "#" else re.sub(r"[^\w!≠¬]|_", "", name.lower())


def _find(names: list[str], *patterns: re.Pattern[str]) -> list[int]:
    return [at for pattern in patterns for at, name in enumerate(names) if pattern.fullmatch(name)]


def _as_benchmark(header: list[str]) -> Choice | None:
    found = [_find(list(map(plain_name, header)), pattern) for pattern in (*_SIDES, _GOLD)]
    return Choice(*chain(*found)) if all(len(places) == 1 for places in found) else None


def _by_role(header: list[str]) -> Choice | None:
    names = [plain_name(name) for name in header]
    labels, scores = _find(names, _LABEL), _find(names, _SCORE)
    others = [at for at in range(len(names)) if at not in labels + scores + _find(names, _ASIDE)]
    candidates = _find(names, _FIRST, _EITHER, _SECOND), _find(names, *_SIDES), others
    phrases = next((found for found in candidates if len(found) == 2), None)
    # An unknown column may be the label, and without it every pair would count as similar.
    if phrases is None or len(labels) > 1 or (len(others) > 2 and not labels):
        return None
    return Choice(phrases[0], phrases[1], min(labels, default=None), min(scores, default=None))


def _stripped(cell: object) -> str:
    return text if isinstance(text := text_of(cell), Nested) else text.strip()


def _mostly_values(cells: list[str]) -> bool:
    return 2 * sum(map(is_value, cells)) > len(cells)


def _counts_up(cells: list[str]) -> bool:
    runs = ([str(n) for n in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) > 2 and cells in runs
