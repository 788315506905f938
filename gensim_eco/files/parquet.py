"""Reading and writing Parquet. It needs the extra `tables`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from .cells import as_text, plain
from .columns import place_of
from .rows import Row, RowOptions, Rows

_ROWS_TO_READ, _ROWS_TO_WRITE = 1024, 65_536
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}


def read(file: BinaryIO, source: str, options: RowOptions, exact: bool) -> Rows:
    """The records. Unless they must be `exact`, only the column that was asked for is read."""
    with _whole(source):
        parquet = pq.ParquetFile(file)
    names = parquet.schema_arrow.names
    at = None if exact or not options.column else place_of(names, options.column)

    def rows() -> Iterator[list[Any]]:
        with _whole(source):
            for batch in parquet.iter_batches(_ROWS_TO_READ, columns=wanted):
                columns = (getattr(column, "storage", column) for column in batch.columns)
                yield from map(list, zip(*map(_cells, columns), strict=True))

    wanted, keys = (None, names) if at is None else ([names[at]], [options.column or ""])
    records = Rows(source, (Row(n, cells, keys) for n, cells in enumerate(rows(), 1)), "row")
    records.schema = parquet.schema_arrow
    return records


def write(
    path: Path, names: list[str], types: list[Any], rows: Iterable[list[Any]], metadata: Any
) -> None:
    """A type is Arrow's or Python's. With None the values tell, so all rows are held."""
    rows, size = iter(rows), None if any(kind is None for kind in types) else _ROWS_TO_WRITE

    def batch() -> pa.Table:
        padded = [cells or [None] * len(names) for cells in islice(rows, size)]
        columns = list(zip(*padded, strict=True)) or [()] * len(names)
        return pa.table(list(map(_array, columns, types)), names=names, metadata=metadata)

    table = batch()
    with pq.ParquetWriter(path, table.schema) as writer:
        while len(table):
            writer.write_table(table)
            table = batch()


@contextmanager
def _whole(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{source} is not a whole Parquet file ({error}). Copy it again."
        ) from None


def _array(cells: Sequence[Any], kind: Any) -> pa.Array:
    """A column whose values no one type holds unchanged is text."""
    values = list(map(plain, cells))
    if kind is not None:
        return pa.array(values, _TYPES.get(kind, kind))
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(values)
        if array.to_pylist() == values and "struct<>" not in str(array.type):
            return array
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _cells(column: Any) -> list[Any]:
    """A float32 keeps its few digits: 0.1, and not 0.10000000149."""
    is_short = column.type == pa.float32()
    return (column.cast(pa.string()).cast(pa.float64()) if is_short else column).to_pylist()
