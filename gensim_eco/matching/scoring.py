"""From evidence to odds, by two small networks. benchmarks/fit_matcher.py makes their weights."""

import functools
from pathlib import Path

import numpy as np

from ..store.storage import read_store
from .search import ListEvidence

KIND = "matcher-weights"
FOLDER = Path(__file__).parent.parent / "models" / "matcher"
LAYERS = 3

_DUPLICATE_ODDS_FACTOR = 2  # on dev lists, doubling the odds gains far more than it costs
_LONG_LIST = 200  # names; a shorter one can't tell its kind, so its pairs count more as matches


@functools.cache
def _tables() -> dict[str, np.ndarray]:
    return read_store(FOLDER, KIND).tables


def swaps() -> tuple[np.ndarray, np.ndarray]:
    """The lexicon of words that can or can't stand for each other, as `Comparer` takes it."""
    return _tables()["swap_keys"], _tables()["swap_values"]


def match_odds(candidates: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The odds of each candidate being its query's entry, against the query having none."""
    return _odds("match", candidates, evidence)


def duplicate_odds(evidence: ListEvidence, list_size: int) -> np.ndarray:
    """The odds of each candidate being a duplicate of a name from the same list."""
    odds = _DUPLICATE_ODDS_FACTOR * _odds("group", evidence.candidates, evidence.joined())
    if list_size >= _LONG_LIST:
        return odds
    trust = list_size / _LONG_LIST
    return odds**trust * match_odds(evidence.candidates, evidence.of_the_pair) ** (1 - trust)


def _odds(network: str, candidates: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """A network's odds for each candidate, and 0 for the padding."""
    is_candidate = candidates >= 0
    # Float32 sums would differ from batch to batch, and so break ties at random.
    values = evidence[is_candidate].astype(np.float64)
    for layer in range(LAYERS):
        if layer > 0:
            np.maximum(values, 0, out=values)  # ReLU
        values = values @ _tables()[f"{network}.{layer}.weight"].astype(np.float64)
        values += _tables()[f"{network}.{layer}.bias"]
    log_odds = np.clip(values[:, 0], -50, 50).round(5)
    odds = np.zeros(candidates.shape)
    odds[is_candidate] = np.exp(log_odds)
    return odds
