"""A string, its tokens and its Doc have one vector, of the tokens that training made of it."""

from pathlib import Path

import pytest
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gensim_eco import EcoKeyedVectors, load_vectors
from spacy_eco import train_model
from spacy_eco.corpus.readers import TextOptions
from spacy_eco.corpus.tokenizing import tokenize_corpus

LEE = Path(datapath("lee_background.cor"))
FORMAT_1 = Path(__file__).parent.parent / "frozen" / "vectors-1" / "vectors.pickle"
QUICK = {"vector_size": 24, "epochs": 1, "workers": 1, "index": False, "checkpoint": False}
SENTENCE = "I cannot lift the 5kg bag at 3pm."
TOKENS = ["i", "can", "not", "lift", "the", "5", "kg", "bag", "at", "3", "pm", "."]
CUT_WORDS = {"5kg": ["5", "kg"], "3pm": ["3", "pm"], "cannot": ["can", "not"]}


@pytest.fixture(scope="module", params=[True, False], ids=["lower", "cased"])
def news(request, tmp_path_factory):
    """A model of the news, and each sentence as it was written and as training split it."""
    folder, lower = tmp_path_factory.mktemp("news"), request.param
    wv = train_model(LEE, folder / "model", lower=lower, min_count=2, **QUICK)
    corpus = tokenize_corpus(LEE, TextOptions(lower=lower), folder, workers=1)
    return wv, [(written.strip(), tokens.split()) for tokens, written in corpus.sentence_pairs()]


def test_any_stretch_of_real_text_has_one_vector(news, pipeline):
    wv, sentences = news
    nlp = pipeline(wv)

    @settings(derandomize=True, deadline=None, max_examples=400)
    @given(st.integers(0, len(sentences) - 1), st.data())
    def check(number, data):
        words = sentences[number][0].split()
        start = data.draw(st.integers(0, len(words) - 1))
        text = " ".join(words[start : data.draw(st.integers(start + 1, len(words)))])
        doc, vector = nlp(text), wv.phrase_vector(text)
        assert_array_equal(doc._.eco_vector, vector)
        for form in (text.split(), [token.text for token in doc], doc, wv.tokenize(text)):
            assert_array_equal(wv.phrase_vector(form), vector)

    check()


def test_every_sentence_finds_the_keys_that_training_made_of_it(news):
    wv, sentences = news
    for text, tokens in sentences:
        # A token that was too rare to keep may be cut into keys, so there may be more.
        found = iter(wv.tokenize(text))
        assert all(token in found for token in tokens if token in wv), text
    texts, token_lists = zip(*sentences, strict=True)
    assert_array_equal(wv.encode(texts), wv.encode(token_lists))


def test_with_every_token_kept_a_sentence_gives_exactly_its_tokens(news, tmp_path):
    pruned, sentences = news
    lower = pruned.text_rules.casing == "lower"
    wv = train_model(LEE, tmp_path, lower=lower, min_count=1, **QUICK)
    missed = [text for text, tokens in sentences if wv.tokenize(text) != tokens]
    # The news has "Dr" often and "Dr." once, so a string's "Dr." is cut in two.
    assert [text for text in missed if "Dr." not in text] == []


@pytest.fixture(params=["new", "format 1"])
def knows_the_sentence(request, write, tmp_path):
    if request.param == "new":
        return train_model(write(SENTENCE, "text.txt"), tmp_path / "out", min_count=1, **QUICK)
    wv = EcoKeyedVectors.load(FORMAT_1)
    wv.add_vectors(TOKENS, wv.vectors[: len(TOKENS)])
    return wv


def test_words_that_spacy_cut_in_training_are_seen(knows_the_sentence, pipeline):
    wv = knows_the_sentence
    nlp = pipeline(wv)
    for text, tokens in {SENTENCE: TOKENS, **CUT_WORDS}.items():
        assert wv.tokenize(text) == wv.tokenize(text.split()) == tokens
        assert wv.coverage(text) == nlp(text)._.eco_coverage == 1
        assert_array_equal(nlp(text)._.eco_vector, wv.phrase_vector(text))


@pytest.mark.parametrize("text", [*CUT_WORDS, "10km", "11:30am", "gonna", "won't", "US$5"])
def test_a_doc_equals_its_text_under_the_bundled_model(pipeline, text):
    assert pipeline(load_vectors("en"))(text)._.eco_similarity(text) == pytest.approx(1)
