"""Opening text files as people save them: compressed, with a BOM, with any line ending."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from charset_normalizer.utils import identify_sig_or_bom
from xopen import xopen

PathLike = str | os.PathLike[str]

_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_UNDECODED = re.compile("[\udc80-\udcff]")


def as_path(path: PathLike) -> Path:
    """A user's path, with ~ for their home as in gensim."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (it leaves "~draft.txt" alone)


def list_files(path: PathLike) -> list[Path]:
    """The file itself, or every file below a folder, in name order, without hidden ones."""
    path = as_path(path)
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist. Give a text file or a folder of them.")
    files = list(_walk(path, set())) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"The folder {path} holds no files. Give a folder of text files.")
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if not entry.name.startswith(".") and entry.name not in _CLUTTER:
            yield from _walk(entry, visited) if entry.is_dir() else [entry]


@contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a plain, gzip, bzip2, xz or zstd file for reading, whatever its name.

    A byte order mark decides the encoding; otherwise it is `encoding`, or UTF-8. Undecodable
    bytes and damaged archives raise a ValueError that names the file.
    """
    # xopen trusts a name's suffix over the content, so it gets the file without its name.
    with (
        as_path(path).open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as file,
        decoded(file, path, encoding) as stream,
    ):
        yield stream


@contextmanager
def decoded(file: BinaryIO, name: PathLike, encoding: str | None) -> Iterator[TextIO]:
    """`open_text` for a file that is open already, such as standard input."""
    with io.BufferedReader(_Unpacked(file, name)) as data:
        head = data.peek()[:1024]
        marked, _ = identify_sig_or_bom(head)
        marked = None if marked == "utf_7" else marked  # its mark, "+/v8", is ordinary text too
        try:
            codec = "utf-8-sig" if marked == "utf_8" else marked or encoding or "utf-8"
            stream = io.TextIOWrapper(data, codec)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
        if b"\0" in head and b"\0" not in " ".encode(codec):
            raise ValueError(
                f"{name} holds NUL bytes, so it is not plain text. Unpack it if it is a zip or "
                "tar archive; for UTF-16 without a BOM, set `encoding` to utf-16-le."
            )
        try:
            yield stream
        except UnicodeError:
            raise ValueError(
                f"{name}{_undecodable_line(file, codec)}: the text is not valid {codec}. "
                "Name its true encoding, such as cp1252, with `encoding`, or save it as UTF-8."
            ) from None


class _Unpacked(io.RawIOBase):
    """A file's bytes after decompression. Each decompressor has errors of its own types."""

    def __init__(self, file: BinaryIO, name: PathLike) -> None:
        self._stream: Any = xopen(file, "rb", threads=0)
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise ValueError(
                f"{self._name} is damaged or cut short ({error}). Download or compress it again."
            ) from error


def _undecodable_line(file: BinaryIO, codec: str) -> str:
    """Where the first bad byte is. It takes a second read, which a pipe does not allow."""
    with suppress(OSError, ValueError):
        file.seek(0)
        data, line = io.BufferedReader(_Unpacked(file, "")), 1
        stream = io.TextIOWrapper(data, codec, "surrogateescape")
        while chunk := stream.read(1 << 20):
            if found := _UNDECODED.search(chunk):
                line += chunk.count("\n", 0, found.start())
                return f", line {line}"
            line += chunk.count("\n")
    return ""
