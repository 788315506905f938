"""What a person tries first with "en". No phrase here is from a benchmark."""

import pytest
import spacy

from gensim_eco import EcoWord2Vec, distill, load_vectors
from gensim_eco.named_models import BUNDLED

# Model-written, as are the lists below. None of these compounds is one of the model's terms.
COMPOUNDS = [
    ("museum guard", "a watchman", "an exhibition building"),
    ("harbour crane", "a lifting machine", "a port"),
    ("violin teacher", "an instructor", "a musical instrument"),
    ("bronze statue", "a sculpture", "a metal alloy"),
    ("valley farm", "a ranch", "low land between hills"),
    ("banana truck", "a lorry", "a yellow fruit"),
    ("hospital chef", "a cook", "a clinic"),
    ("silk scarf", "a piece of clothing", "a fine fabric"),
    ("tiger cage", "an enclosure", "a big cat"),
    ("soccer magazine", "a periodical", "a ball game"),
]
IDIOMS = [
    ("kick the bucket", "die", "hit the pail"),
    ("piece of cake", "something easy", "slice of pie"),
    ("spill the beans", "reveal a secret", "drop the peas"),
    ("under the weather", "ill", "below the climate"),
    ("red tape", "bureaucracy", "crimson ribbon"),
    ("cold feet", "fear", "chilly toes"),
]


@pytest.fixture(scope="module")
def en():
    return load_vectors("en", verify=True)


def is_nearer(wv, phrase, near, far):
    return wv.phrase_similarity(phrase, near) > wv.phrase_similarity(phrase, far)


def test_it_is_small_and_has_the_default_composition(en):
    assert sum(file.stat().st_size for file in (BUNDLED / "en").iterdir()) <= 55_000_000
    assert en.composition == "headed"


def test_the_head_says_what_a_new_compound_is(en):
    right = 0
    for compound, head, modifier in COMPOUNDS:
        reverse = compound.split()[::-1]
        assert not en.find_terms(compound)
        assert en.phrase_similarity(compound, head) > en.phrase_similarity(reverse, head)
        right += is_nearer(en, compound, head, modifier) and is_nearer(en, reverse, modifier, head)
    assert right >= len(COMPOUNDS) / 2  # a coin gets a quarter


def test_the_head_comes_before_a_preposition(en):
    assert is_nearer(en, "a cage for tigers", "tiger cage", "cage tiger")
    assert is_nearer(en, "statue of bronze", "bronze statue", "statue bronze")


@pytest.mark.parametrize(("idiom", "meaning", "word_by_word"), IDIOMS)
def test_an_idiom_is_nearer_its_meaning_than_its_words_are(en, idiom, meaning, word_by_word):
    assert en.find_terms(idiom) == [idiom]
    assert en.phrase_similarity(idiom, meaning) > en.phrase_similarity(idiom, meaning, "weighted")


def test_most_idioms_are_nearer_their_meanings_than_a_paraphrase(en):
    assert sum(is_nearer(en, *row) for row in IDIOMS) >= len(IDIOMS) - 1


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("He kicked the bucket.", "kick the bucket"),
        ("two heart attacks", "heart attack"),
        ("took their time", "take one's time"),
        ("attorneys general", "attorney general"),
        ("an Ice-Cream van", "ice cream"),
    ],
)
def test_terms_are_found_as_texts_have_them(en, text, term):
    assert any(found.startswith(term) for found in en.find_terms(text))


@pytest.mark.parametrize(
    ("one", "first", "other", "second"),
    [
        ("from", "London", "to", "Paris"),
        ("from", "the airport", "to", "the hotel"),
        ("from", "English", "into", "French"),
        ("for", "my mother", "from", "my father"),
        ("with", "milk", "without", "sugar"),
        ("before", "lunch", "after", "breakfast"),
    ],
)
@pytest.mark.parametrize("opening", ["", "I need one "])
def test_roles_count_for_more_than_places(en, opening, one, first, other, second):
    phrase = f"{opening}{one} {first} {other} {second}"
    reordered = f"{opening}{other} {second} {one} {first}"
    swapped = f"{opening}{one} {second} {other} {first}"
    assert is_nearer(en, phrase, reordered, swapped)


def test_a_span_finds_terms_ahead_of_its_echoes():
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors")
    nearest = [text for text, _ in nlp("heart attack")[:]._.eco_most_similar(5)]
    assert "myocardial infarction" in nearest
    assert not {"heart", "attack"} & set(nearest)


def test_adapting_keeps_contractions_and_the_terms_that_hold_them(en, lee_sentences):
    sentences = [*lee_sentences[:60], *[["i", "'m", "here", "and", "you", "'re", "not"]] * 20]
    model = EcoWord2Vec(sentences, vector_size=48, epochs=1, workers=1, seed=0)
    adapted = distill(model.wv, "en", sentences)
    assert adapted.phrase_similarity("I'm hungry", "I am hungry") > 0.85
    for vectors in (en, adapted):
        assert "you're telling me" in vectors.find_terms("you're telling me")


def test_snapshots_stay_as_they_were_when_their_source_or_a_sibling_changes():
    source = load_vectors("en")
    phrases = ["hot dog", "zorblat"]
    expected = source.encode(phrases)
    kept, sibling = source.snapshot(), source.snapshot()
    for changed in (source, sibling):
        changed.terms = None
        changed.add_vectors(["zorblat"], changed.encode(["tax"]))
        assert (changed.encode(phrases) != expected).any(axis=1).all()
    assert (kept.encode(phrases) == expected).all()
