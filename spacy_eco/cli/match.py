"""`spacy-eco match`: join each row of one table to its match in another."""

import logging
from pathlib import Path

from . import options as shared
from .notes import note
from .options import argument, option
from .printing import file_or_stdout

logger = logging.getLogger(__name__)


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
    encoding: str | None = option(None, "The encoding of both files.", shown="utf-8"),
    left_encoding: str | None = option(None, "LEFT's own encoding, such as cp1252."),
    right_on: str | None = option(None, "RIGHT's column, if it is not that of --on."),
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

    from ..lists import Source, match_files

    if encoding and not (left_encoding or right_encoding):
        _warn_of_shared_encoding(left, right, encoding)
    left_options = RowOptions(
        column=on or None,
        header=header,
        sheet=sheet,
        delimiter=delimiter,
        encoding=left_encoding or encoding,
        argument="on",
    )
    # An empty --right-on says that RIGHT has no column to name.
    right_column = on if right_on is None else right_on
    right_options = RowOptions(
        column=right_column or None,
        header=header,
        sheet=right_sheet or sheet,
        delimiter=right_delimiter or delimiter,
        encoding=right_encoding or encoding,
        argument="right_on",
    )
    counts = match_files(
        Source(left, left_options, "left_encoding"),
        Source(right, right_options, "right_encoding"),
        file_or_stdout(output),
        model,
        topn,
        threshold,
        force,
    )

    summary = f"Rows: {counts['matched']:,} matched, {counts['unmatched']:,} unmatched"
    if counts["blank"]:
        summary += f", {counts['blank']:,} blank"
    note(f"{summary}.")


def _warn_of_shared_encoding(left: Path, right: Path, encoding: str) -> None:
    """UTF-8 is valid in most other encodings too, so reading it wrongly raises no error."""
    from gensim_eco.files.formats import is_binary_table
    from gensim_eco.files.streams import name_of

    is_utf_8 = encoding.lower().replace("_", "-").startswith(("utf-8", "utf8"))
    if is_utf_8 or left == right or is_binary_table(left) or is_binary_table(right):
        return
    logger.warning(
        "both %s and %s are read as %s, which garbles a file that is UTF-8. For one file "
        "alone, give --left-encoding or --right-encoding.",
        name_of(left),
        name_of(right),
        encoding,
    )
