"""Opening a file of rows, whatever its format."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..paths import PathLike
from .kinds import PARQUET, XLSX, Kind
from .rows import RowOptions, Rows
from .text import decoded, kind_in, name_of, open_bytes, seekable
from .text_rows import RowReader

BINARY_FORMATS = {XLSX: "xlsx", PARQUET: "parquet"}
FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")


def suffix_of(path: PathLike) -> str:
    """The suffix in lower case, without that of any compression."""
    return Path(_COMPRESSED.sub("", Path(path).name.lower())).suffix


def extra(format: str) -> ModuleType:
    """The module for "xlsx" or "parquet"."""
    try:
        return import_module(f".{format}", __package__)
    except ImportError:
        raise ImportError(f"A .{format} file needs: pip install 'spacy-eco[tables]'.") from None


@contextmanager
def open_rows(
    path: PathLike, options: RowOptions, format: str | None = None, exact: bool = False
) -> Iterator[Rows]:
    """The rows of a workbook, of Parquet, or of a text in this `format`, as `RowReader` has it."""
    with open_bytes(path) as data:
        if kind_in(data, path) in BINARY_FORMATS:
            with binary_rows(data, path, options, exact) as rows:
                yield rows
        else:
            with decoded(data, path, options.encoding) as stream:
                yield RowReader(stream, name_of(path), format, options, exact=exact)


@contextmanager
def binary_rows(
    data: io.BufferedReader, path: PathLike, options: RowOptions, exact: bool = False
) -> Iterator[Rows]:
    """The rows of a workbook or of Parquet that is open already."""
    reader = extra(BINARY_FORMATS[kind_in(data, path) or XLSX])
    with seekable(data, path) as file:
        yield reader.read(file, name_of(path), options, exact)


def is_table(file: Path, kind: Kind) -> bool:
    """Whether `open_rows` reads a file of this kind, although it is not text."""
    return kind in BINARY_FORMATS
