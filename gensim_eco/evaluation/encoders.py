"""Pairs of phrases through an encoder, and the order-blind baseline that it has to beat."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..averaging import mean_vectors
from ..encoder import Adapter
from ..text_rules import TextOrTokens
from .tasks import TextPair

PAIRS_AT_ONCE = 16_384
Split = Callable[[str], TextOrTokens]


def pair_vectors(
    encoder: Adapter, pairs: Sequence[TextPair], split: Split | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The unit vectors of the first phrases and of the second, each phrase encoded once."""
    row_of_phrase: dict[str, int] = {}
    first_rows = []
    second_rows = []
    for first, second in pairs:
        first_rows.append(row_of_phrase.setdefault(first, len(row_of_phrase)))
        second_rows.append(row_of_phrase.setdefault(second, len(row_of_phrase)))
    vectors = encoder.unit_vectors(split_all(row_of_phrase, split), np.float64)
    return vectors[first_rows], vectors[second_rows]


def split_all(phrases: Iterable[str], split: Split | None) -> list[TextOrTokens]:
    """The phrases as the encoder is to get them."""
    if split is None:
        return list(phrases)
    return [split(phrase) for phrase in phrases]


def cosines(encoder: Adapter, pairs: Sequence[TextPair], split: Split | None) -> np.ndarray:
    """Each pair's cosine, rounded so that the last bits of arithmetic break no tie."""
    parts = []
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        firsts, seconds = pair_vectors(encoder, pairs[start : start + PAIRS_AT_ONCE], split)
        parts.append(np.einsum("ij,ij->i", firsts, seconds))
    return np.concatenate(parts).round(9)


def order_blind(encoder: Adapter) -> Adapter:
    """An encoder that averages the same words' vectors."""
    if encoder.composition or encoder.offers.composition:
        return Adapter(encoder.encoder, "mean")
    return Adapter(_WordMean(encoder))


class _WordMean:
    """The mean of the vectors that an encoder gives a phrase's words, each on its own."""

    takes_tokens = True

    def __init__(self, encoder: Adapter) -> None:
        self.encoder = encoder

    def encode(self, phrases: list[Any]) -> np.ndarray:
        """Each word reaches the encoder in the form that its phrase had."""
        if isinstance(phrases[0], str):
            return mean_vectors([phrase.split() or [phrase] for phrase in phrases], self._encode)
        return mean_vectors(phrases, lambda words: self._encode([[word] for word in words]))

    def _encode(self, words: list[Any]) -> np.ndarray:
        return self.encoder.encode(words, np.float64)


class _Composed:
    """What a pickled scorer of format 1 holds, if it was given a composition."""

    wv: Any
    composition: str

    def encode(self, phrases: list[str]) -> np.ndarray:
        return self.wv.encode(phrases, composition=self.composition)
