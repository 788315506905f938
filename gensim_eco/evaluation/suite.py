"""The phrase score: the mean of five public benchmarks, with rows set apart for tuning."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..io.text import PathLike, list_files
from .encoders import Encoder
from .readers import read_dataset
from .scoring import Score, mean_score, score_tasks
from .tasks import Task

PHRASE_SCORE = "phrase score"
PHRASE_SCORE_TASKS = ("BiRD", "Turney-10", "Annotated PPDB", "PPDB-human", "SemEval")
_ROWS = {"dev": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


class PhraseBenchmarks:
    """The benchmarks in a folder, read once, to score any number of encoders.

    The split "dev" is for choosing settings: the dev and train files, and the even rows of the
    others, counting from 0. "held-out" is the test files and the odd rows. "all" is the test
    files and every row.
    """

    def __init__(self, folder: PathLike, split: str = "all") -> None:
        if split not in _ROWS:
            raise ValueError(f"There is no split {split!r}. Choose from {', '.join(_ROWS)}.")

        def read(name: str, rows: slice = _ROWS["all"]) -> Any:
            dataset: Any = read_dataset(Path(folder) / name)
            return replace(dataset, rows=dataset.rows[rows])

        rows = _ROWS[split]
        annotated = read(f"annotated-ppdb.{'dev' if split == 'dev' else 'test'}.txt")
        semeval = read("semeval2013-5a.train.tsv")
        if split != "dev":
            semeval = replace(read("semeval2013-5a.test.tsv"), train=semeval.rows)
        self.tasks: list[Task] = [
            *read("bird.tsv", rows).tasks("BiRD"),
            *read("turney.txt", rows).tasks("Turney"),
            *annotated.tasks("Annotated PPDB"),
            *read("ppdb-human-scores.tsv", rows).tasks("PPDB-human"),
            semeval.tasks("SemEval")[0],
        ]

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """The five tasks, Turney-5 and the "phrase score", by name."""
        names = (task.name for task in self.tasks)
        scores = dict(zip(names, score_tasks(encoder, self.tasks, resamples), strict=True))
        scores[PHRASE_SCORE] = mean_score([scores[name] for name in PHRASE_SCORE_TASKS])
        return scores


def benchmark_pairs(folder: PathLike) -> set[tuple[str, str]]:
    """Every pair that a file below the folder compares, lower-cased and in both orders.

    Drop these from the training pairs of a model that is to be scored on the folder.
    """
    tasks = (task for path in list_files(folder) for task in read_dataset(path).tasks(""))
    pairs = {(a.lower(), b.lower()) for task in tasks for a, b in task.pairs}
    return pairs | {(b, a) for a, b in pairs}
