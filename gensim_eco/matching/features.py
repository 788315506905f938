"""Evidence: named features for pairs of a query and one of its candidates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._kernels.evidence import feature_names

# `_kernels/evidence.pyx` describes these.
OF_THE_PAIR = tuple(feature_names())
# A pair counts in the light of the query's other candidates. In a crowd, a name must stand out.
_COMPARED = ("grams", "vectors", "main_vectors", "query.kept", "name.kept")
_RIVALS = 5  # candidates after the best one, which show how crowded its neighbourhood is
OF_THE_QUERY = (
    *(f"{name}.behind_best" for name in _COMPARED),
    *(f"{name}.crowd" for name in _COMPARED),
    "list.size",  # from 0 for one name to 1 for 100,000 or more
)
# In one list near names are mostly variants, and in another editions of a series. The means of
# these, over the names' nearest neighbours, tell which.
PROFILED = (
    *("grams", "vectors", "query.kept", "conflicting_numbers", "turns", "query.words"),
    *("query.share.spelling", "query.share.inflection", "query.share.meaning", "worst.lexicon"),
)
OF_THE_LIST = tuple(f"list.{name}" for name in PROFILED)

_COLUMN_OF = {name: column for column, name in enumerate(OF_THE_PAIR + OF_THE_QUERY + OF_THE_LIST)}


class Evidence(NamedTuple):
    """Each array has an item for each pair, and the pairs are sorted by their queries.

    The columns of `values` are OF_THE_PAIR, OF_THE_QUERY and, for duplicates, OF_THE_LIST.
    """

    queries: np.ndarray
    names: np.ndarray
    values: np.ndarray

    def feature(self, name: str) -> np.ndarray:
        """One feature of each pair."""
        return self.values[:, _COLUMN_OF[name]]

    def features(self, names: Sequence[str]) -> np.ndarray:
        """These features of each pair."""
        columns = [_COLUMN_OF[name] for name in names]
        if columns == list(range(len(columns))):
            return self.values[:, : len(columns)]  # no copy
        return self.values[:, columns]

    def with_columns(self, more: np.ndarray) -> Evidence:
        """With the next features, which may be the same for each pair."""
        more = np.broadcast_to(more, (len(self.values), more.shape[-1]))
        return self._replace(values=np.hstack([self.values, more], dtype=np.float32))


def is_feature(name: str) -> bool:
    """Whether this version measures it."""
    return name in _COLUMN_OF


def among_candidates(evidence: Evidence, columns: np.ndarray, list_size: int) -> Evidence:
    """Add OF_THE_QUERY. `columns` has each pair's place among its query's candidates."""
    compared = np.maximum(evidence.features(_COMPARED), 0)
    query_count = evidence.queries.max(initial=0) + 1
    width = max(columns.max(initial=0), _RIVALS) + 1
    by_query = np.zeros((query_count, len(_COMPARED), width), np.float32)
    by_query[evidence.queries, :, columns] = compared
    by_query.sort()

    behind_best = by_query[evidence.queries, :, -1] - compared
    crowd = by_query[:, :, -1 - _RIVALS : -1].mean(axis=2)[evidence.queries]
    size = np.full((len(compared), 1), np.log10(np.clip(list_size, 1, 100_000)) / 5)
    return evidence.with_columns(np.hstack([behind_best, crowd, size]))


def as_only_candidates(evidence: Evidence) -> Evidence:
    """Add OF_THE_QUERY as it is for a list of one name."""
    return evidence.with_columns(np.zeros(len(OF_THE_QUERY)))
