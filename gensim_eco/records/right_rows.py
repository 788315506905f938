"""From the cells that a reviewed line has of its match, back to the row of the right table."""

from collections import defaultdict

from .reviews import agreement, loose, most_alike
from .sides import Side


class RightRows:
    """Finds rows of the right table by the cells that were copied from them, the name first."""

    def __init__(self, right: Side, places: list[int]) -> None:
        self._cells = list(zip(*(right.table.texts(place) for place in places), strict=True))
        self._rows_of_cells = defaultdict(list)
        self._rows_of_cell: list[dict[str, list[int]]] = [defaultdict(list) for _ in places]
        for row, cells in enumerate(self._cells):
            self._rows_of_cells[cells].append(row)
            for rows_of_cell, cell in zip(self._rows_of_cell, cells, strict=True):
                if cell.strip():
                    rows_of_cell[loose(cell)].append(row)

    def named_by(self, cells: tuple[str, ...]) -> tuple[list[int], list[int]]:
        """The rows that a line's `match` names, and those that its other cells name instead."""
        if not any(cell.strip() for cell in cells):
            return [], []
        if cells in self._rows_of_cells:
            return self._rows_of_cells[cells], []
        named = most_alike(cells, self._rows_with(0, cells[0]), self._cells)
        filled = [place for place in range(1, len(cells)) if cells[place].strip()]
        if not filled:
            return named, []

        holders = [self._rows_with(place, cells[place]) for place in filled]
        with_all = set.intersection(*map(set, holders))
        if not cells[0].strip():
            named = sorted(row for row in with_all if not self._cells[row][0].strip())
        if with_all & set(named):
            return named, []
        if with_all:
            return named, most_alike(cells, sorted(with_all), self._cells)
        # An id was typed, or else the table has changed since.
        for place, rows in zip(filled, holders, strict=True):
            is_id = len(self._rows_of_cell[place]) == len(self._cells)
            if is_id and rows and rows[0] not in named:
                is_stale = named and agreement(cells, self._cells[named[0]])[0] == len(cells) - 1
                return named, rows if is_stale else []
        return named, []

    def _rows_with(self, place: int, cell: str) -> list[int]:
        return self._rows_of_cell[place].get(loose(cell), [])
