"""Pairs of phrases through an encoder, and the order-blind baseline that it has to beat."""

from collections.abc import Callable, Sequence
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
    row_of: dict[str, int] = {}
    rows = np.array([[row_of.setdefault(side, len(row_of)) for side in pair] for pair in pairs])
    vectors = encoder.unit_vectors(list(map(split, row_of) if split else row_of), np.float64)
    return vectors[rows[:, 0]], vectors[rows[:, 1]]


def cosines(encoder: Adapter, pairs: Sequence[TextPair], split: Split | None) -> np.ndarray:
    """Each pair's cosine, rounded so that the last bits of arithmetic break no tie."""
    batches = (pairs[at : at + PAIRS_AT_ONCE] for at in range(0, len(pairs), PAIRS_AT_ONCE))
    parts = [np.einsum("ij,ij->i", *pair_vectors(encoder, batch, split)) for batch in batches]
    return np.concatenate(parts).round(9)


def order_blind(encoder: Adapter) -> Adapter:
    """The same words' vectors, averaged."""
    has_mean = encoder.composition or encoder.offers.composition
    return Adapter(encoder.encoder, "mean") if has_mean else Adapter(_WordMean(encoder))


class _WordMean:
    """The mean of the vectors that an encoder gives a phrase's words, each on its own."""

    takes_tokens = True

    def __init__(self, encoder: Adapter) -> None:
        self.encoder = encoder

    def encode(self, phrases: list[Any]) -> np.ndarray:
        as_text = isinstance(phrases[0], str)
        return mean_vectors(
            [phrase.split() or [phrase] for phrase in phrases] if as_text else phrases,
            lambda words: self.encoder.encode([w if as_text else [w] for w in words], np.float64),
        )


class _Composed:
    """What a pickled scorer of format 1 holds, if it was given a composition."""

    wv: Any
    composition: str

    def encode(self, phrases: list[str]) -> np.ndarray:
        return self.wv.encode(phrases, composition=self.composition)
