import numpy as np

def span_hashes(letters: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray: ...

class CellView:
    def __init__(
        self,
        letters: np.ndarray,
        letter_starts: np.ndarray,
        starts: np.ndarray,
        weights: np.ndarray,
    ) -> None: ...
    def spelling(
        self, others: CellView, cells: np.ndarray, other_cells: np.ndarray
    ) -> np.ndarray: ...
    def covers(
        self, others: CellView, cells: np.ndarray, other_cells: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]: ...

def rows_sharing_keys(
    key_starts: np.ndarray,
    keys: np.ndarray,
    holder_starts: np.ndarray,
    holders: np.ndarray,
    key_weights: np.ndarray,
    row_count: int,
    wanted: int,
    budget: int,
) -> np.ndarray: ...
