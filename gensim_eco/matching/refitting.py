"""Refitting a network's last layer and the threshold to a user's labels.

The layer gets an adjustment that is held near zero, so that a few labels can do little harm. How
firmly is chosen by cross-validation.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

FEWEST_LABELS = 20
FEWEST_OF_A_KIND = 3  # matches, and pairs that are none
_FOLDS = 5
_FIRMNESSES = (300.0, 60.0, 12.0)
# Labels tell most plainly whether all scores are too high or too low, and too bold or too timid.
_BIAS_FIRMNESS = 1.0
_SLOPE_FIRMNESS = 10.0
_HALF_TRUST = 30  # labels, at which the threshold moves half way to the best one
_TINY = 1e-9


@dataclass(frozen=True, slots=True)
class Fit:
    """How well a refitted matcher does at the default threshold, on labels that it has not seen.

    Attributes:
        labels: how many the scorer learned from. It is not asked about names of the same form.
        precision: the share of the labelled pairs that it accepts that are matches, or None if
            there are too few labels to refit it.
        recall: the share of the labelled matches that it accepts, or None likewise.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["IBM"]).fit([("Big Blue", "IBM", True)])
    Fit(labels=1, precision=None, recall=None)
    """

    labels: int
    precision: float | None
    recall: float | None


class Cases(NamedTuple):
    """Labelled pairs, with a row for each of their queries' candidates."""

    is_match: np.ndarray  # for each label
    label_of_row: np.ndarray
    is_labelled: np.ndarray  # the row is of the labelled entry, and not of a rival
    log_odds: np.ndarray  # before any adjustment
    inputs: np.ndarray  # of the last layer, with a 1 for its bias


class Refit(NamedTuple):
    """What to add to the last layer and to the scores' log odds, and the labels' fair scores."""

    adjustment: np.ndarray
    shift: float
    held_out_chances: np.ndarray


def refit(cases: Cases, last_layer: np.ndarray, rivalry: float) -> Refit | None:
    """The best adjustment, or None if there are too few labels."""
    matches = int(cases.is_match.sum())
    count = len(cases.is_match)
    if count < FEWEST_LABELS or min(matches, count - matches) < FEWEST_OF_A_KIND:
        return None

    # One more input is the network's own answer, whose weight scales the whole layer.
    cases = cases._replace(inputs=np.column_stack([cases.inputs, cases.inputs @ last_layer]))

    # Both kinds of label are spread evenly over the folds.
    folds = np.empty(count, np.int64)
    folds[np.argsort(cases.is_match, kind="stable")] = np.arange(count) % _FOLDS
    tried = {firmness: _held_out(cases, folds, firmness, rivalry) for firmness in _FIRMNESSES}
    firmness = min(tried, key=lambda key: _log_loss(tried[key], cases.is_match).sum())

    chances = tried[firmness]
    shift = -logit(_best_threshold(chances)) * count / (count + _HALF_TRUST)
    *changes, slope = _adjustment(cases, np.ones(count, bool), firmness, rivalry)
    adjustment = np.array(changes) + slope * last_layer
    return Refit(adjustment.astype(np.float32), float(shift), expit(logit(chances) + shift))


def summary(chances: np.ndarray, is_match: np.ndarray, labels: int) -> Fit:
    """The figures of these held-out scores."""
    if not len(chances):
        return Fit(labels, None, None)
    accepted = chances >= 0.5
    right = int((accepted & is_match).sum())
    return Fit(labels, right / max(int(accepted.sum()), 1), right / int(is_match.sum()))


def _held_out(cases: Cases, folds: np.ndarray, firmness: float, rivalry: float) -> np.ndarray:
    """Each label's chance under an adjustment that was fitted without it."""
    chances = np.empty(len(folds))
    for fold in range(_FOLDS):
        adjustment = _adjustment(cases, folds != fold, firmness, rivalry)
        chances[folds == fold] = _chances(cases, adjustment, rivalry)[0][folds == fold]
    return chances


def _adjustment(cases: Cases, used: np.ndarray, firmness: float, rivalry: float) -> np.ndarray:
    penalties = np.full(cases.inputs.shape[1], firmness)
    penalties[-2:] = (_BIAS_FIRMNESS, _SLOPE_FIRMNESS)

    def loss_and_gradient(adjustment: np.ndarray) -> tuple[float, np.ndarray]:
        chances, slopes = _chances(cases, adjustment, rivalry)
        errors = (chances - cases.is_match) * used
        loss = _log_loss(chances, cases.is_match)[used].sum() + penalties @ adjustment**2 / 2
        gradient = (errors[cases.label_of_row] * slopes) @ cases.inputs + penalties * adjustment
        return loss, gradient

    return minimize(loss_and_gradient, np.zeros(len(penalties)), jac=True, method="L-BFGS-B").x


def _chances(cases: Cases, adjustment: np.ndarray, rivalry: float) -> tuple[np.ndarray, np.ndarray]:
    """Each label's chance, and the slope of that chance's log odds by the log odds of each row."""
    odds = np.exp(np.clip(cases.log_odds + cases.inputs @ adjustment, -50, 50))
    count = len(cases.is_match)
    labelled = np.bincount(cases.label_of_row, odds * cases.is_labelled, count)
    against = 1 + rivalry * np.bincount(cases.label_of_row, odds * ~cases.is_labelled, count)
    slopes = np.where(
        cases.is_labelled,
        odds / labelled[cases.label_of_row],
        -rivalry * odds / against[cases.label_of_row],
    )
    return np.clip(labelled / (labelled + against), _TINY, 1 - _TINY), slopes


def _log_loss(chances: np.ndarray, is_match: np.ndarray) -> np.ndarray:
    return -np.log(np.where(is_match, chances, 1 - chances))


def _best_threshold(chances: np.ndarray) -> float:
    """For true chances, the threshold with the highest F1 is half that F1."""
    falling = np.sort(chances)[::-1]
    expected_f1 = 2 * falling.cumsum() / (np.arange(1, len(falling) + 1) + falling.sum())
    return float(expected_f1.max() / 2)
