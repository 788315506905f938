"""Learning the fields' weights from a table, with no labels, by expectation and maximization.

Left to itself that method finds the largest class of alike pairs, which may be neighbours, or songs
of one album. Two things hold it to matches. A field's errors are counted only in the pairs whose
other fields all agree. And two fields may not differ together far more often than their errors
explain, since such pairs are different things with much in common. Nor may a short name differ more
often than it does between rows that share a date, since such pairs are housemates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from .comparing import Comparison
from .fields import Field, Level
from .roles import Roles
from .weights import PRIOR_ROWS, Weights, differing

# The shares of the levels before a table is seen, by `Level`. A small table keeps them.
_MATCHES_OF_A_NAME = np.array([0, 0.02, 0.005, 0.015, 0.03, 0.09, 0.24, 0.6])
_MATCHES_OF_OTHERS = np.array([0, 0.1, 0.005, 0.03, 0.03, 0.03, 0.1, 0.7])
_BY_CHANCE = np.array([0, 0.93, 0.001, 0.05, 0.012, 0.004, 0.003, 0.001])
# How many pairs or rows those count for.
_PRIOR_MATCHES = 20
_PRIOR_RANDOM_PAIRS = 200
_PRIOR_SEARCHES = 5

_ROUNDS = 6
_HOPELESS = -12  # log odds at the start, below which a pair teaches nothing
_WITH_A_GAP = 0.1  # what a pair teaches of one field for each other field that it lacks
_MOST_ODDS_OF_A_MATCH = 3  # that a row has one in the other table

_ERRORS_TOGETHER = 2.5  # times as often as by chance, two fields of a match may both differ
_OTHER_NAMES = 0.6  # matches whose name differs, at most, for each whose name agrees
_OTHER_SHORT_NAMES = 0.01  # the same for a short name, until dates show that there are more
_SPARE_PAIRS = 1
_MOST_DOUBT = 60


@dataclass
class Sample:
    """Some rows' candidates, and what else it takes to learn from them.

    Attributes:
        lefts: the row that each pair is a candidate for.
        candidates: the comparison of those pairs.
        random_pairs: that of pairs that were drawn at random.
        searches: how many rows were looked for, with or without a candidate.
        searched: how many rows they were looked for among.
        is_one_table: whether both are rows of one table. If not, a row has one match at most.
    """

    lefts: np.ndarray
    candidates: Comparison
    random_pairs: Comparison
    searches: int
    searched: int
    is_one_table: bool

    def chances(self, log_odds: np.ndarray) -> np.ndarray:
        """The chance of each pair being a match, in the light of its row's other candidates."""
        if self.is_one_table:
            return expit(log_odds)
        odds = np.exp(np.minimum(log_odds, 200))
        return odds / (1 + np.bincount(self.lefts, odds)[self.lefts])

    def prior(self, matches: float) -> float:
        """The log odds of any pair being a match, if these rows have so many matches."""
        per_row = (matches + _PRIOR_SEARCHES / 2) / (self.searches + _PRIOR_SEARCHES)
        if not self.is_one_table:
            per_row = min(per_row / (1 - per_row), _MOST_ODDS_OF_A_MATCH)
        return float(np.log(per_row / (self.searched + PRIOR_ROWS)))


def first_weights(fields: Sequence[Field], sample: Sample) -> Weights:
    """The weights before any match is seen."""
    roles = Roles.of(fields)
    random_levels = sample.random_pairs.levels
    ones = np.ones(random_levels.shape)
    return Weights(
        of_matches=_shares(0, _prior_shares(roles.names)),
        by_chance=_shares(_level_counts(random_levels, ones), _PRIOR_RANDOM_PAIRS * _BY_CHANCE),
        filled=np.array([field.filled for field in fields]),
        own_rows=1 + sample.is_one_table,
        prior=sample.prior(sample.searches / 2),
        roles=roles,
        wariness=0,
        doubts=np.zeros((len(fields), len(fields))),
        housemate_doubts=np.zeros(len(fields)),
    )


def learn_weights(weights: Weights, sample: Sample) -> Weights:
    """The weights that explain the sample best, starting from these."""
    weights = replace(weights, wariness=0)
    at_best = weights.prior + weights.evidence(sample.candidates).sum(axis=0)
    hopeful = np.flatnonzero(at_best > _HOPELESS)
    sample = replace(
        sample, lefts=sample.lefts[hopeful], candidates=sample.candidates.take(hopeful)
    )
    levels = sample.candidates.levels
    trust = _trust(levels)
    prior_counts = _PRIOR_MATCHES * _prior_shares(weights.roles.names)

    chances = sample.chances(weights.log_odds(sample.candidates))
    for _ in range(_ROUNDS):
        of_matches = _shares(_level_counts(levels, chances * trust), prior_counts)
        weights = replace(weights, of_matches=of_matches, prior=sample.prior(chances.sum()))
        weights, chances = _with_doubts(weights, sample)

    # It takes many plain matches to show how often one name stands for another in this table.
    has_same_name = ~differing(levels[weights.roles.names]).any(axis=0)
    plain_matches = chances[has_same_name].sum()
    wariness = 1 / (1 + (plain_matches / _PRIOR_MATCHES) ** 2)
    return replace(weights, wariness=round(float(wariness), 2))


