"""Files written by earlier releases. Never rewrite them: add a folder for a new format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors

FROZEN = Path(__file__).parent.parent / "frozen" / "vectors-1"
EXPECTED = json.loads((FROZEN / "expected.json").read_text("utf-8"))
FROZEN_2 = FROZEN.with_name("vectors-2")
EXPECTED_2 = json.loads((FROZEN_2 / "expected.json").read_text("utf-8"))


def check(wv, tolerance=1e-6):
    for composition, expected in EXPECTED["vectors"].items():
        found = wv.encode(EXPECTED["phrases"], None if composition == "default" else composition)
        np.testing.assert_allclose(found, expected, atol=tolerance)
    assert wv.get_vecattr("shark", "count") == 40


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 1e-6), ("float16", 2e-3), ("int8", 2e-2)]
)
def test_exports(dtype, tolerance):
    check(load_vectors(FROZEN / dtype, verify=True), tolerance)


def test_bytes():
    check(EcoKeyedVectors.from_bytes((FROZEN / "vectors.bin").read_bytes()))


def test_saved_vectors():
    check(EcoKeyedVectors.load(FROZEN / "vectors.pickle"))
    check(EcoKeyedVectors.load(FROZEN / "int8.pickle"), 2e-2)


def test_saved_model_trains_on():
    check(EcoWord2Vec.load(FROZEN / "saved" / "model", mmap="r").wv)
    model = EcoWord2Vec.load(FROZEN / "saved" / "model")
    model.train(EXPECTED["corpus"], total_examples=1, epochs=1, start_alpha=1e-9, end_alpha=0)
    check(model.wv, 1e-3)


def test_checkpoint_resumes(tmp_path):
    shutil.copy(FROZEN / "checkpoint", tmp_path)
    check(EcoWord2Vec.resume(tmp_path / "checkpoint", EXPECTED["corpus"] * 20).wv, 2e-3)


def check_2(wv, name, tolerance=1e-6):
    for composition, expected in EXPECTED_2[name]["vectors"].items():
        found = wv.encode(EXPECTED_2["phrases"], None if composition == "default" else composition)
        np.testing.assert_allclose(found, expected, atol=tolerance)


@pytest.mark.parametrize("name", ["untaught", "taught"])
def test_exports_of_format_2(name):
    wv = load_vectors(FROZEN_2 / name, verify=True)
    check_2(wv, name)
    # Stored indexes and Docs name their model by this.
    assert EcoKeyedVectors.from_bytes(wv.to_bytes()).fingerprint == EXPECTED_2[name]["fingerprint"]


def test_saved_taught_vectors():
    check_2(EcoKeyedVectors.load(FROZEN_2 / "taught.pickle"), "taught", 1e-2)


def test_saved_model_of_format_2_trains_on():
    check_2(EcoWord2Vec.load(FROZEN_2 / "saved" / "model", mmap="r").wv, "untaught")
    model = EcoWord2Vec.load(FROZEN_2 / "saved" / "model")
    model.train(EXPECTED_2["corpus"], total_examples=3, epochs=1, start_alpha=1e-9, end_alpha=0)
    check_2(model.wv, "untaught", 1e-3)
