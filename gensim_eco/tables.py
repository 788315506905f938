"""Tables of rows at the precisions that an export offers."""

from __future__ import annotations

import mmap
from dataclasses import dataclass

import numpy as np

from ._kernels.words import TableView
from .store.storage import Store

DTYPES = ("float32", "float16", "int8")
_ROWS_AT_A_TIME = 4096
_BYTES_MAPPED = 64 << 20


def row_ranges(count: int, first: int = 0) -> list[slice]:
    """Pieces of a table, small enough that their temporary copies don't matter."""
    return [slice(start, start + _ROWS_AT_A_TIME) for start in range(first, count, _ROWS_AT_A_TIME)]


def check_dtype(dtype: str | None) -> None:
    """Refuse a precision that an export does not offer."""
    if dtype not in (None, *DTYPES):
        raise ValueError(f"dtype is {dtype!r}. Choose from {', '.join(DTYPES)}.")


def check_finite(table: np.ndarray) -> None:
    """Refuse to store NaN or infinity."""
    if table.size and not np.isfinite([table.min(), table.max()]).all():
        raise ValueError(
            "The model holds NaN or infinite values, so it was not saved. "
            "If training diverged, train again with a lower alpha."
        )


@dataclass(frozen=True)
class Table:
    """Floats, or int8 values with a scale for each row."""

    values: np.ndarray
    scales: np.ndarray | None = None

    @classmethod
    def read(cls, store: Store, name: str, rows: int, width: int) -> Table:
        """The checked table of this name in an export."""
        values = store.table(name, DTYPES, rows, width)
        quantised = values.dtype == np.int8
        return cls(values, store.table(f"{name}.scales", "float32", rows) if quantised else None)

    def named(self, name: str) -> dict[str, np.ndarray]:
        """The arrays to store."""
        for array in (self.values, self.scales):
            if array is not None and array.dtype != np.int8:
                check_finite(array)
        scales = {} if self.scales is None else {f"{name}.scales": self.scales}
        return {name: self.values, **scales}

    def view(self) -> TableView:
        """The kernel's view."""
        return TableView(self.values, self.scales)

    def map_start(self) -> None:
        """Touch the first pages. Those of a file cost more to map, one by one, than to encode."""
        rows = _BYTES_MAPPED // max(self.values[:1].nbytes, 1)
        step = max(mmap.PAGESIZE // max(self.values[:1].nbytes, 1), 1)
        self.values[:rows:step, :1].sum()

    def decode(self, index: int | slice | np.ndarray = slice(None)) -> np.ndarray:
        """Some rows as float32."""
        rows = self.values[index].astype(np.float32)
        if self.scales is not None:
            rows *= self.scales[index][..., np.newaxis]
        return rows

    def astype(self, dtype: str | None) -> Table:
        """The table at another precision, or itself if it has that one."""
        if dtype is None or dtype == self.values.dtype.name:
            return self
        check_dtype(dtype)
        values = np.empty(self.values.shape, dtype)
        scales = np.empty(len(values), np.float32) if dtype == "int8" else None
        for piece in row_ranges(len(values)):
            rows = self.decode(piece)
            check_finite(rows)
            largest = np.abs(rows).max(axis=1)
            if scales is not None:
                scales[piece] = np.maximum(largest / 127, np.finfo(np.float32).tiny)
                rows = np.rint(rows / scales[piece, np.newaxis])
            elif largest.max() > np.finfo(dtype).max:
                raise ValueError(f"The vectors are too large for {dtype}. Use float32 or int8.")
            values[piece] = rows
        return Table(values, scales)
