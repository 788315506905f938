"""A name's words, without what differs between two ways of typing it."""

import re
import unicodedata
import zlib

from .._kernels.atoms import UNADORNED, is_invisible
from .._kernels.evidence import NEGATION
from ..text_rules import UNSPACED

# What is left of a folded text: numbers, runs of letters, and signs that tell names apart.
_WORD = re.compile(r"\d+(?:\.\d+)*|[+#%()]|[^\d .+#%()]+")
# A minus, as in "-2.00" and "blood group A-", where it can't be a hyphen or a dash.
_MINUS = re.compile(r"(?<![^\s(])[-−](?=\.?\d)|(?<=\w)[-−](?=\s*$|\))")
_BARE_POINT = re.compile(r"(?<![^ (])\.(?=\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d+),(?=\d\d?(?![\d,.]))")
_DOTTED = re.compile(r"\b(?:[^\W\d]\.){1,9}[^\W\d]\b")
_GROUPED = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_NUMERALS = (
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
)
_NEGATIONS = {"non", "not", "without", "anti", "nicht", "ohne", "sans", "NO"}
# After a number, these are part of it. The spellings in one row are the same unit.
_UNITS = "mg, mcg ug μg, kg, ml, cl, dl, mm, cm, km, kb, mb, gb, tb, khz, mhz, ghz, oz, lb lbs"
_UNIT_OF = {unit: row.split()[0] for row in _UNITS.split(",") for unit in row.split()}
_VALUES = {word: str(n) for row in _NUMERALS for n, word in enumerate(row.split(), 1)}


class _Folding(dict[int, str]):
    """What each character becomes. Unicode's size bounds it."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", letter).casefold())
        if is_invisible(letter) or letter in "'’‘`´ʼ" or "\u0300" <= letter <= "\u036f":
            folded = ""
        elif letter in ".,+#&%()[]":
            folded = {"[": "(", "]": ")", "&": " and "}.get(letter, letter)
        elif letter in "<>≤≥⊖":
            folded = f" {letter} "
        elif letter.isdecimal():
            folded = str(int(letter))
        elif unicodedata.category(letter) in ("So", "Sc"):
            folded = " " if letter in "®©™°" else f" {letter} "
        elif plain != letter:
            folded = plain.translate(self)
        elif unicodedata.category(letter)[0] in "LMN":
            folded = f" {letter} " if UNSPACED.match(letter) else letter.translate(UNADORNED)
        else:
            folded = " "
        return self.setdefault(code, folded)


_FOLDING = _Folding()


def split(text: str) -> list[str]:
    """The folded words, with "(" and ")" where the text has brackets."""
    if "-" in text or "−" in text:
        text = _MINUS.sub("⊖", text)
    text = text.translate(_FOLDING)
    if "." in text:
        text = _DOTTED.sub(lambda letters: letters[0].replace(".", ""), _BARE_POINT.sub("0.", text))
    if "," in text:
        text = _DECIMAL_COMMA.sub(r"\1.", _GROUPED.sub("", text)).replace(",", " ")
    return _WORD.findall(_ORDINAL.sub("", text))


def in_context(words: list[str]) -> list[str]:
    """The words, with those in capitals that have a value only here: "5 mg", "no fever"."""
    for at, word in enumerate(words):
        if word in _UNIT_OF and at and words[at - 1][0].isdigit():
            words[at] = _UNIT_OF[word].upper()
        elif word == "no" and at + 1 < len(words) and not value_of(words[at + 1]):
            words[at] = "NO"
    return words


def form_of(words: list[str]) -> str:
    """What two names share if they differ only in case, accents, spacing and punctuation."""
    return " ".join(word for word in words if word not in "()")


def value_of(word: str) -> int:
    """The same for "2", "02", "2.0", "ii" and "two", and for all negations. 0 for other words."""
    if word[0].isdigit():
        word = (word.rstrip("0").rstrip(".") if word.count(".") == 1 else word).lstrip("0")
    elif word in _VALUES:
        word = _VALUES[word]
    elif word in _NEGATIONS or not word.isupper():
        return int(NEGATION) * (word in _NEGATIONS)
    return NEGATION + 1 + zlib.crc32(word.encode())
