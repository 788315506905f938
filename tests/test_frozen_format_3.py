"""What release 0.3 stores. Never rewrite the samples: add a folder for a new format.

All but `model-3` hold one tiny model with random rows: that of `core/test_headed.py`, with the
stand-ins of `core/test_stand_ins.py`. `model-3` was trained on its `corpus.txt`, and its checkpoint
was stopped after two epochs of three. The matcher has the release's networks, refitted to 25
labels. To stay small, its lexicon holds little more than the sample's own words.
`matcher-3-multilingual` has that lexicon too, and a random model in which a French word lies near
its English one. Its labels refitted the network for duplicates.

`reviews-3` has two tables, and what `match` and `dedupe` wrote for them. In each of those results,
two cells were then changed, as a review would change them.
"""

import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
import spacy
from numpy.testing import assert_allclose
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from gensim_eco import EcoKeyedVectors, EcoMatcher, EcoWord2Vec, PhraseIndex, load_vectors
from gensim_eco.matching.search import NameSearch
from spacy_eco import load_model

FROZEN = Path(__file__).parent / "frozen"
VECTORS = FROZEN / "vectors-3"
MODEL = FROZEN / "model-3"
INDEX = FROZEN / "index-3"
SIAMESE = FROZEN / "siamese-3"
MATCHER = FROZEN / "matcher-3"
MULTILINGUAL_MATCHER = FROZEN / "matcher-3-multilingual"
REVIEWS = FROZEN / "reviews-3"
LINKER = FROZEN / "linker-3"


def expected_of(sample):
    return json.loads((sample / "expected.json").read_text("utf-8"))


def unpickled(path):
    return pickle.loads(path.read_bytes())


def with_rough_scores(rows):
    """Stored rows that end in a score, whose last digit may differ between CPUs."""
    return [(*row[:-1], pytest.approx(row[-1], abs=2e-4)) for row in rows]


def check_vectors(wv, name):
    stored = expected_of(VECTORS)
    phrases, expected = stored["phrases"], stored[name]
    for composition, vectors in expected["vectors"].items():
        assert_allclose(wv.encode(phrases, composition), vectors, atol=1e-5)
    assert [wv.find_terms(phrase) for phrase in phrases] == expected["terms"]
    assert [wv.find_stand_ins(phrase) for phrase in phrases] == expected["stand_ins"]
    # Stored indexes and Docs name their model by this.
    assert EcoKeyedVectors.from_bytes(wv.to_bytes()).fingerprint == expected["fingerprint"]


@pytest.mark.parametrize("name", ["float32", "int4"])
def test_exports_with_terms_a_grammar_and_stand_ins(name):
    check_vectors(load_vectors(VECTORS / name, verify=True), name)


@pytest.mark.parametrize("name", ["float32", "int4"])
def test_saved_vectors(name):
    check_vectors(EcoKeyedVectors.load(VECTORS / f"{name}.pickle"), name)


def test_vectors_as_bytes():
    check_vectors(EcoKeyedVectors.from_bytes((VECTORS / "int4.bin").read_bytes()), "int4")


def check_model(model, tolerance):
    expected = expected_of(MODEL)
    assert_allclose(model.wv.encode(expected["phrases"]), expected["vectors"], atol=tolerance)


def sentences():
    return [line.split() for line in (MODEL / "corpus.txt").read_text("utf-8").splitlines()]


def test_a_saved_model_trains_on():
    check_model(EcoWord2Vec.load(MODEL / "saved" / "model", mmap="r"), 1e-5)

    model = EcoWord2Vec.load(MODEL / "saved" / "model")
    text = sentences()
    model.train(text, total_examples=len(text), epochs=1, start_alpha=1e-9, end_alpha=0)
    check_model(model, 2e-3)


def test_a_checkpoint_resumes(tmp_path):
    checkpoint = shutil.copy(MODEL / "unfinished" / "checkpoint", tmp_path)
    check_model(EcoWord2Vec.resume(checkpoint, sentences()), 2e-3)


@pytest.mark.parametrize("form", ["folder", "approximate", "pickle"])
def test_an_index_finds_words_terms_and_phrases(form):
    if form == "pickle":
        index = unpickled(INDEX / "index.pickle")
    else:
        index = PhraseIndex.load(INDEX / form, load_vectors(VECTORS / "float32"), verify=True)

    expected = expected_of(INDEX)
    for include, neighbours in expected["neighbours"].items():
        found = index.most_similar(expected["query"], 3, include=include, skip_echoes=False)
        assert found == with_rough_scores(neighbours)


