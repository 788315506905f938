"""The bytes of a user's file or of stdin, after decompression."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from ..paths import PathLike, as_path

STDIN = Path("-")
# How much `peek` shows of a file, which is all that decides its format.
_BUFFER_SIZE = 1 << 16
# xopen takes whatever starts with "BZh" for bzip2. The real thing goes on with a block or an end.
_NOT_BZIP2 = re.compile(rb"BZh(?![1-9](1AY&SY|\x17rE8P\x90))")
# pzstd starts with a frame that readers skip, whose mark xopen does not know.
_SKIPPABLE_ZSTD_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")


def name_of(path: PathLike) -> str:
    """A file as messages call it."""
    return "stdin" if Path(path) == STDIN else str(path)


def is_regular_file(path: PathLike) -> bool:
    """Whether the file can be read twice, unlike stdin or a pipe."""
    return Path(path) != STDIN and as_path(path).is_file()


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a plain, gzip, bzip2, xz or zstd file, or "-" for stdin."""
    with ExitStack() as stack:
        file: Any = sys.stdin.buffer
        if Path(path) != STDIN:
            file = stack.enter_context(_open_without_name(path))
        elif not hasattr(file, "peek"):  # a stand-in for stdin, as test runners make
            file = io.BufferedReader(file)

        if not _NOT_BZIP2.match(file.peek()):
            format = "zst" if _SKIPPABLE_ZSTD_FRAME.match(file.peek()) else None
            file = xopen(file, "rb", threads=0, format=format)
        checked = _CheckedReader(file, name_of(path))
        yield stack.enter_context(io.BufferedReader(checked, _BUFFER_SIZE))


@contextmanager
def seekable(data: io.BufferedReader, path: PathLike) -> Iterator[BinaryIO]:
    """The same bytes for a reader that jumps about. A pipe or a compressed file is copied."""
    if is_regular_file(path):
        with as_path(path).open("rb") as file:
            is_compressed = file.peek()[:4] != data.peek()[:4]
            if not is_compressed:
                yield file
                return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(data, copy)
        yield copy


@contextmanager
def _open_without_name(path: PathLike) -> Iterator[BinaryIO]:
    """xopen would trust the name, but browsers unpack a download and still call it .gz."""
    with as_path(path).open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        yield file


class _CheckedReader(io.RawIOBase):
    """Turns the errors of every decompressor, whose types differ, into one that names the file."""

    def __init__(self, stream: Any, name: str) -> None:
        self._stream = stream
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        filled = 0
        try:
            # `readinto` loops in C, where a signal between two reads waits until the pipe ends.
            while filled < len(view):
                count = self._stream.readinto1(view[filled:])
                if not count:
                    break
                filled += count
        except Exception as error:
            raise ValueError(
                f"{self._name} is damaged or cut short ({error}). Download or compress it again."
            ) from error
        return filled
