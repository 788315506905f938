"""`EcoMatcher` as users meet it."""

import itertools
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas
import polars
import pytest

from gensim_eco import EcoMatcher, load_vectors

FROZEN = Path(__file__).parents[1] / "frozen" / "matcher"
OTHERS = ["insulin", "tax law", "Acme Ltd", "blood sugar", "broken arm", "Mary Jones"]


@pytest.fixture(scope="module")
def en():
    return load_vectors("en")


def ids(found):
    return [[match.id for match in own] for own in found]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("asprin", "aspirin"),
        ("ibuprofin", "ibuprofen"),
        ("renal failure", "kidney failure"),
        ("car repair", "automobile repair"),
        ("Smith, John", "John Smith"),
        ("IBM", "International Business Machines"),
        ("Globex Corp", "Globex Corporation"),
        ("type II diabetes", "type 2 diabetes"),
        ("data base design", "database design"),
    ],
)
@pytest.mark.parametrize("others", [[], OTHERS])
def test_another_way_of_writing_is_found(en, query, name, others):
    assert ids(EcoMatcher([name, *others], en).match([query])) == [[0]]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("type 1 diabetes", "type 2 diabetes"),
        ("low blood pressure", "high blood pressure"),
        ("aspirin 80mg tablet", "aspirin 40mg tablet"),
        ("left kidney", "right kidney"),
        ("hepatitis B", "hepatitis C"),
        ("North Korea", "South Korea"),
        ("non-small cell lung cancer", "small cell lung cancer"),
        ("cat", "dog"),
    ],
)
@pytest.mark.parametrize("others", [[], OTHERS])
def test_another_thing_is_not(en, query, name, others):
    assert EcoMatcher([name, *others], en).match([query]) == [[]]


def test_the_very_name_comes_first_and_then_its_form_in_order(en):
    matcher = EcoMatcher(["NESTLE S.A.", "Nestlé SA", "nestle sa", "Nestlé SA", "Nestle"], en)
    [found] = matcher.match([" Nestlé SA"], topn=9, threshold=0)
    assert [(m.id, m.score) for m in found[:4]] == [(1, 1), (3, 1), (0, 0.99), (2, 0.99)]
    assert found[4].id == 4 and found[4].score < 0.99


def test_the_very_name_is_found_among_many_of_its_form(en):
    assert ids(EcoMatcher(["ACME"] * 100 + ["Acme"], en).match(["Acme"])) == [[100]]


@pytest.mark.parametrize("names", [["C", "C++", "C#"], ["$5", "€5", "5"], ["?", "!", "😀"]])
def test_signs_tell_names_apart(en, names):
    assert ids(EcoMatcher(names, en).match(names, topn=3, threshold=0.99)) == [[0], [1], [2]]


def test_repeated_names_keep_their_ids_and_an_id_comes_once(en):
    matcher = EcoMatcher({"b": ["aspirin", "aspirine"], "a": "aspirin", "c": {"tax"}}, en)
    [found] = matcher.match(["asprin"], topn=5, threshold=0.2)
    assert [(m.id, m.name) for m in found] == [("b", "aspirin"), ("a", "aspirin")]


@pytest.mark.parametrize("column", [list, pandas.Series, polars.Series, np.array, iter])
def test_missing_values_keep_their_places(en, column):
    matcher = EcoMatcher(column(["tax law", None, "", "aspirin"]), en)
    found = matcher.match(column([None, "asprin", " ", ""]), threshold=0)
    assert ids(found) == [[], [3], [], []] and matcher.groups() == [0, 1, 2, 3]


def test_every_marker_of_a_missing_value(en):
    matcher = EcoMatcher(["nan", "None", "<NA>", "NaT"], en)
    assert matcher.match([np.nan, None, pandas.NA, pandas.NaT], threshold=0) == [[]] * 4


@pytest.mark.parametrize("names", [[], [None], {}])
def test_an_empty_list_matches_nothing(en, names):
    matcher = EcoMatcher(names, en)
    assert matcher.match(["a", ""], threshold=0) == [[], []]
    assert matcher.groups() == list(range(len(names)))


def test_an_answer_ignores_the_other_queries(en):
    chance, words = random.Random(0), en.index_to_key[500:3000]
    names = [" ".join(chance.sample(words, 3)) for _ in range(500)]
    queries = [name[:-1] for name in names[:40]]
    matcher = EcoMatcher(names, en)
    together = matcher.match(queries, 3, 0)
    assert together == [matcher.match([query], 3, 0)[0] for query in queries]
    assert [own[0].id for own in together] == list(range(40))


def test_queries_stream(en):
    found = EcoMatcher(["aspirin"], en).iter_match(itertools.cycle(["asprin", "tax"]))
    assert ids(itertools.islice(found, 3)) == [[0], [], [0]]


