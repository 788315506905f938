import json

import pytest
import spacy

from gensim_eco import PhraseIndex, load_vectors
from spacy_eco.corpus.patterns import write_patterns


def found(patterns, text, lang="en"):
    nlp = spacy.blank(lang)
    nlp.add_pipe("entity_ruler").from_disk(patterns)
    return [(entity.text, entity.label_, entity.id_) for entity in nlp(text).ents]


def test_a_list_without_words_finds_its_own_entries(run, trained, write, tmp_path):
    names = write("fire service\npolice station\n", "names.txt")
    assert run("index", trained, names, "--list", "--no-words", "-o", tmp_path / "i").status == 0
    command = ["similar", trained, "fire service", "--index", tmp_path / "i", "--json"]
    for options, texts in (([], []), (["--allow-query"], ["fire service"])):
        matches = json.loads(run(*command, *options).out)["matches"]
        assert [match["text"] for match in matches] == [*texts, "police station"]


def test_a_grown_list_becomes_patterns_that_match(run, refused, trained, tmp_path):
    seeds, file = ["Bush fire", "police"], tmp_path / "terms.jsonl"
    index = PhraseIndex.load(trained / "index", load_vectors(trained))
    command = ["similar", trained, *seeds, "--grow", "--include", "phrases", "--json"]
    for options, skip in (([], True), (["--keep-echoes"], False)):
        answer = json.loads(run(*command, *options, "--patterns", file, "--label", "X", "-f").out)
        expected = index.grow(seeds, include="phrases", skip_echoes=skip).matches
        assert [match["text"] for match in answer["matches"]] == [m.text for m in expected]
    terms = [*seeds, *(match.text for match in expected)]
    assert found(file, " | ".join(terms).upper()) == [(term.upper(), "X", term) for term in terms]
    assert "--force" in refused(*command, "--patterns", file)
    assert ".jsonl" in refused(*command, "--patterns", tmp_path / "terms.txt")
    assert "--patterns" in refused(*command, "--label", "X")


@pytest.mark.parametrize(
    ("term", "written", "lang"),
    [
        ("u.s. army", "U.S. Army", "en"),
        ("st. john's wort", "St. John's wort", "en"),
        ("well-known", "Well-Known", "en"),
        ("well - known", "well-known", "en"),
        ("vitamin c", "vitamin C.", "en"),
        ("new_york", "New York", "en"),
        ("ph.d. thesis", "Ph.D. thesis", "en"),
        ("80mg  tablet", "80MG tablet", "en"),
        ("istanbul ırmağı", "İstanbul Irmağı", "tr"),
        ("北京大学", "北京大学", "zh"),
    ],
)
def test_patterns_follow_spacys_tokens(tmp_path, term, written, lang):
    assert write_patterns(tmp_path / "p.jsonl", {term: None}, "T", lang) == 1
    assert found(tmp_path / "p.jsonl", f"see {written}", lang) == [(written, "T", term)]
