"""Paths as users give them, for the files that we read and those that we write."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """A user's path, with ~ for their home as in gensim."""
    # Path.expanduser would raise for "~draft.txt", which this leaves alone.
    return Path(os.path.expanduser(path))  # noqa: PTH111
