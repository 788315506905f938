"""From a comparison to the log odds of a match, after Fellegi and Sunter.

Each field adds the log of m / u: how often two cells agree so far if their rows match, against
how often they do by chance. That takes fields to be independent, which they are not: a household
shares its street, its town and its phone. `doubts` and `wariness` take back what that overrates.
"""

from dataclasses import dataclass

import numpy as np

from .comparing import Comparison
from .fields import Level

PRIOR_ROWS = 10  # are added to a table's, so that a value is rare in a table of two
_UNSEEN = 0.25  # how many other rows a value is taken to have, besides those that do
# The least chance of so many letters being the same, so that "m" or "7" is never rare.
_SAME_LETTERS = 0.3 ** np.arange(20)
_SHARED_FIELDS = 3  # that two things of one household or firm are taken to have in common


@dataclass(frozen=True)
class Weights:
    """What is known of a table's fields. A table here has a row a field, and a column a level.

    Attributes:
        of_matches: a table of the share of matches at each level, which is m.
        by_chance: a table of the share of all pairs at each level.
        filled: the number of each field's values in the searched table.
        own_rows: how many of a pair's two rows are in that table.
        prior: the log odds of any two rows being a match.
        names: whether each field holds what the rows are called.
        wariness: from 0 to 1, how far other fields are kept from outweighing a name that differs.
        doubts: what a pair loses if both the row's and the column's field differ. The diagonal is
            for one field.
    """

    of_matches: np.ndarray
    by_chance: np.ndarray
    filled: np.ndarray
    own_rows: int
    prior: float
    names: np.ndarray
    wariness: float
    doubts: np.ndarray

    def evidence(self, comparison: Comparison) -> np.ndarray:
        """What each field adds to the log odds of each pair. A missing cell adds nothing."""
        of_levels = np.log(self.of_matches / self.by_chance)
        # Differing never speaks for a match.
        of_levels[:, Level.DIFFERENT] = np.minimum(of_levels[:, Level.DIFFERENT], 0)
        evidence = np.empty(comparison.levels.shape)
        for field, (levels, counts, sizes) in enumerate(zip(*comparison, strict=True)):
            evidence[field] = of_levels[field].take(levels)
            alike = np.flatnonzero((levels >= Level.MOST) | (levels == Level.MOVED))
            evidence[field, alike] = self._of_alike(
                field, levels[alike], counts[alike], sizes[alike]
            )
        return evidence

    def _of_alike(
        self, field: int, levels: np.ndarray, counts: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """The evidence of cells that agree, which is the stronger the rarer their value is."""
        other_rows = np.maximum(counts - self.own_rows, 0) + _UNSEEN
        commonness = other_rows / (self.filled[field] + PRIOR_ROWS)
        by_chance = np.where(
            levels == Level.EQUAL,
            np.maximum(commonness, _SAME_LETTERS.take(sizes, mode="clip")),
            # To be nearly a common value is as little of a sign as to be that value.
            commonness + self.by_chance[field].take(levels),
        )
        evidence = np.log(self.of_matches[field].take(levels) / by_chance)
        # Agreeing never speaks against a match.
        return np.where(levels >= Level.CLOSE, np.maximum(evidence, 0), evidence)

    def log_odds(self, comparison: Comparison) -> np.ndarray:
        """The log odds of each pair being a match, whatever other rows there are."""
        evidence = self.evidence(comparison)
        return self.prior + evidence.sum(axis=0) - self.overrating(evidence, comparison.levels)

    def overrating(self, evidence: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """By how much the sum of the fields' evidence is too high."""
        differs = differing(levels)
        excess = np.zeros(levels.shape[1])
        for first, second in zip(*np.nonzero(self.doubts), strict=True):
            excess += self.doubts[first, second] * (differs[first] & differs[second])

        if self.wariness:
            strongest = np.sort(np.maximum(evidence, 0), axis=0)[-_SHARED_FIELDS:]
            has_other_name = differs[self.names].any(axis=0)
            excess += self.wariness * strongest.sum(axis=0) * has_other_name
        return excess


def differing(levels: np.ndarray) -> np.ndarray:
    """Where two cells hold different things."""
    return (levels == Level.DIFFERENT) | (levels == Level.SOME)
