import logging
import mmap
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy

from gensim_eco.index import Phrase, PhraseIndex

FROZEN = Path(__file__).parent.parent / "frozen" / "index"
WORDS = [f"w{number}" for number in range(60)]


class Bare:
    """The least that an encoder can be. Later words weigh less, so order counts."""

    def __init__(self, seed=0, width=12):
        rows = np.random.default_rng(seed).normal(size=(len(WORDS), width))
        self.rows = dict(zip(WORDS, rows, strict=True))
        self.width = width

    def encode(self, phrases):
        matrix = np.zeros((len(phrases), self.width))
        for row, phrase in zip(matrix, phrases, strict=True):
            for place, word in enumerate(self.split(phrase)):
                row += self.rows.get(word, 0) * 0.7**place
        return matrix

    def split(self, phrase):
        return phrase.lower().split() if isinstance(phrase, str) else phrase


class WithVocabulary(Bare):
    index_to_key = WORDS

    def unknown_words(self, phrase):
        return [word for word in self.split(phrase) if word not in self.rows]


class Compass:
    index_to_key = ("north", "east")

    def encode(self, phrases):
        texts = [phrase if isinstance(phrase, str) else " ".join(phrase) for phrase in phrases]
        return np.array([[text.count("east"), text.count("north")] for text in texts])


PHRASES = [f"{first} {second}" for first in WORDS[:30] for second in WORDS[30:]]


def brute_force(encoder, entries, query, topn):
    entries = [entry for entry in entries if entry != query]
    vectors, [target] = encoder.encode(entries), encoder.encode([query])
    cosines = vectors @ target / np.linalg.norm(vectors, axis=1) / np.linalg.norm(target)
    return [(entries[row], pytest.approx(cosines[row], abs=1e-5)) for row in np.argsort(-cosines)][
        :topn
    ]


@pytest.fixture(scope="module")
def index():
    return PhraseIndex.build(WithVocabulary(), PHRASES)


@pytest.mark.parametrize("query", ["w3", "w1 w40", "w59 w2 w7"])
@pytest.mark.parametrize(
    ("include", "entries"), [("words", WORDS), ("phrases", PHRASES), ("both", WORDS + PHRASES)]
)
def test_search_agrees_with_brute_force(index, query, include, entries, monkeypatch):
    monkeypatch.setattr("gensim_eco.index.entries._ROWS_AT_ONCE", 128)
    found = index.most_similar(query, 7, include=include)
    assert found == brute_force(index.encoder, entries, query, 7)


def test_a_batch_answers_each_query_in_its_place(index):
    queries = ["", "nothing", *PHRASES[:300]]
    results = index.search(queries, 3)
    assert [bool(result.matches) for result in results] == [False, False] + [True] * 300
    for number in (2, 255, 256, 301):
        found = [(match.text, match.similarity) for match in results[number].matches]
        assert found == brute_force(index.encoder, WORDS + PHRASES, queries[number], 3)
    assert index.search([]) == []


def test_topn_beyond_the_index_gives_everything(index):
    assert len(index.most_similar("w1 w2", 10_000)) == len(WORDS) + len(PHRASES)


def test_the_query_and_respellings_are_not_answers():
    spellings = ["w1 w2", "W1 w2", "w1  W2", "W1 W2", " w1 w2", "w2 w1", "W2 W1", "w5 w6", "w1"]
    index = PhraseIndex.build(WithVocabulary(), spellings)
    found = index.most_similar(["w1", "w2"], 2, include="phrases")
    assert {text.lower() for text, _ in found} == {"w2 w1", "w1"}
    everything = [text for text, _ in index.most_similar("w1 w2", 100)]
    assert sorted(everything) == sorted([*WORDS, "w2 w1", "w5 w6"])


def test_a_query_without_a_vector_says_why(index, caplog):
    with caplog.at_level(logging.WARNING):
        assert index.most_similar("zebra okapi") == []
    assert "no vector" in caplog.text and "'zebra', 'okapi'" in caplog.text
    assert "empty" in index.search([" "])[0].warning
    assert "zeros" in PhraseIndex.build(Bare(), PHRASES).search(["zebra"])[0].warning


