"""The phrase score: the mean of five public benchmarks, with rows set apart for tuning."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..encoder import Adapter, Encoder
from ..files.text import list_files
from ..paths import PathLike
from .readers import read_dataset
from .scoring import Score, mean_score, score_tasks
from .tasks import LabelledPairs, Task


class Part(NamedTuple):
    """One figure of the phrase score. Without a `dev` file, the even rows are for tuning."""

    file: str
    metric: str
    dev: str | None = None
    suffix: str = ""  # of the task's name, where a file holds several


PHRASE_SCORE = "phrase score"
PHRASE_SCORE_TASKS = {
    "BiRD": Part("bird.tsv", "Pearson"),
    "Turney-10": Part("turney.txt", "accuracy", suffix="-10"),
    "Annotated PPDB": Part("annotated-ppdb.test.txt", "Spearman", "annotated-ppdb.dev.txt"),
    "PPDB-human": Part("ppdb-human-scores.tsv", "Spearman"),
    "SemEval": Part("semeval2013-5a.test.tsv", "accuracy", "semeval2013-5a.train.tsv"),
}
_ROWS = {"dev": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


class PhraseBenchmarks:
    """The benchmarks in a folder, read once, to score any number of encoders.

    The split "dev" is for choosing settings: the dev and train files, and the even rows of the
    others, counting from 0. "held-out" is the test files and the odd rows. "all" is the test
    files and every row. docs/quality.md lists the files that `folder` must hold.

    >>> scores = PhraseBenchmarks(benchmark_folder, "dev").score(load_vectors("en"))
    >>> list(scores)[-2:]
    ['SemEval', 'phrase score']
    """

    def __init__(self, folder: PathLike, split: str = "all") -> None:
        if split not in _ROWS:
            raise ValueError(f"There is no split {split!r}. Choose from {', '.join(_ROWS)}.")
        self.tasks: list[Task] = []
        for name, part in PHRASE_SCORE_TASKS.items():
            file = part.dev if split == "dev" and part.dev else part.file
            dataset: Any = read_dataset(Path(folder, file))
            if part.dev is None:
                dataset = replace(dataset, rows=dataset.rows[_ROWS[split]])
            elif isinstance(dataset, LabelledPairs) and split != "dev":
                dataset = replace(dataset, train=read_dataset(Path(folder, part.dev)).rows)  # type: ignore[arg-type]
            tasks = dataset.tasks(name.removesuffix(part.suffix))
            self.tasks += [task for task in tasks if task.metric != "AUC"]

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """The five tasks, Turney-5 and the "phrase score", by name. `resamples` adds intervals."""
        names = (task.name for task in self.tasks)
        scores = dict(zip(names, score_tasks(Adapter(encoder), self.tasks, resamples), strict=True))
        scores[PHRASE_SCORE] = mean_score([scores[name] for name in PHRASE_SCORE_TASKS])
        return scores


def benchmark_pairs(folder: PathLike) -> set[tuple[str, str]]:
    """Every pair that a file below the folder compares, lower-cased and in both orders.

    Drop these from the training pairs of a model that is to be scored on the folder.
    """
    tasks = (task for path in list_files(folder) for task in read_dataset(path).tasks(""))
    pairs = {(a.lower(), b.lower()) for task in tasks for a, b in task.pairs}
    return pairs | {(b, a) for a, b in pairs}
