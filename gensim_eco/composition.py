"""The named ways to compose words into a phrase. A name never changes its meaning."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """What the kernel does with each word of a phrase before it takes their mean."""

    ordered: bool = True  # a word gives each slot the part for its distance from that slot
    edges_only: bool = False  # only the two slots next to the phrase, and no topic part
    inner_weight: float = 1.0  # on each side, the weight of all words but the outermost


RECIPES = {
    "anchored": Recipe(inner_weight=0.5),
    "slots": Recipe(),
    "edges": Recipe(edges_only=True),
    "mean": Recipe(ordered=False),
}


def recipe(name: str) -> Recipe:
    """The recipe of this name."""
    if name not in RECIPES:
        raise ValueError(f"There is no composition {name!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[name]