def test_any_encoder_will_do_and_is_asked_for_again(tmp_path):
    class Letters:
        def encode(self, phrases):
            return [
                [text.lower().count(c) for c in "abcdefghijklmnopqrstuvwxyz"] for text in phrases
            ]

    EcoMatcher(["aspirin", *OTHERS], Letters()).export(tmp_path)
    with pytest.raises(ValueError, match="Give it as `model`"):
        EcoMatcher.load(tmp_path)
    assert ids(EcoMatcher.load(tmp_path, Letters()).match(["asprin"])) == [[0]]


@pytest.mark.filterwarnings("ignore:The model does not know")
def test_other_scripts(en):
    matcher = EcoMatcher(
        ["東京大学", "京都銀行", "Московский университет", "दिल्ली विश्वविद्यालय"], en
    )
    queries = ["東京大学校", "Московскй университет", "दिल्ली विश्वविद्यालया"]
    assert ids(matcher.match(queries, threshold=0)) == [[0], [2], [3]]


def test_it_survives_every_way_of_storing(en, tmp_path):
    matcher = EcoMatcher({"007": ["aspirin", "Ácido \ud800"], 7: "insulin"}, en)
    matcher.export(tmp_path)
    copies = EcoMatcher.load(tmp_path), EcoMatcher.from_bytes(matcher.to_bytes())
    queries = ["asprin", "insuline", "acido"]
    for copy in (*copies, pickle.loads(pickle.dumps(matcher))):
        assert copy.match(queries, 2, 0) == matcher.match(queries, 2, 0)
        assert copy.model.fingerprint == en.fingerprint


@pytest.mark.parametrize(
    "thaw", [EcoMatcher.load, lambda folder: pickle.loads((folder / "matcher.pickle").read_bytes())]
)
def test_the_frozen_sample_opens(thaw):
    matcher, expected = thaw(FROZEN), json.loads((FROZEN / "expected.json").read_text("utf-8"))
    assert matcher.names == expected["names"]
    assert matcher.model.fingerprint == expected["model"]
    assert ids(matcher.match(expected["names"])) == [[key] for key in expected["ids"]]


def test_groups_join_variants_and_not_a_series(en):
    seasons = [f"{year} Boston Red Sox season" for year in range(1990, 2000)]
    names = [
        "Jonathan Smith",
        *seasons,
        "Smith, Jonathan",
        "JONATHAN SMITH",
        "1994 Boston Red Sox seasn",
    ]
    assert EcoMatcher(names, en).groups() == [0, *range(1, 11), 0, 0, 5]


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("one string", lambda m: m.match("aspirin")),
        ("one string", lambda m: EcoMatcher("aspirin")),
        ("one column", lambda m: m.match(pandas.DataFrame({"name": ["a"]}))),
        ("one column", lambda m: EcoMatcher(polars.DataFrame({"name": ["a"]}))),
        ("no places", lambda m: EcoMatcher({"a", "b"})),
        ("holds a bytes", lambda m: m.match([b"aspirin"])),
        ("holds a list", lambda m: EcoMatcher([["a", "b"]])),
        ("may have 10,000", lambda m: m.match(["a " * 6000])),
        ("`topn` is 0", lambda m: m.iter_match([], topn=0)),
        ("from 0 to 1", lambda m: m.match([], threshold=90)),
        ("from 0 to 1", lambda m: m.groups(float("nan"))),
        ("`workers` is 0", lambda m: EcoMatcher(["a"], m.model, workers=0)),
        ("not in the matcher's list", lambda m: m.explain("aspirin", "asprin")),
        ("strings and integers", lambda m: EcoMatcher({(1, 2): "a"}, m.model).to_bytes()),
    ],
)
def test_bad_input_is_refused(en, message, call):
    with pytest.raises((TypeError, ValueError), match=message):
        call(EcoMatcher(["aspirin"], en))


@pytest.mark.parametrize(
    ("wrong", "right", "query"),
    [
        ("Xanax 5 mg", "Xanax .5 mg", "xanax 0.5 mg"),
        ("Age < 18", "Age > 18", "age >18"),
        ("Blood group A", "Blood group A-", "blood group a-"),
        ("Lens -2.00", "Lens 2.00", "lens 2.00"),
        ("Milk 1 l", "Milk 1.5 l", "Milk 1,5 l"),
        ("Levothyroxine 50 mg", "Levothyroxine tablet 50 µg", "Levothyroxine 50 mcg"),
        ("Johnson", "Johnson & Johnson", "Johnson and Johnson"),
    ],
)
def test_signs_points_and_units_tell_names_apart(wrong, right, query):
    assert EcoMatcher([wrong, right]).match([query])[0][0].name == right
    assert EcoMatcher([wrong, right]).groups(1.0) == [0, 1]


@pytest.mark.parametrize(
    "others", [[], ["asthma", "gout"], ["asthma", "hypotension", "hypertension"]]
)
@pytest.mark.parametrize("pair", [["type 1 diabetes", "type 2 diabetes"], ["fever", "no fever"]])
def test_a_short_list_does_not_group_what_would_not_match(pair, others):
    assert EcoMatcher([*pair, *others]).groups() == list(range(2 + len(others)))


def test_the_matchers_old_module_still_imports():
    import gensim_eco.matcher

    assert gensim_eco.matcher.EcoMatcher is EcoMatcher
