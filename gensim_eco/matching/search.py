"""Finding the likeliest names of a list for each query, and measuring the evidence for them.

A query's candidates are the names nearest by spelling and those nearest by vector. Each gets a row
of numbers, which `_kernels/evidence.pyx` describes and `scoring` turns into odds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._kernels.evidence import Comparer
from .._kernels.names import NameView
from .clusters import Clusters
from .names import Names, Reader

CANDIDATES = 16  # by spelling, and as many by vector
_NO_CANDIDATE = -1
_COSINES = slice(0, 2)  # in a row of evidence: that of the grams, and that of the vectors
_POSTINGS = 20_000  # about how many names a query meets through its grams
_PRIOR_NAMES = 100  # in a list far shorter than this, no word counts as common
_RIVALS = 5  # candidates after the best one, which show how crowded its neighbourhood is
_SAMPLE = 500  # names that tell what kind of list this is


class ListEvidence(NamedTuple):
    """The evidence for some names of a list against the others in it.

    In one list near names are mostly variants, and in another editions of a series. `of_the_list`
    tells which: it is the mean evidence for the names' nearest neighbours.
    """

    candidates: np.ndarray
    of_the_pair: np.ndarray
    of_the_list: np.ndarray

    def joined(self) -> np.ndarray:
        """Each pair's row, followed by the list's."""
        repeated = np.broadcast_to(self.of_the_list, self.of_the_pair.shape)
        return np.concatenate([self.of_the_pair, repeated], axis=2)


class NameSearch:
    """A list of different names, indexed by their grams and their vectors.

    `swaps` is the lexicon, as `Comparer` takes it.
    """

    def __init__(
        self, texts: Sequence[str], reader: Reader, swaps: tuple[np.ndarray, np.ndarray]
    ) -> None:
        self._texts = texts
        self._reader = reader
        self._buckets = int(np.clip(8 * len(texts), 1 << 16, 1 << 20))
        names = Names(texts, reader, self._buckets)
        self._names = names

        words_of_names = _incidence(names.words, names.starts, len(names.vocabulary))
        grams_of_words = _incidence(names.grams, names.gram_starts, self._buckets)
        holders = (words_of_names @ grams_of_words).tocsc()  # the names that hold each gram
        self._holder_starts = holders.indptr.astype(np.int64)
        self._holders = holders.indices.astype(np.int32, copy=False)
        self._gram_weights = 0.1 + self._rarity(np.diff(holders.indptr))
        uses = np.bincount(words_of_names.indices, minlength=len(names.vocabulary))
        self._uses_of_word = np.append(uses, 0)  # the last is for a word that the list lacks

        self._view = self._view_of(names)
        self._comparer = Comparer(self._view, *swaps, reader.floor)
        self._clusters = Clusters(names.vectors)
        self._list_evidence: np.ndarray | None = None

    def evidence(
        self, texts: Sequence[str], wanted: int = CANDIDATES, skipped: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's candidates, padded with -1, and a row of numbers for each of those.

        `skipped` has a name for each query that must not be its candidate.
        """
        queries = Names(texts, self._reader, self._buckets)
        view = self._view_of(queries)
        candidates = self._candidates(queries, view, wanted)
        if skipped is not None:
            candidates[candidates == skipped[:, np.newaxis]] = _NO_CANDIDATE
        of_the_pair = self._comparer.compare(view, candidates)
        of_the_query = self._setting(of_the_pair)[:, np.newaxis].repeat(candidates.shape[1], axis=1)
        return candidates, np.concatenate([of_the_pair, of_the_query], axis=2)

    def evidence_within_list(self, rows: np.ndarray) -> ListEvidence:
        """The evidence for these names of the list against its other names."""
        if self._list_evidence is None:
            size = len(self._texts)
            sample = np.arange(0, size, size // _SAMPLE + 1)
            _, evidence = self._against_the_others(sample)
            nearest = evidence[:, :, _COSINES].sum(axis=2).argmax(axis=1)
            self._list_evidence = evidence[np.arange(len(sample)), nearest].mean(axis=0)
        return ListEvidence(*self._against_the_others(rows), self._list_evidence)

    def _against_the_others(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.evidence([self._texts[row] for row in rows.tolist()], skipped=rows)

    def _candidates(self, queries: Names, view: NameView, wanted: int) -> np.ndarray:
        wanted = max(min(wanted, len(self._names)), 1)
        by_spelling = self._view.nearest(
            view, self._holder_starts, self._holders, wanted, _POSTINGS
        )
        by_vector = self._clusters.nearest(queries.vectors, wanted)
        candidates = np.sort(np.hstack([by_spelling, by_vector]))

        is_repeat = candidates[:, 1:] == candidates[:, :-1]
        candidates[:, 1:][is_repeat] = _NO_CANDIDATE
        has_no_words = np.diff(queries.starts) == 0
        candidates[has_no_words] = _NO_CANDIDATE
        return candidates

    def _setting(self, of_the_pair: np.ndarray) -> np.ndarray:
        """For each query: its best cosines, the mean of their rivals, and the size of the list.

        A cosine counts in the light of the others. In a crowd, a name must stand out.
        """
        cosines = np.maximum(of_the_pair[:, :, _COSINES], 0)
        falling = -np.sort(-cosines, axis=1)
        crowd = falling[:, 1 : 1 + _RIVALS].sum(axis=1) / _RIVALS
        # From 0 for one name to 1 for 100,000 or more.
        size = np.log10(np.clip(len(self._names), 1, 100_000)) / 5
        return np.hstack([falling[:, 0], crowd, np.full((len(crowd), 1), size)], dtype=np.float32)

    def _view_of(self, names: Names) -> NameView:
        """The kernel's view. A word weighs the mean of its rarity in the list and in training."""
        numbers = [self._names.vocabulary.get(word, -1) for word in names.vocabulary]
        word_weights = (self._rarity(self._uses_of_word[numbers]) + names.rarities) / 2
        return NameView(names, self._gram_weights, word_weights)

    def _rarity(self, uses: np.ndarray) -> np.ndarray:
        """1 for what at most one name has, falling towards 0 for what all of them have."""
        size = len(self._names) + _PRIOR_NAMES
        return (1 - np.log(np.maximum(uses, 1)) / np.log(size)).astype(np.float32)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    """A matrix whose row i is true in the `columns` from start i to start i + 1."""
    if starts[-1] < 2**31:
        starts = starts.astype(np.int32)  # or scipy would widen the columns too
    trues = np.ones(len(columns), bool)
    matrix = sparse.csr_array((trues, columns, starts), shape=(len(starts) - 1, width), copy=True)
    matrix.sum_duplicates()
    return matrix
