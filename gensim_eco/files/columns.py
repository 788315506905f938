"""The two ways to name a column in every reader: by its header, or by its place, as in 2nd."""

import re

# How many rows from the top are searched for a header, not counting blank ones.
ROWS_ABOVE_HEADER = 20
_PLACE = re.compile(r"\s*([1-9]\d*)(st|nd|rd|th)\s*", re.IGNORECASE)


def places_named(names: list[str], name: str | None) -> list[int]:
    """The columns with this very name, or failing those with it in any case and spacing."""
    if not name:
        return []
    exact = [place for place, other in enumerate(names) if other == name]
    if exact:
        return exact
    return [place for place, other in enumerate(names) if _loose(other) == _loose(name)]


def counted_place(name: str | None) -> int | None:
    """The index that a place such as 2nd stands for."""
    found = _PLACE.fullmatch(name or "")
    return int(found[1]) - 1 if found else None


def ordinal(index: int) -> str:
    """The reverse of `counted_place`."""
    number = index + 1
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def place_of(names: list[str], name: str) -> int | None:
    """The first column with this name, or else the one in this place."""
    if name in names:
        return names.index(name)
    named = places_named(names, name)
    if named:
        return named[0]
    place = counted_place(name)
    if place is not None and place < len(names):
        return place
    return None


def _loose(name: str) -> str:
    return " ".join(name.casefold().split())
