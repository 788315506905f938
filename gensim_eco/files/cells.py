"""The values that a user's cells may hold, and how each is spelt as text or as JSON."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

ABSENT = ...  # the value of a field that a JSON record lacks
LABELS = {
    **dict.fromkeys(["true", "yes", "similar"], 1.0),
    **dict.fromkeys(["false", "no", "dissimilar"], 0.0),
}
_DIGIT_MASK = re.compile(r"\(?00[-0 ()/]*")  # as for postal codes and phone numbers
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class Nested(str):
    """A JSON value that is not text, spelt out. It is refused only where it is used."""


class Spelt(float):
    """A JSON number that keeps its digits, such as 1.10."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __repr__(self) -> str:
        return self.digits


@dataclass(frozen=True)
class Formatted:
    """A spreadsheet's number or date, with the format that shows it."""

    value: Any
    format: str


def plain(cell: Any) -> Any:
    """The cell's value. A number that a spreadsheet shows with leading zeros is that text."""
    if not isinstance(cell, Formatted):
        return None if cell is ABSENT else cell
    if type(cell.value) is int and _DIGIT_MASK.fullmatch(mask := re.sub(r'[\\"]', "", cell.format)):
        digits = list(str(cell.value).zfill(mask.count("0")))
        shown = [digits.pop() if sign == "0" else sign for sign in reversed(mask)]
        return "".join([*digits, *reversed(shown)])
    return cell.value


def as_text(cell: Any) -> str:
    """The cell for a format that has only text. A missing value is empty, and a nested one JSON."""
    if isinstance(value := plain(cell), str):
        return value
    if isinstance(value, bool | dict | list | tuple):
        return as_json(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None or value != value else str(value)


def as_json(cell: Any) -> str:
    """The cell as valid JSON, with every digit of its numbers."""
    if isinstance(value := plain(cell), dict):
        fields = (f"{as_json(str(k))}: {as_json(v)}" for k, v in value.items() if v is not ABSENT)
        return f"{{{', '.join(fields)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, Spelt | Decimal):
        return as_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        value = as_text(value) or None
    return json.dumps(value, ensure_ascii=False, default=as_text)


def text_of(cell: Any) -> str:
    """A cell as text. JSON's null is empty, and a list of tokens is joined."""
    if isinstance(cell, list) and all(isinstance(token, str) for token in cell):
        return " ".join(cell)
    if isinstance(cell, list | dict | Nested):
        return Nested(cell)
    return "" if cell is None else str(cell)


def value_of(cell: str) -> float:
    """A number, perhaps with a decimal comma, or a label as 1 or 0. NaN for anything else."""
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("−", "-"))
    return LABELS.get(cell.lower(), math.nan)


def is_value(cell: str) -> bool:
    """Whether the cell holds a number or a label."""
    return not math.isnan(value_of(cell.strip()))


def filled_width(cells: Sequence[Any]) -> int:
    """The number of cells, without empty ones at the end."""
    width = len(cells)
    while width and not str(cells[width - 1]).strip():
        width -= 1
    return width


def is_blank(cells: Sequence[Any]) -> bool:
    """Whether a row holds nothing but spaces."""
    return not any(as_text(cell).strip() for cell in cells)
