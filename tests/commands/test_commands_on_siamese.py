import json
import zipfile

import numpy as np
import pytest
import spacy

from gensim_eco import load_vectors
from spacy_eco import SiameseEncoder


@pytest.fixture(scope="module")
def encoder(trained):
    wv = load_vectors(trained)
    words = [word for word in wv.index_to_key if word.isalpha()]
    encoder = SiameseEncoder(wv)
    encoder.fit([(word, f"the {word}") for word in words[1:60]], epochs=1)
    return encoder


@pytest.fixture
def folder(encoder, tmp_path):
    encoder.export(tmp_path / "siamese")
    return tmp_path / "siamese"


def test_index_similar_encode_and_info(run, refused, encoder, folder, news):
    assert run("index", folder, news).status == 0
    answer = json.loads(run("similar", folder, "Police said", "--json", "--include", "phrases").out)
    best = answer["matches"][0]
    expected = encoder.phrase_similarity("police said", best["text"])
    assert best["similarity"] == pytest.approx(expected, abs=1e-4)
    record = json.loads(run("encode", folder, stdin=b"police said").out)
    np.testing.assert_allclose(record["vector"], encoder.phrase_vector("police said"), atol=1e-6)
    assert "Siamese" in run("info", folder, "--verify").out
    assert "--composition" in refused("encode", folder, "--composition", "mean")


def test_plot_draws_its_loss(run, folder, tmp_path):
    pytest.importorskip("matplotlib")
    assert run("plot", folder, "--loss", "-o", tmp_path / "loss.svg").status == 0
    assert "Training loss" in (tmp_path / "loss.svg").read_text("utf-8")


def test_package_uses_its_component(run, encoder, folder, tmp_path, monkeypatch):
    with zipfile.ZipFile(run("package", folder, tmp_path, "--name", "twin").out.strip()) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    vector = spacy.load("en_twin")("Police said")[:]._.eco_projection
    np.testing.assert_allclose(vector, encoder.phrase_vector("police said"), atol=1e-6)
