"""The kinds of task: which pairs of phrases each compares, and how it judges their cosines.

A dataset holds the rows of one file. Its `tasks(name)` gives a `Task` for each figure.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from . import metrics
from .metrics import Statistic

TextPair = tuple[str, str]

# Targets whose cosines differ by less than this are equally near (Poliak et al. 2017, 5.1).
RANKING_MARGIN = 0.01
THRESHOLD_FOLDS = 5
FLIPS = "flips"
IDIOMS = "idioms"


@dataclass(frozen=True)
class Task:
    """One figure to compute. `judge` gets the cosines of `pairs`, in order.

    The last `training_pairs` of the pairs only set a threshold, and are not scored.
    """

    name: str
    metric: str
    rows: int
    pairs: Sequence[TextPair]
    judge: Callable[[np.ndarray], Statistic]
    training_pairs: int = 0

    @property
    def phrases(self) -> list[str]:
        """The different phrases that are scored."""
        scored = self.pairs[: len(self.pairs) - self.training_pairs]
        return list(dict.fromkeys(phrase for pair in scored for phrase in pair))


@dataclass(frozen=True)
class ScoredPairs:
    """Rows of two phrases and how alike they are, higher meaning more.

    The figure is Spearman's correlation with the cosine, or Pearson's if `linear`.
    """

    rows: Sequence[tuple[str, str, float]]
    linear: bool = False

    def tasks(self, name: str) -> list[Task]:
        pairs = [(first, second) for first, second, _ in self.rows]
        gold = np.array([score for _, _, score in self.rows], dtype=np.float64)

        def judge(cosines: np.ndarray) -> Statistic:
            if self.linear:
                return metrics.pearson(cosines, gold)
            return metrics.spearman(cosines, gold)

        metric = "Pearson" if self.linear else "Spearman"
        return [Task(name, metric, len(pairs), pairs, judge)]


@dataclass(frozen=True)
class LabelledPairs:
    """Rows of two phrases and whether they are similar. The figures are accuracy and AUC.

    The threshold for accuracy is chosen on `train`. Without that, each fifth of the rows is
    judged by a threshold chosen on the other four.
    """

    rows: Sequence[tuple[str, str, bool]]
    train: Sequence[tuple[str, str, bool]] = ()

    def tasks(self, name: str) -> list[Task]:
        count = len(self.rows)
        all_rows = [*self.rows, *self.train]
        pairs = [(first, second) for first, second, _ in all_rows]
        labels = np.array([label for _, _, label in all_rows], dtype=bool)
        similar = labels[:count]

        def accuracy(cosines: np.ndarray) -> Statistic:
            threshold: float | np.ndarray
            if self.train:
                threshold = metrics.best_threshold(cosines[count:], labels[count:])
            else:
                threshold = _cross_validated_thresholds(cosines, similar)
            called_similar = cosines[:count] > threshold
            return metrics.average(called_similar == similar)

        def area(cosines: np.ndarray) -> Statistic:
            return metrics.area_under_curve(cosines, similar)

        metric = "accuracy" if self.train else f"{THRESHOLD_FOLDS}-fold accuracy"
        return [
            Task(name, metric, count, pairs, accuracy, training_pairs=len(self.train)),
            Task(name, "AUC", count, pairs[:count], area),
        ]


def _cross_validated_thresholds(cosines: np.ndarray, similar: np.ndarray) -> np.ndarray:
    """For each row, the best threshold of the folds that do not hold it."""
    # Dealing the rows out label by label gives every fold the same balance.
    fold_of_row = np.argsort(similar, kind="stable").argsort() % THRESHOLD_FOLDS
    thresholds = []
    for fold in range(THRESHOLD_FOLDS):
        others = fold_of_row != fold
        thresholds.append(metrics.best_threshold(cosines[others], similar[others]))
    return np.array(thresholds)[fold_of_row]


@dataclass(frozen=True)
class Choices:
    """Turney's questions: rows of a bigram, its synonym and four distractors.

    The task of five asks for the synonym. That of ten also offers each choice to the reversed
    bigram, and only the synonym of the right order counts.
    """

    rows: Sequence[Sequence[str]]

    def tasks(self, name: str) -> list[Task]:
        count = len(self.rows)
        five_choices: list[TextPair] = []
        ten_choices: list[TextPair] = []
        for bigram, *choices in self.rows:
            in_order = [(bigram, choice) for choice in choices]
            in_reverse = [(reversed_words(bigram), choice) for choice in choices]
            five_choices += in_order
            ten_choices += in_order + in_reverse

        def judge(cosines: np.ndarray) -> Statistic:
            return metrics.average(metrics.first_is_best(cosines.reshape(count, -1)))

        return [
            Task(f"{name}-5", "accuracy", count, five_choices, judge),
            Task(f"{name}-10", "accuracy", count, ten_choices, judge),
        ]


@dataclass(frozen=True)
class Rankings:
    """Rows of a source, two targets, the nearer one (1, 2, or 0 for neither) and a kind of row.

    There is a figure for the whole, and one for each kind if there are several.
    """

    rows: Sequence[tuple[str, str, str, int, str]]

    def tasks(self, name: str) -> list[Task]:
        kinds = sorted({kind for *_, kind in self.rows})
        tasks = []
        if len(kinds) > 1:
            for kind in kinds:
                of_kind = Rankings([row for row in self.rows if row[-1] == kind])
                tasks.append(of_kind._task(f"{name}, {kind}"))
        return [*tasks, self._task(name)]

    def _task(self, name: str) -> Task:
        pairs: list[TextPair] = []
        for source, first, second, _, _ in self.rows:
            pairs += [(source, first), (source, second)]
        answers = np.array([nearer for _, _, _, nearer, _ in self.rows])

        def judge(cosines: np.ndarray) -> Statistic:
            to_first, to_second = cosines.reshape(-1, 2).T
            chosen = np.where(to_first > to_second, 1, 2)
            chosen[abs(to_first - to_second) < RANKING_MARGIN] = 0
            return metrics.average(chosen == answers)

        return Task(name, "accuracy", len(self.rows), pairs, judge)


class Flip(NamedTuple):
    """The same words in two orders, and what each order means."""

    compound: str
    meaning: str
    reverse: str
    reverse_meaning: str


@dataclass(frozen=True)
class Flips:
    """A row is right only if each order is nearer its own meaning. A tie is wrong."""

    COLUMNS: ClassVar = ("compound", "meaning", "reverse_meaning")

    rows: Sequence[Flip]

    def tasks(self, name: str) -> list[Task]:
        pairs: list[TextPair] = []
        for row in self.rows:
            pairs += [(row.compound, row.meaning), (row.compound, row.reverse_meaning)]
            pairs += [(row.reverse, row.reverse_meaning), (row.reverse, row.meaning)]

        def judge(cosines: np.ndarray) -> Statistic:
            order_is_right = metrics.first_is_nearer(cosines.reshape(-1, 2))
            compound_is_right, reverse_is_right = order_is_right.reshape(-1, 2).T
            return metrics.average(compound_is_right & reverse_is_right)

        return [Task(name, FLIPS, len(self.rows), pairs, judge)]


class Idiom(NamedTuple):
    """A compound, what it means, and what its words would mean one by one."""

    compound: str
    synonym: str
    word_by_word: str
    language: str = ""
    is_literal: bool = False

    @property
    def is_scored(self) -> bool:
        """Whether there is something to tell apart. A literal compound means both."""
        return bool(self.synonym and self.word_by_word) and not self.is_literal


@dataclass(frozen=True)
class Idioms:
    """A row is right if the compound is nearer its synonym. A tie is wrong.

    Each language has a figure of its own.
    """

    COLUMNS: ClassVar = ("compound", "synonym", "word_by_word")

    rows: Sequence[Idiom]

    def tasks(self, name: str) -> list[Task]:
        by_language: dict[str, list[Idiom]] = {}
        for row in self.rows:
            if row.is_scored:
                by_language.setdefault(row.language, []).append(row)
        if len(by_language) == 1:
            return [self._task(name, rows) for rows in by_language.values()]
        return [
            self._task(f"{name}, {language or 'no language'}", rows)
            for language, rows in by_language.items()
        ]

    @staticmethod
    def _task(name: str, rows: list[Idiom]) -> Task:
        pairs: list[TextPair] = []
        for row in rows:
            pairs += [(row.compound, row.synonym), (row.compound, row.word_by_word)]

        def judge(cosines: np.ndarray) -> Statistic:
            return metrics.average(metrics.first_is_nearer(cosines.reshape(-1, 2)))

        return Task(name, IDIOMS, len(rows), pairs, judge)


def reversed_words(phrase: str) -> str:
    """The phrase with its words in the opposite order."""
    return " ".join(reversed(phrase.split()))


Dataset = ScoredPairs | LabelledPairs | Choices | Rankings | Flips | Idioms
