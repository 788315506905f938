"""`spacy-eco dedupe`: group the rows of a table that name the same thing."""

from pathlib import Path

from . import options as shared
from .notes import note
from .options import argument, option
from .printing import file_or_stdout


def dedupe(
    table: Path = argument(f"The rows to group. {shared.TABLES}"),
    on: str | None = shared.ON,
    output: Path | None = shared.TABLE_OUTPUT,
    threshold: float = option(0.5, "How sure it must be to join two groups.", min=0, max=1),
    model: str = shared.MODEL_OPTION,
    header: bool = shared.HEADER,
    sheet: str | None = shared.SHEET,
    delimiter: str | None = shared.DELIMITER,
    encoding: str | None = shared.ENCODING,
    force: bool = shared.FORCE,
) -> None:
    """Find the rows that name the same thing.

    Every row and column is kept. Duplicates get the same number in a new column, `group`.

    Example: spacy-eco dedupe customers.csv --on name -o grouped.csv
    """
    from gensim_eco.files.rows import RowOptions

    from ..lists import Source, dedupe_file

    options = RowOptions(on or None, header, sheet, delimiter, encoding, argument="on")
    sizes = dedupe_file(Source(table, options), file_or_stdout(output), model, threshold, force)

    unmatched = sizes.count(1)
    matched = sum(sizes) - unmatched
    groups = len(sizes) - unmatched
    note(f"Rows: {matched:,} matched, {unmatched:,} unmatched. Groups of duplicates: {groups:,}.")
