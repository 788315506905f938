"""Listing the files that a user means by a path, which may be a folder."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from ..paths import PathLike, as_path
from .formats import not_text
from .streams import STDIN

logger = logging.getLogger(__name__)

_MOST_FILES_NAMED = 20
# What file managers and writers of Parquet leave beside the data.
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "_metadata", "_common_metadata"}


def check_exists(path: PathLike, cure: str) -> None:
    """Refuse a path that is neither there nor "-"."""
    path = as_path(path)
    if path != STDIN and not path.exists():
        raise FileNotFoundError(f"{path} does not exist. {cure}.")


def list_files(path: PathLike) -> list[Path]:
    """The file itself, or every file below a folder, in name order, without hidden ones."""
    path = as_path(path)
    check_exists(path, "Give a text file or a folder of them")
    if not path.is_dir():
        return [path]
    files = list(_walk(path, visited=set()))
    if not files:
        raise ValueError(f"The folder {path} holds no files. Give a folder of text files.")
    return files


def readable_files(path: PathLike, can_read: Callable[[Path], bool] | None = None) -> list[Path]:
    """`list_files`, less a folder's files whose names say that they are not text.

    Those that the caller `can_read` all the same, such as workbooks, are kept.
    """
    folder = as_path(path)
    files = list_files(folder)
    if not folder.is_dir():
        return files

    kept = []
    skipped = {}
    for file in files:
        other = not_text(file)
        if other is None or (can_read and can_read(file)):
            kept.append(file)
        else:
            skipped[file] = other

    if not kept:
        first = skipped[files[0]]
        raise ValueError(
            f"{path} holds no text to read: {files[0].name} is {first.what}. {first.cure}."
        )
    if skipped:
        names = [str(file.relative_to(folder)) for file in skipped]
        if len(names) > _MOST_FILES_NAMED:
            names[_MOST_FILES_NAMED:] = ["..."]
        message = "Skipped %d of the %d files in %s, which hold no text to read: %s"
        logger.warning(message, len(skipped), len(files), path, ", ".join(names))
    return kept


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    # A link may lead back to a folder above.
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in _CLUTTER:
            continue
        if entry.is_dir():
            yield from _walk(entry, visited)
        else:
            yield entry
