"""Cutting a name into words, without what differs between two ways of typing it."""

import re
import unicodedata

from ..folding import fold, is_invisible
from ..text_rules import UNSPACED
from .values import value_of

__all__ = ["BRACKETS", "MARKS", "MINUS_SIGN", "form_of", "split", "split_with_commas", "value_of"]

BRACKETS = ("(", ")")
MARKS = (*BRACKETS, ",")
MINUS_SIGN = "⊖"  # stands for a minus, since folding turns a hyphen into a space

_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u30a1-\u30ff"
_KANA = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
_FRACTION_BAR = "\u2044"  # Unicode's own, which "½" comes apart into
# What is left of a folded text: numbers, signs and marks, runs of kana, and runs of other letters.
_WORD = re.compile(
    rf"\d+/\d+|\d+(?:\.\d+)*|[+#%(),]|[{_HIRAGANA}]+|[{_KATAKANA}]+"
    rf"|[^\d ./+#%(),{_HIRAGANA}{_KATAKANA}]+"
)

# A minus before a number, as in "-2.00", where it can't be a hyphen or a dash.
_MINUS_BEFORE = re.compile(r"(?<![^\s(=:])[-−–](?=\.?\d)")
# A minus after a short code, as in "blood group A-" and "CD4- cells". A word's hyphen is a stray.
_MINUS_AFTER = re.compile(
    r"\b([^\W\d]{1,3}(?=[-−]\s*$)|[^\W\d]{1,2}|[^\W\d]{1,3}\d{1,2})[-−](?=\s(?!and |or )|$|\))"
)
_INCH_MARK = re.compile(r'(?<=[\d¼-¾⅛-⅞]) ?["”″]')
_OPENING_QUOTE = re.compile(r'(?<![^\s(])["“]\w')
_POWER = re.compile(r"(?<=\d)(?=[²³¹⁰⁴-⁹])")  # or "10²" would be 102
_SPACED_THOUSANDS = re.compile(r"(?<=\d)(?:[\u00a0\u202f\u2009](?=\d{3}\b)| (?=000\b))")  # "1 000"
_DASH = re.compile(r"\s[-–—|]\s")  # it parts a name as a comma does
# Not "24/7", and no part of a date.
_FRACTION = re.compile(r"(?<![\d/.])([1-9]\d?)/([1-9]\d?)(?![\d/])")
_JOINING_PLUS = re.compile(r"(?<![+(])(?<=.)\+(?=[^\W\d])|(?<= )\+(?= )")  # "black+decker"
_NUMBER_SIGN = re.compile(r"(?<![^\W\d])#(?= ?\d)")  # "#5"
_BARE_POINT = re.compile(r"(?<![^ (])\.(?=\d)")  # ".5"
_BARE_COMMA = re.compile(r"(?<= ),(?=\d\d?\b)")  # ",5"
_DOTTED_INITIALS = re.compile(r"\b(?:[^\W\d]\.){1,9}[^\W\d]\b")  # "u.s.a"
# "1,000" and "1,000,000", but neither "0,125" nor "1234,567".
_THOUSANDS = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_THOUSANDS_BY_POINTS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?=,\d)")  # "1.000,5"
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(?<!\d,)(\d+),(?=\d{1,3}(?!\d|[,.]\d))")  # "2,5"
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")  # "42nd"
_DIGIT = re.compile(r"\d")

_APOSTROPHES = "'’‘`´ʼ"
_KEPT_MARKS = {mark: mark for mark in ".,+#%()"} | {
    "[": "(",
    "]": ")",
    "&": " and ",
    ";": " , ",
    _FRACTION_BAR: "/",
}
_COMPARISONS = "<>≤≥" + MINUS_SIGN
_IDLE_SYMBOLS = "®©™°"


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
        if _FRACTION_BAR in plain:
            return f" {plain.translate(self)} "  # or "1½" would be 11/2
        if plain != letter:
            return plain.translate(self)
        if category[0] not in "LMN":  # letters, their marks, and numbers
            return " "
        if UNSPACED.match(letter) and not _KANA.match(letter):
            return f" {letter} "
        return letter


_FOLDING = _Folding()


def split(text: str) -> list[str]:
    """The folded words, with "(" and ")" where the text has brackets."""
    words = split_with_commas(text)
    if "," in words:
        return [word for word in words if word != ","]
    return words


def split_with_commas(text: str) -> list[str]:
    """The same, with "," where the text has a comma, a semicolon or a dash."""
    # Each test saves most names a search.
    if "-" in text or not text.isascii():
        text = _MINUS_BEFORE.sub(MINUS_SIGN, text)
        text = _MINUS_AFTER.sub(rf"\1{MINUS_SIGN}", text)
    if '"' in text or " 000" in text or not text.isascii():
        if not _OPENING_QUOTE.search(text):
            text = _INCH_MARK.sub(" inch ", text)
        text = _SPACED_THOUSANDS.sub("", _POWER.sub(" ", text))
    if "-" in text or "|" in text or not text.isascii():
        text = _DASH.sub(" , ", text)
    if "/" in text:
        text = _FRACTION.sub(_with_fraction_bar, text)

    text = text.translate(_FOLDING)
    if not text.isascii():
        # Folding took syllables apart, such as a kana and its voicing mark.
        text = unicodedata.normalize("NFC", text)
    if "+" in text:
        text = _JOINING_PLUS.sub(" and ", text)
    if "#" in text:
        text = _NUMBER_SIGN.sub(" ", text)
    if "." in text:
        text = _BARE_POINT.sub("0.", text)
        text = _DOTTED_INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "," in text:
        text = _THOUSANDS_BY_POINTS.sub(lambda number: number[0].replace(".", ""), text)
        text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
        text = _DECIMAL_COMMA.sub(r"\1.", text)
        text = _BARE_COMMA.sub("0.", text)
    if _DIGIT.search(text):
        text = _ORDINAL_ENDING.sub("", text)
    return _WORD.findall(text)


def form_of(words: list[str]) -> str:
    """What two names share if they differ only in case, accents, spacing and punctuation."""
    return " ".join(word for word in words if word not in MARKS)


def _with_fraction_bar(found: re.Match[str]) -> str:
    """A proper fraction with a bar that survives folding. A slash alone becomes a space."""
    above, below = found.groups()
    if int(above) < int(below):
        return f"{above}{_FRACTION_BAR}{below}"
    return found[0]
