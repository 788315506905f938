"""Dates as eight digits, however they are written.

A date with a typo, such as 1862-06-44, keeps its digits, which a calendar's parser would refuse.
"""

import re
from collections.abc import Sequence

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_NUMBER_OF_MONTH = {name: number for number, name in enumerate(_MONTHS.split(), start=1)}
_FIRST_YEAR_OF_1900S = 40  # of years with two digits
_TIME = r"(?:[ T]+(?P<time>\d\d?:\d\d.*))?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')})[a-z]*"
_YEAR_FIRST = r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
_DAY_OR_MONTH_FIRST = re.compile(rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}{_TIME}")
_ONLY_DIGITS = re.compile(r"(18|19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_LAYOUTS = [
    re.compile(_YEAR_FIRST + _TIME),
    _DAY_OR_MONTH_FIRST,
    re.compile(rf"{_DAY}\W*{_MONTH}\W*{_YEAR}{_TIME}", re.IGNORECASE),
    re.compile(rf"{_MONTH}\W*{_DAY}\W+{_YEAR}{_TIME}", re.IGNORECASE),
]


def is_date(text: str) -> bool:
    """Whether the text is laid out as a date."""
    return bool(digits_of(text, day_first=True) or _ONLY_DIGITS.fullmatch(text))


def is_day_first(texts: Sequence[str]) -> bool:
    """Whether 3/4/2020 is in April. It is, unless more of these dates can only be the other way."""
    votes = 0
    for text in texts:
        if found := _DAY_OR_MONTH_FIRST.fullmatch(text):
            votes += int(found["day"]) > 12
            votes -= int(found["month"]) > 12
    return votes >= 0


def digits_of(text: str, day_first: bool) -> str:
    """As in 20200403, and then the hour and minute unless it is midnight. Empty if no date."""
    for layout in _LAYOUTS:
        if found := layout.fullmatch(text.strip()):
            break
    else:
        return ""

    year = int(found["year"])
    if len(found["year"]) == 2:
        year += 1900 if year >= _FIRST_YEAR_OF_1900S else 2000
    month = _NUMBER_OF_MONTH.get(found["month"].lower()) or int(found["month"])
    day = int(found["day"])
    if layout is _DAY_OR_MONTH_FIRST:
        is_month_first = month > 12 or (day <= 12 and not day_first)
        if is_month_first:
            day, month = month, day

    digits = f"{year:04}{month:02}{day:02}"
    hour, minute = map(int, re.findall(r"\d+", found["time"] or "0:0")[:2])
    if hour or minute:
        digits += f"{hour:02}{minute:02}"
    return digits
