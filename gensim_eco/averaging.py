"""The one way of averaging word vectors, for baselines and for vectors that are not ECO's."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse


def mean_vectors(
    phrases: Iterable[Iterable[Any]],
    vectors_of: Callable[[list[Any]], np.ndarray],
    order: Callable[[Iterable[int]], list[int]] = sorted,
) -> np.ndarray:
    """Each phrase's mean word vector, or zeros. `vectors_of` is asked once, for all the words.

    The words are added up in `order`. Sorted, two orders of a phrase agree to the last bit.
    """
    column_of_word: dict[Any, int] = {}
    rows = []
    for words in phrases:
        rows.append(order(column_of_word.setdefault(word, len(column_of_word)) for word in words))
    vectors = vectors_of(list(column_of_word))

    # A sparse matrix with a row for each phrase, in which each of its words has an equal share.
    lengths = np.array([len(row) for row in rows], int)
    shares = (1 / np.repeat(lengths, lengths)).astype(vectors.dtype)
    columns = np.fromiter(chain.from_iterable(rows), int)
    starts = np.append(0, lengths.cumsum())
    return sparse.csr_array((shares, columns, starts), shape=(len(rows), len(vectors))) @ vectors
