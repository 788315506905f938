"""What a column holds, told from its values alone, and the form in which they are compared."""

import math
import re
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

from ..folding import fold
from ..matching.words import form_of, split
from . import dates
from .amounts import amount_of, are_amounts

_SAMPLE = 1000  # filled cells that tell a column's kind
_MOST = 0.6  # of them must fit a kind
_NO_VALUE = {"n/a", "n.a.", "<na>", "null", "none", "nan", "unknown"}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_STARTS_WITH_A_NUMBER = re.compile(r"\W*\d")
_E_MAIL = re.compile(r"[^\s@]+@[^\s@]+")
_WORD = re.compile(r"[^\W\d]{4}")
_ZERO_FRACTION = re.compile(r"(?<=\d)\.0+$")  # as pandas gives whole numbers that have gaps


class Kind(Enum):
    """An address is words after a number. A code is mostly digits, or an e-mail address."""

    NAME = "name"
    ADDRESS = "address"
    CODE = "code"
    DATE = "date"
    AMOUNT = "amount"
    PART = "part"  # what a row has in the `within` columns

    @property
    def has_words(self) -> bool:
        """Whether its cells are compared word by word."""
        return self in (Kind.NAME, Kind.ADDRESS)


def kind_of(*sides: Sequence[str]) -> Kind:
    """The kind of a column, or of two columns that are compared."""
    texts = [text for side in sides for text in sample_of(side)]

    def share(test: Callable[[str], object]) -> float:
        return sum(1 for text in texts if test(text)) / max(len(texts), 1)

    if share(dates.is_date) >= _MOST:
        return Kind.DATE
    if are_amounts(texts):
        return Kind.AMOUNT
    if share(_is_code) >= _MOST:
        return Kind.CODE
    if share(_STARTS_WITH_A_NUMBER.match) >= _MOST:
        return Kind.ADDRESS
    return Kind.NAME


def sample_of(texts: Sequence[str]) -> list[str]:
    """Some filled cells, from all over a column."""
    filled = [text for text in texts if not is_missing(text)]
    return [text.strip() for text in filled[:: len(filled) // _SAMPLE + 1]]


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says that it is."""
    text = text.strip()
    # In any other case than this, "Na" is a name.
    return text in ("", "NA") or text.lower() in _NO_VALUE


def form_reader(kind: Kind, texts: Sequence[str]) -> Callable[[str], str]:
    """The function that gives a cell's form: words with single spaces between them, or nothing.

    `texts` are cells of the same table, which tell whether its dates start with the day.
    """
    if kind is Kind.DATE:
        return partial(_date_form, day_first=dates.is_day_first(sample_of(texts)))
    if kind is Kind.AMOUNT:
        return _amount_form
    if kind is Kind.CODE:
        return _code_form
    if kind is Kind.PART:
        return exact_form
    return text_form


def exact_form(text: str) -> str:
    """What two cells share if they differ only in case, accents and spaces, or as 7 and 7.0 do."""
    return _ZERO_FRACTION.sub("", " ".join(fold(text).split()))


def text_form(text: str) -> str:
    return form_of(split(text))


def _code_form(text: str) -> str:
    """Without punctuation, and without the zeros in front that a spreadsheet drops."""
    code = _NOT_ALPHANUMERIC.sub("", exact_form(text))
    return code.lstrip("0") or code[:1]


def _date_form(text: str, day_first: bool) -> str:
    return dates.digits_of(text, day_first) or _code_form(text)


def _amount_form(text: str) -> str:
    amount = amount_of(text)
    return _code_form(text) if math.isnan(amount) else repr(amount)


def _is_code(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    digits = sum(map(str.isdecimal, text))
    is_prose = " " in text and bool(_WORD.search(text))
    is_mostly_digits = digits > 0 and 2 * digits >= letters and not is_prose
    return is_mostly_digits or bool(_E_MAIL.fullmatch(text))
