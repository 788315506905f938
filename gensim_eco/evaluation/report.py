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
from .tasks import Dataset, LabelledPairs


@dataclass(frozen=True)
class Result:
    """One figure for an encoder (`score`), and for the order-blind `mean` of its words.

    `name` is the task's, `metric` says what the figure is, and `rows` how many it is over.
    `coverage` is the share of words that the encoder knows, or None if it can't tell.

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
        """The result as JSON values."""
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
        data: a path, several paths, or the rows themselves.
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
        files = _named_files(items, encoding)
        with among(len(files) + (train is not None)):
            datasets = {name: _read_file(file, train, read) for name, file in files.items()}
    elif columns is not None and train is None:
        raise ValueError("`columns` applies to files. Give rows as (phrase, phrase, score).")
    else:
        datasets = {"pairs": _with_train(dataset_of_rows(items), train, read)}
    results, blind = [], encoders.order_blind(adapter)
    for name, dataset in datasets.items():
        tasks = dataset.tasks(name)
        scores, means = (score_tasks(one, tasks, resamples, split) for one in (adapter, blind))
        for task, score, mean in zip(tasks, scores, means, strict=True):
            coverage = adapter.coverage(map(split, task.phrases) if split else task.phrases)
            results.append(Result(task.name, task.metric, task.rows, coverage, score, mean))
    return results + _phrase_score(results)


def _named_files(paths: list[PathLike], encoding: str | None) -> dict[str, Path]:
    """The files by their stems, or by their whole paths if two stems are the same."""
    files = []
    for found in (readable_files(path, is_binary_table) for path in paths):
        files += [file for file in found if file.stem.upper() not in ("README", "LICENSE")] or found
    by_stem = {file.stem: file for file in files}
    return by_stem if len(by_stem) == len(files) else {str(file): file for file in files}


def _read_file(file: Path, train: PathLike | None, read: Callable[..., Dataset]) -> Dataset:
    dataset = read(file)
    sibling = file.with_name(file.name.replace(".test.", ".train."))
    if isinstance(dataset, LabelledPairs) and sibling != file and sibling.is_file():
        train = train or sibling
    return _with_train(dataset, train, read)


def _with_train(dataset: Dataset, train: PathLike | None, read: Callable[..., Dataset]) -> Dataset:
    if train is None:
        return dataset
    training = read(train)
    if not (isinstance(dataset, LabelledPairs) and isinstance(training, LabelledPairs)):
        raise ValueError(
            f"{train} is to set a threshold, so it and the pairs to score must both be labelled "
            "1 or 0. Other kinds of file need no `train`."
        )
    # Rows must not choose their own threshold, as they would if `train` is among the files.
    is_own = set(dataset.rows) <= set(training.rows)
    return dataset if is_own else replace(dataset, train=training.rows)


def _phrase_score(results: list[Result]) -> list[Result]:
    by_name = {(result.name, result.metric): result for result in results}
    parts = [(Path(p.file).stem + p.suffix, p.metric) for p in PHRASE_SCORE_TASKS.values()]
    five = [by_name[part] for part in parts if part in by_name]
    if len(five) < len(parts):
        return []
    shares = [result.coverage for result in five if result.coverage is not None]
    rows, coverage = sum(r.rows for r in five), sum(shares) / len(shares) if shares else None
    score, mean = mean_score([r.score for r in five]), mean_score([r.mean for r in five])
    return [Result(PHRASE_SCORE, "mean of five", rows, coverage, score, mean)]
