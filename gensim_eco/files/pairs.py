"""Finding the pairs in a file's rows: its header, and the cells of the phrases, label and score.

A pair is two phrases, perhaps with a *value*: a label such as 1 or "no", or a score such as 0.8.
A *place* is a column's number, counted from 0. Training and evaluation both read pairs through
`PairFile`, so they accept the same files. They use it in four steps:

1. Making one skips the comments and titles at the top, and keeps a sample of the rows below.
2. `take_header` decides whether the first row holds the columns' names.
3. `choose` finds the places of the phrases and the value: those that the user asked for, or else
   by the names, or else by what the sample holds. It refuses a file that leaves them unclear.
4. `select` gives every row's cells in those places.

`pair_names` has the patterns of the names that headers use.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from . import pair_names
from .cells import Nested, as_phrase, filled_count, filled_width, is_value
from .columns import counted_place, ordinal
from .pair_names import Choice, choice_by_role, choice_of_benchmark, find, plain_name
from .rows import Row, Rows

logger = logging.getLogger(__name__)

Columns = Sequence[str | int]

_SAMPLE_ROWS = 200
_MISSING_VALUES = ("na", "nan", "null", "none", "inf")


class PairFile:
    """A file's rows below its titles and header, as stripped text.

    Args:
        reader: the rows.
        columns: the two phrases' and perhaps the value's: by header, by a place such as 2nd, or
            by a number that counts from `first_column`.
        first_column: 0 or 1.
        header: whether the first row holds names, if that is known.

    Attributes:
        sample: the first few rows, from which the layout is told.
        names: of the columns. For a delimited text they are known only after `take_header`.
    """

    def __init__(
        self, reader: Rows, columns: Columns | None, first_column: int, header: bool | None
    ) -> None:
        self.reader = reader
        self._columns = columns
        self._first_column = first_column
        self._header = header
        self._asked_words = [column for column in columns or () if isinstance(column, str)]
        self._asked_names = {
            plain_name(word) for word in self._asked_words if counted_place(word) is None
        }

        rows = (Row(line, list(map(_stripped, cells)), keys) for line, cells, keys in reader)
        self._rest = self._below_comments(row for row in rows if any(row.cells))
        self.sample = self._below_titles(list(islice(self._rest, _SAMPLE_ROWS)))
        self._first = self.sample[0] if self.sample else Row(1, [])
        self.names = self._first.keys or []

    def take_header(self) -> None:
        """Make the first row the `names`, if it is said to be a header or looks like one."""
        if not self.sample or self.names or self._header is False:
            return
        if self._header or self._is_asked_by_header() or self._looks_like_header():
            self.names = self.sample.pop(0).cells

    def most(self, *, width: int, at: int, pattern: str) -> bool:
        """Whether most rows have this width, and a cell `at` this place that fits the pattern.

        A kind of file is told by most rows, so that a bad row gets that kind's own message.
        """
        rows = [row.cells for row in self.sample if filled_width(row.cells) == width]
        fitting = [cells for cells in rows if re.fullmatch(pattern, cells[at])]
        return len(fitting) > len(self.sample) / 2

    def select(self, places: Sequence[int | None]) -> Iterator[Row]:
        """Every row's cells in these places. A place that is None gives None.

        A row with more cells than the first is refused: a phrase may have been cut at a comma.
        """
        used = {place for place in places if place is not None}
        needed = max(used) + 1
        width = len(self._first.cells)
        found_no_value = len(used) == 2 and not self._columns
        if found_no_value:
            # The first row may end in empty cells. A later row that fills one is refused too,
            # since that may be a label, without which the pair would count as similar.
            width = filled_width(self._first.cells)
        # The rows of a phrase table, "a ||| b ||| score ||| ...", go on with any number of fields.
        is_open_ended = self.reader.separator == "|||" and width > 2

        for row in chain(self.sample, self._rest):
            if (row.keys is None) != (self._first.keys is None):
                raise self.reader.error(row.line, "lists and objects are mixed. Write one kind")
            places_in_row = places
            if row.keys is not None and row.keys != self.names:
                places_in_row = self._places_in_record(row, places)
            elif len(row.cells) < needed:
                problem = f"{needed} fields are needed, and it has {len(row.cells)}"
                raise self.reader.error(row.line, f"{problem}. Complete the row")
            elif not is_open_ended:
                self.reader.check_width(row, width)
            yield Row(row.line, [self._text(row, place) for place in places_in_row])

    def choose(self, to_score: bool = False) -> Choice:
        """The columns that were asked for, or those that their names or their contents suggest.

        Training goes by the roles in a header: the label, and a word before its phrase. A file
        `to_score` goes by a benchmark's names, and otherwise keeps its own order.
        """
        if self._columns:
            return self._asked_choice(self._columns)

        by_role = choice_by_role(self.names)
        in_order = choice_of_benchmark(self.names) or self._choice_by_content()
        if to_score and in_order:
            return in_order
        choice = by_role or in_order
        if choice:
            return choice

        width = filled_width(self._first.cells)
        is_phrase_table = width > 3 and self.reader.separator == "|||"
        if not self.names and width == 2:
            return Choice(0, 1)
        if not self.names and (width == 3 or is_phrase_table):
            return Choice(0, 1, label=2)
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
        description = f"the {ordinal(place)} column"
        name = _cell_at(self.names, place)
        return f"{description} ({name!r:.40})" if name else description

    def named_values(self) -> set[int]:
        """The columns that the header calls labels or scores, unless `columns` chose."""
        if self._columns:
            return set()
        return set(find([plain_name(name) for name in self.names], *pair_names.VALUES))

    def has_doubtful_name(self, place: int) -> bool:
        """Whether this column's name, such as "distance", may not mean that higher is more alike.

        There is no such doubt if the user chose the column, or if it has no name but a number.
        """
        if self._columns or not self.names:
            return False
        name = plain_name(self.names[place])
        if not name.strip("0123456789"):
            return False
        is_known = place in self.named_values() or pair_names.OTHER_SIMILARITY.fullmatch(name)
        return not is_known

    def _text(self, row: Row, place: int | None) -> str | None:
        if place is None:
            return None
        return self.reader.text(row.line, row.cells[place])

    def _below_comments(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The rows without the lines at the top that start with "# "."""
        marked = []
        for row in rows:
            marked.append(row)
            if not (self.reader.separator and row.cells[0].startswith("# ")):
                break
        # The last of these is the first row without the mark.
        start = 0
        while start < len(marked) - 1 and self._is_comment(marked[start].cells, marked[-1].cells):
            start += 1
        return chain(marked[start:], rows)

    def _is_comment(self, cells: list[str], below: list[str]) -> bool:
        """Whether a row that starts with "# " is a comment, and not a header or a pair.

        `below` is the first row without that mark, which shows what the table's rows are like.
        """
        ends_in_value = len(cells) > 2 and is_value(cells[-1])
        if ends_in_value:
            return False

        width = filled_width(cells)
        least_width = max(filled_width(below), 2)
        fits_the_table = least_width <= width <= len(below)
        if not fits_the_table:
            return True

        # It fits, but so may a sentence with commas. Any sign of a header or a pair keeps it.
        if self._header or width == 2:
            return False
        if any(is_value(cell) for cell in cells):
            return False
        names = _plain_names_with_gaps(cells)
        if self._asked_names.intersection(names):
            return False
        return not find(names, *pair_names.VALUES, pair_names.ID_OR_NOTE)

    def _below_titles(self, rows: list[Row]) -> list[Row]:
        """The rows from the first that has several cells, if any has."""
        for start, row in enumerate(rows):
            if row.keys or filled_count(row.cells) > 1:
                for title in rows[:start]:
                    message = "%s, line %d: skipped %.60r as a title"
                    logger.warning(message, self.reader.source, title.line, title.cells[0])
                return rows[start:]
        return rows

    def _is_asked_by_header(self) -> bool:
        """Whether `columns` holds names. Even "1st" is one, if the first row has all such words."""
        if self._asked_names:
            return True
        first_row = {plain_name(cell) for cell in self._first.cells}
        asked = {plain_name(word) for word in self._asked_words}
        return bool(asked) and asked <= first_row

    def _looks_like_header(self) -> bool:
        """Whether the first row holds names. If that is only likely, the log says so."""
        cells = self._first.cells
        below = [row.cells for row in self.sample[1:]]
        names = [plain_name(cell) for cell in cells]
        # The places of what the first row holds: values, names of phrases, and names of values.
        values = _places_of_values(cells, below)
        phrase_names = find(names, pair_names.FIRST, pair_names.EITHER, pair_names.SECOND)
        value_names = set(find(names, *pair_names.VALUES)) - values

        # As in "text1, text2, score".
        if value_names and len(phrase_names) > 1:
            return True
        # As in "old, new, score". In the first two places, "score" could be a pair's own phrase.
        follows_two_columns = any(place >= 2 for place in value_names)
        if follows_two_columns and not values:
            return True

        is_numbered = _counts_up([cell for cell in cells if cell])  # as pandas names columns
        if not is_numbered:
            # A row with a value, or with "NaN" in a value's place, is a pair.
            if values or (len(cells) > 2 and names[-1] in _MISSING_VALUES):
                return False
            # As in "source, target" and "text, label".
            if len(phrase_names) > 1 or (phrase_names and "label" in names):
                return True
            # What is left is only likely: "term, meaning", or a word above a column of numbers.
            if not pair_names.glossary_sides(names) and not _heads_values(names, below):
                return False
        message = "%s, line %d: took %.80r for a header"
        logger.warning(message, self.reader.source, self._first.line, cells)
        return True

    def _choice_by_content(self) -> Choice | None:
        """Two columns of text and at most one of values, besides ids, notes and row numbers."""
        if self.most(width=5, at=1, pattern=r"\[.+\]"):
            return Choice(2, 3, 0)  # Pavlick et al.: score, category, two phrases, single scores

        width = len(self._first.cells)
        columns = {}
        for place in range(width):
            cells = [_cell_at(row.cells, place) for row in self.sample]
            if any(cells):
                columns[place] = cells
        texts = [place for place, cells in columns.items() if not _mostly_values(cells)]

        ignored = find(_plain_names_with_gaps(self.names), pair_names.ID_OR_NOTE)
        if len(columns) > 2 and len(texts) > 1:
            first = min(columns)
            if self._numbers_the_rows(first, columns[first]):
                ignored.append(first)

        # A column beyond the header's last name could be anything, so it is not taken for a value.
        named_width = filled_width(self.names) or width
        taken = texts + ignored
        values = [place for place in columns if place not in taken and place < named_width]
        # Beside a value, the only two texts are the phrases whatever they are called.
        if not (values and len(texts) == 2):
            texts = [place for place in texts if place not in ignored]
        if len(texts) == 2 and len(values) < 2:
            return Choice(*texts, *values)
        return None

    def _numbers_the_rows(self, place: int, cells: list[str]) -> bool:
        is_unnamed = bool(self.names) and not self.names[place]
        return all(map(str.isdigit, cells)) and (is_unnamed or _counts_up(cells))

    def _asked_choice(self, columns: Columns) -> Choice:
        width = len(self._first.cells)
        place_of: dict[str | int, int] = {}
        for place in range(width):
            place_of[ordinal(place)] = place
            place_of[place + self._first_column] = place
        # Names come last, so that a column that is called "2nd" wins over the second one.
        names = [plain_name(name) for name in self.names]
        for place, name in enumerate(names):
            if names.count(name) == 1:
                place_of[name] = place

        places = []
        for column in columns:
            key = plain_name(column) if isinstance(column, str) else column
            if key not in place_of:
                there = ", ".join(filter(None, self.names)) or width
                raise self.unclear(f"there is no single column {column!r}. There are {there}")
            places.append(place_of[key])
        if len(set(places)) < len(places):
            raise self.unclear(f"{list(columns)} name one column twice")

        if any(isinstance(column, int) for column in columns):
            logger.warning(
                "%s: read %s, as numbers count from %d here. A place such as 2nd is clearer.",
                self.reader.source,
                ", ".join(map(self.described, places)),
                self._first_column,
            )
        return Choice(*places)

    def _places_in_record(self, row: Row, places: Sequence[int | None]) -> Sequence[int | None]:
        """The same columns in a JSON object with other keys than the first one's.

        They are found by the first object's keys, or else by what this one's own keys mean.
        """
        keys = row.keys or []
        wanted = [None if place is None else self.names[place] for place in places]
        by_names = None
        if not self._columns:
            by_names = choice_by_role(keys) or choice_of_benchmark(keys)
        if by_names:
            has_value = by_names.label is not None or by_names.score is not None
            value_keys_of_first = wanted[2:]  # `places` starts with those of the two phrases
            first_has_value = any(value_keys_of_first)
            if has_value != first_has_value:
                problem = "only some records have a label. Give all of them one"
                raise self.reader.error(row.line, problem)

        lacking = [name for name in wanted if name is not None and name not in keys]
        if not lacking:
            return [None if name is None else keys.index(name) for name in wanted]
        if by_names:
            return by_names
        raise self.reader.error(row.line, f"it has no {lacking[0]!r}. Complete the record")


