import json
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from scipy import sparse, stats

from gensim_eco.evaluation import (
    AveragedVectors,
    PhraseBenchmarks,
    benchmark_pairs,
    encoders,
    evaluate,
)


class Angles:
    """A phrase's cosine with "x" is the number that it ends in."""

    def encode(self, phrases):
        cosines = np.array([1.0 if p == "x" else float(p.lstrip("c")) for p in phrases])
        return np.stack([cosines, np.sqrt(1 - cosines**2)], axis=1)


def values(scores):
    return {name: score.value for name, score in scores.items()}


@pytest.mark.parametrize("value", [1.0, 0.1, 0.0])
@pytest.mark.parametrize("split", ["dev", "held-out", "all"])
def test_a_constant_encoder_scores_chance(benchmark_folder, constant, value, split):
    assert values(
        PhraseBenchmarks(benchmark_folder, split).score(constant(value))
    ) == pytest.approx(
        {
            "BiRD": 0,
            "Turney-5": 20,
            "Turney-10": 10,
            "Annotated PPDB": 0,
            "PPDB-human": 0,
            "SemEval": 50,
            "phrase score": 12,
        }
    )


def test_a_constant_encoder_has_an_area_of_a_half(benchmark_folder, constant):
    _, area = evaluate(constant(), benchmark_folder / "semeval2013-5a.test.tsv", resamples=100)
    assert (area.metric, area.score.value, area.score.interval) == ("AUC", 50, (50, 50))


def test_an_order_blind_encoder_gets_half_of_turney_10(benchmark_folder, hashed):
    scores = values(PhraseBenchmarks(benchmark_folder).score(hashed()))
    assert scores["Turney-10"] == scores["Turney-5"] / 2 > 0


def test_turney_10_wants_the_answer_in_the_right_order(write, hashed):
    encoder = hashed(ordered=True, width=64)
    assert evaluate(encoder, write("a b|a q b|a|b|w|x|y|z\n"))[1].score.value == 100
    assert evaluate(encoder, write("a b|b q a|a|b|w|x|y|z\n"))[1].score.value == 0


@pytest.mark.parametrize(
    ("split", "first", "step"), [("dev", 0, 2), ("held-out", 1, 2), ("all", 0, 1)]
)
def test_splits_take_their_own_rows(benchmark_folder, hashed, split, first, step):
    lines = (benchmark_folder / "bird.tsv").read_text().splitlines()[1:]
    rows = [line.split("\t") for line in lines[first::step]]
    cosines = [hashed().cosine(row[1], row[2]) for row in rows]
    expected = stats.pearsonr(cosines, [float(row[6]) for row in rows])[0]
    scores = PhraseBenchmarks(benchmark_folder, split).score(hashed())
    assert scores["BiRD"].value == pytest.approx(100 * expected)


def test_the_dev_split_opens_no_test_file(benchmark_folder, hashed):
    before = values(PhraseBenchmarks(benchmark_folder, "dev").score(hashed()))
    for path in benchmark_folder.glob("*.test.*"):
        path.unlink()
    assert values(PhraseBenchmarks(benchmark_folder, "dev").score(hashed())) == before
    with pytest.raises(FileNotFoundError):
        PhraseBenchmarks(benchmark_folder, "held-out")
    with pytest.raises(ValueError, match="no split 'test'"):
        PhraseBenchmarks(benchmark_folder, "test")


def test_a_folder_of_the_benchmarks_ends_with_the_phrase_score(benchmark_folder, hashed):
    (benchmark_folder / "README.md").write_text("Where these came from.")
    last = evaluate(hashed(), benchmark_folder, resamples=100)[-1]
    expected = PhraseBenchmarks(benchmark_folder).score(hashed(), 100)["phrase score"]
    assert last.name == "phrase score"
    assert (last.score.value, last.score.interval) == (expected.value, expected.interval)


