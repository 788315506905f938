"""The index of a pandas DataFrame that Parquet holds in its metadata, and not as a column.

pandas writes an index that counts in even steps as its start, stop and step. One with a name is
the user's data, such as ids, so it is made the column that any other index would have been.
"""

import json
from typing import Any, NamedTuple

import pyarrow as pa

_NAME_IF_TAKEN = "__index_level_0__"  # as pandas has it


class RangeIndex(NamedTuple):
    """A named index, and its value in each row."""

    name: Any
    values: range


def named_range_index(schema: pa.Schema) -> RangeIndex | None:
    """The index, if the schema's metadata holds one with a name."""
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        # An index that is stored as a column is listed by that column's name.
        if isinstance(index, dict) and index.get("name") is not None:
            return RangeIndex(index["name"], range(index["start"], index["stop"], index["step"]))
    return None


def with_index_column(schema: pa.Schema, index: RangeIndex) -> pa.Schema:
    """The schema with the index as its last column, which pandas reads as the index again."""
    name = str(index.name)
    if name in schema.names:
        name = _NAME_IF_TAKEN

    description = schema.pandas_metadata
    description["index_columns"] = [name]
    description["columns"].append(
        {
            "name": index.name,
            "field_name": name,
            "pandas_type": "int64",
            "numpy_type": "int64",
            "metadata": None,
        }
    )
    metadata = schema.metadata | {b"pandas": json.dumps(description).encode()}
    return schema.append(pa.field(name, pa.int64())).with_metadata(metadata)
