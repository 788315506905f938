"""`Scorer`: all that turns evidence into a score. recipes/matcher fits the one that we ship."""

from __future__ import annotations

import dataclasses
import functools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from ..store import storage
from .features import Evidence, is_feature
from .lexicon import Lexicon

KIND = "scorer"
FOLDER = Path(__file__).parent.parent / "models" / "matcher"
_PAIRS_AT_ONCE = 4096  # so that a layer's values stay in the cache
# Features that tell more of a pair than its cosine can: that it is linked, or that it can't match.
_OTHER_LINKS = tuple(
    f"query.share.{relation}"
    for relation in ("initials", "abbreviation", "nickname", "synonym", "other_name", "taught")
)
_OBJECTIONS = (
    *("conflicting_numbers", "conflicting_others", "worst.both_ordinary"),
    *("query.unmatched.numbers", "name.unmatched.numbers"),
    *("query.unmatched.negations", "name.unmatched.negations"),
)


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of weights and biases, with a ReLU between any two. The last gives log odds.

    `adjustment` is what the user's labels add to the last layer's weights, and then to its bias.
    """

    features: tuple[str, ...]
    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    adjustment: np.ndarray | None = None

    @property
    def last_layer(self) -> np.ndarray:
        """Its weights, and then its bias."""
        return np.append(self.weights[-1], self.biases[-1])

    def log_odds(self, evidence: Evidence) -> np.ndarray:
        """For each pair, without the adjustment."""
        return self._through(self.last_layer, evidence)

    def adjustments(self, evidence: Evidence) -> np.ndarray | float:
        """What the adjustment adds to each pair's log odds."""
        if self.adjustment is None:
            return 0.0
        return self._through(self.adjustment, evidence)

    def last_inputs(self, inputs: np.ndarray) -> np.ndarray:
        """What the last layer reads."""
        values = inputs.astype(np.float64)
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = values @ weights.astype(np.float64)
            values += biases
            np.maximum(values, 0, out=values)
        return values

    def _through(self, last_layer: np.ndarray, evidence: Evidence) -> np.ndarray:
        """The network's output, if these are its last weights and its last bias."""
        inputs = evidence.features(self.features)
        result = np.empty(len(inputs))
        for start in range(0, len(inputs), _PAIRS_AT_ONCE):
            rows = slice(start, start + _PAIRS_AT_ONCE)
            result[rows] = self.last_inputs(inputs[rows]) @ last_layer[:-1]
        # Rounding hides the last bits, which differ from batch to batch and would break ties.
        return np.clip(result + last_layer[-1], -50, 50).round(5)

    def tables(self, name: str) -> dict[str, np.ndarray]:
        """What `from_store` reads, besides the features."""
        tables = {}
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            tables[f"{name}.{layer}.weights"] = weights
            tables[f"{name}.{layer}.biases"] = biases
        if self.adjustment is not None:
            tables[f"{name}.adjustment"] = self.adjustment
        return tables

    @classmethod
    def from_store(cls, store: storage.Store, name: str) -> Network:
        """The network of this name in a scorer's store."""
        features = tuple(store.meta["networks"][name]["features"])
        for feature in features:
            if not is_feature(feature):
                raise ValueError(
                    f"The scorer of {store.source} needs the feature {feature!r}, which this "
                    "version does not measure. Upgrade spacy-eco."
                )
        weights = []
        biases = []
        width = len(features)
        for layer in range(store.meta["networks"][name]["layers"]):
            weights.append(store.table(f"{name}.{layer}.weights", "float32", width, None))
            width = weights[-1].shape[1]
            biases.append(store.table(f"{name}.{layer}.biases", "float32", width))
        adjustment = None
        if f"{name}.adjustment" in store.tables:
            adjustment = store.table(f"{name}.adjustment", "float32", len(weights[-1]) + 1)
        return cls(features, tuple(weights), tuple(biases), adjustment)


