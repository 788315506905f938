"""The words, terms or phrases of an index: unit vectors, with a text, count and example each."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ..store.storage import Store
from .graph import Graph, build_graph
from .results import Kind, Match, Phrase

logger = logging.getLogger(__name__)

NO_COUNT = -1
_ROWS_AT_ONCE = 1 << 15


class Entries:
    """One part of an index, as flat arrays, so that a stored index is mapped and never parsed.

    `arrays` has "vectors" and "counts", with a row for each entry. "texts" and "examples" are runs
    of UTF-8, cut at their "_offsets". An approximate index has a "graph" too.
    """

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.vectors = arrays["vectors"]

    @classmethod
    def build(cls, vectors: np.ndarray, phrases: Sequence[Phrase]) -> Entries:
        """The entries for these phrases, which have a unit vector each."""
        counts = [NO_COUNT if phrase.count is None else phrase.count for phrase in phrases]
        arrays = {"vectors": vectors, "counts": np.array(counts, np.int64)}
        arrays |= _packed("texts", [phrase.text for phrase in phrases])
        arrays |= _packed("examples", [phrase.example or "" for phrase in phrases])
        return cls(arrays)

    @classmethod
    def empty(cls, width: int = 0) -> Entries:
        return cls.build(np.zeros((0, width), np.float32), [])

    @classmethod
    def read(cls, store: Store, prefix: str, width: int) -> Entries:
        """The part of a stored index that has this name, over the store's own memory."""
        if not store.meta.get(prefix):
            return cls.empty(width)
        vectors = store.table(f"{prefix}.vectors", "float32", None, width)
        rows = len(vectors)
        arrays = {"vectors": vectors, "counts": store.table(f"{prefix}.counts", "int64", rows)}
        for name in ("texts", "examples"):
            offsets = store.table(f"{prefix}.{name}_offsets", "int64", rows + 1)
            arrays[f"{name}_offsets"] = offsets
            arrays[name] = store.table(f"{prefix}.{name}", "uint8", int(offsets[-1]))
        if f"{prefix}.graph" in store.tables:
            arrays["graph"] = store.table(f"{prefix}.graph", "uint8", None)
        return cls(arrays)

    def __len__(self) -> int:
        return len(self.vectors)

    def add_graph(self, progress: Callable[[int], None]) -> None:
        """Make approximate search possible. `progress` gets the rows added in each step."""
        if len(self):
            self.arrays["graph"] = build_graph(self.vectors, progress)

    def matches(self, kind: Kind, rows: np.ndarray, query: np.ndarray) -> Iterator[Match]:
        """These rows, in stored order, scored against a unit query."""
        rows = np.sort(rows)
        vectors = self.vectors[rows]
        cosines = np.clip(vectors @ query, -1, 1).tolist()
        for row, cosine, vector in zip(rows.tolist(), cosines, vectors, strict=True):
            phrase = self._phrase(row)
            yield Match(phrase.text, cosine, kind, phrase.count, phrase.example, vector)

    def phrases(self) -> Iterator[Phrase]:
        """Every entry, without its vector."""
        return map(self._phrase, range(len(self)))

    def nearest(self, queries: np.ndarray, count: int, exact: bool) -> list[np.ndarray]:
        """For each unit query, the rows of its `count` nearest entries, in no order."""
        if count >= len(self):
            return [np.arange(len(self))] * len(queries)
        if exact or self._graph is None:
            return self._scan(queries, count)
        nearest = []
        for query, rows in zip(queries, self._graph.candidates(queries, count), strict=True):
            nearest.append(rows[_best(self.vectors[rows] @ query, count)])
        return nearest

    def _scan(self, queries: np.ndarray, count: int) -> list[np.ndarray]:
        """Exact search: the best of each block of rows, and then the best of those."""
        kept_rows = []
        kept_scores = []
        for start in range(0, len(self), _ROWS_AT_ONCE):
            scores = queries @ self.vectors[start : start + _ROWS_AT_ONCE].T
            best = _best(scores, count)
            kept_rows.append(best + start)
            kept_scores.append(np.take_along_axis(scores, best, axis=1))
        best = _best(np.hstack(kept_scores), count)
        return list(np.take_along_axis(np.hstack(kept_rows), best, axis=1))

    def _phrase(self, row: int) -> Phrase:
        count = int(self.arrays["counts"][row])
        return Phrase(
            text=self._string("texts", row),
            count=None if count == NO_COUNT else count,
            example=self._string("examples", row) or None,
        )

    def _string(self, name: str, row: int) -> str:
        start, end = self.arrays[f"{name}_offsets"][row : row + 2]
        return self.arrays[name][start:end].tobytes().decode("utf-8", "surrogatepass")

    @cached_property
    def _graph(self) -> Graph | None:
        if "graph" not in self.arrays:
            return None
        try:
            return Graph(self.arrays["graph"], self.vectors.shape)
        except ImportError as error:
            logger.warning("%s Until then search is exact, and slower.", error)
            return None


def _packed(name: str, strings: list[str]) -> dict[str, np.ndarray]:
    """The strings as one run of bytes, and where each starts."""
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    return {
        name: np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}_offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of each row's `count` highest scores, in no order."""
    skipped = max(scores.shape[-1] - count, 0)
    # A view would keep all the places in memory.
    return np.argpartition(scores, skipped, axis=-1)[..., skipped:].copy()
