"""A supervised paraphrase scorer: section 5.3 of the ECO paper."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..encoder import Adapter, Encoder
from . import encoders, metrics
from .ridge import BilinearRidge, Weights
from .scoring import RESAMPLES, Score, bootstrap, check_resamples
from .tasks import TextPair

Features = Sequence[Mapping[str, float]]

MIN_PAIRS = 10
MAX_WIDTH = 2048
_PENALTIES = [1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01]
_TUNING_FOLDS = 5


class ParaphraseScorer:
    """Ridge regression on the outer product of two phrases' unit vectors, and any other features.

    Args:
        encoder: gives the phrases' vectors, at most 2,048 wide.
        composition: one of the encoder's, in place of its default.
        alpha: the ridge penalty. By default it is chosen on a fifth of the training pairs, and
            `fitted_alpha` tells which it was.

    >>> from gensim_eco import load_vectors
    >>> pairs = [("car", "automobile"), ("car", "soup"), ("sea", "ocean"), ("sea", "tax")] * 3
    >>> scorer = ParaphraseScorer(load_vectors("en"), alpha=0.01).fit(pairs, [5, 1, 5, 1] * 3)
    >>> scorer.predict([("sea", "ocean"), ("car", "soup")]).round().tolist()
    [5.0, 1.0]
    """

    composition: str | None = None  # pickles of format 1 lack it

    def __init__(
        self, encoder: Encoder, *, composition: str | None = None, alpha: float | None = None
    ) -> None:
        if alpha is not None and not 0 < alpha < np.inf:
            raise ValueError(f"alpha is {alpha}. Give a positive number, or None to have it tuned.")
        Adapter(encoder, composition)  # refuses a wrong one now
        self.encoder, self.composition = encoder, composition
        self.alpha = alpha
        self.fitted_alpha: float | None = None
        self._weights: Weights | None = None
        self._feature_names: list[str] = []

    def fit(
        self, pairs: Iterable[TextPair], scores: Iterable[float], features: Features | None = None
    ) -> ParaphraseScorer:
        """Learn to predict `scores`, one number for each of 10 or more `pairs` of strings.

        `features` holds a mapping of names to numbers for each pair, such as PPDB's. They are
        standardised, and one that a pair lacks is 0. Returns the scorer itself.
        """
        pairs = _checked_pairs(pairs)
        gold = _checked_scores(scores, len(pairs))
        names = _feature_names(features)
        inputs = self._inputs(pairs, features, names)
        self.fitted_alpha, self._weights = self._solve(inputs, gold, _groups(pairs))
        self._feature_names = names
        return self

    def predict(self, pairs: Iterable[TextPair], features: Features | None = None) -> np.ndarray:
        """A score for each pair, on the training scores' scale. Give `features` if `fit` had."""
        if self._weights is None:
            raise ValueError("This scorer has not been trained. Call fit(pairs, scores) first.")
        pairs = _checked_pairs(pairs)
        if not pairs:
            return np.zeros(0)
        if (features is None) if self._feature_names else _feature_names(features):
            raise ValueError("Give `features` to both fit and predict, or to neither.")
        return self._weights.predict(*self._inputs(pairs, features, self._feature_names))

    def cross_validate(
        self,
        pairs: Iterable[TextPair],
        scores: Iterable[float],
        features: Features | None = None,
        *,
        folds: int = 5,
        resamples: int = RESAMPLES,
    ) -> Score:
        """Spearman's correlation on each fold, trained on the others, averaged over the folds.

        Copies of a pair, in either order, stay in one fold. The scorer itself is left as it was.
        The first three arguments are those of `fit`. `resamples=0` skips the interval.
        """
        check_resamples(resamples)
        if folds < 2:
            raise ValueError(f"Cross-validation needs at least 2 folds, not {folds}.")
        pairs = _checked_pairs(pairs)
        groups = _groups(pairs)
        gold = _checked_scores(scores, len(pairs))
        if groups.max() + 1 < MIN_PAIRS * folds:
            raise ValueError(f"{folds} folds need at least {MIN_PAIRS * folds} different pairs.")
        inputs = self._inputs(pairs, features, _feature_names(features))
        parts = []
        for fold in range(folds):
            held = groups % folds == fold
            _, weights = self._solve(_rows(inputs, ~held), gold[~held], groups[~held] // folds)
            predicted = weights.predict(*_rows(inputs, held)).round(9)
            parts.append((held, metrics.spearman(predicted, gold[held])))

        def statistic(counts: np.ndarray) -> float:
            drawn = [rho(counts[held]) for held, rho in parts if counts[held].any()]
            return float(np.mean(drawn))

        return bootstrap(statistic, len(pairs), resamples)

    def _inputs(
        self, pairs: list[TextPair], features: Features | None, names: list[str]
    ) -> list[np.ndarray]:
        if features is not None and len(features) != len(pairs):
            raise ValueError(f"There are {len(pairs)} pairs but features for {len(features)}.")
        table = [[row.get(name, 0.0) for name in names] for row in features or [{}] * len(pairs)]
        extra = np.array(table, dtype=np.float64)
        if not np.isfinite(extra).all():
            raise ValueError("A feature is NaN or infinite. Leave it out of that pair's mapping.")
        encoder = Adapter(self.encoder, self.composition)
        width = encoder.encode(pairs[0][:1]).shape[1]
        if width > MAX_WIDTH:
            raise ValueError(
                f"Vectors {width} wide make {width**2:,} features. The limit is {MAX_WIDTH} wide."
            )
        return [*encoders.pair_vectors(encoder, pairs), extra]

    def _solve(
        self, inputs: list[np.ndarray], gold: np.ndarray, groups: np.ndarray
    ) -> tuple[float, Weights]:
        alpha = self.alpha or _tuned_alpha(inputs, gold, groups % _TUNING_FOLDS == 0)
        return alpha, BilinearRidge(*inputs, gold=gold).solve(alpha)


def _tuned_alpha(inputs: list[np.ndarray], gold: np.ndarray, held: np.ndarray) -> float:
    """Lower the penalty until the error on the held rows rises: small ones are slow to solve."""
    if held.all():
        raise ValueError("The pairs are all the same. Give different ones.")
    ridge = BilinearRidge(*_rows(inputs, ~held), gold=gold[~held])
    best, least = _PENALTIES[0], np.inf
    for alpha in _PENALTIES:
        predicted = ridge.solve(alpha, tolerance=1e-3).predict(*_rows(inputs, held))
        error = np.square(predicted - gold[held]).sum()
        if error < least:
            best, least = alpha, error
        elif error > 1.01 * least:
            break
    return best


def _rows(inputs: list[np.ndarray], chosen: np.ndarray) -> list[np.ndarray]:
    return [matrix[chosen] for matrix in inputs]


def _groups(pairs: list[TextPair]) -> np.ndarray:
    """A shuffled number for each pair, the same for its copies."""
    number_of: dict[frozenset[str], int] = {}
    numbers = [number_of.setdefault(frozenset(pair), len(number_of)) for pair in pairs]
    return np.random.default_rng(0).permutation(len(number_of))[numbers]


def _feature_names(features: Features | None) -> list[str]:
    if features is None:
        return []
    if not all(isinstance(row, Mapping) for row in features):
        raise TypeError('Give each pair\'s features as a mapping, such as {"PPDB2.0Score": 3.2}.')
    return sorted({name for row in features for name in row})


def _checked_pairs(pairs: Iterable[TextPair]) -> list[TextPair]:
    pairs = list(pairs)
    for pair in pairs:
        if isinstance(pair, str) or len(pair) != 2 or not all(isinstance(p, str) for p in pair):
            raise TypeError(f"{pair!r} is not a pair. Give a list of (phrase, phrase) strings.")
    return pairs


def _checked_scores(scores: Iterable[float], pairs: int) -> np.ndarray:
    gold = np.array(list(scores), dtype=np.float64)
    if gold.shape != (pairs,) or not np.isfinite(gold).all():
        raise ValueError(f"Give one finite score for each of the {pairs} pairs.")
    if pairs < MIN_PAIRS:
        raise ValueError(f"There are {pairs} pairs, and the scorer needs at least {MIN_PAIRS}.")
    return gold
