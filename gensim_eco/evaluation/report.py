"""Scoring an encoder on files of pairs, beside the order-blind mean of its words."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..encoder import Adapter, Encoder
from ..files.folders import readable_files
from ..files.formats import is_binary_table
from ..files.text import among
from ..paths import PathLike
from . import encoders
from .readers import Columns, dataset_of_rows, read_dataset
from .scoring import RESAMPLES, Score, check_resamples, mean_score, score_tasks
from .suite import PHRASE_SCORE, PHRASE_SCORE_TASKS
from .tasks import Dataset, LabelledPairs, Task


@dataclass(frozen=True)
class Result:
    """One figure for an encoder (`score`), and for the order-blind `mean` of its words.

    Attributes:
        name: the task's, which is mostly its file's.
        metric: what the figure is, such as "Spearman" or "flips".
        rows: how many it is over.
        coverage: the share of words that the encoder knows, or None if it can't tell.
        score, mean: the figure for the encoder, and for the mean.

    >>> from gensim_eco import load_vectors
    >>> rows = [("car", "automobile", 3), ("car", "road", 2), ("car", "soup", 1)]
    >>> [result] = evaluate(load_vectors("en"), rows)
    >>> result.metric, round(result.score.value), result.coverage
    ('Spearman', 100, 1.0)
    """

    name: str
    metric: str
    rows: int
    coverage: float | None
    score: Score
    mean: Score

    @property
    def lead(self) -> Score:
        """How far the encoder is ahead of the mean, with a paired interval."""
        return self.score - self.mean

    def to_dict(self) -> dict[str, Any]:
        """Turn the result into JSON values.

        Returns:
            `name`, `metric`, `rows` and `coverage`, and `score`, `mean` and `lead`, each with its
            `_interval`.

        >>> from gensim_eco import load_vectors
        >>> rows = [("car", "automobile", 3), ("car", "road", 2), ("car", "soup", 1)]
        >>> evaluate(load_vectors("en"), rows)[0].to_dict()["rows"]
        3
        """
        record = {key: getattr(self, key) for key in ("name", "metric", "rows", "coverage")}
        for key, score in (("score", self.score), ("mean", self.mean), ("lead", self.lead)):
            record[key] = score.value
            record[f"{key}_interval"] = list(score.interval) if score.interval else None
        return record


def evaluate(
    encoder: Encoder,
    data: PathLike | Iterable[PathLike] | Iterable[tuple[str, str, float]],
    *,
    composition: str | None = None,
    train: PathLike | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    split: encoders.Split | None = None,
    resamples: int = RESAMPLES,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> list[Result]:
    """Score an encoder on files, folders of files, or rows of (phrase, phrase, score or label).

    Args:
        encoder: the encoder to score.
        data: a path, several paths, or the rows themselves. A file may hold scored or labelled
            pairs, flips, idioms, Turney's questions or rankings.
        composition: one of the encoder's, in place of its default.
        train: labelled pairs to choose the threshold for accuracy on. For `x.test.tsv` it is
            `x.train.tsv` if that exists.
        columns: the two phrases and the score, by header, by a place such as "2nd", or by
            number from 1.
        encoding: of the files, if they are not UTF-8 and have no byte order mark.
        split: turns a phrase into tokens, for a language without spaces.
        resamples: for the bootstrap intervals; 0 skips them.
        delimiter: what separates the fields. By default each file tells.
        sheet: of a workbook. By default its first.

    Returns:
        A `Result` for each figure of each file, and the phrase score if all its files were there.

    >>> from gensim_eco import load_vectors
    >>> rows = [("sea", "ocean", 1), ("sea", "tax", 0), ("car", "truck", 1), ("car", "soup", 0)]
    >>> accuracy, area = evaluate(load_vectors("en"), rows)
    >>> area.metric, area.score.value
    ('AUC', 100.0)
    """
    check_resamples(resamples)
    adapter = Adapter(encoder, composition)
    if composition:
        adapter.encode(["a"])  # refuses an unknown one before any file is read
    if hasattr(type(data), "columns"):
        raise TypeError("`data` is a table. Give its rows, such as table.to_numpy().tolist().")
    items: list[Any] = [data] if isinstance(data, (str, os.PathLike)) else list(data)
    read = partial(
        read_dataset, columns=columns, encoding=encoding, delimiter=delimiter, sheet=sheet
    )
    # Every file is read before any is scored, so that a bad one stops the run at once.
    if items and all(isinstance(item, (str, os.PathLike)) for item in items):
        files = _named_files(items)
        file_count = len(files) if train is None else len(files) + 1
        with among(file_count):
            datasets = {name: _read_file(file, train, read) for name, file in files.items()}
    elif columns is not None and train is None:
        raise ValueError("`columns` applies to files. Give rows as (phrase, phrase, score).")
    else:
        datasets = {"pairs": _with_train(dataset_of_rows(items), train, read)}

    results = []
    for name, dataset in datasets.items():
        results += _results(adapter, dataset.tasks(name), resamples, split)
    return results + _phrase_score(results)


def _results(
    encoder: Adapter, tasks: list[Task], resamples: int, split: encoders.Split | None
) -> list[Result]:
    scores = score_tasks(encoder, tasks, resamples, split)
    means = score_tasks(encoders.order_blind(encoder), tasks, resamples, split)
    results = []
    for task, score, mean in zip(tasks, scores, means, strict=True):
        coverage = encoder.coverage(encoders.split_all(task.phrases, split))
        results.append(Result(task.name, task.metric, task.rows, coverage, score, mean))
    return results


def _named_files(paths: list[PathLike]) -> dict[str, Path]:
    """The files by their stems, or by their whole paths if two stems are the same."""
    files = []
    for path in paths:
        found = readable_files(path, is_binary_table)
        data_files = [file for file in found if file.stem.upper() not in ("README", "LICENSE")]
        files += data_files or found
    by_stem = {file.stem: file for file in files}
    if len(by_stem) == len(files):
        return by_stem
    return {str(file): file for file in files}


def _read_file(file: Path, train: PathLike | None, read: Callable[..., Dataset]) -> Dataset:
    """A file's dataset. Labelled pairs in x.test.tsv take their threshold from x.train.tsv."""
    dataset = read(file)
    sibling = file.with_name(file.name.replace(".test.", ".train."))
    if isinstance(dataset, LabelledPairs) and sibling != file and sibling.is_file():
        train = train or sibling
    return _with_train(dataset, train, read)