@dataclass(frozen=True)
class Calibration:
    """The numbers between a network's odds and a score.

    A store that lacks a number gets its default, so the defaults must never change.

    Attributes:
        rivalry: what other entries' odds count for, so that two equally good ones both pass 0.5.
        highest: the score of the surest guess.
        likeness: the weight of each of some features. Where the network doubts all candidates, it
            ranks them badly, so their odds are then shared out by these features too.
        meaning_weight: with a multilingual encoder, it is added to the weight of the vectors where
            no candidate is spelt like the query.
        spelt_alike: the best candidate's likeness of grams, from which none of that is left.
        sure_odds: the odds of all candidates together, at which those weights are halved.
        long_list: names. A shorter list can't tell its kind, so its pairs count more as matches.
        long_cell: words. From the first number to the second, the networks hand over to a plain
            rule, since no name that they were fitted to was longer.
        long_cell_share: by that rule, two cells that share so much of each other score 0.5.
        long_cell_slope: and the log odds change so much over the whole range of shares.
        meaning_bounds: with a multilingual encoder, names that are spelt differently score under
            0.5 below the first of these cosines. The nearest scores over 0.5 above the second.
        meaning_slope: and those bounds on the log odds rise so much with the cosine.
        settling_score: in a long list, a glance that gives this score ends a query's search.
        glance_excess: a glance sees fewer rivals, so its odds are this many times too high.
        shift: is added to a score's log odds, to move the best threshold for the user's labels
            to 0.5.
        duplicate_shift: the same for duplicates.
    """

    rivalry: float
    highest: float
    likeness: dict[str, float]
    meaning_weight: float
    spelt_alike: float
    sure_odds: float
    long_list: int
    long_cell: tuple[int, int]
    long_cell_share: float
    long_cell_slope: float
    meaning_bounds: tuple[float, float] = (0.72, 0.8)
    meaning_slope: float = 20.0
    settling_score: float = 0.75
    glance_excess: float = 1.7
    shift: float = 0.0
    duplicate_shift: float = 0.0


