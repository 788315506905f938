"""Reading a Parquet file, or a folder of them as Spark, Hive and Dask write it.

It needs the extra `tables`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.dataset as ds

from .arrow_columns import columns_of
from .columns import place_of
from .rows import Row, RowOptions, Rows
from .tables import ROWS_IN_BLOCK, Block, Table, chosen_place

_ROWS_OF_TEXT_AT_ONCE = 1024
# Spark's old timestamps would wrap in nanoseconds, Arrow's default: 9999-12-31 would be 1816.
_FORMAT = ds.ParquetFileFormat(read_options={"coerce_int96_timestamp_unit": "us"})


class Parquet:
    """The batches of one file or of a folder's files, under one `schema`."""

    def __init__(self, source: str, parts: list[Any], schema: pa.Schema) -> None:
        self.source = source
        self.schema = schema
        self._parts = parts

    @classmethod
    def of_file(cls, file: BinaryIO, source: str) -> "Parquet":
        """Open one file."""
        with _reading(source):
            part = _FORMAT.make_fragment(file)
            return cls(source, [part], part.physical_schema)

    @classmethod
    def of_folder(cls, folder: Path, files: list[Path]) -> "Parquet":
        """Open a folder's files. A subfolder such as year=2024 adds a column."""
        paths = [file.as_posix() for file in sorted(files, key=_numbers_in_order)]
        options = {"format": _FORMAT, "partition_base_dir": folder.as_posix()}
        with _reading(str(folder)):
            keys = _partition_keys(folder, files)
            partitioning = ds.partitioning(keys, flavor="hive")
            parts = list(ds.dataset(paths, partitioning=partitioning, **options).get_fragments())
            stored = [part.physical_schema for part in parts]
        try:
            # A dataset would otherwise have the first file's columns, and drop any others.
            schema = pa.unify_schemas(stored, promote_options="permissive")
        except pa.ArrowException as error:
            raise ValueError(
                f"The files in {folder} are not parts of one table ({error}). Give one of them."
            ) from None
        for key in keys:
            if key.name not in schema.names:
                schema = schema.append(key)
        return cls(str(folder), parts, schema)

    def count_rows(self) -> int:
        """The number of rows, which the footers give."""
        with _reading(self.source):
            return sum(part.metadata.num_rows for part in self._parts)

    def batches(self, most_rows: int, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with the named columns or all."""
        with _reading(self.source):
            for part in self._parts:
                for batch in part.to_batches(
                    self.schema, names, batch_size=most_rows, batch_readahead=0, use_threads=False
                ):
                    yield pa.Table.from_batches([batch])


class ParquetTable(Table):
    """The `Table` of Parquet, whose columns stay Arrow arrays."""

    def __init__(self, parquet: Parquet, options: RowOptions) -> None:
        self._parquet = parquet
        self.source = parquet.source
        self.unit = "row"
        self.names = parquet.schema.names
        self.types = list(parquet.schema)
        self.metadata = parquet.schema.metadata
        self.place = chosen_place(self.source, self.names, options)

    def __len__(self) -> int:
        return self._parquet.count_rows()

    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        for batch in self._parquet.batches(most_rows):
            yield Block(list(columns_of(batch)), len(batch))

    def whole(self) -> Block:
        batches = [self._parquet.schema.empty_table(), *self._parquet.batches(ROWS_IN_BLOCK)]
        table = pa.concat_tables(batches).combine_chunks()
        return Block(list(columns_of(table)), len(table))

    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        rows = _rows_of_cells(self._parquet, [self.names[place]])
        return ((number, cells[0]) for number, cells in enumerate(rows, 1))


def read_rows(parquet: Parquet, options: RowOptions) -> Rows:
    """The rows as records. If a column was asked for, no other is read."""
    names = parquet.schema.names
    wanted = None
    keys = names
    place = place_of(names, options.column) if options.column else None
    if options.column and place is not None:
        wanted = [names[place]]
        keys = [options.column]
    numbered = enumerate(_rows_of_cells(parquet, wanted), 1)
    rows = (Row(number, cells, keys) for number, cells in numbered)
    return Rows(parquet.source, rows, unit="row", field_names=names)


def _rows_of_cells(parquet: Parquet, names: list[str] | None) -> Iterator[list[Any]]:
    for batch in parquet.batches(_ROWS_OF_TEXT_AT_ONCE, names):
        yield from Block(list(columns_of(batch)), len(batch)).rows()


def _partition_keys(folder: Path, files: list[Path]) -> pa.Schema:
    """The columns that the subfolders name. One is of numbers only if no digit is lost by that."""
    values_of_key: dict[str, set[str]] = {}
    for file in files:
        for name in file.relative_to(folder).parent.parts:
            key, equals, value = name.partition("=")
            if equals:
                values_of_key.setdefault(key, set()).add(value)

    fields = []
    for key, values in values_of_key.items():
        values.discard("__HIVE_DEFAULT_PARTITION__")  # which stands for null
        are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value) for value in values)
        fields.append(pa.field(key, pa.int64() if are_numbers else pa.string()))
    return pa.schema(fields)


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
