"""The baseline: any gensim word vectors, averaged."""

from collections.abc import Callable, Sequence

import numpy as np
from gensim.models import KeyedVectors

from ..averaging import mean_vectors
from ..inputs import many
from ..text_rules import TextRules, Tokenizer, coverage

# A word's weight is SIF / (SIF + its share of the text), after Arora, Liang and Ma (2017).
SIF = 1e-3


class AveragedVectors:
    """An encoder that averages the words of gensim's `KeyedVectors`, FastText's included.

    A word without a vector is left out.

    Args:
        wv: the word vectors.
        split: turns a string into tokens. By default phrases are cased and split to match the
            vocabulary, by the rules that an ECO model uses.
        centre: subtract the vocabulary's mean vector from each word.
        sif: weight frequent words down.

    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["red", "wine"], [[1.0, 0.0], [0.0, 3.0]])
    >>> AveragedVectors(wv).encode(["Red wine"]).tolist()
    [[0.5, 1.5]]
    """

    def __init__(
        self,
        wv: KeyedVectors,
        split: Callable[[str], Sequence[str]] | None = None,
        *,
        centre: bool = False,
        sif: bool = False,
    ) -> None:
        if not isinstance(wv, KeyedVectors):
            raise TypeError(f"A {type(wv).__name__} is not KeyedVectors. Pass a model's `wv`.")
        if sif and "count" not in wv.expandos:
            raise ValueError("SIF weights need word counts, which these vectors lack. Omit `sif`.")
        self.wv = wv
        self._split = split or Tokenizer(wv.key_to_index, TextRules.infer(wv.index_to_key)).tokens
        self._centre = wv.vectors.mean(axis=0, dtype=np.float64) if centre else 0.0
        counts = wv.expandos["count"] if sif else np.zeros(len(wv))
        self._weights = SIF / (SIF + counts / max(counts.sum(), 1))

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """One float32 row for each phrase; zeros if none of its words has a vector."""
        split = map(self._split, many(phrases, "phrases"))
        known = ([word for word in words if word in self.wv] for words in split)
        return mean_vectors(known, self._weighted)

    def coverage(self, phrase: str) -> float:
        """The share of the phrase's words that were seen in training."""
        return coverage(self._split(phrase), self.wv.key_to_index)

    def _weighted(self, words: list[str]) -> np.ndarray:
        vectors = np.zeros((len(words), self.wv.vector_size), dtype=np.float32)
        for row, word in enumerate(words):
            index = self.wv.key_to_index.get(word)  # FastText has vectors for other words too
            vectors[row] = (1.0 if index is None else self._weights[index]) * (
                self.wv[word] - self._centre
            )
        return vectors
