"""Rotating the offsets' tables into one basis for each side, so that their rows can be added."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from ..layout import Layout
from ..tables import row_ranges
from .interrupts import uninterrupted

FREQUENT_WORDS = 5000  # rarer words' rows are mostly noise


def align(
    layout: Layout, inputs: np.ndarray, outputs: Sequence[np.ndarray], counts: np.ndarray
) -> None:
    """Rotate each offset onto its inner neighbour, in place.

    The output tables turn with the inputs, so no prediction changes.
    """
    frequent = np.argsort(-counts, kind="stable")[:FREQUENT_WORDS]
    # More BLAS threads would add in another order, and give other bytes.
    with threadpool_limits(1, "blas"):
        for side in (-1, 1):
            for distance in range(2, layout.window + 1):
                outer = layout.columns(side * distance)
                inner = layout.columns(side * (distance - 1))
                rotation = _best_rotation(inputs[frequent, outer], inputs[frequent, inner])
                _rotate([inputs, *outputs], outer, rotation)


def _best_rotation(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The rotation that brings the rows nearest to their targets (orthogonal Procrustes)."""
    left, _, right = np.linalg.svd(rows.T.astype(np.float64) @ targets)
    return (left @ right).astype(np.float32)


def _rotate(tables: Sequence[np.ndarray], columns: slice, rotation: np.ndarray) -> None:
    with uninterrupted():
        for table in tables:
            for rows in row_ranges(len(table)):
                table[rows, columns] = table[rows, columns] @ rotation
