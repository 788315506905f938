"""The names whose vectors are nearest to a query's.

A short list is read whole. A long one is parted into clusters by seeded k-means, and a query reads
only the clusters whose centres are nearest. Vectors and centres are whole numbers, which multiply
exactly, so a query's answer never depends on the others in its batch.
"""

import numpy as np
from scipy import sparse

from .._kernels.names import keep_best
from ..lengths import unit_rows
from ..tables import Table, row_ranges

READ = 12_000  # about how many names a query is compared with
_CLUSTER_SIZE = 250  # unless that would make more than the most clusters
_MOST_CLUSTERS = 1500
_SAMPLE_FOR_A_CLUSTER = 40
_ROUNDS = 5
_CENTRE_LENGTH = 500  # long enough to round well, and short enough for exact sums in float32
_QUERIES_AT_ONCE = 1024


class Clusters:
    """A table of int8 vectors, ready for search.

    Attributes:
        is_approximate: whether a query reads only some of the names.
        members: the rows of each cluster.
        centres: a column for each cluster.
        probes: how many clusters a query reads.
    """

    def __init__(self, vectors: Table) -> None:
        self.vectors = vectors
        size, width = vectors.values.shape
        self.is_approximate = size > 2 * READ
        if not self.is_approximate:
            self.members = [np.arange(size, dtype=np.int32)]
            self.centres = np.zeros((width, 1), np.float32)
            self.probes = 1
            return

        count = min(size // _CLUSTER_SIZE, _MOST_CLUSTERS)
        self.probes = max(count * READ // size, 1)
        self.centres = _centres(vectors, count)
        cluster_of_row = _nearest_centres(vectors.values, self.centres)
        self.members = [rows.astype(np.int32) for rows in _places_of_labels(cluster_of_row, count)]

    def nearest(self, queries: Table, wanted: int) -> np.ndarray:
        """For each query its `wanted` nearest names, padded with -1."""
        query_values = queries.values.astype(np.float32)
        best_scores = np.zeros((len(query_values), wanted), np.float32)
        best_names = np.full(best_scores.shape, -1, np.int32)
        assert self.vectors.scales is not None

        # Going cluster by cluster lets many queries share one matrix product.
        for members, askers in zip(self.members, self._askers(query_values), strict=True):
            if not len(askers):
                continue
            for rows in row_ranges(len(members)):
                names = members[rows]
                name_values = self.vectors.values[names].astype(np.float32)
                scales = self.vectors.scales[names]
                for start in range(0, len(askers), _QUERIES_AT_ONCE):
                    batch = askers[start : start + _QUERIES_AT_ONCE]
                    products = query_values[batch] @ name_values.T
                    keep_best(products, scales, names, batch, best_scores, best_names)
        return best_names

    def _askers(self, query_values: np.ndarray) -> list[np.ndarray]:
        """For each cluster, the queries that read it."""
        likeness = query_values @ self.centres
        probed = np.argpartition(-likeness, self.probes - 1)[:, : self.probes]
        places = _places_of_labels(probed.ravel(), len(self.members))
        return [flat_places // self.probes for flat_places in places]


def _centres(vectors: Table, count: int) -> np.ndarray:
    """The centres of a sample's clusters: columns of whole numbers, all about equally long."""
    shuffled = np.random.default_rng(0).permutation(len(vectors.values))
    sample = vectors.decode(shuffled[: count * _SAMPLE_FOR_A_CLUSTER])
    centres = sample[:count]
    for _ in range(_ROUNDS):
        cluster_of_row = _nearest_centres(sample, centres.T)
        places = (cluster_of_row, np.arange(len(sample)))
        ones = np.ones(len(sample), np.float32)
        membership = sparse.csr_array((ones, places), shape=(count, len(sample)))
        centres = unit_rows(membership @ sample)
    return np.rint(_CENTRE_LENGTH * centres.T)


def _nearest_centres(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = [(vectors[rows] @ centres).argmax(axis=1) for rows in row_ranges(len(vectors))]
    return np.concatenate(nearest)


def _places_of_labels(labels: np.ndarray, count: int) -> list[np.ndarray]:
    """For each label from 0 to `count`, the places where it occurs."""
    ends = np.bincount(labels, minlength=count).cumsum()
    return np.split(np.argsort(labels, kind="stable").astype(np.int64), ends[:-1])
