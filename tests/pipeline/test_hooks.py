import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
from numpy.testing import assert_array_equal

FORMAT_1 = Path(__file__).parent.parent / "frozen" / "vectors-1" / "float32"
TEXT = "The prime minister said police were in Sydney."


@pytest.fixture
def nlp(pipeline, small_wv):
    return pipeline(small_wv, override_vectors=True)


def test_spacys_own_attributes_answer_with_eco(nlp, small_wv):
    doc = nlp.make_doc(TEXT)
    assert doc.vector_norm == 0  # now cached
    doc = nlp(doc)
    phrases = [doc, doc[1:3], doc[4]]
    vectors = small_wv.encode([TEXT, "prime minister", "police"])
    norms = np.linalg.norm(vectors, axis=1)
    cosines = vectors @ vectors.T / np.outer(norms, norms)
    for phrase, vector, norm, row in zip(phrases, vectors, norms, cosines, strict=True):
        assert phrase.has_vector
        assert_array_equal(phrase.vector, vector)
        assert phrase.vector_norm == pytest.approx(norm, rel=1e-5)
        assert [phrase.similarity(other) for other in phrases] == pytest.approx(row, abs=1e-5)
    assert not doc[2:2].has_vector


@pytest.mark.parametrize("text", ["police", "the prime minister", "zzqx", "ꙮꙮꙮ ☃", " "])
def test_identical_text_has_similarity_1_even_without_a_vector(nlp, pipeline, text):
    stored = pipeline(FORMAT_1, override_vectors=True)
    for own in (nlp, stored):
        a, b = own(text), own(text)
        assert a.similarity(b) == a[:].similarity(b[:]) == a.similarity(b[:]) == 1
        assert a[0].similarity(b[0]) == a[0].similarity(own.vocab[b[0].text]) == 1
    assert not stored("ꙮꙮꙮ").has_vector and stored(text).similarity(stored("ꙮꙮ")) == 0


def test_copies_keep_the_hooks(nlp, small_wv):
    doc = nlp(TEXT)
    for copy in (doc.copy(), doc[:4].as_doc(copy_user_data=True), pickle.loads(pickle.dumps(doc))):
        assert_array_equal(copy[1:3].vector, small_wv.phrase_vector("prime minister"))


def test_the_option_is_saved(nlp, small_wv, tmp_path):
    nlp.to_disk(tmp_path)
    span = spacy.load(tmp_path)(TEXT)[1:3]
    assert_array_equal(span.vector, small_wv.phrase_vector("prime minister"))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_users_own_worker_process_is_not_refused(nlp, small_wv):
    def work():
        assert_array_equal(nlp("police")[:].vector, small_wv.phrase_vector("police"))

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
