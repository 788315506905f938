"""The commands' standard streams: phrases in, results on stdout, and notes on stderr."""

import codecs
import io
import json
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len
from tqdm import tqdm

from ..progress import UNPRINTABLE, printable

if TYPE_CHECKING:
    from gensim_eco.files.rows import RowOptions

logger = logging.getLogger(__name__)

_LOG_LEVELS = {
    "gensim_eco": "WARNING",
    "gensim_eco.evaluation.readers": "INFO",
    "spacy_eco": "INFO",
    "spacy_eco.siamese": "WARNING",
}
_TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".parquet")


def note(message: str) -> None:
    """Write one line to stderr, above any progress bar."""
    (tqdm.write if sys.stderr.isatty() else print)(printable(message), file=sys.stderr)


@contextmanager
def tidy_termination() -> Iterator[None]:
    """Let SIGTERM clear up as Ctrl-C does before it ends the process. A second ends it at once."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        if signal.signal(signal.SIGTERM, signal.SIG_DFL) is not interrupt:
            signal.raise_signal(signal.SIGTERM)


@contextmanager
def logs_as_notes(show: Callable[[str], None]) -> Iterator[None]:
    """Show the libraries' warnings, raised or logged, and the steps of a job as plain lines."""
    handler = logging.Handler()
    handler.emit = lambda record: show(  # type: ignore[method-assign]
        "Warning: " * (record.levelno > logging.INFO) + record.getMessage()
    )
    with warnings.catch_warnings(), ExitStack() as undo:
        warnings.showwarning = lambda message, *_, **__: show(f"Warning: {message}")
        for name, level in _LOG_LEVELS.items():
            own = logging.getLogger(name)
            undo.callback(own.setLevel, own.level)
            own.setLevel(level)
            if "." not in name:
                own.addHandler(handler)
                undo.callback(own.removeHandler, handler)
        yield


def read_phrases(
    path: Path | None, options: "RowOptions", may_be_table: bool = False
) -> Iterator[str]:
    """Each line or cell of a file, or of stdin for None or "-", without the spaces around it.

    It reads lines, unless the options or the suffix say that it is a table, or stdin may be one.
    """
    from gensim_eco.files.formats import suffix_of
    from gensim_eco.files.sheet import Sheet, check_column_is_used
    from gensim_eco.files.text import STDIN, open_text

    if (path := path or STDIN) == STDIN:
        if sys.stdin.isatty():
            note("Reading phrases from stdin, one a line. Ctrl-D ends them.")
    elif path.is_dir() or not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Give one with a phrase a line, or -.")
    is_asked = options.column or options.sheet or options.delimiter
    if is_asked or suffix_of(path) in _TABLE_SUFFIXES or (may_be_table and path == STDIN):
        sheet = Sheet(path, options)
        check_column_is_used((sheet, options))
        yield from (sheet.text(cells).strip() for cells in sheet)
        return
    if suffix_of(path) in (".csv", ".tsv"):
        logger.warning(
            "each whole line of %s is read as one phrase, a header too. `%s` chooses a column.",
            *(path, options.argument),
        )
    with open_text(path, options.encoding) as stream:
        yield from map(str.strip, stream)


def show(result: object) -> None:
    """Write one line to stdout."""
    print(printable(result))


def file_or_stdout(path: Path | None) -> Path | Callable[[str], object]:
    """The file, or for None or "-" a function that prints a line: as UTF-8, if it is redirected."""
    if path and str(path) != "-":
        return path
    if sys.stdout.isatty():
        return lambda line: tqdm.write("\t".join(map(printable, line.split("\t"))))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    return print


def print_columns(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Print aligned columns, those in `right` flush right. A row is always one line."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for column, cell in enumerate(row):
            gap = " " * (widths[column] - cell_len(cell))
            padded.append(gap + cell if column in right else cell + gap)
        print("  ".join(padded).rstrip())


def json_line(value: object) -> str:
    """One line of JSON, with control codes escaped, and accents too unless stdout is UTF-8."""
    is_utf_8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    text = json.dumps(value, ensure_ascii=not is_utf_8)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
