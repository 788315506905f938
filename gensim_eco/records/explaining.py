"""The columns that `explain` adds, for both jobs."""

from typing import Any

import numpy as np

from .output import Computed, Copied, OutputColumn
from .records import Pairs, Records
from .search import Search


def columns(titles: list[str], name_place: int) -> list[OutputColumn]:
    """The reason, each field's score if there are several, and the runner-up with its score."""
    added: list[OutputColumn] = [Computed("reason", str)]
    if len(titles) > 1:
        added += [Computed(f"score_{title}", float) for title in titles]
    return [*added, Copied("runner_up", name_place), Computed("runner_up_score", float)]


def cells(
    search: Search,
    left: Records,
    lefts: np.ndarray,
    rights: np.ndarray,
    notes: list[str],
    runners_up: Pairs,
) -> list[Any]:
    """The cells of those columns. A line's note leads its reason, and is all of it if its row of
    `rights` is -1.
    """
    lines = np.flatnonzero(rights >= 0)
    reasons = search.reasons(left, lefts[lines], rights[lines])
    texts = list(notes)
    for line, words in zip(lines.tolist(), reasons.words, strict=True):
        texts[line] = ": ".join(filter(None, [notes[line], words]))
    field_scores = np.full((len(reasons.field_scores), len(lefts)), np.nan)
    field_scores[:, lines] = reasons.field_scores
    return [texts, *field_scores, runners_up.rights, runners_up.scores]


def best_of_each(pairs: Pairs, size: int) -> Pairs:
    """One pair for each of so many left rows: its first, or else -1 with a score of NaN."""
    pairs = pairs.take(pairs.ranks() == 0)
    best = Pairs(np.arange(size), np.full(size, -1), np.full(size, np.nan))
    best.rights[pairs.lefts] = pairs.rights
    best.scores[pairs.lefts] = pairs.scores
    return best
