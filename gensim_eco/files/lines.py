"""A text's numbered lines, with a sample of the first, from which readers tell its layout."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TextIO

from .rows import row_error

MAX_ROW_LENGTH = 1 << 27  # a row is held whole, unlike a line of plain text
_SAMPLE_LINES = 200
_SAMPLE_LENGTH = 1 << 22


class Lines(NamedTuple):
    """The lines of one file.

    Attributes:
        source: the file as messages call it.
        sample: the first lines that are not blank, each ending in a line feed. An empty text
            has one empty string.
        numbered: every line from the first, with its number.
    """

    source: object
    sample: list[str]
    numbered: Iterator[tuple[int, str]]


def read_lines(stream: TextIO, source: object) -> Lines:
    """Read the sample now, and leave the other lines for when they are needed."""
    numbered = _numbered(stream, source)
    top = []
    length = 0
    quotes = 0
    for number, line in numbered:
        top.append((number, line))
        length += len(line)
        quotes += line.count('"')
        # A sample that ended inside a quoted cell would show a stray quote.
        if (len(top) >= _SAMPLE_LINES and quotes % 2 == 0) or length > _SAMPLE_LENGTH:
            break
    sample = [line.rstrip("\r\n") + "\n" for _, line in top if not line.isspace()]
    return Lines(source, sample or [""], chain(top, numbered))


def _numbered(stream: TextIO, source: object) -> Iterator[tuple[int, str]]:
    number = 0
    while line := stream.readline(MAX_ROW_LENGTH):
        number += 1
        if len(line) >= MAX_ROW_LENGTH:
            problem = f"the row has over {MAX_ROW_LENGTH:,} characters"
            cure = "Split it, or save a corpus as plain text"
            raise row_error(source, "line", number, f"{problem}. {cure}")
        # Files that were joined with `cat` have a byte order mark at each seam.
        yield number, line.lstrip("\ufeff") or "\n"
