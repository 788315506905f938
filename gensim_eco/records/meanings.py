"""Asking the matcher's scorer about the words in fields, where spelling may mislead.

It knows that "Bob" is "Robert" and "IBM" is short for its full name, and that "iPhone 13 Pro" is
not "iPhone 13".
"""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._kernels.evidence import compare
from .._kernels.pairing import Pairer
from ..encoder import Adapter, Encoder
from ..matching import features
from ..matching.reader import Reader
from ..matching.scorer import bundled_scorer
from ..matching.search import COSINE_SCALE, NameSearch
from .comparing import distinct_pairs
from .fields import FieldCells, Level
from .kinds import Kind
from .records import evenly_spaced
from .weights import differing

_SAMPLE = 2000  # values of a field that tell which of its words are common
_PAIRS_AT_ONCE = 1 << 14
_SAME = 0.5  # the chance from which two values are one name
_DOUBTFUL = 0.2  # that below which the words that one has besides are held against it
_OTHER = 0.003  # and that below which they are two, however alike they are spelt
_REVISED = [Level.DIFFERENT, Level.SOME, Level.MOST, Level.CONTAINED, Level.CLOSE]
_ENCODER_LOCK = threading.Lock()  # not every encoder can be shared by threads


class Meanings:
    """The scorer, set up for each field of the searched table that has words."""

    def __init__(self, fields: Sequence[FieldCells], encoder: Encoder) -> None:
        samples = {}
        for place, field in enumerate(fields):
            texts = field.cells.texts
            if field.kind.has_words and texts:
                samples[place] = [texts[value] for value in evenly_spaced(len(texts), _SAMPLE)]
        self.__setstate__({"samples": samples, "encoder": encoder})

    def __getstate__(self) -> dict[str, Any]:
        return self._state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._state = state
        self._scorer = bundled_scorer()
        self._reader = Reader(Adapter(state["encoder"]))
        self._searches = {
            place: NameSearch(texts, self._reader, self._scorer.lexicon)
            for place, texts in state["samples"].items()
        }

    def revised(
        self,
        levels: np.ndarray,
        left: Sequence[FieldCells],
        right: Sequence[FieldCells],
        lefts: np.ndarray,
        rights: np.ndarray,
    ) -> np.ndarray:
        """The levels of these pairs of rows, raised or lowered where the scorer is sure."""
        levels = levels.copy()
        of_codes = levels[[field.kind is Kind.CODE for field in left]]
        other_codes = differing(of_codes).sum(axis=0)
        for place, search in self._searches.items():
            pairs = np.flatnonzero(np.isin(levels[place], _REVISED))
            ours = left[place].cells
            theirs = right[place].cells
            values, other_values, places = distinct_pairs(
                ours.values[lefts[pairs]], theirs.values[rights[pairs]]
            )
            by_spelling = np.empty(len(values), np.uint8)
            by_spelling[places] = levels[place, pairs]
            texts = np.empty((2, len(values)), object)
            texts[0] = [ours.texts[value] for value in values.tolist()]
            texts[1] = [theirs.texts[value] for value in other_values.tolist()]
            # The scorer forgives a query for leaving a word out, so the longer value is the query.
            is_shorter = ours.sizes[values] < theirs.sizes[other_values]
            is_swapped = is_shorter & (by_spelling == Level.CONTAINED)
            texts[:, is_swapped] = texts[::-1, is_swapped]

            chances = np.empty(len(values))
            for start in range(0, len(values), _PAIRS_AT_ONCE):
                some = slice(start, start + _PAIRS_AT_ONCE)
                chances[some] = self._chances(search, *texts[:, some].tolist())
            revised = _in_the_light_of(chances, by_spelling)[places]
            # One more word and another number may make a sister firm, so that word isn't forgiven.
            is_suspect = (other_codes[pairs] > 0) & (by_spelling[places] == Level.CONTAINED)
            revised[is_suspect] = np.minimum(revised[is_suspect], Level.CONTAINED)
            levels[place, pairs] = revised
        return levels

    def _chances(self, search: NameSearch, texts: list[str], other_texts: list[str]) -> np.ndarray:
        """The chance of each pair being one name.

        Both texts are read as queries. `PairScorer` would weigh their words among the texts at
        hand, and a row's answer would then depend on the rows beside it.
        """
        numbers: dict[str, int] = {}
        both = [numbers.setdefault(text, len(numbers)) for text in texts + other_texts]
        firsts, seconds = np.split(np.array(both, np.int32), 2)
        with _ENCODER_LOCK:
            view = search.read(list(numbers)).view
        pairer = Pairer(view, self._scorer.lexicon, self._reader.levels, COSINE_SCALE)
        evidence = features.Evidence(firsts, seconds, compare(pairer, view, firsts, seconds))
        evidence = features.as_only_candidates(evidence)
        return self._scorer.chances(self._scorer.match_odds(evidence, search.is_multilingual))


def _in_the_light_of(chances: np.ndarray, levels: np.ndarray) -> np.ndarray:
    revised = np.where(chances >= _SAME, Level.CLOSE, levels)
    revised[(levels == Level.CONTAINED) & (chances < _DOUBTFUL)] = Level.MOST
    revised[(levels > Level.SOME) & (chances < _OTHER)] = Level.SOME
    return revised
