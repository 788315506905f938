"""The values that a user's cells may hold, and how each is spelt as text or as JSON.

A cell is a plain Python value, or one of the classes here, which keep what Python's would lose.
"""

import datetime
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..inputs import text_of

ABSENT = ...  # the value of a field that a JSON record lacks
LABELS = {"true": 1.0, "yes": 1.0, "similar": 1.0, "false": 0.0, "no": 0.0, "dissimilar": 0.0}
_DIGIT_MASK = re.compile(r"\(?00[-0 ()/]*")  # as for postal codes and phone numbers
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class Nested(str):
    """A list or an object, spelt out. It is refused only where it is used as a phrase."""


class IsoTime(str):
    """A date or a time as Arrow printed it, in a range and a precision that Python's lack."""


class ErrorCode(str):
    """A workbook's error, such as #N/A."""


class Formula(str):
    """The text of a workbook's formula whose result was never stored."""


class JsonNumber(float):
    """A JSON number that keeps its digits, such as 1.10."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __repr__(self) -> str:
        return self.digits


@dataclass(frozen=True)
class Formatted:
    """A workbook's cell, with the number format that shows it.

    `serial` is the number that the workbook stores for a date, whose `value` may be rounded.
    `format_id` stands for a format that each language's Excel defines for itself.
    """

    value: Any
    format: str
    serial: float | None = None
    format_id: int | None = None


def plain(cell: Any) -> Any:
    """The cell's value. A number that a spreadsheet shows with leading zeros is that text."""
    if cell is ABSENT:
        return None
    if not isinstance(cell, Formatted):
        return cell
    if type(cell.value) is int and cell.value >= 0:
        mask = re.sub(r'[\\"]', "", cell.format)
        if _DIGIT_MASK.fullmatch(mask):
            return _masked(cell.value, mask)
    return cell.value


def as_text(cell: Any) -> str:
    """The cell for a format that has only text. A missing value is empty, and a nested one JSON."""
    value = plain(cell)
    if isinstance(value, str):
        return value
    if isinstance(value, bool | dict | list | tuple):
        return as_json(value)
    if value is None or isinstance(value, int | float):
        return text_of(value, "cell")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime.timedelta) and value.days < 0:
        return _negative_duration(value)
    return str(value)


def as_phrase(cell: Any) -> str:
    """The words that a cell holds: none for an error, and joined for a list of tokens."""
    value = plain(cell)
    if isinstance(value, ErrorCode | Formula):
        return ""
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    if isinstance(value, list | dict):
        return Nested(value)
    return as_text(value)


def as_json(cell: Any) -> str:
    """The cell as valid JSON, with every digit of its numbers."""
    value = plain(cell)
    if isinstance(value, dict):
        fields = [
            f"{as_json(str(key))}: {as_json(item)}"
            for key, item in value.items()
            if item is not ABSENT
        ]
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    if isinstance(value, JsonNumber | Decimal):
        return as_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        # JSON has neither: NaN becomes null, and infinity a string.
        value = as_text(value) or None
    return json.dumps(value, ensure_ascii=False, default=as_text)


def value_of(cell: str) -> float:
    """A number, perhaps with a decimal comma, or a label as 1 or 0. NaN for anything else."""
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("−", "-"))
    return LABELS.get(cell.lower(), math.nan)


def is_value(cell: str) -> bool:
    """Whether the cell holds a number or a label."""
    return not math.isnan(value_of(cell.strip()))


def is_filled(cell: Any) -> bool:
    """Whether the cell holds more than spaces."""
    return bool(as_text(cell).strip())


def is_blank(cells: Sequence[Any]) -> bool:
    """Whether a row holds nothing but spaces."""
    return not any(map(is_filled, cells))


def filled_count(cells: Sequence[Any]) -> int:
    """The number of cells that hold anything."""
    return sum(1 for cell in cells if is_filled(cell))


def filled_width(cells: Sequence[Any]) -> int:
    """The number of cells, without empty ones at the end."""
    width = len(cells)
    while width and not is_filled(cells[width - 1]):
        width -= 1
    return width


def _negative_duration(duration: datetime.timedelta) -> str:
    """As in -0:00:05, for Python's "-1 day, 23:59:55".

    Days are counted as hours, since a minus before them is read as theirs alone.
    """
    hours, rest = divmod(-duration, datetime.timedelta(hours=1))
    minutes_and_seconds = str(rest).removeprefix("0:")
    return f"-{hours}:{minutes_and_seconds}"


def _masked(number: int, mask: str) -> str:
    """The number as a mask such as 00000-0000 shows it. Its digits fill in from the right."""
    digits = list(str(number).zfill(mask.count("0")))
    shown = []
    for sign in reversed(mask):
        shown.append(digits.pop() if sign == "0" else sign)
    # Digits that the mask has no room for stand in front.
    return "".join([*digits, *reversed(shown)])
