"""Pairs as training needs them: tokenized, split, and with negatives that are no paraphrases."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from gensim_eco.text_rules import Tokens

    from .base import Base

logger = logging.getLogger(__name__)

TokenPair = tuple["Tokens", "Tokens", bool]

MAX_PAIRS = 5_000_000
MIN_PAIRS_TO_SPLIT = 10
DEV_SHARE, MAX_DEV_PAIRS = 0.05, 2000
_DRAWS = 20
_WORDS_AT_ONCE = 8192


class Paraphrases:
    """Which phrases are known to mean the same, in either order."""

    def __init__(self, pairs: Iterable[TokenPair] = ()) -> None:
        self._of: defaultdict[Tokens, set[Tokens]] = defaultdict(set)
        self.add(pairs)

    def add(self, pairs: Iterable[TokenPair]) -> None:
        for a, b, similar in pairs:
            if similar:
                self._of[a].add(b)
                self._of[b].add(a)

    def link(self, a: Tokens, b: Tokens) -> bool:
        return a == b or b in self._of.get(a, ())

    def among(self, rows: Sequence[Tokens], columns: Sequence[Tokens]) -> np.ndarray:
        """`link` for every row and column."""
        places = defaultdict(list)
        for place, phrase in enumerate(columns):
            places[phrase].append(place)
        present = set(places)
        linked = np.zeros((len(rows), len(columns)), bool)
        for row, phrase in zip(linked, rows, strict=True):
            for other in (phrase, *present.intersection(self._of.get(phrase, ()))):
                for place in places.get(other, ()):
                    row[place] = True
        return linked


def checked(pairs: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, Any, bool]]:
    """Each `(a, b)` or `(a, b, similar)` as the latter."""
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise TypeError("Give pairs such as [(a, b), ...]. For a file, pass `read_pairs(path)`.")
    for number, pair in enumerate(pairs, 1):
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) not in (2, 3):
            raise ValueError(f"Pair {number} is {pair!r}. Give (a, b) or (a, b, similar).")
        label = pair[2] if len(pair) == 3 else True
        if label not in (0, 1):
            raise ValueError(
                f"Pair {number} has the label {label!r}. Give True or 1 for similar, and False "
                "or 0 for dissimilar."
            )
        yield pair[0], pair[1], bool(label)


def tokenized(base: Base, pairs: Iterable[Sequence[Any]]) -> Iterator[TokenPair]:
    """Each pair, checked, in the base's own tokens."""
    return ((base.tokenize(a), base.tokenize(b), similar) for a, b, similar in checked(pairs))


def encodable(base: Base, pairs: Sequence[TokenPair]) -> list[TokenPair]:
    """The pairs in which each side has a word with a vector."""
    tokens = iter({token for a, b, _ in pairs for token in a + b})
    known: set[Any] = set()
    while batch := list(islice(tokens, _WORDS_AT_ONCE)):
        vectors = base.wv.encode([[token] for token in batch])
        known.update(batch[row] for row in np.flatnonzero(vectors.any(axis=1)))
    return [pair for pair in pairs if not any(map(known.isdisjoint, pair[:2]))]


def usable(base: Base, pairs: Iterable[Sequence[Any]]) -> list[TokenPair]:
    """The different pairs whose sides both have a vector."""
    found: dict[tuple[Tokens, Tokens], bool] = {}
    contradictions = 0
    for a, b, similar in tokenized(base, pairs):
        key = (b, a) if (b, a) in found else (a, b)
        contradictions += found.setdefault(key, similar) != similar
        found[key] |= similar
        if len(found) > MAX_PAIRS:
            raise ValueError(
                f"Training holds its pairs in memory, and takes at most {MAX_PAIRS:,}. Filter "
                "them, as with `min_score` or `word_phrase`."
            )
    kept = encodable(base, [(a, b, similar) for (a, b), similar in found.items()])
    if contradictions:
        logger.warning("%d pairs have both labels. They count as similar.", contradictions)
    if len(kept) < len(found):
        message = "Left out %d of %d pairs, in which one side has no word with a vector."
        logger.warning(message, len(found) - len(kept), len(found))
    return kept


def hold_out(pairs: list[TokenPair], rng: np.random.Generator) -> list[TokenPair]:
    """A random dev set, with the same share of each label."""
    by_label = [[pair for pair in pairs if pair[2] == label] for label in (True, False)]
    if len(by_label[0]) < MIN_PAIRS_TO_SPLIT:
        raise ValueError(
            f"Only {len(by_label[0])} similar pairs have vectors on both sides, and setting a dev "
            f"set aside takes {MIN_PAIRS_TO_SPLIT}. Give more pairs or dev pairs of your own, or "
            "turn `early_stopping` off."
        )
    share = max(min(DEV_SHARE, MAX_DEV_PAIRS / len(pairs)), 4 / len(by_label[0]))
    return [
        group[at]
        for group in by_label
        for at in rng.permutation(len(group))[: round(share * len(group))]
    ]


def without(pairs: list[TokenPair], others: list[TokenPair]) -> list[TokenPair]:
    """The pairs that are not among the others, in either order."""
    taken = {(a, b) for a, b, _ in others} | {(b, a) for a, b, _ in others}
    return [pair for pair in pairs if pair[:2] not in taken]


def with_negatives(
    pairs: list[TokenPair], known: Paraphrases, rng: np.random.Generator
) -> list[TokenPair]:
    """The pairs, and for each similar one that has no dissimilar counterpart, a random negative.

    A negative is the pair's first side with the second side of another pair.
    """
    positives = [pair for pair in pairs if pair[2]]
    shortfall = max(0, 2 * len(positives) - len(pairs))
    negatives = []
    for a, _, _ in islice(positives, shortfall):
        drawn = (pairs[at][1] for at in rng.integers(len(pairs), size=_DRAWS))
        candidates = chain(drawn, (pair[1] for pair in pairs))
        if (b := next((b for b in candidates if not known.link(a, b)), None)) is not None:
            negatives.append((a, b, False))
    if {pair[2] for pair in pairs + negatives} != {True, False}:
        raise ValueError(
            "Test pairs and dev pairs must be of both kinds, similar and dissimilar, and these "
            "give one or none. Give at least two similar pairs that are unrelated to each other."
        )
    return pairs + negatives
