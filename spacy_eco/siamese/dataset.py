"""Pairs as training needs them: tokenized, split, and with negatives that are no paraphrases.

A `TokenPair` is two phrases as tuples of the base's tokens, and whether they mean the same.
"""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from gensim_eco.text_rules import Tokens

    from .base import Base

logger = logging.getLogger(__name__)

TokenPair = tuple["Tokens", "Tokens", bool]

MAX_PAIRS = 5_000_000
MIN_PAIRS_TO_SPLIT = 10
DEV_SHARE = 0.05
MAX_DEV_PAIRS = 2000
_LEAST_SIMILAR_DEV_PAIRS = 4
_RANDOM_DRAWS = 20  # for a negative, before all pairs are searched in order
_WORDS_AT_ONCE = 8192


class Paraphrases:
    """Which phrases are known to mean the same, in either order."""

    def __init__(self, pairs: Iterable[TokenPair] = ()) -> None:
        self._partners: defaultdict[Tokens, set[Tokens]] = defaultdict(set)
        self.add(pairs)

    def add(self, pairs: Iterable[TokenPair]) -> None:
        """Remember the similar ones of these pairs."""
        for a, b, similar in pairs:
            if similar:
                self._partners[a].add(b)
                self._partners[b].add(a)

    def link(self, a: Tokens, b: Tokens) -> bool:
        """Whether two phrases are the same, or were given as a similar pair."""
        return a == b or b in self._partners.get(a, ())

    def among(self, rows: Sequence[Tokens], columns: Sequence[Tokens]) -> np.ndarray:
        """A boolean matrix with `link` for every row and column."""
        columns_of = defaultdict(list)
        for column, phrase in enumerate(columns):
            columns_of[phrase].append(column)
        column_phrases = set(columns_of)

        linked = np.zeros((len(rows), len(columns)), bool)
        for row, phrase in enumerate(rows):
            partners = column_phrases.intersection(self._partners.get(phrase, ()))
            for other in (phrase, *partners):
                for column in columns_of.get(other, ()):
                    linked[row, column] = True
        return linked


def checked(pairs: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, Any, bool]]:
    """Each `(a, b)` or `(a, b, similar)` as the latter. Anything else is refused."""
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
    for a, b, similar in checked(pairs):
        yield base.tokenize(a), base.tokenize(b), similar


def encodable(base: Base, pairs: Sequence[TokenPair]) -> list[TokenPair]:
    """The pairs in which each side has a word with a vector."""
    tokens = list({token for a, b, _ in pairs for token in a + b})
    with_vector: set[Any] = set()
    for start in range(0, len(tokens), _WORDS_AT_ONCE):
        batch = tokens[start : start + _WORDS_AT_ONCE]
        vectors = base.wv.encode([[token] for token in batch])
        with_vector.update(batch[row] for row in np.flatnonzero(vectors.any(axis=1)))

    def has_vector(phrase: Tokens) -> bool:
        return not with_vector.isdisjoint(phrase)

    return [(a, b, similar) for a, b, similar in pairs if has_vector(a) and has_vector(b)]


def usable(base: Base, pairs: Iterable[Sequence[Any]]) -> list[TokenPair]:
    """The different pairs whose sides both have a vector. A warning counts the others."""
    label_of: dict[tuple[Tokens, Tokens], bool] = {}
    contradictions = 0
    for a, b, similar in tokenized(base, pairs):
        sides = (b, a) if (b, a) in label_of else (a, b)
        if label_of.setdefault(sides, similar) != similar:
            contradictions += 1
            label_of[sides] = True
        if len(label_of) > MAX_PAIRS:
            raise ValueError(
                f"Training holds its pairs in memory, and takes at most {MAX_PAIRS:,}. Filter "
                "them, as with `min_score` or `word_phrase`."
            )
    if contradictions:
        logger.warning("%d pairs have both labels. They count as similar.", contradictions)

    kept = encodable(base, [(a, b, similar) for (a, b), similar in label_of.items()])
    if len(kept) < len(label_of):
        logger.warning(
            "Left out %d of %d pairs, in which one side has no word with a vector.",
            len(label_of) - len(kept),
            len(label_of),
        )
    return kept


def split_by_label(pairs: Sequence[TokenPair]) -> tuple[list[TokenPair], list[TokenPair]]:
    """The similar pairs, and the dissimilar ones."""
    similar = [pair for pair in pairs if pair[2]]
    dissimilar = [pair for pair in pairs if not pair[2]]
    return similar, dissimilar


def hold_out(pairs: list[TokenPair], rng: np.random.Generator) -> list[TokenPair]:
    """A random dev set, with the same share of each label."""
    similar, dissimilar = split_by_label(pairs)
    if len(similar) < MIN_PAIRS_TO_SPLIT:
        raise ValueError(
            f"Only {len(similar)} similar pairs have vectors on both sides, and setting a dev "
            f"set aside takes {MIN_PAIRS_TO_SPLIT}. Give more pairs or dev pairs of your own, or "
            "turn `early_stopping` off."
        )
    share = min(DEV_SHARE, MAX_DEV_PAIRS / len(pairs))
    share = max(share, _LEAST_SIMILAR_DEV_PAIRS / len(similar))

    dev = []
    for group in (similar, dissimilar):
        chosen = rng.permutation(len(group))[: round(share * len(group))]
        dev += [group[place] for place in chosen]
    return dev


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
    similar, dissimilar = split_by_label(pairs)
    shortfall = max(0, len(similar) - len(dissimilar))

    negatives = []
    for first, _, _ in similar[:shortfall]:
        drawn = [pairs[place] for place in rng.integers(len(pairs), size=_RANDOM_DRAWS)]
        for _, second, _ in chain(drawn, pairs):
            if not known.link(first, second):
                negatives.append((first, second, False))
                break

    if not similar or not (dissimilar or negatives):
        raise ValueError(
            "Test pairs and dev pairs must be of both kinds, similar and dissimilar, and these "
            "give one or none. Give at least two similar pairs that are unrelated to each other."
        )
    return pairs + negatives
