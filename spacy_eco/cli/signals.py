"""Ending a command on SIGTERM without leaving its locks and temporary files behind."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def tidy_termination() -> Iterator[None]:
    """Let SIGTERM clear up as Ctrl-C does before it ends the process. A second ends it at once."""
    # Only the main thread may set a handler, and one that the caller set is left alone.
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return

    signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    finally:
        last_handler = signal.signal(signal.SIGTERM, signal.SIG_DFL)
        was_terminated = last_handler is not _interrupt
        if was_terminated:
            # Whoever sent the signal expects to see the process end by it.
            signal.raise_signal(signal.SIGTERM)


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise KeyboardInterrupt
