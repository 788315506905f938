"""Lists of names with queries whose right entries are known, for fitting and for scoring."""

from __future__ import annotations

import random
import string
from collections import defaultdict
from pathlib import Path

from lexicons import xz_lines

from gensim_eco.evaluation import JobBenchmarks
from gensim_eco.evaluation.jobs import Entry, LookUp

JOBS = ("AutoFJ", "diseases", "job titles")
OTHER_NAMES = 5000  # of a list that is grouped, besides those that its queries mean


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


def brands(data: Path, split: str) -> LookUp:
    """Each alias among all names. For "dev", only the aliases of every other company."""
    rows = _records(data, "companies-brands")
    numbers = {key: number for number, key in enumerate(dict.fromkeys(row["id"] for row in rows))}
    names = [(row["name"], {row["id"]}) for row in rows if row["kind"] == "name"]
    aliases = [row for row in rows if row["kind"] == "alias"]
    if split == "dev":
        aliases = [row for row in aliases if numbers[row["id"]] % 2 == 0]
    return LookUp(names, [(row["name"], {row["id"]}) for row in aliases])


def name_pairs(data: Path, split: str) -> list[tuple[str, str, bool]]:
    """Each name, a query, and whether they match. For "dev", only the even rows."""
    rows = _records(data, "name-pairs")[:: 2 if split == "dev" else 1]
    return [(row["a"], row["b"], row["label"] == "1") for row in rows]


def _records(data: Path, name: str) -> list[dict[str, str]]:
    header, *lines = xz_lines(data / f"records/{name}.tsv.xz")
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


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


def job_aliases(data: Path, split: str) -> list[Entry]:
    """ESCO's names of occupations. Those with even ids are for "dev", and the rest for "test"."""
    lines = (data / "jobs/job-titles/aliases.tsv").read_text("utf-8").splitlines()[1:]
    rows = (line.split("\t") for line in lines)
    return [(name, {key}) for key, name in rows if int(key) % 2 == (split == "test")]


def some_things(entries: list[Entry], size: int, seed: int, most: int | None = None) -> list[Entry]:
    """About `size` entries: the names of random things, and up to `most` of each."""
    things, chance, chosen = defaultdict(list), random.Random(seed), []
    for entry in entries:
        things[min(entry[1])].append(entry)
    for own in chance.sample(list(things.values()), len(things)):
        if len(chosen) < size:
            chosen += chance.sample(own, len(own))[:most]
    return chosen


def with_a_slip(name: str, chance: random.Random) -> str:
    """The name mistyped, or with its last word first."""
    words, at = name.split(), chance.randrange(1, len(name) - 1)
    if len(words) > 1 and chance.random() < 0.35:
        return f"{words[-1]}, {' '.join(words[:-1])}"
    letter = chance.choice(string.ascii_lowercase)
    middle = chance.choice(["", "", letter, letter + name[at], name[at] * 2, None])
    if middle is None:
        return name[:at] + name[at + 1] + name[at] + name[at + 2 :]
    return name[:at] + middle + name[at + 1 :]
