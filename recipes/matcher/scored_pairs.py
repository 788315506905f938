"""The pairs of names that the matcher's benchmarks score, which it must never learn from."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from gensim_eco.evaluation import JobBenchmarks
from gensim_eco.matching.lexicon import regular_singular
from gensim_eco.matching.words import form_of, split

from ..data import read_table


class ScoredPairs:
    """A benchmark of groups scores every pair among a query and the names of its answer.

    So all of those count, in both splits, and also in the plural.
    """

    def __init__(self, data: Path) -> None:
        self._groups_of = defaultdict(set)
        groups = itertools.chain(_look_up_groups(data), _record_groups(data))
        for number, names in enumerate(groups):
            for name in names:
                self._groups_of[_key(name)].add(number)

    def without_pairs(self, names: list[str]) -> list[str]:
        """Names of one thing, without both sides of every scored pair."""
        if len(names) < 2:
            return names
        keys = [_key(name) for name in names]
        members = Counter(group for key in set(keys) for group in self._groups_of.get(key, ()))
        return [
            name
            for name, key in zip(names, keys, strict=True)
            if all(members[group] < 2 for group in self._groups_of.get(key, ()))
        ]


def _key(name: str) -> str:
    return form_of([regular_singular(word) for word in split(name)])


def _look_up_groups(data: Path) -> Iterator[list[str]]:
    for split_name in ("dev", "test"):
        jobs = JobBenchmarks(data / "jobs", split_name).look_ups
        for task in itertools.chain(jobs["AutoFJ"], jobs["diseases"], jobs["job titles"]):
            by_id = defaultdict(list)
            for query, ids in task.queries:
                for key in ids:
                    by_id[key].append(query)
            for name, ids in task.names:
                for key in ids & by_id.keys():
                    by_id[key].append(name)
            yield from by_id.values()


def _record_groups(data: Path) -> Iterator[list[str]]:
    by_id = defaultdict(list)
    for row in read_table(data, "records/companies-brands"):
        by_id[row["id"]].append(row["name"])
    yield from by_id.values()
    yield from ([row["a"], row["b"]] for row in read_table(data, "records/name-pairs"))
