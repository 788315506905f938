import shutil
import zipfile
from pathlib import Path

import numpy as np
import spacy
from spacy.training import Example

from gensim_eco import PhraseIndex, load_vectors


def unpack(wheel, folder, monkeypatch):
    with zipfile.ZipFile(wheel.strip()) as archive:
        archive.extractall(folder)
    monkeypatch.syspath_prepend(folder)
    return next(folder.glob("*.dist-info/METADATA")).read_text("utf-8")


def test_the_wheel_works_without_the_model_folder(run, refused, trained, tmp_path, monkeypatch):
    model = shutil.copytree(trained, tmp_path / "model")
    command = ["package", model, tmp_path / "dist", "--name", "news", "--version", "1.2"]
    status, out, _ = run(*command)
    assert status == 0 and list((tmp_path / "dist").iterdir()) == [Path(out.strip())]
    assert Path(out.strip()).name == "en_news-1.2-py3-none-any.whl"
    assert "--force" in refused(*command)
    shutil.rmtree(model)

    assert "Requires-Dist: spacy-eco" in unpack(out, tmp_path / "site", monkeypatch)
    span, wv = spacy.load("en_news")("Sydney Police said")[:], load_vectors(trained)
    np.testing.assert_array_equal(span._.eco_vector, wv.phrase_vector("sydney police said"))
    index = PhraseIndex.load(trained / "index", wv)
    assert span._.eco_most_similar(5) == index.most_similar("sydney police said", 5)


def test_on_top_of_a_pipeline_and_without_the_index(run, trained, tmp_path, monkeypatch):
    base = spacy.blank("en")
    base.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Sydney"}])
    base.meta["license"] = "Base licence"
    base.to_disk(tmp_path / "base")
    (tmp_path / "base" / "LICENSE").write_text("Terms")
    options = ["--name", "en_ruled", "--pipeline", tmp_path / "base", "--no-index"]
    out = run("package", trained, tmp_path, *options).out
    assert "Base licence" in unpack(out, tmp_path / "site", monkeypatch)
    nlp = spacy.load("en_ruled")
    [entity] = nlp("Fires near Sydney").ents
    np.testing.assert_array_equal(entity._.eco_vector, load_vectors(trained)["sydney"])
    assert nlp.get_pipe("eco_phrase_vectors").index is None
    assert (nlp.path / "LICENSE").read_text() == "Terms"


def test_a_disabled_component_of_the_base_is_used(run, trained, small_wv, tmp_path, monkeypatch):
    base = spacy.blank("en")
    base.add_pipe("eco_phrase_vectors").load(small_wv)
    base.disable_pipe("eco_phrase_vectors")
    base.to_disk(tmp_path / "base")
    out = run("package", trained, tmp_path, "--name", "again", "--pipeline", tmp_path / "base").out
    unpack(out, tmp_path / "site", monkeypatch)
    vector = spacy.load("en_again")("fire")._.eco_vector
    np.testing.assert_array_equal(vector, load_vectors(trained)["fire"])


def test_a_base_that_was_trained_on_other_vectors_is_refused(refused, trained, small_wv, tmp_path):
    base = spacy.blank("en")
    base.add_pipe("eco_phrase_vectors").load(small_wv)
    embed = {"@architectures": "spacy_eco.EcoEmbed.v1", "width": 8}
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": embed}
    base.add_pipe("tagger", config={"model": model})
    examples = [Example.from_dict(base.make_doc("police said"), {"tags": ["N", "V"]})]
    base.initialize(lambda: examples)
    base.update(examples, annotates=["eco_phrase_vectors"])
    base.to_disk(tmp_path / "base")
    error = refused("package", trained, tmp_path / "dist", "--pipeline", tmp_path / "base")
    assert "trained on other ECO vectors" in error and not (tmp_path / "dist").exists()


def test_package_mistakes(refused, trained, small_wv, tmp_path):
    dist = tmp_path / "dist"
    assert "can't name a package" in refused("package", trained, dist, "--name", "my model")
    assert "not a version" in refused("package", trained, dist, "--version", "one")
    assert "spacy download" in refused("package", trained, dist, "--pipeline", "missing_pipeline")
    spacy.blank("de").to_disk(tmp_path / "de")
    assert "language" in refused("package", trained, dist, "--pipeline", tmp_path / "de")
    small_wv.export(tmp_path / "bare")
    assert "--lang" in refused("package", tmp_path / "bare", dist)
    assert not dist.exists()
