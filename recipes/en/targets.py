"""One target for each word, term and phrase, from all the teachers' answers and ECO's own topic."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gensim_eco import EcoKeyedVectors
from gensim_eco.lengths import unit_rows
from gensim_eco.tables import row_ranges
from gensim_eco.teaching.fitting import bags, linear_map

from .texts import Numbering

WIDTH = 320  # of a target. The model takes its first columns
# How long each opinion is before the principal axes are found.
QUICK_LENGTH = 0.7
SLOW_LENGTH = 1.0
CORPUS_LENGTH = 0.4
CENTRING = 0.5  # the share of the mean that is removed
WHITENING = 0.25  # each axis is divided by its variance to this power
SAMPLE = 40_000


@dataclass
class Opinions:
    """What is known of `texts`, which start with the model's words, in order.

    The quick teachers answered them all, and the slow one only those at the places `asked`.
    """

    texts: list[str]
    quick: list[np.ndarray]
    slow: np.ndarray
    asked: np.ndarray


def joint_targets(opinions: Opinions, untaught: EcoKeyedVectors, words: list[str]) -> np.ndarray:
    """A unit row of float16 for each text."""

    def without_slow(places: np.ndarray) -> np.ndarray:
        texts = [opinions.texts[place] for place in places]
        from_corpus = unit_rows(untaught.encode(texts, "weighted")[:, untaught.layout.topic])
        from_quick = [QUICK_LENGTH * answers[places] for answers in opinions.quick]
        return np.hstack([*from_quick, CORPUS_LENGTH * from_corpus], dtype=np.float32)

    drawn = np.random.default_rng(0).permutation(len(opinions.asked))[:SAMPLE]
    sample = np.hstack([without_slow(opinions.asked[drawn]), SLOW_LENGTH * opinions.slow[drawn]])
    centre = CENTRING * sample.mean(axis=0)
    axes = _principal_axes(sample - centre)
    other_axes, slow_axes = np.split(axes, [len(axes) - opinions.slow.shape[1]])

    places = np.arange(len(opinions.texts))
    pieces = [without_slow(places[rows]) @ other_axes for rows in row_ranges(len(places))]
    targets = np.concatenate(pieces) - centre @ axes
    answered = SLOW_LENGTH * opinions.slow.astype(np.float32) @ slow_axes
    targets += _with_guesses(answered, opinions, targets, words)
    return unit_rows(targets).astype(np.float16)


def _principal_axes(sample: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    largest = np.argsort(-variances)[:WIDTH]
    return (axes[:, largest] / variances[largest] ** WHITENING).astype(np.float32)


def _with_guesses(
    answered: np.ndarray, opinions: Opinions, others: np.ndarray, words: list[str]
) -> np.ndarray:
    """The slow teacher's part of every target, guessed by regression where it was not asked.

    The guess for a phrase draws on what that teacher said of the phrase's words.
    """
    word_count = len(words)
    parts = np.zeros_like(others)
    parts[opinions.asked] = answered
    is_asked = np.zeros(len(parts), bool)
    is_asked[opinions.asked] = True

    def guess(rows: slice, clues: np.ndarray) -> None:
        known = is_asked[rows]
        clues = clues / clues.std()
        parts[rows][~known] = clues[~known] @ linear_map(clues[known], parts[rows][known])

    guess(slice(word_count), others[:word_count])
    numbers = Numbering(words).of_tokens([text.split() for text in opinions.texts[word_count:]])
    word_sums = bags(numbers, word_count) @ parts[:word_count]
    clues = np.hstack([unit_rows(others[word_count:]), unit_rows(word_sums)])
    guess(slice(word_count, None), clues)
    return parts
