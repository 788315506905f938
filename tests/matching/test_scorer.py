"""The scorer as an object, what it makes of any encoder, and its explanations."""

import json
import pickle
import random
import warnings
from dataclasses import replace

import numpy as np
import pytest

from gensim_eco import EcoMatcher, load_vectors
from gensim_eco.matching import matcher as matcher_module
from gensim_eco.matching.pairs import PairScorer
from gensim_eco.matching.scorer import bundled_scorer

NAMES = ["aspirin", "Microsoft", "Micron", "kidney failure", "John Smith", "tax law"]
QUERIES = ["asprin", "Microsoft Corp", "renal failure", "Jane Smith", "garden hose"]


@pytest.fixture(scope="module")
def en():
    return load_vectors("en")


def scores(matcher, queries=QUERIES):
    return [found[0].score for found in matcher.match(queries, threshold=0)]


def test_a_later_refit_changes_no_stored_matcher(en, tmp_path, monkeypatch):
    matcher = EcoMatcher(NAMES, en)
    before = scores(matcher)
    matcher.export(tmp_path)
    blob, pickled = matcher.to_bytes(), pickle.dumps(matcher)

    shipped = bundled_scorer()
    later = replace(shipped, calibration=replace(shipped.calibration, shift=-5.0))
    monkeypatch.setattr(matcher_module, "bundled_scorer", lambda: later)
    assert scores(EcoMatcher(NAMES, en)) != before
    for copy in (EcoMatcher.load(tmp_path), EcoMatcher.from_bytes(blob), pickle.loads(pickled)):
        assert scores(copy) == before


def test_a_score_is_the_network_over_the_named_features(en):
    matcher = EcoMatcher(["kidney failure"], en)
    evidence = matcher._search.evidence(matcher._search.read(["liver failure"]))
    network = matcher.scorer.matches
    values = np.array([evidence.feature(name)[0] for name in matcher.scorer.features], float)
    for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        values = (np.maximum(values, 0) if layer else values) @ weights + biases
    [score] = scores(matcher, ["liver failure"])
    assert score == pytest.approx(1 / (1 + np.exp(-values[0])), abs=1e-4)


def test_a_scorer_from_a_later_version_is_refused(en, tmp_path):
    matcher = EcoMatcher(NAMES, en)
    network = matcher.scorer.matches
    unknown = replace(network, features=("telepathy", *network.features[1:]))
    matcher._scorer = replace(matcher.scorer, matches=unknown)
    matcher.export(tmp_path)
    assert "telepathy" in json.dumps(json.loads((tmp_path / "manifest.json").read_text()))
    with pytest.raises(ValueError, match=r"'telepathy'.*Upgrade"):
        EcoMatcher.load(tmp_path)


def test_any_number_of_workers_gives_the_same(en, monkeypatch):
    monkeypatch.setattr(matcher_module, "_QUERIES_AT_ONCE", 16)
    monkeypatch.setattr("gensim_eco.matching.duplicates._NAMES_AT_ONCE", 16)
    chance = random.Random(0)
    names = [" ".join(chance.sample(en.index_to_key[500:700], 3)) for _ in range(150)]
    queries = [name[:-1] for name in names]
    one, many = (EcoMatcher(names + queries[:50], en, workers) for workers in (1, 3))
    assert one.match(queries, 3, 0) == many.match(queries, 3, 0)
    assert one.groups() == many.groups()


def test_given_pairs_score_about_as_in_a_list_of_one(en):
    texts = ["Acme Ltd", "ACME LTD.", "Acme", "Globex", "?!", "Acme Ltd "]
    scorer = PairScorer(texts, en)
    chances = scorer.chances(np.zeros(5, int), np.arange(1, 6))
    alone = [scores(EcoMatcher([name], en), ["Acme Ltd"])[0] for name in texts[1:4]]
    assert chances == pytest.approx([*alone, 0, 1], abs=0.05)
    assert scorer.reason(0, 2) == "ltd: legal form only in the query"


class Squeezed:
    """An encoder whose cosines are all near 1, as those of E5 are."""

    def __init__(self, base):
        self.base = base

    def encode(self, phrases):
        rows = self.base.encode(phrases)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return np.hstack([rows, np.full((len(rows), 64), 0.2)])


class Glossary:
    def __init__(self, base, meanings):
        self.base, self.meanings = base, meanings

    def encode(self, phrases):
        return self.base.encode([self.meanings.get(text, text) for text in phrases])


def test_scores_do_not_depend_on_the_range_of_the_cosines(en):
    plain = scores(EcoMatcher(NAMES, Glossary(en, {})))
    assert scores(EcoMatcher(NAMES, Squeezed(en))) == pytest.approx(plain, abs=0.05)


@pytest.mark.parametrize("query", ["little white pill", "Польша", "SKU 4411"])
@pytest.mark.parametrize("names", [NAMES[:1], NAMES])
def test_what_the_encoder_finds_the_same_matches(en, query, names):
    [found] = EcoMatcher(names, Glossary(en, {query: "aspirin"})).match([query])
    assert [match.name for match in found] == ["aspirin"]


def test_a_script_that_the_model_lacks_gets_one_warning(en):
    matcher = EcoMatcher(NAMES, en)
    with pytest.warns(UserWarning, match="Cyrillic script of 'Польша'"):
        matcher.match(["Польша", "tax"])
    with pytest.warns(UserWarning, match="Chinese script"):
        EcoMatcher(["東京大学"], en)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        matcher.match(["Австрия", "Łódź", "α-tocopherol", "123"])


@pytest.mark.parametrize(
    ("query", "name", "pairs"),
    [
        (
            "Bill Hart Jr",
            "William Hart",
            ["bill/william: nickname", "hart/hart: same", "jr/: only in the query"],
        ),
        (
            "IBM Corp",
            "International Business Machines",
            [
                "ibm/international business machines: initials",
                "corp/: legal form only in the query",
            ],
        ),
        (
            "asprin 80mg",
            "Aspirin 40 mg (oral)",
            [
                "asprin/aspirin: spelt alike",
                "80/40: different number",
                "mg/mg: same",
                "/oral: qualifier only in the name",
            ],
        ),
        (
            "heart attacks",
            "myocardial infarction",
            ["heart attacks/myocardial infarction: synonym"],
        ),
        ("data bases", "databases", ["data bases/databases: same letters"]),
        ("?", "tax", ["/tax: only in the name"]),
    ],
)
def test_the_words_as_they_were_paired(en, query, name, pairs):
    explanation = EcoMatcher([name], en).explain(query, name)
    assert [f"{pair.query}/{pair.name}: {pair.relation}" for pair in explanation.pairs] == pairs


def test_an_explanation_has_the_score_of_the_match_and_its_rival(en):
    matcher = EcoMatcher(["Jon Smith", "John Smyth", *NAMES[:4]], en)
    [[first, second]] = matcher.match(["John Smith"], topn=2, threshold=0)
    explanation = matcher.explain("John Smith", first.name)
    assert (explanation.score, explanation.rival) == (first.score, second)
    assert f"The rival {second.name!r} scores" in str(explanation)
    assert matcher.explain("asprin", "aspirin").rival is None


def test_a_changed_order_is_remarked_on(en):
    explanation = EcoMatcher(["milk chocolate"], en).explain("chocolate milk", "milk chocolate")
    assert explanation.reason == "another order, with another main word"
