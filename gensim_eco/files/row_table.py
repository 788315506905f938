"""The `Table` of every format that is read row by row: delimited text, JSON and workbooks."""

import logging
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from .cells import ABSENT, as_text, filled_count, is_blank
from .columns import ROWS_ABOVE_HEADER
from .headers import Layout, find_header
from .rows import Row, RowOptions, Rows
from .tables import ROWS_IN_BLOCK, Block, CellColumn, Column, Table, chosen_place

logger = logging.getLogger(__name__)

_ROWS_IN_PICKLE = 1024
_BYTES_IN_MEMORY = 1 << 25
_MIXED_ROWS = "lists and objects are mixed. Write one kind"

# A row's number and its cells. An empty line has none.
Numbered = tuple[int, list[Any]]


class RowTable(Table):
    """Reads all the rows at once into a temporary file, which `close` removes.

    So a bad row is found before any work, and every column is known, even that of a field
    which only the last record has, although the rows are not held in memory.
    """

    def __init__(self, reader: Rows, options: RowOptions) -> None:
        self.source = reader.source
        self.unit = reader.unit
        self.separator = reader.separator
        self.is_json = reader.is_json
        self.is_list = reader.is_list
        self._length = 0
        self._copy = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        try:
            rows = self._read(reader, options)
            while batch := list(islice(rows, _ROWS_IN_PICKLE)):
                pickle.dump(batch, self._copy)
                self._length += len(batch)
        except BaseException:
            self.close()
            raise
        self.types = [str if self.separator else None] * len(self.names)

    def close(self) -> None:
        """Remove the temporary file."""
        self._copy.close()

    def __len__(self) -> int:
        return self._length

    def blocks(self, most_rows: int = ROWS_IN_BLOCK) -> Iterator[Block]:
        rows = self._copied_rows()
        while batch := list(islice(rows, most_rows)):
            yield self._block(batch)

    def whole(self) -> Block:
        return self._block(list(self._copied_rows()))

    def numbered_cells(self, place: int) -> Iterator[tuple[int, Any]]:
        for line, cells in self._copied_rows():
            yield line, self._cell(cells, place)

    def _copied_rows(self) -> Iterator[Numbered]:
        # Each reader keeps its own position, so that several can take turns.
        position = 0
        for _ in range(0, self._length, _ROWS_IN_PICKLE):
            self._copy.seek(position)
            batch = pickle.load(self._copy)
            position = self._copy.tell()
            yield from batch

    def _block(self, rows: list[Numbered]) -> Block:
        columns: list[Column] = [
            CellColumn([self._cell(cells, place) for _, cells in rows])
            for place in range(len(self.names))
        ]
        empty_lines = {index for index, (_, cells) in enumerate(rows) if not cells}
        return Block(columns, len(rows), empty_lines)

    def _cell(self, cells: list[Any], place: int) -> Any:
        if place < len(cells):
            return cells[place]
        return ABSENT if self.is_json else None

    def _read(self, reader: Rows, options: RowOptions) -> Iterator[Numbered]:
        """The rows below the header. Once they are all read, `names` and `place` are set."""
        rows = iter(reader)
        top = []
        for row in rows:
            top.append(row)
            if row.keys is not None:
                return self._read_records(reader, chain(top, rows), options)
            if not is_blank(row.cells):
                return self._read_grid(reader, chain(top, rows), options)
        raise ValueError(f"{self.source} is empty. Give a table, or a list of names.")

    def _read_records(
        self, reader: Rows, rows: Iterator[Row], options: RowOptions
    ) -> Iterator[Numbered]:
        """JSON objects, which need not have the same fields."""
        self.names = []
        known: set[str] = set()
        for line, cells, keys in rows:
            if keys is None:
                raise reader.error(line, _MIXED_ROWS)
            if keys != self.names:
                self.names += [key for key in keys if key not in known]
                known.update(keys)
                record = dict(zip(keys, cells, strict=True))
                cells = [record.get(name, ABSENT) for name in self.names]
            # An empty object is a record all the same, and not an empty line.
            yield line, cells or [ABSENT]
        self.place = chosen_place(self.source, self.names, options)

    def _read_grid(
        self, reader: Rows, rows: Iterator[Row], options: RowOptions
    ) -> Iterator[Numbered]:
        """Rows whose cells are known by their places."""
        titles, header, rows = self._layout(reader, rows, options)
        self.titles = [row.cells for row in titles]
        top = list(islice(rows, ROWS_ABOVE_HEADER))
        widest = header or max(top, key=lambda row: filled_count(row.cells))
        names = [as_text(cell) for cell in widest.cells]
        self.place = 0 if reader.is_list else chosen_place(self.source, names, options)
        if options.header and not options.column and not reader.is_list:
            first = next(row for row in top if not is_blank(row.cells))
            message = "%s: took %.40r for a name. If it is a header, give it as `%s`."
            name = as_text(self._cell(first.cells, self.place))
            logger.warning(message, self.source, name, options.argument)

        width = len(names)
        body = _checked_rows(reader, chain(top, rows), width)
        for line, cells in _with_merged_names(reader, body, self.place):
            width = max(width, len(cells))
            yield line, cells

        if header:
            self.names = header.cells + [""] * (width - len(names))
        else:
            self.names = [f"column_{place + 1}" for place in range(width)]
            self.names[self.place] = "name"

    def _layout(self, reader: Rows, rows: Iterator[Row], options: RowOptions) -> Layout:
        if reader.is_list or not options.column:
            return Layout([], None, rows)
        layout = find_header(reader, rows, options)
        if layout.header and not all(is_blank(row.cells) for row in layout.titles):
            message = "%s: took line %d for the header, and what is above it for titles."
            logger.warning(message, self.source, layout.header.line)
        return layout


def _checked_rows(reader: Rows, rows: Iterable[Row], width: int) -> Iterator[Numbered]:
    """The rows, refused or reported where a separator may have shifted their cells."""
    first_longer_line = None
    has_usual_rows = False
    for line, cells, keys in rows:
        if keys is not None:
            raise reader.error(line, _MIXED_ROWS)
        if reader.separator and width == 1 and len(cells) > 1:
            # In a table of one column, the separator is text.
            cells = [reader.separator.join(cells)]
        reader.check_width(Row(line, cells), width)
        if len(cells) == width:
            has_usual_rows = True
        elif len(cells) > width and first_longer_line is None:
            first_longer_line = line
        yield line, cells

    # Some programs end every row with a separator. If only some rows have it, cells have moved.
    if reader.separator and first_longer_line and has_usual_rows:
        message = "%s, line %d: it has more fields than others. Text with a %r needs quotes."
        logger.warning(message, reader.source, first_longer_line, reader.separator)


def _with_merged_names(reader: Rows, rows: Iterable[Numbered], place: int) -> Iterator[Numbered]:
    """The rows, each with the name that a merged cell shows for it. Only the top one stores it."""
    last_line_of_merge = {
        merge.first_line: merge.last_line for merge in reader.merges if merge.place == place
    }
    name = None
    last_line = 0
    repeats = 0
    for line, cells in rows:
        if line in last_line_of_merge and place < len(cells):
            name = cells[place]
            last_line = last_line_of_merge[line]
        elif line <= last_line and name is not None and not is_blank(cells):
            cells = cells + [None] * (place + 1 - len(cells))
            cells[place] = name
            repeats += 1
        yield line, cells
    if repeats:
        logger.warning("%s: repeated the names of merged cells in %d rows.", reader.source, repeats)
