"""`EcoMatcher` against character TF-IDF: accuracy, the worth of a score, and groups."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from cache import argument_parser
from matching_data import (
    JOBS,
    OTHER_NAMES,
    brands,
    job_aliases,
    look_ups,
    mapping,
    name_pairs,
    some_things,
    with_duplicates,
    without_a_third,
)
from pretrained import character_tfidf
from reporting import print_table
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sparse_dot_topn import sp_matmul_topn

from gensim_eco import EcoMatcher, Encoder
from gensim_eco.evaluation.jobs import Entry, LookUp
from gensim_eco.matching.grouping import average_linkage
from spacy_eco.loading import load_any_model

FLOORS = (0.5, 0.7, 0.8, 0.9, 0.95)


def ours(task: LookUp, model: Encoder) -> np.ndarray:
    """For each query, its best match's score and whether that is right."""
    found = EcoMatcher(mapping(task), model).match([q for q, _ in task.queries], threshold=0)
    return np.array(
        [
            (best[0].score, bool(ids & set(best[0].id.split("|")))) if best else (0, 0)
            for best, (_, ids) in zip(found, task.queries, strict=True)
        ]
    )


def tfidf(task: LookUp) -> np.ndarray:
    names, queries = character_tfidf(
        *([text for text, _ in own] for own in (task.names, task.queries))
    )
    best = sp_matmul_topn(queries, names.T.tocsr(), top_n=1)
    right = [
        bool(ids & task.names[at][1])
        for at, (_, ids) in zip(best.argmax(1).A1, task.queries, strict=True)
    ]
    return np.column_stack([best.max(1).toarray(), right])


def recall_at(precision: float, results: np.ndarray, answerable: int) -> float:
    """Under the best single threshold, the share of the answerable queries that are answered."""
    scores, right = results[np.argsort(-results[:, 0], kind="stable")].T
    ends = np.flatnonzero(np.diff(scores, append=-1))
    hits = right.cumsum()[ends]
    return 100 * float(hits[hits >= precision * (ends + 1)].max(initial=0)) / answerable


def answerable(task: LookUp) -> int:
    listed = set().union(*(ids for _, ids in task.names))
    return sum(bool(ids & listed) for _, ids in task.queries)


def f1_from(threshold: float, results: np.ndarray, answerable: int) -> float:
    """Of the first matches that score at least so much."""
    right = results[results[:, 0] >= threshold, 1]
    return 200 * float(right.sum()) / (len(right) + answerable)


def print_first_matches(tasks: dict[str, list[LookUp]], model: Encoder, with_tfidf: bool) -> None:
    """The accuracy, and what the default threshold loses against each list's best."""
    jobs = [*JOBS, "brands", "products"]
    results = {job: [ours(task, model) for task in tasks[job]] for job in jobs}
    rows = [["EcoMatcher", *(_accuracy(results[job]) for job in jobs)]]
    if with_tfidf:
        rows.append(["TF-IDF", *(_accuracy(list(map(tfidf, tasks[job]))) for job in jobs)])
    print_table("First match right", ["method", *jobs], rows)

    rows = [[job, *_f1_cells(np.vstack(results[job]), tasks[job])] for job in jobs]
    print_table("With all answers", ["list", "F1 at 0.5", "best F1"], rows)


def print_trust(tasks: dict[str, list[LookUp]], model: Encoder, with_tfidf: bool) -> None:
    rows = []
    for job, whole_tasks in tasks.items():
        lacking = [without_a_third(task, seed=0) for task in whole_tasks]
        results = np.vstack([ours(task, model) for task in lacking])
        total = sum(map(answerable, lacking))
        kept = (results[results[:, 0] >= floor, 1] for floor in FLOORS)
        cells = [f"{100 * right.mean():.0f} / {100 * right.sum() / total:.0f}" for right in kept]
        theirs = recall_at(0.9, np.vstack(list(map(tfidf, lacking))), total) if with_tfidf else ""
        rows.append(
            [job, *_f1_cells(results, lacking), *cells, recall_at(0.9, results, total), theirs]
        )
    floors = [f"from {floor}" for floor in FLOORS]
    header = ["list", "F1 at 0.5", "best F1", *floors, "recall at 90%", "TF-IDF's"]
    print_table("Precision / recall, with a third of the answers removed", header, rows)


