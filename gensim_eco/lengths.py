"""Scaling vectors to length 1, so that their dot products are cosines."""

import numpy as np


def unit_rows(rows: np.ndarray, squared_lengths: np.ndarray | None = None) -> np.ndarray:
    """A copy of a matrix with each row at length 1, or of one vector. Zeros stay zeros.

    A caller that adds up each row's squares in its own way gives them as `squared_lengths`.
    """
    if squared_lengths is None:
        squared_lengths = np.square(rows).sum(axis=-1)
    lengths = np.sqrt(squared_lengths)[..., np.newaxis]
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 0)
