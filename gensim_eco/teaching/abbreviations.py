"""The abbreviations that a text itself defines, as in "cystic fibrosis (CF)"."""

from collections.abc import Iterator
from typing import Any

import numpy as np

_LONGEST = 10  # letters


def defined(
    ids: np.ndarray, keys: list[Any], brackets: tuple[int, int]
) -> Iterator[tuple[Any, ...]]:
    """For each definition in a piece of the corpus, the short word and then the long form."""
    inside = np.flatnonzero((ids[:-2] == brackets[0]) & (ids[1:-1] >= 0) & (ids[2:] == brackets[1]))
    for at in inside.tolist():
        short = str(keys[ids[at + 1]]).casefold()
        if 2 <= len(short) <= _LONGEST and short[0].isalpha() and short.isalnum():
            before = ids[max(at - 2 * len(short) - 1, 0) : at]
            before = before[np.flatnonzero(np.append(-1, before) < 0)[-1] :].tolist()
            words = words_spanned(short, [str(keys[word]).casefold() for word in before])
            if words and ids[at + 1] not in before[-words:]:
                yield tuple(keys[word] for word in [ids[at + 1], *before[-words:]])


def words_spanned(short: str, words: list[str]) -> int:
    """The fewest last words that hold the letters in order, the first at a word's start.

    This is the rule of Schwartz and Hearst (2003).
    """
    for count in range(1, len(words) + 1):
        letters = iter("".join(words[-count:]))
        if next(letters, "") == short[0] and all(letter in letters for letter in short[1:]):
            return count
    return 0
