"""Judging pairs by the distance between their vectors."""

import numpy as np

from gensim_eco.evaluation.metrics import area_under_curve, best_threshold

from .layers.losses import unit_rows


def distances(left: np.ndarray, right: np.ndarray, loss: str) -> np.ndarray:
    """The distance that the loss trains: Euclidean, or 1 - cosine. Infinite without a vector."""
    if loss == "contrastive":
        result = np.linalg.norm(left - right, axis=1)
    else:
        result = 1 - np.einsum("ij,ij->i", unit_rows(left)[0], unit_rows(right)[0])
    return np.where(left.any(axis=1) & right.any(axis=1), np.maximum(result, 0), np.inf)


def choose_threshold(distance: np.ndarray, similar: np.ndarray) -> float:
    """The distance below which calling a pair similar is right most often."""
    finite = np.isfinite(distance)
    if not finite.any():
        return 0.0
    cut = -best_threshold(-distance[finite].astype(float), similar[finite])
    return float(np.clip(cut, 0, distance[finite].max() + 1))


def scores(distance: np.ndarray, similar: np.ndarray, threshold: float) -> dict[str, float]:
    """The accuracy at the threshold, and the area under the ROC curve, which needs none."""
    return {
        "accuracy": float(((distance < threshold) == similar).mean()),
        "auc": area_under_curve(-distance, similar)(np.ones(len(similar))),
    }
