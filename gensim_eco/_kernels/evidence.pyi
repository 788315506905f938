import numpy as np

from .names import NameView

EVIDENCE: int
NEGATION: int

def swap_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray: ...

class Comparer:
    def __init__(
        self, names: NameView, keys: np.ndarray, values: np.ndarray, floor: float
    ) -> None: ...
    def compare(self, queries: NameView, candidates: np.ndarray) -> np.ndarray: ...
