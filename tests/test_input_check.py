"""Every entry point refuses what a loop would turn into other things than phrases."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from gensim_eco import EcoMatcher, EcoWord2Vec, PhraseIndex, distill
from gensim_eco.evaluation import AveragedVectors, check_held_out, evaluate
from spacy_eco import SiameseEncoder

pandas = pytest.importorskip("pandas")
polars = pytest.importorskip("polars")

TEXTS = ["air strike", "police said"]
TAKE_MANY = {
    "encode": lambda wv, given: wv.encode(given),
    "siamese": lambda wv, given: SiameseEncoder(wv, hidden=8).encode(given),
    "average": lambda wv, given: AveragedVectors(wv).encode(given),
    "build": lambda wv, given: PhraseIndex.build(wv, given).search(["air"]),
    "search": lambda wv, given: PhraseIndex.build(wv, ["air force"]).search(given),
    "match": lambda wv, given: EcoMatcher(TEXTS, wv).match(given),
}
TAKE_TEXT = {
    "held out": lambda wv, given: check_held_out(wv, given),
    "train": lambda wv, given: EcoWord2Vec(given),
    "distill": lambda wv, given: distill(wv, wv, given),
}
TAKE_ONE = {
    "vector": lambda wv, given: wv.phrase_vector(given),
    "similarity": lambda wv, given: wv.phrase_similarity(given, "air"),
    "coverage": lambda wv, given: wv.coverage(given),
    "encode": lambda wv, given: wv.encode([given]),
    "siamese": lambda wv, given: SiameseEncoder(wv, hidden=8).phrase_vector(given),
    "build": lambda wv, given: PhraseIndex.build(wv, [given]),
    "nearest": lambda wv, given: PhraseIndex.build(wv, TEXTS).most_similar(given),
}


@pytest.mark.parametrize("call", [*TAKE_MANY, *TAKE_TEXT])
@pytest.mark.parametrize(
    ("given", "cure"),
    [
        (pandas.DataFrame({"text": TEXTS}), "one column"),
        (polars.DataFrame({"text": TEXTS}), "one column"),
        (dict(enumerate(TEXTS)), r"values\(\)"),
    ],
    ids=["pandas", "polars", "dict"],
)
def test_a_table_or_a_mapping_is_refused(small_wv, call, given, cure):
    with pytest.raises(TypeError, match=cure):
        (TAKE_MANY | TAKE_TEXT)[call](small_wv, given)


@pytest.mark.parametrize("call", TAKE_MANY)
@pytest.mark.parametrize(("given", "cause"), [("air", "one string"), (Path("a.txt"), "a path")])
def test_one_string_or_path_is_refused(small_wv, call, given, cause):
    with pytest.raises(TypeError, match=cause):
        TAKE_MANY[call](small_wv, given)


@pytest.mark.parametrize("call", TAKE_MANY)
@pytest.mark.parametrize(
    "column", [pandas.Series, polars.Series, np.array, tuple, iter, Counter, dict.fromkeys]
)
def test_a_column_is_a_list(small_wv, call, column):
    found, expected = (TAKE_MANY[call](small_wv, given) for given in (column(TEXTS), TEXTS))
    assert np.array_equal(found, expected) if isinstance(found, np.ndarray) else found == expected


@pytest.mark.parametrize("call", TAKE_ONE)
@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (np.ones(48, np.float32), "not a vector"),
        ([b"air", b"strike"], "Decode"),
        (b"air strike", "not bytes"),
        (["air", None], "missing value"),
        (float("nan"), "missing value"),
    ],
    ids=["vector", "tokens of bytes", "bytes", "None", "NaN"],
)
def test_what_is_no_phrase_is_refused(small_wv, call, given, cause):
    with pytest.raises(TypeError, match=cause):
        TAKE_ONE[call](small_wv, given)


@pytest.mark.parametrize("tokens", [[1, 2], [b"a", b"b"]])
def test_keys_of_another_kind_are_still_tokens(tokens):
    wv = EcoWord2Vec([tokens] * 20, vector_size=12).wv
    assert wv.coverage(tokens) == 1
    np.testing.assert_allclose(wv.phrase_vector(tokens[:1]), wv.get_vector(tokens[0]), atol=1e-6)


def test_a_table_is_neither_terms_nor_files(small_wv):
    table = pandas.DataFrame({"police": TEXTS})
    for call in (small_wv.most_similar, lambda given: evaluate(small_wv, given)):
        with pytest.raises(TypeError, match="table"):
            call(table)


def test_an_arrow_column_is_a_list_of_phrases(small_wv):
    pa = pytest.importorskip("pyarrow")
    texts = ["red tape", "the police"]
    column = pa.table({"text": texts})["text"]
    assert (small_wv.encode(column) == small_wv.encode(texts)).all()
    assert [phrase.text for phrase in PhraseIndex.build(small_wv, column).phrases()] == texts
    with_a_gap = pa.chunked_array([["red tape"], [None]]).dictionary_encode()
    assert EcoMatcher(with_a_gap, small_wv).names == ["red tape", ""]
