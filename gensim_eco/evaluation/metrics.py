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
    task = np.repeat(np.arange(len(credits)), [len(own) for own in credits])
    credit = np.concatenate(credits)

    def statistic(counts: np.ndarray) -> float:
        sizes = np.bincount(task, counts)
        return float(np.mean(np.bincount(task, counts * credit)[sizes > 0] / sizes[sizes > 0]))

    return statistic


def pearson(predicted: np.ndarray, gold: np.ndarray) -> Statistic:
    """Linear correlation; 0 if either side is constant."""
    return lambda counts: _correlation(predicted, gold, counts)


def spearman(predicted: np.ndarray, gold: np.ndarray) -> Statistic:
    """Rank correlation, with equal values sharing their mean rank; 0 if either side is constant."""
    predicted_ranks, gold_ranks = _ranker(predicted), _ranker(gold)
    return lambda counts: _correlation(predicted_ranks(counts), gold_ranks(counts), counts)


def area_under_curve(predicted: np.ndarray, similar: np.ndarray) -> Statistic:
    """How often a similar pair scores above a dissimilar one, a tie counting half."""
    ranks = _ranker(predicted)

    def statistic(counts: np.ndarray) -> float:
        positives, negatives = counts @ similar, counts @ ~similar
        if not positives or not negatives:
            return 0.5
        rank_sum = (counts * ranks(counts)) @ similar
        return float((rank_sum - positives * (positives + 1) / 2) / (positives * negatives))

    return statistic


def first_is_best(cosines: np.ndarray) -> np.ndarray:
    """Each row's credit for ranking its first column highest. Columns that tie share it."""
    best = cosines >= cosines.max(axis=1, keepdims=True) - TIE
    return best[:, 0] / best.sum(axis=1)


def best_threshold(cosines: np.ndarray, similar: np.ndarray) -> float:
    """The cosine above which calling a pair similar is right most often."""
    values, level = np.unique(cosines, return_inverse=True)
    gains = np.bincount(level, np.where(similar, -1.0, 1.0))
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(cuts[np.concatenate([[0.0], gains.cumsum()]).argmax()])


def _ranker(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    level = np.unique(values, return_inverse=True)[1]

    def ranks(counts: np.ndarray) -> np.ndarray:
        sizes = np.bincount(level, counts)
        return (sizes.cumsum() - (sizes - 1) / 2)[level]

    return ranks


def _correlation(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> float:
    # Subtracting a value that occurs makes a constant side exactly zero, which its mean may not.
    present = counts.argmax()
    share = counts / counts.sum()
    x, y = x - x[present], y - y[present]
    x, y = x - share @ x, y - share @ y
    spread = np.sqrt((share @ (x * x)) * (share @ (y * y)))
    return float(share @ (x * y) / spread) if spread else 0.0
