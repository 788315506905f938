"""One writer for each path. Readers take no lock, and a lock's file goes when it is released.

A save takes its *turn*, for which other saves wait. A job of hours holds a *claim*, and any other
writer is refused. Both are locks of the system's, so they end with their process.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_claimed: set[tuple[int, int, Path]] = set()  # by process and thread


@contextmanager
def writing(path: Path, name: Path | None = None) -> Iterator[None]:
    """Be the only writer of a file for a moment. An error calls it `name`."""
    with ExitStack() as held:
        if _owner(path) not in _claimed:
            held.enter_context(_locked(_lock_files(path)[0], wait=True))
            held.enter_context(_claim(path, name))
        yield


@contextmanager
def claiming(path: Path, name: Path | None = None) -> Iterator[None]:
    """Be the only writer of a file for a whole job. An error calls it `name`."""
    with ExitStack() as held:
        if _owner(path) not in _claimed:
            with _locked(_lock_files(path)[0], wait=True):
                held.enter_context(_claim(path, name))
        yield


def is_unfinished(path: Path) -> bool:
    """Whether a writer is at work on the file, or was killed at it."""
    return _lock_files(path)[1].exists()


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Make a folder to hold locks in, and take back whatever of it stays empty."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for path in made:
                path.rmdir()


@contextmanager
def _claim(path: Path, name: Path | None) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(_locked(_lock_files(path)[1], wait=False))
        except TimeoutError:
            raise BlockingIOError(
                f"Another job is writing {name or path}. Wait until it ends, stop it, or write "
                "elsewhere."
            ) from None
        held.callback(_claimed.discard, owner := _owner(path))
        _claimed.add(owner)
        yield


@contextmanager
def _locked(file: Path, wait: bool) -> Iterator[None]:
    from filelock import FileLock  # a tenth of a second, which readers are spared

    with FileLock(file, timeout=-1 if wait else 0):
        try:
            yield
        finally:
            # Safe while it is held: filelock starts again if it gets a file that is gone.
            with suppress(OSError):
                file.unlink()


def _lock_files(path: Path) -> list[Path]:
    path = path.resolve()
    return [path.with_name(f".{path.name}.eco-{kind}") for kind in ("turn", "claim")]


def _owner(path: Path) -> tuple[int, int, Path]:
    return os.getpid(), threading.get_ident(), path.resolve()
