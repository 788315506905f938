"""The named ways to compose words into a phrase. A name never changes its meaning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Composition:
    """What the kernel does with each word of a phrase before it adds them up."""

    ordered: bool = True  # a word gives each slot the part for its distance from that slot
    edges_only: bool = False  # only the two slots next to the phrase, and no topic part
    inner_weight: float = 1.0  # on each side, the weight of all words but the outermost
    weighted: bool = False  # rare words count for more, and stand further apart
    headed: bool = False  # the model's grammar and terms are used too, if it has them


COMPOSITIONS = {
    "headed": Composition(weighted=True, headed=True),
    "weighted": Composition(weighted=True),
    "anchored": Composition(inner_weight=0.5),
    "slots": Composition(),
    "edges": Composition(edges_only=True),
    "mean": Composition(ordered=False),
}


def composition_named(name: str) -> Composition:
    """The composition of this name."""
    if name not in COMPOSITIONS:
        raise ValueError(
            f"There is no composition {name!r}. Choose from {', '.join(COMPOSITIONS)}."
        )
    return COMPOSITIONS[name]
