"""By default and in "en", order counts at every place and no word vanishes."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.spatial import KDTree

from gensim_eco import EcoWord2Vec, load_vectors

SWAPS = [
    ("the dog bit the man.", "the man bit the dog."),
    ("a killer shark attack", "a shark killer attack"),
    ("flights from paris to london today", "flights from london to paris today"),
    ("the police attacked the protesters.", "the protesters attacked the police."),
    ("a government security force", "a security government force"),
    ("troops from india in pakistan today", "troops from pakistan in india today"),
]
NAMES = [
    ("k9z cluster", "zzqx cluster"),
    ("WJJN-LP", "WWJT-LP"),
    ("the XQ7 engine", "the XQ9 engine"),
    ("flight 90417", "flight 90471"),
    ("the city of 東京", "the city of 大阪"),
    ("Жуков said", "Попов said"),
]


@pytest.fixture(scope="module", params=["trained", "en"])
def wv(request, lee_sentences):
    if request.param == "en":
        return load_vectors("en")
    return EcoWord2Vec(lee_sentences, vector_size=300).wv


def has_twins(vectors):
    """Whether two rows differ by no more than rounding, which a sum in another order causes."""
    # A projection only shortens distances, so it loses no pair.
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(vectors.shape[1], 8)))[0]
    near = KDTree(vectors @ axes.astype(np.float32)).query_pairs(1e-4, output_type="ndarray")
    return any(np.linalg.norm(vectors[a] - vectors[b]) < 1e-4 for a, b in near)


@pytest.mark.parametrize(("a", "b"), SWAPS)
def test_a_swap_inside_a_phrase_counts(wv, a, b):
    assert wv.phrase_similarity(a, b) < 0.995


@pytest.mark.parametrize(
    "words",
    [
        "police government fire israeli minister said people attack",
        "the of to a in and is for",
        "zzqx k9z wjjn qqv xq7 ꙮꙮ 90417 sharky",
        "the , zzqx of minister . k9z a",
    ],
    ids=["content", "function", "unseen", "mixed"],
)
def test_no_two_orders_of_three_to_eight_words_share_a_vector(wv, words):
    for count in range(3, 9):
        assert not has_twins(wv.encode(permutations(words.split()[:count])))
    assert has_twins(wv.encode(permutations(words.split()[:4]), "mean"))


@pytest.mark.parametrize(
    "words", ["police attack", "of the", "the zzqx", "zzqx k9z", "東京 大阪", "90417 90471"]
)
def test_the_two_orders_of_two_words_differ(wv, words):
    assert not has_twins(wv.encode(permutations(words.split())))


@pytest.mark.parametrize(("a", "b"), NAMES)
def test_unseen_words_tell_phrases_apart(wv, a, b):
    assert wv.unknown_words(a) and wv.unknown_words(b)
    assert 0 < wv.phrase_similarity(a, b) < 0.99


def test_every_word_with_a_letter_or_digit_has_a_vector_of_its_own(wv):
    words = ["ж", "鮫", "ꙮꙮꙮ", "٧", "90417", "k9z", "zzqx", "हिन्दी", "q" * 500, "q" * 499 + "z"]
    assert wv.unknown_words(words) == words
    assert wv.encode(words).any(axis=1).all()
    for a, b in combinations([*words, ""], 2):
        assert not has_twins(wv.encode([f"the {a} fire", f"the {b} fire"]))


@pytest.mark.parametrize("rare", ["helicopter", "wollongong", "zzqx"])
@pytest.mark.parametrize("common", ["the", "of", "in"])
def test_a_rare_word_counts_for_more_than_a_function_word(wv, rare, common):
    for phrase in ([common, rare], [rare, common]):
        assert wv.phrase_similarity(phrase, rare) > wv.phrase_similarity(phrase, common)


@pytest.mark.parametrize(
    ("name", "same", "other"),
    [
        ("Pfizer Inc", "Pfizer Incorporated", "Merck Inc"),
        ("Nokia Corp", "Nokia Corporation", "Sanyo Corp"),
        ("Kvaerner Group", "the Kvaerner company", "Lufthansa Group"),
    ],
)
def test_a_name_is_nearer_to_its_other_form_than_to_another_name(wv, name, same, other):
    assert wv.phrase_similarity(name, same) > wv.phrase_similarity(name, other)


def test_coverage_tells_what_training_saw(wv):
    assert [wv.coverage(p) for p in ("k9z", "k9z police", "the police")] == [0, 0.5, 1]
    assert wv.unknown_words("the K9z police") == ["k9z"] and "k9z" not in wv
