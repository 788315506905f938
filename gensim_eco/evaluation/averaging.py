"""The baseline: any gensim word vectors, averaged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..text_rules import Matcher, TextRules

# A word's weight is SIF / (SIF + its share of the text), after Arora, Liang and Ma (2017).
SIF = 1e-3


class AveragedVectors:
    """An encoder that averages the words of gensim's `KeyedVectors`, FastText's included.

    Phrases are cased and split to match the vocabulary, by the rules that an ECO model uses, unless
    `split` is given. A word without a vector is left out.
    `centre` subtracts the vocabulary's mean vector from each word, and `sif` weights
    frequent words down.
    """

    def __init__(
        self,
        wv: Any,
        split: Callable[[str], Sequence[str]] | None = None,
        *,
        centre: bool = False,
        sif: bool = False,
    ) -> None:
        if not hasattr(wv, "key_to_index"):
            raise TypeError(f"A {type(wv).__name__} is not KeyedVectors. Pass a model's `wv`.")
        if sif and "count" not in wv.expandos:
            raise ValueError("SIF weights need word counts, which these vectors lack. Omit `sif`.")
        self.wv = wv
        self._split = split or Matcher(wv.key_to_index, TextRules.infer(wv.index_to_key)).tokens
        self._centre = wv.vectors.mean(axis=0, dtype=np.float64) if centre else 0.0
        counts = wv.expandos["count"] if sif else np.zeros(len(wv))
        self._weights = SIF / (SIF + counts / max(counts.sum(), 1))

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """One float32 row for each phrase; zeros if none of its words has a vector."""
        if isinstance(phrases, str):
            raise TypeError("encode takes a list of phrases. For one phrase, pass [phrase].")
        column_of: dict[str, int] = {}
        columns: list[int] = []
        starts = [0]
        for phrase in phrases:
            words = (word for word in self._split(phrase) if word in self.wv)
            columns += sorted(column_of.setdefault(word, len(column_of)) for word in words)
            starts.append(len(columns))
        vectors = np.zeros((len(column_of), self.wv.vector_size), dtype=np.float32)
        for word, column in column_of.items():
            index = self.wv.key_to_index.get(word)
            weight = 1.0 if index is None else self._weights[index]
            vectors[column] = weight * (self.wv[word] - self._centre)
        lengths = np.diff(starts)
        shares = (1 / np.repeat(lengths, lengths)).astype(np.float32)
        return sparse.csr_array((shares, columns, starts), (len(lengths), len(vectors))) @ vectors

    def coverage(self, phrase: str) -> float:
        """The share of the phrase's words that were seen in training."""
        words = self._split(phrase)
        return sum(word in self.wv.key_to_index for word in words) / max(len(words), 1)
