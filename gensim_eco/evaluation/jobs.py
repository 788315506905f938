"""The job score: the mean of six things that people use phrase vectors for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..encoder import Adapter, Encoder
from ..files.cells import is_value, value_of
from ..files.delimited import read_delimited
from ..files.lines import read_lines
from ..files.rows import RowOptions
from ..files.text import open_text
from ..paths import PathLike
from . import metrics
from .scoring import Score, bootstrap, check_resamples, mean_score

JOB_SCORE = "job score"
LOOK_UPS = {
    "AutoFJ": "autofj",
    "job titles": "job-titles",
    "diseases": "diseases",
    "Banking77": "banking77",
}
SIMILARITIES = {"patent": "patent", "STS-B": "stsb"}
_QUERIES_AT_ONCE = 256

# Unit rows, dense or sparse, for some names and for the queries that are compared with them.
Vectorize = Callable[[list[str], list[str]], tuple[Any, Any]]
Entry = tuple[str, set[str]]  # a text and its ids


@dataclass(frozen=True)
class LookUp:
    """Queries, each of which should be nearest to a name that shares one of its ids."""

    names: list[Entry]
    queries: list[Entry]

    def credit(self, vectorize: Vectorize) -> list[bool]:
        names, queries = vectorize([n for n, _ in self.names], [q for q, _ in self.queries])
        nearest = []
        for start in range(0, len(self.queries), _QUERIES_AT_ONCE):
            cosines = queries[start : start + _QUERIES_AT_ONCE] @ names.T
            cosines = cosines.toarray() if sparse.issparse(cosines) else cosines
            nearest += cosines.argmax(axis=1).tolist()
        pairs = zip(self.queries, nearest, strict=True)
        return [bool(ids & self.names[at][1]) for (_, ids), at in pairs]


class JobBenchmarks:
    """Four jobs of looking up names and two of similarity, read once, to score any encoder.

    The split "dev" is for choosing settings, and "test" for reporting. docs/quality.md lists the
    files that `folder` must hold.

    >>> scores = JobBenchmarks(job_folder, "dev").score(load_vectors("en"))
    >>> list(scores)[-2:]
    ['STS-B', 'job score']
    """

    def __init__(self, folder: PathLike, split: str = "test") -> None:
        if split not in ("dev", "test"):
            raise ValueError(f"There is no split {split!r}. Choose from dev, test.")
        self.look_ups = {job: _look_ups(Path(folder, own), split) for job, own in LOOK_UPS.items()}
        self.similarities = {
            job: _read(Path(folder, own, f"{split}.tsv"), ["a", "b", "score"])
            for job, own in SIMILARITIES.items()
        }

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """The six jobs and the "job score", by name. `resamples` adds intervals."""
        unit = Adapter(encoder).unit_vectors
        return self.score_fitted(lambda names, queries: (unit(names), unit(queries)), resamples)

    def score_fitted(self, vectorize: Vectorize, resamples: int = 0) -> dict[str, Score]:
        """The same for a method that is fitted to each list, such as TF-IDF.

        `vectorize(names, queries)` gives unit rows for each, dense or sparse. In a job of
        similarity, the names are all of its texts.
        """
        check_resamples(resamples)
        scores = {}
        for job, tasks in self.look_ups.items():
            credits = [task.credit(vectorize) for task in tasks]
            scores[job] = bootstrap(
                metrics.mean_of_means(credits), sum(map(len, credits)), resamples
            )
        for job, rows in self.similarities.items():
            texts = [row[side] for side in ("a", "b") for row in rows]
            vectors = sparse.csr_array(vectorize(texts, texts[:1])[0], dtype=np.float64)
            cosines = (vectors[: len(rows)] * vectors[len(rows) :]).sum(axis=1).round(6)
            gold = np.array([value_of(row["score"].strip()) for row in rows])
            scores[job] = bootstrap(metrics.spearman(cosines, gold), len(rows), resamples)
        return scores | {JOB_SCORE: mean_score(list(scores.values()))}


def _look_ups(folder: Path, split: str) -> list[LookUp]:
    """One for each value of the column "task", if there is one."""
    names: dict[str | None, list[Entry]] = defaultdict(list)
    queries: dict[str | None, list[Entry]] = defaultdict(list)
    for entries, file, column in ((names, "list", "name"), (queries, split, "query")):
        for row in _read(folder / f"{file}.tsv", ["id", column]):
            entries[row.get("task")].append((row[column], set(row["id"].split("|"))))
    if missing := queries.keys() - names.keys():
        raise ValueError(f"{folder / 'list.tsv'} has no names for the task {missing.pop()!r}.")
    return [LookUp(names[task], own) for task, own in queries.items()]


def _read(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    with open_text(path) as stream:
        reader = read_delimited(read_lines(stream, path), "tsv", RowOptions(), bare=True)
        rows = list(reader)
    if len(rows) < 2 or not set(columns) <= set(rows[0].cells):
        raise ValueError(f"{path} needs a header with {', '.join(columns)}, and rows below it.")
    for row in rows:
        if len(row.cells) != len(rows[0].cells):
            raise reader.error(row.line, "it has other fields than the header. Mend or delete it")
    named = [dict(zip(rows[0].cells, row.cells, strict=True)) for row in rows[1:]]
    for row, cells in zip(rows[1:], named, strict=True):
        if "score" in columns and not is_value(cells["score"]):
            raise reader.error(row.line, f"the score {cells['score']!r} is not a number. Mend it")
    return named
