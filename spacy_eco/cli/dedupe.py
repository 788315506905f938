"""`spacy-eco dedupe`: group the rows of a table that name the same thing."""

from pathlib import Path

from . import options as shared
from .notes import note
from .options import argument, option
from .printing import file_or_stdout


def dedupe(
    table: Path = argument(f"The rows to group. {shared.TABLES}"),
    on: list[str] | None = shared.ON_SEVERAL,
    output: Path | None = shared.TABLE_OUTPUT,
    threshold: float = option(0.5, "How sure it must be to join two groups.", min=0, max=1),
    within: list[str] | None = shared.WITHIN,
    keep_one: bool = option(False, "Keep only each group's representative.", "--keep-one"),
    explain: bool = shared.EXPLAIN,
    labels: list[Path] | None = shared.LABELS,
    workers: int | None = shared.WORKERS,
    model: str = shared.MODEL_OPTION,
    header: bool = shared.HEADER,
    sheet: str | None = shared.SHEET,
    delimiter: str | None = shared.DELIMITER,
    encoding: str | None = shared.ENCODING,
    force: bool = shared.FORCE,
) -> None:
    """Find the rows that name the same thing.

    Every row and column is kept. Duplicates get the same number in a new column, `group`. Each
    row also gets its group's representative, and its score against that.

    Example: spacy-eco dedupe customers.csv --on name --on address -o grouped.csv
    """
    from gensim_eco.files.rows import RowOptions
    from gensim_eco.records.settings import Settings

    from ..lists import Source, dedupe_file

    settings = Settings(threshold, keep_one=keep_one, explain=explain, workers=workers)
    first_on, *more_on = on or [""]
    options = RowOptions(first_on or None, header, sheet, delimiter, encoding, argument="on")
    source = Source(table, options, more_on, within or [])
    sizes = dedupe_file(source, labels or [], file_or_stdout(output), model, settings, force)

    unmatched = sizes.count(1)
    matched = sum(sizes) - unmatched
    groups = len(sizes) - unmatched
    note(f"Rows: {matched:,} matched, {unmatched:,} unmatched. Groups of duplicates: {groups:,}.")
