"""`spacy-eco dedupe`."""

from pathlib import Path

from . import options as shared
from .options import argument, option
from .terminal import file_or_stdout, note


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

    from ..lists import dedupe_file

    options = RowOptions(on or None, header, sheet, delimiter, encoding, argument="on")
    sizes = dedupe_file((table, options), file_or_stdout(output), model, threshold, force)
    alone = sizes.count(1)
    note(
        f"Rows: {sum(sizes) - alone:,} matched, {alone:,} unmatched. "
        f"Groups of duplicates: {len(sizes) - alone:,}."
    )
