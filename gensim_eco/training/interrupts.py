"""Holding Ctrl-C back while the tables are half rewritten."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Deliver a Ctrl-C after the block instead of inside it. Keep the block short."""
    handler = signal.getsignal(signal.SIGINT)
    # Only the main thread gets signals, and a handler that is no function can't be called later.
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    caught = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if caught:
        handler(*caught[0])
