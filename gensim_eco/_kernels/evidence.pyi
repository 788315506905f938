import numpy as np

from .names import NameView
from .pairing import Pairer

def feature_names() -> list[str]: ...
def compare(
    pairer: Pairer, queries: NameView, rows: np.ndarray, names: np.ndarray
) -> np.ndarray: ...
