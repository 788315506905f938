"""Scoring an encoder on tasks, with bootstrap intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..encoder import Adapter
from . import encoders
from .metrics import Statistic
from .tasks import Task

RESAMPLES = 1000
MIN_RESAMPLES = 100
MAX_RESAMPLES = 100_000


@dataclass(frozen=True, eq=False)
class Score:
    """A figure, times 100, and the same figure on each bootstrap resample of the rows.

    Every encoder gets the same resamples of a task, so `ours - theirs` is a paired comparison.

    Attributes:
        value: the figure on all the rows.
        resampled: the figure on each resample.

    >>> ours = Score(55.0, np.array([54.0, 56.0]))
    >>> theirs = Score(50.0, np.array([49.0, 51.0]))
    >>> (ours - theirs).value, (ours - theirs).interval
    (5.0, (5.0, 5.0))
    """

    value: float
    resampled: np.ndarray = field(repr=False)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The middle 95% of the resampled figures, or None if there are none."""
        if not len(self.resampled):
            return None
        low, high = np.percentile(self.resampled, [2.5, 97.5])
        return float(low), float(high)

    def __sub__(self, other: Score) -> Score:
        return Score(self.value - other.value, self.resampled - other.resampled)


def mean_score(scores: Sequence[Score]) -> Score:
    """The mean of some tasks' scores, resample by resample."""
    resampled = np.mean([score.resampled for score in scores], axis=0)
    return Score(float(np.mean([score.value for score in scores])), resampled)


def check_resamples(resamples: int) -> None:
    """Refuse a number of resamples that is too small to trust or too large to wait for."""
    if resamples and not MIN_RESAMPLES <= resamples <= MAX_RESAMPLES:
        raise ValueError(
            f"{resamples} bootstrap resamples is out of range. "
            f"Give {MIN_RESAMPLES} to {MAX_RESAMPLES:,}, or 0 for no interval."
        )


def bootstrap(statistic: Statistic, rows: int, resamples: int) -> Score:
    """The statistic on all the rows, and on resamples that depend only on their number."""
    rng = np.random.default_rng(rows)
    resampled = []
    for _ in range(resamples):
        counts = np.bincount(rng.integers(rows, size=rows), minlength=rows)
        resampled.append(statistic(counts.astype(np.float64)))
    return Score(100 * float(statistic(np.ones(rows))), 100 * np.array(resampled))


def score_tasks(
    encoder: Adapter, tasks: Sequence[Task], resamples: int, split: encoders.Split | None = None
) -> list[Score]:
    """A score for each task. A pair that several of them hold is compared once."""
    check_resamples(resamples)
    different_pairs = list(dict.fromkeys(pair for task in tasks for pair in task.pairs))
    place_of_pair = {pair: place for place, pair in enumerate(different_pairs)}
    cosines = encoders.cosines(encoder, different_pairs, split)
    scores = []
    for task in tasks:
        places = [place_of_pair[pair] for pair in task.pairs]
        scores.append(bootstrap(task.judge(cosines[places]), task.rows, resamples))
    return scores