def test_unknown_words_are_named(index):
    partly, wholly = index.search(["w1 zebra", "w1 w2"])
    assert partly.unknown_words == ["zebra"] and "'zebra'" in partly.warning and partly.matches
    assert wholly.unknown_words == [] and wholly.warning is None


def test_entries_keep_counts_examples_and_tokens(caplog):
    entries = [
        Phrase("W1-w2", 3, "Ünïcode \ud800 example", tokens=["w1", "w2"]),
        Phrase("W1-w2", 4),
        ["w3", "w4"],
        "zebra",
    ]
    index = PhraseIndex.build(Bare(), iter(entries))
    first, second = index.search(["w1 w2"])[0].matches
    assert (first.text, first.count, first.example) == ("W1-w2", 7, "Ünïcode \ud800 example")
    assert first.similarity == pytest.approx(1)
    assert (second.text, second.count, second.example) == ("w3 w4", None, None)
    assert len(index) == 2 and "Left out 1" in caplog.text


@pytest.mark.parametrize("approximate", [False, True])
@pytest.mark.parametrize("encoder", [Bare, WithVocabulary])
def test_stored_copies_answer_alike(tmp_path, encoder, approximate):
    index = PhraseIndex.build(encoder(), PHRASES, approximate=approximate)
    index.export(tmp_path)
    for copy in (
        PhraseIndex.load(tmp_path, encoder(), verify=True),
        PhraseIndex.from_bytes(index.to_bytes(), encoder()),
        pickle.loads(pickle.dumps(index)),
    ):
        assert copy.search(["w4 w9", "w7"]) == index.search(["w4 w9", "w7"])
        assert copy.fingerprint == index.fingerprint
    assert PhraseIndex.build(encoder(), PHRASES[1:]).fingerprint != index.fingerprint


def test_a_loaded_index_is_mapped(tmp_path, index):
    index.export(tmp_path)
    base = PhraseIndex.load(tmp_path, index.encoder)._phrases.vectors
    while isinstance(base, np.ndarray):
        base = base.base
    assert isinstance(base.obj, mmap.mmap)


@pytest.mark.parametrize("other", [WithVocabulary(seed=1), WithVocabulary(width=5)])
@pytest.mark.parametrize("phrases", [PHRASES, []])
def test_another_encoder_is_refused_by_its_answers(other, phrases):
    data = PhraseIndex.build(WithVocabulary(), phrases).to_bytes()
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.from_bytes(data, other)


def test_another_encoder_is_refused_by_its_fingerprint():
    one, other = Bare(), Bare()
    one.fingerprint, other.fingerprint = "one", "other"
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.from_bytes(PhraseIndex.build(one, PHRASES).to_bytes(), other)


def test_the_frozen_index_still_opens():
    index = PhraseIndex.load(FROZEN, Compass(), verify=True)
    matches = index.search(["north north east"])[0].matches
    assert [(match.text, match.kind, match.count, match.example) for match in matches] == [
        ("north east", "phrase", 2, "They sailed north east."),
        ("north", "word", None, None),
        ("east", "word", None, None),
    ]
    assert [match.similarity for match in matches] == pytest.approx(
        [3 / 10**0.5, 2 / 5**0.5, 1 / 5**0.5]
    )


def test_approximate_search_finds_the_exact_answers(index):
    shares = []
    approximate = PhraseIndex.build(
        index.encoder, PHRASES, approximate=True, progress=shares.append
    )
    assert approximate._phrases._graph is not None and shares[-1] == 1
    queries = [f"{word} w0 w1" for word in WORDS]
    hits = [
        len({match.text for match in found.matches} & {match.text for match in truth.matches})
        for found, truth in zip(approximate.search(queries), index.search(queries), strict=True)
    ]
    assert np.mean(hits) >= 9.5
    assert approximate.search(queries, exact=True) == index.search(queries)


