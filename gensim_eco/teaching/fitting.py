"""Fitting words' directions and weights, so that phrases' sums point where a teacher does.

It is gradient ascent on the cosine, in NumPy, with a step size of its own for each word.
"""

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
_SHORTEST_SUM = np.float32(1e-3)


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at length 1, as float32. Zeros stay zeros."""
    rows = rows.astype(np.float32, copy=False)
    # `_dots` makes no copy of the table. Its rounding is part of what one seed gives.
    return unit_rows(rows, squared_lengths=_dots(rows, rows))


def bags(phrases: np.ndarray, words: int) -> sparse.csr_array:
    """Padded rows of word ids as a matrix, whose product with a table sums each phrase's rows."""
    is_word = phrases >= 0
    ids = phrases[is_word]
    starts = np.append(0, np.count_nonzero(is_word, axis=1).cumsum())
    return sparse.csr_array((np.ones(len(ids), np.float32), ids, starts), (len(phrases), words))


class Meanings:
    """A unit direction and a weight for each word. A phrase is their weighted sum at length 1."""

    def __init__(self, directions: np.ndarray, weights: np.ndarray) -> None:
        self.directions = directions
        self.weights = weights
        self._curvature = np.zeros(len(weights), np.float32)

    def fit(self, phrases: sparse.csr_array, targets: np.ndarray, seed: int) -> None:
        """Raise the cosine of each of the `bags` with its unit target."""
        if not len(targets):
            return
        random = np.random.default_rng(seed)
        batch_count = len(targets) // BATCH + 1
        for _ in range(EPOCHS):
            for batch in np.array_split(random.permutation(len(targets)), batch_count):
                self.step(phrases[batch], _toward(targets[batch]), 1, WEIGHT_RATE)

    def step(
        self,
        phrases: sparse.csr_array,
        pull: Callable[[np.ndarray], np.ndarray],
        rate: float,
        weight_rate: float,
    ) -> None:
        """Move the words of a batch of phrases.

        Args:
            phrases: as `bags` gives them.
            pull: from the phrases' unit vectors to the gradient for each.
            rate, weight_rate: how far the directions and the weights move.
        """
        # Only the batch's own words take part, under new numbers.
        words, columns = np.unique(phrases.indices, return_inverse=True)
        shape = (phrases.shape[0], len(words))
        bag = sparse.csr_array((phrases.data, columns, phrases.indptr), shape)
        directions = self.directions[words]
        weights = self.weights[words]

        vectors = bag @ (directions * weights[:, np.newaxis])
        inverse_lengths = 1 / np.maximum(np.sqrt(_dots(vectors, vectors)), _SHORTEST_SUM)
        vectors *= inverse_lengths[:, np.newaxis]

        # A phrase has length 1, so only the part of the pull across it can move it.
        pulls = pull(vectors)
        across = pulls - vectors * _dots(vectors, pulls)[:, np.newaxis]
        gradient = (bag.T @ (across * inverse_lengths[:, np.newaxis])) * weights[:, np.newaxis]

        # Dividing by each word's curvature lets common and rare words settle alike.
        batch_curvature = weights**2 * (bag.T @ inverse_lengths**2)
        self._curvature[words] = MEMORY * self._curvature[words] + batch_curvature
        gradient /= (self._curvature[words] + DAMPING)[:, np.newaxis]

        # The part along a word's direction changes its weight, and the rest turns it.
        along = _dots(gradient, directions)
        gradient -= along[:, np.newaxis] * directions
        self.directions[words] = unit(directions + rate * gradient)
        growth = np.exp(np.clip(weight_rate * along, -LARGEST_STEP, LARGEST_STEP))
        self.weights[words] = np.maximum(weights * growth, LEAST_WEIGHT)


def linear_map(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The matrix that best turns rows of `inputs` into rows of `outputs`, by ridge regression."""
    gram = (inputs.T @ inputs).astype(np.float64)
    ridge = 0.01 * np.trace(gram) / len(gram) + 1
    gram += np.eye(len(gram)) * ridge
    return np.linalg.solve(gram, inputs.T @ outputs).astype(np.float32)


def _toward(targets: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The pull of the cosine with fixed targets, which is the same wherever the phrases are."""
    return lambda vectors: targets


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
