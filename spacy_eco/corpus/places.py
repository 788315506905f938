"""Where a phrase occurs, as one integer that is smaller for a better example.

From the highest bit down, it holds whether the line is too short to be a good example, the line's
number, the phrase's first token, and its length in tokens.
"""

import numpy as np

_LENGTH_BITS = 7
_START_BITS = 23
_LINE_BITS = 33
_START_SHIFT = _LENGTH_BITS
_LINE_SHIFT = _START_SHIFT + _START_BITS
_SHORT_LINE_FLAG = np.uint64(1 << (_LINE_SHIFT + _LINE_BITS))

MAX_LENGTH = (1 << _LENGTH_BITS) - 1
MAX_START = (1 << _START_BITS) - 1
_MAX_LINE = (1 << _LINE_BITS) - 1
# A title or a caption says little about a phrase.
_SHORTEST_GOOD_EXAMPLE = 8


def pack_places(
    lines: np.ndarray, starts: np.ndarray, lengths: np.ndarray | int, line_tokens: np.ndarray
) -> np.ndarray:
    """Earlier lines rank first, and those of few tokens last."""
    places = (lines.astype(np.int64) << _LINE_SHIFT) | (starts << _START_SHIFT) | lengths
    flags = np.where(line_tokens < _SHORTEST_GOOD_EXAMPLE, _SHORT_LINE_FLAG, np.uint64(0))
    return places.astype(np.uint64) | flags


def unpack_place(place: int) -> tuple[int, int, int]:
    """The line, and the start and end within it."""
    line = (place >> _LINE_SHIFT) & _MAX_LINE
    start = (place >> _START_SHIFT) & MAX_START
    length = place & MAX_LENGTH
    return line, start, start + length
