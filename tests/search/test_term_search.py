"""An encoder's terms among the answers, on a model whose neighbours are known by construction."""

import json
import pickle

import numpy as np
import pytest
import spacy

from gensim_eco import EcoKeyedVectors, PhraseIndex
from gensim_eco.index import Phrase
from gensim_eco.index.entries import Entries
from gensim_eco.layout import Layout
from gensim_eco.tables import Table
from gensim_eco.terms import Terms

WORDS = ["the", "cold", "feet", "foot", "stage", "fright", "snap", "bare", "tax", "nerves"]
TERMS = ["cold feet", "stage fright", "cold snap", "bare feet"]


@pytest.fixture(scope="module")
def wv():
    """Each word has a topic column of its own. Two terms also point, weakly, to "nerves"."""
    layout = Layout(4 + len(WORDS), 2, 1, len(WORDS), 0)
    wv = EcoKeyedVectors(layout.size, layout=layout, composition="headed")
    vectors = np.eye(len(WORDS), layout.size, 4, dtype=np.float32)
    wv.add_vectors(WORDS, vectors)
    for word in WORDS:
        wv.set_vecattr(word, "count", 100_000 if word == "the" else 10)
    rows = np.outer([0.8, 0.8, 0, 0], vectors[WORDS.index("nerves")]).astype(np.float32)
    expressions = [term.split() for term in TERMS]
    wv.terms = Terms.build(expressions, Table(rows), lasting=1.0, bases={"foot": "feet"})
    return wv.snapshot()


@pytest.fixture(scope="module")
def without_terms(wv):
    vectors = EcoKeyedVectors(wv.vector_size, layout=wv.layout, composition="headed")
    vectors.add_vectors(WORDS, wv.vectors)
    return vectors


def texts(answers):
    return [text for text, cosine in answers if cosine > 0.01]


def test_the_plain_answers_are_the_nearest_words_and_terms(wv):
    found = dict(PhraseIndex.build(wv).most_similar("cold feet", 99, skip_echoes=False))
    others = [text for text in WORDS + TERMS if text != "cold feet"]
    expected = {text: wv.phrase_similarity("cold feet", text) for text in others}
    assert found == pytest.approx(expected, abs=1e-6)
    assert found["cold"] > found["stage fright"] > 0.1


@pytest.mark.parametrize("query", ["cold feet", "Cold foot", "the cold feet", ["cold", "feet"]])
def test_a_term_skips_its_echoes(wv, query):
    found = [text for text in texts(PhraseIndex.build(wv).most_similar(query)) if text != "the"]
    assert {"nerves", "stage fright"} <= set(found)
    assert not {"cold", "cold snap", "cold feet"} & set(found)


def test_a_word_skips_only_the_terms_that_hold_it(wv):
    index = PhraseIndex.build(wv)
    assert texts(index.most_similar("cold")) == []
    assert set(texts(index.most_similar("cold", skip_echoes=False))) == {"cold feet", "cold snap"}
    assert set(texts(index.most_similar("nerves"))) == {"cold feet", "stage fright"}


@pytest.mark.parametrize("query", ["cold tax", "bare cold feet"])
def test_any_other_phrase_keeps_its_echoes(wv, query):
    index = PhraseIndex.build(wv)
    assert index.most_similar(query) == index.most_similar(query, skip_echoes=False)
    assert "cold feet" in texts(index.most_similar(query))


def test_a_model_without_terms_skips_nothing(without_terms):
    index = PhraseIndex.build(without_terms)
    assert set(texts(index.most_similar("cold feet"))) == {"cold", "feet"}
    with pytest.raises(ValueError, match="has no terms"):
        index.most_similar("cold feet", include="terms")


def test_indexed_phrases_are_kept_and_come_once(wv):
    index = PhraseIndex.build(wv, [Phrase("Stage Fright", count=7), "cold tax"])
    [result] = index.search(["cold feet"], 99)
    found = [(match.text, match.kind, match.count) for match in result.matches]
    assert ("cold tax", "phrase", None) in found
    assert [one for one in found if "fright" in one[0].lower() and one[1] != "word"] == [
        ("Stage Fright", "phrase", 7)
    ]


def test_the_query_itself_can_be_allowed(wv):
    [(text, cosine)] = PhraseIndex.build(wv).most_similar("cold feet", 1, allow_query=True)
    assert (text, cosine) == ("cold feet", pytest.approx(1))


@pytest.mark.parametrize(
    ("phrases", "include", "kinds"),
    [
        (["cold tax"], "both", {"word", "term", "phrase"}),
        (["cold tax"], "words", {"word"}),
        (["cold tax"], "terms", {"term"}),
        (["cold tax"], "phrases", {"phrase"}),
        ([], "phrases", {"term"}),
    ],
)
def test_include(wv, phrases, include, kinds):
    [result] = PhraseIndex.build(wv, phrases).search(["nerves"], 99, include=include)
    assert {match.kind for match in result.matches} == kinds


def test_an_index_without_words_has_no_terms(wv):
    index = PhraseIndex.build(wv, ["cold tax"], words=False)
    for same in (index, PhraseIndex.from_bytes(index.to_bytes(), wv)):
        assert [text for text, _ in same.most_similar("nerves")] == ["cold tax"]


def test_an_exact_index_stores_no_terms(wv, without_terms):
    index = PhraseIndex.build(wv, ["cold tax"])
    expected = index.most_similar("nerves")
    data = index.to_bytes()
    assert b"stage fright" not in data
    assert len(data) == len(PhraseIndex.build(without_terms, ["cold tax"]).to_bytes())
    for restored in (PhraseIndex.from_bytes(data, wv), pickle.loads(pickle.dumps(index))):
        assert restored.most_similar("nerves") == expected


def test_an_approximate_index_finds_terms_through_a_graph_that_it_stores(wv, monkeypatch):
    pytest.importorskip("usearch")
    shares = []
    built = PhraseIndex.build(wv, ["bare tax"], approximate=True, progress=shares.append)
    assert max(shares) == shares[-1] == 1

    index = PhraseIndex.from_bytes(built.to_bytes(), wv)
    monkeypatch.delattr(Entries, "_scan")
    [(text, cosine)] = index.most_similar("fright", 1, include="terms", skip_echoes=False)
    assert text == "stage fright"
    assert cosine == pytest.approx(wv.phrase_similarity("fright", text), abs=1e-6)


def test_another_encoders_terms_may_be_anything(wv):
    class Foreign:
        index_to_key = WORDS
        terms = ("of", "service")

        def encode(self, phrases):
            return wv.encode(phrases)

    [result] = PhraseIndex.build(Foreign()).search(["cold feet"], 99)
    assert sorted(match.text for match in result.matches) == sorted(WORDS)


def test_the_component_and_the_command(wv, run, tmp_path):
    wv.export(tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load(tmp_path / "model")
    span = nlp("He got cold feet")[2:]
    assert texts(span._.eco_most_similar()) == ["nerves", "stage fright"]
    assert texts(span._.eco_most_similar(include="phrases")) == ["stage fright"]
    assert "cold" in texts(span._.eco_most_similar(skip_echoes=False))

    def answers(*flags):
        out = run("similar", tmp_path / "model", "cold feet", "--json", *flags).out
        return [(match["text"], match["kind"]) for match in json.loads(out)["matches"]]

    assert answers("-n", 2) == [("nerves", "word"), ("stage fright", "term")]
    assert answers("-n", 1, "--include", "terms") == [("stage fright", "term")]
    assert ("cold", "word") in answers("--keep-echoes")
