"""Approximate search: a usearch graph over 8-bit vectors proposes rows to be scored exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np

# Chosen with benchmarks/search.py. A wide search makes up for a graph that is cheap to build.
_LINKS = 16
_BUILD_BREADTH = 48
_SEARCH_BREADTH = 400
_SPARE_CANDIDATES = 40
_ROWS_AT_ONCE = 1 << 14
_EVERY_CORE = 0  # as usearch's number of threads


def usearch_index() -> Any:
    """usearch's `Index` class, or an error that says how to get it."""
    try:
        from usearch.index import Index
    except ImportError:
        raise ImportError(
            "Approximate search needs usearch: pip install 'spacy-eco[usearch]'."
        ) from None
    return Index


def build_graph(vectors: np.ndarray, progress: Callable[[int], None]) -> np.ndarray:
    """The graph of these unit vectors, as bytes. `progress` gets the rows added in each step."""
    graph = usearch_index()(
        ndim=vectors.shape[1],
        metric="cos",
        dtype="i8",
        connectivity=_LINKS,
        expansion_add=_BUILD_BREADTH,
        enable_key_lookups=False,
    )
    # Neighbouring rows are often alike, and a graph is better when they arrive apart.
    order = np.random.default_rng(0).permutation(len(vectors))
    for start in range(0, len(order), _ROWS_AT_ONCE):
        rows = order[start : start + _ROWS_AT_ONCE]
        graph.add(rows, _as_int8(vectors[rows]))
        progress(len(rows))
    return np.frombuffer(graph.save(), np.uint8)


class Graph:
    """A graph that searches `build_graph`'s bytes in place. `shape` is that of its vectors."""

    def __init__(self, data: np.ndarray, shape: tuple[int, ...]) -> None:
        self._data = data  # usearch keeps only a pointer
        try:
            self._index = usearch_index().restore(data, view=True, enable_key_lookups=False)
        except (RuntimeError, ValueError):
            self._index = None
        if self._index is None or (len(self._index), self._index.ndim) != shape:
            raise ValueError(
                "The index's graph is damaged, or from another version of usearch. "
                "Build the index again."
            )
        self._index.expansion_search = _SEARCH_BREADTH

    def candidates(self, queries: np.ndarray, count: int) -> list[np.ndarray]:
        """For each query, rows among which its `count` nearest very likely are."""
        wanted = count + _SPARE_CANDIDATES
        if len(queries) == 1:
            # For one query, usearch gives its matches and not a batch of them.
            found = [self._index.search(_as_int8(queries), wanted, threads=1)]
        else:
            found = self._index.search(_as_int8(queries), wanted, threads=_EVERY_CORE)
        return [matches.keys.astype(np.intp) for matches in found]


def _as_int8(vectors: np.ndarray) -> np.ndarray:
    """Each row stretched over the whole range, which a cosine ignores and usearch would not do."""
    scale = 127 / np.abs(vectors).max(axis=1, keepdims=True)
    return np.rint(vectors * scale).astype(np.int8)
