"""The short forms that a Doc defines."""

import pytest
import spacy

from gensim_eco import EcoMatcher
from spacy_eco.linking import terms

TERMS = {
    "uti": "urinary tract infection",
    "sbs": "short bowel syndrome",
    "tb": "tuberculosis",
    "t2": "type 2 diabetes",
    "mi": ["heart attack", "myocardial infarction"],
    "vhl": "von Hippel-Lindau disease",
    "ms": ["MS", "multiple sclerosis"],
    "valve": "mitral stenosis",
    "bpm": "beats per minute",
    "as": "arsenic",
    "ma": "mergers and acquisitions",
    "ibm": "International Business Machines",
    "fda": "US Food and Drug Administration",
    "ut": "University of Texas",
    "mgh": "Massachusetts General Hospital",
}


@pytest.fixture(scope="module")
def nlp(small_wv):
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_linker").load(EcoMatcher(TERMS, small_wv))
    return nlp


def links(doc):
    return [(span.text, span.kb_id_) for span in doc.spans["eco_terms"]]


@pytest.mark.parametrize(
    "definition",
    [
        "{} (UTI)",
        "{}(UTI)",
        "{}s (UTIs)",
        "{} (U.T.I.)",
        "{} [UTI]",
        "{} （UTI）",
        '{} ("UTI")',
        "{} ('UTI')",
        "{} (the “UTI”)",
        '{} (hereinafter referred to as "UTI")',
        "{} (UTI for short)",
        "{} (UTI; n = 3)",
        '"{}" (UTI)',
        "({}; UTI)",
        "{}, or UTI,",
        "{}, also known as UTI",
        "{} - UTI",
        "UTI ({})",
        "UTIs (i.e. {}s)",
        "UTI stands for {}",
        "UTI, short for {},",
        "UTI: {}",
        "UTI = {}",
        "UTI\t{}",
        "UTI, {};",
    ],
)
def test_ways_to_define(nlp, definition):
    doc = nlp(definition.format(TERMS["uti"]) + " is common. A UTI hurts.")
    assert [key for _, key in links(doc)] == ["uti"] * 3


@pytest.mark.parametrize(
    ("use", "linked"),
    [
        ("UTIs", "UTIs"),
        ("UTI's", "UTI"),
        ("U.T.I.", "U.T.I."),
        ("non-UTI", "UTI"),
        ("UTI[2]", "UTI"),
        ("UTI(s)", "UTI"),
        ("uti", None),
        ("UTIL", None),
        ("CAUTI", None),
    ],
)
def test_ways_to_use(nlp, use, linked):
    found = links(nlp(f"Urinary tract infection (UTI), and then {use} again"))
    assert found[2:] == ([(linked, "uti")] if linked else [])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("SBS (short bowel syndrome), SBS", "sbs sbs sbs"),
        ("tuberculosis, or TB, kills. TB", "tb tb tb"),
        ("type 2 diabetes (T2DM), T2DM", "t2 t2 t2"),
        ("heart attack (MI), MI", "mi mi mi"),
        ("beats per minute (bpm), 80 bpm", "bpm bpm bpm"),
        ("mergers and acquisitions (M&A), M&A", "ma ma ma"),
        ("International Business Machines Corp. (IBM), IBM", "ibm ibm ibm"),
        ("US Food and Drug Administration (FDA), FDA", "fda fda fda"),
        ("arsenic (As). As we know", "as as"),
        ("tuberculosis (tubes), tubes", "tb"),
        ("University of Texas (TX), TX", "ut"),
        ("Massachusetts General Hospital (MA), MA", "mgh"),
        ("MS, mitral stenosis", "ms valve"),
        ("mitral stenosis (MS), MS. Multiple sclerosis (MS), MS", "valve valve valve ms ms ms"),
        ("MS (mass spectrometry), MS", ""),
    ],
)
def test_what_a_short_form_means(nlp, text, ids):
    assert [key for _, key in links(nlp(text))] == ids.split()


def test_a_name_goes_on_beyond_a_short_form(nlp):
    doc = nlp("In von Hippel-Lindau (VHL) disease the VHL gene is hit. VHL disease is rare.")
    assert links(doc) == [("von Hippel-Lindau (VHL) disease", "vhl"), ("VHL disease", "vhl")]


def test_the_names_of_an_id_are_read_once(nlp, monkeypatch):
    nlp("mass spectrometry (MS)")
    monkeypatch.setattr(terms, "words_of", None)
    assert links(nlp("mean score (MS)")) == []