def _prior_shares(names: np.ndarray) -> np.ndarray:
    return np.where(names[:, np.newaxis], _MATCHES_OF_A_NAME, _MATCHES_OF_OTHERS)


def _level_counts(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each field, the weight of the pairs at each level."""
    rows = zip(levels, weights, strict=True)
    return np.array([np.bincount(row, row_weights, len(Level)) for row, row_weights in rows])


def _shares(counts: np.ndarray | int, prior_counts: np.ndarray) -> np.ndarray:
    """Each level's share of the pairs that have the field. That of a missing cell is 1."""
    totals = counts + prior_counts
    shares = totals / totals[:, Level.DIFFERENT :].sum(axis=1, keepdims=True)
    shares[:, Level.MISSING] = 1
    return shares


def _trust(levels: np.ndarray) -> np.ndarray:
    """How much each pair tells of each field's errors, by how well its other fields agree."""
    differs = differing(levels)
    is_missing = levels == Level.MISSING
    other_differences = differs.sum(axis=0) - differs
    other_gaps = is_missing.sum(axis=0) - is_missing
    if other_gaps.size:
        # In a table where every row has gaps, the fullest pairs count in full.
        other_gaps = np.maximum(other_gaps - np.quantile(other_gaps, 0.1, axis=1, keepdims=True), 0)
    return (other_differences == 0) * _WITH_A_GAP**other_gaps


def _with_doubts(weights: Weights, sample: Sample) -> tuple[Weights, np.ndarray]:
    """The weights, with a doubt for each way to differ that too many likely matches have.

    With them come the pairs' chances under those doubts.
    """
    levels = sample.candidates.levels
    differs = differing(levels)
    is_filled = levels != Level.MISSING
    error_rates = weights.of_matches[:, [Level.DIFFERENT, Level.SOME]].sum(axis=1)
    limits = {
        (first, second): _ERRORS_TOGETHER * error_rates[first] * error_rates[second]
        for first, second in combinations(range(len(levels)), 2)
    }
    limits |= {(name, name): _OTHER_NAMES for name in np.flatnonzero(weights.roles.names).tolist()}

    doubts = np.zeros_like(weights.doubts)
    housemate_doubts = np.zeros_like(weights.housemate_doubts)
    undoubting = replace(weights, doubts=doubts, housemate_doubts=housemate_doubts)
    doubter = _Doubter(sample, undoubting.log_odds(sample.candidates))
    for (first, second), limit in limits.items():
        is_suspect = differs[first] & differs[second]
        is_comparable = is_filled[first] & is_filled[second]
        doubts[first, second] = doubter.hold_to(limit, is_suspect, is_comparable)

    shares_a_date = weights.share_a_date(levels)
    housemates = weights.housemates(levels)
    for name in np.flatnonzero(weights.roles.short_names):
        vouched = doubter.chances * (shares_a_date & is_filled[name])
        error_rate = vouched[differs[name]].sum() / (vouched.sum() + _PRIOR_MATCHES)
        limit = _OTHER_SHORT_NAMES + _ERRORS_TOGETHER * error_rate
        is_comparable = is_filled[name] & ~shares_a_date
        housemate_doubts[name] = doubter.hold_to(limit, housemates[name], is_comparable)
    return replace(weights, doubts=doubts, housemate_doubts=housemate_doubts), doubter.chances


class _Doubter:
    """Lowers the log odds of one sort of pairs after another. `chances` follow them."""

    def __init__(self, sample: Sample, log_odds: np.ndarray) -> None:
        self._sample = sample
        self._log_odds = log_odds
        self.chances = sample.chances(log_odds)

    def hold_to(self, limit: float, is_suspect: np.ndarray, is_comparable: np.ndarray) -> float:
        """Doubt the suspects, if they are over `limit` for each other match. Gives the doubt."""
        allowed = limit * self.chances[is_comparable & ~is_suspect].sum() + _SPARE_PAIRS
        found = self.chances[is_suspect].sum()
        if found <= allowed:
            return 0
        # The more there are, the less can the true matches be told from the rest.
        kept = allowed * (allowed / found) ** 2
        doubt = _doubt_that_keeps(kept, is_suspect, self._log_odds, self._sample)
        self._log_odds = self._log_odds - doubt * is_suspect
        self.chances = self._sample.chances(self._log_odds)
        return doubt


def _doubt_that_keeps(
    matches: float, is_suspect: np.ndarray, log_odds: np.ndarray, sample: Sample
) -> float:
    """What the suspects' log odds must lose for their chances to add up to `matches`."""

    def excess(doubt: float) -> float:
        return sample.chances(log_odds - doubt * is_suspect)[is_suspect].sum() - matches

    if excess(_MOST_DOUBT) > 0:
        return _MOST_DOUBT
    return brentq(excess, 0, _MOST_DOUBT, xtol=0.05)
