"""Finding the abbreviations that a text itself defines, as in "cystic fibrosis (CF)"."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

_MIN_LETTERS = 2
_MAX_LETTERS = 10


class Definition(NamedTuple):
    """An abbreviation and the words that it stands for, as the corpus spells them."""

    short: Any
    long_form: tuple[Any, ...]


def find_definitions(
    ids: np.ndarray, keys: list[Any], opening: int, closing: int
) -> Iterator[Definition]:
    """The definitions in a piece of a corpus.

    Args:
        ids: the piece, as places in `keys`. A negative id is an unknown word or a sentence's end.
        keys: the corpus's words.
        opening, closing: the ids of "(" and ")".
    """
    holds_one_word = (ids[:-2] == opening) & (ids[1:-1] >= 0) & (ids[2:] == closing)
    for bracket in np.flatnonzero(holds_one_word).tolist():
        short_id = ids[bracket + 1]
        letters = str(keys[short_id]).casefold()
        if not _could_abbreviate(letters):
            continue
        # A long form may skip words such as "of", but it has at most about two for each letter.
        before = _words_before(ids, bracket, limit=2 * len(letters) + 1)
        length = words_spanned(letters, [str(keys[word]).casefold() for word in before])
        if length == 0:
            continue
        long_ids = before[-length:]
        if short_id not in long_ids:
            yield Definition(keys[short_id], tuple(keys[word] for word in long_ids))


def words_spanned(short: str, words: list[str]) -> int:
    """How many of the last `words` the abbreviation `short` stands for, or 0 if it fits none.

    They are the fewest that hold its letters in order, with the first letter at a word's start.
    This is the rule of Schwartz and Hearst (2003).
    """
    for count in range(1, len(words) + 1):
        text = "".join(words[-count:])
        if text.startswith(short[0]) and _holds_in_order(text[1:], short[1:]):
            return count
    return 0


def _could_abbreviate(word: str) -> bool:
    return _MIN_LETTERS <= len(word) <= _MAX_LETTERS and word[0].isalpha() and word.isalnum()


def _words_before(ids: np.ndarray, end: int, limit: int) -> list[int]:
    """Up to `limit` ids before `end`, back to an unknown word or the start of the sentence."""
    start = end
    while start > max(end - limit, 0) and ids[start - 1] >= 0:
        start -= 1
    return ids[start:end].tolist()


def _holds_in_order(text: str, letters: str) -> bool:
    place = -1
    for letter in letters:
        place = text.find(letter, place + 1)
        if place < 0:
            return False
    return True
