"""Queries follow the casing and splitting of the training text."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_eco import TextRules

COMMON = ["the", "do", "well", "known", "don", "sydney", "shark", "café"]
SPLIT = [*COMMON, "-", "n't", "'s", "'", "t", ",", "(", ")", "u.s.", "1,000.5"]
JOINED = [*COMMON, "well-known", "don't", "shark's", ",", "."]
LETTERS_ONLY = [*COMMON, "t"]
QUERIES = {
    "well-known": ["well-known", "Well-Known", ["well-known"], ["well", "-", "known"]],
    "don't": ["don't", "DON’T", ["do", "n't"], ["Do", "n’t"], "do n't", ["don", "'", "t"]],
}


@pytest.mark.parametrize(
    ("keys", "word", "expected"),
    [
        (SPLIT, "well-known", ["well", "-", "known"]),
        (SPLIT, "don't", ["do", "n't"]),
        (JOINED, "well-known", ["well-known"]),
        (JOINED, "don't", ["don't"]),
        (LETTERS_ONLY, "well-known", ["well", "known"]),
        (LETTERS_ONLY, "don't", ["don", "t"]),
    ],
)
def test_every_split_of_a_query_gives_the_models_own(make_vectors, keys, word, expected):
    wv = make_vectors(keys)
    for query in QUERIES[word]:
        assert wv.tokenize(query) == expected
        assert wv.coverage(query) == 1
        mean = np.mean(wv[expected], axis=0)
        np.testing.assert_allclose(wv.phrase_vector(query, "mean"), mean, atol=1e-6)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Sydney, (U.S.)", ["sydney", ",", "(", "u.s.", ")"]),
        ("the orca's", ["the", "orca", "'s"]),
        ("(1,000.5)", ["(", "1,000.5", ")"]),
        ("cafe\u0301", ["café"]),
        ("-LRB- the", ["(", "the"]),
        (["the", "\n", "Sydney shark", " "], ["the", "sydney", "shark"]),
        ("हिन्दी,", ["हिन्दी", ","]),
    ],
)
def test_tokenize(make_vectors, query, expected):
    assert make_vectors(SPLIT).tokenize(query) == expected


@settings(derandomize=True, deadline=None, max_examples=600)
@given(
    keys=st.sampled_from([SPLIT, JOINED, LETTERS_ONLY, [*SPLIT, "l'", "the shark", 3]]),
    tokens=st.lists(
        st.sampled_from([*SPLIT, "Sydney", "N'T", "l'", "’", " ", "", "the shark", "x\ty", 3])
        | st.text("ab-'’ \t.n", max_size=4),
        max_size=6,
    ),
)
def test_a_vector_is_made_of_the_tokens_that_tokenize_gives(make_vectors, keys, tokens):
    wv = make_vectors(keys)
    text = " ".join(map(str, tokens))
    words = (text,) if text in wv else tuple(text.split())
    assert np.array_equal(wv.phrase_vector(tokens), wv.phrase_vector(tuple(tokens)))
    assert np.array_equal(wv.phrase_vector(text), wv.phrase_vector(words))
    known = [wv[token] for token in wv.tokenize(tokens) if token in wv.key_to_index]
    expected = np.mean(known, axis=0) if known else 0
    np.testing.assert_allclose(wv.phrase_vector(tokens, "mean"), expected, atol=1e-6)


def test_exact_keys_come_first(make_vectors):
    wv = make_vectors(["Apple", "apple", "New York", "New", "York", 7, 0])
    assert wv.text_rules.casing == "mixed"
    for key in wv.index_to_key:
        assert np.array_equal(wv.phrase_vector([key]), wv.vectors[wv.key_to_index[key]])
    assert np.array_equal(wv.phrase_vector("New York"), wv["New York"])
    assert wv.tokenize("APPLE") == ["Apple"] and wv.coverage([1]) == 0


def test_rules_are_inferred_unless_given(make_vectors):
    assert make_vectors([*SPLIT, "<UNK>"]).text_rules == TextRules("lower", True, True)
    assert make_vectors(["THE", "SHARK"]).coverage("the Shark") == 1
    assert make_vectors(SPLIT).tokenize("Sydney Orca") == ["sydney", "orca"]
    cased = make_vectors(SPLIT, text_rules=TextRules("mixed"))
    assert cased.tokenize("Sydney Orca") == ["sydney", "Orca"]
    with pytest.raises(ValueError, match="lower"):
        TextRules("small")


def test_a_language_without_spaces_asks_for_tokens(make_vectors):
    wv = make_vectors(["我", "喜欢", "鲨鱼", "。"])
    assert wv.coverage(["我", "喜欢", "鲨鱼"]) == wv.coverage("鲨鱼") == wv.coverage("我 喜欢") == 1
    with pytest.raises(ValueError, match="list of tokens"):
        wv.phrase_vector("我喜欢鲨鱼")


@pytest.mark.parametrize("stray", ["<unk>", "[PAD]", "c++", "$"])
def test_a_stray_key_is_not_punctuation(make_vectors, stray):
    assert make_vectors([*LETTERS_ONLY, stray]).tokenize("Well, do.") == ["well", "do"]


def test_many_keys_are_never_mistaken_for_each_other(make_vectors):
    keys = [f"{'ÿ' * (n % 11)}{n}{'x' * (n % 3)}" for n in range(100_000)] + ["a", "\0a", "a\0"]
    wv = make_vectors(keys, window=1, width=1, topic_size=0)
    assert np.array_equal(wv.encode([[key] for key in keys]), wv.vectors)
