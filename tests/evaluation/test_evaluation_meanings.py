"""Flips and idioms, against cosines that are worked out here."""

import json
import lzma

import numpy as np
import pytest

from gensim_eco.evaluation import MeaningBenchmarks, evaluate

FLIP_HEADER = ("compound", "meaning", "reverse_meaning")
IDIOM_HEADER = ("compound", "synonym", "word_by_word")


@pytest.fixture
def triples(random_pairs):
    others = [other for other, _ in random_pairs(200, seed=1)]
    return [(*pair, other) for pair, other in zip(random_pairs(200), others, strict=True)]


def flips(encoder, rows):
    def is_right(compound, meaning, other):
        reverse = " ".join(compound.split()[::-1])
        forwards = encoder.cosine(compound, meaning) > encoder.cosine(compound, other) + 1e-6
        return forwards and encoder.cosine(reverse, other) > encoder.cosine(reverse, meaning) + 1e-6

    return 100 * np.mean([is_right(*row) for row in rows])


def idioms(encoder, rows):
    return 100 * np.mean([encoder.cosine(a, b) > encoder.cosine(a, c) + 1e-6 for a, b, c in rows])


def test_flips_need_both_orders_right(hashed, triples, write):
    encoder = hashed(ordered=True)
    [result] = evaluate(encoder, write([FLIP_HEADER, *triples]), resamples=0)
    assert (result.metric, result.rows) == ("flips", 200)
    assert result.score.value == pytest.approx(flips(encoder, triples))
    assert 15 < result.score.value < 35
    assert result.mean.value == 0


def test_a_tie_earns_nothing(constant, triples, write):
    for header in (FLIP_HEADER, IDIOM_HEADER):
        [result] = evaluate(constant(), write([header, *triples]), resamples=0)
        assert result.score.value == 0


def test_rounding_is_no_sense_of_order(write):
    class Noisy:
        def encode(self, phrases):
            known = {"a b": [1, 1 - 1e-7], "b a": [1 - 1e-7, 1], "x": [1, 0], "y": [0, 1]}
            return [known.get(phrase, [1, 1]) for phrase in phrases]

    [result] = evaluate(Noisy(), write([FLIP_HEADER, *[("a b", "x", "y")] * 3]), resamples=0)
    assert result.score.value == 0


@pytest.mark.parametrize(("header", "reference"), [(FLIP_HEADER, flips), (IDIOM_HEADER, idioms)])
def test_files_as_people_save_them(header, reference, hashed, triples, write):
    encoder = hashed(ordered=True)
    titles = ["Id", *(name.replace("_", " ").title() for name in reversed(header))]
    shuffled = [titles, *((number, *row[::-1]) for number, row in enumerate(triples))]
    records = "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in triples)
    files = [
        write([("My list",), *shuffled], "titled.csv", ";"),
        write(records, "records.jsonl"),
        write(lzma.compress(write([header, *triples]).read_bytes()), "packed.tsv.xz"),
    ]
    scores = [result.score.value for result in evaluate(encoder, files, resamples=0)]
    assert scores == pytest.approx([reference(encoder, triples)] * 3)


def test_a_longer_flip_names_its_reverse(hashed, write):
    rows = [(f"{a} to {b}", f"{a} {b}", f"{b} {a}") for a, b in ("pq", "rs", "tu")]
    with pytest.raises(ValueError, match=r"line 2: 'p to q' is not two words.*'reverse'"):
        evaluate(hashed(), write([FLIP_HEADER, *rows]))
    named = [(*FLIP_HEADER, "reverse"), *((*row, row[2].replace(" ", " to ")) for row in rows)]
    [result] = evaluate(hashed(ordered=True), write(named), resamples=0)
    assert result.score.value == 100


def test_idioms_by_language_and_class(hashed, triples, write, caplog):
    marks = [("en", "NC"), ("en", "C"), ("pt", "PC"), ("en", "PC"), ("en", "")] * 40
    rows = [(*mark, *row) for mark, row in zip(marks, triples, strict=True)]
    path = write([("lang", "class", *IDIOM_HEADER), *rows, ("en", "NC", "a b", "", "c")], "x.tsv")
    results = evaluate(hashed(), path, resamples=0)
    assert [(result.name, result.rows) for result in results] == [("x, en", 80), ("x, pt", 40)]
    expected = [idioms(hashed(), triples[0::5] + triples[3::5]), idioms(hashed(), triples[2::5])]
    assert [result.score.value for result in results] == pytest.approx(expected)
    assert "left out 1 rows that lack" in caplog.text


def test_classes_of_another_kind_leave_nothing_out(hashed, triples, write):
    rows = [(*row, "ABC"[number % 3]) for number, row in enumerate(triples)]
    [result] = evaluate(hashed(), write([(*IDIOM_HEADER, "class"), *rows]), resamples=0)
    assert result.rows == 200


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([FLIP_HEADER, ("a b", "", "c")], "line 2: 'meaning' is empty"),
        ([FLIP_HEADER], "has 0 rows"),
        ([IDIOM_HEADER, ("", "b", "c")], "line 2: 'compound' is empty"),
        ([(*IDIOM_HEADER, "class"), *[("a b", "c", "d", "C")] * 4], "has 0 idioms"),
        ([(*IDIOM_HEADER, "synonym"), ("a b", "c", "d", "e")], "two columns 'synonym'"),
    ],
)
def test_bad_files(rows, message, hashed, write):
    with pytest.raises(ValueError, match=message):
        evaluate(hashed(), write(rows))


@pytest.mark.parametrize(
    ("split", "chosen"),
    [("all", slice(None)), ("dev", slice(0, None, 2)), ("held-out", slice(1, None, 2))],
)
def test_the_benchmarks_splits(split, chosen, hashed, triples, write):
    encoder = hashed(ordered=True)
    rows = [("pt" if number % 3 == 0 else "en", *row) for number, row in enumerate(triples)]
    write([FLIP_HEADER, *triples], "m/flips.csv", ",")
    folder = write([("lang", *IDIOM_HEADER), *rows], "m/compounds.tsv").parent
    scores = MeaningBenchmarks(folder, split).score(encoder)
    english = [row[1:] for row in rows[chosen] if row[0] == "en"]
    assert {name: score.value for name, score in scores.items()} == pytest.approx(
        {"flips": flips(encoder, triples[chosen]), "idioms": idioms(encoder, english)}
    )


def test_the_benchmarks_refuse_a_wrong_folder_or_split(meaning_folder):
    with pytest.raises(FileNotFoundError, match=r"has no flips\.tsv"):
        MeaningBenchmarks(meaning_folder.parent)
    with pytest.raises(ValueError, match="no split 'test'"):
        MeaningBenchmarks(meaning_folder, "test")


def test_the_command(run, meaning_folder):
    status, out, _ = run("evaluate", "en", meaning_folder, "--json", "--resamples", 0)
    figures = [(result["name"], result["metric"], result["rows"]) for result in json.loads(out)]
    assert status == 0
    assert figures == [
        ("compounds, en", "idioms", 3),
        ("compounds, pt", "idioms", 1),
        ("flips", "flips", 4),
    ]
