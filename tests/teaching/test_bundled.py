"""The bundled models, and what users stored while "en" was the first of them.

tests/core/test_order_and_identity.py runs on "en" too, and test_en.py on it alone.
"""

import gc
import hashlib
import json
import pickle
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc, DocBin

from gensim_eco import PhraseIndex, load_vectors
from gensim_eco.named_models import BUNDLED

FROZEN = Path(__file__).parents[1] / "frozen" / "bundled-1"
OLD = json.loads((FROZEN / "expected.json").read_text("utf-8"))
QUERY = "rebel air strike"
NEIGHBOURS = [(text, pytest.approx(cosine, abs=1e-5)) for text, cosine in OLD[QUERY]]
# Of the files of "en" in release 0.1.
RELEASED = {
    "LICENSE.txt": "2f0c2a72071710a9b6cdb8ea2eca2525adfa0928d1aadc0daf83e6b844728ed9",
    "manifest.json": "49069db2c8f8c592957a983ca75b396361388f5b9aa830d0c5104e49bd2344ef",
    "tables-edba685c40bc55df.safetensors": (
        "956488e6dd96c3bdf2f00f587588ff97a79456a23c736eaa66bec505403089b5"
    ),
}


@pytest.fixture(scope="module")
def en():
    return load_vectors("en", verify=True)


@pytest.fixture(scope="module")
def english():
    return spacy.blank("en")


@pytest.fixture
def component(english):
    return lambda: english.create_pipe("eco_phrase_vectors")


@pytest.mark.parametrize(("name", "most"), [("en", 0.995), ("en-v1", 0.99)])
def test_both_know_meaning_and_order(name, most):
    similarity = load_vectors(name, verify=True).phrase_similarity
    assert similarity("Killer shark", "whale") > similarity("Killer shark", "tax")
    assert similarity("killer shark", "shark killer") < most


def test_en_v1_is_the_released_model_byte_for_byte():
    files = (BUNDLED / "en-v1").iterdir()
    assert {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files} == RELEASED
    old = load_vectors("en-v1")
    assert old.fingerprint == OLD["fingerprint"]
    assert_allclose(old.phrase_vector("killer shark"), OLD["killer shark"], atol=1e-6)


@pytest.mark.parametrize("name", ["en", "en-v1"])
def test_an_old_index_answers_as_it_did(name, run, tmp_path):
    index = PhraseIndex.load(FROZEN / "index", load_vectors(name))
    index.export(tmp_path)
    for copy in (PhraseIndex.load(tmp_path, load_vectors(name)), pickle.loads(pickle.dumps(index))):
        assert copy.most_similar(QUERY, 3, include="phrases") == NEIGHBOURS
    out = run("similar", name, QUERY, "--index", tmp_path, "--include", "phrases", "--json").out
    assert [(m["text"], m["similarity"]) for m in json.loads(out)["matches"]] == NEIGHBOURS


def test_no_other_model_stands_in(en, wv, component):
    old = PhraseIndex.load(FROZEN / "index", en)
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.load(FROZEN / "index", wv)
    for model, index in [(wv, old), ("en", PhraseIndex.build(wv))]:
        with pytest.raises(ValueError, match="another encoder"):
            component().load(model, index)
    assert load_vectors("en-v1").predecessor(en.fingerprint) is None


@pytest.mark.parametrize("form", ["folder", "object", "disk", "pickle"])
def test_an_old_index_in_the_component_with_a_doc_stored_then(
    en, english, component, tmp_path, form
):
    stored = component().load("en-v1", FROZEN / "index")(english(QUERY)).to_bytes()
    gc.collect()
    with pytest.raises(ValueError, match="not loaded"):
        Doc(english.vocab).from_bytes(stored)._.eco_most_similar()

    index = PhraseIndex.load(FROZEN / "index", en) if form == "object" else FROZEN / "index"
    eco = component().load("en", index)
    if form in ("disk", "pickle"):
        saved = eco.to_disk(tmp_path) if form == "disk" else pickle.dumps(eco)
        del eco
        gc.collect()
        eco = component().from_disk(tmp_path) if form == "disk" else pickle.loads(saved)
    new = Doc(english.vocab).from_bytes(eco(english(QUERY)).to_bytes())
    old = Doc(english.vocab).from_bytes(stored)
    assert_array_equal(new._.eco_vector, en.phrase_vector(QUERY))
    assert_array_equal(old._.eco_vector, load_vectors("en-v1").phrase_vector(QUERY))
    for doc in (new, old):
        assert doc._.eco_most_similar(3, include="phrases") == NEIGHBOURS


def test_an_old_doc_keeps_its_model_beside_a_new_one(en, english, component):
    eco = component().load("en")
    [old] = DocBin().from_disk(FROZEN / "docs.spacy").get_docs(english.vocab)
    assert_allclose(old[1:3]._.eco_vector, OLD["killer shark"], atol=1e-6)
    with pytest.raises(ValueError, match="different ECO models"):
        old._.eco_similarity(eco(english("whale")))
    assert_array_equal(eco(old)[1:3]._.eco_vector, en.phrase_vector("killer shark"))
