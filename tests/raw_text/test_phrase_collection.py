import tempfile
from collections import Counter

import numpy as np
import pytest
import spacy
from gensim.test.utils import datapath
from spacy.tokens import Doc

from gensim_eco import counting
from spacy_eco.corpus import ngrams
from spacy_eco.corpus.phrases import collect_phrases
from spacy_eco.corpus.readers import TextOptions
from spacy_eco.corpus.tokenizing import tokenize_corpus
from spacy_eco.pipeline.chunks import ngram_spans


@pytest.fixture
def collect(tmp_path):
    def run(text, options=None, limit=10**6, min_count=1, pipeline=None):
        (tmp_path / "corpus.txt").write_text(text, encoding="utf-8")
        options = options or TextOptions()
        corpus = tokenize_corpus(tmp_path / "corpus.txt", options, tmp_path, 1, lambda _: None)
        return collect_phrases(
            corpus, tmp_path, limit=limit, min_count=min_count, pipeline=pipeline
        )

    return run


def test_counts_are_exact_and_follow_the_components_rule(collect, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_RECORDS_IN_MEMORY", 200)
    monkeypatch.setattr(ngrams, "_BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(ngrams, "_MAX_CODES", 500)
    with open(datapath("lee.cor"), encoding="latin-1") as file:  # noqa: PTH123
        phrases = collect(file.read())
    vocab = spacy.blank("en").vocab
    expected = Counter(
        tuple(token.text for token in span)
        for line in (tmp_path / "tokens.txt").read_text("utf-8").splitlines()
        for span in ngram_spans(Doc(vocab, line.split()))
    )
    assert len(expected) > 2000
    assert {phrase.tokens: phrase.count for phrase in phrases} == expected
    assert [phrase.count for phrase in phrases] == sorted(expected.values(), reverse=True)
    assert all(phrase.text in phrase.example.lower() for phrase in phrases)


def test_phrases_read_as_written_with_a_whole_sentence_as_example(collect):
    sentence = "A well-known Bank of England, they say, is in the city."
    phrases = {phrase.text: phrase for phrase in collect(f"Bank of England\n{sentence}\n")}
    assert set(phrases) == {"bank of england", "known bank", "known bank of england"}
    assert (phrases["bank of england"].count, phrases["bank of england"].example) == (2, sentence)
    [phrase] = collect("The Anti-State.")
    assert (phrase.text, phrase.tokens) == ("anti-state", ("anti", "-", "state"))


def test_limits_keep_the_most_frequent(collect):
    text = "red fox\n" * 2 + "blue whale\n" * 5 + "grey seal\n" * 3 + "green frog\n"
    assert [phrase.text for phrase in collect(text, limit=2)] == ["blue whale", "grey seal"]
    assert [phrase.count for phrase in collect(text, min_count=2)] == [5, 3, 2]
    assert collect("of the\nand so\n") == []


def test_a_long_tokenized_line_gives_a_short_example(collect):
    text = "of the " * 5000 + "Cafe\u0301 Noir " + "and so " * 5000
    [phrase] = collect(text, TextOptions(tokenized=True, lower=False))
    assert phrase.text == "Café Noir" and "the Café Noir and" in phrase.example
    assert len(phrase.example) < 210


def test_the_counter_never_reads_much_more_than_its_budget(monkeypatch):
    monkeypatch.setattr(counting, "_RECORDS_IN_MEMORY", 1000)
    merged, sizes = counting._merged, []
    monkeypatch.setattr(counting, "_merged", lambda rows: sizes.append(len(rows)) or merged(rows))
    random = np.random.default_rng(0)
    keys = random.integers(0, 2**64, 30_000, np.uint64)[random.integers(0, 30_000, 50_000)]
    with tempfile.TemporaryFile() as file:
        counter = counting.DiskCounter(file)
        for places in np.split(np.arange(len(keys)), 100):
            counter.add(keys[places], places)
        records = counter.most_common(40, 2)
    assert records[["key", "count"]].tolist() == Counter(keys.tolist()).most_common(40)
    assert (keys[records["place"]] == records["key"]).all() and max(sizes) < 1500


@pytest.mark.skipif(not spacy.util.is_package("en_core_web_sm"), reason="needs en_core_web_sm")
@pytest.mark.parametrize("tokenized", [False, True])
def test_a_parser_gives_noun_chunks_and_entities(collect, tokenized):
    sentence = "The rebel army attacked their old bridge near New York."
    sentence = sentence.replace(".", " .") if tokenized else sentence
    text = f"{sentence}\n\nIt saw a Rebel Army\n"
    phrases = collect(text, TextOptions(tokenized=tokenized), pipeline="en_core_web_sm")
    assert [(phrase.text, phrase.count, phrase.example) for phrase in phrases] == [
        ("rebel army", 2, sentence),
        ("old bridge", 1, sentence),
        ("new york", 1, sentence),
    ]
    assert phrases[0].tokens == ("rebel", "army")
