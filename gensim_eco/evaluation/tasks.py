"""The kinds of task: which pairs of phrases each compares, and how it judges their cosines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from . import metrics
from .metrics import Statistic

TextPair = tuple[str, str]

# Targets whose cosines differ by less than this are equally near (Poliak et al. 2017, 5.1).
RANKING_MARGIN = 0.01
THRESHOLD_FOLDS = 5


@dataclass(frozen=True)
class Task:
    """One figure to compute. `judge` gets the cosines of `pairs`, in order."""

    name: str
    metric: str
    rows: int
    pairs: Sequence[TextPair]
    judge: Callable[[np.ndarray], Statistic]
    training_pairs: int = 0

    @property
    def phrases(self) -> list[str]:
        """The different phrases that are scored, which leaves out the training pairs at the end."""
        scored = self.pairs[: len(self.pairs) - self.training_pairs]
        return list(dict.fromkeys(phrase for pair in scored for phrase in pair))


@dataclass(frozen=True)
class ScoredPairs:
    """Rows of two phrases and how alike they are, higher meaning more."""

    rows: Sequence[tuple[str, str, float]]
    linear: bool = False

    def tasks(self, name: str) -> list[Task]:
        gold = np.array([row[2] for row in self.rows], dtype=np.float64)
        correlate = metrics.pearson if self.linear else metrics.spearman
        metric = "Pearson" if self.linear else "Spearman"
        pairs = [row[:2] for row in self.rows]
        return [Task(name, metric, len(pairs), pairs, lambda cosines: correlate(cosines, gold))]


@dataclass(frozen=True)
class LabelledPairs:
    """Rows of two phrases and whether they are similar.

    The threshold for accuracy is chosen on `train`. Without that, each fifth of the rows is
    judged by a threshold chosen on the other four.
    """

    rows: Sequence[tuple[str, str, bool]]
    train: Sequence[tuple[str, str, bool]] = ()

    def tasks(self, name: str) -> list[Task]:
        everything = [*self.rows, *self.train]
        pairs = [row[:2] for row in everything]
        labels = np.array([row[2] for row in everything], dtype=bool)
        count = len(self.rows)
        similar = labels[:count]

        def accuracy(cosines: np.ndarray) -> Statistic:
            threshold = (
                metrics.best_threshold(cosines[count:], labels[count:])
                if self.train
                else _cross_validated_thresholds(cosines, similar)
            )
            return metrics.average((cosines[:count] > threshold) == similar)

        def area(cosines: np.ndarray) -> Statistic:
            return metrics.area_under_curve(cosines, similar)

        metric = "accuracy" if self.train else f"{THRESHOLD_FOLDS}-fold accuracy"
        return [
            Task(name, metric, count, pairs, accuracy, len(self.train)),
            Task(name, "AUC", count, pairs[:count], area),
        ]


def _cross_validated_thresholds(cosines: np.ndarray, similar: np.ndarray) -> np.ndarray:
    # Dealing the rows out label by label gives every fold the same balance.
    fold = np.argsort(similar, kind="stable").argsort() % THRESHOLD_FOLDS
    thresholds = [
        metrics.best_threshold(cosines[fold != held], similar[fold != held])
        for held in range(THRESHOLD_FOLDS)
    ]
    return np.array(thresholds)[fold]


@dataclass(frozen=True)
class Choices:
    """Turney's questions: rows of a bigram, its synonym and four distractors."""

    rows: Sequence[Sequence[str]]

    def tasks(self, name: str) -> list[Task]:
        count = len(self.rows)
        five = [(bigram, choice) for bigram, *choices in self.rows for choice in choices]
        ten = [
            (question, choice)
            for bigram, *choices in self.rows
            for question in (bigram, " ".join(reversed(bigram.split())))
            for choice in choices
        ]

        def judge(cosines: np.ndarray) -> Statistic:
            return metrics.average(metrics.first_is_best(cosines.reshape(count, -1)))

        return [
            Task(f"{name}-5", "accuracy", count, five, judge),
            Task(f"{name}-10", "accuracy", count, ten, judge),
        ]


@dataclass(frozen=True)
class Rankings:
    """Rows of a source, two targets, the nearer one (1, 2, or 0 for neither) and a kind of row."""

    rows: Sequence[tuple[str, str, str, int, str]]

    def tasks(self, name: str) -> list[Task]:
        kinds = sorted({row[4] for row in self.rows})
        parts = [
            Rankings([row for row in self.rows if row[4] == kind])._task(f"{name}, {kind}")
            for kind in kinds
            if len(kinds) > 1
        ]
        return [*parts, self._task(name)]

    def _task(self, name: str) -> Task:
        pairs = [(row[0], target) for row in self.rows for target in row[1:3]]
        nearer = np.array([row[3] for row in self.rows])

        def judge(cosines: np.ndarray) -> Statistic:
            gap = cosines[0::2] - cosines[1::2]
            chosen = np.select([abs(gap) < RANKING_MARGIN, gap > 0], [0, 1], 2)
            return metrics.average(chosen == nearer)

        return Task(name, "accuracy", len(self.rows), pairs, judge)


Dataset = ScoredPairs | LabelledPairs | Choices | Rankings
