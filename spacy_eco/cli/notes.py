"""A command's notes on stderr: its steps, and the warnings of the libraries below it."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

from ..progress import printable

_PACKAGES = ("gensim_eco", "spacy_eco")
# From which level each logger is shown. One that is not listed has that of its package.
_LOG_LEVELS = {
    "gensim_eco": "WARNING",
    "gensim_eco.evaluation.readers": "INFO",
    "gensim_eco.records": "INFO",
    "spacy_eco": "INFO",
    "spacy_eco.siamese": "WARNING",
}


def note(message: str) -> None:
    """Write one line to stderr, above any progress bar."""
    if sys.stderr.isatty():
        tqdm.write(printable(message), file=sys.stderr)
    else:
        print(printable(message), file=sys.stderr)


@contextmanager
def logs_as_notes(show: Callable[[str], None]) -> Iterator[None]:
    """Show the libraries' warnings, raised or logged, and the steps of a job as plain lines."""
    handler = _NoteHandler(show)
    with warnings.catch_warnings(), ExitStack() as undo:
        warnings.showwarning = lambda message, *_, **__: show(f"Warning: {message}")
        for name, level in _LOG_LEVELS.items():
            logger = logging.getLogger(name)
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        for name in _PACKAGES:
            logger = logging.getLogger(name)
            logger.addHandler(handler)
            undo.callback(logger.removeHandler, handler)
        yield


class _NoteHandler(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.INFO:
            self._show(f"Warning: {record.getMessage()}")
        else:
            self._show(record.getMessage())
