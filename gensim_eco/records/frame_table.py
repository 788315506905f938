"""A pandas, polars or Arrow table as a `Table`, and the same kind of table with a job's output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.exceptions import DuplicateError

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
        except DuplicateError:
            names = list(getattr(native, "column_names", native.columns))
            repeated = next(name for name in names if names.count(name) > 1)
            raise ValueError(
                f"`{argument}` has several columns called {repeated!r}. Rename or drop all but one."
            ) from None
        self.names = list(self.frame.columns)
        self.types = [None] * len(self.names)
        self.place = 0

    @classmethod
    def with_named_index(cls, native: Any, argument: str) -> "FrameTable":
        """The table, with the named levels of a pandas index as its last columns."""
        table = cls(native, argument)
        if not table.frame.implementation.is_pandas():
            return table
        levels = [name for name in native.index.names if name not in (None, *table.names)]
        if not levels:
            return table
        # The other columns keep their places, by which they may be named.
        return cls(native.reset_index(levels)[[*table.names, *levels]], argument)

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
            return _pandas_with(rows.to_native(), names, output, searched.as_pandas())

        source = searched.converted(rows.implementation)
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

    def as_pandas(self) -> Any:
        """The table for pandas, which would make floats of whole numbers that have gaps."""
        table = self.frame.to_pandas()
        if self.frame.implementation.is_pandas():
            return table
        pandas = nw.get_native_namespace(nw.from_native(table))
        for series in self.frame.iter_columns():
            if series.null_count() and (series.dtype.is_integer() or series.dtype == nw.Boolean):
                # The two libraries have the same names for these types, but for one.
                kind = str(series.dtype).replace("Boolean", "boolean")
                table[series.name] = pandas.array(series.to_list(), kind)
        return table

    def converted(self, library: nw.Implementation) -> nw.DataFrame:
        """The table for polars or Arrow, in which all of a column's cells have one type."""
        if self.frame.implementation == library:
            return self.frame
        frame = self.frame
        if frame.implementation.is_pandas():
            frame = nw.from_native(frame.to_native().reset_index(drop=True))
        return nw.from_native(frame.to_polars() if library.is_polars() else frame.to_arrow())

    def refuse_mixed_columns(self) -> None:
        """Make sure that the table can be `converted`."""
        if not self.frame.implementation.is_pandas():
            return
        for series in self.frame.iter_columns():
            try:
                series.to_arrow()
            except (ValueError, TypeError, OverflowError):
                raise ValueError(
                    f"The column {series.name!r} of {self.source} mixes types, which a polars or "
                    "Arrow result can't hold. Give it one type, as with `astype(str)`, or drop it."
                ) from None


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
