"""All that the student learns from, as word numbers, and the drawing of batches from it."""

from __future__ import annotations

import functools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from gensim_eco import EcoKeyedVectors

from ..en.lessons import PairBatch
from ..en.texts import Numbering
from .groups import ENGLISH, Group

LEAST_KNOWN = 0.8  # of a text's tokens


class NumberingWithStandIns(Numbering):
    """A word without a row becomes its stand-ins, which is nearly how the kernel reads it."""

    def __init__(self, untrained: EcoKeyedVectors) -> None:
        super().__init__(untrained.index_to_key)
        self._untrained = untrained
        self._keys_of = functools.cache(self._find_keys)

    def of_texts(self, texts: list[str]) -> np.ndarray:
        split = map(self._untrained.tokenize, texts)
        return self.of_tokens(
            [[key for token in tokens for key in self._keys_of(token)] for tokens in split]
        )

    def _find_keys(self, token: str) -> list[str]:
        if token in self.number_of:
            return [token]
        if not any(map(str.isalnum, token)):
            return []  # an unknown mark has no meaning, and is no gap in what the model knows
        return self._untrained.find_stand_ins([token]) or [token]


@dataclass
class Targets:
    """Texts, where their two parts should point, and the running sum of their chances."""

    texts: np.ndarray
    meanings: np.ndarray
    cumulative_chances: np.ndarray

    @classmethod
    def of(
        cls,
        numbering: Numbering,
        texts: list[str],
        meanings: np.ndarray,
        chances: np.ndarray | None = None,
    ) -> Targets:
        """Without the texts of which the model knows too little."""
        numbers = numbering.of_texts(texts)
        is_useful = (numbering.known_shares(numbers) >= LEAST_KNOWN) & meanings.any(axis=1)
        chances = np.ones(len(texts)) if chances is None else chances
        return cls(numbers[is_useful], meanings[is_useful], chances[is_useful].cumsum())

    def draw(self, count: int, chance: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rows = _draw(self.cumulative_chances, count, chance)
        return self.texts[rows], self.meanings[rows].astype(np.float32)


@dataclass
class Groups:
    """One source's groups, from which pairs are drawn. Group i has the texts from start i on."""

    texts: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    cumulative_chances: np.ndarray

    @classmethod
    def of(cls, numbering: Numbering, groups: list[Group]) -> Groups:
        """Without the texts of which the model knows too little."""
        numbers = numbering.of_texts([text for group in groups for _, text in group])
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        is_known = numbering.known_shares(numbers) >= LEAST_KNOWN
        sizes = np.bincount(owners[is_known], minlength=len(groups))
        chances = np.maximum(sizes - 1, 0) * evened_chances(groups)
        return cls(numbers[is_known], sizes.cumsum() - sizes, sizes, chances.cumsum())

    def draw(self, count: int, chance: np.random.Generator) -> PairBatch:
        """Two different texts of each of some groups."""
        groups = np.unique(_draw(self.cumulative_chances, count, chance))
        sizes = self.sizes[groups]
        firsts = chance.integers(sizes)
        seconds = (firsts + 1 + chance.integers(sizes - 1)) % sizes
        starts = self.starts[groups]
        weights = np.ones(len(groups), np.float32)
        return PairBatch(self.texts[starts + firsts], self.texts[starts + seconds], weights, False)


def evened_chances(groups: list[Group]) -> np.ndarray:
    """A chance for each group, by which a language with few groups is not drowned out."""
    languages = [frozenset(lang for lang, _ in group) - {ENGLISH} for group in groups]
    counts = Counter(lang for of_group in languages for lang in of_group)
    return np.array([min(counts[lang] for lang in of_group) for of_group in languages]) ** -0.5


def _draw(cumulative_chances: np.ndarray, count: int, chance: np.random.Generator) -> np.ndarray:
    points = chance.random(count) * cumulative_chances[-1]
    return np.searchsorted(cumulative_chances, points, side="right")
