"""The two ways to name a column in every reader: by its header, or by its place, as in 2nd."""

import re

ROWS_ABOVE_HEADER = 20
_PLACE = re.compile(r"\s*([1-9]\d*)(st|nd|rd|th)\s*", re.IGNORECASE)


def places_named(names: list[str], name: str | None) -> list[int]:
    """The columns with this very name, or failing those with it in any case and spacing."""
    if not name:
        return []
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if _loose(other) == _loose(name)]


def counted_place(name: str | None) -> int | None:
    """The index that a place such as 2nd stands for."""
    return int(found[1]) - 1 if (found := _PLACE.fullmatch(name or "")) else None


def ordinal(index: int) -> str:
    """The reverse of `counted_place`."""
    number = index + 1
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10 if number % 100 // 10 != 1 else 0, "th")
    return f"{number}{ending}"


def place_of(names: list[str], name: str) -> int | None:
    """The first column with this name, or the one in this place."""
    if name in names:
        return names.index(name)
    at = next(iter(places_named(names, name)), counted_place(name))
    return at if at is not None and at < len(names) else None


def _loose(name: str) -> str:
    return " ".join(name.casefold().split())
