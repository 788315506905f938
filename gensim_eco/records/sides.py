"""A user's table, with the columns that a job compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..files.cells import as_text
from ..files.rows import RowOptions
from ..files.tables import Block, Table, chosen_place
from ..matching.entries import LONGEST
from .kinds import exact_form
from .records import Records, evenly_spaced


@dataclass
class Side:
    """A table, and the places of its `on` and `within` columns."""

    table: Table
    on: list[int]
    within: list[int]

    @classmethod
    def checked(cls, table: Table, on: list[int], within: list[int]) -> "Side":
        """The side, once it is sure that those columns differ and hold text of a fair length."""
        places = on + within
        for place in places:
            if places.count(place) > 1:
                name = as_text(table.names[place])
                raise ValueError(
                    f"The column {name!r} of {table.source} is named twice. Name it once."
                )
            table.check_texts(place, longest=LONGEST)
        return cls(table, on, within)

    @property
    def names(self) -> list[str]:
        """The names of all of the table's columns."""
        return [as_text(name) for name in self.table.names]

    @property
    def titles(self) -> list[str]:
        """What the `on` columns are called in the output."""
        return [self.title(place) for place in self.on]

    def title(self, place: int) -> str:
        """A column's name, or its number if it has none."""
        return as_text(self.table.names[place]).strip() or str(place + 1)

    def records_in(self, block: Block) -> Records:
        """The compared cells of some of the table's rows."""
        columns = [block.texts(place) for place in self.on]
        if not self.within:
            return Records(columns)
        cells_of_rows = zip(*(block.texts(place) for place in self.within), strict=True)
        return Records(columns, [_part(cells) for cells in cells_of_rows])

    def records(self) -> Records:
        """Those of all its rows."""
        records = self.no_records()
        for block in self.table.blocks():
            records.extend(self.records_in(block))
        return records

    def cells_of_rows(self, places: Sequence[int]) -> Iterator[tuple[str, ...]]:
        """The text of each row in these columns."""
        for block in self.table.blocks():
            yield from zip(*(block.texts(place) for place in places), strict=True)

    def sample(self, most: int) -> Records:
        """Those of evenly spaced rows."""
        rows = evenly_spaced(len(self.table), most)
        records = self.no_records()
        start = 0
        for block in self.table.blocks():
            in_block = rows[slice(*np.searchsorted(rows, [start, start + len(block)]))]
            records.extend(self.records_in(block.take((in_block - start).tolist())))
            start += len(block)
        return records

    def no_records(self) -> Records:
        """Those of no rows."""
        return Records([[] for _ in self.on], [] if self.within else None)


def places_of(table: Table, columns: Sequence[str], argument: str) -> list[int]:
    """The places of the columns that a user gave as `argument`."""
    if columns and table.is_list:
        raise ValueError(
            f"{table.source} is a plain list, which has no column {columns[-1]!r}. "
            f"Give a table, or leave that out of `{argument}`."
        )
    names = [as_text(name) for name in table.names]
    return [
        chosen_place(table.source, names, RowOptions(column, argument=argument))
        for column in columns
    ]


def check_as_many(left: Sequence[object], right: Sequence[object], argument: str) -> None:
    """Refuse columns of two tables that can't be compared in pairs."""
    if len(left) != len(right):
        raise ValueError(
            f"`{argument}` names {len(left)} columns and `right_{argument}` {len(right)}. They are "
            "compared in pairs, so give both as many, in the same order."
        )


def _part(cells: Sequence[str]) -> str:
    """A text that rows share if they agree in these cells. It is never missing."""
    return "".join(f"[{exact_form(cell).lstrip('0') or cell[:1].strip()}]" for cell in cells)
