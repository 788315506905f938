"""One writer for each path. Readers take no lock, and a lock's file goes when it is released.

A save takes its *turn*, for which other saves wait. A job of hours holds a *claim*, and any other
writer is refused. Both are locks of the system's, so they end with their process. Where the file
system has none, writing goes on with a warning.
"""

import errno
import functools
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

logger = logging.getLogger(__name__)

# What `flock` answers on NFS without its lock daemon, and on some cluster and FUSE file systems.
_NO_LOCKS = {errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL}
# The paths that each process and thread has claimed, and so may write to without more locks.
_claimed: set[tuple[int, int, Path]] = set()


@contextmanager
def writing(path: Path, name: Path | None = None) -> Iterator[None]:
    """Be the only writer of a file for a moment. An error calls it `name`."""
    with ExitStack() as held:
        if _owner(path) not in _claimed:
            held.enter_context(_locked(_lock_file(path, "turn"), wait=True))
            held.enter_context(_claim(path, name))
        yield


@contextmanager
def claiming(path: Path, name: Path | None = None) -> Iterator[None]:
    """Be the only writer of a file for a whole job. An error calls it `name`."""
    with ExitStack() as held:
        if _owner(path) not in _claimed:
            # A save in progress holds the claim too. Wait for it, and do not take it for a job.
            with _locked(_lock_file(path, "turn"), wait=True):
                held.enter_context(_claim(path, name))
        yield


def is_unfinished(path: Path) -> bool:
    """Whether a writer is at work on the file, or was killed at it."""
    return _lock_file(path, "claim").exists()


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
            held.enter_context(_locked(_lock_file(path, "claim"), wait=False))
        except TimeoutError:
            raise BlockingIOError(
                f"Another job is writing {name or path}. Wait until it ends, stop it, or write "
                "elsewhere."
            ) from None
        owner = _owner(path)
        held.callback(_claimed.discard, owner)
        _claimed.add(owner)
        yield


@contextmanager
def _locked(file: Path, wait: bool) -> Iterator[None]:
    """Hold the lock of this file. Unless it is to `wait`, one in use raises TimeoutError."""
    with ExitStack() as held:
        try:
            _acquire(file, wait, held)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            _warn_of_no_locks(file.parent)
        try:
            yield
        finally:
            # Safe while it is held: a waiter starts again if it gets a file that is gone.
            with suppress(OSError):
                file.unlink()


def _acquire(file: Path, wait: bool, held: ExitStack) -> None:
    from filelock import FileLock  # a tenth of a second, which readers are spared

    timeout = -1 if wait else 0
    try:
        held.enter_context(FileLock(file, timeout=timeout))
    except PermissionError:
        if os.name != "posix":
            raise
        if not _acquire_for_reading(file, wait, held):
            # Its owner has released it, or it is the folder that can't be written to.
            held.enter_context(FileLock(file, timeout=timeout))


def _acquire_for_reading(file: Path, wait: bool, held: ExitStack) -> bool:
    """Lock another user's file, which filelock can't, as it opens it for writing.

    False if the file has gone meanwhile.
    """
    import fcntl

    with ExitStack() as opened:
        try:
            stream = opened.enter_context(file.open("rb"))
            fcntl.flock(stream, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            raise TimeoutError(file) from None
        except OSError as error:
            if error.errno in _NO_LOCKS:
                raise
            raise PermissionError(
                f"{file} is another user's lock. If no job of theirs is running, delete it."
            ) from None
        if os.fstat(stream.fileno()).st_nlink == 0:
            return False
        held.enter_context(opened.pop_all())
        return True


@functools.cache
def _warn_of_no_locks(folder: Path) -> None:
    """Once for each folder, as one save takes several locks."""
    logger.warning(
        "The file system of %s has no locks. Writing goes on, but make sure that no other job "
        "writes the same files.",
        folder,
    )


def _lock_file(path: Path, kind: str) -> Path:
    path = path.resolve()
    return path.with_name(f".{path.name}.eco-{kind}")


def _owner(path: Path) -> tuple[int, int, Path]:
    return os.getpid(), threading.get_ident(), path.resolve()
