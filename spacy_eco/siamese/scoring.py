"""Judging pairs by the distance between their vectors."""

import numpy as np

from gensim_eco.evaluation.metrics import area_under_curve, best_threshold

from .layers.losses import normalize


def distances(left: np.ndarray, right: np.ndarray, loss: str) -> np.ndarray:
    """The distance that the loss trains: Euclidean, or 1 - cosine. Infinite without a vector."""
    if loss == "contrastive":
        distance = np.linalg.norm(left - right, axis=1)
    else:
        unit_left, _ = normalize(left)
        unit_right, _ = normalize(right)
        distance = 1 - np.einsum("ij,ij->i", unit_left, unit_right)
    distance = np.maximum(distance, 0)  # rounding can put a cosine above 1
    both_have_vectors = left.any(axis=1) & right.any(axis=1)
    return np.where(both_have_vectors, distance, np.inf)


def choose_threshold(distance: np.ndarray, similar: np.ndarray) -> float:
    """The distance below which calling a pair similar is right most often."""
    finite = np.isfinite(distance)
    if not finite.any():
        return 0.0
    # `best_threshold` takes scores, which are higher for more similar pairs.
    threshold = -best_threshold(-distance[finite].astype(float), similar[finite])
    # It is infinite if one answer for all pairs is best, and a manifest can't hold that.
    return float(np.clip(threshold, 0, distance[finite].max() + 1))


def scores(distance: np.ndarray, similar: np.ndarray, threshold: float) -> dict[str, float]:
    """The accuracy at the threshold, and the area under the ROC curve, which needs none."""
    is_right = (distance < threshold) == similar
    weighted_area = area_under_curve(-distance, similar)
    return {
        "accuracy": float(is_right.mean()),
        "auc": weighted_area(np.ones(len(similar))),
    }
