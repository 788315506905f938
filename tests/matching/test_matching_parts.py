"""The matcher's searches, evidence and linkage, against plain references."""

import functools
import itertools
import random
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from gensim_eco import EcoMatcher, load_vectors
from gensim_eco._kernels.pairing import Relation
from gensim_eco.encoder import Adapter
from gensim_eco.matching import clusters
from gensim_eco.matching.grouping import average_linkage
from gensim_eco.matching.keys import KeyIndex
from gensim_eco.matching.reader import Reader
from gensim_eco.matching.scorer import bundled_scorer
from gensim_eco.matching.search import COSINE_SCALE, NameSearch
from gensim_eco.tables import Table


@pytest.fixture(scope="module")
def reader():
    return Reader(Adapter(load_vectors("en")))


def evidence_for(queries, names, reader):
    search = NameSearch(names, reader, bundled_scorer().lexicon)
    return search.evidence(search.read(queries))


def grams(text):
    words = text.split()
    return Counter([*(f"<{w}>"[at : at + 3] for w in words for at in range(len(w))), *zip(words)])


def test_the_cosines_and_the_candidates(reader):
    chance, words = random.Random(0), ["red", "reed", "bed", "bread", "read", "tread", "beard"]
    names = sorted({" ".join(chance.choices(words, k=3)) for _ in range(80)})
    query, holders = "red breads red", Counter(g for name in names for g in grams(name))
    every = [*holders, *(g for g in grams(query) if g not in holders)]
    weights = 1.1 - np.log([max(holders[g], 1) for g in every]) / np.log(len(names) + 100)
    rows = np.array([[grams(text)[g] for g in every] for text in [query, *names]]) * weights
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    spelt, vectors = rows[1:] @ rows[0], reader.encoder.unit_vectors([query, *names])
    meant = np.interp(vectors[1:] @ vectors[0], reader.levels, COSINE_SCALE)
    evidence = evidence_for([query], names, reader)
    assert evidence.feature("grams") == pytest.approx(spelt[evidence.names], abs=1e-5)
    assert evidence.feature("vectors") == pytest.approx(meant[evidence.names], abs=0.01)
    assert {*np.argsort(-spelt)[:10], *np.argsort(-meant)[:10]} <= set(evidence.names)


@functools.cache
def edits(a, b):
    if not (a and b):
        return len(a + b)
    ways = [edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0])]
    if len(a) > 1 and a[:2] == b[1::-1]:
        ways.append(edits(a[2:], b[2:]) + 1)
    return min(ways)


def test_the_edit_distance(reader):
    chance = random.Random(0)
    words = sorted({"".join(chance.choices("qkz", k=chance.randint(4, 8))) for _ in range(60)})
    queries, names = words[1::2], words[::2]
    evidence = evidence_for(queries, names, reader)
    assert len(evidence.names) > 300
    rows = zip(evidence.queries, evidence.names, evidence.feature("worst.spelling"), strict=True)
    for query, name, found in rows:
        a, b = queries[query], names[name]
        assert found == pytest.approx(1 - edits(a, b) / max(len(a), len(b)), abs=1e-6)


def test_equal_words_are_paired_as_often_as_both_have_them(reader):
    chance = random.Random(0)
    words = ["harbor", "violin", "granite", "pepper", "tunnel"]
    texts = sorted({" ".join(chance.choices(words, k=chance.randint(1, 30))) for _ in range(30)})
    search = NameSearch(texts, reader, bundled_scorer().lexicon)
    for first, second in itertools.permutations(range(len(texts)), 2):
        a, b = texts[first].split(), texts[second].split()
        partners, _ = search.pairer.partners(search.view, first, second)
        same = {at: found[0] for at, found in enumerate(partners) if found[1] == Relation.SAME}
        assert Counter(a[at] for at in same) == Counter(a) & Counter(b)
        assert all(a[at] == b[other] for at, other in same.items())
        assert len(set(same.values())) == len(same)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("NASA", "National Aeronautics and Space Administration"),
        ("Department of Defense", "DoD"),
        ("BBC", "British Broadcasting Corporation"),
        ("Wal Mart Inc", "Walmart (shops)"),
        ("varicella", "chickenpox"),
    ],
)
def test_keys_find_what_looks_different(reader, query, name):
    search = NameSearch(["tax law", name, "red wine"], reader, bundled_scorer().lexicon)
    found = KeyIndex(search.names).find(search.read(["garden hose", query]).names)
    assert [set(row) - {-1} for row in found.tolist()] == [set(), {1}]


def test_the_longest_texts_give_finite_evidence(reader):
    texts = ["a" * 10_000, "a b " * 2500, " ".join(map(str, range(2000))), "( ( )", "1/2 " * 2500]
    evidence = evidence_for([text[1:] for text in texts], texts, reader)
    assert np.isfinite(evidence.values).all()
    own = evidence.queries == evidence.names
    assert evidence.feature("grams")[own].min() > 0.99 and own.sum() == 4


@pytest.mark.parametrize(("read", "least"), [(10_000, 1), (1000, 0.95)])
def test_clusters_find_the_nearest(monkeypatch, read, least):
    monkeypatch.setattr(clusters, "READ", read)
    chance = np.random.default_rng(0)
    rows = chance.normal(size=(100, 32))[chance.integers(100, size=5200)]
    rows += 0.5 * chance.normal(size=rows.shape)
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    names, queries = (Table(own).astype("int8") for own in (rows[200:], rows[:200]))
    search = clusters.Clusters(names)
    assert (len(search.members) > search.probes) == (least < 1)
    nearest = (queries.decode() @ names.decode().T).argmax(axis=1)
    assert np.mean(search.nearest(queries, 3)[:, 0] == nearest) >= least


@pytest.mark.parametrize("seed", range(5))
def test_linkage_is_scipys(seed):
    chances = squareform(np.random.default_rng(seed).random(16 * 15 // 2) ** 2)
    theirs = fcluster(linkage(1 - squareform(chances), "average"), 0.55, "distance")
    ours = np.array(average_linkage(sparse.csr_array(chances), 0.45))
    assert np.array_equal(ours == ours[:, None], theirs == theirs[:, None])
    assert 1 < len(set(ours)) < 16


def test_in_a_long_list_a_glance_settles_slips_and_leaves_synonyms_to_the_search(monkeypatch):
    monkeypatch.setattr(clusters, "READ", 1000)
    en = load_vectors("en")
    words = [word for word in en.index_to_key[2000:9000] if word.isalpha() and len(word) > 5]
    chance = np.random.default_rng(0)
    names = [" ".join(chance.choice(words, 3)) for _ in range(2500)] + ["sofa shop"]
    slips = [name[:3] + name[4:] for name in names[:50]]
    matcher = EcoMatcher(names, en)

    searched = []
    search = NameSearch.evidence

    def noting_search(self, queries, *arguments, **options):
        searched.append(len(queries.names))
        return search(self, queries, *arguments, **options)

    monkeypatch.setattr(NameSearch, "evidence", noting_search)
    found = matcher.match([*slips, "couch store"], threshold=0)
    assert [match.name for [match] in found] == [*names[:50], "sofa shop"]
    assert 1 <= sum(searched) <= 10
    for query, [match] in zip([slips[0], "couch store"], [found[0], found[-1]], strict=True):
        assert matcher.explain(query, match.name).score == match.score
