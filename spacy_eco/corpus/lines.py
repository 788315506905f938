"""Plain text in pieces of bounded size, however long its lines are."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

# Small enough for every tokenizer: Sudachi's limit is 49,149 bytes.
PIECE_LENGTH = 10_000
_UP_TO_CUT = re.compile(r".*(?:[.!?]\s|[。！？])|.*\s", re.DOTALL)  # a sentence's end, or a space
_WRAP_WIDTHS = range(45, 102)
_LAST_MARKS = (".", "!", "?", '."', ".”", ".)")


def split_text(text: str) -> Iterator[str]:
    """The text in pieces, cut after a sentence if possible, and otherwise between words."""
    start = 0
    while len(text) - start > PIECE_LENGTH:
        cut = _UP_TO_CUT.match(text, start, start + PIECE_LENGTH)
        end = cut.end() if cut else start + PIECE_LENGTH
        yield text[start:end]
        start = end
    yield text[start:]


def read_pieces(stream: TextIO, head: str = "") -> Iterator[str]:
    """Each line with its line break, a long one in pieces. `head` was already read."""
    rest = head or stream.readline(PIECE_LENGTH)
    while rest:
        if len(rest) > PIECE_LENGTH:
            *pieces, rest = split_text(rest)
            yield from pieces
        elif not rest.endswith("\n") and (more := stream.readline(PIECE_LENGTH)):
            rest += more
        else:
            yield rest
            rest = stream.readline(PIECE_LENGTH)


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines of a sentence that was wrapped to a page's width.

    Text with no capitals gives no sign of where sentences start, so its lines stay apart.
    """
    held = ""
    for line in lines:
        if held and line.lstrip()[:1].islower() and len(held) + len(line) <= PIECE_LENGTH:
            text = f"{held.rstrip()} {line.lstrip()}"
        else:
            if held:
                yield held
            text = line
        unfinished = len(line) in _WRAP_WIDTHS and not line.rstrip().endswith(_LAST_MARKS)
        held = text if unfinished and not text.islower() else ""
        if not held:
            yield text
    if held:
        yield held
