"""Terms inside tokens, and what splitting those leaves of a Doc."""

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span, SpanGroup

from gensim_eco import EcoMatcher
from spacy_eco import EcoLinker

TERMS = ["Python", "SQL", "Docker", "C", "C++", "C#", "R", "Node.js", "AT&T", "Black+Decker"]
TERMS += ["aspirin", "metformin", "kidney failure", "IL", "cm", "500"]


@pytest.fixture(scope="module")
def matcher(small_wv):
    return EcoMatcher({term: term for term in TERMS}, small_wv)


@pytest.fixture(scope="module")
def link(english, matcher):
    def link(doc, **settings):
        return EcoLinker(english, **settings).load(matcher)(english(doc))

    return link


def texts(spans):
    return [span.text for span in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Python;SQL;Docker", "Python SQL Docker"),
        ("Python|Rust|SQL•Docker", "Python SQL Docker"),
        ("C++/Python, C#/SQL, Node.js/R", "C++ Python C# SQL Node.js R"),
        ("HTML5,SQL and Python&Docker", "SQL Python Docker"),
        ("Python(3 years), C++-based", "Python C++"),
        ("aspirin[1], aspirin.12 and aspirin²", "aspirin aspirin aspirin"),
        ("aspirin+metformin", "aspirin metformin"),
        ("AT&T;Black+Decker", "AT&T Black+Decker"),
        ("R&D, IL-6, 3 cm², 1,500, C-suite, John C. Smith", ""),
        ("https://example.org/Python;SQL me@Docker.org github.com/me/SQL", ""),
        ("kidney;failure", ""),
    ],
)
def test_terms_between_signs(link, text, expected):
    doc = link(text)
    assert texts(doc.spans["eco_terms"]) == expected.split()
    assert [span.kb_id_ for span in doc.spans["eco_terms"]] == expected.split()
    assert doc.text == text


def test_only_tokens_with_a_term_are_split(link):
    doc = link("Rust;Ada in kidney failure;aspirin")
    assert texts(doc) == ["Rust;Ada", "in", "kidney", "failure", ";", "aspirin"]
    assert texts(doc.spans["eco_terms"]) == ["kidney failure", "aspirin"]


def test_the_tokens_can_be_kept(link):
    doc = link("Know Python;sql", split_tokens=False, annotate_ents=True)
    assert texts(doc) == ["Know", "Python;sql"]
    found = [(span.text, span.kb_id_, span._.eco_score) for span in doc.spans["eco_terms"]]
    assert found == [("Python;sql", "Python", 1), ("Python;sql", "SQL", 0.99)]
    assert [ent.kb_id_ for ent in doc.ents] == ["Python"]


def test_earlier_annotations_survive(english, link):
    doc = Doc(
        english.vocab,
        words=["Python;SQL", "helps", "Ann", ".", "Docker|R", "wins"],
        pos=["PROPN", "VERB", "PROPN", "PUNCT", "NOUN", "VERB"],
        lemmas=["python;sql", "help", "Ann", ".", "docker|r", "win"],
        heads=[1, 1, 1, 1, 5, 5],
        deps=["nsubj", "ROOT", "dobj", "punct", "nsubj", "ROOT"],
        ents=["B-SKILL", "O", "B-PERSON", "O", "O", "O"],
    )
    doc.tensor = np.arange(6, dtype=np.float32)[:, np.newaxis]
    spans = [Span(doc, 2, 5, "A", kb_id="k", span_id="i")]
    doc.spans["earlier"] = SpanGroup(doc, attrs={"scores": [1]}, spans=spans)
    link(doc)

    assert " ".join(texts(doc)) == "Python ; SQL helps Ann . Docker | R wins"
    assert " ".join(token.lemma_ for token in doc) == "Python ; SQL help Ann . Docker | R win"
    tags = "PROPN PUNCT PROPN VERB PROPN PUNCT NOUN PUNCT NOUN VERB"
    assert [token.pos_ for token in doc] == tags.split()
    assert [token.head.i for token in doc] == [3, 0, 0, 3, 3, 3, 9, 6, 6, 9]
    assert [token.dep_ for token in doc[:4]] == ["nsubj", "punct", "dep", "ROOT"]
    assert texts(doc.sents) == ["Python;SQL helps Ann .", "Docker|R wins"]
    assert texts(doc.ents) == ["Python;SQL", "Ann"]
    assert doc.tensor.ravel().tolist() == [0, 0, 0, 1, 2, 3, 4, 4, 4, 5]
    [span] = doc.spans["earlier"]
    assert (span.text, span.label_, span.kb_id_, span.id_) == ("Ann . Docker|R", "A", "k", "i")
    assert doc.spans["earlier"].attrs == {"scores": [1]}


def test_sentences_survive_without_a_parse(english, link):
    doc = link(Doc(english.vocab, ["Hi", "Python;SQL", "here", "Bye"], sent_starts=[1, 1, -1, 1]))
    assert texts(doc.sents) == ["Hi", "Python;SQL here", "Bye"]
    assert not doc.has_annotation("DEP") and not doc.has_annotation("POS")
    assert not link("Python;SQL here").has_annotation("SENT_START")


def test_a_second_linker_keeps_the_links_of_the_first(english, link, small_wv):
    first = EcoLinker(english, spans_key="first").load(["Oslo"], small_wv)
    doc = link(first(english("Python;SQL in Oslo")))
    assert [(span.text, span._.eco_score) for span in doc.spans["first"]] == [("Oslo", 1)]


def test_merging_after_the_linker_is_warned_of(matcher):
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_linker", config={"annotate_ents": True}).load(matcher)
    nlp.add_pipe("merge_entities")
    assert not nlp.analyze_pipes()["problems"]["merge_entities"]
    with pytest.warns(UserWarning, match="merge_entities changes the tokens after eco_linker"):
        doc = nlp("In kidney failure give no aspirin.")
    found = [(ent.text, ent._.eco_score) for ent in doc.ents]
    assert found == [("kidney failure", 1), ("aspirin", 1)]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*TERMS, "KF", "or", *' ;,/+&#-.:()[]"\n²1s'])))
def test_the_text_stays_and_spans_never_overlap(link, parts):
    text = "".join(parts)
    doc = link(text, annotate_ents=True)
    assert doc.text == text
    assert texts(doc.ents) == texts(doc.spans["eco_terms"])
    assert all(span._.eco_score >= 0.5 for span in doc.spans["eco_terms"])
