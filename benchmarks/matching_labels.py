"""What 300 labels do for `EcoMatcher` on the other queries of a list."""

from __future__ import annotations

import random

import numpy as np
from cache import argument_parser
from matching import answerable, f1_from
from matching_data import look_ups, mapping, without_a_third
from reporting import print_table

from gensim_eco import EcoMatcher
from gensim_eco.evaluation.jobs import Entry, LookUp

LABELS = 300
FEWEST_OTHERS = 100  # queries of a task, besides the labelled ones


def first_matches(matcher: EcoMatcher, queries: list[Entry]) -> list[tuple[str, float, bool]]:
    """For each query the name of its best match, that one's score, and whether it is right."""
    found = matcher.match([query for query, _ in queries], threshold=0)
    return [
        (best[0].name, best[0].score, bool(ids & set(best[0].id.split("|"))))
        if best
        else ("", 0, False)
        for best, (_, ids) in zip(found, queries, strict=True)
    ]


def before_and_after(task: LookUp, seed: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The results on the other queries, and how many of those have an answer.

    As a reviewer would, it says yes or no to the first matches of some random queries.
    """
    queries = list(dict(task.queries).items())
    random.Random(seed).shuffle(queries)
    reviewed = queries[:LABELS]
    others = queries[LABELS:]
    matcher = EcoMatcher(mapping(task))

    before = first_matches(matcher, others)
    shown = zip(reviewed, first_matches(matcher, reviewed), strict=True)
    matcher.fit([(query, name, is_right) for (query, _), (name, _, is_right) in shown if name])
    after = first_matches(matcher, others)
    scores = [np.array([row[1:] for row in rows]) for rows in (before, after)]
    return scores[0], scores[1], answerable(LookUp(task.names, others))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    rows = []
    for job, tasks in look_ups(arguments.data, arguments.split).items():
        whole = [task for task in tasks if len(task.queries) >= LABELS + FEWEST_OTHERS]
        lacking = [without_a_third(task, seed=0) for task in whole]
        for answers, some in (("all", whole), ("two thirds", lacking)):
            if not some:
                continue
            befores, afters, totals = zip(
                *(before_and_after(task, 0) for task in some), strict=True
            )
            before, after = (
                f1_from(0.5, np.vstack(part), sum(totals)) for part in (befores, afters)
            )
            rows.append([job, answers, before, after, after - before])
    rows.append(["mean", "", *np.mean([row[2:] for row in rows], axis=0).tolist()])
    print_table(
        f"F1 at 0.5, with {LABELS} labels", ["list", "answers", "before", "after", "gain"], rows
    )


if __name__ == "__main__":
    main()