def test_without_usearch_building_is_refused_and_searching_is_exact(index, monkeypatch, caplog):
    data = PhraseIndex.build(index.encoder, PHRASES, approximate=True).to_bytes()
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    with pytest.raises(ImportError, match=r"spacy-eco\[usearch\]"):
        PhraseIndex.build(index.encoder, PHRASES, approximate=True)
    assert PhraseIndex.from_bytes(data, index.encoder).search(["w1"]) == index.search(["w1"])
    assert "exact" in caplog.text


def test_mistakes_name_the_cure(index):
    class Broken(Bare):
        def encode(self, phrases):
            return super().encode(phrases) * np.nan

    for error, message, call in [
        (TypeError, "list of phrases", lambda: PhraseIndex.build(Bare(), "w1 w2")),
        (TypeError, "not an encoder", lambda: PhraseIndex.build("en", PHRASES)),
        (TypeError, "not a phrase", lambda: PhraseIndex.build(Bare(), [3.5])),
        (TypeError, "its count", lambda: PhraseIndex.build(Bare(), [("w1 w2", 3)])),
        (TypeError, "not a phrase", lambda: index.most_similar(np.ones(12))),
        (TypeError, "not a phrase", lambda: index.most_similar(b"w1")),
        (TypeError, "not an encoder", lambda: PhraseIndex.from_bytes(index.to_bytes(), "en")),
        (ValueError, "give phrases", lambda: PhraseIndex.build(Bare())),
        (ValueError, "NaN", lambda: PhraseIndex.build(Broken(), PHRASES)),
        (TypeError, "most_similar", lambda: index.search("w1")),
        (ValueError, "topn", lambda: index.most_similar("w1", 0)),
        (ValueError, "'both'", lambda: index.most_similar("w1", include="all")),
    ]:
        with pytest.raises(error, match=message):
            call()
    with pytest.raises(ValueError, match="no vocabulary"):
        PhraseIndex.build(Bare(), PHRASES).most_similar("w1", include="words")
    with pytest.raises(ValueError, match="spacy-eco index"):
        PhraseIndex.build(WithVocabulary()).most_similar("w1", include="phrases")


def test_nearest_words_of_eco_vectors_are_gensims(small_wv):
    found = PhraseIndex.build(small_wv).most_similar("Police", 5)
    expected = small_wv.most_similar("police", topn=5)
    assert found == [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in expected]


def test_an_index_outlives_further_training(lee_sentences):
    from gensim_eco import EcoWord2Vec

    sentences = lee_sentences[:200]
    model = EcoWord2Vec(sentences, vector_size=16, window=2, epochs=1, workers=1, subwords=False)
    index = PhraseIndex.build(model.wv, ["the fire", "the police"])
    before, data = index.most_similar("a fire"), index.to_bytes()
    assert PhraseIndex.from_bytes(data, model.wv).most_similar("a fire") == before
    model.train(sentences, total_examples=len(sentences), epochs=1)
    assert index.most_similar("a fire") == before
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.from_bytes(data, model.wv)


def test_a_later_composition_changes_no_index(small_wv):
    wv = small_wv.from_bytes(small_wv.to_bytes())
    built = PhraseIndex.build(wv, ["the bush fire", "the police said"])
    loaded = PhraseIndex.from_bytes(built.to_bytes(), wv)
    before = built.most_similar("a large fire")
    wv.composition = "mean"
    assert built.most_similar("a large fire") == loaded.most_similar("a large fire") == before
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.from_bytes(built.to_bytes(), wv)


def test_spans_are_phrases(small_wv):
    doc = spacy.blank("en")("bush fire police said")
    index = PhraseIndex.build(small_wv, [doc[:2], list(doc[2:])])
    expected = PhraseIndex.build(small_wv, ["bush fire", "police said"]).most_similar("fire police")
    assert PhraseIndex.from_bytes(index.to_bytes(), small_wv).most_similar(doc[1:3]) == expected
