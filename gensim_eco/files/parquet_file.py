"""Reading one Parquet file in batches of rows. It needs the extra `tables`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from .pandas_index import named_range_index, with_index_column


class ParquetFile:
    """The rows of one file, in batches."""

    def __init__(self, file: BinaryIO, source: str) -> None:
        self.source = source
        with _reading(source):
            # Spark's old timestamps wrap in nanoseconds, Arrow's default: 9999 would be 1816.
            self._file = pq.ParquetFile(file, coerce_int96_timestamp_unit="us", pre_buffer=False)
        self.schema = self._file.schema_arrow
        self.row_count = self._file.metadata.num_rows

        # The values of a last column that pandas left in the metadata.
        self._index_values = None
        index = named_range_index(self.schema)
        if index and len(index.values) == self.row_count:
            self._index_values = index.values
            self.schema = with_index_column(self.schema, index)

    def batches(self, most_rows: int, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with the named columns or all."""
        if self._index_values is None or (names and self.schema.names[-1] not in names):
            yield from self._stored_batches(most_rows, names)
            return
        start = 0
        for batch in self._stored_batches(most_rows, None):
            index = pa.array(self._index_values[start : start + len(batch)], pa.int64())
            start += len(batch)
            batch = batch.append_column(self.schema.field(-1), index)
            yield batch.select(names) if names else batch

    def _stored_batches(self, most_rows: int, names: list[str] | None) -> Iterator[pa.Table]:
        with _reading(self.source):
            # Arrow can't join row groups in one batch if they have nested categories.
            for group in range(self._file.num_row_groups):
                for batch in self._file.iter_batches(most_rows, [group], names):
                    yield pa.Table.from_batches([batch])


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{source} is not a whole Parquet file ({error}). Copy it again."
        ) from None
