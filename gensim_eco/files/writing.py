"""Writing rows so that no cell changes, as far as the format allows, and none is a formula."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .cells import as_json, as_text, is_blank, plain
from .formats import extra
from .sheet import Sheet

logger = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".parquet")
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")
# A number, a phone number whose spaces make it no sum, or a dash for "none".
_HARMLESS = re.compile(
    r"[-+][$€£]?[\d.,]+([ \xa0]\d{3}[\d.,]*)*([eE][-+]?\d+)?( ?[%€])?|\+\d+ [\d(][\d ()./-]*|[-+]+"
)


@dataclass
class Extended:
    """A sheet's rows with more cells, under the `added` names with these types."""

    sheet: Sheet
    added: Sequence[tuple[str, Any]]
    rows: Iterable[list[Any]]

    def write(self, path: Path) -> None:
        """Write the format that the suffix names."""
        suffix = path.suffix.lower()
        if suffix == ".xlsx":
            extra("xlsx").write(path, self._with_header())
        elif suffix == ".parquet":
            types = self.sheet.types + [kind for _, kind in self.added]
            metadata = self.sheet.schema and self.sheet.schema.metadata
            extra("parquet").write(path, self._keys(), types, self.rows, metadata)
        else:
            # Excel reads a CSV as UTF-8 only if it has a byte order mark.
            codec = "utf-8-sig" if suffix == ".csv" else "utf-8"
            with path.open("w", encoding=codec, errors="backslashreplace", newline="") as file:
                if suffix == ".json":
                    file.write("[")
                    for number, record in enumerate(self._records()):
                        file.write(f"{',' * bool(number)}\n{record}")
                    file.write("\n]\n")
                else:
                    end = "\r\n" if suffix == ".csv" else "\n"
                    file.writelines(line + end for line in self._lines(suffix))

    def show(self, write_line: Callable[[str], object]) -> None:
        """Give the lines of JSON Lines or TSV if the sheet was that, and otherwise of CSV."""
        has_tabs = self.sheet.separator == "\t" and len(self.sheet.names) > 1
        for line in self._lines(".jsonl" if self.sheet.is_json else ".tsv" if has_tabs else ".csv"):
            write_line(line)

    def _lines(self, suffix: str) -> Iterator[str]:
        if suffix == ".tsv":
            return _delimited(self._with_header(), "\t")
        if suffix == ".csv":
            return _delimited(self._with_header(), ";" if self.sheet.separator == ";" else ",")
        return self._records()

    def _header(self) -> list[Any]:
        own = self.sheet.names
        return own + _distinct([name for name, _ in self.added], map(as_text, own))

    def _with_header(self) -> Iterator[list[Any]]:
        return chain(self.sheet.titles, [self._header()], self.rows)

    def _keys(self) -> list[str]:
        """The header for a format of records, whose names must differ."""
        if titles := sum(not is_blank(cells) for cells in self.sheet.titles):
            logger.warning("Left out %d rows above the header: this format has no titles.", titles)
        names = list(map(as_text, self._header()))
        repeats = [at for at, name in enumerate(names) if name in names[:at]]
        for at, name in zip(repeats, _distinct([names[at] for at in repeats], names), strict=True):
            names[at] = name
        return names

    def _records(self) -> Iterator[str]:
        keys = self._keys()
        for cells in self.rows:
            yield as_json(dict(zip(keys, cells or [None] * len(keys), strict=True)))


def _distinct(wanted: list[str], taken: Iterable[str]) -> list[str]:
    """The names, numbered where they are in use. Spreadsheets and SQL ignore their case."""
    used, names = {name.strip().casefold() for name in taken}, []
    for name in wanted:
        options = chain([name], (f"{name}_{number}" for number in count(2)))
        names.append(next(option for option in options if option.strip().casefold() not in used))
        used.add(names[-1].strip().casefold())
    return names


def _delimited(rows: Iterable[list[Any]], separator: str) -> Iterator[str]:
    # `writerow` returns what `write` does. With CRLF as the ending, it quotes both CR and LF.
    writer, guarded = csv.writer(SimpleNamespace(write=str), delimiter=separator), 0
    for cells in rows:
        texts = list(map(as_text, cells))
        for at, text in enumerate(texts):
            if separator == ";" and isinstance(plain(cells[at]), float | Decimal):
                texts[at] = text.replace(".", ",")  # where Excel saves semicolons, it reads these
            elif _FORMULA.match(text) and not _HARMLESS.fullmatch(text.strip()):
                texts[at], guarded = f"'{text}", guarded + 1
        yield writer.writerow(texts).removesuffix("\r\n")
    if guarded:
        logger.warning(
            "Put ' before %d cells that a spreadsheet would run as formulas. "
            "A .xlsx, .jsonl or .parquet `output` keeps them as they are.",
            guarded,
        )
