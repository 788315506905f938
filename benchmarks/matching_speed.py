"""`EcoMatcher`'s time and memory on long lists, against character TF-IDF with sparse_dot_topn."""

from __future__ import annotations

import random
import resource
import time
from pathlib import Path

from cache import argument_parser
from encode_speed import in_new_process
from matching_data import look_ups, with_a_slip
from pretrained import character_tfidf
from reporting import print_table
from sparse_dot_topn import sp_matmul_topn
from threadpoolctl import threadpool_limits

from gensim_eco import EcoMatcher


def lists(data: Path, size: int, queries: int) -> tuple[list[str], list[str], list[int]]:
    """Real names, and beyond those names made of two real halves. Each query is one with a slip."""
    chance, tasks = (
        random.Random(0),
        [t for s in ("dev", "test") for t in look_ups(data, s)["AutoFJ"]],
    )
    real = list(dict.fromkeys(name for task in tasks for name, _ in task.names if len(name) > 5))
    names = dict.fromkeys(chance.sample(real, min(size, len(real))))
    while len(names) < size:
        first, second = (name.split() for name in chance.sample(real, 2))
        names[" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])] = None
    listed, answers = list(names), chance.choices(range(size), k=queries)
    return listed, [with_a_slip(listed[at], chance) for at in answers], answers


def run(method: str, names: list[str], queries: list[str], answers: list[int]) -> list[str]:
    """CPU seconds to build, for the first tenth of the queries and for all; then the outcome."""
    with threadpool_limits(1):
        start = time.process_time()
        if method == "EcoMatcher":
            matcher = EcoMatcher(names)
        else:
            rows, asked = character_tfidf(names, queries)
            columns = rows.T.tocsr()
        times, found = [time.process_time()], []
        for part in (slice(len(queries) // 10), slice(len(queries) // 10, None)):
            if method == "EcoMatcher":
                found += [
                    own[0].id if own else -1 for own in matcher.iter_match(queries[part], 1, 0)
                ]
            else:
                found += sp_matmul_topn(asked[part], columns, top_n=1).argmax(1).A1.tolist()
            times.append(time.process_time())
    seconds = times[0] - start, times[1] - times[0], times[2] - times[0]
    right = 100 * sum(a == b for a, b in zip(found, answers, strict=True)) / len(answers)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [*(f"{own:.1f}" for own in (*seconds, right)), f"{peak:.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--queries", type=int, default=100_000)
    arguments = parser.parse_args()
    runs = ("EcoMatcher", 100_000), ("TF-IDF", 100_000), ("EcoMatcher", 1_000_000)
    rows = (
        [
            method,
            f"{size:,}",
            *in_new_process(run, method, *lists(arguments.data, size, arguments.queries)),
        ]
        for method, size in runs
    )
    header = ["method", "names", "build, s", "a tenth, s", "all queries, s", "right", "peak, GB"]
    print_table(f"{arguments.queries:,} queries, on one thread", header, rows)


if __name__ == "__main__":
    main()
