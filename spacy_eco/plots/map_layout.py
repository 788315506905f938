"""Where the points and the labels of a map go."""

import numpy as np
from scipy.spatial.distance import cdist

_STEPS = 300

# A label is tried at each of these distances from its dot, in each direction. Sizes are in pixels.
_GAPS = (8, 12, 18, 28, 42, 60, 85, 120, 170)
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_DOT_SIZE = 12
_LABEL_PADDING = 4
_COST_OF_OVERHANG = 1000  # for each pixel beyond the frame, in pixels of covered area


def flatten(vectors: np.ndarray) -> np.ndarray:
    """Points in the plane whose distances best match those between the vectors.

    This is multidimensional scaling by SMACOF. Principal components, where it starts, would
    leave each group of neighbours in one heap.
    """
    vectors = vectors.astype(np.float64)
    wanted_distances = cdist(vectors, vectors)

    # A little noise parts the points that the first two components put in one place.
    places = np.random.default_rng(0).normal(scale=1e-3, size=(len(vectors), 2))
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    components = (left * strengths)[:, :2]
    places[:, : components.shape[1]] += components

    # Each step moves a point to the mean of the places where the others would have it.
    for _ in range(_STEPS):
        stretch = wanted_distances / np.maximum(cdist(places, places), 1e-9)
        np.fill_diagonal(stretch, 0)
        places = (stretch.sum(axis=1, keepdims=True) * places - stretch @ places) / len(places)

    # Turn the map so that its long direction lies across the page.
    _, _, directions = np.linalg.svd(places)
    return places @ directions.T


def place_labels(dots: np.ndarray, sizes: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """For each label in turn, the centre nearest its dot where it covers least, in pixels.

    A box is given by its low and its high corner, as `frame` is.
    """
    frame_low, frame_high = frame
    taken_low = dots - _DOT_SIZE / 2
    taken_high = dots + _DOT_SIZE / 2
    half_sizes = (sizes + _LABEL_PADDING) / 2

    centres = []
    for dot, half_size in zip(dots, half_sizes, strict=True):
        # Nearer options come first, and so win a tie.
        options = np.vstack([dot + _DIRECTIONS * (half_size + gap) for gap in _GAPS])
        low = options - half_size
        high = options + half_size

        # The width and height that each option shares with each box that is taken.
        shared = np.minimum(high[:, None], taken_high) - np.maximum(low[:, None], taken_low)
        covered_area = np.maximum(shared, 0).prod(axis=2).sum(axis=1)
        overhang = np.maximum(frame_low - low, 0) + np.maximum(high - frame_high, 0)
        best = np.argmin(covered_area + _COST_OF_OVERHANG * overhang.sum(axis=1))

        centres.append(options[best])
        taken_low = np.vstack([taken_low, low[best]])
        taken_high = np.vstack([taken_high, high[best]])
    return np.array(centres)
