"""What the commands show: results on stdout, progress on stderr, and text only ever as text."""

from __future__ import annotations

import json
import logging
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len
from tqdm import tqdm

# Control codes, line separators, changes of direction and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_UPDATES = 10.0


def printable(text: object) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def note(message: str) -> None:
    """Write one line to stderr, above any progress bar."""
    if sys.stderr.isatty():
        tqdm.write(printable(message), file=sys.stderr)
    else:
        print(printable(message), file=sys.stderr)


def progress_bar(description: str, **options: Any) -> tqdm:
    """A bar on stderr. In a log file it appears only for long steps, and is redrawn rarely."""
    pause = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_UPDATES
    options.setdefault("delay", pause)
    return tqdm(desc=description, file=sys.stderr, mininterval=pause, dynamic_ncols=True, **options)


def fraction_bar(description: str, leave: bool = False, **options: Any) -> tqdm:
    """A bar that runs from 0 to 1."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    return progress_bar(description, total=1, bar_format=layout, leave=leave, **options)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Show the libraries' warnings, raised or logged, as plain lines."""
    handler = _NoteHandler(logging.WARNING)
    loggers = [logging.getLogger(name) for name in ("gensim_eco", "spacy_eco")]
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
        for logger in loggers:
            logger.addHandler(handler)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeHandler(handler)


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"Warning: {record.getMessage()}")


def print_table(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Print aligned columns, those in `right` flush right. A row is always one line."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            gaps[column] + cell if column in right else cell + gaps[column]
            for column, cell in enumerate(row)
        ]
        print("  ".join(padded).rstrip())


def json_line(value: object) -> str:
    """One line of JSON, with accents left readable and control codes escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
