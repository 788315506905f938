"""A `Column` that is an Arrow array, and its cells for the formats that are not Parquet.

Arrow prints the dates and times, as Python's own end in the year 9999 and at microseconds.
"""

import datetime
import json
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from .cells import IsoTime, is_filled
from .zoned_times import zoned_texts

_NANOSECONDS_IN_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_FRACTION_OF_SECOND = re.compile(r"\.(\d+)")


@dataclass
class ArrowColumn:
    """Arrow's `array`, with the `field` that describes it."""

    array: pa.ChunkedArray
    field: pa.Field

    def cells(self) -> list[Any]:
        """The cells as `files.cells` describes them."""
        return [cell for chunk in self.array.chunks for cell in _cells(chunk, self.field)]

    def take(self, rows: Sequence[int | None]) -> "ArrowColumn":
        """The cells in these rows, still as Arrow. None gives a null."""
        indices = pa.array(rows, pa.int64())
        kind = self.array.type
        if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
            # Arrow can't take rows from views.
            taken = self.array.cast(pa.large_binary()).take(indices).cast(kind)
            return ArrowColumn(taken, self.field)
        return ArrowColumn(self.array.take(indices), self.field)

    def filled(self) -> list[bool]:
        """For each cell, whether it holds anything."""
        kind = self.array.type
        if pa.types.is_primitive(kind):
            return [not is_null for is_null in self.array.is_null(nan_is_null=True).to_pylist()]
        return [is_filled(cell) for cell in self.cells()]


def columns_of(table: pa.Table) -> list[ArrowColumn]:
    """The table's columns. No data is copied."""
    return [ArrowColumn(table.column(place), field) for place, field in enumerate(table.schema)]


def table_of(columns: list[ArrowColumn]) -> pa.Table:
    """The reverse of `columns_of`."""
    schema = pa.schema([column.field for column in columns])
    return pa.table([column.array for column in columns], schema=schema)


def _cells(array: pa.Array, field: pa.Field) -> list[Any]:
    extension, parameters = _extension_of(field)
    array = getattr(array, "storage", array)
    kind = array.type

    if extension == "pandas.period":
        return _periods(array, json.loads(parameters)["freq"], field.name)
    if extension == "arrow.uuid":
        return [raw and str(uuid.UUID(bytes=raw)) for raw in array.to_pylist()]
    if pa.types.is_dictionary(kind):
        return _cells(array.dictionary_decode(), field.with_type(kind.value_type))
    if pa.types.is_duration(kind):
        return [_duration(count, kind.unit) for count in array.cast(pa.int64()).to_pylist()]
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind):
        return [text and _iso_time(text) for text in _printed_times(array)]
    if pa.types.is_float32(kind):
        # By way of its text, 0.1 stays 0.1 and does not become 0.10000000149.
        return array.cast(pa.string()).cast(pa.float64()).to_pylist()
    if pa.types.is_struct(kind):
        return _structs(array)
    if pa.types.is_map(kind):
        entry = pa.struct([kind.key_field, kind.item_field])
        maps = _lists(array.cast(pa.list_(entry)))
        return [entries and [tuple(entry.values()) for entry in entries] for entries in maps]
    if pa.types.is_nested(kind):
        return _lists(array)
    return array.to_pylist()


def _extension_of(field: pa.Field) -> tuple[str, bytes]:
    """The name and the parameters of an extension type. An unknown one has them as metadata."""
    kind = field.type
    if isinstance(kind, pa.ExtensionType):
        return kind.extension_name, kind.__arrow_ext_serialize__()
    if isinstance(kind, pa.BaseExtensionType):
        return kind.extension_name, b""
    metadata = field.metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode()
    return name, metadata.get(b"ARROW:extension:metadata", b"")


def _structs(array: pa.StructArray) -> list[dict[str, Any] | None]:
    cells_by_name = {
        field.name: _cells(child, field)
        for field, child in zip(array.type, array.flatten(), strict=True)
    }
    structs: list[dict[str, Any] | None] = []
    for row, is_valid in enumerate(array.is_valid().to_pylist()):
        if is_valid:
            structs.append({name: cells[row] for name, cells in cells_by_name.items()})
        else:
            structs.append(None)
    return structs


def _lists(array: pa.Array) -> list[list[Any] | None]:
    items = _cells(array.flatten(), array.type.value_field)
    lists: list[list[Any] | None] = []
    start = 0
    for length in array.value_lengths().to_pylist():
        if length is None:
            lists.append(None)
        else:
            lists.append(items[start : start + length])
            start += length
    return lists


def _printed_times(array: pa.Array) -> list[str | None]:
    """Each as text. Past the year 32767, that is "<value out of range: ...>" with the number."""
    if pa.types.is_timestamp(array.type) and array.type.tz:
        return zoned_texts(array)
    return array.cast(pa.string()).to_pylist()


def _iso_time(printed: str) -> IsoTime:
    """The same text with no fraction of a second, or with 6 or 9 digits of it, as it needs."""
    found = _FRACTION_OF_SECOND.search(printed)
    if found is None:
        return IsoTime(printed)
    fraction = found[1].rstrip("0")
    if fraction:
        digits = 6 if len(fraction) <= 6 else 9
        fraction = "." + fraction.ljust(digits, "0")
    return IsoTime(printed[: found.start()] + fraction + printed[found.end() :])


def _duration(count: int | None, unit: str) -> datetime.timedelta | str | None:
    """A timedelta if one holds it exactly, and otherwise text such as "1500 ns"."""
    if count is None:
        return None
    microseconds, rest = divmod(count * _NANOSECONDS_IN_UNIT[unit], 1000)
    days = microseconds // (86_400 * 10**6)
    if rest or abs(days) >= datetime.timedelta.max.days:
        return f"{count} {unit}"
    return datetime.timedelta(microseconds=microseconds)


def _periods(array: pa.Array, frequency: str, column: str) -> list[str | None]:
    """pandas stores a period such as 2024-01 as a count, which only it can spell."""
    try:
        from pandas import Period
    except ImportError:
        raise ImportError(
            f"The column {column!r} holds pandas' periods. To print them: pip install pandas. "
            "A .parquet `output` keeps them without it."
        ) from None
    counts = array.to_pylist()
    return [
        None if count is None else str(Period(ordinal=count, freq=frequency)) for count in counts
    ]
