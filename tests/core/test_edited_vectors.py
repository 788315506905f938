"""gensim's own ways to change vectors, against plain KeyedVectors that get the same change."""

import copy

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_eco import EcoWord2Vec, load_vectors


@pytest.fixture(scope="module")
def model(sentences):
    return EcoWord2Vec(sentences, vector_size=48, min_count=2, epochs=2)


def shuffle_counts(wv):
    for number, key in enumerate(wv.index_to_key):
        wv.set_vecattr(key, "count", number + 1)
    wv.sort_by_descending_frequency()


EDITS = {
    "add_vectors": lambda wv: wv.add_vectors(["novel"], 9 * wv.vectors[7:8]),
    "replace": lambda wv: wv.add_vectors(["police"], 9 * wv.vectors[7:8], replace=True),
    "add_vector": lambda wv: wv.add_vector("novel", 9 * wv.vectors[7]),
    "set": lambda wv: wv.__setitem__("police", 9 * wv.vectors[7]),
    "set new": lambda wv: wv.__setitem__("novel", 9 * wv.vectors[7]),
    "sort": shuffle_counts,
    "normalize": lambda wv: wv.unit_normalize_all(),
}


@pytest.mark.filterwarnings("ignore:Adding single vectors")
@pytest.mark.parametrize("edit", EDITS)
def test_cosines_follow_an_edit(model, edit):
    wv = copy.deepcopy(model.wv)
    wv.vectors *= np.linspace(1, 3, len(wv), dtype=np.float32)[:, np.newaxis]
    wv.most_similar("said")
    EDITS[edit](wv)
    unit = wv.vectors / np.linalg.norm(wv.vectors, axis=1, keepdims=True)
    expected = unit @ unit[wv.key_to_index["said"]]
    np.testing.assert_allclose(wv.most_similar("said", topn=None), expected, atol=1e-5)
    np.testing.assert_allclose(wv.phrase_vector("police"), wv["police"], atol=1e-5)


@pytest.mark.parametrize("source", ["trained", "loaded", "en", "en-v1"])
def test_after_normalizing_a_misspelling_is_no_longer_than_a_word(model, tmp_path, source):
    if source == "loaded":
        model.wv.export(tmp_path)
    wv = copy.deepcopy(model.wv) if source == "trained" else None
    wv = wv or load_vectors(tmp_path if source == "loaded" else source)
    before = np.array(wv["police"])
    wv.unit_normalize_all()
    np.testing.assert_allclose(wv["police"], before / np.linalg.norm(before), atol=1e-6)
    typos = ["goverment", "ministre", "palestinean", "austrailia", "securty"]
    assert 0.5 < np.median(np.linalg.norm(wv.encode(typos), axis=1)) < 1.2
    if source.startswith("en"):
        np.testing.assert_array_equal(load_vectors(source)["police"], before)


def test_vocab_has_gensims_advice(model):
    with pytest.raises(AttributeError) as theirs:
        KeyedVectors(2).vocab  # noqa: B018
    with pytest.raises(AttributeError) as ours:
        model.wv.vocab  # noqa: B018
    assert str(ours.value) == str(theirs.value)


def train_on(model, sentences):
    model.train(sentences, total_examples=len(sentences), epochs=1)
    return model


def test_a_joblib_worker_trains_as_this_process_does(model, sentences, table_bytes):
    joblib = pytest.importorskip("joblib")
    (there,) = joblib.Parallel(2, max_nbytes=100)([joblib.delayed(train_on)(model, sentences)])
    assert table_bytes(there) == table_bytes(train_on(copy.deepcopy(model), sentences))


def test_a_bad_setting_is_not_saved_over_a_good_file(model, tmp_path):
    wv = copy.deepcopy(model.wv)
    wv.save(tmp_path / "wv")
    with pytest.raises(TypeError, match="TextRules"):
        wv.text_rules = "lower"
    wv.composition = "slot"
    with pytest.raises(ValueError, match="slots"):
        wv.save(tmp_path / "wv")
    assert type(wv).load(tmp_path / "wv").composition == "headed"
