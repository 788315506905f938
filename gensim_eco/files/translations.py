"""Reading a table of texts and their translations."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from ..paths import PathLike
from .cells import filled_count, filled_width
from .opening import open_rows
from .pairs import Columns, PairFile
from .rows import Row, RowOptions

logger = logging.getLogger(__name__)

_NAMES_OF_ENGLISH = ("en", "english")


def read_translations(
    path: PathLike, options: RowOptions, columns: Columns | None, lang: str
) -> Iterator[tuple[str, str]]:
    """The rows of a table with two columns, or the two `columns` of a wider one.

    A first row that names English or `lang` is a header. Rows that lack one side are skipped.
    """
    if columns is not None and len(set(columns)) != 2:
        raise ValueError("`columns` takes two different names or places, as in sv,en or 1st,3rd.")
    skipped = []

    def whole_rows(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            if filled_count(row.cells) == 1:
                skipped.append(row.line)
            else:
                yield row

    with open_rows(path, options) as reader:
        rows = replace(reader, rows=whole_rows(iter(reader)))
        file = PairFile(rows, columns, first_column=1, header=None)
        file.take_header()
        if not file.sample:
            raise ValueError(
                f"{reader.source} has no row with two cells. Separate a text from its translation "
                "with a tab, a comma or a semicolon."
            )
        if columns is None and any(filled_width(row.cells) > 2 for row in file.sample):
            raise ValueError(
                f"{reader.source} has more than two columns. Choose two with `columns`, as in "
                "1st,2nd."
            )
        places = (0, 1) if columns is None else file.choose()[:2]
        for number, (line, (first, second), _) in enumerate(file.select(places)):
            if number == 0 and {first.lower(), second.lower()} & {lang, *_NAMES_OF_ENGLISH}:
                continue
            if first and second:
                yield first, second
            else:
                skipped.append(line)

    if skipped:
        message = "%s: skipped %d rows without a translation. The first is in %s %d."
        logger.warning(message, reader.source, len(skipped), reader.unit, min(skipped))
