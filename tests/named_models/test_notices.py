"""Licences credit their sources, and go wherever a model is copied."""

import zipfile

import pytest
import spacy

from gensim_eco import EcoMatcher, PhraseIndex, distill, load_vectors, named_models, notices
from gensim_eco.notices import NOTICE_FILE
from spacy_eco import SiameseEncoder

DISCLAIMER = "PRINCETON UNIVERSITY MAKES NO REPRESENTATIONS OR WARRANTIES"
CREDITS = "By the Acme news desk, with Zoë's help.\n"


def in_one_line(text):
    return " ".join(text.split())


@pytest.fixture
def licensed_wv(small_wv):
    wv = small_wv.snapshot()
    wv.meta.update(lang="en", license="CC BY 4.0, from Acme")
    return wv


@pytest.fixture
def licensed_en(new_en, licensed_wv):
    licensed_wv.export(named_models.BUNDLED / "en")
    (named_models.BUNDLED / "en" / "LICENSE.txt").write_text(CREDITS, "utf-8")
    return load_vectors("en")


def test_what_was_made_from_wordnet_has_its_notice():
    matcher = (named_models.BUNDLED / "matcher" / "LICENSE.txt").read_text("utf-8")
    for text in (matcher, notices.notice_of(load_vectors("en"))):
        assert "Open English WordNet" in text and DISCLAIMER in in_one_line(text)
    assert all(source in matcher for source in ("AutoFJ", "GeoNames", "rigour", "Unicode"))
    assert "Wikipedia" in notices.notice_of(load_vectors("en-v1"))


def test_a_copy_of_en_v2_has_its_licence_without_the_package(new_en, en_v2_folder):
    licence = (en_v2_folder / "LICENSE.txt").read_text("utf-8")
    assert DISCLAIMER in in_one_line(licence)
    assert notices.notice_of(load_vectors(en_v2_folder)) == licence


def test_every_copy_gets_the_notice(licensed_en, lee_sentences, tmp_path):
    copies = {
        "vectors": licensed_en,
        "edited": load_vectors("en"),
        "adapted": distill(licensed_en, "en", lee_sentences[:50]),
        "matcher": EcoMatcher(["fire"]),
        "siamese": SiameseEncoder("en"),
        "index": PhraseIndex.build(licensed_en),
    }
    copies["edited"].composition = "mean"
    for name, copy in copies.items():
        copy.export(tmp_path / name)
        assert (tmp_path / name / NOTICE_FILE).read_text("utf-8").endswith(CREDITS), name

    assert "libpostal" in (tmp_path / "matcher" / NOTICE_FILE).read_text("utf-8")

    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load(tmp_path / "vectors")
    nlp.add_pipe("eco_linker").load(["fire"])
    nlp.to_disk(tmp_path / "nlp")
    for name in nlp.pipe_names:
        assert (tmp_path / "nlp" / name / NOTICE_FILE).read_text("utf-8").endswith(CREDITS)


def test_the_notice_goes_with_its_model_and_the_users_files_stay(licensed_en, small_wv, tmp_path):
    folder = tmp_path / "model"
    licensed_en.export(folder)
    (folder / "LICENSE.txt").write_text("Mine")
    small_wv.export(folder)
    assert [file.name for file in notices.licence_files(folder)] == ["LICENSE.txt"]
    (folder / NOTICE_FILE).write_text("Mine too")
    small_wv.export(folder)
    assert (folder / NOTICE_FILE).read_text() == "Mine too"


def test_a_shipped_models_notice_goes_only_to_its_own_copies(install, licensed_wv):
    folder = install("news", "acme_news")
    licensed_wv.export(folder)
    (folder / "NOTICE").write_text(CREDITS, "utf-8")
    install("broken", "acme_broken")
    assert notices.notice_of(load_vectors("news").snapshot()) == CREDITS
    licensed_wv.composition = "mean"
    assert notices.notice_of(licensed_wv) == ""


def test_a_wheel_credits_the_base_the_model_and_the_models_source(licensed_en, run, tmp_path):
    licensed_en.export(tmp_path / "model")
    (tmp_path / "model" / "LICENSE.txt").write_text("The user's terms.\n")
    spacy.blank("en").to_disk(tmp_path / "base")
    (tmp_path / "base" / "LICENSES_SOURCES").write_text("The base's sources.\n")
    out = run("package", tmp_path / "model", tmp_path, "--pipeline", tmp_path / "base").out
    with zipfile.ZipFile(out.strip()) as wheel:
        [name] = [n for n in wheel.namelist() if "dist-info" in n and n.endswith("_SOURCES")]
        text = wheel.read(name).decode()
    for part in ("The base's sources.", "The user's terms.", CREDITS.strip()):
        assert text.count(part) == 1
