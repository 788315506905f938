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
    column_of: dict[Any, int] = {}
    rows = [order(column_of.setdefault(w, len(column_of)) for w in words) for words in phrases]
    vectors, lengths = vectors_of(list(column_of)), np.array([len(row) for row in rows], int)
    shares = (1 / np.repeat(lengths, lengths)).astype(vectors.dtype)
    parts = shares, np.fromiter(chain.from_iterable(rows), int), np.append(0, lengths.cumsum())
    return sparse.csr_array(parts, (len(rows), len(vectors))) @ vectors
