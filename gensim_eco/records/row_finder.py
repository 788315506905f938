"""The way from a review's lines back to the rows that they were made from.

A reviewer may have sorted and deleted lines, and corrected a name. Their spreadsheet may have
rewritten numbers and dates. So a line is known by its cells, and never by its place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from .amounts import amount_of
from .reviews import Review
from .sides import Side
from .spreadsheets import loose, may_be

Row = tuple[str, ...]

_DIGIT = re.compile(r"\d")
_MOST_SUSPECTS = 200  # rows with one of a line's cells, among which its own is looked for
_ALIKE = 0.7  # the share of their letters that two spellings of one thing have in common


class RowFinder:
    """Finds the rows of a table that a review's lines were made from.

    Attributes:
        rows: the row of each line, or None if the table has no such row.
        namesakes: for each line, all rows with the same compared cells as its row.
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
        self._compared_count = len(compared)
        self._cells = list(side.cells_of_rows(places))
        self._rows_of_cells = defaultdict(list)
        self._rows_of_key = defaultdict(list)
        for row, cells in enumerate(self._cells):
            self._rows_of_cells[cells].append(row)
            self._rows_of_key[self._key(cells)].append(row)
        self._indexes: list[dict[str, list[int]]] = []
        self._id_column = id_column(self._cells, range(len(compared), len(places)))

        self.rows: list[int | None] = []
        self.namesakes: list[list[int]] = []
        uses = Counter[int]()
        lines = zip(*(review.column(side.names[place]) for place in places), strict=True)
        for line, cells in enumerate(lines):
            alike = self._rows_like(cells)
            if not alike:
                self.rows.append(None)
                self.namesakes.append([])
                continue
            # Lines that nothing tells apart stand for such rows in order.
            if not (continues and continues[line]):
                uses[alike[0]] += 1
            self.rows.append(alike[max(uses[alike[0]] - 1, 0) % len(alike)])
            self.namesakes.append(self._rows_of_key[self._key(self._cells[alike[0]])])

    def _key(self, cells: Row) -> Row:
        return tuple(map(loose, cells[: self._compared_count]))

    def _rows_like(self, cells: Row) -> list[int]:
        """The rows that a line may stand for. If they are several, nothing tells them apart."""
        if cells in self._rows_of_cells:
            return self._rows_of_cells[cells]
        namesakes = most_alike(cells, self._rows_of_key.get(self._key(cells), []), self._cells)
        if namesakes and all(map(may_be, cells, self._cells[namesakes[0]])):
            return namesakes

        # A corrected name may be another row's, so the line's other cells come first.
        found = [row for row in self._suspects(cells) if self._is_made_from(cells, row)]
        found = most_alike(cells, found, self._cells)
        if len({self._cells[row] for row in found}) == 1:
            return found
        return namesakes

    def _suspects(self, cells: Row) -> list[int]:
        """The rows that share a rare cell with a line."""
        if not self._indexes:
            self._indexes = [index_of(self._cells, column) for column in range(len(cells))]
        suspects: set[int] = set()
        for index, cell in zip(self._indexes, cells, strict=True):
            rows = index.get(loose(cell), [])
            if len(rows) <= _MOST_SUSPECTS:
                suspects.update(rows)
        return sorted(suspects)

    def _is_made_from(self, cells: Row, row: int) -> bool:
        """Whether the line is the row as a spreadsheet has it, with one correction at most."""
        originals = self._cells[row]
        changed = [at for at, cell in enumerate(cells) if not may_be(cell, originals[at])]
        if not changed:
            return True
        if len(changed) > 1 or self._id_column in (None, *changed):
            return False
        # An id alone may be a running number, which another table has for another row.
        filled_count = sum(bool(cell.strip()) for cell in originals)
        return filled_count > 3 or are_alike(cells[changed[0]], originals[changed[0]])


def id_column(rows: Sequence[Row], columns: Sequence[int]) -> int | None:
    """The one of these columns that is most like an id: each row has a cell of its own there."""
    unique = []
    for column in columns:
        cells = {row[column].strip() for row in rows} - {""}
        has_fractions = any(amount_of(cell) % 1 > 0 for cell in cells)
        if len(cells) < len(rows) or has_fractions:
            continue
        # In a small table the towns may all differ too, so a column with digits comes first.
        if all(_DIGIT.search(cell) for cell in cells):
            return column
        unique.append(column)
    return unique[0] if unique else None


def index_of(rows: Sequence[Row], column: int) -> dict[str, list[int]]:
    """The rows that have each `loose` cell in a column. Empty cells are left out."""
    index = defaultdict(list)
    for row, cells in enumerate(rows):
        if cells[column].strip():
            index[loose(cells[column])].append(row)
    return dict(index)


def are_alike(cell: str, other: str) -> bool:
    """Whether two cells may be spellings of one thing."""
    return SequenceMatcher(None, loose(cell), loose(other)).ratio() >= _ALIKE


def most_alike(cells: Row, rows: list[int], cells_of_rows: Sequence[Row]) -> list[int]:
    """Those of the rows that have the most of these cells, and then the most to the letter."""
    if len(rows) < 2:
        return rows
    agreements = []
    for row in rows:
        pairs = list(zip(cells, cells_of_rows[row], strict=True))
        agreements.append((sum(may_be(*pair) for pair in pairs), sum(a == b for a, b in pairs)))
    most = max(agreements)
    return [row for row, count in zip(rows, agreements, strict=True) if count == most]
