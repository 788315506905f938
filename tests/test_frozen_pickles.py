"""Pickles, and what was stored with the bundled model, as the first release wrote them.

Never rewrite the samples. The index lists only 20 of the bundled model's words, to stay small.
"""

import json
import pickle
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_allclose
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from gensim_eco import PhraseIndex, load_vectors
from gensim_eco.index import Phrase

FROZEN = Path(__file__).parent / "frozen"
EXPECTED = json.loads((FROZEN / "pickles-1" / "expected.json").read_text("utf-8"))
BUNDLED = json.loads((FROZEN / "bundled-1" / "expected.json").read_text("utf-8"))
QUERY = EXPECTED["query"]


def thaw(name):
    return pickle.loads((FROZEN / "pickles-1" / f"{name}.pickle").read_bytes())


def neighbours(stored):
    return [(text, pytest.approx(cosine, abs=1e-5)) for text, cosine in stored]


@pytest.mark.parametrize("name", ["index", "word-index", "siamese-index"])
def test_indexes(name):
    assert thaw(name).most_similar(QUERY, 3) == neighbours(EXPECTED[name])


@pytest.mark.parametrize("name", ["scorer", "scorer-edges", "scorer-averaged"])
def test_paraphrase_scorers(name):
    for scorer in (thaw(name), pickle.loads(pickle.dumps(thaw(name)))):
        assert scorer.predict([EXPECTED["pair"]]) == pytest.approx([EXPECTED[name]], abs=1e-5)


def test_results():
    phrase, found = thaw("search-results")
    assert phrase == Phrase("shark killer", 3)
    assert [(m.text, m.similarity) for m in found.matches] == neighbours(EXPECTED["index"])
    assert thaw("result").to_dict() == EXPECTED["result"]
    assert [(p.a, p.b, p.similar) for p in thaw("pairs")] == [(*EXPECTED["pair"], False)]


@pytest.mark.parametrize("name", ["siamese", "siamese-plain"])
def test_siamese_encoders(name):
    assert_allclose(thaw(name).phrase_vector(QUERY), EXPECTED[name], atol=1e-5)


def test_the_siamese_pipe():
    doc = thaw("siamese-pipe")(Doc(Vocab(), words=QUERY.split()))
    assert_allclose(doc._.eco_projection, EXPECTED["siamese"], atol=1e-5)


def test_the_component_its_hooks_and_its_getters():
    component, getters = thaw("component"), thaw("getters")
    for doc in (thaw("hooked-doc"), component(Doc(Vocab(), words=QUERY.split()))):
        for vector in (doc.vector, doc[:].vector, doc._.eco_vector, getters["vector"](doc)):
            assert_allclose(vector, EXPECTED["vector"], atol=1e-6)
        assert doc.has_vector and getters["has_vector"](doc)
        assert getters["most_similar"](doc, 3) == neighbours(EXPECTED["index"])


def test_an_index_built_on_the_bundled_model():
    index = PhraseIndex.load(FROZEN / "bundled-1" / "index", load_vectors("en"), verify=True)
    found = index.most_similar("rebel air strike", 3, include="phrases")
    assert found == neighbours(BUNDLED["rebel air strike"])


def test_docs_of_the_default_component():
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors")
    [doc] = DocBin().from_disk(FROZEN / "bundled-1" / "docs.spacy").get_docs(nlp.vocab)
    assert_allclose(doc[1:3]._.eco_vector, BUNDLED["killer shark"], atol=1e-6)
