"""What is written loads again, and what would not is refused before anything is replaced."""

import pickle

import numpy as np
import pytest

from gensim_eco import EcoKeyedVectors, EcoMatcher, EcoWord2Vec, PhraseIndex, load_vectors
from gensim_eco.layout import Layout
from spacy_eco import SiameseEncoder

NAME = "eco_phrase_vectors"
EDITS = {
    "count": lambda wv: wv.set_vecattr("police", "count", 7),
    "counts in place": lambda wv: wv.expandos["count"].fill(3),
    "weight": lambda wv: wv.set_vecattr("police", "eco_weight", 0.5),
    "key": lambda wv: wv.index_to_key.__setitem__(-1, "okapi"),
    "subwords": lambda wv: setattr(wv, "subword_vectors", wv.subword_vectors[::-1].copy()),
    "composition": lambda wv: setattr(wv, "composition", "mean"),
    "meta": lambda wv: wv.meta.update(size=np.int64(3)),
}


@pytest.fixture
def wv(small_wv):
    return EcoKeyedVectors.from_bytes(small_wv.to_bytes())


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("composition", "slot", "no composition 'slot'"),
        ("meta", "a note", "would not load"),
        ("meta", {"when": object()}, "can't hold"),
        ("layout", Layout.plan(48, 2, 0), "'role_gains'"),
        ("vectors", lambda wv: wv.vectors.astype(np.float64), "float64"),
        ("index_to_key", lambda wv: ["same"] * len(wv), "keys"),
    ],
)
def test_a_good_export_is_never_replaced_by_a_bad_one(wv, small_wv, tmp_path, name, value, message):
    wv.export(tmp_path)
    setattr(wv, name, value(wv) if callable(value) else value)
    for store in (lambda: wv.export(tmp_path), wv.to_bytes, lambda: EcoMatcher(["a"], wv)):
        with pytest.raises((ValueError, TypeError), match=message):
            store()
    assert load_vectors(tmp_path, verify=True).fingerprint == small_wv.fingerprint


@pytest.mark.parametrize("edit", EDITS)
def test_the_fingerprint_follows_an_edit(wv, small_wv, edit):
    EDITS[edit](wv)
    stored = EcoKeyedVectors.from_bytes(wv.to_bytes()).fingerprint
    assert stored != small_wv.fingerprint
    for each in (wv, wv.snapshot(), pickle.loads(pickle.dumps(wv))):
        assert each.fingerprint == stored


def test_edited_vectors_need_a_new_index_and_then_load_again(wv, phrase_index, pipeline, tmp_path):
    EDITS["count"](wv)
    with pytest.raises(ValueError, match="last changed"):
        pipeline(wv, phrase_index)
    pipeline(wv, PhraseIndex.build(wv, phrase_index.phrases())).get_pipe(NAME).to_disk(tmp_path)
    loaded = pipeline().get_pipe(NAME).from_disk(tmp_path)
    assert loaded.wv.get_vecattr("police", "count") == 7
    assert loaded.index.phrases() == phrase_index.phrases()


@pytest.mark.parametrize("edit", ["count", "composition"])
@pytest.mark.parametrize("siamese", [False, True])
def test_an_edit_under_an_index_stops_the_save(wv, pipeline, tmp_path, edit, siamese):
    wv.meta["own"] = edit  # so that no other test's pipeline shares the model
    model = SiameseEncoder(wv, hidden=4) if siamese else wv
    index = PhraseIndex.build(model, ["bush fire"])
    component = pipeline(model, index).get_pipe(NAME)
    for encoder in (component.wv, index.encoder):
        EDITS[edit](encoder.wv if siamese else encoder)
    saves = [lambda: component.to_disk(tmp_path), component.to_bytes]
    for save in (*saves, lambda: index.export(tmp_path), lambda: pickle.dumps(index)):
        with pytest.raises(ValueError, match="edited"):
            save()
    assert not list(tmp_path.iterdir())


def test_an_index_over_numpy_tokens_is_stored():
    sentences = np.random.default_rng(0).integers(20, size=(50, 8))
    wv = EcoWord2Vec([list(row) for row in sentences], vector_size=12, epochs=1).wv
    index = PhraseIndex.build(wv, sentences[:5, :2])
    expected = PhraseIndex.build(wv, sentences[:5, :2].tolist()).most_similar([3, 4])
    assert PhraseIndex.from_bytes(index.to_bytes(), wv).most_similar([3, 4]) == expected


def test_the_limit_of_to_bytes_is_stated(nlp, monkeypatch, caplog):
    component = nlp.get_pipe(NAME)
    data = component.to_bytes()
    monkeypatch.setattr("spacy_eco.pipeline.blobs.LIMIT", len(data) - 1)
    assert component.to_bytes() == data and "`nlp.to_bytes` holds under 4 GiB" in caplog.text
    monkeypatch.setattr("spacy_eco.pipeline.blobs.LIMIT", 1000)
    with pytest.raises(ValueError, match=r"under 4 GiB.*to_disk"):
        nlp.to_bytes()
