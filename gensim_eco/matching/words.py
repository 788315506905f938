"""A name's words, without what differs between two ways of typing it."""

import re
import unicodedata
import zlib

from .._kernels.atoms import UNADORNED, is_invisible
from .._kernels.evidence import NEGATION
from ..text_rules import UNSPACED

# What is left of a folded text: numbers, runs of letters, and signs that tell names apart.
_WORD = re.compile(r"\d+(?:\.\d+)*|[+#&%()]|[^\d .+#&%()]+")
_DOTTED = re.compile(r"\b(?:[^\W\d]\.){1,9}[^\W\d]\b")
_GROUPED = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_NUMERALS = (
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
)
_NEGATIONS = {"non", "not", "without", "anti", "nicht", "ohne", "sans"}
_VALUES = {word: str(n) for row in _NUMERALS for n, word in enumerate(row.split(), 1)}


class _Folding(dict[int, str]):
    """What each character becomes. Unicode's size bounds it."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", letter).casefold())
        if is_invisible(letter) or letter in "'’‘`´ʼ" or "\u0300" <= letter <= "\u036f":
            folded = ""
        elif letter in ".,+#&%()[]":
            folded = {"[": "(", "]": ")"}.get(letter, letter)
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
    text = text.translate(_FOLDING)
    if "." in text:
        text = _DOTTED.sub(lambda letters: letters[0].replace(".", ""), text)
    if "," in text:
        text = _GROUPED.sub("", text).replace(",", " ")
    return _WORD.findall(_ORDINAL.sub("", text))


def form_of(words: list[str]) -> str:
    """What two names share if they differ only in case, accents, spacing and punctuation."""
    return " ".join(word for word in words if word not in "()")


def value_of(word: str) -> int:
    """The same for "2", "02", "2.0", "ii" and "two", and for all negations. 0 for other words."""
    if word[0].isdigit():
        word = (word.rstrip("0").rstrip(".") if word.count(".") == 1 else word).lstrip("0")
    elif word in _VALUES:
        word = _VALUES[word]
    else:
        return int(NEGATION) * (word in _NEGATIONS)
    return NEGATION + 1 + zlib.crc32(word.encode())
