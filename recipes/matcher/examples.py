"""From tasks to arrays: the evidence for each query's likeliest candidates, and which are right."""

from __future__ import annotations

import random
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gensim_eco.evaluation.jobs import Entry
from gensim_eco.matching.entries import Entries
from gensim_eco.matching.features import Evidence
from gensim_eco.matching.hashing import places_within
from gensim_eco.matching.lexicon import Lexicon
from gensim_eco.matching.reader import Reader
from gensim_eco.matching.search import NameSearch

LIKELIEST = 10  # candidates of a query that are kept, besides a few by chance
BY_CHANCE = 2
NO_CANDIDATE = -1


class Examples(NamedTuple):
    """For each query, a row of features and a label for each candidate: 1, 0 or NO_CANDIDATE."""

    source: str
    ranks_only: bool
    values: np.ndarray
    labels: np.ndarray


class Listed:
    """A list as the matcher reads it, with the ids of each form."""

    def __init__(self, names: list[Entry], reader: Reader, lexicon: Lexicon) -> None:
        self.entries = Entries.of([name for name, _ in names])
        self.search = NameSearch(self.entries.texts, reader, lexicon)
        self.ids: dict[int, set[str]] = defaultdict(set)
        for form, (_, ids) in zip(self.entries.forms.tolist(), names, strict=True):
            self.ids[form] |= ids

    def matches(self, queries: list[Entry]) -> tuple[np.ndarray, np.ndarray]:
        """The values and labels of the queries."""
        evidence = self.search.evidence(self.search.read([text for text, _ in queries]))
        return self._labelled(evidence, [ids for _, ids in queries])

    def duplicates(self, most: int, chance: random.Random) -> tuple[np.ndarray, np.ndarray]:
        """The same for some of the list's own names."""
        size = len(self.entries.texts)
        forms = chance.sample(range(size), min(size, most))
        evidence = self.search.evidence(self.search.read_rows(np.array(forms)))
        evidence = evidence.with_columns(self.search.profile)
        return self._labelled(evidence, [self.ids[form] for form in forms])

    def _labelled(self, evidence: Evidence, ids: list[set[str]]) -> tuple[np.ndarray, np.ndarray]:
        pairs = zip(evidence.queries.tolist(), evidence.names.tolist(), strict=True)
        is_right = np.array([bool(ids[query] & self.ids[form]) for query, form in pairs], bool)

        # The rest are plainly wrong, and would only cost time.
        promise = evidence.features(["grams", "vectors", "query.kept", "name.kept"]).sum(axis=1)
        counts = np.bincount(evidence.queries, minlength=len(ids))
        ranks = places_within(counts)
        order = np.lexsort((-promise, evidence.queries))
        # Of those, the right ones are kept first, and then any.
        luck = np.random.default_rng(0).random(len(order)) - is_right[order]
        order = order[np.lexsort((np.where(ranks < LIKELIEST, -2, luck), evidence.queries))]

        width = LIKELIEST + BY_CHANCE
        kept = order[ranks < width]
        places = (evidence.queries[kept], ranks[ranks < width])
        values = np.zeros((len(ids), width, evidence.values.shape[1]), np.float16)
        values[places] = evidence.values[kept]
        labels = np.full((len(ids), width), NO_CANDIDATE, np.int8)
        labels[places] = is_right[kept]
        return values[counts > 0], labels[counts > 0]
