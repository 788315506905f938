"""Groups of duplicates by average linkage, so that one likely pair can't chain two groups."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

_SEEN = 12  # about how many members of a large group a name has among its candidates


class _Link(NamedTuple):
    """The pairs between two groups that the matrix has."""

    total: float  # of their chances
    pairs: int


def average_linkage(
    chances: sparse.csr_array,
    threshold: float,
    together: Iterable[tuple[int, int]] = (),
    apart: Iterable[tuple[int, int]] = (),
) -> list[int]:
    """A label for each row. Two groups join while their pairs' mean chance reaches the threshold.

    The matrix is symmetric, and a pair that it lacks counts as 0. Rows that belong `together` are
    joined first. After that, no join may bring rows together that must stay `apart`.
    """
    groups = _Groups(chances.shape[0])
    pairs = sparse.triu(chances, 1).tocoo()
    rows = zip(pairs.row.tolist(), pairs.col.tolist(), pairs.data.tolist(), strict=True)
    for first, second, chance in rows:
        groups.link(first, second, _Link(chance, 1))
    for pair in together:
        first, second = sorted(map(groups.group_of, pair))
        if first != second:
            groups.merge(first, second)
    for pair in apart:
        groups.keep_apart(*map(groups.group_of, pair))

    # The queue holds (-mean, first, second), so that the likeliest pair of groups comes first.
    queue = []
    for first, others in groups.links.items():
        for second in others:
            mean = groups.mean_chance(first, second)
            if first < second and mean is not None and mean >= threshold:
                queue.append((-mean, first, second))
    heapq.heapify(queue)

    while queue:
        negated_mean, first, second = heapq.heappop(queue)
        if groups.mean_chance(first, second) != -negated_mean:
            continue  # one of the two has grown or gone since
        groups.merge(first, second)
        for other in groups.links[first]:
            mean = groups.mean_chance(first, other)
            if mean is not None and mean >= threshold:
                heapq.heappush(queue, (-mean, min(first, other), max(first, other)))
    return groups.labels()


class _Groups:
    """Groups of rows, each known by its first row."""

    def __init__(self, rows: int) -> None:
        self.links: dict[int, dict[int, _Link]] = defaultdict(dict)
        self._apart: dict[int, set[int]] = defaultdict(set)
        self._sizes = [1] * rows
        self._merged_into = np.arange(rows)

    def link(self, first: int, second: int, link: _Link) -> None:
        """Add to what the two groups have between them."""
        earlier = self.links[first].get(second)
        if earlier:
            link = _Link(earlier.total + link.total, earlier.pairs + link.pairs)
        self.links[first][second] = link
        self.links[second][first] = link

    def keep_apart(self, first: int, second: int) -> None:
        if first != second:
            self._apart[first].add(second)
            self._apart[second].add(first)

    def group_of(self, row: int) -> int:
        while self._merged_into[row] != row:
            row = int(self._merged_into[row])
        return row

    def mean_chance(self, first: int, second: int) -> float | None:
        """The mean over the pairs that can have been compared, or None if the two can't join."""
        if second not in self.links.get(first, ()) or second in self._apart.get(first, ()):
            return None
        smaller, larger = sorted((self._sizes[first], self._sizes[second]))
        link = self.links[first][second]
        return link.total / max(link.pairs, smaller * min(larger, _SEEN))

    def merge(self, kept: int, gone: int) -> None:
        """Give the second group's rows and links to the first."""
        self._merged_into[gone] = kept
        self._sizes[kept] += self._sizes[gone]
        for other in self._apart.pop(gone, ()):
            self.keep_apart(kept, other)
        self.links[kept].pop(gone, None)
        self.links[gone].pop(kept, None)
        for other, link in self.links.pop(gone).items():
            del self.links[other][gone]
            self.link(kept, other, link)

    def labels(self) -> list[int]:
        """The group that each row has ended up in."""
        labels = self._merged_into
        while not np.array_equal(labels, labels[labels]):
            labels = labels[labels]
        return labels.tolist()
