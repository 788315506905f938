"""Writing blocks of rows as Parquet. It needs the extra `tables`.

Each column has a `ColumnType`, which decides how it is written:

- An Arrow field: the column came from Parquet, and is written as the same Arrow array.
- str, int or float: its cells are converted to that type.
- None: its cells may differ. It gets the one type that holds them all, or else becomes text.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .arrow_columns import ArrowColumn
from .cells import as_text, plain
from .tables import ROWS_IN_BLOCK, Block, Column, ColumnType

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
# Under these keys other programs list a file's columns, and they would not see the added ones.
_LISTS_OF_COLUMNS = (
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"iceberg.schema",
    b"parquet.proto.",
    b"thrift.",
    b"pig.schema",
)


def write_parquet(
    path: Path,
    names: list[str],
    types: list[ColumnType],
    blocks: Iterable[Block],
    metadata: dict[bytes, bytes] | None,
) -> None:
    """Write the blocks, with a name and a type for each column, and the source file's metadata."""
    metadata = {
        key: value
        for key, value in (metadata or {}).items()
        if not key.startswith(_LISTS_OF_COLUMNS)
    }
    # Where only the cells can tell a column's type, every row must be seen before the first is
    # written.
    has_unknown_types = any(kind is None for kind in types)
    groups = iter([list(blocks)]) if has_unknown_types else _row_groups(blocks)
    tables = (_arrow_table(group, names, types) for group in groups)

    first = next(tables)
    with pq.ParquetWriter(path, first.schema.with_metadata(metadata)) as writer:
        for table in chain([first], tables):
            if len(table):
                writer.write_table(table)


def _row_groups(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """The blocks in groups that are not too small to store well. The last may be empty."""
    group = []
    rows = 0
    for block in blocks:
        group.append(block)
        rows += len(block)
        if rows >= ROWS_IN_BLOCK:
            yield group
            group = []
            rows = 0
    yield group


def _arrow_table(blocks: list[Block], names: list[str], types: list[ColumnType]) -> pa.Table:
    arrays = []
    fields = []
    for place, (name, kind) in enumerate(zip(names, types, strict=True)):
        array = _array([block.columns[place] for block in blocks], kind)
        arrays.append(array)
        # A field's metadata may hold its real type, as for pandas' periods.
        metadata = dict(kind.metadata or {}) if isinstance(kind, pa.Field) else {}
        metadata.pop(b"PARQUET:field_id", None)  # those of two files would collide
        nullable = kind.nullable if isinstance(kind, pa.Field) else True
        fields.append(pa.field(name, array.type, nullable, metadata or None))
    return pa.table(arrays, schema=pa.schema(fields))


def _array(columns: list[Column], kind: ColumnType) -> pa.Array | pa.ChunkedArray:
    """One column's parts as one array."""
    if isinstance(kind, pa.Field):
        chunks = []
        for column in columns:
            assert isinstance(column, ArrowColumn)
            chunks += column.array.chunks
        return pa.chunked_array(chunks, kind.type)
    # Parquet has no place for a workbook's number format, so only each cell's value is kept.
    values = [plain(cell) for column in columns for cell in column.cells()]
    if kind is None:
        return _array_of_unknown_type(values)
    return pa.array(values, _ARROW_TYPES[kind])


def _array_of_unknown_type(values: list[Any]) -> pa.Array:
    """The values in the type that Arrow finds, or as text if that would change any of them."""
    try:
        array = pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError):
        return _array_of_text(values)
    is_storable = "struct<>" not in str(array.type)  # Parquet has no empty objects
    if is_storable and array.to_pylist() == values:
        return array
    return _array_of_text(values)


def _array_of_text(values: list[Any]) -> pa.Array:
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())
