"""Reading a folder of Parquet files as one table, as Spark, Hive and Dask write it.

It needs the extra `tables`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from .arrow_columns import ArrowColumn, table_of
from .parquet_file import ParquetFile
from .tables import ROWS_IN_BLOCK

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class ParquetFolder:
    """The rows of a folder's files, as if they were one. A subfolder year=2024 adds a column.

    `pyarrow.dataset` would drop any column that the first file lacks, and the zero of zip=0501.

    The files may differ in a column's type, and `schema` has the widest. A batch keeps the types
    of its own file, so that 1001 is not printed as 1001.0, unless `unify_types` was called.
    """

    def __init__(self, folder: Path, files: list[Path]) -> None:
        self.source = str(folder)
        self._keys_of_file = {
            file: _partition_keys(file.relative_to(folder))
            for file in sorted(files, key=_numbers_in_order)
        }
        self.row_count = 0
        self._is_unified = False
        self._schema_of_file = {}
        for file in self._keys_of_file:
            with file.open("rb") as stream:
                part = ParquetFile(stream, str(file))
            self.row_count += part.row_count
            self._schema_of_file[file] = part.schema

        self.schema = _common_schema(self._schema_of_file)
        schemas = self._schema_of_file.values()
        for place, field in enumerate(self.schema):
            if any(field.name not in schema.names for schema in schemas):
                self.schema = self.schema.set(place, field.with_nullable(True))
        for field in _partition_fields(list(self._keys_of_file.values())):
            if field.name not in self.schema.names:
                self.schema = self.schema.append(field)

    def batches(self, most_rows: int, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with the named columns or all."""
        fields = [self.schema.field(name) for name in names or self.schema.names]
        for file in self._keys_of_file:
            yield from self._batches_of_file(file, most_rows, fields)

    def unify_types(self) -> None:
        """Give all batches the types of `schema`. A value that would change is refused at once."""
        self._is_unified = True
        for file, schema in self._schema_of_file.items():
            for stored in schema:
                field = self.schema.field(stored.name)
                if stored.type != field.type:
                    for _ in self._batches_of_file(file, ROWS_IN_BLOCK, [field]):
                        pass  # reading a batch converts it

    def _batches_of_file(
        self, file: Path, most_rows: int, fields: list[pa.Field]
    ) -> Iterator[pa.Table]:
        with file.open("rb") as stream:
            part = ParquetFile(stream, str(file))
            stored = [field.name for field in fields if field.name in part.schema.names]
            # With no column at all, a batch would not tell how many rows it has.
            for batch in part.batches(most_rows, stored or part.schema.names[:1]):
                yield table_of([self._column(file, batch, field) for field in fields])

    def _column(self, file: Path, batch: pa.Table, field: pa.Field) -> ArrowColumn:
        """One of the folder's columns for a batch of one file, which may not store it."""
        if field.name not in batch.column_names:
            key = self._keys_of_file[file].get(field.name)
            if key is None:
                array = pa.nulls(len(batch), field.type)
            else:
                array = pa.repeat(key, len(batch)).cast(field.type)
            return ArrowColumn(pa.chunked_array([array]), field)
        if self._is_unified:
            return ArrowColumn(_converted(batch[field.name], field, file), field)
        return ArrowColumn(batch[field.name], batch.field(field.name))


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


def _common_schema(schema_of_file: dict[Path, pa.Schema]) -> pa.Schema:
    """The columns of all files, each in the widest of its types."""
    common = next(iter(schema_of_file.values()))
    for file, schema in schema_of_file.items():
        try:
            common = pa.unify_schemas([common, schema], promote_options="permissive")
        except pa.ArrowException as error:
            # Arrow's message names the column and its two types.
            raise ValueError(
                f"{file} and the files before it are not parts of one table ({error}). "
                "Give one of them, or write them again with the same types."
            ) from None
    return common


def _converted(array: pa.ChunkedArray, field: pa.Field, file: Path) -> pa.ChunkedArray:
    """A file's column in the type that the whole folder has for it, with the same values."""
    refusal = ValueError(
        f"{file} has the column {field.name!r} as {array.type}, and other files need "
        f"{field.type}, which can't hold its values. Write the files again with one type, or "
        "give a .csv, .jsonl or .xlsx `output`, which needs none."
    )
    # Arrow would round these without a word.
    if pa.types.is_decimal(array.type) and pa.types.is_floating(field.type):
        raise refusal
    try:
        return array.cast(field.type)
    except pa.ArrowException:
        raise refusal from None


def _numbers_in_order(path: Path) -> str:
    """A key that sorts part.2 before part.10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), path.as_posix())