def _with_train(dataset: Dataset, train: PathLike | None, read: Callable[..., Dataset]) -> Dataset:
    """The dataset with the pairs of `train` to set its threshold."""
    if train is None:
        return dataset
    training = read(train)
    if not (isinstance(dataset, LabelledPairs) and isinstance(training, LabelledPairs)):
        raise ValueError(
            f"{train} is to set a threshold, so it and the pairs to score must both be labelled "
            "1 or 0. Other kinds of file need no `train`."
        )
    # Rows must not choose their own threshold, as they would if `train` is among the files.
    if set(dataset.rows) <= set(training.rows):
        return dataset
    return replace(dataset, train=training.rows)


def _phrase_score(results: list[Result]) -> list[Result]:
    """The phrase score as one more result, or none if any of its five tasks is missing."""
    by_name = {(result.name, result.metric): result for result in results}
    five = []
    for part in PHRASE_SCORE_TASKS.values():
        key = (Path(part.file).stem + part.suffix, part.metric)
        if key not in by_name:
            return []
        five.append(by_name[key])

    shares = [result.coverage for result in five if result.coverage is not None]
    phrase_score = Result(
        name=PHRASE_SCORE,
        metric="mean of five",
        rows=sum(result.rows for result in five),
        coverage=sum(shares) / len(shares) if shares else None,
        score=mean_score([result.score for result in five]),
        mean=mean_score([result.mean for result in five]),
    )
    return [phrase_score]
