"""The job score, on files small enough to score by hand."""

import numpy as np
import pytest
from scipy import sparse

from gensim_eco.evaluation import JobBenchmarks, jobs

LIST, QUERIES, PAIRS = ("id", "name"), ("id", "query"), ("a", "b", "score")
COMPASS = [LIST, ("east", 0), ("north", 90), ("west|left", 180)]
FILES = {
    # Task a gets 1 of 1, and task b 1 of 3: its "10" can't reach task a's "0".
    "autofj/list": [("task", *LIST), ("a", 1, 0), ("a", 2, 90), ("b", 1, 180), ("b", 2, 90)],
    "autofj/test": [("task", *QUERIES), ("a", 1, 10), ("b", 1, 10), ("b", 1, 170), ("b", 2, 175)],
    "job-titles/list": COMPASS,
    "job-titles/test": [QUERIES, ("east", 10), ("north", 80), ("north", 100), ("east", 50)],
    # One id in common is enough.
    "diseases/list": COMPASS,
    "diseases/test": [QUERIES, ("left", 170), ("up|north", 95), ("east|north", 180), ("up", 90)],
    "banking77/list": [*COMPASS, ("east", 270)],
    "banking77/test": [QUERIES, ("east", 265), ("east", 5)],
    # Two neighbours swap ranks: 1 - 6 * 2 / (4 * 15).
    "patent/test": [PAIRS, (0, 10, 4), (50, 70, 2), (0, 30, 3), (100, 10, 1)],
    "stsb/test": [PAIRS, (0, 10, 1), (0, 50, 2), (0, 170, 3)],
}
BY_HAND = {
    "AutoFJ": 200 / 3,
    "job titles": 75,
    "diseases": 50,
    "Banking77": 100,
    "patent": 80,
    "STS-B": -100,
    "job score": (200 / 3 + 205) / 6,
}


def directions(texts):
    angles = np.radians([float(text) for text in texts])
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


class Angles:
    """A text is an angle in degrees. The lengths differ, so only cosines give the right scores."""

    def encode(self, phrases):
        return directions(phrases) * [[1 + float(phrase)] for phrase in phrases]


@pytest.fixture
def folder(write, tmp_path):
    for name, rows in FILES.items():
        write(rows, f"{name}.tsv")
    return tmp_path


def values(scores):
    return {name: score.value for name, score in scores.items()}


@pytest.mark.parametrize("queries_at_once", [1, 3, 256])
def test_scores_worked_out_by_hand(folder, monkeypatch, queries_at_once):
    monkeypatch.setattr(jobs, "_QUERIES_AT_ONCE", queries_at_once)
    scores = JobBenchmarks(folder).score(Angles())
    assert list(scores) == list(BY_HAND) and values(scores) == pytest.approx(BY_HAND)
    assert scores["job score"].interval is None


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array, sparse.csr_matrix])
def test_a_fitted_method_may_give_dense_or_sparse_rows(folder, matrix):
    def vectorize(names, queries):
        return matrix(directions(names)), matrix(directions(queries))

    assert values(JobBenchmarks(folder).score_fitted(vectorize)) == pytest.approx(BY_HAND)


@pytest.mark.parametrize("noise", [-3e-7, 0, 3e-7])
def test_of_equally_near_names_the_first_counts(noise):
    look_up = jobs.LookUp([("twin", {"first"}), ("twin", {"second"})], [("twin", {"first"})])
    rows = np.array([[0.6, 0.8], [0.6 + noise, 0.8]])
    assert look_up.credit(lambda names, queries: (rows, rows[:1])) == [True]


def test_each_split_reads_its_own_queries(folder, write):
    for name, rows in FILES.items():
        write(rows, f"{name.replace('test', 'dev')}.tsv")
    write([QUERIES, ("east", 90), ("east", 0)], "banking77/dev.tsv")
    assert JobBenchmarks(folder, "dev").score(Angles())["Banking77"].value == 50
    assert JobBenchmarks(folder).score(Angles())["Banking77"].value == 100


def test_intervals_come_from_resampled_rows(folder):
    scores = JobBenchmarks(folder).score(Angles(), resamples=400)
    assert scores["Banking77"].interval == (100, 100)
    assert set(scores["diseases"].resampled) == {0, 25, 50, 75, 100}
    *six, mean = (score.resampled for score in scores.values())
    np.testing.assert_allclose(mean, np.mean(six, axis=0))


def test_an_encoder_that_tells_nothing_apart_gets_no_correlation(folder, constant):
    scores = JobBenchmarks(folder).score(constant())
    assert scores["patent"].value == scores["STS-B"].value == 0


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("diseases/list", [("id", "text"), (1, 0)], r"list\.tsv needs a header with id, name"),
        ("stsb/test", [PAIRS], r"test\.tsv needs a header with a, b, score, and rows"),
        ("diseases/test", [QUERIES, (1, 0), (1, 0, 0)], r"test\.tsv.* 3\b.*other fields"),
        ("stsb/test", [PAIRS, (1, 2, "nan")], r"line 2: the score 'nan' is not a number"),
        ("autofj/test", [("task", *QUERIES), ("c", 1, 0)], "no names for the task 'c'"),
    ],
)
def test_a_bad_file_is_named(folder, write, name, rows, message):
    write(rows, f"{name}.tsv")
    with pytest.raises(ValueError, match=message):
        JobBenchmarks(folder)


def test_bad_arguments_are_refused(folder):
    with pytest.raises(ValueError, match="dev, test"):
        JobBenchmarks(folder, "train")
    with pytest.raises(FileNotFoundError, match=r"dev\.tsv"):
        JobBenchmarks(folder, "dev")
    with pytest.raises(ValueError, match="0 for no interval"):
        JobBenchmarks(folder).score(Angles(), resamples=5)
