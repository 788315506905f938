"""From likely pairs of rows to groups, and making groups obey labels.

Average linkage finds each group's core, so that one likely pair can't chain two groups. But a row
with gaps and typos is like only some of its duplicates. So a group then joins a larger one if each
of its rows is much like a few rows of that one.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..matching.grouping import average_linkage
from .comparing import distinct_pairs
from .records import Pair, Pairs

_ROWS_AT_ONCE = 50_000  # about; linkage holds their pairs as Python objects
_WITNESSES = 3  # rows of the larger group that a stray row must be like
_STRAYS = 10  # rows of the smaller group that must be so, at most
_STRICTER = 0.4  # of the way from the threshold to 1


class Constraints(NamedTuple):
    """Pairs of rows that must be in one group or in two, and rows that must be in no other's.

    Of two rows that are `apart`, the first is the one that leaves.
    """

    together: list[Pair]
    apart: list[Pair]
    alone: list[int]


def cores(links: Pairs, size: int, threshold: float) -> np.ndarray:
    """For each row, the first of its group. Each pair of rows is among the `links` once at most."""
    # Older versions of scipy search only graphs with these indices.
    places = (links.lefts.astype(np.int32), links.rights.astype(np.int32))
    chances = sparse.csr_array((links.scores, places), shape=(size, size))
    chances = chances + chances.T
    # No group reaches beyond the rows that are connected by likely pairs.
    _, components = connected_components(chances >= max(threshold, 1e-9), directed=False)
    sizes = np.bincount(components)
    batch_of_component = np.where(sizes > 1, np.cumsum(sizes) // _ROWS_AT_ONCE, -1)
    batches = batch_of_component[components]

    groups = np.arange(size)
    for batch in np.unique(batches[batches >= 0]):
        rows = np.flatnonzero(batches == batch)
        groups[rows] = rows[average_linkage(chances[rows][:, rows], threshold)]
    return groups


def members_of_large_groups(groups: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """The rows of each group that has more than so many."""
    rows = np.flatnonzero(np.bincount(groups)[groups] > size)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    if len(rows):
        yield from np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1)


def with_strays(groups: np.ndarray, links: Pairs, threshold: float) -> np.ndarray:
    """The groups, after each has joined the larger one that its rows are most like, if any."""
    sizes = np.bincount(groups, minlength=len(groups))
    links = links.take(groups[links.lefts] != groups[links.rights])
    _, unrepeated = np.unique(links.lefts << 32 | links.rights, return_index=True)
    links = links.take(unrepeated)
    is_left_smaller = sizes[groups[links.lefts]] < sizes[groups[links.rights]]
    is_tied = sizes[groups[links.lefts]] == sizes[groups[links.rights]]
    is_left_smaller |= is_tied & (groups[links.lefts] > groups[links.rights])
    strays = np.where(is_left_smaller, links.lefts, links.rights)
    hosts = groups[np.where(is_left_smaller, links.rights, links.lefts)]

    of_rows = _sums_of_best(Pairs(strays, hosts, links.scores), _WITNESSES)
    means = of_rows.scores / np.minimum(sizes[of_rows.rights], _WITNESSES)
    of_groups = _sums_of_best(Pairs(groups[of_rows.lefts], of_rows.rights, means), _STRAYS)
    means = of_groups.scores / np.minimum(sizes[of_groups.lefts], _STRAYS)

    moves = Pairs(of_groups.lefts, of_groups.rights, means)
    moves = moves.take(means >= threshold + _STRICTER * (1 - threshold))
    moves = moves.take(np.lexsort((-moves.scores, moves.lefts)))
    moves = moves.take(moves.ranks() == 0)
    host_of = np.arange(len(groups))
    host_of[moves.lefts] = moves.rights
    while not np.array_equal(host_of, host_of[host_of]):
        host_of = host_of[host_of]
    return host_of[groups]


def _sums_of_best(pairs: Pairs, count: int) -> Pairs:
    """Each different pair, with the sum of its best scores."""
    lefts, rights, places = distinct_pairs(pairs.lefts, pairs.rights)
    ranked = Pairs(places, places, pairs.scores).take(np.lexsort((-pairs.scores, places)))
    best = ranked.take(ranked.ranks() < count)
    return Pairs(lefts, rights, np.bincount(best.lefts, best.scores, len(lefts)))


def connected(pairs: list[Pair], size: int) -> np.ndarray:
    """A number for each row, which the rows share that these pairs connect."""
    firsts, seconds = np.array(pairs, np.int32).reshape(-1, 2).T
    graph = sparse.csr_array((np.ones(len(pairs)), (firsts, seconds)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def obeying(groups: np.ndarray, constraints: Constraints) -> np.ndarray:
    """The groups, split and joined as little as the constraints need. Those must be consistent."""
    # A unit is the rows that must be together. Units join within their old groups if they may.
    units = connected(constraints.together, len(groups)).tolist()
    enemies = defaultdict(set)
    for first, second in constraints.apart:
        enemies[units[first]].add(units[second])
        enemies[units[second]].add(units[first])
    loners = {units[row] for row in constraints.alone}
    named = {row for pair in constraints.together + constraints.apart for row in pair}
    is_touched = np.isin(groups, groups[[*named, *constraints.alone]])

    merged = _Merged(enemies)
    kept_by_group: dict[int, list[int]] = defaultdict(list)
    # A rejected row goes last, so that the others keep their group.
    leavers = {units[first] for first, _ in constraints.apart}
    rows = np.flatnonzero(is_touched).tolist()
    for row in sorted(rows, key=lambda row: (units[row] in leavers, len(enemies[units[row]]))):
        kept = kept_by_group[groups[row]]
        if units[row] not in loners and not any(merged.join(unit, units[row]) for unit in kept):
            kept.append(units[row])

    obeyed = groups.copy()
    obeyed[rows] = [len(groups) + merged.root(units[row]) for row in rows]
    return obeyed


class _Merged:
    """Units that have joined. Two that hold enemies of each other never do."""

    def __init__(self, enemies: dict[int, set[int]]) -> None:
        self._enemies = defaultdict(set, {unit: set(own) for unit, own in enemies.items()})
        self._parents: dict[int, int] = {}

    def root(self, unit: int) -> int:
        while unit in self._parents:
            unit = self._parents[unit]
        return unit

    def join(self, kept: int, gone: int) -> bool:
        """Join two units if they may, and say whether they are one."""
        kept = self.root(kept)
        gone = self.root(gone)
        if kept == gone:
            return True
        if any(self.root(enemy) == kept for enemy in self._enemies[gone]):
            return False
        self._parents[gone] = kept
        self._enemies[kept] |= self._enemies.pop(gone)
        return True
