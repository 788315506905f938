"""Scaling vectors to length 1, so that their dot products are cosines."""

import numpy as np


def unit_rows(
    rows: np.ndarray, squared_lengths: np.ndarray | None = None, in_place: bool = False
) -> np.ndarray:
    """A matrix with each row at length 1, or one such vector. Zeros stay zeros.

    A caller that adds up each row's squares in its own way gives them as `squared_lengths`.
    The result is a copy, unless `in_place` is set.
    """
    if squared_lengths is None:
        squared_lengths = np.square(rows).sum(axis=-1)
    lengths = np.sqrt(squared_lengths)[..., np.newaxis]
    scaled = rows if in_place else np.zeros_like(rows)
    return np.divide(rows, lengths, out=scaled, where=lengths > 0)
