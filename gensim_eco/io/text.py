"""Opening text files as people save them: compressed, with a BOM, with any line ending."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

PathLike = str | os.PathLike[str]

_DECOMPRESSORS: list[tuple[re.Pattern[bytes], Any]] = [
    (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"), bz2.open),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.open),
]
# UTF-32 first: its little-endian mark starts with UTF-16's.
_BOMS = [
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
]
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_UNDECODABLE = "\udfff"
codecs.register_error("eco-mark", lambda error: (_UNDECODABLE, getattr(error, "end", 0)))


def as_path(path: PathLike) -> Path:
    """A user's path, with ~ for their home as in gensim."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (it leaves "~draft.txt" alone)


def list_files(path: PathLike) -> list[Path]:
    """The file itself, or every file below a folder, in name order, without hidden ones."""
    path = as_path(path)
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist. Give a text file or a folder of them.")
    if not path.is_dir():
        return [path]
    files = list(_walk(path, set()))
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
def open_text(
    path: PathLike, encoding: str | None = None, newline: str | None = None
) -> Iterator[TextIO]:
    """Open a plain, gz, bz2 or xz file for reading, whatever its name.

    A byte order mark decides the encoding; otherwise it is `encoding`, or UTF-8. Undecodable
    bytes and damaged archives raise a ValueError that names the file.
    """
    try:
        with _open(path, encoding, newline, "strict") as stream:
            yield stream
    except UnicodeError:
        hint = "its true encoding" if encoding else "its encoding, such as cp1252,"
        raise ValueError(
            f"{path}{_undecodable_line(path, encoding)}: the text is not valid "
            f"{encoding or 'utf-8'}. Name {hint} with the `encoding` option, or save it as UTF-8."
        ) from None
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        # gzip and bz2 report damage as an OSError without an errno.
        if isinstance(error, OSError) and error.errno is not None:
            raise
        raise ValueError(
            f"{path} is damaged or cut short ({error}). Download or compress it again."
        ) from error


@contextmanager
def _open(
    path: PathLike, encoding: str | None, newline: str | None, errors: str
) -> Iterator[TextIO]:
    try:
        encoding = codecs.lookup(encoding or "utf-8").name
        "".encode(encoding)  # some codecs, such as hex, are not for text
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
    with ExitStack() as stack:
        raw: Any = stack.enter_context(as_path(path).open("rb"))
        for magic, decompress in _DECOMPRESSORS:
            if magic.match(raw.peek(16)):
                raw = stack.enter_context(decompress(raw))
                break
        head = raw.peek(1024)[:1024]
        encoding = next((name for marks, name in _BOMS if head.startswith(marks)), encoding)
        if head.startswith(b"\x28\xb5\x2f\xfd"):
            raise ValueError(
                f"{path} is compressed with zstd. Unpack it, or use gzip, bzip2 or xz."
            )
        if b"\0" in head and not encoding.startswith(("utf-16", "utf-32")):
            raise ValueError(
                f"{path} holds NUL bytes, so it is not plain text. Unpack it if it is a zip or "
                "tar archive; for UTF-16 without a BOM, set the `encoding` option to utf-16-le."
            )
        yield stack.enter_context(io.TextIOWrapper(raw, encoding, errors, newline))


def _undecodable_line(path: PathLike, encoding: str | None) -> str:
    """Where the first bad byte is. It takes a second read, which a pipe does not allow."""
    if as_path(path).is_file():
        line = 1
        with suppress(UnicodeError), _open(path, encoding, None, "eco-mark") as stream:
            while chunk := stream.read(1 << 20):
                before, found, _ = chunk.partition(_UNDECODABLE)
                line += before.count("\n")
                if found:
                    return f", line {line}"
    return ""
