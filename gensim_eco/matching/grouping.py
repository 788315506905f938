"""Groups of duplicates by average linkage, so that one likely pair can't chain two groups."""

import heapq

import numpy as np
from scipy import sparse

_SEEN = 8  # about how many members of another group a name can have among its candidates


def average_linkage(chances: sparse.csr_array, threshold: float) -> list[int]:
    """A label for each row. Two groups join while their pairs' mean chance reaches the threshold.

    The matrix is symmetric, and a pair that it lacks counts as 0.
    """
    upper = sparse.triu(chances, 1).tocoo()
    sums: dict[int, dict[int, float]] = {}
    queue = []
    for a, b, chance in zip(
        *(part.tolist() for part in (upper.row, upper.col, upper.data)), strict=True
    ):
        sums.setdefault(a, {})[b] = sums.setdefault(b, {})[a] = chance
        if chance >= threshold:
            queue.append((-chance, a, b))
    heapq.heapify(queue)
    sizes, parents = [1] * chances.shape[0], np.arange(chances.shape[0])
    while queue:
        mean, a, b = heapq.heappop(queue)
        if b not in sums.get(a, ()) or sums[a][b] / _pairs(sizes[a], sizes[b]) != -mean:
            continue  # one of the two has grown since
        parents[b], sizes[a] = a, sizes[a] + sizes[b]
        del sums[a][b], sums[b][a]
        for other, total in sums.pop(b).items():
            del sums[other][b]
            sums[a][other] = sums[other][a] = sums[a].get(other, 0) + total
        for other, total in sums[a].items():
            if (mean := total / _pairs(sizes[a], sizes[other])) >= threshold:
                heapq.heappush(queue, (-mean, min(a, other), max(a, other)))
    while not np.array_equal(parents, parents[parents]):
        parents = parents[parents]
    return parents.tolist()


def _pairs(first: int, second: int) -> int:
    """The pairs between groups of these sizes that can have been compared."""
    return max(first, second) * min(first, second, _SEEN)
