"""The bundled model as the teacher. These compare meanings, and leave the constants free."""

from collections import Counter

import numpy as np
import pytest
from gensim.models import Phrases

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, distill, load_vectors

FRUITS = ["apple", "banana", "mango", "peach", "pear", "melon"]
ILLNESSES = ["asthma", "diabetes", "malaria", "measles", "arthritis", "pneumonia"]
FRUIT_FRAMES = ["she peeled a ripe {} for dessert", "sweet {} juice", "sliced {} with cream"]
ILLNESS_FRAMES = ["doctors treated chronic {} in hospital", "severe {} symptoms", "a cure for {}"]
BOARD, RIVAL = "kangaroo welfare board", "coastal railway union"


def train(text):
    return EcoWord2Vec(text, vector_size=60, min_count=2, epochs=5, workers=1).wv


def domain(fruit, illness, defined):
    lines = [frame.format(word) for frame in FRUIT_FRAMES for word in [*FRUITS, fruit]]
    lines += [frame.format(word) for frame in ILLNESS_FRAMES for word in [*ILLNESSES, illness]]
    lines += ["the kwb met today", "the cru met today"]
    once = [f"they asked the {defined} for help", "acute lymphoblastic leukemia ( all ) is rare"]
    return [line.split() for line in lines * 8 + once]


@pytest.fixture(scope="module")
def en():
    return load_vectors("en")


@pytest.fixture(scope="module")
def text(lee_sentences):
    return lee_sentences[:600] + domain("zorblat", "quenvix", f"{BOARD} ( kwb )")


@pytest.fixture(scope="module")
def wv(text):
    return train(text)


@pytest.fixture(scope="module")
def adapted(wv, text):
    return distill(wv, "en", text)


@pytest.fixture(scope="module")
def mirrored(lee_sentences, en):
    """From a text in which the made-up words have changed places, so spelling explains nothing."""
    text = lee_sentences[:600] + domain("quenvix", "zorblat", f"{RIVAL} ( cru )")
    return distill(train(text), en, text)


def nearness(model, word, others):
    return np.mean([model.phrase_similarity(word, other) for other in others])


def test_it_knows_both_vocabularies(en, wv, adapted):
    assert "zorblat" not in en and "bitcoin" not in wv
    assert adapted.key_to_index.keys() >= {*en.index_to_key, *wv.index_to_key}
    assert len(adapted.key_to_index) == len(adapted.index_to_key) == len(adapted.vectors)
    assert adapted.layout == en.layout
    assert adapted.meta == {"lang": "en", "license": en.meta["license"]}  # without `built_from`


def test_the_teachers_meanings_last(en, adapted, agreement):
    absent = ["bitcoin wallet", "violin sonata", "quantum photon"]
    np.testing.assert_allclose(adapted.encode(absent), en.encode(absent), atol=0.01)
    present = [*FRUITS, *ILLNESSES, "police", "government", "fire", "sydney"]
    assert agreement(adapted.encode(present), en.encode(present)) > 0.8


def test_a_new_word_is_placed_by_its_contexts(adapted, mirrored):
    for model, fruit, illness in (adapted, "zorblat", "quenvix"), (mirrored, "quenvix", "zorblat"):
        assert nearness(model, fruit, FRUITS) > nearness(model, fruit, ILLNESSES) + 0.05
        assert nearness(model, illness, ILLNESSES) > nearness(model, illness, FRUITS) + 0.05


def test_an_abbreviation_means_what_the_text_defines(adapted, mirrored):
    assert adapted.phrase_similarity("kwb", BOARD) > mirrored.phrase_similarity("kwb", BOARD) + 0.2
    assert adapted.phrase_similarity("kwb", BOARD) > adapted.phrase_similarity("kwb", RIVAL)


def test_a_common_word_survives_being_defined(adapted):
    assert adapted.phrase_similarity("all", "every") > adapted.phrase_similarity("all", "leukemia")


def test_a_file_gives_the_same_bytes_and_neither_model_changes(wv, en, text, adapted, write):
    before = wv.to_bytes(), en.vectors.copy(), len(en)
    path = write("".join(" ".join(sentence) + "\n" for sentence in text), "text.txt")
    assert distill(wv, en, corpus_file=path).fingerprint == adapted.fingerprint
    assert (wv.to_bytes(), len(en)) == before[::2] and np.array_equal(en.vectors, before[1])


