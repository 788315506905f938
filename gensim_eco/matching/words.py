"""A name's words, without what differs between two ways of typing it.

Some words also have a *value*: numbers, units and negations. Two words with one value are the same
("2" and "two"), and two with different values can never stand for each other, however alike they
are spelt.
"""

import re
import unicodedata
import zlib
from typing import NamedTuple

from .._kernels.evidence import NEGATION
from ..folding import fold, is_invisible
from ..text_rules import UNSPACED

NO_VALUE = 0
BRACKETS = ("(", ")")

# What is left of a folded text: numbers, runs of letters, and signs that tell names apart.
_WORD = re.compile(r"\d+(?:\.\d+)*|[+#%()]|[^\d .+#%()]+")
# A minus, as in "-2.00" and "blood group A-", where it can't be a hyphen or a dash.
_MINUS = re.compile(r"(?<![^\s(])[-−](?=\.?\d)|(?<=\w)[-−](?=\s*$|\))")
_MINUS_SIGN = "⊖"  # stands for it, since folding turns a hyphen into a space
_BARE_POINT = re.compile(r"(?<![^ (])\.(?=\d)")  # ".5"
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d+),(?=\d\d?(?![\d,.]))")  # "2,5"
_DOTTED_INITIALS = re.compile(r"\b(?:[^\W\d]\.){1,9}[^\W\d]\b")  # "u.s.a"
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")  # "1,000"
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")  # "42nd"

_APOSTROPHES = "'’‘`´ʼ"
_KEPT_MARKS = {mark: mark for mark in ".,+#%()"} | {"[": "(", "]": ")", "&": " and "}
_COMPARISONS = "<>≤≥" + _MINUS_SIGN
_IDLE_SYMBOLS = "®©™°"

_NUMERALS = (
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
)
_DIGITS_OF_NUMERAL = {
    word: str(number) for row in _NUMERALS for number, word in enumerate(row.split(), start=1)
}
_NEGATIONS = {"non", "not", "without", "anti", "nicht", "ohne", "sans"}
# After a number, these are part of it.
_UNITS = "mg mcg kg ml cl dl mm cm km kb mb gb tb khz mhz ghz oz lb"
_UNIT_OF = {unit: unit for unit in _UNITS.split()} | {"ug": "mcg", "μg": "mcg", "lbs": "lb"}


class ValuedWord(NamedTuple):
    """A word that has its value only beside its neighbours, as in "5 mg" and "no fever"."""

    spelling: str
    value: int


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself. Unicode's size bounds it."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._folded(chr(code)))

    def _folded(self, letter: str) -> str:
        """What one character becomes. Spaces around it make it a word of its own."""
        category = unicodedata.category(letter)
        if is_invisible(letter) or letter in _APOSTROPHES:
            return ""
        if letter in _KEPT_MARKS:
            return _KEPT_MARKS[letter]
        if letter in _IDLE_SYMBOLS:
            return " "
        if letter in _COMPARISONS or category in ("So", "Sc"):  # other symbols, and currencies
            return f" {letter} "
        if letter.isdecimal():
            return str(int(letter))
        plain = fold(letter)
        if plain != letter:
            return plain.translate(self)
        if category[0] not in "LMN":  # letters, their marks, and numbers
            return " "
        if UNSPACED.match(letter):
            return f" {letter} "
        return letter


_FOLDING = _Folding()


def split(text: str) -> list[str]:
    """The folded words, with "(" and ")" where the text has brackets."""
    # Each test saves most names a search.
    if "-" in text or "−" in text:
        text = _MINUS.sub(_MINUS_SIGN, text)
    text = text.translate(_FOLDING)
    if "." in text:
        text = _BARE_POINT.sub("0.", text)
        text = _DOTTED_INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "," in text:
        text = _THOUSANDS_COMMA.sub("", text)
        text = _DECIMAL_COMMA.sub(r"\1.", text)
        text = text.replace(",", " ")
    text = _ORDINAL_ENDING.sub("", text)
    return _WORD.findall(text)


def in_context(words: list[str]) -> list[str | ValuedWord]:
    """The words, with a `ValuedWord` for a unit after a number and for a "no" that negates."""
    marked: list[str | ValuedWord] = list(words)
    for place, word in enumerate(words):
        if word in _UNIT_OF and place > 0 and words[place - 1][0].isdigit():
            unit = _UNIT_OF[word]
            marked[place] = ValuedWord(unit, _value_named(unit))
        # In "no 5" it means "number".
        elif word == "no" and place + 1 < len(words) and not value_of(words[place + 1]):
            marked[place] = ValuedWord(word, int(NEGATION))
    return marked


def form_of(words: list[str]) -> str:
    """What two names share if they differ only in case, accents, spacing and punctuation."""
    return " ".join(word for word in words if word not in BRACKETS)


def value_of(word: str) -> int:
    """The same for "2", "02", "2.0", "ii" and "two", and for all negations. 0 for other words."""
    if word[0].isdigit():
        if word.count(".") == 1:  # a decimal, and not a version such as 2.0.0
            word = word.rstrip("0").rstrip(".")
        return _value_named(word.lstrip("0"))
    if word in _DIGITS_OF_NUMERAL:
        return _value_named(_DIGITS_OF_NUMERAL[word])
    if word in _NEGATIONS:
        return int(NEGATION)
    return NO_VALUE


def _value_named(name: str) -> int:
    """The value of a number or a unit. The kernel knows those by being above a negation's."""
    return NEGATION + 1 + zlib.crc32(name.encode())
