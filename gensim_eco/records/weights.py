"""From a comparison to the log odds of a match, after Fellegi and Sunter.

Each field adds the log of m / u: how often two cells agree so far if their rows match, against
how often they do by chance. That takes fields to be independent, which they are not: a household
shares its street, its town and its phone. `doubts` and `wariness` take back what that overrates.
"""

from dataclasses import dataclass

import numpy as np

from .comparing import Comparison
from .fields import Level
from .roles import Roles

PRIOR_ROWS = 10  # are added to a table's, so that a value is rare in a table of two
_LONG_CODE = 8  # letters, as in a phone number or an e-mail address
_PRIOR_ROWS_OF_LONG_CODES = 200  # since those are rare in any table
_UNSEEN = 0.25  # how many other rows a value is taken to have, besides those that do
# The least chance of so many letters being the same, so that "m" or "7" is never rare.
_SAME_LETTERS = 0.3 ** np.arange(20)
_SHARED_FIELDS = 3  # that two things of one household or firm are taken to have in common
_SMALL_TABLE = 0.5  # the wariness from which a table has too few matches to rank a name's levels
_LEAD_OF_CONTAINED = 0.5  # log odds by which that level then beats the one below it, at least
_NAME_ALONE = 2.5  # log odds that a small table adds for names that are all there is to compare


@dataclass(frozen=True)
class Weights:
    """What is known of a table's fields. A table here has a row a field, and a column a level.

    Attributes:
        of_matches: a table of the share of matches at each level, which is m.
        by_chance: a table of the share of all pairs at each level.
        filled: the number of each field's values in the searched table.
        own_rows: how many of a pair's two rows are in that table.
        prior: the log odds of any two rows being a match.
        roles: those of the fields.
        wariness: from 0 to 1, how far other fields are kept from outweighing a name that differs.
        doubts: what a pair loses if both the row's and the column's field differ. The diagonal is
            for one field.
        housemate_doubts: what a pair loses for each field in which it looks like `housemates`.
    """

    of_matches: np.ndarray
    by_chance: np.ndarray
    filled: np.ndarray
    own_rows: int
    prior: float
    roles: Roles
    wariness: float
    doubts: np.ndarray
    housemate_doubts: np.ndarray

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
            if self.roles.names[field] and self.wariness >= _SMALL_TABLE:
                contained = np.flatnonzero(levels == Level.CONTAINED)
                least = self._least_of_contained(field, counts[contained], sizes[contained])
                evidence[field, contained] = np.maximum(evidence[field, contained], least)
        return evidence

    def _least_of_contained(self, field: int, counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A name that holds the other counts for more than it would if it were only alike."""
        only_alike = np.full(len(counts), Level.MOST)
        return self._of_alike(field, only_alike, counts, sizes) + _LEAD_OF_CONTAINED

    def _of_alike(
        self, field: int, levels: np.ndarray, counts: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """The evidence of cells that agree, which is the stronger the rarer their value is."""
        other_rows = np.maximum(counts - self.own_rows, 0) + _UNSEEN
        is_long_code = self.roles.codes[field] & (sizes >= _LONG_CODE)
        prior_rows = np.where(is_long_code, _PRIOR_ROWS_OF_LONG_CODES, PRIOR_ROWS)
        commonness = other_rows / (self.filled[field] + prior_rows)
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
        if self.housemate_doubts.any():
            excess += self.housemate_doubts @ self.housemates(levels)
        if self.wariness:
            excess += self.wariness * self._overrating_in_a_small_table(evidence, levels)
        return excess

    def housemates(self, levels: np.ndarray) -> np.ndarray:
        """Where a short name differs, and no date says that the two are one all the same."""
        is_short_name = self.roles.short_names[:, np.newaxis]
        return is_short_name & differing(levels) & ~self.share_a_date(levels)

    def share_a_date(self, levels: np.ndarray) -> np.ndarray:
        """Whether each pair agrees on a date."""
        return (levels[self.roles.dates] >= Level.MOST).any(axis=0)

    def _overrating_in_a_small_table(self, evidence: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """What common sense takes back, where there are too few matches to learn it from."""
        roles = self.roles
        support = np.maximum(evidence, 0)
        is_filled = levels != Level.MISSING
        excess = np.zeros(levels.shape[1])
        if not roles.names.any():
            return excess

        # A name that differs outweighs a few other fields, and so does one that is only alike
        # if a code differs.
        is_only_alike = np.isin(levels[roles.names], [Level.MOST, Level.CONTAINED]).any(axis=0)
        has_other_code = differing(levels[roles.codes]).any(axis=0)
        has_other_name = differing(levels[roles.names]).any(axis=0) | is_only_alike & has_other_code
        strongest = np.sort(support, axis=0)[-_SHARED_FIELDS:].sum(axis=0)
        excess[has_other_name] = strongest[has_other_name]

        # A household may share any number of fields.
        are_housemates = self.housemates(levels).any(axis=0)
        excess[are_housemates] = support.sum(axis=0)[are_housemates]

        # A brand or a town alone names nothing.
        lacks_name = ~is_filled[np.argmax(roles.names)]
        has_one_field = is_filled.sum(axis=0) == 1
        excess += support[roles.descriptions].sum(axis=0) * (lacks_name & has_one_field)

        # With nothing else to compare, names that agree count as they would in a list of names.
        has_same_name = (levels[np.argmax(roles.names)] >= Level.CLOSE) & ~has_other_name
        has_whole_name = is_filled[roles.short_names].all(axis=0)
        has_only_names = ~is_filled[~roles.names].any(axis=0)
        return excess - _NAME_ALONE * (has_same_name & has_whole_name & has_only_names)


def differing(levels: np.ndarray) -> np.ndarray:
    """Where two cells hold different things."""
    return (levels == Level.DIFFERENT) | (levels == Level.SOME)
