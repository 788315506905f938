"""Turkish and Azerbaijani pair I with ı, and İ with i."""

import json
from unittest.mock import Mock

import pytest

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, PhraseIndex
from spacy_eco import train_model
from spacy_eco.corpus import languages

TEXT = "İnsan ışık görür. Işık insan sever. Sıra sira değil. Irmak kenarı İzmir yolu.\n" * 20
QUICK = {"vector_size": 24, "epochs": 2, "workers": 1}
KEYS = {"İnsan": "insan", "İNSAN": "insan", "Işık": "ışık", "IŞIK": "ışık"}
KEYS |= {"SIRA": "sıra", "SİRA": "sira"}


@pytest.fixture
def corpus(write):
    return write(TEXT, "text.txt")


@pytest.mark.parametrize("lang", ["tr", "az"])
def test_a_word_has_one_key_in_any_case(corpus, tmp_path, lang):
    wv = train_model(corpus, tmp_path / "out", lang=lang, **QUICK)
    assert wv.get_vecattr("insan", "count") == wv.get_vecattr("ışık", "count") == 40
    assert {word: wv.tokenize(word) for word in KEYS} == {w: [key] for w, key in KEYS.items()}
    index = PhraseIndex.load(tmp_path / "out" / "index", wv)
    found = dict(index.most_similar("görür", 100, include="phrases"))
    assert {"insan ışık", "ırmak kenarı", "izmir yolu"} <= found.keys()


def test_other_languages_keep_the_dot(write, tmp_path):
    wv = train_model(write("It is Ian.\n" * 20, "text.txt"), tmp_path / "out", **QUICK)
    assert set(wv.index_to_key) == {"it", "is", "ian", "."}


def test_keys_that_pythons_lower_made_are_found():
    wv = EcoWord2Vec([line.lower().split() for line in TEXT.splitlines()], **QUICK).wv
    for word in ("İzmir", "izmir", "Irmak", "ırmak"):
        assert wv.tokenize(word) == ["İzmir".lower() if "zmir" in word else "irmak"]


@pytest.mark.parametrize("by_the_first_release", [False, True])
def test_a_stopped_run_resumes_in_its_own_lower_case(
    corpus, tmp_path, monkeypatch, by_the_first_release
):
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        if by_the_first_release:
            patch.setattr(languages, "lower_case", lambda text, turkic: text.lower())
        whole = train_model(corpus, tmp_path / "whole", lang="tr", **QUICK)
        patch.setattr(EcoKeyedVectors, "export", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            train_model(corpus, out, lang="tr", **QUICK)
    if by_the_first_release:
        options = {"vector_size": 24, "compute_loss": True, "epochs": 2}
        options |= {"lang": "tr", "tokenized": False, "lower": True}
        (out / "checkpoint" / "spacy-eco-options.json").write_text(json.dumps(options))
    wv = train_model(corpus, out, lang="tr", resume=True, **QUICK)
    assert wv.fingerprint == whole.fingerprint and ("işık" in wv) == by_the_first_release
    assert PhraseIndex.load(out / "index", wv).most_similar("insan", 1, include="phrases")
