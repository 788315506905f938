"""Making room for the categories of a column that is stored in several pieces.

Arrow stores a column of categories as their list, and an index into it for each row. pandas gives
that index as few bits as it can. Each file or row group has its own list, so together they may
have more categories than the index can count.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

_WIDE_INDEX = pa.int32()


def widened(kind: pa.DataType) -> pa.DataType:
    """The same type with a wide index for its categories, also inside lists, structs and maps."""
    if pa.types.is_dictionary(kind) and kind.index_type.bit_width < _WIDE_INDEX.bit_width:
        return pa.dictionary(_WIDE_INDEX, kind.value_type, kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct([widened_field(field) for field in kind])
    if pa.types.is_map(kind):
        keys = widened_field(kind.key_field)
        return pa.map_(keys, widened_field(kind.item_field), kind.keys_sorted)
    if pa.types.is_list(kind):
        return pa.list_(widened_field(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(widened_field(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(widened_field(kind.value_field), kind.list_size)
    return kind


def widened_field(field: pa.Field) -> pa.Field:
    """The field with its type `widened`."""
    return field.with_type(widened(field.type))


def overflows(pieces: Iterable[pa.Array]) -> bool:
    """Whether the pieces of a column together have more categories than an index can count."""
    categories: set[Any] = set()
    for piece in pieces:
        for array in _arrays_of_categories(piece):
            categories.update(array.dictionary.to_pylist())
            largest_index = 2 ** (array.type.index_type.bit_width - 1) - 1
            if len(categories) > largest_index:
                return True
    return False


def _arrays_of_categories(array: pa.Array) -> Iterator[pa.DictionaryArray]:
    if pa.types.is_dictionary(array.type):
        yield array
    elif pa.types.is_struct(array.type):
        for child in array.flatten():
            yield from _arrays_of_categories(child)
    elif pa.types.is_nested(array.type):
        yield from _arrays_of_categories(array.values)
