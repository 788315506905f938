"""A Parquet file, or a folder of them, as a whole `Table` or as `Rows`.

It needs the extra `tables`.
"""

import logging
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from .arrow_columns import ArrowColumn, columns_of, table_of
from .columns import place_of
from .pandas_index import named_range_index
from .parquet_categories import overflows, widened, widened_field
from .parquet_file import ParquetFile
from .parquet_folder import ParquetFolder
from .rows import Row, RowOptions, Rows
from .tables import ROWS_IN_BLOCK, Block, CellColumn, Column, Table, chosen_place

logger = logging.getLogger(__name__)

_ROWS_OF_TEXT_AT_ONCE = 1024


class ParquetTable(Table):
    """The `Table` of Parquet, whose columns stay Arrow arrays."""

    def __init__(self, parquet: ParquetFile | ParquetFolder, options: RowOptions) -> None:
        self._parquet = parquet
        self.source = parquet.source
        self.unit = "row"
        self.names = parquet.schema.names
        self.types = list(parquet.schema)
        self.metadata = parquet.schema.metadata
        self.place = chosen_place(self.source, self.names, options)

        self._widened_places = list(_places_with_too_many_categories(parquet))
        for place in self._widened_places:
            self.types[place] = widened_field(self.types[place])

        # An index that fits its file has become a column by now.
        lost_index = named_range_index(parquet.schema)
        if lost_index:
            logger.warning(
                "%s does not store which row has which value of pandas' index %r, so that is no "
                "column. To keep it, write the table with index=True.",
                self.source,
                lost_index.name,
            )

    def __len__(self) -> int:
        return self._parquet.row_count

    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        for batch in self._parquet.batches(most_rows):
            yield Block(list(self._columns(batch)), len(batch))

    def whole(self) -> Block:
        batches = list(self._parquet.batches(ROWS_IN_BLOCK)) or [self._parquet.schema.empty_table()]
        pieces_of_columns = zip(*map(self._columns, batches), strict=True)
        return Block([_joined(pieces) for pieces in pieces_of_columns], len(self))

    def column(self, place: int) -> Column:
        batches = self._parquet.batches(ROWS_IN_BLOCK)
        pieces = [self._columns(batch)[place] for batch in batches]
        return _joined(tuple(pieces)) if pieces else self.whole().columns[place]

    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        return enumerate(_cells_of_column(self._parquet, place), 1)

    def unify_types(self) -> None:
        if isinstance(self._parquet, ParquetFolder):
            self._parquet.unify_types()

    def _columns(self, batch: pa.Table) -> list[ArrowColumn]:
        columns = columns_of(batch)
        for place in self._widened_places:
            field = widened_field(columns[place].field)
            columns[place] = ArrowColumn(columns[place].array.cast(field.type), field)
        return columns


def read_rows(parquet: ParquetFile, options: RowOptions) -> Rows:
    """The rows as records. If a column was asked for, no other is read."""
    names = parquet.schema.names
    place = place_of(names, options.column) if options.column else None
    if options.column and place is not None:
        keys = [options.column]
        cells_of_rows = ([cell] for cell in _cells_of_column(parquet, place))
    else:
        keys = names
        blocks = map(_block, parquet.batches(_ROWS_OF_TEXT_AT_ONCE))
        cells_of_rows = (cells for block in blocks for cells in block.rows())
    rows = (Row(number, cells, keys) for number, cells in enumerate(cells_of_rows, 1))
    return Rows(parquet.source, rows, unit="row", field_names=names)


def _block(table: pa.Table) -> Block:
    return Block(list(columns_of(table)), len(table))


def _joined(pieces: tuple[ArrowColumn, ...]) -> Column:
    """The pieces as one column: an Arrow array if they have one type, and otherwise a list."""
    field = pieces[0].field
    if any(piece.field.type != field.type for piece in pieces):
        return CellColumn([cell for piece in pieces for cell in piece.cells()])
    chunks = [chunk for piece in pieces for chunk in piece.array.chunks]
    # Rows are taken faster from one chunk. A table keeps several if one can't hold them all.
    table = table_of([ArrowColumn(pa.chunked_array(chunks, field.type), field)])
    return ArrowColumn(table.combine_chunks().column(0), field)


def _places_with_too_many_categories(parquet: ParquetFile | ParquetFolder) -> Iterator[int]:
    """The columns whose index must be widened. Only those with a narrow one are read."""
    for place, field in enumerate(parquet.schema):
        if widened(field.type) != field.type:
            pieces = _pieces_of_column(parquet, place, ROWS_IN_BLOCK)
            if overflows(chunk for piece in pieces for chunk in piece.array.chunks):
                yield place


def _cells_of_column(parquet: ParquetFile | ParquetFolder, place: int) -> Iterator[Any]:
    for piece in _pieces_of_column(parquet, place, _ROWS_OF_TEXT_AT_ONCE):
        yield from piece.cells()


def _pieces_of_column(
    parquet: ParquetFile | ParquetFolder, place: int, most_rows: int
) -> Iterator[ArrowColumn]:
    names = parquet.schema.names
    name = names[place]
    # Arrow finds a column by its name, which may be there twice, or be taken for a path: a.b
    wanted = None
    if names.count(name) == 1 and "." not in name:
        wanted = [name]
        place = 0
    for batch in parquet.batches(most_rows, wanted):
        yield columns_of(batch)[place]
