"""Finding a trained model's function words, from what its tables predict to stand beside them.

No language is built in, and the corpus is not read again. An *article* is one of the commonest
words that tends to follow another of them, and hardly ever comes before one. A *marker*, such as
a preposition, tends to come before an article. So a text without articles has no markers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec
from scipy.special import softmax

from .sampling import keep_chances, noise_weights

COMMONEST = 32  # up to so many words are taken for function words
LEAST_SHARE = 0.0015  # of the text, for each of them
CANDIDATES = 128  # the commonest words among which markers are looked for

# A lift is how many times likelier some neighbours are beside a word than anywhere in the text.
ARTICLE_LIFT_BEFORE = 1.15  # at least, for one of the commonest words before it
ARTICLE_LIFT_AFTER = 0.3  # at most, for one of them or a mark after it
MARKER_LIFT = 2.5  # at least, for an article after it
_WORDS_AT_A_TIME = 16  # each takes a number for every word of the vocabulary


class FunctionWords(NamedTuple):
    """The rows of a model's words of each class. Articles are among the commonest too."""

    marks: np.ndarray  # tokens without a letter or a digit
    commonest: np.ndarray
    articles: np.ndarray
    markers: np.ndarray


def find_function_words(
    model: Word2Vec, input_rows: Callable[[np.ndarray], np.ndarray]
) -> FunctionWords:
    """The classes of a model that was trained with negative sampling.

    `input_rows` gives some words' rows as the kernel trained them.
    """
    is_mark = np.array([not any(map(str.isalnum, str(key))) for key in model.wv.index_to_key])
    marks = np.flatnonzero(is_mark)
    counts = model.wv.counts()
    ranked = np.argsort(-counts, kind="stable")
    candidates = ranked[~is_mark[ranked]][:CANDIDATES]
    commonest = candidates[counts[candidates] >= LEAST_SHARE * counts.sum()][:COMMONEST]
    inputs = input_rows(candidates)

    common_before = _lifts(model, inputs, -1, commonest)
    common_after = _lifts(model, inputs, 1, np.append(commonest, marks))
    is_article = (common_before > ARTICLE_LIFT_BEFORE) & (common_after < ARTICLE_LIFT_AFTER)
    articles = commonest[is_article[: len(commonest)]]

    # A verb comes before articles too, but it also tends to follow "it" or "was".
    is_marker = (_lifts(model, inputs, 1, articles) > MARKER_LIFT) & (common_before < 1)
    return FunctionWords(marks, commonest, articles, candidates[is_marker])


def _lifts(model: Word2Vec, inputs: np.ndarray, offset: int, neighbours: np.ndarray) -> np.ndarray:
    """For the word of each input row, the lift of `neighbours` at this offset. 0 for none."""
    lifts = np.zeros(len(inputs))
    counts = model.wv.counts()
    if not counts[neighbours].any():
        return lifts
    share = counts[neighbours].sum() / counts.sum()
    # Negative sampling learns each score relative to the noise, on a text that was down-sampled.
    prior = np.log(noise_weights(counts, model.ns_exponent) / keep_chances(counts, model.sample))
    columns = model.wv.layout.columns(offset)
    for start in range(0, len(inputs), _WORDS_AT_A_TIME):
        words = slice(start, start + _WORDS_AT_A_TIME)
        scores = inputs[words, columns] @ model.syn1neg[:, columns].T
        chances = softmax(scores + prior.astype(np.float32), axis=1)
        lifts[words] = chances[:, neighbours].sum(axis=1) / share
    return lifts
