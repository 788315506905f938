"""Finding the likeliest names of a list for each query, and measuring the evidence for them.

A query's candidates are the names nearest by spelling, those nearest by vector, and those that
share a key with it.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._kernels.evidence import compare
from .._kernels.names import NameView
from .._kernels.pairing import Pairer, Trait
from . import features
from .clusters import Clusters
from .features import Evidence
from .keys import KeyIndex
from .lexicon import Lexicon
from .names import Names
from .reader import Reader

CANDIDATES = 16  # by spelling, and as many by vector
# What a reader's four levels become: unrelated words, siblings, the nearest siblings, and 1.
COSINE_SCALE = (0.0, 0.45, 0.65, 1.0)
_NO_CANDIDATE = -1
_POSTINGS = 20_000  # about how many names a query meets through its grams
# A glance takes so many candidates by spelling alone. It settles most queries that are only slips.
_GLANCED = 6
_GLANCED_POSTINGS = 3000
_GLANCED_SHARE = 0.85
_PRIOR_NAMES = 100  # in a list far shorter than this, no word counts as common
_SAMPLE = 500  # names that tell what kind of list this is


class Queries(NamedTuple):
    """Texts, ready to be looked up. Only making them needs the encoder and holds the GIL."""

    names: Names
    view: NameView
    skipped: np.ndarray | None  # for each, a name of the list that must not be its candidate


class NameSearch:
    """A list of different names, indexed by their grams, their vectors and their keys."""

    def __init__(self, texts: Sequence[str], reader: Reader, lexicon: Lexicon) -> None:
        self.texts = texts
        self.is_multilingual = reader.is_multilingual
        self._reader = reader
        self._lexicon = lexicon
        self._buckets = int(np.clip(8 * len(texts), 1 << 16, 1 << 20))
        self.names = Names(texts, reader, lexicon, self._buckets)
        names = self.names

        words_of_names = _incidence(names.words, names.starts, len(names.vocabulary))
        grams_of_words = _incidence(names.grams, names.gram_starts, self._buckets)
        holders = (words_of_names @ grams_of_words).tocsc()  # the names that hold each gram
        self._holder_starts = holders.indptr.astype(np.int64)
        self._holders = holders.indices.astype(np.int32, copy=False)
        self._gram_weights = 0.1 + self._rarity(np.diff(holders.indptr))
        uses = np.bincount(words_of_names.indices, minlength=len(names.vocabulary))
        self._uses_of_word = np.append(uses, 0)  # the last is for a word that the list lacks

        self.view = self._view_of(names, is_from_the_list=True)
        self.pairer = Pairer(self.view, lexicon, reader.levels, COSINE_SCALE)

    def read(self, texts: Sequence[str], rows: np.ndarray | None = None) -> Queries:
        """Queries. If they are names of the list, `rows` has their places in it."""
        names = Names(texts, self._reader, self._lexicon, self._buckets)
        names.add_main_vectors(self._reader)
        return Queries(names, self._view_of(names, is_from_the_list=rows is not None), rows)

    def read_rows(self, rows: np.ndarray) -> Queries:
        """Names of the list, as queries for its other names."""
        return self.read([self.texts[row] for row in rows.tolist()], rows)

    def evidence(
        self, queries: Queries, wanted: int = CANDIDATES, added: np.ndarray | None = None
    ) -> Evidence:
        """The evidence for each query's candidates. `added` has one more for each, or -1."""
        wanted = max(min(wanted, len(self.texts)), 1)
        clusters, keys = self.indexes
        found = [
            self._nearest_by_spelling(queries, wanted, _POSTINGS),
            clusters.nearest(queries.names.vectors, wanted),
            keys.find(queries.names),
        ]
        if len(self.texts) <= CANDIDATES:
            # A name may share no gram with its query, and have no vector.
            every = np.arange(len(self.texts), dtype=np.int32)
            found.append(np.broadcast_to(every, (len(queries.names), len(every))))
        return self._compare(queries, found, added)

    @property
    def is_long(self) -> bool:
        """Whether the search is approximate, and slow enough for a glance to be worth a try."""
        return self.indexes[0].is_approximate

    def glance(self, queries: Queries, added: np.ndarray | None = None) -> Evidence:
        """As `evidence`, for a few candidates that are quickly found.

        A query gets none unless one of them has nearly all its words, and no others.
        """
        _, keys = self.indexes
        by_spelling = self._nearest_by_spelling(queries, _GLANCED, _GLANCED_POSTINGS)
        evidence = self._compare(queries, [by_spelling, keys.find(queries.names)], added)
        is_near = (evidence.features(["query.kept", "name.kept"]) >= _GLANCED_SHARE).all(axis=1)
        is_kept = np.isin(evidence.queries, evidence.queries[is_near])
        return Evidence(*(array[is_kept] for array in evidence))

    def _nearest_by_spelling(self, queries: Queries, wanted: int, postings: int) -> np.ndarray:
        return self.view.nearest(queries.view, self._holder_starts, self._holders, wanted, postings)

    def _compare(
        self, queries: Queries, found: list[np.ndarray], added: np.ndarray | None
    ) -> Evidence:
        """The evidence for the names that some searches found, each with a row for a query."""
        if added is not None:
            found = [*found, added[:, np.newaxis].astype(np.int32)]
        candidates = self._different(queries, np.hstack(found))
        rows, columns = np.nonzero(candidates >= 0)
        rows = rows.astype(np.int32)
        names = candidates[rows, columns]
        evidence = Evidence(rows, names, compare(self.pairer, queries.view, rows, names))
        return features.among_candidates(evidence, columns, len(self.texts))

    def evidence_of_pairs(self, firsts: np.ndarray, seconds: np.ndarray) -> Evidence:
        """The evidence for pairs of the list's names, each as if the list held no others."""
        firsts = firsts.astype(np.int32)
        seconds = seconds.astype(np.int32)
        values = compare(self.pairer, self.view, firsts, seconds)
        return features.as_only_candidates(Evidence(np.arange(len(firsts)), seconds, values))

    @functools.cached_property
    def profile(self) -> np.ndarray:
        """The features OF_THE_LIST."""
        size = len(self.texts)
        evidence = self.evidence(self.read_rows(np.arange(0, size, size // _SAMPLE + 1)))
        likeness = evidence.feature("grams") + evidence.feature("vectors")
        nearest_first = np.argsort(-likeness, kind="stable")
        _, firsts = np.unique(evidence.queries[nearest_first], return_index=True)
        nearest = evidence.features(features.PROFILED)[nearest_first[firsts]]
        return nearest.sum(axis=0) / max(len(nearest), 1)

    @functools.cached_property
    def indexes(self) -> tuple[Clusters, KeyIndex]:
        """Of the vectors and the keys. Comparing given pairs needs neither."""
        return Clusters(self.names.vectors), KeyIndex(self.names)

    def _different(self, queries: Queries, found: np.ndarray) -> np.ndarray:
        """For each query its different candidates, among -1s."""
        candidates = np.sort(found)
        is_repeat = candidates[:, 1:] == candidates[:, :-1]
        candidates[:, 1:][is_repeat] = _NO_CANDIDATE
        if queries.skipped is not None:
            candidates[candidates == queries.skipped[:, np.newaxis]] = _NO_CANDIDATE
        candidates[np.diff(queries.names.starts) == 0] = _NO_CANDIDATE
        candidates[np.isin(candidates, self._wordless)] = _NO_CANDIDATE
        return candidates

    @functools.cached_property
    def _wordless(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.names.starts) == 0)

    def _view_of(self, names: Names, is_from_the_list: bool) -> NameView:
        """The kernel's view. A word weighs the mean of its rarity in the list and in general."""
        numbers = [self.names.vocabulary.get(word, -1) for word in names.vocabulary]
        uses = self._uses_of_word[numbers]
        weights = (self._rarity(uses) + names.rarities) / 2
        uses_by_others = uses - 1 if is_from_the_list else uses
        traits = np.where(uses_by_others > 0, names.traits | int(Trait.LISTED), names.traits)
        return NameView(names, self._gram_weights, weights, traits)

    def _rarity(self, uses: np.ndarray) -> np.ndarray:
        """1 for what at most one name has, falling towards 0 for what all of them have."""
        size = len(self.texts) + _PRIOR_NAMES
        return (1 - np.log(np.maximum(uses, 1)) / np.log(size)).astype(np.float32)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    """A matrix whose row i is true in the `columns` from start i to start i + 1."""
    if starts[-1] < 2**31:
        starts = starts.astype(np.int32)  # or scipy would widen the columns too
    trues = np.ones(len(columns), bool)
    matrix = sparse.csr_array((trues, columns, starts), shape=(len(starts) - 1, width), copy=True)
    matrix.sum_duplicates()
    return matrix
