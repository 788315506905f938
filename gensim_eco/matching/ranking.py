"""From the odds of a query's candidates to its matches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .entries import Entries, NameMatch
from .features import Evidence
from .scorer import Scorer

_NEGLIGIBLE = 1000  # a candidate with odds so many times below the best adds nothing


class Ranked(NamedTuple):
    """One query's candidate forms, the likeliest first, and their odds."""

    forms: list[int]
    odds: list[float]


def rank(evidence: Evidence, odds: np.ndarray, query_count: int) -> list[Ranked]:
    """For each query."""
    order = np.lexsort((-odds, evidence.queries))
    forms = evidence.names[order].tolist()
    ranked_odds = odds[order].tolist()
    bounds = np.searchsorted(evidence.queries, np.arange(query_count + 1)).tolist()
    return [Ranked(forms[start:end], ranked_odds[start:end]) for start, end in pairwise(bounds)]


def guesses(
    ranked: Ranked, entries: Entries, scorer: Scorer, topn: int, rejected: set[Hashable]
) -> list[NameMatch]:
    """The likeliest ids. Each has the odds of all its forms, and the name of the likeliest."""
    odds_by_id: dict[Hashable, float] = defaultdict(float)
    best_place: dict[Hashable, int] = {}
    total_odds = sum(ranked.odds)
    least_odds = 0.0
    for form, form_odds in zip(ranked.forms, ranked.odds, strict=True):
        if len(odds_by_id) >= topn and form_odds < least_odds:
            break
        # An id counts once for each form, however many of its names have that form.
        places = entries.first_place_of_each_id(form, topn + len(rejected))
        if places.keys() <= rejected:
            total_odds -= form_odds  # it is no rival either
            continue
        least_odds = max(least_odds, form_odds / _NEGLIGIBLE)
        for entry_id, place in places.items():
            if entry_id not in rejected:
                odds_by_id[entry_id] += form_odds
                best_place.setdefault(entry_id, place)

    ranked_ids = sorted(odds_by_id, key=lambda key: (-odds_by_id[key], best_place[key]))
    matches = []
    for entry_id in ranked_ids[:topn]:
        id_odds = odds_by_id[entry_id]
        chance = scorer.chances(id_odds, max(total_odds - id_odds, 0))
        name = entries.names[best_place[entry_id]]
        matches.append(NameMatch(entry_id, name, round(float(chance), 4)))
    return matches
