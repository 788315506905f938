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
        self._weights = np.ones(len(wv))
        if sif:
            counts = wv.expandos["count"]
            self._weights = SIF / (SIF + counts / max(counts.sum(), 1))

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """Average each phrase's word vectors.

        Args:
            phrases: a list of strings.

        Returns:
            One float32 row for each phrase; zeros if none of its words has a vector.

        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["red", "wine"], [[1.0, 0.0], [0.0, 3.0]])
        >>> AveragedVectors(wv).encode(["red tape", "tax law"]).tolist()
        [[1.0, 0.0], [0.0, 0.0]]
        """
        words_with_vectors = []
        for phrase in many(phrases, "phrases"):
            words_with_vectors.append([word for word in self._split(phrase) if word in self.wv])
        return mean_vectors(words_with_vectors, self._weighted)

    def coverage(self, phrase: str) -> float:
        """Tell how much of a phrase the vectors know.

        Args:
            phrase: a string.

        Returns:
            The share of its words that were seen in training.

        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["red", "wine"], [[1.0, 0.0], [0.0, 3.0]])
        >>> AveragedVectors(wv).coverage("red tape")
        0.5
        """
        return coverage(self._split(phrase), self.wv.key_to_index)

    def _weighted(self, words: list[str]) -> np.ndarray:
        """The words' vectors, centred and weighted."""
        vectors = np.zeros((len(words), self.wv.vector_size), dtype=np.float32)
        for row, word in enumerate(words):
            index = self.wv.key_to_index.get(word)  # FastText has vectors for other words too
            weight = 1.0 if index is None else self._weights[index]
            vectors[row] = weight * (self.wv[word] - self._centre)
        return vectors
