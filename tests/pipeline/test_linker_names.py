"""Short names, plurals, and the ordinary words that are spelt like proper names."""

import pytest
import spacy
from spacy.tokens import Doc

from gensim_eco import EcoMatcher
from spacy_eco import EcoLinker

TERMS = {
    "python": "Python (computer programming)",
    "aws": "Amazon Web Services (AWS)",
    "planet": "Mercury (planet)",
    "element": "Mercury (element)",
    "t1": "Diabetes (type 1)",
    "film": "Titanic (1997 film)",
    "apple": "Apple Inc.",
    "boeing": "The Boeing Company",
    "jpm": "JPMorgan Chase & Co.",
    "buy": "Best Buy Co., Inc.",
    "next": "Next plc",
    "wine": "Wine (software)",
    "insurer": "insurance company",
    **{name.lower(): name for name in ["Excel", "Spark", "SQL", "Leadership", "Cough", "API"]},
    **{name: name for name in ["box", "allergy", "mouse"]},
}


@pytest.fixture(scope="module")
def matcher():
    return EcoMatcher(TERMS)


@pytest.fixture(scope="module")
def linker(english, matcher):
    return EcoLinker(english).load(matcher)


def ids(doc):
    return " ".join(span.kb_id_ for span in doc.spans["eco_terms"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We run Python on AWS, or Amazon Web Services.", "python aws aws"),
        ("Apple's chief met Boeing, JPMorgan Chase and Best Buy.", "apple boeing jpm buy"),
        ("Titanic is long.", "film"),
        ("Diabetes needs insurance.", ""),
        ("Mercury orbits the Sun, as the planets do.", "planet"),
        ("Mercury is a chemical element.", "element"),
        ("So much for Mercury.", ""),
        ("boxes, allergies, mice and APIs", "box allergy mouse api"),
    ],
)
def test_short_names_and_plurals(english, linker, text, expected):
    assert ids(linker(english(text))) == expected


def test_a_short_name_scores_below_a_name(english, small_wv):
    linker = EcoLinker(english).load(["Apple Inc.", "apple"], small_wv)
    doc = linker(english("An apple from Apple, or Apple Inc."))
    spans = doc.spans["eco_terms"]
    assert [(span.kb_id_, span._.eco_score) for span in spans] == [("1", 1), ("0", 0.9), ("0", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("excel at work and spark ideas", ""),
        ("I know SQL and excel at my job.", "sql"),
        ("They excel and spark a debate.", ""),
        ("Excel at work. Spark a debate.", ""),
        ("A python ate an apple, two apples and an apple pie. Sparks flew.", ""),
        ("It is the best buy.", ""),
        ("They cough.", ""),
        ("Next week we pay. Next steps: none. Next, call Bob.", ""),
        ("Next hundred orders ship free.", ""),
        ("Next cut its forecast.", "next"),
        ("Next has closed a shop. Next raised prices. Next's rivals follow.", "next next next"),
        ("Next, Boeing and Apple grew, and we bought from Next.", "next boeing apple next"),
        ("A glass of wine, as Wine starts.", "wine"),
        ("Excel is slow, so we moved to Spark.", "excel spark"),
        ("skills: sql, excel and spark", "sql excel spark"),
        ("python/spark", "python spark"),
        ("Tools: excel", "excel"),
        ("a python developer, fluent in excel", "python excel"),
        ("Strong leadership, a cough, and boeing.", "leadership cough boeing"),
    ],
)
def test_ordinary_words_are_no_proper_names(english, linker, text, expected):
    assert ids(linker(english(text))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Babies/NOUN cough/VERB", ""),
        ("Tyson/PROPN boxes/VERB", ""),
        ("Spark/VERB joy/NOUN", ""),
        ("Spark/VERB scales/VERB", "spark"),
        ("Ann/PROPN likes/VERB python/PROPN", "python"),
        ("Ann/PROPN likes/VERB python/NOUN", ""),
    ],
)
def test_tags_count(english, linker, text, expected):
    words, tags = zip(*(pair.split("/") for pair in text.split()), strict=True)
    assert ids(linker(Doc(english.vocab, list(words), pos=list(tags)))) == expected


def test_with_a_trained_pipeline(matcher):
    pytest.importorskip("en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("eco_linker", before="parser").load(matcher)
    doc = nlp("I excel at work and spark ideas. My skills are Python;SQL;Spark.")
    assert ids(doc) == "python sql spark"
    assert len(list(doc.sents)) == 2 and len(doc.tensor) == len(doc)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [(["Apple", "Banana", "Tomato"], "0"), (["Apple", "Microsoft", "Marketing"], "")],
)
def test_the_list_shows_whether_it_means_things(english, small_wv, terms, expected):
    linker = EcoLinker(english).load(terms, small_wv)
    assert ids(linker(english("She ate an apple."))) == expected


@pytest.mark.parametrize(("match_case", "expected"), [(True, "box"), (False, "excel cough box")])
def test_match_case(english, matcher, match_case, expected):
    linker = EcoLinker(english, match_case=match_case).load(matcher)
    assert ids(linker(english("We excel despite a cough in the Box."))) == expected


@pytest.mark.parametrize(("entries", "expected"), [(20, "any any any"), (200, "any any")])
def test_the_word_for_what_a_large_list_holds(english, small_wv, entries, expected):
    terms = {f"D{number}": f"K{number} disease" for number in range(entries)} | {"any": "disease"}
    doc = english("Disease is bad. It is a disease, and the disease is rare.")
    assert ids(EcoLinker(english).load(terms, small_wv)(doc)) == expected
    assert ids(EcoLinker(english, threshold=0.4).load(terms, small_wv)(doc)) == "any any any"


def test_a_shared_name_goes_to_the_entry_that_it_heads(english, small_wv):
    terms = {"rare": ["cleft palate with deafness", "cleft palate"], "plain": "cleft palate"}
    assert ids(EcoLinker(english).load(terms, small_wv)(english("a cleft palate"))) == "plain"


def test_a_dictionarys_synonyms(english):
    linker = EcoLinker(english).load(["myocardial infarction", "high blood pressure", "box"])
    doc = linker(
        english("Hypertension led to two heart attacks in a corner, in the heart. Attack!")
    )
    assert ids(doc) == "1 0"
