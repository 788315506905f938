"""The phrase score: the mean of five public benchmarks, with rows set apart for tuning."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..encoder import Adapter, Encoder
from ..files.folders import list_files
from ..paths import PathLike
from .readers import read_dataset
from .scoring import Score, mean_score, score_tasks
from .tasks import Dataset, LabelledPairs, Task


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
_ROWS_OF_SPLIT = {"dev": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


class PhraseBenchmarks:
    """The benchmarks in a folder, read once, to score any number of encoders.

    Args:
        folder: holds the benchmarks' files, which docs/quality.md lists.
        split: "dev" is for choosing settings: the dev and train files, and the even rows of the
            others, counting from 0. "held-out" is the test files and the odd rows. "all" is the
            test files and every row.

    >>> scores = PhraseBenchmarks(benchmark_folder, "dev").score(load_vectors("en"))
    >>> list(scores)[-2:]
    ['SemEval', 'phrase score']
    """

    def __init__(self, folder: PathLike, split: str = "all") -> None:
        self.tasks: list[Task] = []
        for name, part in PHRASE_SCORE_TASKS.items():
            dataset = _read_part(Path(folder), part, split)
            tasks = dataset.tasks(name.removesuffix(part.suffix))
            self.tasks += [task for task in tasks if task.metric != "AUC"]

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """Score an encoder on every benchmark.

        Args:
            encoder: the encoder to score.
            resamples: how many bootstrap resamples give the intervals; 0 skips them.

        Returns:
            The scores of the five tasks, of Turney-5 and of the "phrase score", by name.

        >>> scores = PhraseBenchmarks(benchmark_folder).score(load_vectors("en"), resamples=100)
        >>> low, high = scores["phrase score"].interval
        >>> low < scores["phrase score"].value < high
        True
        """
        task_scores = score_tasks(Adapter(encoder), self.tasks, resamples)
        scores = {task.name: score for task, score in zip(self.tasks, task_scores, strict=True)}
        scores[PHRASE_SCORE] = mean_score([scores[name] for name in PHRASE_SCORE_TASKS])
        return scores


def benchmark_pairs(folder: PathLike) -> set[tuple[str, str]]:
    """The pairs to drop from the training data of a model that is to be scored on a folder.

    Args:
        folder: holds files of any kind that `evaluate` reads, at any depth.

    Returns:
        Every pair of phrases that a file compares, lower-cased and in both orders.

    >>> pairs = benchmark_pairs(meaning_folder)
    >>> ("red tape", "bureaucracy") in pairs, ("bureaucracy", "red tape") in pairs
    (True, True)
    """
    pairs = set()
    for path in list_files(folder):
        for task in read_dataset(path).tasks(path.name):
            for first, second in task.pairs:
                pairs.add((first.lower(), second.lower()))
                pairs.add((second.lower(), first.lower()))
    return pairs


def rows_of_split(split: str) -> slice:
    """Which rows a split takes from a file that has no dev file beside it."""
    if split not in _ROWS_OF_SPLIT:
        raise ValueError(f"There is no split {split!r}. Choose from {', '.join(_ROWS_OF_SPLIT)}.")
    return _ROWS_OF_SPLIT[split]


def _read_part(folder: Path, part: Part, split: str) -> Dataset:
    """The rows of one benchmark that belong to the split."""
    chosen = rows_of_split(split)
    if split == "dev" and part.dev:
        return read_dataset(folder / part.dev)
    dataset: Any = read_dataset(folder / part.file)
    if part.dev is None:
        return replace(dataset, rows=dataset.rows[chosen])
    if isinstance(dataset, LabelledPairs):
        # The threshold between similar and not is chosen on the dev file.
        training: Any = read_dataset(folder / part.dev)
        return replace(dataset, train=training.rows)
    return dataset
