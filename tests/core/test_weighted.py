"""The composition "weighted" and the spelling part, against the formulas written out."""

import numpy as np
import pytest
import reference_composition as reference
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors
from gensim_eco.layout import Layout
from gensim_eco.subwords import Subwords
from gensim_eco.tables import Table

COUNTS = {"the": 6 * 10**6, ",": 5 * 10**6, "of": 40_000, "killer": 900, "shark": 30, "鮫": 0}
# With n-grams that have rows, without, a mark, and one that is too long to be given any.
UNSEEN = ["sharks", "killers", "zzqx", "k8s", "7", "ꙮꙮ", "!", "shark" * 21]
# A weight of 0, like none, leaves a word the weight of its rarity.
TAUGHT = {"the": 1.5, ",": 0.02, "killer": 0, "shark": 0.25, "鮫": 3}


def random_vectors(window, width, topic_size, spelling_size, shares, taught):
    size = 2 * window * width + topic_size + spelling_size
    layout = Layout(size, window, width, topic_size, spelling_size, shares)
    wv = EcoKeyedVectors(size, layout=layout, composition="weighted")
    rng = np.random.default_rng(0)
    wv.add_vectors(list(COUNTS), rng.normal(size=(len(COUNTS), size)).astype(np.float32))
    for word, count in COUNTS.items():
        wv.set_vecattr(word, "count", count)
    for word, weight in taught.items():
        wv.set_vecattr(word, "eco_weight", np.float32(weight))
    grams = [gram for word in COUNTS for gram, _ in reference.grams(word, range(3, 7))]
    hashes = np.unique(np.array(list(map(reference.fnv, grams)), np.uint64))
    rows = rng.normal(size=(len(hashes), layout.trained_size)).astype(np.float32)
    wv.subwords = Subwords(hashes, Table(rows))
    return wv


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize(
    ("spelling", "shares", "taught"),
    [
        (st.just(0), reference.UNTAUGHT_SHARES, {}),
        (st.integers(9, 40), reference.UNTAUGHT_SHARES, {}),
        (st.integers(9, 40), (0.1, 0.6, 0.3), TAUGHT),
    ],
    ids=["unspelt", "spelt", "taught"],
)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    phrases=st.lists(
        st.lists(st.sampled_from([*COUNTS, *UNSEEN]), max_size=12), min_size=1, max_size=4
    ),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 19), st.integers(1, 19)),
    data=st.data(),
)
def test_weighted_matches_the_formula(dtype, spelling, shares, taught, phrases, shape, data):
    stored = random_vectors(*shape, data.draw(spelling), shares, taught).to_bytes(dtype)
    wv = EcoKeyedVectors.from_bytes(stored)
    assert wv.layout.shares == shares
    expected = [reference.weighted(wv, phrase, taught) for phrase in phrases]
    np.testing.assert_allclose(wv.encode(phrases), expected, atol=2e-5)


def test_a_trained_model_matches_it_on_real_text(small_wv, lee_sentences):
    phrases = [small_wv.tokenize(sentence) for sentence in lee_sentences[:10]]
    assert sum(len(small_wv.unknown_words(phrase)) for phrase in phrases) > 5
    expected = [reference.weighted(small_wv, phrase) for phrase in phrases]
    np.testing.assert_allclose(small_wv.encode(phrases, "weighted"), expected, atol=1e-5)


def test_the_bundled_model_matches_it_with_its_stored_weights():
    wv, phrase = load_vectors("en"), ["the", "killer", "shark", "of", "zorblatia", "."]
    taught = {word: wv.get_vecattr(word, "eco_weight") for word in phrase if word in wv}
    assert len(taught) == 5 and min(taught.values()) > 0
    expected = reference.weighted(wv, phrase, taught)
    np.testing.assert_allclose(wv.phrase_vector(phrase, "weighted"), expected, atol=1e-5)


def test_a_weight_that_is_set_counts_at_once():
    wv = random_vectors(2, 3, 4, 9, reference.UNTAUGHT_SHARES, {})
    wv.phrase_vector("killer shark")
    wv.set_vecattr("shark", "eco_weight", 4.0)
    expected = reference.weighted(wv, ["killer", "shark"], {"shark": 4})
    np.testing.assert_allclose(wv.phrase_vector("killer shark"), expected, atol=1e-5)


def test_a_trained_word_has_its_spelling_and_parts_of_fixed_length(small_wv):
    layout = small_wv.layout
    parts = np.split(small_wv.vectors, [layout.positional_size, layout.trained_size], axis=1)
    for part, length in zip(parts, np.sqrt(reference.UNTAUGHT_SHARES), strict=True):
        np.testing.assert_allclose(np.linalg.norm(part, axis=1), length, atol=1e-5)
    spelt = [reference.spelling(word, layout) for word in small_wv.index_to_key[:500]]
    np.testing.assert_allclose(parts[2][:500], spelt, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, Layout(300, 2, 24, 80, 124)),
        ({"topic_size": 100}, Layout(300, 2, 50, 100)),
        ({"subwords": False}, Layout(300, 2, 48, 108)),
    ],
)
def test_a_new_model_is_headed_and_by_default_spelt(options, expected):
    wv = EcoWord2Vec(vector_size=300, **options).wv
    assert (wv.composition, wv.layout) == ("headed", expected)
