"""A Doc keeps its own model through whatever spaCy does to it, or says that it has lost it."""

import copy
import gc
import pickle
import weakref

import pytest
from numpy.testing import assert_array_equal
from spacy.tokens import Doc, DocBin

NAME = "eco_phrase_vectors"
TEXT = "The prime minister said police were in Sydney."


def through_docbin(doc, **settings):
    data = DocBin(docs=[doc], **settings).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(doc.vocab))


def through_bytes(doc, **settings):
    return Doc(doc.vocab).from_bytes(doc.to_bytes(**settings))


COPIES = {
    "Doc.copy": Doc.copy,
    "Span.as_doc": lambda doc: doc[:4].as_doc(copy_user_data=True),
    "Doc.from_docs": lambda doc: Doc.from_docs([doc, doc]),
}
ROUND_TRIPS = {
    **COPIES,
    "DocBin": lambda doc: through_docbin(doc, store_user_data=True),
    "Doc.to_bytes": through_bytes,
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "deepcopy": copy.deepcopy,
    "joined, then bytes": lambda doc: through_bytes(Doc.from_docs([doc, doc])),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", ROUND_TRIPS)
def test_two_pipelines_on_one_vocab_each_keep_their_model(pipeline, small_wv, other_wv, way):
    first, second = pipeline(small_wv), pipeline(other_wv)
    assert first.vocab is second.vocab
    docs = [ROUND_TRIPS[way](nlp(TEXT)) for nlp in (first, second)]
    for doc, wv in zip(docs, (small_wv, other_wv), strict=True):
        assert_array_equal(doc[1:3]._.eco_vector, wv.phrase_vector("prime minister"))


@pytest.mark.parametrize(
    "lose",
    [
        through_docbin,
        lambda doc: through_bytes(doc, exclude=["user_data"]),
        lambda doc: doc[:4].as_doc(),
        lambda doc: Doc(doc.vocab, words=[token.text for token in doc]),
    ],
)
def test_a_doc_without_its_id_says_what_to_do(nlp, small_wv, lose):
    doc = lose(nlp(TEXT))
    with pytest.raises(ValueError, match=r"store_user_data.*copy_user_data.*run the component"):
        _ = doc[1:3]._.eco_vector
    doc = nlp.get_pipe(NAME)(doc)
    assert_array_equal(doc[1:3]._.eco_vector, small_wv.phrase_vector("prime minister"))


def test_a_span_from_the_middle_as_a_doc(nlp, small_wv):
    doc = nlp(TEXT)[1:3].as_doc(copy_user_data=True)
    assert_array_equal(through_bytes(doc)._.eco_vector, small_wv.phrase_vector("prime minister"))


def test_joining_with_empty_and_unprocessed_docs(nlp, small_wv):
    doc = Doc.from_docs([nlp.make_doc("the"), nlp("prime minister"), nlp("")])
    assert_array_equal(doc._.eco_vector, small_wv.phrase_vector("the prime minister"))


def test_joining_docs_of_two_models_needs_a_choice(nlp, pipeline, other_wv):
    other = pipeline(other_wv)
    joined = Doc.from_docs([nlp("the"), other("police")])
    for doc in (joined, joined.copy(), through_bytes(joined)):
        with pytest.raises(ValueError, match="2 different"):
            _ = doc._.eco_vector
        doc = through_bytes(other(doc))
        assert_array_equal(doc._.eco_vector, other_wv.phrase_vector("the police"))


def test_merging_and_splitting_tokens(nlp, small_wv):
    doc = nlp(TEXT)
    expected = small_wv.encode(["the prime minister", TEXT])
    assert_array_equal(doc._.eco_span_vectors([doc[:3], doc[:]]), expected)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert_array_equal(doc[0]._.eco_vector, expected[0])
    assert_array_equal(doc._.eco_span_vectors([doc[:1], doc[:]]), expected)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["The ", "prime ", "minister"], heads=[(doc[0], 2)] * 3)
    assert_array_equal(doc._.eco_span_vectors([doc[:3], doc[:]]), expected)


def test_memory_zone(nlp, small_wv):
    for text in ("policewomen zqvk said", "ministering wkjq said", "policewomen zqvk said"):
        with nlp.memory_zone():
            doc = nlp(text)
            vector, matrix = doc._.eco_vector, doc._.eco_span_vectors([doc[:]])
            del doc
        assert_array_equal(vector, small_wv.phrase_vector(text))
        assert_array_equal(matrix, [vector])


def test_docs_keep_their_model_when_another_is_loaded(nlp, small_wv, other_wv):
    before = nlp("police")
    nlp.get_pipe(NAME).load(other_wv)
    assert_array_equal(before._.eco_vector, small_wv.phrase_vector("police"))
    assert_array_equal(nlp("police")._.eco_vector, other_wv.phrase_vector("police"))
    assert_array_equal(nlp(before)._.eco_vector, other_wv.phrase_vector("police"))


@pytest.mark.parametrize("way", COPIES)
def test_a_model_lives_as_long_as_a_doc_uses_it(pipeline, train, way):
    wv = train(seed=21).wv
    nlp = pipeline(wv)
    held = weakref.ref(nlp.get_pipe(NAME).wv)
    doc = COPIES[way](nlp(TEXT))
    del nlp
    gc.collect()
    assert_array_equal(doc[1:3]._.eco_vector, wv.phrase_vector("prime minister"))
    del doc
    gc.collect()
    assert held() is None


def test_a_stored_doc_needs_its_own_model_loaded(pipeline, nlp, train):
    wv = train(seed=22).wv
    data = pipeline(wv)("police").to_bytes()
    gc.collect()
    doc = Doc(nlp.vocab).from_bytes(data)
    with pytest.raises(ValueError, match="is not loaded"):
        _ = doc._.eco_vector
    kept, dropped = pipeline(wv), pipeline(wv)
    del dropped
    gc.collect()
    assert_array_equal(doc._.eco_vector, kept.get_pipe(NAME).wv.phrase_vector("police"))


def test_loading_again_and_again_leaks_nothing(nlp, train, tmp_path):
    component, held = nlp.get_pipe(NAME), []
    for seed in (23, 24):
        train(seed).wv.export(tmp_path / str(seed))
    for seed in (23, 23, 24, 23, 24, 24):
        held.append(weakref.ref(component.load(tmp_path / str(seed)).wv))
        assert len(nlp(TEXT)._.eco_most_similar(1)) == 1
    gc.collect()
    assert {id(wv()) for wv in held if wv() is not None} == {id(component.wv)}
