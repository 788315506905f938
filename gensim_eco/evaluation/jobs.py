"""The job score: the mean of six things that people use phrase vectors for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
_NOISE = 1e-6  # in a cosine

# Unit rows, dense or sparse, for some names and for the queries that are compared with them.
Vectorize = Callable[[list[str], list[str]], tuple[Any, Any]]
Entry = tuple[str, set[str]]  # a text and its ids


@dataclass(frozen=True)
class LookUp:
    """Queries, each of which should be nearest to a name that shares one of its ids."""

    names: list[Entry]
    queries: list[Entry]

    def credit(self, vectorize: Vectorize) -> list[bool]:
        """For each query, whether its nearest name is right."""
        name_texts = [text for text, _ in self.names]
        query_texts = [text for text, _ in self.queries]
        name_rows, query_rows = vectorize(name_texts, query_texts)
        nearest = []
        for start in range(0, len(self.queries), _QUERIES_AT_ONCE):
            cosines = query_rows[start : start + _QUERIES_AT_ONCE] @ name_rows.T
            if sparse.issparse(cosines):
                cosines = cosines.toarray()
            # Of names that are equally near, the first counts, whatever float32's noise says.
            is_nearest = cosines >= cosines.max(axis=1, keepdims=True) - _NOISE
            nearest += is_nearest.argmax(axis=1).tolist()

        credits = []
        for (_, wanted_ids), place in zip(self.queries, nearest, strict=True):
            _, found_ids = self.names[place]
            credits.append(not wanted_ids.isdisjoint(found_ids))
        return credits

    def answered_pairs(self) -> Iterator[tuple[str, str]]:
        """Each query with each name that is a right answer to it."""
        names_by_id = defaultdict(list)
        for name, ids in self.names:
            for key in ids:
                names_by_id[key].append(name)
        for query, ids in self.queries:
            yield from ((query, name) for key in ids for name in names_by_id[key])


class JobBenchmarks:
    """Four jobs of looking up names and two of similarity, read once, to score any encoder.

    Args:
        folder: holds the jobs' files, which docs/quality.md lists.
        split: "dev" is for choosing settings, and "test" for reporting.

    >>> scores = JobBenchmarks(job_folder, "dev").score(load_vectors("en"))
    >>> list(scores)[-2:]
    ['STS-B', 'job score']
    """

    def __init__(self, folder: PathLike, split: str = "test") -> None:
        if split not in ("dev", "test"):
            raise ValueError(f"There is no split {split!r}. Choose from dev, test.")
        self.look_ups = {
            job: _look_ups(Path(folder, subfolder), split) for job, subfolder in LOOK_UPS.items()
        }
        self.similarities = {
            job: read_tsv(Path(folder, subfolder, f"{split}.tsv"), ["a", "b", "score"])
            for job, subfolder in SIMILARITIES.items()
        }

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """Score an encoder on every job.

        Args:
            encoder: the encoder to score.
            resamples: how many bootstrap resamples give the intervals; 0 skips them.

        Returns:
            The scores of the six jobs and the "job score", by name.

        >>> scores = JobBenchmarks(job_folder).score(load_vectors("en"))
        >>> 0 <= scores["diseases"].value <= 100
        True
        """
        adapter = Adapter(encoder)

        def vectorize(names: list[str], queries: list[str]) -> tuple[np.ndarray, np.ndarray]:
            return adapter.unit_vectors(names), adapter.unit_vectors(queries)

        return self.score_fitted(vectorize, resamples)

    def score_fitted(self, vectorize: Vectorize, resamples: int = 0) -> dict[str, Score]:
        """Score a method that is fitted to each list of names, such as TF-IDF.

        Args:
            vectorize: takes the names and the queries, and gives unit rows for each, dense or
                sparse. In a job of similarity, the names are all of its texts.
            resamples: how many bootstrap resamples give the intervals; 0 skips them.

        Returns:
            The scores of the six jobs and the "job score", by name.

        >>> def same_text(names, queries):
        ...     return np.eye(len(names)), np.equal.outer(queries, names).astype(float)
        >>> len(JobBenchmarks(job_folder).score_fitted(same_text))
        7
        """
        check_resamples(resamples)
        scores = {}
        for job, tasks in self.look_ups.items():
            credits = [task.credit(vectorize) for task in tasks]
            queries = sum(map(len, credits))
            scores[job] = bootstrap(metrics.mean_of_means(credits), queries, resamples)
        for job, rows in self.similarities.items():
            gold = np.array([value_of(row["score"].strip()) for row in rows])
            correlation = metrics.spearman(cosines_of_rows(rows, vectorize), gold)
            scores[job] = bootstrap(correlation, len(rows), resamples)
        return scores | {JOB_SCORE: mean_score(list(scores.values()))}


def cosines_of_rows(rows: list[dict[str, str]], vectorize: Vectorize) -> np.ndarray:
    """The cosine of each row's two texts, rounded so that float32's noise breaks no tie."""
    texts = [row["a"] for row in rows] + [row["b"] for row in rows]
    vectors, _ = vectorize(texts, texts[:1])
    vectors = sparse.csr_array(vectors, dtype=np.float64)
    return (vectors[: len(rows)] * vectors[len(rows) :]).sum(axis=1).round(6)


def _look_ups(folder: Path, split: str) -> list[LookUp]:
    """A job's look-ups: one for each value of the column "task", if there is such a column."""
    names = _entries_by_task(folder / "list.tsv", "name")
    queries = _entries_by_task(folder / f"{split}.tsv", "query")
    for task in queries:
        if task not in names:
            raise ValueError(f"{folder / 'list.tsv'} has no names for the task {task!r}.")
    return [LookUp(names[task], queries[task]) for task in queries]


def _entries_by_task(path: Path, column: str) -> dict[str | None, list[Entry]]:
    entries: dict[str | None, list[Entry]] = defaultdict(list)
    for row in read_tsv(path, ["id", column]):
        entries[row.get("task")].append((row[column], set(row["id"].split("|"))))
    return entries


def read_tsv(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows of a TSV file without quoting, by the names in its header."""
    with open_text(path) as stream:
        reader = read_delimited(read_lines(stream, path), "tsv", RowOptions(), bare=True)
        rows = list(reader)
    if len(rows) < 2 or not set(columns) <= set(rows[0].cells):
        raise ValueError(f"{path} needs a header with {', '.join(columns)}, and rows below it.")
    header = rows[0].cells
    records = []
    for row in rows[1:]:
        if len(row.cells) != len(header):
            raise reader.error(row.line, "it has other fields than the header. Mend or delete it")
        record = dict(zip(header, row.cells, strict=True))
        if "score" in columns and not is_value(record["score"]):
            raise reader.error(row.line, f"the score {record['score']!r} is not a number. Mend it")
        records.append(record)
    return records
