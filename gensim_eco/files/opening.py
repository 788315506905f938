"""Opening a user's file as rows or as a whole table, with the reader that its format needs.

The readers of workbooks and Parquet are imported late, since their libraries are an extra.
"""

import io
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import cast

from ..paths import PathLike, as_path
from . import formats
from .delimited import read_delimited
from .folders import check_exists, list_files
from .json_rows import read_json
from .lines import read_lines
from .row_table import RowTable
from .rows import RowOptions, Rows
from .streams import name_of, open_bytes, seekable
from .tables import Table
from .text import decoded, has_byte_order_mark


@contextmanager
def open_rows(path: PathLike, options: RowOptions, expected: str | None = None) -> Iterator[Rows]:
    """The rows that hold anything, for a reader that takes some cells and keeps no others.

    `expected` is what a text is: "delimited", "bars", "tsv", "csv", "jsonl", or None for any.
    """
    with open_bytes(path) as data, rows_in(data, path, options, expected) as rows:
        yield rows


@contextmanager
def rows_in(
    data: io.BufferedReader,
    path: PathLike,
    options: RowOptions,
    expected: str | None = None,
    exact: bool = False,
) -> Iterator[Rows]:
    """`open_rows`, for a file whose bytes are open already.

    `exact` keeps blank rows, the spaces and line endings in cells, the digits of JSON's numbers,
    and the types and formats of a workbook's cells.
    """
    format = formats.binary_table_format(path, data.peek())
    formats.check_installed(format)
    source = name_of(path)
    if format == "parquet":
        from . import parquet
        from .parquet_file import ParquetFile

        with seekable(data, path) as file:
            yield parquet.read_rows(ParquetFile(file, source), options)
    elif format == "xlsx":
        from . import xlsx

        with seekable(data, path) as file:
            yield xlsx.read_rows(file, source, options, exact)
    else:
        with decoded(data, path, options.encoding) as stream:
            if exact:
                cast(io.TextIOWrapper, stream).reconfigure(newline="")
            lines = read_lines(stream, source)
            if formats.holds_json(expected, lines.sample):
                yield read_json(lines, options, exact)
            else:
                yield read_delimited(lines, expected, options, exact)


@contextmanager
def open_table(path: PathLike, options: RowOptions) -> Iterator[Table]:
    """A table, a plain list or a folder of Parquet files, with every cell as it is."""
    check_exists(path, "Give a table, a list of names, or - for stdin")
    if as_path(path).is_dir():
        yield _table_of_folder(as_path(path), options)
        return

    with ExitStack() as stack:
        data = stack.enter_context(open_bytes(path))
        start = data.peek()
        format = formats.binary_table_format(path, start)
        if format == "parquet":
            formats.check_installed("parquet")
            from .parquet import ParquetTable
            from .parquet_file import ParquetFile

            file = stack.enter_context(seekable(data, path))
            yield ParquetTable(ParquetFile(file, name_of(path)), options)
        else:
            with rows_in(data, path, options, formats.expected_rows(path), exact=True) as rows:
                table = stack.enter_context(closing(RowTable(rows, options)))
            table.obeys_encoding = format is None and not has_byte_order_mark(start)
            yield table


def _parquet_parts(folder: Path) -> list[Path]:
    """The Parquet files below a folder. Hive's have no suffix."""
    if not any(folder.iterdir()):
        return []
    parts = []
    for file in list_files(folder):
        # Writers keep their logs and unfinished files under such names.
        if any(name.startswith("_") for name in file.relative_to(folder).parts):
            continue
        with file.open("rb") as stream:
            format = formats.binary_table_format(file, stream.peek())
        # A part that is damaged must be reported, and not left out.
        if "parquet" in (format, formats.named_format(file)):
            parts.append(file)
    return parts


def _table_of_folder(folder: Path, options: RowOptions) -> Table:
    # Such a folder also holds rows that were deleted or replaced, and only its log tells which.
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise ValueError(
            f"{folder} is a Delta or Iceberg table. Write its current rows as plain Parquet first."
        )
    parts = _parquet_parts(folder)
    if not parts:
        raise IsADirectoryError(
            f"{folder} is a folder without Parquet files. Give a table, or a list of names."
        )
    formats.check_installed("parquet")
    from .parquet import ParquetTable
    from .parquet_folder import ParquetFolder

    return ParquetTable(ParquetFolder(folder, parts), options)
