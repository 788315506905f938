"""The words of a name that have a value: numbers in any spelling, units and negations.

Two words with one value are the same ("2", "II" and "second"). Two with different values can never
stand for each other, however alike they are spelt.
"""

import functools
import re
import zlib
from fractions import Fraction
from typing import NamedTuple

import roman
from text_to_num import Token, find_numbers

from .._kernels.pairing import Role
from .units import LONGEST_UNIT, UNITS, Unit

NO_VALUE = 0
NEGATION = 1  # the value of "not" and its like

_NEGATIONS = {"non", "not", "without", "anti", "nicht", "ohne", "sans"}
_FRACTION_WORDS = {"half": Fraction(1, 2), "quarter": Fraction(1, 4)}
_PARTS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "eighths": 8}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER_JOINTS = ("and", "point")  # "a hundred and five", "two point five"
_DECIMAL = re.compile(r"\d{1,18}(?:\.\d{1,18})?|\d{1,2}/[1-9]\d?")  # not a version such as 2.0.1
_VERSION = re.compile(r"\d+\.[1-3]0")  # Python 3.10 is not 3.1, but 3.10 kg is 3.1 kg
_ORDINAL_ENDINGS = ("first", "second", "third", "th")
# Short numerals with L, C, D or M are far more often words and abbreviations.
_ROMAN = re.compile(r"[ivx]{1,2}|xl|l[vx]|(?!(?:mix|div|dix|liv)$)[ivxlcdm]{3,15}")


class Valued(NamedTuple):
    """The words from `start` up to `end`, which together have a value."""

    start: int
    end: int
    role: Role
    value: int
    amount: int = NO_VALUE  # for a unit: of it and its number, the same for "0.5 g" and "500 mg"


class _Token(Token):
    """A word, as text2num takes it."""

    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


@functools.lru_cache(maxsize=1 << 16)
def value_of(word: str) -> int:
    """The same for "2", "02", "2.0", "ii" and "two", and for all negations. 0 for other words."""
    if word in _NEGATIONS:
        return NEGATION
    number = _number_of(word)
    if number is not None:
        return _value_named(str(number))
    if word[0].isdigit():
        return _value_named(word)
    return NO_VALUE


def find_values(words: list[str]) -> list[Valued]:
    """The numbers, units and negations among a name's words, in order."""
    if not any(map(value_of, words)) and "no" not in words:
        return []
    found = []
    place = 0
    while place < len(words):
        word = words[place]
        number, end = _read_number(words, place)
        if number is not None:
            unit, unit_end = _read_unit(words, end)
            is_version = not unit and _VERSION.fullmatch(word)
            value = _value_named(word if is_version else str(number))
            found.append(Valued(place, end, Role.NUMBER, value))
            if unit:
                amount = _value_named(f"{number * unit.size} {unit.measure}")
                found.append(Valued(end, unit_end, Role.UNIT, _value_named(unit.name), amount))
            end = unit_end
        elif _negates(words, place):
            found.append(Valued(place, end, Role.NEGATION, NEGATION))
        elif value_of(word):
            found.append(Valued(place, end, Role.NUMBER, value_of(word)))
        place = end
    return found


def _negates(words: list[str], place: int) -> bool:
    if words[place] == "no":
        # In "no 5" it means "number".
        return place + 1 < len(words) and not value_of(words[place + 1])
    return words[place] in _NEGATIONS


def _read_number(words: list[str], start: int) -> tuple[Fraction | None, int]:
    """The number that starts here, if one does, and the end of its words."""
    number = _number_of(words[start])
    end = start + 1
    if number is None:
        return None, end
    if _is_spelled_out(words[start]):
        number, end = _read_spelled_number(words, start)

    following = words[end : end + 3]
    if not following:
        return number, end
    fraction = _number_of(following[0]) if "/" in following[0] else None
    if fraction is not None and number.denominator == 1:  # "1 1/2"
        return number + fraction, end + 1
    is_and_a = following[:2] in (["and", "a"], ["and", "one"])
    if is_and_a and following[-1] in _FRACTION_WORDS:  # "one and a half"
        return number + _FRACTION_WORDS[following[-1]], end + 3
    is_cardinal = _is_spelled_out(words[start]) and not words[end - 1].endswith(_ORDINAL_ENDINGS)
    if is_cardinal and number < _PARTS.get(following[0], 0):  # "three quarters"
        return number / _PARTS[following[0]], end + 1
    if following[0] in _MULTIPLES:  # "5 million"
        return number * _MULTIPLES[following[0]], end + 1
    return number, end


def _read_spelled_number(words: list[str], start: int) -> tuple[Fraction, int]:
    """Such as "twenty first" or "one hundred and five"."""
    end = start
    last = min(len(words), start + 12)  # no number is longer, and a long cell must stay quick
    while end < last and (_is_spelled_out(words[end]) or words[end] in _NUMBER_JOINTS):
        end += 1
    first = find_numbers([_Token(word) for word in words[start:end]], "en", 0)[0]
    return Fraction(str(first.value)), start + first.end


def _read_unit(words: list[str], start: int) -> tuple[Unit | None, int]:
    """The unit that starts here, if one does, and the end of its words."""
    for end in range(min(start + LONGEST_UNIT, len(words)), start, -1):
        unit = UNITS.get(" ".join(words[start:end]))
        if unit:
            return unit, end
    return None, start


@functools.lru_cache(maxsize=1 << 16)
def _number_of(word: str) -> Fraction | None:
    """The number that one word is, in digits, in Roman numerals or in English."""
    if _DECIMAL.fullmatch(word):
        return Fraction(word)
    if _ROMAN.fullmatch(word):
        try:
            return Fraction(roman.fromRoman(word.upper()))
        except roman.InvalidRomanNumeralError:
            return None  # a word such as "civil"
    if word == "half":
        return _FRACTION_WORDS[word]
    if _is_spelled_out(word):
        return _read_spelled_number([word], 0)[0]
    return None


@functools.lru_cache(maxsize=1 << 16)
def _is_spelled_out(word: str) -> bool:
    """Whether it is an English word for a number. text2num would also take "o" and "thirds"."""
    if not (word.isascii() and word.isalpha()) or word == "o" or word.endswith("s"):
        return False
    return bool(find_numbers([_Token(word)], "en", 0))


def _value_named(name: str) -> int:
    """The value of a number or a unit."""
    return NEGATION + 1 + zlib.crc32(name.encode())
