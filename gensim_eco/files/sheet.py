"""A user's table or plain list with every cell as it was, and its column of names."""

import logging
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..paths import PathLike, as_path
from .cells import ABSENT, as_text, is_blank
from .columns import ROWS_ABOVE_HEADER, place_of, places_named
from .formats import FORMAT_OF_SUFFIX, open_rows, suffix_of
from .rows import Row, RowOptions, Rows
from .text import check_exists

logger = logging.getLogger(__name__)

_ROWS_AT_ONCE, _BYTES_IN_MEMORY = 1024, 1 << 25


class Sheet:
    """Gives each row's cells, and none for a blank line.

    The file is read at once into a temporary one, so a bad row is found before any work, and
    every column is known although the rows are not held. `names` is the header, `titles` the rows
    above it, and `at` the place of the column that `options` ask for.
    """

    def __init__(self, path: PathLike, options: RowOptions) -> None:
        if as_path(path).is_dir():
            raise IsADirectoryError(f"{path} is a folder. Give a table, or a list of names.")
        check_exists(path, "Give a table, a list of names, or - for stdin")
        self.names: list[Any] = []
        self.titles: list[list[Any]] = []
        self._length = self.at = 0
        self._kept = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._kept.close)
        with open_rows(path, options, FORMAT_OF_SUFFIX.get(suffix_of(path), "list"), True) as rows:
            self.source, self.schema, self.is_list = rows.source, rows.schema, rows.is_list
            self.separator, self.is_json = rows.separator, rows.is_json
            cells = self._read(rows, options)
            while batch := list(islice(cells, _ROWS_AT_ONCE)):
                pickle.dump(batch, self._kept)
                self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[list[Any]]:
        lacking, place = ABSENT if self.is_json else None, 0
        for _ in range(0, len(self), _ROWS_AT_ONCE):
            self._kept.seek(place)
            batch, place = pickle.load(self._kept), self._kept.tell()
            for cells in batch:
                yield cells and cells + [lacking] * (len(self.names) - len(cells))

    def text(self, cells: list[Any]) -> str:
        """A row's name. A list of tokens is joined."""
        cell = cells[self.at] if cells else None
        return " ".join(cell) if isinstance(cell, list) else as_text(cell)

    @property
    def types(self) -> list[Any]:
        """Each column's type, or None where its cells may differ."""
        return (
            self.schema.types
            if self.schema
            else [str if self.separator else None] * len(self.names)
        )

    def _read(self, reader: Rows, options: RowOptions) -> Iterator[list[Any]]:
        rows, top = iter(reader), list[Row]()
        for row in rows:
            top.append(row)
            if not is_blank(row.cells) or row.keys is not None:
                break
        if not (reader.schema or (top and top[-1].keys) or any(not is_blank(r.cells) for r in top)):
            raise ValueError(f"{self.source} is empty. Give a table, or a list of names.")
        are_records = reader.schema or top[-1].keys is not None
        return (self._records if are_records else self._table)(reader, chain(top, rows), options)

    def _records(
        self, reader: Rows, rows: Iterator[Row], options: RowOptions
    ) -> Iterator[list[Any]]:
        """Objects, which need not have the same fields."""
        self.names = list(reader.schema.names) if reader.schema else []
        known = set(self.names)
        for line, cells, keys in rows:
            if keys is None:
                raise reader.error(line, "lists and objects are mixed. Write one kind")
            if keys != self.names:
                self.names += [key for key in keys if key not in known]
                known.update(keys)
                record = dict(zip(keys, cells, strict=True))
                cells = [record.get(name, ABSENT) for name in self.names]
            at = place_of(self.names, options.column) if options.column else 0
            if at is not None and (options.column or len(cells) == 1):
                reader.text(line, cells[at])
            yield cells or [ABSENT]
        self.at = _chosen(reader, self.names, options)

    def _table(self, reader: Rows, rows: Iterator[Row], options: RowOptions) -> Iterator[list[Any]]:
        header = None
        if options.column and not reader.is_list:
            above, header, rows = reader.header(rows, options)
            self.titles = [row.cells for row in above]
            if header and not all(map(is_blank, self.titles)):
                message = "%s: took line %d for the header, and what is above it for titles."
                logger.warning(message, self.source, header.line)
        top = list(islice(rows, ROWS_ABOVE_HEADER))
        widest = header or max(top, key=lambda row: sum(not is_blank([c]) for c in row.cells))
        names = [as_text(cell) for cell in widest.cells]
        self.at = 0 if reader.is_list else _chosen(reader, names, options)
        if not (options.column or reader.is_list) and options.header:
            logger.warning(
                "%s: took %.40r for a name. If it is a header, give it as `%s`.",
                self.source,
                next(as_text(r.cells[self.at]) for r in top if not is_blank(r.cells)),
                options.argument,
            )
        width, longer, is_ragged = len(names), 0, False
        for line, cells, keys in chain(top, rows):
            if keys is not None:
                raise reader.error(line, "lists and objects are mixed. Write one kind")
            if reader.separator and len(names) == 1 and len(cells) > 1:
                cells = [reader.separator.join(cells)]
            reader.check_width(Row(line, cells), len(names))
            if self.at < len(cells):
                reader.text(line, cells[self.at])
            width = max(width, len(cells))
            longer = longer or line * (len(cells) > len(names))
            is_ragged = is_ragged or len(cells) == len(names)
            yield cells
        if longer and is_ragged and reader.separator:
            message = "%s, line %d: it has more fields than others. Text with a %r needs quotes."
            logger.warning(message, self.source, longer, reader.separator)
        made_up = ["name" if at == self.at else f"column_{at + 1}" for at in range(width)]
        self.names = header.cells + [""] * (width - len(names)) if header else made_up


def check_column_is_used(*sides: tuple[Sheet, RowOptions]) -> None:
    """A plain list needs no column, but a name that fits no file is a mistake."""
    used = {options.column for sheet, options in sides if not sheet.is_list}
    for sheet, options in sides:
        if options.column and options.column not in used:
            raise ValueError(
                f"{sheet.source} has no column {options.column!r}: it is a plain list, which "
                f"starts with {sheet.text(next(iter(sheet))):.40}. Leave out `{options.argument}`."
            )


def _chosen(reader: Rows, names: list[str], options: RowOptions) -> int:
    """The column that was asked for, or the only one."""
    if options.column is None:
        places = [at for at, name in enumerate(names) if name.strip()]
    elif len(places := places_named(names, options.column)) > 1:
        raise ValueError(
            f"{reader.source} has {len(places)} columns called {options.column!r}. "
            f"Give `{options.argument}` the place of one, as in 2nd."
        )
    elif (at := place_of(names, options.column)) is not None:
        return at
    if len(places) != 1:
        raise reader.no_column(options, names)
    return places[0]
