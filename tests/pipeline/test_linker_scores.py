"""Evaluating a pipeline with a linker."""

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

WORDS = ["aspirin", ";", "insulin", "and", "heparin", "or", "warfarin"]
# Of the three links one is right, and one has another id. The reference has two more terms.
GOLD = [(0, 1, "A"), (2, 3, "X"), (3, 4, "Y"), (6, 7, "W")]


@pytest.fixture
def nlp(small_wv):
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("eco_linker", config={"label": "DRUG", "annotate_ents": True})
    linker.load({"A": "aspirin", "I": "insulin", "H": "heparin"}, small_wv)
    return nlp


def reference(nlp, gold, as_entities=False):
    doc = Doc(nlp.vocab, WORDS, spaces=[False, False, True, True, True, True, False])
    spans = [Span(doc, start, end, "DRUG", kb_id=key) for start, end, key in gold]
    if as_entities:
        doc.ents = spans
    else:
        doc.spans["eco_terms"] = spans
    return doc


def scores(nlp, doc):
    found = nlp.evaluate([Example(nlp.make_doc(doc.text), doc)])
    return [found[f"spans_eco_terms_{name}"] for name in "prf"]


def test_labels(nlp):
    assert nlp.pipe_labels == {"eco_linker": ["DRUG"]}


@pytest.mark.parametrize("as_entities", [False, True])
def test_a_link_needs_its_bounds_and_its_id(nlp, as_entities):
    assert scores(nlp, reference(nlp, GOLD, as_entities)) == pytest.approx([1 / 3, 1 / 4, 2 / 7])


def test_a_reference_without_ids_judges_the_bounds(nlp):
    doc = reference(nlp, [(start, end, "") for start, end, _ in GOLD])
    assert scores(nlp, doc) == pytest.approx([2 / 3, 2 / 4, 4 / 7])


def test_a_reference_without_spans_gives_no_score(nlp):
    assert scores(nlp, Doc(nlp.vocab, WORDS)) == [None] * 3


def test_spacy_evaluate(nlp, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    DocBin(docs=[reference(nlp, GOLD, as_entities=True)]).to_disk(tmp_path / "gold.spacy")
    found = evaluate(str(tmp_path / "pipeline"), tmp_path / "gold.spacy", spans_key="eco_terms")
    assert [found["spans_eco_terms_f"], found["ents_f"]] == pytest.approx([2 / 7, 4 / 7])