@pytest.mark.parametrize("form", ["folder", "pickle"])
def test_a_siamese_encoder_with_a_glossary(form):
    if form == "folder":
        encoder = load_model(SIAMESE / "folder", verify=True)
    else:
        encoder = unpickled(SIAMESE / "encoder.pickle")

    expected = expected_of(SIAMESE)
    assert_allclose(encoder.encode(expected["phrases"]), expected["vectors"], atol=1e-5)
    assert encoder.fingerprint == expected["fingerprint"]


@pytest.mark.parametrize("form", ["folder", "pickle"])
def test_a_matcher_keeps_its_scorer_and_its_labels(form):
    if form == "folder":
        matcher = EcoMatcher.load(MATCHER / "folder")
    else:
        matcher = unpickled(MATCHER / "matcher.pickle")

    expected = expected_of(MATCHER)
    for query, matches in expected["matches"].items():
        [found] = matcher.match([query], topn=2, threshold=0.01)
        assert [(m.id, m.name, m.score) for m in found] == with_rough_scores(matches)
    assert matcher.groups() == expected["groups"]


@pytest.mark.parametrize("is_long", [False, True])
def test_a_matcher_keeps_its_scores_between_languages_and_in_a_long_list(is_long, monkeypatch):
    monkeypatch.setattr(NameSearch, "is_long", is_long)
    matcher = EcoMatcher.load(MULTILINGUAL_MATCHER / "folder")

    expected = expected_of(MULTILINGUAL_MATCHER)
    for query, matches in expected["matches in a long list" if is_long else "matches"].items():
        [found] = matcher.match([query], threshold=0.01)
        assert [(m.id, m.name, m.score) for m in found] == with_rough_scores(matches)


def test_a_matcher_keeps_what_it_learned_of_duplicates():
    matcher = EcoMatcher.load(MULTILINGUAL_MATCHER / "folder")
    assert matcher.scorer.duplicates.adjustment is not None
    assert matcher.groups() == expected_of(MULTILINGUAL_MATCHER)["groups"]


def result_of(run, tmp_path, *arguments):
    """What a command gives for the invoices, by their numbers."""
    output = tmp_path / "result.csv"
    assert run(*arguments, "--on", "supplier", "--on", "city", "-o", output).status == 0
    return pd.read_csv(output, index_col="invoice")


def test_a_reviewed_match_tells_its_changed_lines_from_the_others(run, tmp_path):
    tables = (REVIEWS / "invoices.csv", REVIEWS / "suppliers.csv")
    options = ("--right-on", "name", "--right-on", "town", "--labels", REVIEWS / "matched.csv")
    result = result_of(run, tmp_path, "match", *tables, *options)

    assert pd.isna(result.loc[45, "match"])
    assert result.loc[46, ["match_id", "score"]].tolist() == ["S7", 1]
    # A line that was taken for a correction would score 1.
    assert result.loc[44, "match_id"] == "S6" and result.loc[44, "score"] < 1


def test_reviewed_groups_tell_their_changed_lines_from_the_others(run, tmp_path):
    options = ("--labels", REVIEWS / "grouped.csv")
    result = result_of(run, tmp_path, "dedupe", REVIEWS / "invoices.csv", *options)

    groups = [list(members.index) for _, members in result.groupby("group")]
    assert groups == [[41, 48], [44], [45], [46, 47], [49]]
    assert result.loc[48, "score"] < 1


def links(doc):
    return [(span.text, span.kb_id_, span._.eco_score) for span in doc.spans["eco_terms"]]


@pytest.mark.parametrize("form", ["pipeline", "pickle"])
def test_a_linker_keeps_its_terms_and_its_settings(form):
    expected = expected_of(LINKER)
    if form == "pipeline":
        nlp = spacy.load(LINKER / "pipeline")
        linker = nlp.get_pipe("eco_linker")
    else:
        nlp = spacy.blank("en")
        linker = unpickled(LINKER / "component.pickle")

    assert (linker.overlapping, linker.match_case, linker.annotate_ents) == (True, False, True)
    assert links(linker(nlp.make_doc(expected["text"]))) == with_rough_scores(expected["links"])

    [saved] = DocBin().from_disk(LINKER / "docs.spacy").get_docs(Vocab())
    assert links(saved) == with_rough_scores(expected["links"])