def test_a_file_given_by_name_is_never_passed_over(write, hashed):
    paths = [write(ROWS, name) for name in ("mine.tsv", "license.tsv")]
    assert [r.name for r in evaluate(hashed(), paths, resamples=0)] == ["mine", "license"]


def test_benchmark_pairs_hold_both_orders(benchmark_folder, random_pairs):
    pairs = benchmark_pairs(benchmark_folder)
    for a, b in (pair for seed in (1, 3, 4, 5, 6, 7) for pair in random_pairs(40, seed)):
        assert {(a, b), (b, a)} <= pairs


def test_own_pairs_beside_the_mean_of_their_words(hashed, random_pairs, monkeypatch):
    monkeypatch.setattr(encoders, "PAIRS_AT_ONCE", 7)
    pairs, gold = random_pairs(50), np.random.default_rng(0).random(50)
    encoder = hashed(ordered=True)
    (result,) = evaluate(encoder, [(*pair, s) for pair, s in zip(pairs, gold, strict=True)])
    for score, reference in ((result.score, encoder), (result.mean, hashed())):
        expected = 100 * stats.spearmanr([reference.cosine(*pair) for pair in pairs], gold)[0]
        assert score.value == pytest.approx(expected)
        assert score.interval[0] < expected < score.interval[1]
    record = json.loads(json.dumps(result.to_dict()))
    assert record["coverage"] is None
    assert record["lead"] == pytest.approx(record["score"] - record["mean"])


def test_the_threshold_comes_from_the_training_pairs(write):
    test = write([("x", f"c{c}", int(c > 0.25)) for c in (0.1, 0.2, 0.3, 0.6)], "my.test.tsv")
    rows = [("x", f"c{c}", int(c > 0.5)) for c in (0.1, 0.45, 0.55, 0.9)]
    named = evaluate(Angles(), test, train=write(rows, "other.tsv"))[0]
    assert (named.metric, named.score.value) == ("accuracy", 75)
    assert evaluate(Angles(), test)[0].metric == "5-fold accuracy"
    assert evaluate(Angles(), test, train=test)[0].metric == "5-fold accuracy"
    write(rows, "my.train.tsv")
    assert evaluate(Angles(), test)[0].score.value == 75
    with pytest.raises(ValueError, match="must both be labelled"):
        evaluate(Angles(), test, train=write([("x", "c0", s) for s in (1, 2, 3)]))


def test_without_training_pairs_no_row_sets_its_own_threshold():
    # A threshold fitted to all five would be right every time.
    rows = [("x", f"c{c}", c > 0.15) for c in (0.0, 0.1, 0.2, 0.8, 0.9)]
    assert evaluate(Angles(), rows, resamples=0)[0].score.value == 80


def test_rankings_call_close_cosines_equal(write):
    rows = [
        ("x", "c0.9", "c0.1", 1, "lexical"),
        ("x", "c0.505", "c0.5", 1, "lexical"),
        ("x", "c0.505", "c0.5", 0, "phrasal"),
        ("x", "c0.5", "c0.52", 2, "phrasal"),
    ]
    path = write([("source", "target1", "target2", "label", "kind"), *rows])
    figures = {result.name: result.score.value for result in evaluate(Angles(), path)}
    assert figures == {"pairs, lexical": 50, "pairs, phrasal": 100, "pairs": 75}


@pytest.fixture
def tiny_wv():
    wv = KeyedVectors(2)
    wv.add_vectors(["the", "cat", "dog"], np.array([[1, 0], [0, 1], [2, 2]], dtype=np.float32))
    return wv


def test_an_unknown_phrase_has_cosine_0_and_lowers_coverage(tiny_wv):
    rows = [("the", "the", 3), ("the", "dog", 2), ("the", "zebra", 1), ("the", "cat zebra", 0)]
    (result,) = evaluate(AveragedVectors(tiny_wv), rows)
    assert result.rows == 4
    assert result.score.value == pytest.approx(
        100 * stats.spearmanr([1, 0.7, 0, 0], [3, 2, 1, 0])[0]
    )
    assert result.coverage == (1 + 1 + 0 + 0.5) / 4


