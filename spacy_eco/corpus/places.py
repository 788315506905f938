"""Where a phrase occurs, as one integer that is smaller for a better example."""

import numpy as np

MAX_START = (1 << 23) - 1
MAX_LENGTH = (1 << 7) - 1
_LINE_MASK = (1 << 33) - 1
# A title or a caption says little about a phrase.
_SHORTEST_GOOD_EXAMPLE = 8


def pack_places(
    lines: np.ndarray, starts: np.ndarray, lengths: np.ndarray | int, line_tokens: np.ndarray
) -> np.ndarray:
    """Earlier lines rank first, and those of few tokens last."""
    places = (lines.astype(np.int64) << 30 | starts << 7 | lengths).astype(np.uint64)
    return places | (line_tokens < _SHORTEST_GOOD_EXAMPLE).astype(np.uint64) << np.uint64(63)


def unpack_place(place: int) -> tuple[int, int, int]:
    """The line, and the start and end within it."""
    start = place >> 7 & MAX_START
    return place >> 30 & _LINE_MASK, start, start + (place & MAX_LENGTH)
