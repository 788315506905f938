"""What the evaluation asks of an encoder, and what it does where a part is missing."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np

PAIRS_AT_ONCE = 16_384


class Encoder(Protocol):
    """Anything that turns phrases into a matrix, one row each. `coverage(phrase)` is optional."""

    def encode(self, phrases: Any, /) -> Any: ...


def _check(encoder: Encoder) -> None:
    if isinstance(encoder, str) or not callable(getattr(encoder, "encode", None)):
        raise TypeError(
            f"A {type(encoder).__name__} is not an encoder: it needs encode(phrases), giving a "
            "matrix. Pass a model's `wv` or the result of load_vectors; wrap gensim's own vectors "
            "in AveragedVectors."
        )


def encode(encoder: Encoder, phrases: Sequence[Any]) -> np.ndarray:
    """The encoder's matrix, checked, so that a faulty encoder can't earn a score."""
    _check(encoder)
    encoded = encoder.encode(list(phrases))
    try:
        matrix = np.asarray(encoded, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The encoder's {type(encoded).__name__} is not a matrix of numbers ({error}). "
            "It must give a dense NumPy array with one row for each phrase."
        ) from error
    if matrix.ndim != 2 or len(matrix) != len(phrases):
        raise ValueError(
            f"The encoder gave shape {matrix.shape} for {len(phrases)} phrases. "
            "It must give a matrix with one row for each phrase."
        )
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise ValueError(
            f"The encoder gave NaN or infinity for {phrases[int(finite.argmin())]!r}. "
            "It should give zeros for a phrase that it can't encode."
        )
    return matrix


def unit_vectors(encoder: Encoder, phrases: Sequence[Any]) -> np.ndarray:
    """Vectors of length 1, or 0 for a phrase that the encoder can't encode."""
    matrix = encode(encoder, phrases)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.divide(matrix, lengths, out=np.zeros_like(matrix), where=lengths > 0)


def pair_vectors(
    encoder: Encoder, pairs: Sequence[tuple[str, str]]
) -> tuple[np.ndarray, np.ndarray]:
    """The unit vectors of the first phrases and of the second, each phrase encoded once."""
    row_of: dict[str, int] = {}
    rows = np.array([[row_of.setdefault(side, len(row_of)) for side in pair] for pair in pairs])
    vectors = unit_vectors(encoder, list(row_of))
    return vectors[rows[:, 0]], vectors[rows[:, 1]]


def cosines(encoder: Encoder, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Each pair's cosine, rounded so that the last bits of arithmetic break no tie."""
    batches = (pairs[at : at + PAIRS_AT_ONCE] for at in range(0, len(pairs), PAIRS_AT_ONCE))
    parts = [np.einsum("ij,ij->i", *pair_vectors(encoder, batch)) for batch in batches]
    return np.concatenate(parts).round(9)


def coverage(encoder: Any, phrases: Iterable[Any]) -> float | None:
    """The mean share of a phrase's words that the encoder knows, if it can tell."""
    if not callable(getattr(encoder, "coverage", None)):
        return None
    shares = [encoder.coverage(phrase) for phrase in phrases]
    return None if None in shares else float(np.mean(shares))


class _Composed:
    """An ECO model under another of its compositions."""

    def __init__(self, wv: Any, composition: str) -> None:
        self.wv = wv
        self.composition = composition
        self.coverage = getattr(wv, "coverage", None)

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return self.wv.encode(phrases, composition=self.composition)


class Splitting:
    """An encoder of token lists, given strings."""

    def __init__(self, encoder: Any, split: Callable[[str], Any]) -> None:
        self.encoder = encoder
        self.split = split

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return self.encoder.encode([self.split(phrase) for phrase in phrases])


class _WordMean:
    """The mean of the vectors that an encoder gives a phrase's words, each on its own."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def encode(self, phrases: Sequence[Any]) -> np.ndarray:
        as_text = isinstance(phrases[0], str)
        split = [phrase.split() or [phrase] for phrase in phrases] if as_text else phrases
        row_of: dict[Any, int] = {}
        rows = [sorted(row_of.setdefault(word, len(row_of)) for word in words) for words in split]
        vectors = encode(self.encoder, [word if as_text else [word] for word in row_of])
        return np.array([vectors[words].mean(axis=0) for words in rows])


def order_blind(encoder: Encoder) -> Encoder:
    """The same words' vectors, averaged: what the encoder has to beat."""
    if isinstance(encoder, _Composed):
        encoder = encoder.wv
    return _Composed(encoder, "mean") if _has_compositions(encoder) else _WordMean(encoder)


def composed(encoder: Encoder, composition: str | None) -> Encoder:
    """The encoder under the named composition, or as it is."""
    _check(encoder)
    if composition is None:
        return encoder
    if not _has_compositions(encoder):
        raise ValueError(f"A {type(encoder).__name__} has no compositions. Omit `composition`.")
    return _Composed(encoder, composition)


def _has_compositions(encoder: Encoder) -> bool:
    return "composition" in inspect.signature(encoder.encode).parameters
