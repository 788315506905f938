"""Plain text in pieces of bounded size, however long its lines are."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

# Small enough for every tokenizer: Sudachi's limit is 49,149 bytes.
PIECE_LENGTH = 10_000
_UP_TO_CUT = re.compile(r".*(?:[.!?]\s|[。！？])|.*\s", re.DOTALL)  # a sentence's end, or a space
# The lengths that a full line of wrapped text may have, with its line break.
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


def read_pieces(stream: TextIO) -> Iterator[str]:
    """Each line with its line break, a long one in pieces."""
    rest = stream.readline(PIECE_LENGTH)
    while rest:
        if len(rest) > PIECE_LENGTH:
            *pieces, rest = split_text(rest)
            yield from pieces
        elif rest.endswith("\n"):
            yield rest
            rest = stream.readline(PIECE_LENGTH)
        else:
            # The line goes on, unless the file ends here.
            more = stream.readline(PIECE_LENGTH)
            if not more:
                yield rest
                return
            rest += more


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines of a sentence that was wrapped to a page's width.

    Text with no capitals gives no sign of where sentences start, so its lines stay apart.
    """
    unfinished = ""
    for line in lines:
        starts_in_lower_case = line.lstrip()[:1].islower()
        if unfinished and starts_in_lower_case and len(unfinished) + len(line) <= PIECE_LENGTH:
            text = f"{unfinished.rstrip()} {line.lstrip()}"
        else:
            if unfinished:
                yield unfinished
            text = line

        is_wrapped = len(line) in _WRAP_WIDTHS and not line.rstrip().endswith(_LAST_MARKS)
        if is_wrapped and not text.islower():
            unfinished = text
        else:
            unfinished = ""
            yield text
    if unfinished:
        yield unfinished
