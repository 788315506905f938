"""What each word of a name is, and which part of the name it stands in."""

import functools
from typing import NamedTuple

from .._kernels.pairing import Part, Role
from .values import NO_VALUE, find_values
from .words import MARKS, MINUS_SIGN

# Prepositions: the words after one have another role in the name than those before.
_MARKERS = "of for from to into in on at by with against under over after before via"
_SMALL_WORDS = "the an and or de del della der des di du da la le el al van von und et y"
_SIGNS = f"+ # % < > ≤ ≥ $ € £ ¥ {MINUS_SIGN}"
_AFTER_A_MARK = int(Part.AFTER_A_MARK)  # an enum is too slow to use on every word
_ROLE_OF = (
    dict.fromkeys(_MARKERS.split(), Role.MARKER)
    | dict.fromkeys(_SMALL_WORDS.split(), Role.SMALL)
    | dict.fromkeys(_SIGNS.split(), Role.SIGN)
)


class Word(NamedTuple):
    """A folded word, or several that are one number or one unit."""

    spelling: str
    role: Role
    value: int


class Reading(NamedTuple):
    """A name's words, the `Part` that each stands in, and the amount at the place of each unit."""

    words: list[Word]
    parts: list[int]
    amounts: dict[int, int]


def read(tokens: list[str]) -> Reading:
    """Read what `words.split_with_commas` gave."""
    valued_by_start = {valued.start: valued for valued in find_values(tokens)}
    reading = Reading([], [], {})
    part = 0
    end = 0
    for place, token in enumerate(tokens):
        if place < end:
            continue  # it belongs to the number before it
        if token in MARKS:
            part = _part_after(token, part)
            continue

        valued = valued_by_start.get(place)
        if valued is None:
            word = _plain_word(token)
        else:
            end = valued.end
            word = Word(" ".join(tokens[place:end]), valued.role, valued.value)
            if valued.amount:
                reading.amounts[len(reading.words)] = valued.amount
        reading.words.append(word)
        reading.parts.append(part)
        part &= ~_AFTER_A_MARK
    return reading


def _part_after(mark: str, part: int) -> int:
    if mark == "(":
        part |= Part.ASIDE
    elif mark == ")":
        part &= ~int(Part.ASIDE)
    elif not part & Part.ASIDE:
        part |= Part.TAIL
    return int(part) | _AFTER_A_MARK


@functools.lru_cache(maxsize=1 << 16)
def _plain_word(token: str) -> Word:
    role = _ROLE_OF.get(token, Role.PLAIN)
    if role == Role.PLAIN and len(token) == 1 and token.isalpha() and token < "\u0530":
        role = Role.LETTER  # of the Latin, Greek or Cyrillic alphabet
    return Word(token, role, NO_VALUE)
