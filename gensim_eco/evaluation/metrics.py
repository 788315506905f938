"""Figures over weighted rows.

Each function returns a `Statistic`, which takes how often each row counts. All ones gives the
figure itself and a bootstrap resample is other counts, so nothing is sorted more than once.
"""

from collections.abc import Callable, Sequence

import numpy as np

Statistic = Callable[[np.ndarray], float]

# Cosines closer than this differ by float32 rounding alone, such as from a sum in another order.
TIE = 1e-6


def average(credit: np.ndarray) -> Statistic:
    """The mean of each row's credit."""
    return lambda counts: float(counts @ credit / counts.sum())


def mean_of_means(credits: Sequence[Sequence[float]]) -> Statistic:
    """The mean of some tasks' mean credit, however many rows each has."""
    task_sizes = [len(task_credit) for task_credit in credits]
    task_of_row = np.repeat(np.arange(len(credits)), task_sizes)
    credit = np.concatenate(credits)

    def statistic(counts: np.ndarray) -> float:
        asked = np.bincount(task_of_row, counts)
        earned = np.bincount(task_of_row, counts * credit)
        drawn = asked > 0  # a resample may miss a small task
        return float(np.mean(earned[drawn] / asked[drawn]))

    return statistic


def pearson(predicted: np.ndarray, gold: np.ndarray) -> Statistic:
    """Linear correlation; 0 if either side is constant."""
    return lambda counts: _correlation(predicted, gold, counts)


def spearman(predicted: np.ndarray, gold: np.ndarray) -> Statistic:
    """Rank correlation, with equal values sharing their mean rank; 0 if either side is constant."""
    predicted_ranks = _ranker(predicted)
    gold_ranks = _ranker(gold)
    return lambda counts: _correlation(predicted_ranks(counts), gold_ranks(counts), counts)


def area_under_curve(predicted: np.ndarray, similar: np.ndarray) -> Statistic:
    """How often a similar pair scores above a dissimilar one, a tie counting half."""
    ranks = _ranker(predicted)

    def statistic(counts: np.ndarray) -> float:
        positives = counts @ similar
        negatives = counts @ ~similar
        if not positives or not negatives:
            return 0.5
        # Mann and Whitney's U: the positives' ranks, less what they would be if all came last.
        rank_sum = (counts * ranks(counts)) @ similar
        wins = rank_sum - positives * (positives + 1) / 2
        return float(wins / (positives * negatives))

    return statistic


def first_is_best(cosines: np.ndarray) -> np.ndarray:
    """Each row's credit for ranking its first column highest. Columns that tie share it."""
    is_best = cosines >= cosines.max(axis=1, keepdims=True) - TIE
    return is_best[:, 0] / is_best.sum(axis=1)


def first_is_nearer(cosines: np.ndarray) -> np.ndarray:
    """For rows of two cosines, whether the first is higher by more than a tie."""
    return cosines[:, 0] > cosines[:, 1] + TIE


def best_threshold(cosines: np.ndarray, similar: np.ndarray) -> float:
    """The cosine above which calling a pair similar is right most often."""
    values, value_of_row = np.unique(cosines, return_inverse=True)
    midpoints = (values[:-1] + values[1:]) / 2
    thresholds = np.concatenate([[-np.inf], midpoints, [np.inf]])
    # Raising the threshold past a value loses its similar pairs, and wins the others.
    gain_of_value = np.bincount(value_of_row, np.where(similar, -1.0, 1.0))
    gain_of_threshold = np.concatenate([[0.0], gain_of_value.cumsum()])
    return float(thresholds[gain_of_threshold.argmax()])


def _ranker(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from the rows' counts to their ranks. Equal values share their mean rank."""
    _, value_of_row = np.unique(values, return_inverse=True)

    def ranks(counts: np.ndarray) -> np.ndarray:
        ties = np.bincount(value_of_row, counts)
        mean_ranks = ties.cumsum() - (ties - 1) / 2
        return mean_ranks[value_of_row]

    return ranks


def _correlation(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> float:
    share = counts / counts.sum()
    x = _centred(x, share)
    y = _centred(y, share)
    spread = np.sqrt((share @ (x * x)) * (share @ (y * y)))
    if not spread:
        return 0.0
    return float(share @ (x * y) / spread)


def _centred(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    # Subtracting a value that occurs makes a constant side exactly zero, which its mean may not.
    values = values - values[share.argmax()]
    return values - share @ values
