"""Choosing a query's answers from the entries that are near it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .echoes import Echoes
from .entries import Entries
from .results import Kind, Match

_ROUNDING = 1e-5
_ECHOES_AN_ANSWER = 8  # a first guess

Parts = dict[Kind, Entries]


class Query:
    """One phrase or several seeds, with a row of `vectors` each, and what is no answer to them."""

    def __init__(
        self, texts: list[str], vectors: np.ndarray, allowed: bool, echoes: Echoes | None
    ) -> None:
        self.texts, self.allowed, self.echoes = texts, allowed, echoes
        total = vectors.sum(axis=0)
        self.vector = total / np.linalg.norm(total) if len(vectors) > 1 else total
        self._own: dict[str, list[float]] = {}
        for text, cosine in zip(texts, (vectors @ self.vector).tolist(), strict=True):
            self._own.setdefault(_squashed(text), []).append(cosine)

    def answers(self, parts: Iterable[Iterable[Match]]) -> Iterator[list[Match]]:
        """Of each part's matches, those that repeat neither the query nor an earlier match.

        A repeat differs only in case or spacing, and scores the same.
        """
        seen = {} if self.allowed else {form: own[:] for form, own in self._own.items()}
        for matches in parts:
            kept = []
            for match in sorted(matches, key=lambda match: match.text not in self.texts):
                form = _squashed(match.text)
                is_wanted = self.allowed and form in self._own
                if self.echoes and not is_wanted and match.text in self.echoes:
                    continue
                earlier = seen.setdefault(form, [])
                if all(abs(match.similarity - other) > _ROUNDING for other in earlier):
                    earlier.append(match.similarity)
                    kept.append(match)
            yield kept

    def rank(self, match: Match) -> float:
        """The query itself comes before another entry with its vector."""
        return -match.similarity - _ROUNDING * (self.allowed and match.text in self.texts)


def nearest(
    parts: Parts, queries: Sequence[Query], topn: int, exact: bool, depth: int | None = None
) -> list[list[Match]]:
    """Take `depth` entries from each part, and more where that leaves fewer than `topn` answers."""
    if not queries:
        return []
    depth = depth or topn * (_ECHOES_AN_ANSWER if queries[0].echoes else 1) + 2
    vectors = np.stack([query.vector for query in queries])
    rows = {kind: part.nearest(vectors, depth, exact) for kind, part in parts.items()}
    answers = []
    for number, query in enumerate(queries):
        near = (
            part.matches(kind, rows[kind][number], query.vector) for kind, part in parts.items()
        )
        matches: list[Match] = []
        for part, kept in zip(parts.values(), query.answers(near), strict=True):
            if len(kept) < topn and depth < len(part):
                [matches] = nearest(parts, [query], topn, exact, depth * 4)
                break
            matches += kept
        answers.append(sorted(matches, key=query.rank)[:topn])
    return answers


def _squashed(text: str) -> str:
    return "".join(text.split()).casefold()
