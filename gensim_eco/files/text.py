"""Turning a file's bytes into text, and saying where that fails.

The encoding is never guessed. It is that of a byte order mark, or the user's, or UTF-8.
"""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from ..paths import PathLike
from .formats import NotText, not_text
from .streams import is_regular_file, name_of, open_bytes

# UTF-32 comes first, since one of its marks starts with one of UTF-16's.
_ENCODING_OF_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
    "\ufeff".encode("gb18030"): "gb18030",
}
# What the error handler "surrogateescape" puts in the place of a bad byte.
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Undecodable(ValueError):
    """A file is not in the encoding that it was read in. `argument` is the way to name another."""

    def __init__(self, cause: str, argument: str = "encoding") -> None:
        super().__init__(cause, argument)
        self.cause = cause
        self.argument = argument

    def __str__(self) -> str:
        return (
            f"{self.cause} Name its true encoding, such as cp1252 or utf-16-le, with "
            f"`{self.argument}`, or save it as UTF-8."
        )


@contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a plain or compressed text file for reading, or "-" for stdin.

    Undecodable bytes and damaged archives raise a ValueError that names the file.
    """
    with open_bytes(path) as data, decoded(data, path, encoding) as stream:
        yield stream


@contextmanager
def decoded(data: io.BufferedReader, path: PathLike, encoding: str | None) -> Iterator[TextIO]:
    """`open_text`, for a file whose bytes are open already."""
    other = not_text(path, data.peek())
    if other and not other.may_be_text:
        raise _not_text_error(path, other)
    codec = codec_of(data.peek(), encoding)
    stream = io.TextIOWrapper(data, codec)
    try:
        yield stream
    except UnicodeError:
        if other:
            raise _not_text_error(path, other) from None
        raise undecodable(path, codec) from None


def codec_of(start: bytes, encoding: str | None) -> str:
    """The encoding of a file that starts so, and for which the user gave `encoding`."""
    for mark, codec in _ENCODING_OF_MARK.items():
        if start.startswith(mark):
            return codec
    codec = encoding or "utf-8"
    try:
        " ".encode(codec)
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
    return codec


def has_byte_order_mark(start: bytes) -> bool:
    """Whether a file that starts so names its own encoding, whatever the user gave."""
    return start.startswith(tuple(_ENCODING_OF_MARK))


def undecodable(path: PathLike, codec: str) -> Undecodable:
    """The error for a file that is not in this encoding, with the line if that can be found."""
    where = name_of(path)
    line = _first_undecodable_line(path, codec)
    if line:
        where += f", line {line}"
    return Undecodable(f"{where}: the text is not valid {codec}.")


@contextmanager
def among(file_count: int) -> Iterator[None]:
    """While one of several files is read, advise no encoding: it would garble the others."""
    try:
        yield
    except Undecodable as error:
        if file_count == 1:
            raise
        raise ValueError(
            f"{error.cause} Convert that file to UTF-8, as with iconv, or move it away if it is "
            "not text. Files that are read together must be encoded alike."
        ) from None


def _not_text_error(path: PathLike, other: NotText) -> ValueError:
    return ValueError(f"{name_of(path)} is {other.what}, not text. {other.cure}.")


def _first_undecodable_line(path: PathLike, codec: str) -> int | None:
    """Finding it takes a second read, which a pipe does not allow."""
    if not is_regular_file(path):
        return None
    with suppress(OSError, LookupError, ValueError), open_bytes(path) as data:
        stream = io.TextIOWrapper(data, codec, "surrogateescape")
        line = 1
        while chunk := stream.read(1 << 20):
            bad_byte = _ESCAPED_BYTE.search(chunk)
            if bad_byte:
                return line + chunk.count("\n", 0, bad_byte.start())
            line += chunk.count("\n")
    return None
