"""Correcting the fields' weights and the threshold with labels, by a logistic regression.

It starts from what was learnt without labels, and some of those answers are held against the
labels, so that a few labels change little. But where labels keep rejecting pairs that differ in the
same fields, such as housemates, those answers were wrong as a class, and get a veto.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from .comparing import Comparison
from .fields import Level
from .records import Quality
from .weights import Weights, differing

# How far each part of a correction is expected to stray from 0.
_SPREAD_OF_SHIFT = 2.0
_SPREAD_OF_GAIN = 0.2
_SPREAD_OF_OFFSET = 1.0
_WORTH_IN_LABELS = 15  # of the earlier answers of each sort, at least
_UNMARKED = 5  # right answers that a reviewer is taken to pass over for each mistake that they mark
_FEWEST_TO_REFIT = 10
_FOLDS = 5
_FEWEST_LABELS = 5  # of each sort, for figures
_FEWEST_FOR_A_VETO = 5  # rejected pairs
_SHARE_FOR_A_VETO = 0.8  # of the labelled pairs that it is about must be rejected
_MARGIN_OF_A_VETO = 6  # log odds


class Veto(NamedTuple):
    """The log odds that a pair loses if it differs in all of these fields."""

    fields: np.ndarray
    doubt: float


def _doubts(vetoes: list[Veto], differs: np.ndarray) -> np.ndarray:
    """What each pair loses. `differs` has a row for each field."""
    doubts = np.zeros(differs.shape[1])
    for veto in vetoes:
        doubts = np.maximum(doubts, veto.doubt * differs[veto.fields].all(axis=0))
    return doubts


class Correction(NamedTuple):
    """What labels change. `shift` and `gain` apply to the log odds, and so move the threshold.

    A field's evidence grows by its `gains` times itself, and by its row of `offsets` for its level.
    """

    shift: float
    gain: float
    gains: np.ndarray
    offsets: np.ndarray
    vetoes: list[Veto]

    @classmethod
    def none(cls, fields: int) -> "Correction":
        """That of no labels."""
        return cls(0, 0, np.zeros(fields), np.zeros((fields, len(Level))), [])

    def of_fields(self, evidence: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """What each field's evidence gains."""
        return self.gains[:, np.newaxis] * evidence + np.take_along_axis(self.offsets, levels, 1)

    def applied(self, weights: Weights, comparison: Comparison) -> np.ndarray:
        """The corrected log odds of each pair."""
        log_odds = weights.log_odds(comparison)
        if not self.offsets.any():
            return log_odds
        of_fields = self.of_fields(weights.evidence(comparison), comparison.levels)
        doubts = _doubts(self.vetoes, differing(comparison.levels))
        return self.shift + (1 + self.gain) * log_odds + of_fields.sum(axis=0) - doubts


