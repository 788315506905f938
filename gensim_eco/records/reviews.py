"""An output of ours that a person has reviewed, and the way from its lines back to the rows.

The reviewer may have sorted and deleted lines, and their spreadsheet may have rewritten numbers and
dates. So a line is known by its cells, and never by its place.
"""

import functools
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..files.cells import as_text
from ..files.columns import places_named
from ..files.rows import row_error
from ..files.tables import Table
from . import dates
from .kinds import exact_form
from .records import Quality
from .sides import Side

logger = logging.getLogger(__name__)

_YES = "yes y true t 1 correct right ok ✓ ✔ ja oui si"
_NO = "no n false f 0 incorrect wrong ✗ ✘ nein non"
_VERDICT_OF = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_DECIMAL = re.compile(r"(\d*)[.,](\d*?)0*")


class Review:
    """A reviewed table. `verdicts` has True, False or None for each line."""

    def __init__(self, table: Table, verdict_column: str) -> None:
        self.table = table
        self._names = [as_text(name) for name in table.names]
        self._numbers = [number for number, _ in table.numbered_cells(0)]
        cells = self.column(verdict_column, "Add it, with yes or no in the rows that are reviewed")
        self.verdicts = [self._verdict(line, cell) for line, cell in enumerate(cells)]

    def __len__(self) -> int:
        return len(self._numbers)

    def has(self, name: str) -> bool:
        """Whether there is one column of this name."""
        return len(places_named(self._names, name)) == 1

    def column(self, name: str, cure: str = "Keep the columns that the output had") -> list[str]:
        """The cells of a column that must be there."""
        places = places_named(self._names, name)
        if not places:
            raise ValueError(f"{self.table.source} has no column {name!r}. {cure}.")
        return list(self.table.texts(places[0]))

    def place_of(self, name: str) -> int:
        """The place of a column that must be there."""
        self.column(name)
        return places_named(self._names, name)[0]

    def where(self, line: int) -> str:
        """A line as messages call it."""
        return f"{self.table.source}, {self.table.unit} {self._numbers[line]}"

    def error(self, line: int, problem: str) -> ValueError:
        """The error to raise for a line."""
        return row_error(self.table.source, self.table.unit, self._numbers[line], problem)

    def as_side(self, side: Side) -> Side:
        """This table, with the columns that are compared in the one that it was made from."""
        on = [self.place_of(side.names[place]) for place in side.on]
        within = [self.place_of(side.names[place]) for place in side.within]
        return Side(self.table, on, within)

    def _verdict(self, line: int, cell: str) -> bool | None:
        word = exact_form(cell).strip(".!\ufe0f ")
        if not cell.strip():
            return None
        if word not in _VERDICT_OF:
            problem = f"{cell!r:.40} is no label. Write yes or no, or leave the cell empty"
            raise self.error(line, problem)
        return _VERDICT_OF[word]


class RowFinder:
    """Finds the rows of a table that a review's lines were made from.

    Attributes:
        rows: the row of each line, or None if the table has no such row.
        namesakes: for each line, all rows with the same cells in the compared columns.
    """

    def __init__(self, side: Side, review: Review, continues: Sequence[bool] = ()) -> None:
        """A line that `continues` is a further match of the row of an earlier line."""
        compared = side.on + side.within
        others = [
            place
            for place, name in enumerate(side.names)
            if place not in compared and side.names.count(name) == 1 and review.has(name)
        ]
        places = compared + others
        lines = list(zip(*(review.column(side.names[place]) for place in places), strict=True))
        keys = [loose_cells(cells[: len(compared)]) for cells in lines]

        # Only the rows that some line may mean are held.
        rows_of_key: dict[tuple[str, ...], list[int]] = {key: [] for key in keys}
        cells_of_row = {}
        rows_of_cells = defaultdict(list)
        for row, cells in enumerate(_rows_of(side.table, places)):
            key = loose_cells(cells[: len(compared)])
            if key in rows_of_key:
                rows_of_key[key].append(row)
                cells_of_row[row] = cells
                rows_of_cells[cells].append(row)

        self.namesakes = [rows_of_key[key] for key in keys]
        self.rows: list[int | None] = []
        uses = Counter[int]()
        for line, cells in enumerate(lines):
            alike = rows_of_cells.get(cells) or most_alike(
                cells, self.namesakes[line], cells_of_row
            )
            if not alike:
                self.rows.append(None)
                continue
            # Lines that nothing tells apart stand for such rows in order.
            if not (continues and continues[line]):
                uses[alike[0]] += 1
            self.rows.append(alike[max(uses[alike[0]] - 1, 0) % len(alike)])


def most_alike(
    cells: Sequence[str],
    rows: list[int],
    cells_of_row: Mapping[int, Sequence[str]] | Sequence[Sequence[str]],
) -> list[int]:
    """Those of the rows that have the most of these cells."""
    if len(rows) < 2:
        return rows
    agreements = [agreement(cells, cells_of_row[row]) for row in rows]
    most = max(agreements)
    return [row for row, count in zip(rows, agreements, strict=True) if count == most]


def agreement(cells: Sequence[str], others: Sequence[str]) -> tuple[int, int]:
    """How many cells are the same but for how they are written, and how many to the letter."""
    pairs = list(zip(cells, others, strict=True))
    return sum(loose(a) == loose(b) for a, b in pairs), sum(a == b for a, b in pairs)


def loose_cells(cells: Iterable[str]) -> tuple[str, ...]:
    """Each cell's `loose` form."""
    return tuple(map(loose, cells))


@functools.lru_cache(maxsize=1 << 16)
def loose(cell: str) -> str:
    """What is left of a cell after any trip through a spreadsheet."""
    text = exact_form(cell).removeprefix("'")
    if digits := dates.digits_of(text, day_first=True):
        # The century may be gone, and the day may have changed places with the month.
        return "/".join([digits[2:4], *sorted([digits[4:6], digits[6:8]]), digits[8:]])
    if number := _DECIMAL.fullmatch(text):
        text = f"{number[1]}.{number[2]}".removesuffix(".")
    return text.lstrip("+0") or text[:1]


def warn_of_strangers(review: Review, lines: list[int], side: Side) -> None:
    """Say that these labelled lines have no row in the table."""
    if lines:
        message = "%d labelled rows are not in %s, so their labels only teach. The first is %s."
        logger.warning(message, len(lines), side.table.source, review.where(lines[0]))


def report(yes: int, no: int, quality: Quality) -> None:
    """Log what the labels were, and how well they are learnt."""
    if quality.precision is None or quality.recall is None:
        figures = "They are too few to measure precision and recall."
    else:
        figures = f"Cross-validated precision {quality.precision:.1%}, recall {quality.recall:.1%}."
    logger.info("Labelled pairs: %d right, %d wrong. %s", yes, no, figures)


def _rows_of(table: Table, places: list[int]) -> Iterable[tuple[str, ...]]:
    for block in table.blocks():
        yield from zip(*(block.texts(place) for place in places), strict=True)
