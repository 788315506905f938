"""What the jobs ask of the table that is searched, whether by one column or by several."""

from collections.abc import Collection
from typing import Protocol

import numpy as np

from .records import Examples, Pair, Pairs, Progress, Quality, Reasons, Records


class Search(Protocol):
    """The rows of one table. An answer about a row never depends on the others that are asked."""

    def find(
        self,
        left: Records,
        wanted: int,
        threshold: float,
        rejected: Collection[Pair] = (),
        with_rivals: bool = True,
    ) -> Pairs:
        """Each left row's best rows, best first, and none of the `rejected`.

        Without rivals, a score need not be lower because another row is better.
        """

    def log_odds(self, left: Records, pairs: Pairs) -> np.ndarray:
        """Those of pairs that were found without rivals. They differ where scores round to 1."""

    def reasons(self, left: Records, lefts: np.ndarray, rights: np.ndarray) -> Reasons:
        """Why these pairs have their scores."""

    def fit(self, examples: Examples, threshold: float) -> Quality:
        """Learn from labels."""

    def groups(self, threshold: float, progress: Progress) -> np.ndarray:
        """A number for each of the table's own rows, which its duplicates share."""

    def scores(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """The scores of pairs of the table's own rows."""
