"""A foreign encoder works wherever an encoder is taken, whichever form of phrase it takes."""

import zlib

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose

from gensim_eco import Encoder, PhraseIndex
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import ParaphraseScorer, PhraseBenchmarks, check_held_out, evaluate
from gensim_eco.index import Phrase


def vector(words):
    rows = [np.random.default_rng(zlib.crc32(word.encode())).normal(size=6) for word in words]
    return sum(row * 0.7**place for place, row in enumerate(rows))


class Both:
    takes_tokens = True

    def encode(self, phrases):
        return np.array([vector(p.split() if isinstance(p, str) else p) for p in phrases])


class StringsOnly:
    def encode(self, phrases):
        return [vector(phrase.split()).tolist() for phrase in phrases]


class LikeATransformer:
    """It silently takes a list for a pair of sentences, and has a `tokenize` of another kind."""

    def encode(self, phrases, batch_size=32, **options):
        texts = [p if isinstance(p, str) else " [SEP] ".join(p[:2]) for p in phrases]
        return np.array([vector(text.split()) for text in texts])

    def tokenize(self, texts):
        return {"input_ids": None}


class TokensOnly:
    """Given a string, it silently takes the letters for tokens."""

    def encode(self, phrases):
        return np.array([vector(list(phrase)) for phrase in phrases])


FOREIGN = pytest.mark.parametrize("foreign", [StringsOnly, LikeATransformer])


def test_what_is_an_encoder(small_wv):
    assert isinstance(small_wv, Encoder) and isinstance(StringsOnly(), Encoder)
    assert not isinstance(small_wv.vectors, Encoder)
    for wrong in ("en", StringsOnly, None):
        with pytest.raises(TypeError, match="not an encoder"):
            Adapter(wrong)


@pytest.mark.parametrize("foreign", [Both, StringsOnly, LikeATransformer, TokensOnly])
def test_token_lists_reach_an_encoder_in_its_own_form(foreign):
    phrases = [["red", "tape"], ["one"], ["a", "long", "list"]]
    assert_allclose(Adapter(foreign()).encode(phrases), list(map(vector, phrases)), rtol=1e-6)


@FOREIGN
def test_search(foreign):
    span = spacy.blank("en")("red tape here")[:2]
    phrases = [["red", "wine"], span, Phrase("x-y", tokens=["x", "-", "y"]), "white wine"]
    index = PhraseIndex.from_bytes(PhraseIndex.build(foreign(), phrases).to_bytes(), foreign())
    expected = PhraseIndex.build(Both(), phrases)
    for query in ("red car", ["red", "car"], span):
        assert index.most_similar(query) == expected.most_similar(query)


@FOREIGN
def test_scores(foreign, benchmark_folder, random_pairs):
    pairs, gold = random_pairs(60), np.random.default_rng(0).random(60)
    rows = [(*pair, score) for pair, score in zip(pairs, gold, strict=True)]
    text = [f"{a} {b} {a}".split() for a, b in pairs]

    def figures(encoder):
        results = evaluate(encoder, rows, resamples=0)
        results += evaluate(encoder, rows, split=str.split, resamples=0)
        results += check_held_out(encoder, text, resamples=0)
        return [
            *(score.value for result in results for score in (result.score, result.mean)),
            PhraseBenchmarks(benchmark_folder).score(encoder)["phrase score"].value,
            *ParaphraseScorer(encoder, alpha=1).fit(pairs, gold).predict(pairs[:3]),
        ]

    assert figures(foreign()) == pytest.approx(figures(Both()))


def test_a_composition_reaches_an_encoder_that_only_takes_the_argument():
    asked = set()

    class Composing(StringsOnly):
        def encode(self, phrases, composition=None):
            asked.add(composition)
            return super().encode(phrases)

    rows = [("a b", "a c", 3), ("a", "d", 1), ("b c", "e", 2)]
    evaluate(Composing(), rows, composition="edges", resamples=0)
    assert asked == {"edges", "mean"}
    with pytest.raises(ValueError, match="StringsOnly has no compositions"):
        evaluate(StringsOnly(), rows, composition="edges")


class Refusal(Exception):
    """An error of a framework's own."""


class Strict:
    def __init__(self, form, error=Refusal):
        self.form, self.error = form, error

    def encode(self, phrases):
        if not all(isinstance(phrase, self.form) for phrase in phrases):
            raise self.error(f"expected {self.form}")
        return Both().encode(phrases)


@pytest.mark.parametrize("form", [str, list])
def test_an_encoder_may_refuse_a_form_with_any_error(form, caplog):
    assert_allclose(
        Adapter(Strict(form)).encode([["red", "tape"]])[0], vector(["red", "tape"]), 1e-6
    )
    assert ("takes_tokens = True" in caplog.text) == (form is list)


def test_a_failure_is_not_taken_for_a_refusal():
    with pytest.raises(Refusal, match="expected"):
        Adapter(Strict(bytes)).encode([["red", "tape"]])
    # Asked again with tokens, a transformer would answer for two sentences.
    with pytest.raises(TimeoutError):
        Adapter(Strict(list, TimeoutError)).encode([["red", "tape"]])
