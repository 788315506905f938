"""Plain text in pieces of bounded size, however long its lines are."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

# Small enough for every tokenizer: Sudachi's limit is 49,149 bytes.
PIECE_LENGTH = 10_000
_UP_TO_SENTENCE_END = re.compile(r".*(?:[.!?]\s|[。！？])", re.DOTALL)
_UP_TO_SPACE = re.compile(r".*\s", re.DOTALL)
_WRAP_WIDTHS = range(45, 102)
_LAST_MARKS = (".", "!", "?", '."', ".”", ".)")


def split_text(text: str) -> Iterator[str]:
    """The text in pieces, cut after a sentence if possible, and otherwise between words."""
    start = 0
    while len(text) - start > PIECE_LENGTH:
        limit = start + PIECE_LENGTH
        cut = _UP_TO_SENTENCE_END.match(text, start, limit) or _UP_TO_SPACE.match(
            text, start, limit
        )
        end = cut.end() if cut else limit
        yield text[start:end]
        start = end
    yield text[start:]


def read_pieces(stream: TextIO, head: str = "") -> Iterator[str]:
    """Each line with its line break, a long one in pieces. `head` was already read."""
    rest = head or stream.readline(PIECE_LENGTH)
    while rest:
        if rest.endswith("\n") and len(rest) <= PIECE_LENGTH:
            yield rest
            rest = stream.readline(PIECE_LENGTH)
        elif len(rest) > PIECE_LENGTH:
            *pieces, rest = split_text(rest)
            yield from pieces
        elif more := stream.readline(PIECE_LENGTH):
            rest += more
        else:
            yield rest
            return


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
