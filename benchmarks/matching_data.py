"""Lists of names with queries whose right entries are known, for fitting and for scoring."""

from __future__ import annotations

import random
from collections import defaultdict
from pathlib import Path

from gensim_eco.evaluation import JobBenchmarks
from gensim_eco.evaluation.jobs import Entry, LookUp

JOBS = ("AutoFJ", "diseases", "job titles")


def look_ups(data: Path, split: str) -> dict[str, list[LookUp]]:
    """The tasks of each job, for the split "dev" or "test"."""
    jobs = JobBenchmarks(data / "jobs", split).look_ups
    files = sorted((data / "jobs/products").glob("*.tsv"))
    return {job: jobs[job] for job in JOBS} | {"products": [_products(f, split) for f in files]}


def _products(path: Path, split: str) -> LookUp:
    """The whole right table, and the left names that have a match in this split alone."""
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
    numbers = {name: str(at) for at, name in enumerate(dict.fromkeys(row[3] for row in rows))}
    right, tested = defaultdict(set), set()
    for own, match, left, name in rows:
        if match == "1":
            right[left].add(numbers[name])
            tested.update([left] * (own == "test"))
    queries = [(left, ids) for left, ids in right.items() if (left in tested) == (split == "test")]
    return LookUp([(name, {number}) for name, number in numbers.items()], queries)


def without_a_third(task: LookUp, seed: int) -> LookUp:
    """The task with entries removed until a third of the queries have no right one."""
    asking = defaultdict(set)
    for at, (_, ids) in enumerate(task.queries):
        for key in ids:
            asking[key].add(at)
    removed, orphans = set(), set()
    for _, ids in random.Random(seed).sample(task.queries, len(task.queries)):
        if 3 * len(orphans) < len(task.queries):
            removed |= ids
            orphans.update(*(asking[key] for key in ids))
    return LookUp([name for name in task.names if not name[1] & removed], task.queries)


def mapping(task: LookUp) -> dict[str, list[str]]:
    """The list as `EcoMatcher` takes it. An entry's several ids are joined by |."""
    names = defaultdict(list)
    for name, ids in task.names:
        names["|".join(sorted(ids))].append(name)
    return names


def with_duplicates(task: LookUp, others: int | None = None) -> list[Entry]:
    """The queries and the list as one, in which names that share an id are duplicates.

    With `others`, only so many of the names that no query means are kept.
    """
    meant = set().union(*(ids for _, ids in task.queries))
    rest = [name for name in task.names if not name[1] & meant]
    entries = [*task.queries, *(name for name in task.names if name[1] & meant), *rest[:others]]
    return list(dict(entries).items())
