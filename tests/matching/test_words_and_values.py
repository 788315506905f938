"""Cutting names into words, and reading their numbers and units."""

import pytest

from gensim_eco.matching.lexicon import regular_singular
from gensim_eco.matching.reading import read
from gensim_eco.matching.scorer import bundled_scorer
from gensim_eco.matching.values import value_of
from gensim_eco.matching.words import split, split_with_commas


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’Oréal S.A.", "loreal sa"),
        ("Aspirin 2.5mg [oral]", "aspirin 2.5 mg ( oral )"),
        ("ＳＴＲＡßE 1,000th-42nd", "strasse 1000 42"),
        ("soft\xadware™", "software"),
        ("AT&T, Łódź", "at and t lodz"),
        ("東京 हिन्दी", "東 京 हिन्दी"),
        ("ｶﾞｽの会社", "ガス の 会 社"),
        ("0,125 1,250 12,5 1234,567 1,234,567 1.234,5", "0.125 1250 12.5 1234.567 1234567 1234.5"),
        ('10² ,5 "Route 66"', "10 2 0.5 route 66"),
        ("pre- and post- x=-5", "pre and post x ⊖ 5"),
        ("1,2,3", "1 2 3"),
        ("1½ 1-3/4 24/7 1/2/2020 a/b", "1 1/2 1 3/4 24 7 1 2 2020 a b"),
        ("Black+Decker C++ C# #5", "black and decker c + + c # 5"),
    ],
)
def test_words(text, words):
    assert split(text) == words.split()


def values_of(text):
    return [word.value for word in read(split_with_commas(text)).words]


@pytest.mark.parametrize(
    "spellings",
    [
        ["2", "02", "2.0", "ii", "two", "second", "2nd"],
        ["44", "XLIV", "forty-four", "Forty Fourth"],
        ["105", "one hundred and five"],
        ["1994", "MCMXCIV", "1,994"],
        ["1.5", "1,5", "1 1/2", "1½", "one and a half", "one point five"],
        ["0.75", "¾", "3/4", "three quarters", ".75"],
        ["5000000", "5 million", "five million"],
    ],
)
def test_one_number_has_one_value(spellings):
    [values] = {tuple(values_of(text)) for text in spellings}
    assert len(values) == 1 and values[0]


def test_other_numbers_have_other_values():
    words = ["2", "20", "0.2", "0.02", "2.0.0", "0", "xxxi", "xxxii", "fifteenth", "fiftieth"]
    assert len({value_of(word) for word in [*words, "9" * 50, "9" * 51]} - {0}) == 12


def test_a_fraction_over_zero_is_no_number_and_no_error():
    assert len(values_of("2 1\u20440")) == 2


@pytest.mark.parametrize("word", ["mix", "civil", "md", "o", "seconds", "tax", "di"])
def test_a_word_that_only_looks_like_a_number_has_none(word):
    assert value_of(word) == 0


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("0.5 g", "500 milligrams", True),
        ("1 ft", "12 inches", True),
        ("2 lbs", "32oz", True),
        ("1 l", "100 cl", True),
        ("5 mg", "5 mcg", False),
        ("5 ml", "5 mg", False),
    ],
)
def test_amounts(first, second, same):
    amounts = [read(split_with_commas(text)).amounts for text in (first, second)]
    assert len(amounts[0]) == 1 and (amounts[0] == amounts[1]) == same


def test_singulars():
    lexicon = bundled_scorer().lexicon
    plurals = "boxes cities movies mice diagnoses headaches viruses news glass zorblats"
    singulars = "box city movie mouse diagnosis headache virus news glass zorblat"
    assert [lexicon.singular(word) for word in plurals.split()] == singulars.split()
    assert regular_singular("gas") == "gas"


@pytest.mark.parametrize(
    ("name", "core"),
    [
        ("Samsung Electronics Co., Ltd.", "samsung electronics"),
        ("Goldman Sachs & Co. LLC", "goldman sachs"),
        ("Kowal Sp. z o.o.", "kowal"),
        ("OOO Romashka", "romashka"),
        ("Limited Brands", "limited brands"),
        ("Company", "company"),
        ("iPhone SE", "iphone se"),
    ],
)
def test_legal_forms(name, core):
    assert bundled_scorer().lexicon.without_legal_form(split(name)) == core.split()
