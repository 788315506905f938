import logging
import subprocess
import sys

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal

from gensim_eco import PhraseIndex, load_vectors

NAME = "eco_phrase_vectors"


def test_one_line_needs_no_import_and_other_pipelines_import_nothing_heavy():
    script = """
import sys, spacy
before = set(sys.modules)
spacy.blank("xx")
new = {name.split(".")[0] for name in set(sys.modules) - before}
assert "spacy_eco" in new
assert not new & {"gensim", "gensim_eco", "scipy", "safetensors", "matplotlib"}, new
assert not spacy.tokens.Span.has_extension("eco_vector")
nlp = spacy.blank("en")
nlp.add_pipe("eco_phrase_vectors")
print(*nlp("the killer shark")[1:]._.eco_vector.tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "bundled English model" in done.stderr
    expected = load_vectors("en").phrase_vector("killer shark")
    assert_array_equal(np.array(done.stdout.split(), dtype="float32"), expected)


def test_bundled_model_is_announced_once(pipeline, caplog):
    with caplog.at_level(logging.INFO, "spacy_eco"):
        docs = list(pipeline().pipe(["a killer shark", "a shark killer"]))
    assert caplog.text.count("bundled English model") == 1
    first, second = (doc[1:]._.eco_vector for doc in docs)
    assert_array_equal(first, load_vectors("en").phrase_vector("killer shark"))
    assert not np.allclose(first, second)


def test_a_chosen_model_is_not_announced(pipeline, small_wv, caplog):
    with caplog.at_level(logging.INFO, "spacy_eco"):
        pipeline("en")("shark")
        pipeline(small_wv)("shark")
    assert "bundled" not in caplog.text


def test_another_language_is_told_how_to_train(small_wv):
    nlp = spacy.blank("sv")
    component = nlp.add_pipe(NAME, name="eco")
    for use in (lambda: nlp("en haj"), nlp.to_bytes):
        with pytest.raises(ValueError, match=r"train_model.*lang='sv'.*'eco'"):
            use()
    component.load(small_wv)
    assert_array_equal(nlp("minister")._.eco_vector, small_wv.phrase_vector("minister"))


def test_a_model_of_another_language_warns(pipeline, train):
    wv = train(seed=3).wv
    wv.meta["lang"] = "de"
    with pytest.warns(UserWarning, match="trained for the language 'de'"):
        pipeline(wv)


@pytest.mark.parametrize("as_path", [str, lambda path: path])
def test_a_folder_brings_its_index(pipeline, small_wv, phrase_index, tmp_path, as_path):
    small_wv.export(tmp_path)
    assert pipeline(as_path(tmp_path)).get_pipe(NAME).index is None
    phrase_index.export(tmp_path / "index")
    doc = pipeline(as_path(tmp_path))("the minister")
    assert doc._.eco_most_similar(3) == phrase_index.most_similar("the minister", topn=3)
    assert pipeline(as_path(tmp_path), index=False).get_pipe(NAME).index is None


def test_an_index_can_lie_elsewhere(pipeline, small_wv, phrase_index, tmp_path):
    phrase_index.export(tmp_path)
    index = pipeline(small_wv, tmp_path).get_pipe(NAME).index
    assert index.fingerprint == phrase_index.fingerprint


def test_further_training_changes_no_pipeline(pipeline, train, lee_sentences):
    model = train(seed=4)
    index = PhraseIndex.build(model.wv, ["prime minister", "fire fighters"])
    before = model.wv.phrase_vector("the minister")
    nearest = index.most_similar("the minister")
    nlp = pipeline(model.wv, index)
    model.train(lee_sentences[:200], total_examples=200, epochs=1)
    assert not np.allclose(model.wv.phrase_vector("the minister"), before)
    assert_array_equal(nlp("the minister")._.eco_vector, before)
    assert nlp("the minister")._.eco_most_similar() == nearest


def test_later_settings_change_no_pipeline(pipeline, train):
    wv = train(seed=6).wv.snapshot()
    before, nlp = wv.phrase_vector("the minister"), pipeline(wv)
    wv.composition = "mean"
    assert_array_equal(nlp("the minister")._.eco_vector, before)
    mean = pipeline(wv)("the minister")._.eco_vector
    assert_allclose(mean, (wv["the"] + wv["minister"]) / 2, atol=1e-6)


def test_a_failed_load_keeps_the_model(nlp, small_wv, other_wv, phrase_index, train, tmp_path):
    load = nlp.get_pipe(NAME).load
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent")
    with pytest.raises(TypeError, match="Give the `wv`"):
        load(train(seed=5))
    with pytest.raises(TypeError, match="Give a PhraseIndex"):
        load(other_wv, ["prime minister"])
    with pytest.raises(ValueError, match="encoder"):
        load(other_wv, phrase_index)
    assert_array_equal(nlp("police")._.eco_vector, small_wv.phrase_vector("police"))


def test_initialize_without_a_path_keeps_the_model(nlp, small_wv):
    nlp.initialize()
    assert_array_equal(nlp("police")._.eco_vector, small_wv.phrase_vector("police"))


def test_running_the_component_encodes_nothing(nlp, small_wv, monkeypatch):
    for method in ("encode", "phrase_vector"):
        monkeypatch.setattr(type(small_wv), method, lambda *_: pytest.fail("encoded"))
    assert len(nlp("the prime minister").user_data) == 1


def test_vocab_vectors_are_left_alone(small_wv):
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("police", np.array([1, 2, 3], dtype="float32"))
    before = nlp.vocab.vectors.to_bytes()
    nlp.add_pipe(NAME).load(small_wv)
    doc = nlp("police")
    assert_array_equal(doc._.eco_vector, small_wv.phrase_vector("police"))
    assert doc[:].vector.tolist() == [1, 2, 3]
    assert nlp.vocab.vectors.to_bytes() == before


def test_with_en_core_web_sm(small_wv):
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs en_core_web_sm: python -m spacy download en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    text = "The prime minister visited Sydney with the security forces."
    plain = nlp(text)
    nlp.add_pipe(NAME).load(small_wv)
    doc = nlp(text)
    chunks = ["The prime minister", "Sydney", "the security forces"]
    assert [chunk.text for chunk in doc._.eco_chunks] == chunks
    assert_array_equal(doc._.eco_chunk_vectors, small_wv.encode(chunks))
    assert_array_equal(doc._.eco_span_vectors(doc.ents), small_wv.encode(["sydney"]))
    assert doc.to_json() == plain.to_json()
