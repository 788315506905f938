"""The grammar that training fits, on a made-up language whose function words are known."""

import numpy as np
import pytest

from gensim_eco import EcoWord2Vec
from gensim_eco.grammar import SLOTS, STEP
from gensim_eco.tables import Table
from gensim_eco.terms import Terms

ARTICLES = ["li", "un"]
PREPOSITIONS = ["ab", "zu", "kun"]
STEMS = [a + b + c for a in "bdfgkmphz" for b in "aeiou" for c in "lnrstvwx"]
NOUNS = [stem + "o" for stem in STEMS]
VERBS = [stem + "as" for stem in STEMS[::2]]
ADJECTIVES = [stem + "a" for stem in STEMS]


def language(sentences, articles=ARTICLES, prepositions=PREPOSITIONS):
    random = np.random.default_rng(0)

    def one_of(words):
        return words[random.integers(len(words))]

    def noun_phrase():
        adjectives = [one_of(ADJECTIVES) for _ in range(random.integers(3))]
        return [one_of(articles), *adjectives, one_of(NOUNS)]

    return [
        [*noun_phrase(), one_of(VERBS), one_of(prepositions), *noun_phrase(), "."]
        for _ in range(sentences)
    ]


def train(text):
    return EcoWord2Vec(text, vector_size=60, workers=1)


def placeless(wv):
    """The words that take hardly any place in the order part."""
    table = wv.grammar.table[:-2]
    rows = np.flatnonzero((table[:, STEP] < 0.1) & (table[:, SLOTS] < 0.1))
    return {wv.grammar.words[row] for row in rows}


@pytest.fixture(scope="module")
def text():
    return language(3000)


@pytest.fixture(scope="module")
def wv(text):
    return train(text).wv


def test_articles_and_prepositions_are_found_without_knowing_the_language(wv):
    assert placeless(wv) == {*ARTICLES, "."}
    assert set(wv.grammar.markers) == set(PREPOSITIONS)


def test_random_text_has_neither():
    wv = train(np.random.default_rng(0).choice(NOUNS, (2000, 8)).tolist()).wv
    assert not placeless(wv) and not wv.grammar.markers


@pytest.mark.parametrize("frame", ["un {} !", "li {} .", '" {} "', "( {} )"])
def test_a_frame_leaves_the_order_part_nearly_alone(wv, frame):
    phrase = "fala belo"
    bare, framed = wv.encode([phrase, frame.format(phrase)])[:, : wv.layout.positional_size]
    assert bare @ framed / np.linalg.norm(bare) / np.linalg.norm(framed) > 0.99


def test_who_has_which_role_counts_for_more_than_who_comes_first(wv):
    for a, b in zip(NOUNS[:20], NOUNS[:-21:-1], strict=True):
        same = wv.phrase_similarity(f"ab {a} zu {b}", f"zu {b} ab {a}")
        swapped = wv.phrase_similarity(f"ab {a} zu {b}", f"ab {b} zu {a}")
        assert same > swapped


def test_further_training_fits_the_grammar_again_and_drops_terms(text):
    model = train(text[:1000])
    rows = Table(np.ones((1, model.wv.layout.trained_size), np.float32))
    model.wv.terms = Terms.build([["fala", "belo"]], rows, 0.5)
    more = language(3000, articles=["ol"], prepositions=["per"])
    model.build_vocab(more, update=True)
    assert model.wv.grammar.words == model.wv.index_to_key
    model.train(more, total_examples=len(more), epochs=20)
    assert "ol" in placeless(model.wv) and "per" in model.wv.grammar.markers
    assert model.wv.terms is None
    model.build_vocab(text)
    assert model.wv.grammar is None


def test_a_model_of_another_composition_gets_no_grammar(text):
    model = EcoWord2Vec(vector_size=60, workers=1)
    model.wv.composition = "weighted"
    model.build_vocab(text)
    model.train(text, total_examples=len(text), epochs=1)
    assert model.wv.grammar is None and model.wv.composition == "weighted"