def test_averages_with_centring_and_sif_weights(tiny_wv):
    with pytest.raises(ValueError, match="word counts"):
        AveragedVectors(tiny_wv, sif=True)
    for word, count in (("the", 990), ("cat", 9), ("dog", 1)):
        tiny_wv.set_vecattr(word, "count", count)
    plain = AveragedVectors(tiny_wv, lambda phrase: phrase.lower().split())
    assert plain.encode(["The the CAT zebra", "zebra"]) == pytest.approx(
        np.array([[2, 1], [0, 0]]) / 3
    )
    expected = (0.001 / 0.991 * np.array([0, -1]) + 0.001 / 0.002 * np.array([1, 1])) / 2
    weighted = AveragedVectors(tiny_wv, centre=True, sif=True)
    assert weighted.encode(["the dog"])[0] == pytest.approx(expected)
    with pytest.raises(TypeError, match="list of phrases"):
        plain.encode("the dog")


def test_averages_split_phrases_like_the_training_text():
    words = ["mr", ".", "li", "'s", "well", "-", "known", "(", "1,000.5", ")", "ca", "n't"]
    wv = KeyedVectors(len(words))
    wv.add_vectors(words, np.eye(len(words), dtype=np.float32))
    vector = AveragedVectors(wv).encode(["Mr. Li's well-known -LRB- 1,000.5 -RRB- can’t"])[0]
    assert vector == pytest.approx(1 / len(words))


def test_fasttext_keeps_its_subwords():
    wv = FastText([["sharks", "swim"]] * 5, vector_size=4, bucket=50, epochs=1, workers=1).wv
    encoder = AveragedVectors(wv)
    assert encoder.encode(["shark swim"])[0] == pytest.approx((wv["shark"] + wv["swim"]) / 2)
    assert encoder.coverage("shark swim") == 0.5


ROWS = [("a", "b", 1), ("c", "d", 2), ("e", "f", 3)]


def test_faulty_encoders_are_refused(constant, tiny_wv):
    class Short:
        def encode(self, phrases):
            return np.ones((1, 4))

    with pytest.raises(ValueError, match="NaN or infinity for 'a'"):
        evaluate(constant(np.nan), ROWS)
    with pytest.raises(ValueError, match="one row for each phrase"):
        evaluate(Short(), ROWS)
    for faulty in (sparse.csr_array(np.eye(6)), [[1.0], [1.0, 2.0]], [["text"]] * 6):
        with pytest.raises(ValueError, match="not a matrix of numbers"):
            evaluate(SimpleNamespace(encode=lambda phrases, faulty=faulty: faulty), ROWS)
    with pytest.raises(TypeError, match="model's `wv`"):
        AveragedVectors(SimpleNamespace(wv=tiny_wv))
    for wrong in (tiny_wv, "en"):
        with pytest.raises(TypeError, match="is not an encoder"):
            evaluate(wrong, ROWS)


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        ([], {}, ValueError, "0 rows"),
        ([("a", "b")] * 3, {}, TypeError, "not a row"),
        ([*ROWS, ("a", None, 1)], {}, TypeError, "not a row"),
        ([*ROWS, ("a", "b", np.nan)], {}, ValueError, "not finite"),
        ([1, 2, 3], {}, TypeError, "not a row"),
        ([*ROWS, ("a", " ", 1)], {}, ValueError, "is empty"),
        (ROWS, {"columns": [2, 1, 3]}, ValueError, "applies to files"),
        (ROWS, {"resamples": 5}, ValueError, "out of range"),
        (ROWS, {"resamples": 10**9}, ValueError, "out of range"),
        (ROWS, {"composition": "edges"}, ValueError, "no compositions"),
    ],
)
def test_bad_arguments(constant, rows, options, error, message):
    with pytest.raises(error, match=message):
        evaluate(constant(), rows, **options)
