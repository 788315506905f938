"""A job's options. They are checked at once, so that a mistake shows before any work."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..cores import available_cores
from ..matching.matcher import MOST_MATCHES


@dataclass(frozen=True)
class Settings:
    """As `match_tables` and `dedupe_table` describe them."""

    threshold: float = 0.5
    topn: int = 1
    one_to_one: bool = False
    keep_one: bool = False
    explain: bool = False
    workers: int | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, Real) and 0 <= self.threshold <= 1):
            raise ValueError(
                f"`threshold` is {self.threshold!r}. Give a number from 0 to 1, such as 0.5."
            )
        if not (isinstance(self.topn, Integral) and 1 <= self.topn <= MOST_MATCHES):
            raise ValueError(
                f"`topn` is {self.topn!r}. Give a whole number from 1 to {MOST_MATCHES:,}."
            )
        if self.workers is not None and not (
            isinstance(self.workers, Integral) and self.workers > 0
        ):
            raise ValueError(f"`workers` is {self.workers!r}. Give a whole number from 1.")
        if self.one_to_one and self.topn > 1:
            raise ValueError("`one_to_one` gives a row one match at most. Leave out `topn`.")

    @property
    def cores(self) -> int:
        """How many threads to use."""
        return self.workers or available_cores()
