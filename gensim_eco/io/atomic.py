"""Replacing a file in one step."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds.

    It ends in the same name, so writers that choose a format by suffix work on it.
    """
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or a device has no earlier content, and must stay what it is
        return
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    target = path.resolve()
    partial = target.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")
    try:
        partial.touch(exist_ok=False)
        # Some writers swap in a private file of their own; keep the usual permissions.
        mode = (target if target.exists() else partial).stat().st_mode
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.chmod(mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
