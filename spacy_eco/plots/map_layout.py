"""Where the points and the labels of a map go."""

import numpy as np
from scipy.spatial.distance import cdist

_STEPS = 300
_GAPS = (8, 12, 18, 28, 42, 60, 85, 120, 170)
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_DOT_SIZE = 12
_LABEL_PADDING = 4


def flatten(vectors: np.ndarray) -> np.ndarray:
    """Points in the plane whose distances best match those between the vectors.

    This is multidimensional scaling by SMACOF. Principal components, where it starts, would
    leave each group of neighbours in one heap.
    """
    vectors = vectors.astype(np.float64)
    wanted = cdist(vectors, vectors)
    places = np.random.default_rng(0).normal(scale=1e-3, size=(len(vectors), 2))
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    components = (left * strengths)[:, :2]
    places[:, : components.shape[1]] += components
    for _ in range(_STEPS):
        pull = wanted / np.maximum(cdist(places, places), 1e-9)
        np.fill_diagonal(pull, 0)
        places = (pull.sum(axis=1, keepdims=True) * places - pull @ places) / len(places)
    # The long direction lies across the page.
    return places @ np.linalg.svd(places)[2].T


def place_labels(dots: np.ndarray, sizes: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """For each label in turn, the centre nearest its dot where it covers least, in pixels."""
    taken_low, taken_high = dots - _DOT_SIZE / 2, dots + _DOT_SIZE / 2
    centres = []
    for dot, half in zip(dots, (sizes + _LABEL_PADDING) / 2, strict=True):
        options = np.vstack([dot + _DIRECTIONS * (half + gap) for gap in _GAPS])
        low, high = options - half, options + half
        shared = np.minimum(high[:, None], taken_high) - np.maximum(low[:, None], taken_low)
        covered = np.maximum(shared, 0).prod(axis=2).sum(axis=1)
        outside = (np.maximum(frame[0] - low, 0) + np.maximum(high - frame[1], 0)).sum(axis=1)
        best = np.argmin(covered + 1000 * outside)
        centres.append(options[best])
        taken_low = np.vstack([taken_low, low[best]])
        taken_high = np.vstack([taken_high, high[best]])
    return np.array(centres)
