"""A word that is no key tries its other spellings, in new models and in stored ones."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from gensim.models.phrases import Phrases

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors

FORMAT_1 = Path(__file__).parent.parent / "frozen" / "vectors-1"
CASED = ["The", "the", "of", ".", ","]


def nfd(text):
    return unicodedata.normalize("NFD", text)


def trained(sentences):
    return EcoWord2Vec(sentences, vector_size=24, min_count=1, epochs=1, workers=1).wv


def check_reaches(wv, query, key):
    assert query not in wv
    for phrase in (query, [query]):
        assert wv.tokenize(phrase) == [key] and wv.coverage(phrase) == 1
        np.testing.assert_array_equal(wv.phrase_vector(phrase), wv[key])
    assert wv.tokenize(f"the {query} the") == ["the", key, "the"]


SPELLINGS = [
    ("ﬁre", "fire"),
    ("fire", "ﬁre"),
    ("ｗａｒ", "war"),
    ("govern\u00adment", "government"),
    ("govern\u200bment", "government"),
    ("Nestlé", "Nestle"),
    ("Nestle", "Nestlé"),
    ("Lodz", "Łódź"),
    ("I.B.M.", "IBM"),
    ("IBM", "I.B.M."),
    ("café", nfd("café")),
    (nfd("café"), "café"),
    ("한국", nfd("한국")),
    ("LINCOLN", "Lincoln"),
    ("lincoln", "Lincoln"),
    ("STRASSE", "Straße"),
]


@pytest.mark.parametrize(("query", "key"), SPELLINGS)
def test_a_word_reaches_the_key_that_spells_it_another_way(query, key):
    check_reaches(trained([[*CASED, key]]), query, key)
    check_reaches(trained([["the", "of", ".", key.lower()]]), query.upper(), key.lower())


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_an_exact_key_wins_over_a_commoner_spelling(spellings):
    for rare, common in (spellings, spellings[::-1]):
        wv = trained([[*CASED, common, common, rare]])
        for key in (rare, common):
            assert wv.tokenize(key) == wv.tokenize([key]) == [key]
            assert wv.tokenize(f"the {key}, of") == ["the", key, ",", "of"]
            np.testing.assert_array_equal(wv.phrase_vector(key), wv[key])


@pytest.mark.parametrize(
    ("query", "key"),
    [("RÉSUMÉ", "résumé"), ("RESUME", "resume"), (nfd("résumé"), "résumé"), ("ｒesume", "resume")],
)
def test_of_several_spellings_the_nearest_wins(query, key):
    for words in (["résumé", "résumé", "resume"], ["resume", "resume", "résumé"]):
        check_reaches(trained([[*CASED, *words]]), query, key)


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("ｓｈａｒｋ", "shark"),
        ("kil\u00adler", "killer"),
        ("kil\u200bler", "killer"),
        ("Cafe", "café"),
        ("kíller", "killer"),
        ("I.S.", "is"),
    ],
)
def test_a_model_of_format_1_tries_them_too(query, key):
    check_reaches(load_vectors(FORMAT_1 / "int8"), query, key)
    check_reaches(EcoKeyedVectors.load(FORMAT_1 / "vectors.pickle"), query, key)


def test_words_reach_the_key_that_gensims_phrases_made_of_them(lee_sentences):
    sentences = [[word for word in sentence if word.isalpha()] for sentence in lee_sentences]
    joined = list(Phrases(sentences).freeze()[sentences])
    wv = trained(joined)
    assert "new" in wv
    for phrase in ("new york", "New York", ["new", "york"], "new_york"):
        np.testing.assert_array_equal(wv.phrase_vector(phrase), wv["new_york"])
    assert wv.tokenize("fires near New York today") == ["fires", "near", "new_york", "today"]
    assert wv.tokenize("york new") == ["york", "new"]
    # Two words that a tokenizer may have cut from one, as in "can not" and "we ve", are joined.
    missed = [
        own for words, own in zip(sentences, joined, strict=True) if wv.tokenize(words) != own
    ]
    assert all(re.search(r"\bcan not\b|_ve\b", " ".join(own)) for own in missed)


def test_a_model_of_format_1_reaches_joined_keys_too():
    wv = EcoKeyedVectors.load(FORMAT_1 / "vectors.pickle")
    wv["killer_shark"] = np.ones(wv.vector_size)
    assert wv.tokenize("the Killer shark is") == ["the", "killer_shark", "is"]
