"""The rows that make a corpus's expressions a model's `Terms`, and how their contexts give them.

A term's row is added to the sum of its words. Here it has only a topic part: the direction in
which the expression's neighbours lie, and longer the more often the expression was seen.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._kernels.weighing import rarities
from ..layout import Layout
from ..lengths import unit_rows
from ..tables import Table
from ..terms import Terms
from ..vectors import EcoKeyedVectors
from .contexts import read_contexts
from .finding import Expressions, find_expressions, searchable_ids

# All were chosen on the dev data of the phrase score and the job score.
STRENGTH = 1.3  # of a frequent expression's row, against its words together
HALF_TRUSTED_COUNT = 20  # an expression seen this often has half of that
CONTEXT_LENGTH = 0.5  # beside the words' mean topic
LASTING = 0.0  # so a term counts only by its words' share of a longer text
_LEAST_ROOM = 1000  # for expressions. Beyond that, there are no more of them than of words


def untaught_terms(wv: EcoKeyedVectors, corpus: Iterable[np.ndarray]) -> Terms | None:
    """Terms for the expressions in a corpus of `wv`'s word ids, or None if it has none."""
    if not wv.layout.topic_size:
        return None
    topics = wv.vectors[:, wv.layout.topic]
    expressions, rows = rows_from_contexts(wv.index_to_key, topics, corpus)
    return as_terms(wv.index_to_key, expressions, rows, wv.layout)


def rows_from_contexts(
    keys: list[Any], topics: np.ndarray, corpus: Iterable[np.ndarray]
) -> tuple[Expressions, np.ndarray]:
    """A corpus's expressions, and the topic part of each one's row.

    Args:
        keys: the words that the corpus's ids refer to.
        topics: their topic parts. The rows are in the same space, and on the same scale.
        corpus: one pass over the ids.
    """
    with searchable_ids(keys, corpus) as ids:
        expressions = find_expressions(keys, ids, limit=max(len(keys), _LEAST_ROOM))
        if not len(expressions):
            return expressions, np.zeros((0, topics.shape[1]), np.float32)
        directions = unit_rows(topics)
        clues = _clues(directions, ids.word_counts(len(keys)))
        contexts = read_contexts(ids, expressions, clues)

    # Words share a mean topic. Without it, a term would be far from every word, even its synonym.
    rows = unit_rows(CONTEXT_LENGTH * unit_rows(contexts.sums) + directions.mean(axis=0))
    trust = contexts.counts / (contexts.counts + HALF_TRUSTED_COUNT)
    word_length = np.linalg.norm(topics, axis=1).mean()
    rows *= (STRENGTH * word_length * trust)[:, np.newaxis]

    has_context = np.asarray(contexts.sums.any(axis=1))
    return expressions.only(has_context), rows[has_context]


def as_terms(
    keys: list[Any], expressions: Expressions, topic_rows: np.ndarray, layout: Layout
) -> Terms | None:
    """Terms that are found in any form of their words, or None for no expressions."""
    if not len(expressions):
        return None
    written = expressions.spelled(keys)
    # The kernel tries each word as it stands and as its base, so the bases find every form.
    variants = [
        (words, row)
        for row, words in enumerate(expressions.in_base_forms().spelled(keys))
        if words != written[row]
    ]
    table = Table(with_empty_order(topic_rows, layout)).astype("int8")
    return Terms.build(written, table, LASTING, expressions.base_forms(keys), variants)


def with_empty_order(topic_rows: np.ndarray, layout: Layout) -> np.ndarray:
    """Whole rows, which leave a phrase's order part as its words make it."""
    rows = np.zeros((len(topic_rows), layout.trained_size), np.float32)
    rows[:, layout.topic] = topic_rows
    return rows


def _clues(directions: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What each word says as a neighbour: more if it is rare, and nothing on average."""
    weights = rarities(counts) ** 2
    mean = np.average(directions, axis=0, weights=weights * counts)
    return ((directions - mean) * weights[:, np.newaxis]).astype(np.float32)
