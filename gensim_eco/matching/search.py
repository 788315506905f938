"""A list of different names, and the evidence for the likeliest of them for each query."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .._kernels.evidence import Comparer
from .._kernels.names import NameView
from .clusters import Clusters
from .names import Names, Reader

CANDIDATES = 16  # by spelling, and as many by vector
_POSTINGS = 20_000  # about how many names a query meets through its grams
_PRIOR_NAMES = 100  # in a list far shorter than this, no word counts as common
_RIVALS = 5
_SAMPLE = 500


class NameSearch:
    """`swaps` is the lexicon, as `Comparer` takes it."""

    def __init__(
        self, texts: Sequence[str], reader: Reader, swaps: tuple[np.ndarray, np.ndarray]
    ) -> None:
        self.reader, self.buckets = reader, int(np.clip(8 * len(texts), 1 << 16, 1 << 20))
        self.names = names = Names(texts, reader, self.buckets)
        words = _incidence(names.words, names.starts, len(names.vocabulary))
        holders = (words @ _incidence(names.grams, names.gram_starts, self.buckets)).tocsc()
        self.holders = holders.indptr.astype(np.int64), holders.indices.astype(np.int32, copy=False)
        self.gram_weights = 0.1 + self._rarity(np.diff(holders.indptr))
        self.uses = np.append(np.bincount(words.indices, minlength=words.shape[1]), 0)
        self.view = self._view(names)
        self.comparer = Comparer(self.view, *swaps, reader.floor)
        self.clusters = Clusters(names.vectors)
        self._kind: np.ndarray | None = None

    def evidence(
        self, texts: Sequence[str], wanted: int = CANDIDATES, skipped: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's candidates, padded with -1, and a row of numbers for each of those.

        `skipped` has a name for each query that is no candidate of its own.
        """
        queries = Names(texts, self.reader, self.buckets)
        view, wanted = self._view(queries), max(min(wanted, len(self.names)), 1)
        by_spelling = self.view.nearest(view, *self.holders, wanted, _POSTINGS)
        found = np.sort(np.hstack([by_spelling, self.clusters.nearest(queries.vectors, wanted)]))
        found[:, 1:][found[:, 1:] == found[:, :-1]] = -1
        found[np.diff(queries.starts) == 0] = -1
        if skipped is not None:
            found[found == skipped[:, np.newaxis]] = -1
        own = self.comparer.compare(view, found)
        # The two cosines count in the light of the others: in a crowd, a name must stand out.
        ranked = -np.sort(-np.maximum(own[:, :, :2], 0), axis=1)
        crowd = ranked[:, 1 : 1 + _RIVALS].sum(axis=1) / _RIVALS
        size = np.full((len(texts), 1), np.log10(np.clip(len(self.names), 1, 100_000)) / 5)
        setting = np.hstack([ranked[:, 0], crowd, size], dtype=np.float32)[:, np.newaxis]
        return found, np.concatenate([own, setting.repeat(found.shape[1], axis=1)], axis=2)

    def kinship(self, texts: Sequence[str], forms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The evidence for some of the list's own `texts` against its others, and the list's kind.

        In one list near names are mostly variants, and in another editions of a series. The mean
        evidence for the names' nearest neighbours tells which.
        """
        if self._kind is None:
            sample = np.arange(0, len(texts), len(texts) // _SAMPLE + 1)
            evidence = self.evidence([texts[at] for at in sample.tolist()], skipped=sample)[1]
            nearest = evidence[:, :, :2].sum(axis=2).argmax(axis=1)
            self._kind = evidence[np.arange(len(sample)), nearest].mean(axis=0)
        found, evidence = self.evidence([texts[at] for at in forms.tolist()], skipped=forms)
        return found, np.concatenate([evidence, np.broadcast_to(self._kind, evidence.shape)], 2)

    def _view(self, names: Names) -> NameView:
        """A word weighs the mean of its rarity in the list and in the encoder's text."""
        uses = self.uses[[self.names.vocabulary.get(word, -1) for word in names.vocabulary]]
        return NameView(names, self.gram_weights, (self._rarity(uses) + names.rarities) / 2)

    def _rarity(self, uses: np.ndarray) -> np.ndarray:
        size = len(self.names) + _PRIOR_NAMES
        return (1 - np.log(np.maximum(uses, 1)) / np.log(size)).astype(np.float32)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    shape = len(starts) - 1, width
    matrix = sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape, copy=True)
    matrix.sum_duplicates()
    return matrix
