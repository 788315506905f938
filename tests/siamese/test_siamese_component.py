"""A Siamese encoder in `eco_phrase_vectors`."""

import gc
import json
import pickle
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_allclose
from spacy.tokens import Doc

from gensim_eco import PhraseIndex
from spacy_eco import SiameseEncoder

FROZEN = Path(__file__).parents[1] / "frozen" / "siamese-component"
NAME = "eco_phrase_vectors"
PHRASES = ["prime minister", "rural fire service", "security forces"]


def pipeline(model, index=None, **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe(NAME, config=config).load(model, index)
    return nlp


@pytest.mark.parametrize("architecture", ["residual", "paper_lstm", "paper_mlp"])
def test_every_attribute_answers_with_the_network(small_wv, pairs, architecture):
    encoder = SiameseEncoder(small_wv, architecture, hidden=4).fit(pairs, 1, learn_rate=0.02)
    index = PhraseIndex.build(encoder, PHRASES)
    doc = pipeline(encoder, index, override_vectors=True)("Police met fire fighters")
    span, expected = doc[2:], encoder.encode(["fire fighters", "police"])
    assert_allclose([span._.eco_vector, doc[0]._.eco_vector], expected, atol=1e-6)
    assert_allclose([span.vector, doc[0].vector], expected, atol=1e-6)
    assert_allclose(doc._.eco_span_vectors([span, doc[:1]]), expected, atol=1e-6)
    cosine = pytest.approx(encoder.phrase_similarity("fire fighters", "police"), abs=1e-6)
    assert span._.eco_similarity("police") == cosine and span.similarity(doc[0]) == cosine
    assert span._.eco_most_similar(3) == index.most_similar("fire fighters", 3)
    assert span._.eco_coverage == 1 and doc._.eco_span_vectors([]).shape == (0, encoder.vector_size)
    with pytest.raises(ValueError, match="different ECO models"):
        span.similarity(pipeline(small_wv)("police"))


def test_later_training_changes_no_pipeline(fit, pairs, small_wv, tmp_path):
    encoder = fit(seed=11)
    nlp, before = pipeline(encoder), encoder.phrase_vector("police")
    index = PhraseIndex.build(encoder, PHRASES)
    encoder.fit(pairs, 1).export(tmp_path)
    assert_allclose(nlp("police")._.eco_vector, before, atol=1e-6)
    for held in (nlp, pipeline(tmp_path)):
        with pytest.raises(ValueError, match="read-only"):
            held.get_pipe(NAME).wv.fit(pairs)
    for stale in (index, PhraseIndex.build(small_wv, PHRASES)):
        with pytest.raises(ValueError, match="another encoder"):
            pipeline(encoder, stale)


@pytest.mark.parametrize("way", ["disk", "bytes", "pickle", "processes"])
def test_it_survives_with_its_index_and_glossary(fit, way, tmp_path):
    encoder = fit(seed=12).add_glossary([("RFS", PHRASES[1])])
    encoder.export(tmp_path / "model")
    PhraseIndex.build(encoder, PHRASES).export(tmp_path / "model" / "index")
    nlp = pipeline(tmp_path / "model")
    if way == "processes":
        doc, _ = nlp.pipe(["RFS"] * 2, n_process=2, batch_size=1)
    else:
        nlp.to_disk(tmp_path / "nlp")
        blob, pickled = nlp.get_pipe(NAME).to_bytes(), pickle.dumps(nlp)
        del nlp
        gc.collect()  # or the live model would answer in the restored one's place
        if way == "bytes":
            (nlp := spacy.blank("xx")).add_pipe(NAME).from_bytes(blob)
        else:
            nlp = spacy.load(tmp_path / "nlp") if way == "disk" else pickle.loads(pickled)
        doc = nlp("RFS")
    assert_allclose(doc._.eco_vector, encoder.phrase_vector(PHRASES[1]), atol=1e-6)
    assert doc._.eco_most_similar(1, "phrases") == [(PHRASES[1], pytest.approx(1, abs=1e-5))]


@pytest.mark.parametrize("form", ["folder", "component.bin", "component.pickle"])
def test_a_frozen_component_still_answers_for_its_saved_doc(form):
    gc.collect()
    nlp, expected = spacy.blank("xx"), json.loads((FROZEN / "expected.json").read_text())
    component = nlp.add_pipe(NAME)
    if form == "folder":
        component.from_disk(FROZEN / form)
    elif form == "component.bin":
        component.from_bytes((FROZEN / form).read_bytes())
    else:
        component = pickle.loads((FROZEN / form).read_bytes())
    doc = Doc(nlp.vocab).from_disk(FROZEN / "doc.bin")
    assert (component.wv.seed, component.wv.fingerprint) == (3, expected["fingerprint"])
    assert_allclose([token._.eco_vector for token in doc], expected["vectors"], atol=1e-5)
    assert doc[0]._.eco_most_similar(1, "phrases")[0][0] == "killer shark"
