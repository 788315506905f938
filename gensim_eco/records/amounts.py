"""Prices and other amounts, however they are written."""

import math
import re
from collections.abc import Sequence

# A comma before three digits sets off thousands. A point does so only where it can't be decimal.
_NUMBERS = [
    r"(?P<whole>-?\d[\d, '’]*?)(?:[.,](?P<cents>\d\d?)|\.(?P<fraction>\d+))?",
    r"(?P<whole>-?\d{1,3}(?:\.\d{3})+),(?P<cents>\d\d?)",
    r"(?P<whole>-?\d{1,3}(?:\.\d{3}){2,})",
]
_BEFORE = r"[^\w-]*(?:[A-Z]{3} ?)?"
_AFTER = r"(?:\W*[^\W\d]{2,3}|\W+[^\W\d]?)?"  # one letter right after the digits makes a code: 12a
_LAYOUTS = [re.compile(_BEFORE + number + _AFTER) for number in _NUMBERS]
_CURRENCY = re.compile(r"[$£¥\u20a0-\u20bf]")
_WHOLE_NUMBER = re.compile(r"([1-9]\d{0,5})(?:\.0+)?")

_MOST = 0.6  # of a column's cells must be amounts
_SOME = 0.4  # of them must have a fraction or a currency, unless they are plain whole numbers
_SMALL = 0.1  # of whole numbers are below 1,000, at least
_FEWEST_SMALL = 2
_ONE_LENGTH = 0.95  # of them have as many digits, at most
_ROUND = 0.8  # or so many of them end as prices do
_FEWEST_ROUND = 5


def amount_of(text: str) -> float:
    """The number in a cell, or NaN if it holds no amount."""
    text = " ".join(text.split())
    for layout in _LAYOUTS:
        if found := layout.fullmatch(text):
            parts = found.groupdict()
            whole = re.sub(r"[^\d-]", "", parts["whole"])
            fraction = parts.get("cents") or parts.get("fraction") or "0"
            return float(f"{whole}.{fraction}")
    return math.nan


def are_amounts(texts: Sequence[str]) -> bool:
    """Whether these filled cells are amounts, of which a small difference is a small matter."""
    numbers = [amount_of(text) for text in texts]
    count = sum(not math.isnan(number) for number in numbers)
    if not texts or count < _MOST * len(texts):
        return False
    marked = sum(
        number % 1 > 0 or bool(_CURRENCY.search(text))
        for text, number in zip(texts, numbers, strict=True)
    )
    if marked >= _SOME * len(texts):
        return True
    wholes = [found[1] for found in map(_WHOLE_NUMBER.fullmatch, texts) if found]
    return len(wholes) >= _MOST * len(texts) and _are_no_codes(wholes)


def _are_no_codes(wholes: list[str]) -> bool:
    """Codes have one length, but for lost zeros, and end in any digit."""
    lengths = [len(whole) for whole in wholes]
    small_ones = sum(length <= 3 for length in lengths)
    has_small_ones = small_ones >= max(_SMALL * len(wholes), _FEWEST_SMALL)
    has_one_length = max(map(lengths.count, set(lengths))) > _ONE_LENGTH * len(wholes)
    if has_small_ones and not has_one_length:
        return True
    different = set(wholes)
    round_ones = sum(whole[-1] in "059" for whole in different)
    return round_ones >= max(_ROUND * len(different), _FEWEST_ROUND)
