"""From what a reviewed line has of its match, back to the rows of the right table."""

from collections import defaultdict

from .fingerprints import hash_of_row
from .row_finder import are_alike, id_column, index_of
from .sides import Side
from .spreadsheets import loose, may_be

Copies = dict[int, str]  # cells of a line, by the places of the columns that they were copied from


class RightRows:
    """The cells of the right table.

    Attributes:
        source: the table as messages call it.
        name_place: of the column that `match` is copied from.
        id_place: of a column that is not compared and tells all rows apart, or None.
    """

    def __init__(self, right: Side) -> None:
        self.source = right.table.source
        self.name_place = right.on[0]
        self._on = right.on
        places = range(len(right.names))
        self._cells = list(right.cells_of_rows(places))
        self._parts = right.records().parts
        self.id_place = id_column(self._cells, [at for at in places if at not in right.on])
        self._indexes: dict[int, dict[str, list[int]]] = {}
        self._rows_of_hash = defaultdict(list)
        for row, cells in enumerate(self._cells):
            self._rows_of_hash[hash_of_row(cells)].append(row)

    def with_hash(self, row_hash: str) -> list[int]:
        """The rows that are still as they were when this hash was made."""
        return self._rows_of_hash.get(row_hash, [])

    def with_cell(self, place: int, cell: str) -> list[int]:
        """The rows that have this cell in a column."""
        return self._index(place).get(loose(cell), [])

    def agreeing(self, rows: list[int], copies: Copies) -> list[int]:
        """Those of the rows that have all these cells."""
        return [row for row in rows if not self.changes(copies, row)]

    def changes(self, copies: Copies, row: int) -> Copies:
        """Those of the cells that no spreadsheet would have made from the row's."""
        originals = self._cells[row]
        return {at: cell for at, cell in copies.items() if not may_be(cell, originals[at])}

    def tells_rows_apart(self, place: int) -> bool:
        """Whether each row has a cell of its own in a column."""
        return len(self._index(place)) == len(self._cells)

    def described_by(self, copies: Copies) -> list[int]:
        """The rows with a line's name and id, or without an id those with its compared cells.

        Its other cells may have changed in the table, as a price does.
        """
        filled = {place: cell for place, cell in copies.items() if cell.strip()}
        telling = [self.name_place, self.id_place] if self.id_place in filled else self._on
        wanted = {place: filled[place] for place in telling if place in filled} or filled
        holders = [self.with_cell(place, cell) for place, cell in wanted.items()]
        rows = self.agreeing(min(filter(None, holders), key=len, default=[]), wanted)
        return self.agreeing(rows, filled) or rows

    def nearest(self, rows: list[int], compared: list[str], part: str | None) -> list[int]:
        """Those of some namesakes that are in a left row's part, and most like its other cells."""
        if self._parts is not None:
            rows = [row for row in rows if self._parts[row] == part] or rows
        if len(rows) < 2:
            return rows

        def likeness(row: int) -> tuple[int, int]:
            cells = [self._cells[row][place] for place in self._on]
            pairs = [pair for pair in zip(compared, cells, strict=True) if pair[0].strip()]
            return sum(may_be(*pair) for pair in pairs), sum(are_alike(*pair) for pair in pairs)

        likenesses = list(map(likeness, rows))
        most = max(likenesses)
        return [row for row, own in zip(rows, likenesses, strict=True) if own == most]

    def differ_in(self, rows: list[int], places: list[int]) -> bool:
        """Whether these columns tell some of the rows apart."""
        return len({tuple(loose(self._cells[row][at]) for at in places) for row in rows}) > 1

    def _index(self, place: int) -> dict[str, list[int]]:
        if place not in self._indexes:
            self._indexes[place] = index_of(self._cells, place)
        return self._indexes[place]
