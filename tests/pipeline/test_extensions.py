import warnings

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc

from gensim_eco import EcoWord2Vec
from spacy_eco.pipeline.chunks import ngram_spans

TEXT = "The prime minister said police were in Sydney."


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_a_span_follows_the_papers_formula(pipeline, train):
    wv = train(seed=1, preset="paper", window=2).wv
    left = (wv.skip_vector("the", -1) + wv.skip_vector("police", -2)) / 2
    right = (wv.skip_vector("the", 2) + wv.skip_vector("police", 1)) / 2
    span = pipeline(wv)("Call the police now")[1:3]
    assert_allclose(span._.eco_vector, np.concatenate([left, right]), atol=1e-6)
    # Its phrases are narrower than its word vectors, and still have nearest words.
    assert len(span._.eco_most_similar(3)) == 3


def test_doc_span_and_token(nlp, small_wv):
    doc = nlp(TEXT)
    assert_array_equal(doc._.eco_vector, small_wv.phrase_vector(TEXT))
    assert_array_equal(doc[1:3]._.eco_vector, small_wv.phrase_vector("prime minister"))
    assert_allclose(doc[7]._.eco_vector, small_wv["sydney"], atol=1e-6)
    assert doc[1:3]._.eco_vector.dtype == np.float32


def test_changing_a_vector_changes_no_later_one(nlp, small_wv):
    token = nlp("police")[0]
    token._.eco_vector[:] = 0
    assert_array_equal(token._.eco_vector, small_wv.phrase_vector("police"))


@pytest.mark.parametrize("text", ["well-known police", "they don't say", "the minister's office"])
def test_spacys_splits_match_the_string(nlp, small_wv, text):
    assert_array_equal(nlp(text)._.eco_vector, small_wv.phrase_vector(text))


def test_coverage(nlp):
    doc = nlp("police qzxqzx said police")
    assert [doc._.eco_coverage, doc[:2]._.eco_coverage, doc[1]._.eco_coverage] == [0.75, 0.5, 0]


def test_empty_docs_and_spans(nlp):
    empty, doc = nlp(""), nlp(TEXT)
    for phrase in (empty, empty[:], doc[2:2], nlp(" \n ")):
        assert_array_equal(phrase._.eco_vector, np.zeros(48))
        assert phrase._.eco_coverage == 0
        assert phrase._.eco_similarity(doc) == 0
    assert empty._.eco_chunks == []
    assert empty._.eco_chunk_vectors.shape == doc._.eco_span_vectors([]).shape == (0, 48)


def test_whitespace_tokens_take_no_place(nlp, small_wv):
    doc = nlp("  prime \n\n minister\t")
    assert len(doc) == 5
    assert_array_equal(doc._.eco_vector, small_wv.phrase_vector("prime minister"))
    assert doc._.eco_coverage == 1


def test_similarity(nlp, small_wv):
    span, other = nlp(TEXT)[1:3], nlp("police")
    expected = cosine(*small_wv.encode(["prime minister", "police"]))
    for police in (other, other[:], other[0], "Police", nlp.vocab["police"]):
        assert span._.eco_similarity(police) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(TypeError, match="Give a Span"):
        span._.eco_similarity(other._.eco_vector)


def test_similarity_across_models_is_refused(nlp, pipeline, small_wv, other_wv):
    with pytest.raises(ValueError, match="different ECO models"):
        nlp("police")._.eco_similarity(pipeline(other_wv)("police"))
    assert nlp("police")._.eco_similarity(pipeline(small_wv)("police")) == pytest.approx(1)


def test_most_similar_uses_the_index(nlp, small_wv):
    phrases = ["prime minister", "fire fighters", "new south wales", "security forces"]
    query = small_wv.phrase_vector("foreign minister")
    scores = {phrase: cosine(query, small_wv.phrase_vector(phrase)) for phrase in phrases}
    found = nlp("The Foreign Minister")[1:]._.eco_most_similar(2, include="phrases")
    assert [phrase for phrase, _ in found] == sorted(scores, key=scores.get, reverse=True)[:2]
    assert [score for _, score in found] == pytest.approx([scores[p] for p, _ in found], abs=2e-3)


def test_most_similar_without_an_index_gives_words(pipeline, small_wv):
    doc = pipeline(small_wv)("Police")
    found, expected = doc._.eco_most_similar(5), small_wv.most_similar("police", topn=5)
    assert [word for word, _ in found] == [word for word, _ in expected]
    with pytest.raises(ValueError, match="spacy-eco index"):
        doc._.eco_most_similar(5, include="phrases")


