"""What a corpus says about its words, for adapting: their neighbours, and their definitions."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._kernels.weighing import rarities
from ..training.corpus import SENTENCE_END
from ..training.pieces import StoredIds, even_pieces
from .abbreviations import Definition, find_definitions
from .fitting import unit

WINDOW = 5


class Reading(NamedTuple):
    """The result of a pass over a corpus."""

    contexts: np.ndarray  # for each word with a topic, the unit direction of its neighbours' topics
    definitions: Counter[Definition]


def read_neighbours(
    corpus: StoredIds, words: list[Any], counts: np.ndarray, topics: np.ndarray
) -> Reading:
    """Read the corpus once.

    Args:
        corpus: the text, as places in `words`.
        words: all of its words, since an abbreviation or its long form may be rare.
        counts, topics: of the first of those words, which are the trained model's.
    """
    # Rare neighbours say more about a word than common ones.
    weighted_topics = topics * rarities(counts)[:, np.newaxis] ** 2
    no_word = len(words)
    opening = words.index("(") if "(" in words else no_word
    closing = words.index(")") if ")" in words else no_word

    sums = np.zeros_like(weighted_topics)
    definitions: Counter[Definition] = Counter()
    for ids in even_pieces(corpus.sentence_pieces()):
        definitions.update(find_definitions(ids, words, opening, closing))
        sums += _meetings(ids, len(counts)) @ weighted_topics

    # What all words' neighbours have in common tells nothing.
    directions = unit(sums)
    return Reading(unit(directions - directions.mean(axis=0)), definitions)


def _meetings(ids: np.ndarray, size: int) -> sparse.csr_array:
    """How often each two of the first `size` words stand within `WINDOW` places in a sentence."""
    sentences = np.cumsum(ids == SENTENCE_END)
    takes_part = (ids >= 0) & (ids < size)
    lefts = []
    rights = []
    for gap in range(1, WINDOW + 1):
        meet = takes_part[:-gap] & takes_part[gap:] & (sentences[:-gap] == sentences[gap:])
        lefts.append(ids[:-gap][meet])
        rights.append(ids[gap:][meet])
    pairs = (np.concatenate(lefts), np.concatenate(rights))
    one_way = sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), (size, size))
    return one_way + one_way.T
