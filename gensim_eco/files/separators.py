"""Telling from a sample of lines what separates their fields. A candidate is called a mark."""

import re
from collections import Counter
from collections.abc import Sequence
from html.entities import html5

from .cells import is_value
from .columns import ROWS_ABOVE_HEADER, places_named

_QUOTED_CELL = re.compile(r'(?<![^,;|\s])"(?:[^"]|"")*"')
_ENTITY = re.compile(r"&(#\d+;|#x[\da-fA-F]+;|\w\w+;)")


def separator_of(sample: list[str], allowed: Sequence[str], column: str | None) -> str:
    """The mark that sets `column` apart in a header, or else the likeliest."""
    marks = [mark for mark in allowed if mark != " "]
    in_header = header_separator(sample, marks, column)
    if in_header:
        return in_header

    # These two are seldom part of a phrase, so it is enough that most lines have one.
    for mark in ("|||", "\t"):
        if mark in marks and _most([mark in line for line in _without_comments(sample)]):
            return mark

    # A mark that sets a score or a label apart is no part of the phrases.
    lines = _unquoted(sample)
    for mark in marks:
        rows = [line.split(mark) for line in lines]
        if _most([len(row) > 2 and any(map(is_value, row)) for row in rows]):
            return mark

    best = max(marks, key=lambda mark: _regularity(lines, mark))
    has_best = [best in line for line in lines]
    if " " in allowed and not _most(has_best) and _has_columns_of_words(lines):
        return " "
    if not any(has_best) and "\t" in marks:
        return "\t"
    return best


def header_separator(sample: list[str], marks: Sequence[str], column: str | None) -> str | None:
    """The mark that sets the column's name apart in a line near the top."""
    first_found = None
    for number, line in enumerate(sample[:ROWS_ABOVE_HEADER]):
        mark = _mark_around_name(line, marks, column)
        if mark is None:
            continue
        # A title may hold the name too, but the lines below a header share its mark.
        if mark in line and has_columns(sample[number:], mark):
            return mark
        first_found = first_found or mark
    return first_found


def names_column(line: str, mark: str, column: str | None) -> bool:
    """Whether the line, split at the mark, has the column's name in a cell."""
    return bool(places_named([cell.strip('" \t\n') for cell in line.split(mark)], column))


def has_columns(sample: list[str], mark: str) -> bool:
    """Whether most lines have the mark outside their quotes."""
    return _most([mark in line for line in _unquoted(sample)])


def is_padded(sample: list[str], mark: str) -> bool:
    """Whether a space follows every separator, as it does in prose."""
    text = "\n".join(_unquoted(sample))
    return f"{mark} " in text and not re.search(f"{re.escape(mark)}[^ \n]", text)


def _mark_around_name(line: str, marks: Sequence[str], column: str | None) -> str | None:
    def rank(mark: str) -> tuple[int, bool]:
        # A lone name has no separator, and is split at tabs: the commas below it are text.
        return line.count(mark) * len(mark), mark == "\t"

    for mark in sorted(marks, key=rank, reverse=True):
        if names_column(line, mark, column):
            return mark
    return None


def _regularity(lines: list[str], mark: str) -> tuple[float, int]:
    """How well a mark cuts the lines into rows of one width, and then how many it cuts at all."""
    lines_by_cuts = Counter(line.rstrip(f"{mark} ").count(mark) for line in lines if mark in line)
    if not lines_by_cuts:
        return 0, 0
    usual_cuts = max(lines_by_cuts, key=lambda cuts: (lines_by_cuts[cuts], cuts))
    regular_lines = lines_by_cuts[usual_cuts]

    regular_cuts: float = 0
    if regular_lines > len(lines) / 2:
        regular_cuts = usual_cuts * regular_lines
    if mark == "|":
        # Titles such as "Drill | Bosch" are regular too, so a bar yields to any other regular mark.
        regular_cuts = min(regular_cuts, 0.5)
    return regular_cuts, lines_by_cuts.total()


def _has_columns_of_words(lines: list[str]) -> bool:
    """Whether most lines have the same number of words, and more than two."""
    width, count = Counter(len(line.split()) for line in lines).most_common(1)[0]
    return width > 2 and count > len(lines) / 2


def _most(answers: list[bool]) -> bool:
    return answers.count(True) > len(answers) / 2


def _without_comments(sample: list[str]) -> list[str]:
    return [line for line in sample if not line.startswith("#")] or sample


def _unquoted(sample: list[str]) -> list[str]:
    """The lines with "_" in the place of whatever holds marks that separate nothing."""

    def hidden(entity: re.Match[str]) -> str:
        is_real = entity[1] in html5 or entity[1].startswith("#")
        return "_" if is_real else entity[0]

    text = "".join(_without_comments(sample))
    text = _ENTITY.sub(hidden, text)  # for the semicolon of &amp;
    text = _QUOTED_CELL.sub("_", text)
    return text.rstrip("\n").split("\n")
