"""Matrices at the precisions that an export offers, with a row for each word, n-gram or term."""

from __future__ import annotations

import mmap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ._kernels.words import TableView
from .store.storage import Store

DTYPES = ("float32", "float16", "int8")
# The shipped models have coarser rows too: two values of 4 bits in each uint8.
INT4 = "uint8"
_INT4_LIMIT = 7.5
_INT4_STEP = 0.335  # times a row's root mean square: the least error for normal values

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
    """Floats, or integers with a scale by which to multiply each row."""

    values: np.ndarray
    scales: np.ndarray | None = None

    @classmethod
    def read(
        cls, store: Store, name: str, rows: int | None, width: int, dtypes: Sequence[str] = DTYPES
    ) -> Table:
        """The checked table of this name in a store."""
        values = store.table(name, dtypes, rows, None)
        scales = None
        if np.issubdtype(values.dtype, np.integer):
            scales = store.table(f"{name}.scales", "float32", len(values))
        table = cls(values, scales)
        if table.width != width:
            raise store.damaged(f"table {name!r} is {table.width} wide, not {width}")
        return table

    @classmethod
    def of_int4(cls, rows: np.ndarray) -> Table:
        """Rows of an even width at half the size of int8. Each keeps a cosine of about 0.994."""
        check_finite(rows)
        scales = _INT4_STEP * np.sqrt(np.square(rows).mean(axis=1))
        scales = np.maximum(scales, np.finfo(np.float32).tiny).astype(np.float32)
        steps = np.clip(rows / scales[:, np.newaxis], -_INT4_LIMIT, _INT4_LIMIT)
        low, high = np.split(np.rint(steps + _INT4_LIMIT).astype(np.uint8), 2, axis=1)
        return cls(low | high << 4, scales)

    @property
    def width(self) -> int:
        """The number of columns."""
        stored = self.values.shape[1]
        return 2 * stored if self.values.dtype == INT4 else stored

    def named(self, name: str) -> dict[str, np.ndarray]:
        """The arrays to store, refused if they hold NaN or infinity."""
        if self.scales is None:
            check_finite(self.values)
            return {name: self.values}
        check_finite(self.scales)
        return {name: self.values, f"{name}.scales": self.scales}

    def view(self) -> TableView:
        """The kernel's view."""
        return TableView(self.values, self.scales)

    def map_start(self) -> None:
        """Touch the first pages. Those of a file cost more to map, one by one, than to encode."""
        row_bytes = max(self.values[:1].nbytes, 1)
        rows = _BYTES_MAPPED // row_bytes
        rows_in_a_page = max(mmap.PAGESIZE // row_bytes, 1)
        self.values[:rows:rows_in_a_page, :1].sum()

    def decode(self, index: int | slice | np.ndarray = slice(None)) -> np.ndarray:
        """Some rows as float32."""
        stored = self.values[index]
        if stored.dtype == INT4:
            rows = np.concatenate([stored & 15, stored >> 4], axis=-1).astype(np.float32)
            rows -= _INT4_LIMIT
        else:
            rows = stored.astype(np.float32)
        if self.scales is not None:
            rows *= self.scales[index][..., np.newaxis]
        return rows

    def astype(self, dtype: str | None) -> Table:
        """The table at one of `DTYPES`, or itself if it has that one."""
        if dtype is None or dtype == self.values.dtype.name:
            return self
        check_dtype(dtype)
        values = np.empty((len(self.values), self.width), dtype)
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


def places_among(keys: Sequence[object], wanted: Sequence[object]) -> np.ndarray:
    """Where each of `wanted` is in `keys`, or -1."""
    if keys == wanted:
        return np.arange(len(keys), dtype=np.int32)
    place_of = {key: place for place, key in enumerate(keys)}
    return np.fromiter((place_of.get(key, -1) for key in wanted), np.int32, len(wanted))
