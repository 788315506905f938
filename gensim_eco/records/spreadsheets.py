"""Knowing a cell again after a spreadsheet has rewritten it."""

import datetime
import functools
import re
from decimal import Decimal

from . import dates
from .amounts import amount_of
from .kinds import exact_form

_DECIMAL = re.compile(r"(\d*)[.,](\d*?)0*")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d{1,3})?")
_CURRENCY = re.compile(r"[$£¥\u20a0-\u20bf]")
_SERIAL = re.compile(r"(\d{1,5})([.,]\d+)?")
_DAY_ZERO = datetime.date(1899, 12, 30)
_KEPT_DIGITS = 15


@functools.lru_cache(maxsize=1 << 16)
def loose(cell: str) -> str:
    """What is left of a cell when a spreadsheet has only laid it out in another way."""
    text = exact_form(cell).removeprefix("'")
    if digits := dates.digits_of(text, day_first=True):
        # The century may be gone, and the day may have changed places with the month.
        return "/".join([digits[2:4], *sorted([digits[4:6], digits[6:8]]), digits[8:]])
    if number := _DECIMAL.fullmatch(text):
        text = f"{number[1]}.{number[2]}".removesuffix(".")
    return text.lstrip("+0") or text[:1]


def may_be(cell: str, original: str) -> bool:
    """Whether a spreadsheet may have made the cell from the original, perhaps with a loss."""
    if cell == original or loose(cell) == loose(original):
        return True
    if _CURRENCY.search(cell + original) and amount_of(cell) == amount_of(original):
        return True
    cell = cell.strip().lower()
    original = original.strip().lower()
    return _is_rounded(cell, original) or _is_serial(cell, original)


def _is_rounded(cell: str, original: str) -> bool:
    """As 4.91511E+12 is, or a long number whose last digits have become zeros."""
    if not (_NUMBER.fullmatch(cell) and _NUMBER.fullmatch(original)):
        return False
    shown = Decimal(cell.replace(",", "."))
    exact = Decimal(original.replace(",", "."))
    last_place = Decimal(10) ** int(shown.as_tuple().exponent)
    if not cell.isdecimal():
        return abs(shown - exact) <= last_place / 2
    lost_digits = len(cell) - _KEPT_DIGITS
    is_cut = lost_digits > 0 and cell.endswith("0" * lost_digits)
    return is_cut and abs(shown - exact) < 10**lost_digits


def _is_serial(cell: str, original: str) -> bool:
    """Whether the cell counts the days up to the original's date."""
    serial = _SERIAL.fullmatch(cell)
    if not serial:
        return False
    day = _DAY_ZERO + datetime.timedelta(int(serial[1]))
    readings = [dates.digits_of(original, day_first)[:8] for day_first in (True, False)]
    return f"{day:%Y%m%d}" in readings
