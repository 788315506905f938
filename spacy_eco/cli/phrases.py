"""The phrases that `encode`, `similar` and `index --list` read: a file's lines, or a column."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .notes import note

if TYPE_CHECKING:
    from gensim_eco.files.rows import RowOptions

logger = logging.getLogger(__name__)


def read_phrases(
    path: Path | None, options: "RowOptions", may_be_table: bool = False
) -> Iterator[str]:
    """Each line or cell of a file, or of stdin for None or "-", without the spaces around it.

    It reads lines, unless the options or the suffix say that it is a table, or stdin may be one.
    """
    from gensim_eco.files import formats
    from gensim_eco.files.opening import open_table
    from gensim_eco.files.streams import STDIN
    from gensim_eco.files.tables import check_column_is_used
    from gensim_eco.files.text import open_text

    path = path or STDIN
    format = formats.named_format(path)
    is_table = bool(
        options.column
        or options.sheet
        or options.delimiter
        or format in formats.JSON_FORMATS + formats.BINARY_TABLE_FORMATS
        or (may_be_table and path == STDIN)
    )
    if path == STDIN:
        if sys.stdin.isatty():
            note("Reading phrases from stdin, one a line. Ctrl-D ends them.")
    elif not path.exists() or (path.is_dir() and not is_table):
        raise FileNotFoundError(f"There is no file {path}. Give one with a phrase a line, or -.")

    if is_table:
        with open_table(path, options) as table:
            check_column_is_used((table, options))
            table.check_texts(table.place)
            yield from map(str.strip, table.texts(table.place))
        return

    if format in formats.DELIMITED_FORMATS:
        message = (
            "each whole line of %s is read as one phrase, a header too. `%s` chooses a column."
        )
        logger.warning(message, path, options.argument)
    with open_text(path, options.encoding) as stream:
        yield from map(str.strip, stream)