def _stripped(cell: object) -> str:
    text = as_phrase(cell)
    # `strip` would give a plain string, which is no longer refused as a phrase.
    return text if isinstance(text, Nested) else text.strip()


def _cell_at(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _plain_names_with_gaps(cells: list[str]) -> list[str]:
    """Plain names in which an empty one matches no pattern."""
    return [plain_name(cell) or "?" for cell in cells]


def _places_of_values(cells: list[str], below: list[list[str]]) -> set[int]:
    """The places in which the first row holds a number or a label."""
    places = {place for place, cell in enumerate(cells) if is_value(cell)}
    # "similar" is a label where other rows spell theirs out, and otherwise heads a column.
    if any(cell.lower().endswith("similar") for row in below for cell in row[2:]):
        return places
    return {place for place in places if cells[place].lower() != "similar"}


def _heads_values(names: list[str], below: list[list[str]]) -> bool:
    """Whether a word of the first row stands above a column of numbers or labels."""
    if len(names) <= 2:
        return False
    for place, name in enumerate(names):
        if name and _mostly_values([row[place] for row in below if place < len(row)]):
            return True
    return False


def _mostly_values(cells: list[str]) -> bool:
    values = [cell for cell in cells if is_value(cell)]
    return len(values) > len(cells) / 2


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or the same from 1."""
    numbers = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 2 and cells in (numbers[:-1], numbers[1:])
