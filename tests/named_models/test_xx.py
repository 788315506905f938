"""The multilingual model, as its users meet it."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
import spacy
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from gensim_eco import EcoMatcher, EcoVectorizer, EcoWord2Vec, distill, load_vectors, match_tables
from gensim_eco.named_models import english_fingerprint
from recipes.xx import licence
from spacy_eco import SiameseEncoder
from spacy_eco.pipeline import phrase_model
from spacy_eco.pipeline.languages import LANGUAGES_OF_XX

ENGLISH = ["apple juice", "black cat", "railway station", "winter boots", "dentist", "tax law"]
TRANSLATIONS = {
    "de": ["Apfelsaft", "schwarze Katze", "Bahnhof", "Winterstiefel", "Zahnarzt", "Steuerrecht"],
    "fr": ["jus de pomme", "chat noir", "gare", "bottes d'hiver", "dentiste", "droit fiscal"],
    "es": ["zumo de manzana", "gato negro", "estación de tren", "botas de invierno", "dentista"],
    "it": ["succo di mela", "gatto nero", "stazione ferroviaria", "stivali invernali"],
    "pt": ["suco de maçã", "gato preto", "estação de trem", "botas de inverno"],
    "nl": ["appelsap", "zwarte kat", "treinstation", "winterlaarzen", "tandarts", "belastingrecht"],
    "pl": ["sok jabłkowy", "czarny kot", "dworzec kolejowy", "buty zimowe", "dentysta"],
    "ru": ["яблочный сок", "чёрная кошка", "вокзал", "зимние сапоги", "стоматолог"],
}


def nearest(wv, phrases, names):
    return [max(names, key=lambda name: wv.phrase_similarity(phrase, name)) for phrase in phrases]


@pytest.mark.parametrize("lang", LANGUAGES_OF_XX)
def test_each_language_finds_its_english(xx, lang):
    phrases = TRANSLATIONS[lang]
    assert nearest(xx, phrases, ENGLISH) == ENGLISH[: len(phrases)]


@pytest.mark.parametrize(
    ("phrase", "english"),
    [
        ("Kirschbaumholztisch", "cherry wood table"),
        ("fietsenstallingbeheerder", "bicycle parking manager"),
        ("гитарами", "guitar"),
        ("lodówkach", "refrigerator"),
        ("L’EAU", "water"),
        ("dell'acqua", "water"),
        ("Германию", "Germany"),
        ("aujourd'hui", "today"),
        ("zolty", "yellow"),
        ("Kaese", "cheese"),
        ("pommes de terre", "potatoes"),
    ],
)
def test_compounds_forms_elisions_capitals_and_missing_accents(xx, phrase, english):
    assert xx.phrase_similarity(phrase, english) > 0.5


def test_each_language_has_its_own_head(xx):
    pairs = [
        ("Gartenblume", "garden flower"),
        ("bloementuin", "flower garden"),
        ("bouteille de vin", "wine bottle"),
        ("carrera de caballos", "horse race"),
        ("caixa de papel", "paper box"),
        ("бутылка вина", "wine bottle"),
    ]
    for phrase, english in pairs:
        reverse = english.split()[::-1]
        assert xx.phrase_similarity(phrase, english) > xx.phrase_similarity(phrase, reverse), phrase


def test_the_package_is_the_one_that_the_list_describes(xx, xx_folder):
    assert xx.meta == licence.about(english_fingerprint())
    assert xx.meta["languages"] == ["en", *LANGUAGES_OF_XX]
    assert (xx_folder / "LICENSE.txt").read_text("utf-8") == licence.licence_text()
    assert sum(file.stat().st_size for file in xx_folder.glob("*.*")) <= 70e6


def test_a_pipeline_in_one_of_its_languages_uses_it(install_xx, xx, caplog):
    nlp = spacy.blank("fr")
    nlp.add_pipe("eco_phrase_vectors")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        nlp.add_pipe("eco_linker").load({"W": "water", "A": "apple juice"})
        doc = nlp("Il boit de l'eau et du jus de pomme.")
    assert "uses the model xx" in caplog.text
    assert_array_equal(doc._.eco_vector, xx.phrase_vector(doc.text))
    assert {span.kb_id_ for span in doc.spans["eco_terms"]} == {"W", "A"}

    # As in the parent of `n_process`, which never ran the component.
    stored = doc.to_bytes()
    del nlp, doc
    phrase_model.installed_model.cache_clear()
    phrase_model.MODELS._live.clear()
    doc = spacy.tokens.Doc(spacy.blank("fr").vocab).from_bytes(stored)
    assert_array_equal(doc._.eco_vector, xx.phrase_vector(doc.text))


def test_a_pipeline_in_another_language_is_warned(xx):
    with pytest.warns(UserWarning, match="for the languages 'en', 'de'.* is for 'fi'"):
        spacy.blank("fi").add_pipe("eco_phrase_vectors").load(xx)


def test_without_the_package_each_says_how_to_install_it(refused):
    nlp = spacy.blank("de")
    nlp.add_pipe("eco_phrase_vectors")
    with pytest.raises(ValueError, match=r"pip install .*models/xx"):
        nlp("ein Hai")
    with pytest.warns(UserWarning, match=r"pip install .*models/xx"):
        spacy.blank("de").add_pipe("eco_linker").load(["Hai"])
    assert "models/xx" in refused("similar", "xx", "Hai")


def test_info_lists_the_installed_models(install_xx, run):
    _, out, err = run("info")
    assert [line.split()[0] for line in out.splitlines()] == ["en", "en-v1", "xx"]
    assert "en de fr" in out and "en-v2 is not installed" in err
    assert json.loads(run("info", "--json").out)["xx"]["languages"][-1] == "ru"
    assert json.loads(run("info", "xx", "--json").out)["dtype"] == "int4"


def test_the_matcher_gives_countries_their_english_names(xx):
    countries = ["Poland", "Austria", "Germany", "Australia", "Portugal", "Algeria", "Netherlands"]
    queries = ["Польша", "Österreich", "Allemagne", "Paesi Bassi", "Gartenschlauch"]
    found = EcoMatcher(countries, xx).match(queries)
    assert [[match.id for match in matches] for matches in found] == [[0], [1], [2], [6], []]


def test_a_translation_matches_among_many_siblings_and_a_lone_sibling_does_not(xx):
    europe = (
        "Austria Belgium Bulgaria Croatia Cyprus Denmark Estonia Finland France Germany Greece "
        "Hungary Ireland Italy Latvia Lithuania Malta Poland Portugal Romania Slovakia Slovenia "
        "Spain Sweden Switzerland Norway Australia"
    )
    found = EcoMatcher(europe.split(), xx).match(["Österreich", "Allemagne", "Węgry", "Suiza"])
    assert [match.name for [match] in found] == ["Austria", "Germany", "Hungary", "Switzerland"]

    matcher = EcoMatcher(["apple juice", "olive oil", "room 5"], xx)
    assert matcher.match(["Orangensaft", "Motoröl", "Zimmer 6"]) == [[], [], []]


def test_a_lone_sibling_does_not_match_in_a_table_either(xx):
    left = pd.DataFrame({"name": ["Apfelsaft", "Orangensaft"], "country": "DE"})
    right = pd.DataFrame({"name": ["apple juice", "olive oil"], "country": "DE"})
    matched = match_tables(left, right, ["name", "country"], model=xx)
    assert matched["match"].fillna("").tolist() == ["apple juice", ""]


def test_a_classifier_that_was_fitted_on_english_works_on_the_others(xx):
    foods = ["fresh bread", "cheese", "tomato soup", "grilled fish"]
    tools = ["a hammer", "screwdriver", "electric drill", "a hand saw"]
    model = make_pipeline(EcoVectorizer(xx), LogisticRegression())
    model.fit(foods + tools, ["food"] * 4 + ["tool"] * 4)
    others = ["Kartoffelsalat", "пирог с яблоками", "poulet rôti", "Schraubenschlüssel", "młotek"]
    assert model.predict(others).tolist() == ["food"] * 3 + ["tool"] * 2


def test_adapting_keeps_its_languages_and_stand_ins(xx):
    sentences = [
        f"die zorblax {verb} {thing}".split()
        for verb in ("spielt", "kauft", "repariert", "hört")
        for thing in ("gitarren", "geigen", "trompeten", "klaviere")
    ] * 10
    adapted = distill(EcoWord2Vec(sentences, vector_size=32).wv, xx, sentences)
    assert "zorblax" in adapted and adapted.meta["languages"] == xx.meta["languages"]
    assert adapted.phrase_similarity("trompeten", "trumpet") > 0.5
    assert adapted.find_stand_ins("гитарами") == xx.find_stand_ins("гитарами") != []


def test_the_siamese_network_takes_it(xx):
    pairs = list(zip(TRANSLATIONS["de"], TRANSLATIONS["fr"], strict=True))
    encoder = SiameseEncoder(xx, hidden=8).fit(pairs, epochs=1, early_stopping=False)
    cosines = encoder.encode(TRANSLATIONS["nl"]) @ encoder.encode(ENGLISH).T
    assert_array_equal(cosines.argmax(axis=1), np.arange(len(ENGLISH)))


def test_a_copy_carries_its_credits(install_xx, tmp_path):
    load_vectors("xx").export(tmp_path)
    assert "simplemma" in (tmp_path / "LICENSE-vectors.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("lang", "text", "linked"),
    [
        ("de", "Wir liefern morgen frischen Apfelsaft.", ["Apfelsaft"]),
        ("en", "The old washing machine broke.", ["washing machine"]),
        ("fr", "Il a acheté une machine à laver hier.", ["machine à laver"]),
        ("de", "Der Zug kommt heute später an.", []),
        ("de", "Der Apfelsaft steht rechts.", ["Apfelsaft"]),
        ("de", "", []),
    ],
)
def test_the_linker_crosses_the_bounds_of_words(xx, lang, text, linked):
    nlp = spacy.blank(lang)
    nlp.add_pipe("eco_linker").load(["apple juice", "Waschmaschine", "Poland"], xx)
    doc = nlp(text)
    assert [span.text for span in doc.spans["eco_terms"]] == linked
