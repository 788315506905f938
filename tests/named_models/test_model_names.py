"""Which model a name or a path opens."""

import json
import pickle
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal

import gensim_eco
import spacy_eco
from gensim_eco import EcoMatcher, EcoVectorizer, PhraseIndex, load_vectors, named_models
from gensim_eco.named_models import ModelNotInstalledError
from spacy_eco import SiameseEncoder, load_model

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def other_wv(small_wv):
    wv = small_wv.snapshot()
    wv.composition = "mean"
    return wv


def test_a_shipped_name_works_wherever_en_does(install, small_wv, run):
    folder = install("news", "acme_news")
    small_wv.export(folder)
    PhraseIndex.build(small_wv, ["bush fire"]).export(folder / "index")

    eco = spacy.blank("en").add_pipe("eco_phrase_vectors").load("news")
    opened = [
        load_vectors("news"),
        load_model("news"),
        eco.wv,
        EcoMatcher(["fire"], "news").model,
        EcoVectorizer("news").fit(["fire"]).encoder_,
        SiameseEncoder("news").wv,
    ]
    assert {wv.fingerprint for wv in opened} == {small_wv.fingerprint}
    assert [phrase.text for phrase in eco.index.phrases()] == ["bush fire"]
    facts = json.loads(run("info", "news", "--json").out)
    assert facts["fingerprint"] == small_wv.fingerprint and facts["index"]["phrases"] == 1


def test_the_index_command_does_not_write_into_a_package(install, small_wv, refused, write):
    small_wv.export(install("news", "acme_news"))
    assert "read-only" in refused("index", "news", write("bush fire\n", "list.txt"), "--list")


@pytest.mark.parametrize("name", ["en", "en-v1", "en-v2", "news"])
@pytest.mark.parametrize("as_path", [Path, "./{}".format, "{}/".format])
def test_a_path_is_never_a_name(name, as_path, install, small_wv, other_wv):
    other_wv.export(install("news", "acme_news"))
    with pytest.raises(FileNotFoundError, match="not an exported model"):
        load_vectors(as_path(name))
    small_wv.export(name)
    assert load_model(as_path(name)).fingerprint == small_wv.fingerprint


def test_a_users_export_wins_over_a_shipped_name_with_a_warning(install, small_wv, other_wv):
    small_wv.export("news")
    assert load_vectors("news").fingerprint == small_wv.fingerprint
    other_wv.export(install("news", "acme_news"))
    with pytest.warns(UserWarning, match="The folder is used"):
        assert load_vectors("news").fingerprint == small_wv.fingerprint


def test_a_shipped_name_wins_over_another_path_with_a_warning(install, small_wv):
    small_wv.export(install("news", "acme_news"))
    Path("news").mkdir()
    with pytest.warns(UserWarning, match="The installed model is used"):
        assert load_vectors("news").fingerprint == small_wv.fingerprint


def test_a_folder_called_en_v2_opens_as_it_did_before_that_was_a_name(small_wv):
    small_wv.export("en-v2")
    assert load_vectors("en-v2").fingerprint == small_wv.fingerprint


def test_nothing_takes_a_bundled_name(install, small_wv):
    small_wv.export(install("en-v1", "acme_news"))
    small_wv.export("en-v1")
    assert load_vectors("en-v1").fingerprint == named_models.EN_V1.fingerprint


def test_two_packages_with_one_name_are_refused(install, small_wv):
    for package in ("acme_news", "daily_news"):
        small_wv.export(install("news", package))
    with pytest.raises(ValueError, match="acme_news and daily_news each ship"):
        load_vectors("news")


def test_a_missing_model_says_how_to_install_it(refused, news):
    with pytest.raises(ModelNotInstalledError, match=r"pip install .*models.en-v2") as raised:
        load_vectors("en-v2")
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    assert "pip install" in refused("info", "en-v2")
    assert "pip install" in refused("train", news, "out", "--teacher", "en-v2")


def test_the_command_names_the_repository_that_pip_recorded(install, tmp_path, monkeypatch):
    monkeypatch.setattr(named_models, "__file__", str(tmp_path / "site/gensim_eco/module.py"))
    site = install("unused", "spacy_eco").parent
    origin = {"url": "https://example.org/eco.git", "vcs_info": {"vcs": "git"}}
    (site / "spacy_eco-1.0.dist-info" / "direct_url.json").write_text(json.dumps(origin))
    command = 'pip install "git+https://example.org/eco.git#subdirectory=models/en-v2"'
    assert command in named_models.how_to_install("en-v2")


def test_a_siamese_folder_is_a_model_for_the_matcher_and_the_vectorizer(fit, install):
    siamese, texts = fit(), ["bush fire", "police said"]
    siamese.export("tuned")
    siamese.export(install("tuned-news", "acme_tuned"))
    expected = EcoMatcher(texts, siamese).match(["fires in the bush"], threshold=0)
    for model in ("tuned", Path("tuned"), "tuned-news"):
        assert EcoMatcher(texts, model).match(["fires in the bush"], threshold=0) == expected
        rows = EcoVectorizer(model, length=None).fit_transform(texts)
        assert_allclose(rows, siamese.encode(texts), atol=1e-6)
    assert_array_equal(load_model("tuned-news").encode(texts), siamese.encode(texts))


def test_an_index_is_no_model(small_wv):
    PhraseIndex.build(small_wv).export("index")
    with pytest.raises(ValueError, match="of kind 'phrase-index'"):
        EcoMatcher(["fire"], "index")


def test_both_packages_have_the_installed_version():
    installed = spacy.util.get_package_version("spacy-eco")
    assert gensim_eco.__version__ == spacy_eco.__version__ == installed
