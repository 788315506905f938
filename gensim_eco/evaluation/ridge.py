"""Ridge regression on outer products, without ever building them.

Weighting the outer product of `left` and `right` is the bilinear form left·W·right, so conjugate
gradients need two thin matrix products a step, and memory for the vectors alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

_MAX_STEPS = 5000


@dataclass(frozen=True)
class Weights:
    """A fitted regression: left·bilinear·right + extra·linear + intercept."""

    bilinear: np.ndarray
    linear: np.ndarray
    intercept: float

    def predict(self, left: np.ndarray, right: np.ndarray, extra: np.ndarray) -> np.ndarray:
        products = np.einsum("ij,ij->i", left @ self.bilinear, right)
        return products + extra @ self.linear + self.intercept


class BilinearRidge:
    """One training set, to solve for any penalty. The intercept is not penalised.

    Each row has two vectors, some `extra` features and a `gold` score. The solver sees the weights
    as one flat vector: the bilinear matrix, and then the weights of the extra features.
    """

    def __init__(
        self, left: np.ndarray, right: np.ndarray, extra: np.ndarray, *, gold: np.ndarray
    ) -> None:
        # On their principal axes the products are nearly uncorrelated, so the diagonal is a good
        # preconditioner. A rotation leaves the penalty as it is.
        _, self._left_axes = np.linalg.eigh(left.T @ left)
        _, self._right_axes = np.linalg.eigh(right.T @ right)
        self._left = left @ self._left_axes
        self._right = right @ self._right_axes

        # The features are standardised. An infinite scale takes a constant one out.
        self._extra_mean = extra.mean(axis=0)
        self._extra_scale = np.where(np.ptp(extra, axis=0) > 0, extra.std(axis=0), np.inf)
        self._extra = (extra - self._extra_mean) / self._extra_scale

        # The right side of the normal equations, and their matrix's diagonal.
        self._gold_mean = gold.mean()
        self._target = self._transposed(gold - self._gold_mean)
        squares = np.square(self._left).T @ np.square(self._right)
        spread = squares - np.square(self._left.T @ self._right) / len(gold)
        self._diagonal = np.append(spread.clip(0), np.square(self._extra).sum(axis=0))
        self._solution = np.zeros_like(self._target)

    def solve(self, alpha: float, tolerance: float = 1e-5) -> Weights:
        """The weights for this penalty. The search starts from the last solution."""

        def normal_equations(weights: np.ndarray) -> np.ndarray:
            predicted = self._predicted(weights)
            return self._transposed(predicted - predicted.mean()) + alpha * weights

        shape = (len(self._target), len(self._target))
        self._solution, failed = cg(
            LinearOperator(shape, normal_equations, dtype=np.float64),
            self._target,
            self._solution,
            atol=max(tolerance * float(np.linalg.norm(self._target)), 1e-12),
            maxiter=_MAX_STEPS,
            M=LinearOperator(shape, lambda x: x / (self._diagonal + alpha), dtype=np.float64),
        )
        if failed:
            raise ValueError(f"The regression did not converge at alpha={alpha}. Raise alpha.")

        # Back from the rotated and standardised inputs to the caller's.
        bilinear, linear = self._parts(self._solution)
        bilinear = self._left_axes @ bilinear @ self._right_axes.T
        linear = linear / self._extra_scale
        offset = self._predicted(self._solution).mean() + self._extra_mean @ linear
        return Weights(bilinear, linear, self._gold_mean - offset)

    def _parts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width = self._left.shape[1]
        return weights[: width**2].reshape(width, width), weights[width**2 :]

    def _predicted(self, weights: np.ndarray) -> np.ndarray:
        return Weights(*self._parts(weights), 0.0).predict(self._left, self._right, self._extra)

    def _transposed(self, residuals: np.ndarray) -> np.ndarray:
        """The transpose of `_predicted`: from a number for each row to one for each weight."""
        return np.append((self._left.T * residuals) @ self._right, residuals @ self._extra)
