"""The options for look-ups and term lists."""

import pickle
import zlib

import numpy as np
import pytest

from gensim_eco import PhraseIndex, load_vectors
from gensim_eco.index.echoes import Echoes

WORDS = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "kl"]
PHRASES = [f"{first} {second}" for first in WORDS[:20] for second in WORDS[20:]]


class Bag:
    index_to_key = WORDS

    def encode(self, phrases):
        def row(word):
            return np.random.default_rng(zlib.crc32(word.encode())).normal(size=16)

        return [
            sum((row(w) for w in p.lower().split() if w in WORDS), np.zeros(16)) for p in phrases
        ]


def unit(texts):
    rows = np.array(Bag().encode(texts))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def brute_force(seeds, is_answer, topn):
    entries = list(filter(is_answer, WORDS + PHRASES))
    centre = unit(seeds).mean(axis=0)
    cosines = unit(entries) @ centre / np.linalg.norm(centre)
    best = np.argsort(-cosines)[:topn]
    return [(entries[row], pytest.approx(cosines[row], abs=1e-5)) for row in best]


def pairs(result):
    return [(match.text, match.similarity) for match in result.matches]


@pytest.fixture(scope="module")
def index():
    return PhraseIndex.build(Bag(), PHRASES)


def test_the_query_may_be_its_own_answer(index):
    expected = brute_force(["bak fok"], lambda text: True, 3)
    assert expected[0][0] == "bak fok"
    assert index.most_similar("BAK fok", 3, allow_query=True) == expected
    assert index.most_similar("bak fok", 2) == expected[1:]


def test_the_very_query_comes_before_others_with_its_vector():
    spellings = ["fok bak", "Bak fok", "bak fok"]
    index = PhraseIndex.build(Bag(), spellings)
    for query in spellings:
        for skip in (False, True):
            assert index.most_similar(query, 1, allow_query=True, skip_echoes=skip)[0][0] == query


def test_a_product_finds_itself_in_a_small_index():
    names = ["aspirin 40mg tablet", "aspirin 80mg tablet"]
    index = PhraseIndex.build(load_vectors("en"), names, words=False)
    assert [text for text, _ in index.most_similar(names[1], allow_query=True)] == names[::-1]
    assert len(index.to_bytes()) < 10_000


@pytest.mark.parametrize("approximate", [False, True])
def test_an_index_without_words_stays_so(index, approximate):
    bare = PhraseIndex.build(Bag(), PHRASES, words=False, approximate=approximate)
    for each in (bare, pickle.loads(pickle.dumps(bare))):
        assert not each.has_words and index.has_words and each.approximate == approximate
        assert each.most_similar("bak", exact=True) == index.most_similar("bak", include="phrases")
        with pytest.raises(ValueError, match="without them"):
            each.most_similar("bak", include="words")
    for nothing in ([], ["unknown"]):
        with pytest.raises(ValueError, match="`words` is off"):
            PhraseIndex.build(Bag(), nothing, words=False)


@pytest.mark.parametrize("topn", [1, 5, 1000])
def test_growing_agrees_with_brute_force(index, topn):
    seeds, own = ["bak fok", "bel gil", "cak"], {"bak", "fok", "bel", "gil", "cak"}
    fresh = brute_force(seeds, lambda text: not own & set(text.split()), topn)
    assert pairs(index.grow(seeds, topn)) == fresh
    others = brute_force(seeds, lambda text: text not in seeds, topn)
    assert pairs(index.grow(seeds, topn, skip_echoes=False)) == others
    alone = brute_force(seeds[:1], lambda text: not {"bak", "fok"} & set(text.split()), topn)
    assert index.most_similar(seeds[0], topn, skip_echoes=True) == alone


def test_a_seed_without_a_vector_is_named(index):
    result = index.grow(["bak", "zebra"])
    assert pairs(result) == brute_force(["bak"], lambda text: "bak" not in text, 10)
    assert "'zebra' has no vector" in result.warning
    assert index.grow(["zebra"]).matches == []
    with pytest.raises(ValueError, match="empty"):
        index.grow([])
    with pytest.raises(TypeError, match="one string"):
        index.grow("bak")


@pytest.mark.parametrize(
    ("seed", "echoes", "others"),
    [
        ("civil war", ["Wars", "anti-war", "civilian", "war_crime"], ["armed conflict", "swarm"]),
        ("string theory", ["theories", "superstrings"], ["the strong force"]),
        ("Austria", ["Austrian"], ["Australia"]),
        ("Iran", ["Iranian"], ["Iraq"]),
        ("route 1000", ["1000 km"], ["10001"]),
        ("UK", ["uk law"], ["Ukraine"]),
        ("kalter Krieg", ["Bürgerkrieg", "kalten Winter"], ["Frieden"]),
        ("café", ["CAFE", "cafés"], ["thé"]),
        ("гражданская война", ["войны", "гражданской"], ["революция"]),
        ("ırmak", ["IRMAKLAR"], ["nehir"]),
        ("الحرب", ["والحرب"], ["السلام"]),
        ("भारत", ["भारतीय"], ["भाषा"]),
        ("대학교", ["대학교는"], ["병원"]),
        ("北京大学", ["清华大学", "北京"], ["南京", "学院"]),
        ("มหาวิทยาลัย", ["วิทยาลัย"], ["โรงเรียน"]),
    ],
)
def test_echoes_in_many_languages(seed, echoes, others):
    assert [text for text in echoes + others if text in Echoes([seed], ())] == echoes


def test_function_words_make_no_echo():
    names = ["bank of the west", "house of the people", "new england"]
    index = PhraseIndex.build(load_vectors("en"), names, words=False)
    assert [match.text for match in index.grow(["the Bank of England"]).matches] == names[1:2]
