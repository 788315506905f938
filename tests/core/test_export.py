"""`export` and `load_vectors`."""

import json
import os
import pickle

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, TextRules, load_vectors
from gensim_eco.store import storage

PHRASES = ["the prime minister", "Sydney's well-known harbour", "palestinean", ""]
TOLERANCE = {"float32": 0, "float16": 2**-11, "int8": 1 / 254}


@pytest.fixture
def folder(small_wv, tmp_path):
    small_wv.export(tmp_path / "model")
    return tmp_path / "model"


def tables_file(folder):
    (file,) = folder.glob("*.safetensors")
    return file


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    keys=st.lists(st.text() | st.integers(0, 10**12), min_size=1, max_size=8, unique=True),
    shape=st.tuples(st.integers(1, 3), st.integers(1, 9), st.integers(0, 5)),
    dtype=st.sampled_from(list(TOLERANCE)),
    scale=st.sampled_from([0, 1e-6, 1, 1000]),
)
def test_round_trip(make_vectors, tmp_path_factory, keys, shape, dtype, scale):
    wv = make_vectors(keys, *shape, composition="mean", text_rules=TextRules("upper", False))
    wv.vectors *= scale
    wv.meta["note"] = "é"
    folder = tmp_path_factory.getbasetemp() / "round-trip"
    wv.export(folder, dtype)
    for loaded in (
        load_vectors(folder, verify=True),
        EcoKeyedVectors.from_bytes(wv.to_bytes(dtype)),
    ):
        for name in ("index_to_key", "layout", "composition", "text_rules", "meta"):
            assert getattr(loaded, name) == getattr(wv, name)
        bound = TOLERANCE[dtype] * np.abs(wv.vectors).max(axis=1, keepdims=True) * 1.001 + 6e-8
        assert (np.abs(loaded.vectors - wv.vectors) <= bound).all()
        assert np.array_equal(loaded.encode([[key] for key in keys]), loaded.vectors)
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_tables_are_mapped_and_decoded_on_demand(small_wv, tmp_path, dtype):
    small_wv.export(tmp_path, dtype)
    wv = load_vectors(tmp_path)
    np.testing.assert_allclose(wv.encode(PHRASES), small_wv.encode(PHRASES), atol=0.01)
    np.testing.assert_allclose(wv["sydney"], small_wv["sydney"], atol=0.01)
    values = wv._table().values
    assert (values.dtype, values.flags.owndata, values.flags.writeable) == (dtype, False, False)
    assert wv._decoded is None
    cosines = [each.most_similar("sydney", topn=None) for each in (wv, small_wv)]
    np.testing.assert_allclose(*cosines, atol=0.01)
    assert safetensors.numpy.load_file(tables_file(tmp_path))["vectors"].dtype == dtype

    wv.save(tmp_path / "pickled")
    copies = pickle.loads(pickle.dumps(wv)), EcoKeyedVectors.load(tmp_path / "pickled")
    for copy in (*copies, EcoKeyedVectors.from_bytes(wv.to_bytes())):
        assert np.array_equal(copy.encode(PHRASES), wv.encode(PHRASES))
        assert copy.fingerprint == wv.fingerprint


def test_fingerprint_and_snapshot_follow_the_content(sentences, tmp_path):
    model = EcoWord2Vec(sentences, vector_size=16, epochs=1)
    snapshot, before = model.wv.snapshot(), model.wv.encode(PHRASES)
    model.wv.export(tmp_path)
    assert snapshot.fingerprint == model.wv.fingerprint == load_vectors(tmp_path).fingerprint
    second = snapshot.snapshot()
    assert np.shares_memory(second.vectors, snapshot.vectors)
    second["orca"] = second["the"]
    assert "orca" not in snapshot and second.fingerprint != snapshot.fingerprint
    model.train(sentences, total_examples=300, epochs=1)
    assert model.wv.fingerprint != snapshot.fingerprint
    assert np.array_equal(snapshot.encode(PHRASES), before)
    snapshot.composition = "mean"
    assert snapshot.fingerprint != load_vectors(tmp_path).fingerprint


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps files that are mapped")
def test_an_open_model_survives_being_replaced(folder, make_vectors, small_wv):
    opened = load_vectors(folder)
    (folder / "notes.txt").write_text("mine")
    (folder / f"tables-{'0' * 16}.safetensors").write_text("mine too")
    make_vectors(["a"]).export(folder)
    assert np.array_equal(opened.vectors, small_wv.vectors)
    assert load_vectors(folder).index_to_key == ["a"]
    assert len(list(folder.iterdir())) == 4


def test_a_foreign_manifest_is_not_overwritten(small_wv, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my app"}')
    with pytest.raises(FileExistsError, match="another folder"):
        small_wv.export(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"name": "my app"}']


def rewrite_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-9])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "manifest.json").unlink(), "not an exported model"),
        (lambda f: tables_file(f).unlink(), "is missing"),
        (lambda f: truncate(tables_file(f)), "truncated"),
        (lambda f: tables_file(f).write_bytes(b""), "truncated"),
        (lambda f: truncate(f / "manifest.json"), "truncated"),
        (
            lambda f: rewrite_manifest(f, format_version=storage.FORMAT_VERSION + 1),
            "Upgrade spacy-eco",
        ),
        (lambda f: rewrite_manifest(f, meta={}), "altered"),
        (lambda f: rewrite_manifest(f, file="../other.safetensors"), "altered"),
        (lambda f: safetensors.numpy.save_file({"a": np.zeros(1)}, tables_file(f)), "is missing"),
    ],
)
def test_damage_gets_a_clear_error(folder, damage, message):
    damage(folder)
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        load_vectors(folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda tables: {"vectors": tables["vectors"][:-1]},
        lambda tables: {"vectors": tables["vectors"].astype(np.float64)},
        lambda tables: {"vectors": tables["vectors"].astype(np.int8)},
        lambda tables: {"subwords": tables["subwords"][:, :-1]},
        lambda tables: {"keys": storage.pack_json(["a"])},
    ],
)
def test_shapes_are_checked_even_if_the_manifest_agrees(folder, change):
    store = storage.read_store(folder, "vectors")
    storage.write_store(folder, "vectors", store.meta, store.tables | change(store.tables))
    with pytest.raises(ValueError, match="damaged"):
        load_vectors(folder)


def test_verify_finds_an_altered_byte(folder):
    data = bytearray(tables_file(folder).read_bytes())
    data[len(data) // 2] ^= 1
    tables_file(folder).write_bytes(data)
    load_vectors(folder)
    with pytest.raises(ValueError, match="checksum"):
        load_vectors(folder, verify=True)


def test_what_an_export_cannot_hold_is_refused(make_vectors, tmp_path):
    with pytest.raises(TypeError, match="save"):
        make_vectors([("a", "tuple")]).export(tmp_path)
    with pytest.raises(ValueError, match="int8"):
        make_vectors(["a"]).export(tmp_path, "int4")
    with pytest.raises(ValueError, match="Train"):
        EcoWord2Vec().wv.export(tmp_path)
