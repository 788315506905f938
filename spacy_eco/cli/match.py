"""`spacy-eco match`."""

from dataclasses import replace
from pathlib import Path

from . import options as shared
from .options import argument, option
from .terminal import file_or_stdout, note


def match(
    left: Path = argument(f"The rows to find matches for. {shared.TABLES}"),
    right: Path = argument("The rows to find them among, in any of those formats."),
    on: str | None = shared.ON,
    output: Path | None = shared.TABLE_OUTPUT,
    threshold: float = option(0.5, "The lowest score that is a match.", min=0, max=1),
    topn: int = option(1, "Matches a row, each on a line.", "--topn", "-n", min=1, max=1000),
    model: str = shared.MODEL_OPTION,
    header: bool = shared.HEADER,
    sheet: str | None = shared.SHEET,
    delimiter: str | None = shared.DELIMITER,
    encoding: str | None = shared.ENCODING,
    right_on: str | None = option(None, "RIGHT's column, if it is not that of --on."),
    right_sheet: str | None = option(None, "RIGHT's sheet, if it is not that of --sheet."),
    right_delimiter: str | None = option(None, "Likewise for --delimiter."),
    right_encoding: str | None = option(None, "Likewise for --encoding."),
    force: bool = shared.FORCE,
) -> None:
    """Find each row's match in another table or list, by spelling and meaning.

    Every row and column of LEFT is kept. The match, its score and the other columns of its row
    are added.

    Example: spacy-eco match orders.csv products.xlsx --on item --right-on name -o matched.csv
    """
    from gensim_eco.files.rows import RowOptions

    from ..lists import match_files

    options = RowOptions(on or None, header, sheet, delimiter, encoding, argument="on")
    right_options = replace(
        options,
        column=(on if right_on is None else right_on) or None,
        sheet=right_sheet or sheet,
        delimiter=right_delimiter or delimiter,
        encoding=right_encoding or encoding,
        argument="right_on",
    )
    sides = (left, options), (right, right_options)
    counts = match_files(*sides, file_or_stdout(output), model, topn, threshold, force)
    blank = f", {counts['blank']:,} blank" if counts["blank"] else ""
    note(f"Rows: {counts['matched']:,} matched, {counts['unmatched']:,} unmatched{blank}.")
