"""Telling from a sample of lines what separates their fields."""

import re
from collections import Counter
from collections.abc import Iterable
from html.entities import html5

from .cells import is_value
from .columns import ROWS_ABOVE_HEADER, places_named

_QUOTED_CELL = re.compile(r'(?<![^,;|\s])"(?:[^"]|"")*"')
_ENTITY = re.compile(r"&(#\d+;|#x[\da-fA-F]+;|\w\w+;)")


def separator_of(sample: list[str], allowed: Iterable[str], column: str | None) -> str:
    """The mark that sets `column` apart in a header, or else the likeliest."""
    marks = [mark for mark in allowed if mark != " "]
    if named := header_separator(sample, marks, column):
        return named
    lines = [line for line in sample if not line.startswith("#")] or sample
    for mark in ("|||", "\t"):
        if mark in marks and 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    lines = _unquoted(sample)
    for mark in marks:  # one that sets a score or a label apart is no part of the phrases
        rows = (line.split(mark) for line in lines)
        if 2 * sum(len(row) > 2 and any(map(is_value, row)) for row in rows) > len(lines):
            return mark

    def regularity(mark: str) -> tuple[float, int]:
        """The cuts in rows of one width if those are most rows, and the rows with any cut."""
        cuts = Counter(line.rstrip(f"{mark} ").count(mark) for line in lines if mark in line)
        usual, rows = max(cuts.items(), key=lambda item: item[::-1], default=(0, 0))
        regular = usual * rows * (2 * rows > len(lines))
        # Titles such as "Drill | Bosch" are regular too, so a bar yields to any other regular mark.
        return min(regular, 0.5) if mark == "|" else regular, cuts.total()

    best = max(marks, key=regularity)
    if 2 * regularity(best)[1] <= len(lines) and " " in allowed:
        widths = Counter(len(line.split()) for line in lines)
        if any(width > 2 and 2 * rows > len(lines) for width, rows in widths.items()):
            return " "
    return best if regularity(best)[1] or "\t" not in marks else "\t"


def header_separator(sample: list[str], marks: Iterable[str], column: str | None) -> str | None:
    """The mark of the first line that names the column."""
    for line in sample[:ROWS_ABOVE_HEADER] if column else ():
        # A lone name has no separator, and is split at tabs: the commas below it are text.
        for mark in sorted(marks, key=lambda mark: (-line.count(mark) * len(mark), mark != "\t")):
            if places_named([cell.strip('" \t\n') for cell in line.split(mark)], column):
                return mark
    return None


def has_columns(sample: list[str], mark: str) -> bool:
    """Whether most lines have the mark outside their quotes."""
    lines = _unquoted(sample)
    return 2 * sum(mark in line for line in lines) > len(lines)


def is_padded(sample: list[str], mark: str) -> bool:
    """Whether a space follows every separator, as it does in prose."""
    text = "\n".join(_unquoted(sample))
    return f"{mark} " in text and not re.search(f"{re.escape(mark)}[^ \n]", text)


def _unquoted(sample: list[str]) -> list[str]:
    lines = [line for line in sample if not line.startswith("#")] or sample
    # The semicolon of &amp; separates nothing.
    text = _ENTITY.sub(lambda e: "_" if e[1] in html5 or e[1][0] == "#" else e[0], "".join(lines))
    return _QUOTED_CELL.sub("_", text).rstrip("\n").split("\n")
