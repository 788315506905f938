"""Replacing a file in one step, and reading while another process does."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from .locks import writing

Result = TypeVar("Result")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds.

    It ends in the same name, so writers that choose a format by suffix work on it.
    """
    if not is_replaceable(path):
        yield path
        return
    with writing(path), swapping(path) as partial:
        yield partial


def is_replaceable(path: Path) -> bool:
    """False for a pipe or a device, which must stay what it is. Refuses what can't be a file."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    return path.is_file() or not path.exists()


@contextmanager
def swapping(path: Path, series: str | None = None) -> Iterator[Path]:
    """`replacing`, for one that holds the lock. `series` stands for a name that varies."""
    target = path.resolve()
    place = partial_folder(target.with_name(series or target.name))
    with scratch_folder(place) as folder:
        partial = folder / f"{secrets.token_hex(4)}-{path.name}"
        partial.touch(exist_ok=False)
        # Some writers swap in a private file of their own; keep the usual permissions.
        mode = target.stat().st_mode if target.exists() else partial.stat().st_mode
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.chmod(mode)
        partial.replace(target)


def partial_folder(path: Path) -> Path:
    """Where a file is put together. The name is fixed, so the next writer clears what is left."""
    return path.with_name(f".partial-{path.name}")


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that lasts as long as the block, for one that holds the lock."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        # Another user's killed job left it, and only they can clear it.
        folder = folder.with_name(f"{folder.name}-{secrets.token_hex(4)}")
    try:
        folder.mkdir(exist_ok=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def discard(files: Iterable[Path]) -> None:
    """Delete files that nothing names any more, if it can: Windows keeps those that are mapped."""
    for file in files:
        with suppress(OSError):
            file.unlink()


def retried(
    read: Callable[[], Result],
    *watched: Path,
    errors: type[Exception] | tuple[type[Exception], ...] = FileNotFoundError,
) -> Result:
    """Call `read` until it succeeds, or fails although no `watched` file was replaced meanwhile."""
    before = None
    while True:
        try:
            return read()
        except errors:
            now = [_version(path) for path in watched]
            if now == before:
                raise
            before = now


def _version(path: Path) -> tuple[int, int] | None:
    """What changes when a file is replaced, or None while there is none."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
