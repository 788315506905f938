"""Writing a table with added columns, so that no cell changes, as far as the format allows."""

import csv
import datetime
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TextIO

from .cells import as_json, as_text, is_blank, plain
from .formats import JSON_FORMATS, named_format
from .tables import Block, ColumnType, Table

logger = logging.getLogger(__name__)

_FORMULA_START = re.compile(r"\s*[-=+@－＝＋＠]")
_NO_FORMULA = re.compile(
    r"""
    [-+][$€£]?[\d.,]+([ \xa0]\d{3}[\d.,]*)*([eE][-+]?\d+)?([ ]?[%€])?  # a number or an amount
    | \+\d+[ ][\d(][\d ()./-]*  # a phone number, whose spaces make it no sum
    | [-+]+  # a dash for "none"
    """,
    re.VERBOSE,
)


class Added(NamedTuple):
    """The name of an added column, and its type."""

    name: str
    type: ColumnType


@dataclass
class ExtendedTable:
    """What a job makes of a table: blocks with the table's columns, and then the `added` ones."""

    table: Table
    added: Sequence[Added]
    blocks: Iterable[Block]

    def write(self, path: Path) -> None:
        """Write the format that the suffix names."""
        format = named_format(path)
        if format == "xlsx":
            from .xlsx_writing import write_workbook

            write_workbook(path, self._rows_with_header())
        elif format == "parquet":
            from .parquet_writing import write_parquet

            write_parquet(path, self._keys(), self._types(), self.blocks, self.table.metadata)
        else:
            # Excel reads a CSV as UTF-8 only if it has a byte order mark.
            codec = "utf-8-sig" if format == "csv" else "utf-8"
            with path.open("w", encoding=codec, errors="backslashreplace", newline="") as file:
                self._write_text(file, format)

    def show(self, write_line: Callable[[str], object]) -> None:
        """Give the lines of JSON Lines or TSV if the table was that, and otherwise of CSV."""
        if self.table.is_json:
            format = "jsonl"
        elif self.table.separator == "\t" and len(self.table.names) > 1:
            format = "tsv"
        else:
            format = "csv"
        for line in self._lines(format):
            write_line(line)

    def _write_text(self, file: TextIO, format: str | None) -> None:
        lines = self._lines(format)
        if format == "json":
            file.write("[")
            separator = "\n"
            for record in lines:
                file.write(separator + record)
                separator = ",\n"
            file.write("\n]\n")
        else:
            ending = "\r\n" if format == "csv" else "\n"
            file.writelines(line + ending for line in lines)

    def _lines(self, format: str | None) -> Iterator[str]:
        if format in JSON_FORMATS:
            return self._records()
        if format == "tsv":
            return _delimited_lines(self._rows_with_header(), "\t")
        separator = ";" if self.table.separator == ";" else ","
        return _delimited_lines(self._rows_with_header(), separator)

    def _header(self) -> list[Any]:
        taken = [as_text(name) for name in self.table.names]
        return self.table.names + free_names([column.name for column in self.added], taken)

    def _types(self) -> list[ColumnType]:
        types = list(self.table.types)
        for column in self.added:
            # A column of another table has gaps here, even if it had none there.
            is_arrow_field = hasattr(column.type, "with_nullable")
            types.append(column.type.with_nullable(True) if is_arrow_field else column.type)
        return types

    def _rows_with_header(self) -> Iterator[list[Any]]:
        yield from self.table.titles
        yield self._header()
        for block in self.blocks:
            yield from block.rows()

    def _keys(self) -> list[str]:
        """The header for a format of records, whose names must differ."""
        titles = [cells for cells in self.table.titles if not is_blank(cells)]
        if titles:
            message = "Left out %d rows above the header: this format has no titles."
            logger.warning(message, len(titles))
        names = [as_text(name) for name in self._header()]
        for place, name in enumerate(names):
            if name in names[:place]:
                names[place] = free_names([name], names)[0]
        return names

    def _records(self) -> Iterator[str]:
        keys = self._keys()
        for block in self.blocks:
            for cells in block.rows():
                yield as_json(dict(zip(keys, cells or [None] * len(keys), strict=True)))


def free_names(wanted: list[str], taken: list[str]) -> list[str]:
    """The names, numbered where they are in use. Spreadsheets and SQL ignore their case."""
    used = {name.strip().casefold() for name in taken}
    names = []
    for name in wanted:
        free_name = name
        number = 1
        while free_name.strip().casefold() in used:
            number += 1
            free_name = f"{name}_{number}"
        used.add(free_name.strip().casefold())
        names.append(free_name)
    return names


def _may_run_as_formula(cell: Any, text: str) -> bool:
    if not _FORMULA_START.match(text):
        return False
    # The minus of a duration is a sign, like that of a number.
    is_duration = isinstance(plain(cell), datetime.timedelta)
    return not is_duration and not _NO_FORMULA.fullmatch(text.strip())


def _delimited_lines(rows: Iterable[list[Any]], separator: str) -> Iterator[str]:
    """Each row as a line without its ending. No cell of it is a formula to a spreadsheet."""
    # `writerow` returns what `write` does. With CRLF as the ending, it quotes both CR and LF.
    writer = csv.writer(SimpleNamespace(write=str), delimiter=separator)
    guarded = 0
    for cells in rows:
        texts = []
        for cell in cells:
            text = as_text(cell)
            if separator == ";" and isinstance(plain(cell), float | Decimal):
                text = text.replace(".", ",")  # where Excel saves semicolons, it reads these
            elif _may_run_as_formula(cell, text):
                text = f"'{text}"
                guarded += 1
            texts.append(text)
        yield writer.writerow(texts).removesuffix("\r\n")
    if guarded:
        logger.warning(
            "Put ' before %d cells that a spreadsheet would run as formulas. "
            "A .xlsx, .jsonl or .parquet `output` keeps them as they are.",
            guarded,
        )
