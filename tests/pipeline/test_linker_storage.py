"""Saving the linker and its Docs, beyond what test_pipeline_survival asks of every pipe."""

import json
import pickle
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_eco import EcoLinker, SiameseEncoder

FROZEN = Path(__file__).parents[1] / "frozen" / "linker"
TERMS = {"K": "killer shark", 7: ["Shark Killer", "whale"]}
TEXT = "A killer shark met the shark killer."
EXPECTED = [("killer shark", "K", 1), ("shark killer", "7", 0.99)]


class Vowels:
    def encode(self, phrases):
        return [[phrase.count(vowel) for vowel in "aeiou"] for phrase in phrases]


def links(doc):
    return [(span.text, span.kb_id_, span._.eco_score) for span in doc.spans["eco_terms"]]


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))


@pytest.mark.parametrize(
    "restore",
    [
        Doc.copy,
        through_docbin,
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc.from_docs([Doc(doc.vocab, ["Before", "it"]), doc]),
    ],
)
def test_a_doc_keeps_its_ids_and_scores(english, small_wv, restore):
    assert links(restore(EcoLinker(english).load(TERMS, small_wv)(english(TEXT)))) == EXPECTED


def test_a_siamese_model_is_saved_too(english, fit, small_wv, tmp_path):
    encoder = fit(epochs=1)
    encoder.export(tmp_path / "source")
    linker = EcoLinker(english).load(TERMS, tmp_path / "source")
    linker.to_disk(tmp_path / "saved")
    for restored in (
        EcoLinker(english).from_disk(tmp_path / "saved"),
        EcoLinker(english).from_bytes(linker.to_bytes()),
        pickle.loads(pickle.dumps(linker)),
    ):
        assert isinstance(restored.matcher.model, SiameseEncoder)
        assert restored.matcher.model.fingerprint == encoder.fingerprint
        assert links(restored(english(TEXT))) == EXPECTED
    linker.load(TERMS, small_wv).to_disk(tmp_path / "saved")
    assert linker.from_disk(tmp_path / "saved").matcher.model.fingerprint == small_wv.fingerprint


def test_another_encoder_only_pickles(english, tmp_path):
    linker = EcoLinker(english).load(TERMS, Vowels())
    assert links(pickle.loads(pickle.dumps(linker))(english(TEXT))) == EXPECTED
    with pytest.raises(TypeError, match="can't save a Vowels"):
        linker.to_disk(tmp_path)
    assert not any(tmp_path.iterdir())


def test_terms_in_the_config(small_wv, tmp_path):
    small_wv.export(tmp_path)
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("eco_linker")
    settings = {"terms": {"K": "killer shark", "7": ["Shark Killer"]}, "model": str(tmp_path)}
    nlp.config["initialize"]["components"]["eco_linker"] = settings
    nlp.initialize()
    assert linker.matcher.model.fingerprint == small_wv.fingerprint
    assert links(nlp(TEXT)) == EXPECTED


@pytest.mark.parametrize(
    "restore",
    [
        lambda linker: linker.from_disk(FROZEN / "folder"),
        lambda linker: linker.from_bytes((FROZEN / "component.bin").read_bytes()),
        lambda _: pickle.loads((FROZEN / "component.pickle").read_bytes()),
    ],
)
def test_a_frozen_linker_still_opens(english, restore):
    assert links(restore(EcoLinker(english))(english(TEXT))) == EXPECTED
    assert links(Doc(Vocab()).from_disk(FROZEN / "doc.bin")) == EXPECTED


def configured(terms):
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_linker")
    heading = "[initialize.components]\n"
    section = f"{heading}\n[initialize.components.eco_linker]\nterms = {json.dumps(terms)}\n"
    config = spacy.util.load_config_from_str(nlp.config.to_str().replace(heading, section))
    return spacy.util.load_model_from_config(config, auto_fill=True)


def test_ids_with_a_colon_need_a_file(tmp_path):
    terms = {"MESH:D1": "aspirin", "HP:2": ["uremia"]}
    with pytest.raises(ValueError, match=r"cut an id .* 'MESH' and 'D1'.*srsly.read_json.v1"):
        configured(terms).initialize()

    path = tmp_path / "terms.json"
    path.write_text(json.dumps(terms))
    nlp = configured({"@readers": "srsly.read_json.v1", "path": str(path)})
    nlp.initialize()
    assert nlp.get_pipe("eco_linker").matcher.ids == list(terms)
