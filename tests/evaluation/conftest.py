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
