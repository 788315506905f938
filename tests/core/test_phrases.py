"""Compositions, against the formulas written out."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_eco import EcoWord2Vec

KEYS = ["killer", "shark", "great", "white", "the"]


def by_formula(wv, tokens, composition):
    c, n = wv.layout.window, len(tokens)
    known = [(j, word) for j, word in enumerate(tokens, 1) if word in wv]
    inner = 0.5 if composition == "anchored" else 1

    def mean(parts, width):
        return np.mean(parts, axis=0) if parts else np.zeros(width)

    def side(sign, m):
        distances = [(j if sign < 0 else n - j + 1, word) for j, word in known]
        parts = [
            wv.skip_vector(word, sign * min(distance + m - 1, c)) * (1 if distance == 1 else inner)
            for distance, word in distances
        ]
        return mean(parts, wv.layout.width)

    average = mean([wv[word] for _, word in known], wv.vector_size)
    if composition == "mean":
        return average
    if composition == "edges":
        return np.concatenate([side(-1, 1), side(1, 1)])
    slots = [side(-1, m) for m in range(c, 0, -1)] + [side(1, m) for m in range(1, c + 1)]
    return np.concatenate([*slots, average[wv.layout.positional_size :]])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    phrases=st.lists(st.lists(st.sampled_from([*KEYS, "unseen"]), max_size=12), max_size=4),
    composition=st.sampled_from(["edges", "slots", "mean", "anchored"]),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 11), st.integers(0, 9)),
)
def test_compositions_match_the_formulas(make_vectors, phrases, composition, shape):
    wv = make_vectors(KEYS, *shape)
    matrix = wv.encode(phrases, composition)
    assert matrix.dtype == np.float32
    assert matrix.shape == (len(phrases), len(by_formula(wv, [], composition)))
    for row, phrase in zip(matrix, phrases, strict=True):
        np.testing.assert_allclose(row, by_formula(wv, phrase, composition), atol=1e-5)
    assert np.array_equal(wv.encode(map(" ".join, phrases), composition), matrix)
    assert np.array_equal(wv.encode(map(tuple, phrases), composition), matrix)


def test_values_worked_out_by_hand(make_vectors):
    wv = make_vectors(["a", "b"], window=2, width=1, topic_size=1)
    wv.vectors[:] = [[1, 2, 3, 4, 5], [10, 20, 30, 40, 50]]
    assert wv.phrase_vector("a b", "edges").tolist() == [6, 17]
    assert wv.phrase_vector("b a", "edges").tolist() == [10.5, 21.5]
    assert wv.phrase_vector("a b", "slots").tolist() == [5.5, 6, 17, 22, 27.5]
    assert wv.phrase_vector("a b", "anchored").tolist() == [3, 3.5, 16, 21, 27.5]
    assert wv.phrase_vector("unseen a", "edges").tolist() == [1, 3]


def test_order_matters_except_to_the_mean(small_wv):
    assert small_wv.phrase_similarity("killer shark", "shark killer") < 0.999
    assert small_wv.phrase_similarity("killer shark", "shark killer", "mean") == pytest.approx(1)


def test_one_word_is_its_word_vector(small_wv):
    assert np.array_equal(small_wv.encode(small_wv.index_to_key), small_wv.vectors)


def test_a_very_long_phrase(make_vectors):
    wv, phrase = make_vectors(KEYS), KEYS * 2000
    np.testing.assert_allclose(wv.phrase_vector(phrase), by_formula(wv, phrase, "slots"), atol=1e-3)


@pytest.mark.parametrize("phrase", ["", "  \n", [], [""], "\u200b", [12345]])
def test_nothing_known_gives_zeros(small_wv, phrase):
    assert small_wv.phrase_vector(phrase).tolist() == [0] * 48
    assert small_wv.coverage(phrase) == small_wv.phrase_similarity(phrase, "the") == 0


def test_a_word_of_unknown_letters_has_only_a_spelling(small_wv):
    trained, spelt = np.split(small_wv.phrase_vector("ꙮꙮꙮ"), [small_wv.layout.trained_size])
    assert spelt.any() and not trained.any()
    assert small_wv.coverage("ꙮꙮꙮ") == 0


def test_bad_phrases_are_refused(small_wv):
    with pytest.raises(TypeError, match="phrase_vector"):
        small_wv.encode("killer shark")
    for phrase in (None, float("nan"), b"shark", {"shark"}):
        with pytest.raises(TypeError, match="string or a list of tokens"):
            small_wv.encode([phrase])
    with pytest.raises(ValueError, match="edges"):
        small_wv.phrase_vector("shark", "sum")
    with pytest.raises(ValueError, match="no offset 3"):
        small_wv.skip_vector("the", 3)


def test_encode_follows_changes_to_the_vectors(make_vectors):
    wv = make_vectors(KEYS)
    assert not wv.phrase_vector("Orca").any()
    wv["orca"] = np.ones(wv.vector_size)
    assert wv.phrase_vector("Orca").tolist() == [1] * wv.vector_size
    wv.vectors[-1] = 2
    assert wv.phrase_vector("Orca").tolist() == [2] * wv.vector_size


def test_misspelt_words_land_near_the_real_ones_and_count_as_unseen(small_wv):
    for wrong, right in [("afganistan", "afghanistan"), ("palestinean", "palestinian")]:
        assert wrong not in small_wv
        assert right in dict(small_wv.most_similar(wrong, topn=15))
    assert small_wv.coverage("the Palestinean leader") == pytest.approx(2 / 3)
    assert small_wv.unknown_words("the Palestinean leader") == ["palestinean"]


def test_subword_rows_solve_the_ridge_problem(monkeypatch):
    from gensim_eco import subwords

    monkeypatch.setattr(subwords, "ITERATIONS", 60)
    words = ["walking", "walked", "talking", "talked", "walker", "é鮫king"]
    grams = [
        [f"<{w}>"[i : i + n] for n in range(3, 7) for i in range(len(w) + 3 - n)]
        for w in [*words, "stalking"]
    ]
    seen = [gram for word in grams[:-1] for gram in word]
    shared = sorted({gram for gram in seen if seen.count(gram) > 1})
    design = np.array([[word.count(gram) for gram in shared] for word in grams], float)
    design /= np.sqrt(design.sum(axis=1, keepdims=True))
    vectors = np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32)
    counts = np.array([500, 80, 20, 10, 5, 5])
    weighted = design[:-1].T * (counts / (counts + 20))
    rows = np.linalg.solve(weighted @ design[:-1] + np.eye(len(shared)), weighted @ vectors)

    fitted = subwords.fit_subwords(words, vectors, counts, np.zeros(5), np.ones(5), rows=1000)
    found = fitted.grams().vectors([*words, "stalking"])
    np.testing.assert_allclose(found, design @ rows, atol=1e-4)


def test_without_subwords_an_unseen_word_has_no_vector(sentences):
    wv = EcoWord2Vec(sentences, vector_size=16, epochs=1, subwords=False).wv
    assert not wv.phrase_vector("ministerial").any()
    with pytest.raises(KeyError):
        wv.most_similar("ministerial")


def test_gensim_methods_take_phrases(small_wv):
    vector = small_wv.phrase_vector("the prime minister")
    cosines = small_wv.cosine_similarities(vector, small_wv.vectors)
    word, cosine = small_wv.most_similar("The Prime Minister", topn=1)[0]
    assert word == small_wv.index_to_key[cosines.argmax()]
    assert cosine == pytest.approx(cosines.max())
    assert small_wv.most_similar("Sydney") == small_wv.most_similar("sydney")
    weighted = small_wv.most_similar([("prime minister", 2.0)], ["Sydney"])
    assert weighted == small_wv.most_similar([("Prime Minister", 2.0)], ["sydney"])
    expected = small_wv.phrase_similarity("prime minister", "leader")
    assert small_wv.similarity("prime minister", "leader") == pytest.approx(expected, abs=1e-6)
    with pytest.raises(KeyError):
        small_wv.most_similar(" ")
    with pytest.raises(KeyError):
        small_wv["Sydney"]
