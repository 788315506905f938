"""Fitting the words' directions and weights, so that their sums point where the teacher does."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..lengths import unit_rows

EPOCHS = 3
BATCH = 2048
DAMPING = 3  # a word in fewer phrases than this stays near the teacher's vector of it alone
MEMORY = 0.9  # of a word's curvature, from one of its batches to the next
WEIGHT_RATE = 3
LARGEST_STEP = 0.2  # of a weight's logarithm
LEAST_WEIGHT = 0.02


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at length 1, as float32. Zeros stay zeros."""
    rows = rows.astype(np.float32, copy=False)
    # `_dots` makes no copy of the table. Its rounding is part of what one seed gives.
    return unit_rows(rows, squared_lengths=_dots(rows, rows))


def bags(phrases: np.ndarray, words: int) -> sparse.csr_array:
    """Padded rows of word ids as a matrix, which sums the words' rows."""
    ids = phrases[phrases >= 0]
    starts = np.append(0, np.count_nonzero(phrases >= 0, axis=1).cumsum())
    return sparse.csr_array((np.ones(len(ids), np.float32), ids, starts), (len(phrases), words))


class Meanings:
    """A unit direction and a weight for each word. A phrase is their weighted sum at length 1."""

    def __init__(self, directions: np.ndarray, weights: np.ndarray) -> None:
        self.directions, self.weights = directions, weights
        self._curvature = np.zeros(len(weights), np.float32)

    def fit(self, phrases: sparse.csr_array, targets: np.ndarray, seed: int) -> None:
        """Raise the cosine of each phrase with its unit target."""
        random = np.random.default_rng(seed)
        for _ in range(EPOCHS if len(targets) else 0):
            for batch in np.array_split(
                random.permutation(len(targets)), len(targets) // BATCH + 1
            ):
                self.step(phrases[batch], lambda _: targets[batch], 1, WEIGHT_RATE)  # noqa: B023

    def step(
        self,
        phrases: sparse.csr_array,
        pull: Callable[[np.ndarray], np.ndarray],
        rate: float,
        weight_rate: float,
    ) -> None:
        """Move the phrases' words. `pull` gives each phrase's gradient from the phrases' vectors.

        Each word's step is divided by its own curvature, so common and rare words settle alike.
        """
        words, columns = np.unique(phrases.indices, return_inverse=True)
        bag = sparse.csr_array(
            (phrases.data, columns, phrases.indptr), (phrases.shape[0], len(words))
        )
        directions, weights = self.directions[words], self.weights[words]
        sums = bag @ (directions * weights[:, np.newaxis])
        inverse = 1 / np.maximum(np.sqrt(_dots(sums, sums)), np.float32(1e-3))
        sums *= inverse[:, np.newaxis]
        wanted = pull(sums)
        across = wanted - sums * _dots(sums, wanted)[:, np.newaxis]
        gradient = (bag.T @ (across * inverse[:, np.newaxis])) * weights[:, np.newaxis]
        self._curvature[words] = MEMORY * self._curvature[words] + weights**2 * (bag.T @ inverse**2)
        gradient /= (self._curvature[words] + DAMPING)[:, np.newaxis]
        along = _dots(gradient, directions)
        gradient -= along[:, np.newaxis] * directions
        self.directions[words] = unit(directions + rate * gradient)
        growth = np.exp(np.clip(weight_rate * along, -LARGEST_STEP, LARGEST_STEP))
        self.weights[words] = np.maximum(weights * growth, LEAST_WEIGHT)


def linear_map(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The matrix that best turns the one into the other, by ridge regression."""
    gram = (inputs.T @ inputs).astype(np.float64)
    gram += np.eye(len(gram)) * (0.01 * np.trace(gram) / len(gram) + 1)
    return np.linalg.solve(gram, inputs.T @ outputs).astype(np.float32)


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)
