"""A pandas, polars or Arrow table as a `Table`, and the same kind of table with a job's output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from ..files.cells import as_text, is_filled
from ..files.tables import ROWS_IN_BLOCK, Block, Column, Table
from .output import Copied, Output, with_gaps, written_names

_TYPES: dict[type, Any] = {str: nw.String, int: nw.Int64, float: nw.Float64}
_PANDAS_TYPES = {str: "string", int: "Int64", float: "float64"}


@dataclass
class _SeriesColumn:
    """A `Column` whose cells become Python's only if they are asked for."""

    series: nw.Series

    def cells(self) -> list[Any]:
        cells = zip(self.series.to_list(), self.series.is_null().to_list(), strict=True)
        return [None if is_null else cell for cell, is_null in cells]

    def take(self, rows: Sequence[int | None]) -> "_SeriesColumn":
        return _SeriesColumn(self.series[np.array(rows, np.int64)])

    def filled(self) -> list[bool]:
        return [is_filled(cell) for cell in self.cells()]


class FrameTable(Table):
    """What a user gave as `argument`. Its rows count from 0, as in `iloc`."""

    unit = "row"

    def __init__(self, native: Any, argument: str) -> None:
        self.source = f"`{argument}`"
        try:
            self.frame = nw.from_native(native, eager_only=True)
        except TypeError:
            raise TypeError(
                f"`{argument}` is a {type(native).__name__}. Give a pandas, polars or Arrow table "
                "that is in memory: read a file, and collect or compute a lazy table."
            ) from None
        self.names = list(self.frame.columns)
        self.types = [None] * len(self.names)
        self.place = 0

    def __len__(self) -> int:
        return len(self.frame)

    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        for start in range(0, len(self), most_rows):
            yield _block(self.frame[start : start + most_rows])

    def whole(self) -> Block:
        return _block(self.frame)

    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        return enumerate(_SeriesColumn(self.frame.get_column(self.names[place])).cells())

    def with_output(self, output: Output, searched: "FrameTable") -> Any:
        """The rows that come out, with the added columns. Copies are of `searched`."""
        names = written_names(output.columns, [as_text(name) for name in self.names])
        rows = self.frame
        if not np.array_equal(output.rows, np.arange(len(self))):
            rows = rows[output.rows]
        if self.frame.implementation.is_pandas():
            return _pandas_with(rows.to_native(), names, output, searched.frame.to_pandas())

        source = searched.frame
        if source.implementation != rows.implementation:
            is_polars = rows.implementation.is_polars()
            source = nw.from_native(source.to_polars() if is_polars else source.to_arrow())
        # One more row, which holds nothing, is what a gap copies.
        marker = nw.generate_temporary_column_name(8, source.columns)
        gap = nw.from_dict({marker: [0]}, backend=source.implementation)
        source = nw.concat([source, gap], how="diagonal")

        added = []
        for name, column, cells in zip(names, output.columns, output.cells, strict=True):
            if isinstance(column, Copied):
                copied = source.get_column(source.columns[column.place])
                added.append(copied[cells % len(source)].alias(name))
            else:
                kind = _TYPES[column.type]
                added.append(
                    nw.new_series(name, with_gaps(cells), kind, backend=rows.implementation)
                )
        return rows.with_columns(*added).to_native()


def _block(frame: nw.DataFrame) -> Block:
    columns: list[Column] = [_SeriesColumn(series) for series in frame.iter_columns()]
    return Block(columns, len(frame))


def _pandas_with(rows: Any, names: list[str], output: Output, searched: Any) -> Any:
    """pandas alone has an index, and types that can't hold a gap."""
    pandas = nw.get_native_namespace(nw.from_native(rows))
    added = {}
    for name, column, cells in zip(names, output.columns, output.cells, strict=True):
        if isinstance(column, Copied):
            copied = searched.iloc[:, column.place]
            if isinstance(copied.dtype, np.dtype) and copied.dtype.kind in "iub":
                # As floats, long ids would lose digits.
                copied = pandas.Series(pandas.array(copied.to_numpy()))
            taken = copied.array.take(cells, allow_fill=True)
            added[name] = pandas.Series(taken, rows.index, copied.dtype)
        else:
            added[name] = pandas.Series(with_gaps(cells), rows.index, _PANDAS_TYPES[column.type])
    return rows.assign(**added)