def test_cased_text(en, text):
    cased = {"sydney": "Sydney", "zorblat": "Zorblat", "kwb": "KWB", "kangaroo": "Kangaroo"}
    text = [[cased.get(word, word) for word in sentence] for sentence in text]
    adapted = distill(train(text), en, text)
    assert adapted.tokenize("Sydney Zorblat Bitcoin KWB") == ["Sydney", "Zorblat", "bitcoin", "KWB"]
    assert adapted.phrase_similarity("Sydney", "sydney") > 0.8
    for query in ("Zorblat", "zorblat"):
        assert nearness(adapted, query, FRUITS) > nearness(adapted, query, ILLNESSES) + 0.05
    assert adapted.phrase_similarity("KWB", BOARD) > adapted.phrase_similarity("KWB", RIVAL) + 0.2


def test_an_adapted_model_is_stored_and_teaches_again(adapted, lee_sentences):
    teacher = EcoKeyedVectors.from_bytes(adapted.to_bytes())
    np.testing.assert_array_equal(
        teacher.encode(["ripe zorblat"]), adapted.encode(["ripe zorblat"])
    )
    text = lee_sentences[600:1200] + domain("plimfy", "drosk", RIVAL)
    again = distill(train(text), teacher, text)
    assert again.coverage("bitcoin zorblat plimfy") == 1
    assert again.phrase_similarity("plimfy", "zorblat") > again.phrase_similarity(
        "plimfy", "quenvix"
    )


def test_options_that_adapting_cannot_use_are_named_and_change_nothing(wv, text, tmp_path, caplog):
    plain = distill(wv, wv, text)
    assert not caplog.messages
    given = distill(wv, wv, text, phrases=500, seed=1, checkpoint=tmp_path)
    [warning] = caplog.messages
    assert "`phrases` or `seed` or `checkpoint`" in warning
    assert given.fingerprint == plain.fingerprint


def test_the_wrong_text_is_refused(wv, en, text):
    with pytest.raises(ValueError, match="trained on"):
        distill(wv, en, [["ZORBLAT", "JUICE"]])
    with pytest.raises(TypeError, match="one-shot"):
        distill(wv, en, iter(text))


@pytest.mark.parametrize(
    "word", [lambda n: n, lambda n: chr(0x4E00 + n)], ids=["integers", "Chinese"]
)
def test_a_teacher_of_another_language_is_refused(en, word):
    text = [[word(n * step % 50) for n in range(20)] for step in range(100)]
    with pytest.raises(ValueError, match="another language"):
        distill(train(text), en, text)


def test_words_under_made_up_names_are_placed_near_their_true_ones(lee_sentences):
    en, random = load_vectors("en"), np.random.default_rng(1)
    counts = Counter(word for sentence in lee_sentences for word in sentence)
    rare = [w for w, n in counts.items() if n >= 6 and en.key_to_index.get(w, 0) > 2000]
    words = list(random.choice(rare, 50, replace=False))
    names = {word: "".join(random.choice(list("bdgklmprtvzaeiou"), 9)) for word in words}
    text = [[names.get(word, word) for word in sentence] for sentence in lee_sentences]
    taught = distill(EcoWord2Vec(text, vector_size=100).wv, en, text)
    cosines = taught.encode(names.values()) @ en.encode(words).T
    ranks = (cosines >= cosines.diagonal()[:, np.newaxis]).sum(axis=1)
    assert np.median(ranks) <= 5  # by chance, 25


def test_joined_words_keep_what_the_teacher_knew_of_them(lee_sentences):
    phrases = Phrases(lee_sentences).freeze()
    text = [phrases[sentence] for sentence in lee_sentences]
    en, taught = load_vectors("en"), distill(EcoWord2Vec(text, epochs=2).wv, "en", text)
    assert "new_zealand" in taught
    for pair in [("new zealand", "auckland"), ("asylum seekers", "refugees")]:
        assert taught.phrase_similarity(*pair) > en.phrase_similarity(*pair) - 0.05


def test_shared_punctuation_does_not_make_a_language_the_teachers():
    text = [["вчера", ",", "мальчик", "вернулся", "домой", "."]] * 30
    with pytest.raises(ValueError, match="another language"):
        distill(EcoWord2Vec(text, epochs=1).wv, "en", text)
