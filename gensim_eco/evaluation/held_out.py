"""A check that needs no labels: do phrase vectors predict the words on either side?

A linear map from a phrase's vector to its neighbour's is fitted on part of the text. On the rest
it has to tell which of ten phrases stood next to a given word. The word is the same for all ten,
so knowing which words are frequent earns nothing, and chance is 10%.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..encoder import Adapter, Encoder
from ..inputs import many
from ..text_rules import TextOrTokens, Tokens
from . import encoders, metrics
from .report import Result
from .scoring import RESAMPLES, Score, bootstrap, check_resamples

CHOICES = 10
PHRASE_LENGTHS = (2, 3, 4)
MIN_PASSAGES, MAX_PASSAGES = 50, 10_000
MAX_PHRASES = 30_000
# Longer lines are cut, so that a text without line breaks still has parts to fit and to test on.
PASSAGE_TOKENS = 50
_SHRINKAGES = (0.01, 0.1, 1.0, 10.0)


def check_held_out(
    encoder: Encoder,
    sentences: Iterable[TextOrTokens],
    *,
    composition: str | None = None,
    resamples: int = RESAMPLES,
) -> list[Result]:
    """Results for the word before a phrase, the word after it, and both.

    Args:
        encoder: the encoder to check.
        sentences: text that it was not trained on, as strings or lists of tokens. The first
            10,000 different ones are read.
        composition: one of the encoder's, in place of its default.
        resamples: for the bootstrap intervals; 0 skips them.
    """
    if isinstance(sentences, (str, bytes, os.PathLike)):
        raise TypeError("Give the sentences themselves, such as an open file, not a name or text.")
    check_resamples(resamples)
    adapter = Adapter(encoder, composition)
    sample = _Sample(_passages(many(sentences, "sentences"), adapter))
    # Our own encoders split text by their rules and take the tokens back. Others get strings.
    as_input: Callable[[Tokens], TextOrTokens] = list if adapter.offers.text_rules else " ".join
    phrases = [as_input(phrase) for phrase in sample.phrases]
    words = adapter.unit_vectors([as_input((word,)) for word in sample.words], np.float64)
    neighbours = [_Whitener(words[side], sample.fit) for side in (sample.before, sample.after)]
    scores, means = (
        sample.scores(candidate.unit_vectors(phrases, np.float64), neighbours, resamples)
        for candidate in (adapter, encoders.order_blind(adapter))
    )
    tested = [phrases[row] for row in sample.test]
    coverage = adapter.coverage(tested)
    names = ("word before", "word after", "both sides")
    return [
        Result(name, f"1 of {CHOICES}", len(tested), coverage, *both)
        for name, *both in zip(names, scores, means, strict=True)
    ]


def _passages(sentences: Iterable[TextOrTokens], encoder: Adapter) -> list[Tokens]:
    """Different runs of tokens, each long enough for a phrase and a word on either side."""
    shortest = min(PHRASE_LENGTHS) + 2
    passages: dict[Tokens, None] = {}
    texts = (tuple(encoder.tokenize(sentence)) for sentence in sentences)
    cut = (t[at : at + PASSAGE_TOKENS] for t in texts for at in range(0, len(t), PASSAGE_TOKENS))
    for passage in cut:
        if len(passage) >= shortest:
            passages[passage] = None
        if len(passages) == MAX_PASSAGES:
            break
    if len(passages) < MIN_PASSAGES:
        raise ValueError(
            f"The held-out text has {len(passages)} different sentences of {shortest} words or "
            f"more, and the check needs {MIN_PASSAGES}. A few thousand give a narrow interval."
        )
    return list(passages)


class _Sample:
    """Phrases and their neighbours, parted by passage into rows to fit, tune and test on."""

    def __init__(self, passages: list[Tokens]) -> None:
        rng = np.random.default_rng(0)
        every = [
            (number, start, start + length)
            for number, passage in enumerate(passages)
            for length in PHRASE_LENGTHS
            for start in range(1, len(passage) - length)
        ]
        spans = [every[at] for at in rng.permutation(len(every))[:MAX_PHRASES]]
        self.phrases = [passages[number][start:end] for number, start, end in spans]
        row_of: dict[Any, int] = {}
        self.before = [row_of.setdefault(passages[n][at - 1], len(row_of)) for n, at, _ in spans]
        self.after = [row_of.setdefault(passages[n][at], len(row_of)) for n, _, at in spans]
        self.words = list(row_of)

        numbers = np.array(spans)[:, 0]
        tenth = rng.permutation(len(passages))[numbers] % 10
        self.fit = np.flatnonzero(tenth < 5)
        self.tune = np.flatnonzero(tenth == 5)
        self.test = np.flatnonzero(tenth > 5)
        self._passage = np.unique(numbers[self.test], return_inverse=True)[1]

    def scores(
        self, vectors: np.ndarray, neighbours: list[_Whitener], resamples: int
    ) -> list[Score]:
        phrases = _Whitener(vectors, self.fit)
        before, after = (self._test_credit(phrases, words) for words in neighbours)
        return [self._score(credit, resamples) for credit in (before, after, (before + after) / 2)]

    def _test_credit(self, phrases: _Whitener, words: _Whitener) -> np.ndarray:
        covariance = phrases.rotated[self.fit].T @ words.rotated[self.fit] / len(self.fit)

        def credit(rows: np.ndarray, shrinkage: float) -> np.ndarray:
            variances = np.outer(phrases.variances(shrinkage), words.variances(shrinkage))
            wanted = words.rotated[rows] @ (covariance / variances).T
            # The rows are in random order, so the next nine phrases are a fair draw of rivals.
            rivals = (phrases.rotated[np.roll(rows, -step)] for step in range(CHOICES))
            fits = [np.einsum("ij,ij->i", wanted, rival) for rival in rivals]
            return metrics.first_is_best(np.stack(fits, axis=1))

        return credit(self.test, max(_SHRINKAGES, key=lambda s: credit(self.tune, s).sum()))

    def _score(self, credit: np.ndarray, resamples: int) -> Score:
        """Phrases of one passage overlap, so whole passages are resampled."""
        earned, asked = np.bincount(self._passage, credit), np.bincount(self._passage)
        return bootstrap(lambda n: float(n @ earned / (n @ asked)), len(asked), resamples)


class _Whitener:
    """Vectors centred and turned onto the principal axes of the rows that are fitted on."""

    def __init__(self, vectors: np.ndarray, fit: np.ndarray) -> None:
        centred = vectors - vectors[fit].mean(axis=0)
        self._variances, axes = np.linalg.eigh(centred[fit].T @ centred[fit] / len(fit))
        self.rotated = centred @ axes

    def variances(self, shrinkage: float) -> np.ndarray:
        # The floor keeps rounding noise in a constant encoder from being blown up into a signal.
        return self._variances + shrinkage * max(self._variances.mean(), metrics.TIE)