@dataclass
class _Cases:
    """Pairs to learn from: their earlier log odds, and a row for what a correction multiplies."""

    log_odds: np.ndarray
    features: np.ndarray
    targets: np.ndarray
    differs: np.ndarray  # a row for each field

    @classmethod
    def of(cls, weights: Weights, comparison: Comparison, targets: np.ndarray) -> "_Cases":
        log_odds = weights.log_odds(comparison)
        is_at_level = comparison.levels.T[:, :, np.newaxis] == np.arange(len(Level))
        is_at_level[:, :, Level.MISSING] = False
        features = [
            np.ones(len(log_odds)),
            log_odds,
            weights.evidence(comparison).T,
            is_at_level.reshape(len(log_odds), len(comparison.levels) * len(Level)),
        ]
        return cls(log_odds, np.column_stack(features), targets, differing(comparison.levels))

    def take(self, rows: np.ndarray) -> "_Cases":
        return _Cases(
            self.log_odds[rows], self.features[rows], self.targets[rows], self.differs[:, rows]
        )

    def under(self, vetoes: list[Veto]) -> "_Cases":
        return replace(self, log_odds=self.log_odds - _doubts(vetoes, self.differs))

    def loss(self, parameters: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
        """The cross entropy and its gradient, if each pair counts for its share."""
        log_odds = self.log_odds + self.features @ parameters
        loss = np.logaddexp(0, log_odds) - self.targets * log_odds
        return shares @ loss, (shares * (expit(log_odds) - self.targets)) @ self.features


def refit(
    weights: Weights,
    labelled: Comparison,
    are_matches: np.ndarray,
    unlabelled: Comparison,
    threshold: float,
) -> tuple[Correction, Quality]:
    """The correction that the labels ask for, and how it does on those that it has not seen."""
    fields = len(labelled.levels)
    if len(are_matches) < _FEWEST_TO_REFIT:
        return Correction.none(fields), Quality()
    cases = _Cases.of(weights, labelled, are_matches.astype(float))
    earlier = _Cases.of(weights, unlabelled, expit(weights.log_odds(unlabelled)))
    parameters, vetoes = _fitted(cases, earlier, fields)
    shift, gain = parameters[:2]
    gains, offsets = np.split(parameters[2:], [fields])
    correction = Correction(shift, gain, gains, offsets.reshape(fields, len(Level)), vetoes)

    if min(are_matches.sum(), (~are_matches).sum()) < _FEWEST_LABELS:
        return correction, Quality()
    # Each fold gets its share of both sorts.
    folds = np.argsort(np.argsort(are_matches, kind="stable")) % _FOLDS
    is_found = np.zeros(len(are_matches), bool)
    for fold in range(_FOLDS):
        parameters, vetoes = _fitted(cases.take(folds != fold), earlier, fields)
        unseen = cases.take(folds == fold).under(vetoes)
        is_found[folds == fold] = expit(unseen.log_odds + unseen.features @ parameters) >= threshold
    right = (is_found & are_matches).sum()
    return correction, Quality(right / max(is_found.sum(), 1), right / are_matches.sum())


def _vetoes(cases: _Cases) -> list[Veto]:
    """One for each set of differing fields with which our matches are nearly always rejected."""
    accepted = cases.take(cases.log_odds > 0)
    is_mistake = accepted.targets == 0
    patterns, counts = np.unique(accepted.differs[:, is_mistake].T, axis=0, return_counts=True)
    vetoes = []
    for fields in patterns[(counts >= _FEWEST_FOR_A_VETO) & patterns.any(axis=1)]:
        is_covered = accepted.differs[fields].all(axis=0)
        if is_mistake[is_covered].mean() >= _SHARE_FOR_A_VETO:
            surest = accepted.log_odds[is_covered & is_mistake].max()
            vetoes.append(Veto(fields, surest + _MARGIN_OF_A_VETO))
    return vetoes


def _fitted(cases: _Cases, earlier: _Cases, fields: int) -> tuple[np.ndarray, list[Veto]]:
    """The parameters of a correction, and its vetoes."""
    vetoes = _vetoes(cases)
    cases = cases.under(vetoes)
    earlier = earlier.take(_doubts(vetoes, earlier.differs) == 0)
    spreads = np.repeat(
        [_SPREAD_OF_SHIFT, _SPREAD_OF_GAIN, _SPREAD_OF_OFFSET], [1, 1 + fields, fields * len(Level)]
    )
    ones = np.ones(len(cases.targets))
    shares = _shares_of_earlier_answers(cases, earlier)

    def objective(in_spreads: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = cases.loss(in_spreads * spreads, ones)
        earlier_loss, earlier_gradient = earlier.loss(in_spreads * spreads, shares)
        total = loss + earlier_loss + in_spreads @ in_spreads / 2
        return total, (gradient + earlier_gradient) * spreads + in_spreads

    best = minimize(objective, np.zeros(len(spreads)), jac=True, method="L-BFGS-B")
    return best.x * spreads, vetoes


def _shares_of_earlier_answers(cases: _Cases, earlier: _Cases) -> np.ndarray:
    """What each counts for. Many reviewers mark only the mistakes, which must not outvote all."""
    shares = np.zeros(len(earlier.targets))
    for answer in (True, False):
        labels = cases.targets[(cases.log_odds > 0) == answer]
        excess_of_mistakes = max((labels != answer).sum() - (labels == answer).sum(), 0)
        is_of_the_sort = (earlier.log_odds > 0) == answer
        total = _WORTH_IN_LABELS + _UNMARKED * excess_of_mistakes
        shares[is_of_the_sort] = total / max(is_of_the_sort.sum(), total)
    return shares