@dataclass(frozen=True, eq=False)
class Scorer:
    """Turns the evidence for pairs of names into scores. A stored matcher holds its own.

    Attributes:
        matches: gives the odds of a candidate being its query's entry, against there being none.
        duplicates: gives the odds of two names of one list being the same.
        calibration: the numbers that turn those odds into a score.
        lexicon: what it knows of words.
        about: what it was built from, and its licence.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["Acme Ltd"]).scorer.features[:3]
    ('grams', 'vectors', 'main_vectors')
    """

    matches: Network
    duplicates: Network
    calibration: Calibration
    lexicon: Lexicon
    about: dict[str, Any]

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features that a match is scored by."""
        return self.matches.features

    def match_odds(self, evidence: Evidence, is_multilingual: bool) -> np.ndarray:
        """The odds of each of a query's candidates being its entry."""
        calibration = self.calibration
        log_odds = self.matches.log_odds(evidence)
        if is_multilingual:
            log_odds = self._bounded_by_meaning(log_odds, evidence)
        odds = np.exp(self._with_long_cells(log_odds, evidence))
        total = np.bincount(evidence.queries, odds)[evidence.queries]
        likeness = np.zeros(len(odds))
        for feature, weight in calibration.likeness.items():
            likeness += weight * evidence.feature(feature)
        if is_multilingual:
            best_grams = evidence.feature("grams") + evidence.feature("grams.behind_best")
            unlike_spelling = np.clip(1 - best_grams / calibration.spelt_alike, 0, 1)
            likeness += calibration.meaning_weight * unlike_spelling * evidence.feature("vectors")

        shares = odds * np.exp(likeness / (1 + total / calibration.sure_odds))
        shares /= np.bincount(evidence.queries, shares)[evidence.queries]
        return total * shares * np.exp(self.matches.adjustments(evidence))

    def chances(self, odds: Any, rival_odds: Any = 0) -> Any:
        """The score of an entry with these odds, or an array of them."""
        calibration = self.calibration
        shifted = odds * math.exp(calibration.shift)
        # The 1 stands for the query having no entry at all.
        chances = shifted / (shifted + 1 + calibration.rivalry * rival_odds)
        return np.minimum(chances, calibration.highest)

    def duplicate_log_odds(self, evidence: Evidence, list_size: int) -> np.ndarray:
        """The log odds of each candidate being a duplicate of a name from the same list."""
        log_odds = self.duplicates.log_odds(evidence)
        if list_size < self.calibration.long_list:
            trust = list_size / self.calibration.long_list
            log_odds = trust * log_odds + (1 - trust) * self.matches.log_odds(evidence)
        return self._with_long_cells(log_odds, evidence) + self.duplicates.adjustments(evidence)

    def duplicate_chances(self, evidence: Evidence, list_size: int) -> np.ndarray:
        """The same as scores."""
        log_odds = self.duplicate_log_odds(evidence, list_size)
        chances = expit(log_odds + self.calibration.duplicate_shift)
        return np.minimum(chances, self.calibration.highest)

    def without_refit(self) -> Scorer:
        """As it was before any labels. The user's words stay."""
        return replace(
            self,
            matches=replace(self.matches, adjustment=None),
            duplicates=replace(self.duplicates, adjustment=None),
            calibration=replace(self.calibration, shift=0.0, duplicate_shift=0.0),
        )

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The manifest's fields and the tables of a store."""
        meta: dict[str, Any] = {
            "networks": {},
            "calibration": dataclasses.asdict(self.calibration),
            "about": self.about,
        }
        tables = self.lexicon.tables()
        for name, network in (("matches", self.matches), ("duplicates", self.duplicates)):
            meta["networks"][name] = {"layers": len(network.weights), "features": network.features}
            tables |= network.tables(name)
        return meta, tables

    @classmethod
    def from_store(cls, store: storage.Store) -> Scorer:
        """Read what `stored` gave."""
        # JSON has made lists of the tuples.
        calibration: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in store.meta["calibration"].items()
        }
        return cls(
            matches=Network.from_store(store, "matches"),
            duplicates=Network.from_store(store, "duplicates"),
            calibration=Calibration(**calibration),
            lexicon=Lexicon.from_store(store),
            about=store.meta["about"],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # As a store, which does not depend on how these classes are arranged.
        return scorer_from_bytes, (storage.store_to_bytes(KIND, *self.stored()),)

    def _bounded_by_meaning(self, log_odds: np.ndarray, evidence: Evidence) -> np.ndarray:
        """The log odds, kept near what the cosine says where nothing else links two names.

        Between languages the network goes by a name's lead over its rivals. It would take
        "Orangensaft" for a lone "apple juice", and doubt "Österreich" among many countries.
        """
        calibration = self.calibration
        cosines = evidence.feature("vectors")
        doubtful, sure = calibration.meaning_bounds
        highest = calibration.meaning_slope * (cosines - doubtful)
        lead = cosines - evidence.feature("vectors.behind_best")
        lowest = calibration.meaning_slope * (lead - sure)
        lowest[evidence.features(_OBJECTIONS).any(axis=1)] = -np.inf

        alike = calibration.spelt_alike
        say = np.interp(evidence.feature("grams"), (alike / 2, alike), (1, 0))  # of the bounds
        say[evidence.features(_OTHER_LINKS).any(axis=1)] = 0
        return log_odds + say * (np.clip(log_odds, lowest, highest) - log_odds)

    def _with_long_cells(self, log_odds: np.ndarray, evidence: Evidence) -> np.ndarray:
        """The log odds, with those of long cells replaced by what the cells share."""
        calibration = self.calibration
        words = np.exp(np.maximum(evidence.feature("query.words"), evidence.feature("name.words")))
        say = np.interp(words, calibration.long_cell, (0, 1))  # of the rule
        if not say.any():
            return log_odds
        # Among many words, some are always alike by chance.
        shares = [
            evidence.feature(f"{side}.kept") - evidence.feature(f"{side}.share.meaning")
            for side in ("query", "name")
        ]
        by_rule = calibration.long_cell_slope * (np.minimum(*shares) - calibration.long_cell_share)
        return say * by_rule + (1 - say) * log_odds


@functools.cache
def bundled_scorer() -> Scorer:
    """The scorer that this version ships."""
    return Scorer.from_store(storage.read_store(FOLDER, KIND))


def scorer_from_bytes(data: bytes) -> Scorer:
    """Pickles name this function, so it must stay here."""
    return Scorer.from_store(storage.store_from_bytes(data, KIND))
