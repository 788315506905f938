"""The commands' standard streams: phrases in, results on stdout, and notes on stderr."""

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

from rich.cells import cell_len
from tqdm import tqdm

from ..progress import UNPRINTABLE, printable

_LOG_LEVELS = {"gensim_eco": "WARNING", "spacy_eco": "INFO", "spacy_eco.siamese": "WARNING"}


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
            logger = logging.getLogger(name)
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
            if "." not in name:
                logger.addHandler(handler)
                undo.callback(logger.removeHandler, handler)
        yield


def read_phrases(path: Path | None, encoding: str | None = None) -> Iterator[str]:
    """Every line of a file, or of stdin for None or "-", without the spaces around it."""
    from gensim_eco.io.text import STDIN, open_text

    if path is None or str(path) == "-":
        if sys.stdin.isatty():
            note("Reading phrases from stdin, one a line. Ctrl-D ends them.")
    elif path.is_dir() or not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Give one with a phrase a line, or -.")
    elif {".csv", ".tsv", ".json", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}:
        note(f"Warning: each whole line of {path} is read as one phrase, a header too.")
    with open_text(path or STDIN, encoding) as stream:
        yield from map(str.strip, stream)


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
    """One line of JSON, with accents left readable and control codes escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
