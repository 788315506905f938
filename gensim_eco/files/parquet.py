"""Reading a Parquet file, or a folder of them as Spark, Hive and Dask write it.

It needs the extra `tables`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from .arrow_columns import columns_of
from .columns import place_of
from .rows import Row, RowOptions, Rows
from .tables import ROWS_IN_BLOCK, Block, Table, chosen_place

_ROWS_OF_TEXT_AT_ONCE = 1024
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class ParquetFile:
    """The rows of one file, in batches."""

    def __init__(self, file: BinaryIO, source: str) -> None:
        self.source = source
        with _reading(source):
            # Spark's old timestamps wrap in nanoseconds, Arrow's default: 9999 would be 1816.
            self._file = pq.ParquetFile(file, coerce_int96_timestamp_unit="us", pre_buffer=False)
        self.schema = self._file.schema_arrow
        self.row_count = self._file.metadata.num_rows

    def batches(self, most_rows: int, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with the named columns or all."""
        with _reading(self.source):
            # Arrow can't join row groups in one batch if they have nested categories.
            for group in range(self._file.num_row_groups):
                for batch in self._file.iter_batches(most_rows, [group], names):
                    yield pa.Table.from_batches([batch])


class ParquetFolder:
    """The rows of a folder's files, as if they were one. A subfolder year=2024 adds a column.

    `pyarrow.dataset` would drop any column that the first file lacks, and the zero of zip=0501.
    """

    def __init__(self, folder: Path, files: list[Path]) -> None:
        self.source = str(folder)
        self._keys_of_file = {
            file: _partition_keys(file.relative_to(folder))
            for file in sorted(files, key=_numbers_in_order)
        }
        self.row_count = 0
        schemas = []
        for file in self._keys_of_file:
            with file.open("rb") as stream:
                part = ParquetFile(stream, str(file))
            self.row_count += part.row_count
            schemas.append(part.schema)
        try:
            self.schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise ValueError(
                f"The files in {folder} are not parts of one table ({error}). Give one of them."
            ) from None
        for place, field in enumerate(self.schema):
            if any(field.name not in schema.names for schema in schemas):
                self.schema = self.schema.set(place, field.with_nullable(True))
        for field in _partition_fields(list(self._keys_of_file.values())):
            if field.name not in self.schema.names:
                self.schema = self.schema.append(field)

    def batches(self, most_rows: int, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with the named columns or all."""
        schema = pa.schema([self.schema.field(name) for name in names or self.schema.names])
        for file, keys in self._keys_of_file.items():
            with file.open("rb") as stream:
                part = ParquetFile(stream, str(file))
                stored = [name for name in schema.names if name in part.schema.names]
                # With no column at all, a batch would not tell how many rows it has.
                for batch in part.batches(most_rows, stored or part.schema.names[:1]):
                    arrays = [_array_in_part(batch, keys, field) for field in schema]
                    yield pa.table(arrays, schema=schema)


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

    def __len__(self) -> int:
        return self._parquet.row_count

    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        return map(_block, self._parquet.batches(most_rows))

    def whole(self) -> Block:
        batches = list(self._parquet.batches(ROWS_IN_BLOCK))
        table = pa.concat_tables(batches or [self._parquet.schema.empty_table()]).combine_chunks()
        return _block(table)

    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        return enumerate(_cells_of_column(self._parquet, place), 1)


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


def _cells_of_column(parquet: ParquetFile | ParquetFolder, place: int) -> Iterator[Any]:
    names = parquet.schema.names
    name = names[place]
    # Arrow finds a column by its name, which may be there twice, or be taken for a path: a.b
    wanted = None
    if names.count(name) == 1 and "." not in name:
        wanted = [name]
        place = 0
    for batch in parquet.batches(_ROWS_OF_TEXT_AT_ONCE, wanted):
        yield from columns_of(batch)[place].cells()


def _partition_keys(file: Path) -> dict[str, str | None]:
    """The values that the folders above a file give to its rows."""
    keys = {}
    for name in file.parent.parts:
        key, equals, value = name.partition("=")
        if equals:
            keys[unquote(key)] = None if value == _NULL_PARTITION else unquote(value)
    return keys


def _partition_fields(keys_of_files: list[dict[str, str | None]]) -> Iterator[pa.Field]:
    """A field for each key. It is of integers only if that changes no value's spelling."""
    names = dict.fromkeys(name for keys in keys_of_files for name in keys)
    for name in names:
        values = [keys.get(name) for keys in keys_of_files]
        are_integers = all(value is None or _PLAIN_INTEGER.fullmatch(value) for value in values)
        yield pa.field(name, pa.int64() if are_integers else pa.string())


def _array_in_part(batch: pa.Table, keys: dict[str, str | None], field: pa.Field) -> Any:
    """One of the folder's columns for a batch of one file, which may not store it."""
    if field.name in batch.column_names:
        array = batch[field.name]
    elif keys.get(field.name) is None:
        array = pa.nulls(len(batch), field.type)
    else:
        array = pa.repeat(keys[field.name], len(batch))
    return array.cast(field.type)


def _numbers_in_order(path: Path) -> str:
    """A key that sorts part.2 before part.10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), path.as_posix())


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{source} is not a whole Parquet file ({error}). Copy it again."
        ) from None
