"""From evidence to odds, by two small networks. benchmarks/fit_matcher.py makes their weights."""

import functools
from pathlib import Path

import numpy as np

from ..store.storage import read_store

KIND = "matcher-weights"
FOLDER = Path(__file__).parent.parent / "models" / "matcher"
LAYERS = 3


@functools.cache
def _tables() -> dict[str, np.ndarray]:
    return read_store(FOLDER, KIND).tables


def swaps() -> tuple[np.ndarray, np.ndarray]:
    """The lexicon of words that can or can't stand for each other."""
    return _tables()["swap_keys"], _tables()["swap_values"]


def odds(network: str, found: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The odds of each candidate, or 0 where there is none.

    "match" gives those of being the query's entry, against its having none. "group" gives those
    of two names of one list being duplicates.
    """
    # Float32 sums would differ from batch to batch, and so break ties at random.
    values = evidence[found >= 0].astype(np.float64)
    for layer in range(LAYERS):
        values = np.maximum(values, 0, out=values) if layer else values
        values = values @ _tables()[f"{network}.{layer}.weight"].astype(np.float64)
        values += _tables()[f"{network}.{layer}.bias"]
    result = np.zeros(found.shape)
    result[found >= 0] = np.exp(np.clip(values[:, 0], -50, 50).round(5))
    return result
