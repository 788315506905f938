import zlib

import numpy as np
import pytest


class Constant:
    def __init__(self, value=1.0):
        self.value = value

    def encode(self, phrases):
        return np.full((len(phrases), 8), self.value, dtype=np.float32)


class Hashed:
    """Random word vectors: their mean, or with `ordered` the first and the last side by side."""

    def __init__(self, ordered=False, width=8):
        self.ordered, self.width = ordered, width

    def word(self, word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.width)

    def vector(self, phrase):
        words = [self.word(word) for word in phrase.split()]
        return np.concatenate([words[0], words[-1]]) if self.ordered else np.mean(words, axis=0)

    def encode(self, phrases):
        return np.array([self.vector(phrase) for phrase in phrases])

    def cosine(self, a, b):
        a, b = self.vector(a), self.vector(b)
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.fixture
def constant():
    return Constant


@pytest.fixture
def hashed():
    return Hashed


@pytest.fixture
def write(tmp_path):
    def write(content, name="pairs.tsv", separator="\t"):
        if not isinstance(content, str | bytes):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def random_pairs():
    """Different pairs of two-word phrases."""

    def random_pairs(count, seed=0):
        words = [a + b for a in "bcdfghjk" for b in "aeiou"]
        draws = np.random.default_rng(seed).permuted(np.tile(words, (count, 1)), axis=1)
        return [(f"{a} {b}", f"{c} {d}") for a, b, c, d in draws[:, :4]]

    return random_pairs


@pytest.fixture
def benchmark_folder(write, random_pairs):
    """Made-up rows in the layout of each public benchmark."""
    rng = np.random.default_rng(1)

    def scored(seed):
        return [(a, b, round(rng.uniform(1, 5), 1)) for a, b in random_pairs(40, seed)]

    def labelled(seed):
        return [(a, b, row % 2) for row, (a, b) in enumerate(random_pairs(40, seed))]

    header = ["pair", "term1", "term2", "term2: kind", "source", "relation", "relatedness score"]
    bird = [(f"({a}, {b})", a, b, "bigram", "wiki", "None", s) for a, b, s in scored(1)]
    turney = [(a, b.split()[0], *a.split(), "w", "x", "y", "z") for a, b in random_pairs(40, 2)]
    write([header, *bird], "benchmarks/bird.tsv")
    write(turney, "benchmarks/turney.txt", " | ")
    write(scored(3), "benchmarks/annotated-ppdb.dev.txt", "|||")
    write(scored(4), "benchmarks/annotated-ppdb.test.txt", "|||")
    write(
        [(s, "[NP]", a, b, "1.0,2.0") for a, b, s in scored(5)], "benchmarks/ppdb-human-scores.tsv"
    )
    write(labelled(6), "benchmarks/semeval2013-5a.train.tsv")
    return write(labelled(7), "benchmarks/semeval2013-5a.test.tsv").parent
