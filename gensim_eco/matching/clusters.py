"""The names whose vectors are nearest to a query's. In a long list, only near clusters are read."""

import numpy as np
from scipy import sparse

from .._kernels.names import keep_best
from ..lengths import unit_rows
from ..tables import Table, row_ranges

READ = 12_000  # about how many names a query is compared with
_CLUSTER = 250  # names in one, unless that would make more than the most clusters
_MOST_CLUSTERS = 1500
_SAMPLE_FOR_A_CLUSTER = 40
_ROUNDS = 5
_QUERIES_AT_ONCE = 1024


class Clusters:
    """Seeded k-means. Whole numbers multiply exactly, so a query's answer ignores its batch."""

    def __init__(self, vectors: Table) -> None:
        self.vectors, size = vectors, len(vectors.values)
        count = 1 if size <= 2 * READ else min(size // _CLUSTER, _MOST_CLUSTERS)
        self.probes = max(count * READ // max(size, 1), 1) if count > 1 else 1
        self.centres = _centres(vectors, count)
        own = np.concatenate(
            [(vectors.values[rows] @ self.centres).argmax(axis=1) for rows in row_ranges(size or 1)]
        )
        self.members = [rows.astype(np.int32) for rows in _grouped(own, count)]

    def nearest(self, queries: Table, wanted: int) -> np.ndarray:
        """For each query its `wanted` nearest names, padded with -1."""
        values, count = queries.values.astype(np.float32), len(self.members)
        scores = np.zeros((len(values), wanted), np.float32)
        found = np.full(scores.shape, -1, np.int32)
        probed = np.argpartition(-(values @ self.centres), self.probes - 1)[:, : self.probes]
        for members, asking in zip(self.members, _grouped(probed.ravel(), count), strict=True):
            for rows in row_ranges(len(members) if len(asking) else 0):
                names = members[rows]
                block, scales = self.vectors.values[names].astype(np.float32), self.vectors.scales
                for start in range(0, len(asking), _QUERIES_AT_ONCE):
                    some = asking[start : start + _QUERIES_AT_ONCE] // self.probes
                    keep_best(values[some] @ block.T, scales[names], names, some, scores, found)  # type: ignore[index]
        return found


def _centres(vectors: Table, count: int) -> np.ndarray:
    """Columns of whole numbers, all about equally long."""
    size, width = vectors.values.shape
    if count == 1:
        return np.zeros((width, 1), np.float32)
    sample = vectors.decode(
        np.random.default_rng(0).permutation(size)[: count * _SAMPLE_FOR_A_CLUSTER]
    )
    centres = sample[:count]
    for _ in range(_ROUNDS):
        own = np.concatenate([(sample[r] @ centres.T).argmax(1) for r in row_ranges(len(sample))])
        entries = np.ones(len(own), np.float32), (own, np.arange(len(own)))
        centres = unit_rows(sparse.csr_array(entries, (count, len(own))) @ sample)
    return np.rint(500 * centres.T)


def _grouped(labels: np.ndarray, count: int) -> list[np.ndarray]:
    """The places of each label."""
    ends = np.bincount(labels, minlength=count).cumsum()
    return np.split(np.argsort(labels, kind="stable").astype(np.int64), ends[:-1])
