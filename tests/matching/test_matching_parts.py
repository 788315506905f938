"""The matcher's searches, evidence and linkage, against plain references."""

import functools
import random
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from gensim_eco import load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.matching import clusters, scoring
from gensim_eco.matching.grouping import average_linkage
from gensim_eco.matching.names import Reader
from gensim_eco.matching.search import NameSearch
from gensim_eco.matching.words import split, value_of
from gensim_eco.tables import Table

GRAMS, VECTORS, WORST_SPELT = 0, 1, 4  # columns of the evidence


@pytest.fixture(scope="module")
def reader():
    return Reader(Adapter(load_vectors("en")))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’Oréal S.A.", "loreal sa"),
        ("Aspirin 2.5mg [oral]", "aspirin 2.5 mg ( oral )"),
        ("ＳＴＲＡßE 1,000th-42nd", "strasse 1000 42"),
        ("soft\xadware™", "software"),
        ("AT&T, Łódź", "at and t lodz"),
        ("東京 हिन्दी", "東 京 हिन्दी"),
    ],
)
def test_words(text, words):
    assert split(text) == words.split()


def test_numbers_are_equal_by_value():
    assert len({value_of(word) for word in ["2", "02", "2.0", "ii", "two", "second"]}) == 1
    assert len({value_of(word) for word in ["2", "20", "0.2", "0.02", "2.0.0", "0", "tax"]}) == 7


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
    meant = (vectors[1:] @ vectors[0] - reader.floor) / (1 - reader.floor)
    [found], [evidence] = NameSearch(names, reader, scoring.swaps()).evidence([query])
    found, evidence = found[found >= 0], evidence[found >= 0]
    assert evidence[:, GRAMS] == pytest.approx(spelt[found], abs=1e-5)
    assert evidence[:, VECTORS] == pytest.approx(meant[found], abs=0.01)
    assert {*np.argsort(-spelt)[:10], *np.argsort(-meant)[:10]} <= set(found)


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
    words = sorted({"".join(chance.choices("abc", k=chance.randint(4, 8))) for _ in range(60)})
    found, evidence = NameSearch(words[::2], reader, scoring.swaps()).evidence(words[1::2])
    assert (found >= 0).sum() > 300
    for query, at in zip(*np.nonzero(found >= 0), strict=True):
        a, b = words[1::2][query], words[::2][found[query, at]]
        expected = 1 - edits(a, b) / max(len(a), len(b))
        assert evidence[query, at, WORST_SPELT] == pytest.approx(expected, abs=1e-6)


def test_the_longest_texts_give_finite_evidence(reader):
    texts = ["a" * 10_000, "a b " * 2500, " ".join(map(str, range(2000))), "( ( )"]
    _, evidence = NameSearch(texts, reader, scoring.swaps()).evidence([t[1:] for t in texts])
    assert np.isfinite(evidence).all() and evidence[:3, :, GRAMS].max(axis=1).min() > 0.99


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
