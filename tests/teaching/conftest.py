"""A made-up language whose text says nothing of its meanings. Only the teacher knows those."""

import zlib

import numpy as np
import pytest

from gensim_eco import EcoWord2Vec


class Teacher:
    """A phrase is the sum of its words' random vectors, and words that end in "a" count little.

    It records what it is asked. `spoil` may change the answers of a call, given its number.
    """

    def __init__(self, width=16, seed=0, spoil=lambda rows, call: rows):
        self.width, self.seed, self.spoil = width, seed, spoil
        self.asked, self.calls, self.rows = [], 0, {}

    def meaning(self, word):
        if word not in self.rows:
            rng = np.random.default_rng([self.seed, zlib.crc32(word.encode())])
            row = rng.normal(size=self.width)
            self.rows[word] = row / np.linalg.norm(row) * (0.2 if word.endswith("a") else 1)
        return self.rows[word]

    def encode(self, phrases):
        self.asked += phrases
        self.calls += 1
        return self.spoil(
            np.array([sum(map(self.meaning, p.split())) for p in phrases]), self.calls
        )


@pytest.fixture(scope="session")
def new_teacher():
    return Teacher


@pytest.fixture(scope="session")
def words():
    return [a + b + c + d for a in "bdgkm" for b in "eiou" for c in "lnr" for d in "ao"]


@pytest.fixture(scope="session")
def text(words):
    return np.random.default_rng(0).choice(words, (1000, 8)).tolist()


@pytest.fixture(scope="session")
def wv(text):
    return EcoWord2Vec(text, vector_size=60, epochs=2, workers=1, compute_loss=True).wv


@pytest.fixture(scope="session")
def text_file(text, tmp_path_factory):
    path = tmp_path_factory.mktemp("made-up") / "text.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in text), "utf-8")
    return path


@pytest.fixture(scope="session")
def agreement():
    """How two matrices of the same phrases correlate in their cosines."""

    def cosines(rows):
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return (rows @ rows.T)[np.triu_indices(len(rows), 1)]

    return lambda a, b: np.corrcoef(cosines(a), cosines(b))[0, 1]