def test_the_bundled_model_answers_with_words_and_terms(pipeline):
    nlp = pipeline("en")
    found = nlp("killer shark")[:]._.eco_most_similar(10)
    assert len(found) == 10
    wv = nlp.get_pipe("eco_phrase_vectors").wv
    not_words = {text for text, _ in found if text not in wv}
    assert not_words and not_words <= set(wv.terms.texts())


def test_a_query_with_no_vector_finds_nothing_and_says_why(nlp, caplog):
    assert nlp("")._.eco_most_similar() == []
    assert "has no vector" in caplog.text


def test_many_spans_at_once(nlp, small_wv):
    doc = nlp(TEXT)
    doc.spans["found"] = spans = [doc[7:8], doc[1:3], doc[4:4], doc[0:3], doc[1:3]]
    expected = small_wv.encode(["Sydney", "prime minister", "", "The prime minister"])
    for given in (doc.spans["found"], spans, iter(spans)):
        assert_array_equal(doc._.eco_span_vectors(given), expected[[0, 1, 2, 3, 1]])


def test_many_spans_must_be_spans_of_the_doc(nlp):
    doc = nlp(TEXT)
    with pytest.raises(ValueError, match="another Doc"):
        doc._.eco_span_vectors([nlp(TEXT)[:2]])
    for wrong in ("found", doc[:2]):
        with pytest.raises(TypeError, match="Expected Spans"):
            doc._.eco_span_vectors(wrong)


def parsed(vocab, pos=True):
    return Doc(
        vocab,
        words=["The", "prime", "minister", "called", "police"],
        heads=[2, 2, 3, 3, 3],
        deps=["det", "amod", "nsubj", "ROOT", "dobj"],
        pos=["DET", "ADJ", "NOUN", "VERB", "NOUN"] if pos else None,
    )


def test_chunks_are_noun_chunks_given_a_parse(nlp, small_wv):
    doc = nlp(parsed(nlp.vocab))
    assert [chunk.text for chunk in doc._.eco_chunks] == ["The prime minister", "police"]
    assert_array_equal(doc._.eco_chunk_vectors, small_wv.encode(["the prime minister", "police"]))


@pytest.mark.parametrize(
    ("seed", "reason"), [(11, "no dependency parse"), (12, "no part-of-speech"), (13, "'xx'")]
)
def test_chunks_fall_back_to_ngrams_with_one_warning(pipeline, train, seed, reason):
    wv = train(seed).wv
    nlp = pipeline(wv)
    doc = nlp.make_doc("The prime minister called police")
    if reason == "no part-of-speech":
        doc = parsed(nlp.vocab, pos=False)
    elif reason == "'xx'":
        nlp = spacy.blank("xx")
        nlp.add_pipe("eco_phrase_vectors").load(wv)
        doc = parsed(nlp.vocab)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        texts = [chunk.text for chunk in nlp(doc)._.eco_chunks]
        matrix = nlp(doc.copy())._.eco_chunk_vectors
    assert [reason in str(warning.message) for warning in caught] == [True]
    assert caught[0].filename == __file__
    assert texts == [span.text for span in ngram_spans(doc)]
    assert "prime minister" in texts
    assert_array_equal(matrix, wv.encode(texts))


def test_a_language_without_spaces():
    sentences = [list("我喜欢大鲨鱼"), list("大鲨鱼喜欢我")] * 20
    wv = EcoWord2Vec(sentences, vector_size=48, min_count=1, sample=0, epochs=1, workers=1).wv
    nlp = spacy.blank("zh")
    nlp.add_pipe("eco_phrase_vectors").load(wv)
    span = nlp("我喜欢大鲨鱼")[3:]
    assert span._.eco_coverage == 1
    assert_array_equal(span._.eco_vector, wv.phrase_vector(["大", "鲨", "鱼"]))
    assert len(span._.eco_most_similar(2)) == 2


@pytest.mark.parametrize("count", [1, 60], ids=["sparse", "dense"])
def test_many_spans_match_one_by_one(nlp, count, monkeypatch):
    monkeypatch.setattr("spacy_eco.pipeline.span_words._REMEMBERED", 3)
    texts = [f"{TEXT} Well-known \n men don't say {'x' * 99}. " * 3, TEXT, TEXT, "police"]
    for doc in nlp.pipe(texts):
        spans = [doc[start : start + 1 + start % 5] for start in range(min(count, len(doc)))]
        assert_array_equal(doc._.eco_span_vectors(spans), [span._.eco_vector for span in spans])