def print_name_pairs(data: Path, split: str, model: Encoder) -> None:
    """Each query against a list of its name alone."""
    pairs = name_pairs(data, split)
    tasks = [LookUp([(name, {"1"})], [(query, {str(int(same))})]) for name, query, same in pairs]
    results = np.vstack([ours(task, model) for task in tasks])
    rows = [["all", *_f1_cells(results, tasks)]]
    if split == "test":
        rows.append(["odd rows", *_f1_cells(results[1::2], tasks[1::2])])
    print_table("Pairs of names", ["rows", "F1 at 0.5", "best F1"], rows)


def _accuracy(results: list[np.ndarray]) -> float:
    return 100 * float(np.mean([of_task[:, 1].mean() for of_task in results]))


def _f1_cells(results: np.ndarray, tasks: list[LookUp]) -> list[float]:
    total = sum(map(answerable, tasks))
    best = max(f1_from(threshold, results, total) for threshold in np.arange(0, 1, 0.01))
    return [f1_from(0.5, results, total), best]


def pair_counts(entries: list[Entry], labels: Sequence[int]) -> np.ndarray:
    """The pairs that are rightly grouped, those that are grouped, and the true ones."""
    truth = [min(ids) for _, ids in entries]
    sizes = (Counter(own).values() for own in (zip(labels, truth, strict=True), labels, truth))
    return np.array([sum(n * (n - 1) // 2 for n in own) for own in sizes])


def f1(counts: np.ndarray) -> float:
    return 200 * float(counts[0] / (counts[1] + counts[2]))


def tfidf_groups(lists: list[list[Entry]], thresholds: Sequence[float]) -> np.ndarray:
    """The F1 at each threshold, by connected components and by our own average linkage."""
    counts = np.zeros((2, len(thresholds), 3))
    for entries in lists:
        rows, _ = character_tfidf([text for text, _ in entries], ["a"])
        near = sparse.csr_array(sp_matmul_topn(rows, rows.T.tocsr(), top_n=32, threshold=0.1))
        for at, threshold in enumerate(thresholds):
            counts[0, at] += pair_counts(entries, connected_components(near >= threshold)[1])
            counts[1, at] += pair_counts(entries, average_linkage(near.maximum(near.T), threshold))
    return np.apply_along_axis(f1, 2, counts)


def lists_to_group(data: Path, split: str) -> dict[str, list[list[Entry]]]:
    tasks = look_ups(data, split)
    jobs = ("AutoFJ", "diseases", "products")
    lists = {job: [with_duplicates(task, OTHER_NAMES) for task in tasks[job]] for job in jobs}
    return lists | {"occupations": [some_things(job_aliases(data, split), 3000, seed=0)]}


def print_groups(data: Path, split: str, model: Encoder, with_tfidf: bool) -> None:
    rows, thresholds, dev = [], np.arange(0.3, 1, 0.05), lists_to_group(data, "dev")
    for job, lists in lists_to_group(data, split).items():
        labels = [EcoMatcher([text for text, _ in own], model).groups() for own in lists]
        largest = max(np.bincount(own).max() for own in labels)
        rows.append([job, f1(sum(map(pair_counts, lists, labels))), largest])
        if with_tfidf:
            best = thresholds[tfidf_groups(dev[job], thresholds).argmax(axis=1)]
            rows[-1] += tfidf_groups(lists, best).diagonal().tolist()
    header = ["list", "ours", "largest group", "TF-IDF, components", "TF-IDF, average linkage"]
    print_table("Pairwise F1 of groups", header, rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="en")
    parser.add_argument("--no-tfidf", action="store_true")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The model does not know")
    model = load_any_model(arguments.model)
    with_tfidf = not arguments.no_tfidf
    tasks = look_ups(arguments.data, arguments.split)
    with_brands = tasks | {"brands": [brands(arguments.data, arguments.split)]}
    print_first_matches(with_brands, model, with_tfidf)
    print_name_pairs(arguments.data, arguments.split, model)
    print_trust(tasks, model, with_tfidf)
    print_groups(arguments.data, arguments.split, model, with_tfidf)


if __name__ == "__main__":
    main()
