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
        self.encoder = encoder
        self.composition = composition
        self.alpha = alpha
        self.fitted_alpha: float | None = None
        self._weights: Weights | None = None
        self._feature_names: list[str] = []

    def fit(
        self, pairs: Iterable[TextPair], scores: Iterable[float], features: Features | None = None
    ) -> ParaphraseScorer:
        """Learn to predict your scores.

        Args:
            pairs: 10 or more pairs of strings.
            scores: a number for each pair.
            features: for each pair a mapping of names to numbers, such as PPDB's. They are
                standardised, and one that a pair lacks is 0.

        Returns:
            The scorer itself.

        >>> from gensim_eco import load_vectors
        >>> pairs = [("car", "automobile"), ("car", "soup"), ("sea", "ocean"), ("sea", "tax")] * 3
        >>> scorer = ParaphraseScorer(load_vectors("en"), alpha=1.0)
        >>> scorer.fit(pairs, [5, 1, 5, 1] * 3).fitted_alpha
        1.0
        """
        pairs = _checked_pairs(pairs)
        gold = _checked_scores(scores, len(pairs))
        names = _feature_names(features)
        inputs = self._inputs(pairs, features, names)
        self.fitted_alpha, self._weights = self._solve(inputs, gold, _groups(pairs))
        self._feature_names = names
        return self

    def predict(self, pairs: Iterable[TextPair], features: Features | None = None) -> np.ndarray:
        """Score pairs.

        Args:
            pairs: pairs of strings.
            features: as for `fit`. Give them if `fit` had them.

        Returns:
            A score for each pair, on the scale of the training scores.

        >>> from gensim_eco import load_vectors
        >>> pairs = [("car", "automobile"), ("car", "soup"), ("sea", "ocean"), ("sea", "tax")] * 3
        >>> scorer = ParaphraseScorer(load_vectors("en"), alpha=0.01).fit(pairs, [5, 1, 5, 1] * 3)
        >>> scorer.predict([("sea", "ocean")]).round().tolist()
        [5.0]
        """
        if self._weights is None:
            raise ValueError("This scorer has not been trained. Call fit(pairs, scores) first.")
        pairs = _checked_pairs(pairs)
        if not pairs:
            return np.zeros(0)
        lacks_features = self._feature_names and features is None
        has_new_features = not self._feature_names and _feature_names(features)
        if lacks_features or has_new_features:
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
        """Tell how well the scorer does on pairs that it has not seen. It is left as it was.

        Args:
            pairs, scores, features: as for `fit`.
            folds: how many parts to test on in turn. Copies of a pair, in either order, stay in
                one fold.
            resamples: for the bootstrap interval; 0 skips it.

        Returns:
            Spearman's correlation on each fold, trained on the others, averaged over the folds.

        >>> from gensim_eco import load_vectors
        >>> pairs = [(f"{number} cars", other) for number in range(10) for other in ("van", "tax")]
        >>> scorer = ParaphraseScorer(load_vectors("en"), alpha=0.1)
        >>> scorer.cross_validate(pairs, [5, 1] * 10, folds=2, resamples=0).value > 0
        True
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
        correlations = []  # each fold's rows, and its statistic
        for fold in range(folds):
            held = groups % folds == fold
            _, weights = self._solve(_rows(inputs, ~held), gold[~held], groups[~held] // folds)
            predicted = weights.predict(*_rows(inputs, held)).round(9)
            correlations.append((held, metrics.spearman(predicted, gold[held])))

        def statistic(counts: np.ndarray) -> float:
            by_fold = []
            for held, correlation in correlations:
                if counts[held].any():  # a resample may miss a fold
                    by_fold.append(correlation(counts[held]))
            return float(np.mean(by_fold))

        return bootstrap(statistic, len(pairs), resamples)

    def _inputs(
        self, pairs: list[TextPair], features: Features | None, names: list[str]
    ) -> list[np.ndarray]:
        """The first phrases' vectors, the second phrases', and a column for each named feature."""
        if features is not None and len(features) != len(pairs):
            raise ValueError(f"There are {len(pairs)} pairs but features for {len(features)}.")
        extra = np.zeros((len(pairs), len(names)))
        for row, of_pair in enumerate(features or ()):
            extra[row] = [of_pair.get(name, 0.0) for name in names]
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
        """The penalty, which is tuned unless it was given, and the weights for it."""
        alpha = self.alpha or _tuned_alpha(inputs, gold, groups % _TUNING_FOLDS == 0)
        return alpha, BilinearRidge(*inputs, gold=gold).solve(alpha)


def _tuned_alpha(inputs: list[np.ndarray], gold: np.ndarray, held: np.ndarray) -> float:
    """Lower the penalty until the error on the held rows rises: small ones are slow to solve."""
    if held.all():
        raise ValueError("The pairs are all the same. Give different ones.")
    ridge = BilinearRidge(*_rows(inputs, ~held), gold=gold[~held])
    best_alpha = _PENALTIES[0]
    least_error = np.inf
    for alpha in _PENALTIES:
        predicted = ridge.solve(alpha, tolerance=1e-3).predict(*_rows(inputs, held))
        error = np.square(predicted - gold[held]).sum()
        if error < least_error:
            best_alpha = alpha
            least_error = error
        elif error > 1.01 * least_error:
            break
    return best_alpha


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
        has_two = not isinstance(pair, str) and len(pair) == 2
        if not has_two or not all(isinstance(phrase, str) for phrase in pair):
            raise TypeError(f"{pair!r} is not a pair. Give a list of (phrase, phrase) strings.")
    return pairs


def _checked_scores(scores: Iterable[float], pairs: int) -> np.ndarray:
    gold = np.array(list(scores), dtype=np.float64)
    if gold.shape != (pairs,) or not np.isfinite(gold).all():
        raise ValueError(f"Give one finite score for each of the {pairs} pairs.")
    if pairs < MIN_PAIRS:
        raise ValueError(f"There are {pairs} pairs, and the scorer needs at least {MIN_PAIRS}.")
    return gold
