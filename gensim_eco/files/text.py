"""Opening text files as people save them: compressed, with a BOM, with any line ending."""

import io
import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from charset_normalizer.utils import identify_sig_or_bom
from xopen import xopen

from ..paths import PathLike, as_path
from .kinds import Kind, kind_of

logger = logging.getLogger(__name__)

STDIN = Path("-")
_MOST_NAMED = 20
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_UTF_16 = re.compile(rb"([^\0]\0){4}|(\0[^\0]){4}")


def name_of(path: PathLike) -> str:
    """A file as messages call it."""
    return "stdin" if Path(path) == STDIN else str(path)


def check_exists(path: PathLike, cure: str) -> None:
    """Refuse a path that is neither there nor "-"."""
    if as_path(path) != STDIN and not as_path(path).exists():
        raise FileNotFoundError(f"{as_path(path)} does not exist. {cure}.")


def list_files(path: PathLike) -> list[Path]:
    """The file itself, or every file below a folder, in name order, without hidden ones."""
    path = as_path(path)
    check_exists(path, "Give a text file or a folder of them")
    files = list(_walk(path, set())) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"The folder {path} holds no files. Give a folder of text files.")
    return files


def readable_files(
    path: PathLike,
    encoding: str | None,
    can_read: Callable[[Path, Kind], bool] = lambda file, kind: False,
) -> list[Path]:
    """`list_files`, less a folder's files that are not text, unless the caller `can_read` them."""

    def kind_of_file(file: Path) -> Kind | None:
        with open_bytes(file) as data:
            return kind_in(data, file, encoding)

    files = list_files(path)
    seen = [file for file in files if file.is_file()] if as_path(path).is_dir() else []
    with ThreadPoolExecutor(4) as threads:  # to peek at a bz2 file is to unpack a megabyte
        kinds = dict(zip(seen, threads.map(kind_of_file, seen), strict=True))
    skipped = {file: kind for file, kind in kinds.items() if kind and not can_read(file, kind)}
    if len(skipped) == len(files):
        what, cure = skipped[files[0]]
        raise ValueError(f"{path} holds no text to read: {files[0].name} is {what}. {cure}.")
    if skipped:
        names = [str(file.relative_to(as_path(path))) for file in skipped]
        listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
        message = "Skipped %d of the %d files in %s, which hold no text to read: %s"
        logger.warning(message, len(names), len(files), path, listed)
    return [file for file in files if file not in skipped]


class Undecodable(ValueError):
    """Its message is the cause and then the cure."""

    def __str__(self) -> str:
        return " ".join(self.args)


@contextmanager
def among(count: int) -> Iterator[None]:
    """While one of so many files is read, advise no encoding: it would garble the others."""
    try:
        yield
    except Undecodable as error:
        if count == 1:
            raise
        raise ValueError(
            f"{error.args[0]} Convert that file to UTF-8, as with iconv. Files that are read "
            "together must be encoded alike."
        ) from None


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if not entry.name.startswith(".") and entry.name not in _CLUTTER:
            yield from _walk(entry, visited) if entry.is_dir() else [entry]


@contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a plain, gzip, bzip2, xz or zstd file for reading, whatever its name, or "-" for stdin.

    A byte order mark decides the encoding; otherwise it is `encoding`, or UTF-8. Undecodable
    bytes and damaged archives raise a ValueError that names the file.
    """
    with open_bytes(path) as data, decoded(data, path, encoding) as stream:
        yield stream


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """The first half of `open_text`: the bytes after decompression."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if Path(path) == STDIN else stack.enter_context(_unnamed(path))
        yield stack.enter_context(io.BufferedReader(_Unpacked(file, name_of(path))))


@contextmanager
def decoded(data: io.BufferedReader, path: PathLike, encoding: str | None) -> Iterator[TextIO]:
    """The second half of `open_text`."""
    name, head = name_of(path), data.peek()[:1024]
    codec = _codec(head, encoding)
    if kind := kind_in(data, path, encoding):
        raise ValueError(f"{name} is {kind.what}, not text. {kind.cure}.")
    if b"\0" in head and b"\0" not in " ".encode(codec):
        raise Undecodable(
            f"{name} holds NUL bytes, as UTF-16 without a BOM does.",
            "Save it as UTF-8, or set `encoding` to utf-16-le.",
        )
    stream = io.TextIOWrapper(data, codec)
    try:
        yield stream
    except UnicodeError:
        raise Undecodable(
            f"{name}{_undecodable_line(path, codec)}: the text is not valid {codec}.",
            "Name its true encoding, such as cp1252, with `encoding`, or save it as UTF-8.",
        ) from None


def kind_in(data: io.BufferedReader, path: PathLike, encoding: str | None = None) -> Kind | None:
    """What the file is, if it is not text."""
    head = data.peek()[:8192]
    is_wide = b"\0" in " ".encode(_codec(head, encoding)) or _UTF_16.match(head)
    is_binary = b"\0" in head[:1024] and not is_wide
    return kind_of(head, Path(path).name, is_binary)


@contextmanager
def seekable(data: io.BufferedReader, path: PathLike) -> Iterator[BinaryIO]:
    """The same bytes for a reader that jumps about. A pipe or a compressed file is copied."""
    if Path(path) != STDIN and as_path(path).is_file():
        with as_path(path).open("rb") as file:
            if file.peek()[:4] == data.peek()[:4]:
                yield file
                return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(data, copy)
        yield copy


@contextmanager
def _unnamed(path: PathLike) -> Iterator[BinaryIO]:
    """xopen trusts a name's suffix over the content, so it gets the file without its name."""
    with as_path(path).open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        yield file


def _codec(head: bytes, encoding: str | None) -> str:
    marked, _ = identify_sig_or_bom(head)
    marked = None if marked == "utf_7" else marked  # its mark, "+/v8", is ordinary text too
    codec = "utf-8-sig" if marked == "utf_8" else marked or encoding or "utf-8"
    try:
        " ".encode(codec)
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
    return codec


class _Unpacked(io.RawIOBase):
    """A file's bytes after decompression. Each decompressor has errors of its own types."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._stream: Any = xopen(file, "rb", threads=0)
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        try:
            # `readinto` loops in C, where a signal between two reads waits until the pipe ends.
            while filled < len(view) and (count := self._stream.readinto1(view[filled:])):
                filled += count
            return filled
        except Exception as error:
            raise ValueError(
                f"{self._name} is damaged or cut short ({error}). Download or compress it again."
            ) from error


def _undecodable_line(path: PathLike, codec: str) -> str:
    """Where the first bad byte is. It takes a second read, which a pipe does not allow."""
    if Path(path) == STDIN or not as_path(path).is_file():
        return ""
    with suppress(OSError, ValueError), open_bytes(path) as data:
        stream, line = io.TextIOWrapper(data, codec, "surrogateescape"), 1
        while chunk := stream.read(1 << 20):
            if found := _UNDECODED.search(chunk):
                line += chunk.count("\n", 0, found.start())
                return f", line {line}"
            line += chunk.count("\n")
    return ""
