"""Choosing a query's answers from the entries that are near it.

Not every near entry is an answer. The query itself is none, unless it is allowed. Neither is a
*repeat*, which differs from an earlier answer only in case or spacing and scores the same. Echoes
of the query's words are none if the query skips them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .echoes import Echoes
from .entries import Entries
from .results import Kind, Match

_ROUNDING = 1e-5  # cosines that differ by less are the same
_ENTRIES_AN_ANSWER = 8  # a first guess at how many must be read, where echoes are skipped
_DEEPENING = 4  # how many times more are read, if that was too few

# Of two repeats, the one in the earlier part is kept.
Parts = dict[Kind, Entries]


class Query:
    """One phrase or several seeds, with a row of `vectors` each, and what is no answer to them.

    `echoes` has the texts to skip, for each kind of entry in which any are skipped.
    """

    def __init__(
        self,
        texts: list[str],
        vectors: np.ndarray,
        may_answer_itself: bool,
        echoes: Mapping[Kind, Echoes],
    ) -> None:
        self.texts = texts
        self.may_answer_itself = may_answer_itself
        self.echoes = echoes
        self.vector = vectors.sum(axis=0)
        if len(vectors) > 1:
            self.vector = self.vector / np.linalg.norm(self.vector)
        self._seeds = list(zip(texts, (vectors @ self.vector).tolist(), strict=True))
        self._seed_forms = {_form(text) for text in texts}

    def answers(self, near: Mapping[Kind, Iterable[Match]]) -> dict[Kind, list[Match]]:
        """Of each part's near entries, those that are answers."""
        seen = _Seen()
        if not self.may_answer_itself:
            for text, cosine in self._seeds:
                seen.add(text, cosine)

        answers: dict[Kind, list[Match]] = {}
        for kind, matches in near.items():
            answers[kind] = []
            # The query's own spelling goes first, so that it is the one kept of its repeats.
            for match in sorted(matches, key=lambda match: match.text not in self.texts):
                if not self._is_skipped_echo(match) and not seen.holds(match):
                    seen.add(match.text, match.similarity)
                    answers[kind].append(match)
        return answers

    def rank(self, match: Match) -> float:
        """The key to sort answers by. The query comes before another entry with its vector."""
        if self.may_answer_itself and match.text in self.texts:
            return -match.similarity - _ROUNDING
        return -match.similarity

    def _is_skipped_echo(self, match: Match) -> bool:
        if self.may_answer_itself and _form(match.text) in self._seed_forms:
            return False
        return match.kind in self.echoes and match.text in self.echoes[match.kind]


class _Seen:
    """Texts with their cosines, to tell repeats by."""

    def __init__(self) -> None:
        self._cosines_by_form: dict[str, list[float]] = defaultdict(list)

    def add(self, text: str, cosine: float) -> None:
        self._cosines_by_form[_form(text)].append(cosine)

    def holds(self, match: Match) -> bool:
        cosines = self._cosines_by_form[_form(match.text)]
        return any(abs(match.similarity - cosine) <= _ROUNDING for cosine in cosines)


def nearest(parts: Parts, queries: Sequence[Query], topn: int, exact: bool) -> list[list[Match]]:
    """Each query's `topn` answers, nearest first."""
    if not queries:
        return []
    skips_echoes = any(query.echoes for query in queries)
    depth = topn * _ENTRIES_AN_ANSWER if skips_echoes else topn
    # Two more make room for the query itself.
    return _nearest_within(parts, queries, topn, exact, depth + 2)


def _nearest_within(
    parts: Parts, queries: Sequence[Query], topn: int, exact: bool, depth: int
) -> list[list[Match]]:
    """Read `depth` entries of each part, and more for a query that is left with too few answers."""
    vectors = np.stack([query.vector for query in queries])
    rows = {kind: part.nearest(vectors, depth, exact) for kind, part in parts.items()}
    results = []
    for number, query in enumerate(queries):
        near = {kind: parts[kind].matches(kind, rows[kind][number], query.vector) for kind in parts}
        answers = query.answers(near)
        if any(len(answers[kind]) < topn and depth < len(parts[kind]) for kind in parts):
            results += _nearest_within(parts, [query], topn, exact, depth * _DEEPENING)
        else:
            matches = [match for of_part in answers.values() for match in of_part]
            results.append(sorted(matches, key=query.rank)[:topn])
    return results


def _form(text: str) -> str:
    """The text without case or spaces."""
    return "".join(text.split()).casefold()
