"""`spacy-eco match`: join each row of one table to its match in another."""

from pathlib import Path

from . import options as shared
from .notes import note
from .options import argument, option
from .printing import file_or_stdout


def match(
    left: Path = argument(f"The rows to find matches for. {shared.TABLES}"),
    right: Path = argument("The rows to find them among, in any of those formats."),
    on: list[str] | None = shared.ON_SEVERAL,
    output: Path | None = shared.TABLE_OUTPUT,
    threshold: float = option(0.5, "The lowest score that is a match.", min=0, max=1),
    topn: int = option(1, "Matches a row, each on a line.", "--topn", "-n", min=1, max=1000),
    within: list[str] | None = shared.WITHIN,
    one_to_one: bool = option(False, "Use each row of RIGHT once at most.", "--one-to-one"),
    explain: bool = shared.EXPLAIN,
    labels: list[Path] | None = shared.LABELS,
    workers: int | None = shared.WORKERS,
    model: str = shared.MODEL_OPTION,
    header: bool = shared.HEADER,
    sheet: str | None = shared.SHEET,
    delimiter: str | None = shared.DELIMITER,
    encoding: str | None = option(None, "The encoding of both files.", shown="utf-8"),
    left_encoding: str | None = option(None, "LEFT's own encoding, such as cp1252."),
    right_on: list[str] | None = option(None, "RIGHT's columns, if they are not those of --on."),
    right_within: list[str] | None = option(None, "Likewise for --within."),
    right_sheet: str | None = option(None, "RIGHT's sheet, if it is not that of --sheet."),
    right_delimiter: str | None = option(None, "Likewise for --delimiter."),
    right_encoding: str | None = option(None, "RIGHT's own encoding."),
    force: bool = shared.FORCE,
) -> None:
    """Find each row's match in another table or list, by spelling and meaning.

    Every row and column of LEFT is kept. The match, its score and the other columns of its row
    are added.

    Example: spacy-eco match orders.csv products.xlsx --on item --right-on name -o matched.csv
    """
    from gensim_eco.files.rows import RowOptions
    from gensim_eco.records.settings import Settings

    from ..lists import Source, match_files

    if encoding and left_encoding and right_encoding:
        raise ValueError(
            "--encoding applies to neither file, since each has its own. Leave it out."
        )
    settings = Settings(threshold, topn, one_to_one, explain=explain, workers=workers)
    first_on, *more_on = on or [""]
    left_options = RowOptions(
        column=first_on or None,
        header=header,
        sheet=sheet,
        delimiter=delimiter,
        encoding=left_encoding or encoding,
        argument="on",
    )
    # An empty --right-on says that RIGHT has no column to name.
    first_right_on, *more_right_on = right_on or on or [""]
    right_options = RowOptions(
        column=first_right_on or None,
        header=header,
        sheet=right_sheet or sheet,
        delimiter=right_delimiter or delimiter,
        encoding=right_encoding or encoding,
        argument="right_on",
    )
    counts = match_files(
        Source(left, left_options, more_on, within or [], "left_encoding"),
        Source(right, right_options, more_right_on, right_within or within or [], "right_encoding"),
        labels or [],
        file_or_stdout(output),
        model,
        settings,
        force,
        shared_encoding=None if left_encoding or right_encoding else encoding,
    )

    summary = f"Rows: {counts['matched']:,} matched, {counts['unmatched']:,} unmatched"
    if counts["blank"]:
        summary += f", {counts['blank']:,} blank"
    note(f"{summary}.")
