"""`spacy-eco add-language`, with a made-up language whose words are English ones in reverse."""

import pytest

from gensim_eco import load_vectors
from gensim_eco.files.rows import RowOptions
from gensim_eco.files.translations import read_translations
from gensim_eco.teaching.new_language import with_language

NOUNS = "police minister fire government cricket hospital airport union storm attack".split()  # noqa: SIM905
ADJECTIVES = ["small", "heavy", "former", "national"]


def translated(text):
    return " ".join(f"{word[::-1]}ä" for word in text.split())


@pytest.fixture
def translations():
    # The adjectives stand only in phrases, so their meaning must be worked out.
    texts = NOUNS + [f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS[:6]]
    return [(translated(text), text) for text in texts]


def nearest(wv, phrase, names):
    return max(names, key=lambda name: wv.phrase_similarity(phrase, name))


@pytest.mark.parametrize("is_reversed", [False, True])
def test_new_phrases_find_their_translations(run, write, tmp_path, translations, is_reversed):
    rows = [pair[::-1] if is_reversed else pair for pair in translations]
    out = tmp_path / "out"
    status, printed, _ = run("add-language", "en", write(rows), out, "--lang", "sv")
    assert status == 0 and "Added 14 words from 34 translations" in printed

    wv = load_vectors(out)
    assert wv.meta["languages"] == ["en", "sv"] and (out / "LICENSE-vectors.txt").exists()
    unseen = [f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS[6:]]
    assert [nearest(wv, translated(text), unseen) for text in unseen] == unseen
    assert nearest(wv, "latipsohäs", NOUNS) == "hospital"  # an unseen form
    assert wv.phrase_vector("hot dog") == pytest.approx(
        load_vectors("en").phrase_vector("hot dog"), abs=1e-3
    )


def test_a_word_of_both_languages_keeps_some_of_each_meaning(translations):
    en = load_vectors("en")
    wv = with_language(en, [*translations, ("barn", "child"), ("glass", "ice cream")], "sv")
    assert len(wv) == len(en) + 14
    assert wv.similarity("barn", "child") > en.similarity("barn", "child") + 0.2
    assert wv["barn"] @ en["barn"] > 0.6 and wv["glass"] @ en["glass"] > 0.9


def test_columns_may_be_chosen(run, write, tmp_path, small_wv, translations):
    small_wv.export(tmp_path / "small")
    rows = [("id", "sv", "note", "en"), *((1, new, "x", old) for new, old in translations)]
    arguments = [tmp_path / "small", write(rows), tmp_path / "out", "--lang", "sv"]
    assert "more than two columns" in run("add-language", *arguments).err
    assert "from 34 translations" in run("add-language", *arguments, "--columns", "sv,en").out


def test_a_header_and_rows_without_a_translation_are_skipped(write, translations, caplog):
    rows = [("Swedish", "English"), *translations, ("hund", ""), ("katt",)]
    path = write(rows, "pairs.csv", ";")
    assert list(read_translations(path, RowOptions(), None, "sv")) == translations
    assert "skipped 2 rows without a translation. The first is in line 36" in caplog.text


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("hund", "dog")], "There are 1 translations"),
        ([("the police", "the fire")] * 10, "Give one column in a new language"),
        ([("7919-104729", "police")] * 10, "has no words"),
        ([("医院", "hospital")] * 10, "without spaces"),
        ([("hund " * 300, "dog")] * 10, "1,500 characters"),
    ],
)
def test_what_can_teach_nothing_is_refused(small_wv, pairs, message):
    with pytest.raises(ValueError, match=message):
        with_language(small_wv, pairs, "sv")
