"""A check that needs no labels: do phrase vectors predict the words on either side?

A linear map from a phrase's vector to its neighbour's is fitted on part of the text. On the rest
it has to tell which of ten phrases stood next to a given word. The word is the same for all ten,
so knowing which words are frequent earns nothing, and chance is 10%.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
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
MIN_PASSAGES = 50
MAX_PASSAGES = 10_000
MAX_PHRASES = 30_000
# Longer lines are cut, so that a text without line breaks still has parts to fit and to test on.
PASSAGE_TOKENS = 50
_SHRINKAGES = (0.01, 0.1, 1.0, 10.0)  # the ridge penalties that are tried, in mean variances


def check_held_out(
    encoder: Encoder,
    sentences: Iterable[TextOrTokens],
    *,
    composition: str | None = None,
    resamples: int = RESAMPLES,
) -> list[Result]:
    """Check how well an encoder's phrase vectors predict the words beside them.

    Args:
        encoder: the encoder to check.
        sentences: text that it was not trained on, as strings or lists of tokens. The first
            10,000 different ones are read.
        composition: one of the encoder's, in place of its default.
        resamples: for the bootstrap intervals; 0 skips them.

    Returns:
        A `Result` for the word before a phrase, one for the word after it, and one for both.

    >>> from gensim.test.utils import lee_corpus_list
    >>> from gensim_eco import load_vectors
    >>> sentences = [story[:8] for story in lee_corpus_list[:60]]
    >>> [result.name for result in check_held_out(load_vectors("en"), sentences, resamples=0)]
    ['word before', 'word after', 'both sides']
    """
    if isinstance(sentences, (str, bytes, os.PathLike)):
        raise TypeError("Give the sentences themselves, such as an open file, not a name or text.")
    check_resamples(resamples)
    adapter = Adapter(encoder, composition)
    sample = _Sample(_passages(many(sentences, "sentences"), adapter))
    phrases = [_as_input(phrase, adapter) for phrase in sample.phrases]
    words = [_as_input((word,), adapter) for word in sample.words]
    word_vectors = adapter.unit_vectors(words, np.float64)
    before = _Whitener(word_vectors[sample.before], sample.fit)
    after = _Whitener(word_vectors[sample.after], sample.fit)

    def scores_of(candidate: Adapter) -> list[Score]:
        return sample.scores(candidate.unit_vectors(phrases, np.float64), before, after, resamples)

    scores = scores_of(adapter)
    means = scores_of(encoders.order_blind(adapter))
    tested = [phrases[row] for row in sample.test]
    coverage = adapter.coverage(tested)
    names = ("word before", "word after", "both sides")
    return [
        Result(name, f"1 of {CHOICES}", len(tested), coverage, score, mean)
        for name, score, mean in zip(names, scores, means, strict=True)
    ]


def _as_input(tokens: Tokens, encoder: Adapter) -> TextOrTokens:
    """Our own encoders split text by their rules and take the tokens back. Others get strings."""
    return list(tokens) if encoder.offers.text_rules else " ".join(tokens)


def _cut(sentences: Iterable[TextOrTokens], encoder: Adapter) -> Iterator[Tokens]:
    for sentence in sentences:
        tokens = tuple(encoder.tokenize(sentence))
        for start in range(0, len(tokens), PASSAGE_TOKENS):
            yield tokens[start : start + PASSAGE_TOKENS]


def _passages(sentences: Iterable[TextOrTokens], encoder: Adapter) -> list[Tokens]:
    """Different runs of tokens, each long enough for a phrase and a word on either side."""
    shortest = min(PHRASE_LENGTHS) + 2
    passages: dict[Tokens, None] = {}  # a set that keeps its order
    for passage in _cut(sentences, encoder):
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
    """Phrases and their neighbours, parted by passage into rows to fit, tune and test on.

    Attributes:
        phrases: a row each, in random order.
        words: the different neighbours.
        before, after: for each phrase, the place of its neighbour in `words`.
        fit, tune, test: the rows of each part.
    """

    def __init__(self, passages: list[Tokens]) -> None:
        rng = np.random.default_rng(0)
        every_span = []
        for number, passage in enumerate(passages):
            for length in PHRASE_LENGTHS:
                for start in range(1, len(passage) - length):
                    every_span.append((number, start, start + length))
        spans = [every_span[place] for place in rng.permutation(len(every_span))[:MAX_PHRASES]]
        self.phrases = [passages[number][start:end] for number, start, end in spans]

        words_before = [passages[number][start - 1] for number, start, _ in spans]
        words_after = [passages[number][end] for number, _, end in spans]
        self.words: list[Any] = list(dict.fromkeys(words_before + words_after))
        place_of_word = {word: place for place, word in enumerate(self.words)}
        self.before = [place_of_word[word] for word in words_before]
        self.after = [place_of_word[word] for word in words_after]

        passage_of_row = np.array([number for number, _, _ in spans])
        tenth = rng.permutation(len(passages))[passage_of_row] % 10
        self.fit = np.flatnonzero(tenth < 5)
        self.tune = np.flatnonzero(tenth == 5)
        self.test = np.flatnonzero(tenth > 5)
        _, self._passage_of_test_row = np.unique(passage_of_row[self.test], return_inverse=True)

    def scores(
        self, vectors: np.ndarray, before: _Whitener, after: _Whitener, resamples: int
    ) -> list[Score]:
        """How well these vectors of the phrases predict each neighbour, and the mean of both."""
        phrases = _Whitener(vectors, self.fit)
        credit_before = self._test_credit(phrases, before)
        credit_after = self._test_credit(phrases, after)
        credits = (credit_before, credit_after, (credit_before + credit_after) / 2)
        return [self._score(credit, resamples) for credit in credits]

    def _test_credit(self, phrases: _Whitener, words: _Whitener) -> np.ndarray:
        """Each test row's credit, under the penalty that does best on the rows for tuning."""
        covariance = phrases.rotated[self.fit].T @ words.rotated[self.fit] / len(self.fit)

        def credit(rows: np.ndarray, shrinkage: float) -> np.ndarray:
            variances = np.outer(phrases.variances(shrinkage), words.variances(shrinkage))
            expected_phrases = words.rotated[rows] @ (covariance / variances).T
            # The rows are in random order, so the next nine phrases are a fair draw of rivals.
            fits = []
            for step in range(CHOICES):
                choices = phrases.rotated[np.roll(rows, -step)]
                fits.append(np.einsum("ij,ij->i", expected_phrases, choices))
            return metrics.first_is_best(np.stack(fits, axis=1))

        best = max(_SHRINKAGES, key=lambda shrinkage: credit(self.tune, shrinkage).sum())
        return credit(self.test, best)

    def _score(self, credit: np.ndarray, resamples: int) -> Score:
        """The mean credit. Phrases of one passage overlap, so whole passages are resampled."""
        earned = np.bincount(self._passage_of_test_row, credit)
        asked = np.bincount(self._passage_of_test_row)

        def statistic(counts: np.ndarray) -> float:
            return float(counts @ earned / (counts @ asked))

        return bootstrap(statistic, len(asked), resamples)


class _Whitener:
    """Vectors centred and turned onto the principal axes of the rows that are fitted on."""

    def __init__(self, vectors: np.ndarray, fit: np.ndarray) -> None:
        centred = vectors - vectors[fit].mean(axis=0)
        self._variances, axes = np.linalg.eigh(centred[fit].T @ centred[fit] / len(fit))
        self.rotated = centred @ axes

    def variances(self, shrinkage: float) -> np.ndarray:
        """The variance along each axis, with a ridge penalty added."""
        # The floor keeps rounding noise in a constant encoder from being blown up into a signal.
        return self._variances + shrinkage * max(self._variances.mean(), metrics.TIE)
