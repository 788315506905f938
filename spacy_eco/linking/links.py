"""A link, and the choice among links that overlap."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from .passage import Passage


class Link(NamedTuple):
    """Pieces of a passage, and the ids that they name equally well, the likeliest first."""

    start: int
    end: int
    ids: tuple[Hashable, ...]
    score: float
    name: str  # that the pieces were taken for


def best_first(links: list[Link], passage: Passage, small_words: set[str]) -> list[Link]:
    """The links by most main words, then least punctuation, and then highest score.

    So "ovarian cancer, breast cancer" holds no "Cancer, Breast".
    """

    def rank(link: Link) -> tuple[float, ...]:
        pieces = passage.pieces[link.start : link.end]
        main = [piece for piece in pieces if not small_words.issuperset(piece.words)]
        marks = [piece for piece in pieces if piece.mark]
        return -len(main), len(marks), -link.score, -len(pieces), link.start

    return sorted(links, key=rank)


def without_overlaps(ranked: list[Link]) -> list[Link]:
    """Each link that overlaps none that was kept before it."""
    kept = []
    taken: set[int] = set()
    for link in ranked:
        places = range(link.start, link.end)
        if taken.isdisjoint(places):
            kept.append(link)
            taken.update(places)
    return kept


def overlapped(ranked: list[Link], chosen: list[Link], passage: Passage) -> list[Link]:
    """The links that lost to the chosen ones and yet are mentions of their own.

    Such a link has other bounds and another id than those that it overlaps, and no punctuation.
    """
    bounds = {(link.start, link.end) for link in chosen}
    ids_at: dict[int, set[Hashable]] = defaultdict(set)
    for link in chosen:
        for place in range(link.start, link.end):
            ids_at[place].update(link.ids)

    kept = []
    for link in ranked:
        places = range(link.start, link.end)
        if (link.start, link.end) in bounds or any(passage.at(place).mark for place in places):
            continue
        if all(ids_at[place].isdisjoint(link.ids) for place in places):
            kept.append(link)
            bounds.add((link.start, link.end))
            for place in places:
                ids_at[place].update(link.ids)
    return kept
