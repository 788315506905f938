"""`EcoMatcher`'s time and memory on long lists, against character TF-IDF with sparse_dot_topn."""

from __future__ import annotations

import random
import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cache import argument_parser
from matching_data import look_ups, with_a_slip
from pretrained import character_tfidf
from reporting import print_table
from sparse_dot_topn import sp_matmul_topn
from threadpoolctl import threadpool_limits
from timing import REPEATS, in_new_process, median_rows

from gensim_eco import EcoMatcher


def lists(data: Path, size: int, queries: int) -> tuple[list[str], list[str], list[int]]:
    """Real names, and beyond those names made of two real halves. Each query is one with a slip."""
    chance = random.Random(0)
    tasks = [task for split in ("dev", "test") for task in look_ups(data, split)["AutoFJ"]]
    real = list(dict.fromkeys(name for task in tasks for name, _ in task.names if len(name) > 5))
    names = dict.fromkeys(chance.sample(real, min(size, len(real))))
    while len(names) < size:
        first, second = (name.split() for name in chance.sample(real, 2))
        names[" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])] = None
    listed = list(names)
    answers = chance.choices(range(size), k=queries)
    return listed, [with_a_slip(listed[at], chance) for at in answers], answers


def with_matcher(names: list[str], queries: list[str], threads: int) -> Callable[[], list[int]]:
    matcher = EcoMatcher(names, workers=threads)
    return lambda: [found[0].id if found else -1 for found in matcher.iter_match(queries, 1, 0)]


def with_tfidf(names: list[str], queries: list[str], threads: int) -> Callable[[], list[int]]:
    rows, asked = character_tfidf(names, queries)
    columns = rows.T.tocsr()
    return lambda: sp_matmul_topn(asked, columns, 1, n_threads=threads).argmax(1).A1.tolist()


METHODS = {"EcoMatcher": with_matcher, "TF-IDF": with_tfidf}


def run(
    method: str, threads: int, names: list[str], queries: list[str], answers: list[int]
) -> list[float]:
    """The seconds to prepare and to look up, the share that is right, and the peak of memory."""
    with threadpool_limits(threads):
        start = time.perf_counter()
        look_up = METHODS[method](names, queries, threads)
        prepared = time.perf_counter()
        found = look_up()
        done = time.perf_counter()
    right = 100 * sum(a == b for a, b in zip(found, answers, strict=True)) / len(answers)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [prepared - start, done - prepared, right, peak]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--names", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=REPEATS)
    arguments = parser.parse_args()
    task = lists(arguments.data, arguments.names, arguments.queries)
    runs = {
        f"{method} on {threads}": partial(in_new_process, run, method, threads, *task)
        for method, threads in [("EcoMatcher", 1), ("EcoMatcher", 2), ("TF-IDF", 1)]
    }
    rows = ([name, *row] for name, row in median_rows(runs, arguments.repeats).items())
    header = ["method and threads", "preparing, s", "looking up, s", "right", "peak, GB"]
    print_table(f"{arguments.queries:,} queries in {arguments.names:,} names", header, rows)


if __name__ == "__main__":
    main()
