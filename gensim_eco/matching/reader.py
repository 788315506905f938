"""What the matcher asks of an encoder, and putting any encoder's cosines on one scale.

One encoder gives 0.1 to unrelated words and 0.5 to "cat" and "dog", and another 0.8 and 0.9. So
each is first asked about some words whose relation is known.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from .._kernels.weighing import rarities
from ..encoder import Adapter
from ..tables import Table, row_ranges
from .words import split

_UNRELATED = "river tax violin kidney purple hammer finland quickly bishop noodle orbit jacket"
# Different things of one kind, which are the nearest that two things get without being the same.
_SIBLINGS = (
    "cat dog horse",
    "sweden norway spain",
    "monday tuesday friday",
    "copper silver zinc",
    "apple pear cherry",
    "liver lung stomach",
    "trumpet flute piano",
    "nurse dentist lawyer",
    "paris rome vienna",
    "red green yellow",
)
_TRANSLATIONS = {"dog": "Hund", "house": "maison", "cheese": "queso", "book": "книга"}
_NEAREST_SIBLINGS = 0.9  # the quantile
# An encoder that does not know these words finds them unrelated. It then gets these levels, as
# shares of the way from its floor to 1.
_LOWEST_LEVELS = np.array([0, 0.3, 0.5, 1])
_HIGHEST_LEVELS = np.array([0, 0.85, 0.92, 1])


class Reader:
    """An encoder, as the matcher uses it.

    Attributes:
        keys: the row of each word that the encoder knows, if it lists them.
        width: that of its vectors.
        floor: its cosine of unrelated words.
        levels: that, its cosines of typical siblings and of the nearest ones, and 1.
        is_multilingual: whether it puts translations together.
    """

    def __init__(self, encoder: Adapter) -> None:
        self.encoder = encoder
        self.keys = encoder.offers.key_to_index or {}
        rules = encoder.offers.text_rules
        self._takes_text = rules is None or rules.spaces

        self._rarity_of_row = None
        counts = encoder.word_counts()
        if counts is not None:
            # The last row is for a word that it never saw.
            self._rarity_of_row = rarities(np.append(counts, 0).astype(np.int64))

        unrelated = encoder.unit_vectors(_UNRELATED.split())
        self.width = unrelated.shape[1]
        self.floor = float(np.clip(np.mean(_cosines_among(unrelated)), 0, 0.99))
        self.levels = self._measure_levels()
        lists_languages = len((encoder.offers.meta or {}).get("languages", ())) > 1
        self.is_multilingual = lists_languages or self._knows_translations()

    @property
    def knows_counts(self) -> bool:
        """Whether the encoder tells how often it saw each word."""
        return self._rarity_of_row is not None

    def directions(self, texts: Sequence[str]) -> Table:
        """The texts' unit vectors, as int8."""
        values = np.empty((len(texts), self.width), np.int8)
        scales = np.empty(len(texts), np.float32)
        for rows in row_ranges(len(texts)):
            # The model of a language without spaces can't split a string.
            phrases = [text if self._takes_text else split(text) for text in texts[rows]]
            table = Table(self.encoder.unit_vectors(phrases)).astype("int8")
            values[rows] = table.values
            scales[rows] = table.scales
        return Table(values, scales)

    def rarities(self, words: list[str]) -> np.ndarray:
        """How rare each word was in training, up to 1. Without counts, long means rare."""
        if self._rarity_of_row is None:
            return np.array([min(0.3 + 0.06 * len(word), 0.85) for word in words], np.float32)
        return self._rarity_of_row[[self.keys.get(word, -1) for word in words]]

    def _knows_translations(self) -> bool:
        """Whether most are nearer than the nearest siblings."""
        english = self.encoder.unit_vectors(list(_TRANSLATIONS))
        foreign = self.encoder.unit_vectors(list(_TRANSLATIONS.values()))
        return bool(np.median((english * foreign).sum(axis=1)) > self.levels[2])

    def _measure_levels(self) -> np.ndarray:
        vectors = self.encoder.unit_vectors(" ".join(_SIBLINGS).split())
        kinds = np.split(vectors, len(_SIBLINGS))
        cosines = [cosine for kind in kinds for cosine in _cosines_among(kind)]
        measured = np.array([self.floor, *np.quantile(cosines, [0.5, _NEAREST_SIBLINGS]), 1])

        shares = (measured - self.floor) / (1 - self.floor)
        shares = np.clip(shares, _LOWEST_LEVELS, _HIGHEST_LEVELS)
        shares[2] = max(shares[2], shares[1] + 0.05)  # the levels must rise
        return (self.floor + shares * (1 - self.floor)).astype(np.float32)


def _cosines_among(vectors: np.ndarray) -> list[float]:
    return [float(first @ second) for first, second in itertools.combinations(vectors, 2)]
