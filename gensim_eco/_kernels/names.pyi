import numpy as np

def word_grams(
    letters: np.ndarray, starts: np.ndarray, buckets: int
) -> tuple[np.ndarray, np.ndarray]: ...
def keep_best(
    products: np.ndarray,
    scales: np.ndarray,
    names: np.ndarray,
    queries: np.ndarray,
    best_scores: np.ndarray,
    best_names: np.ndarray,
) -> None: ...

class NameView:
    def __init__(
        self, names: object, gram_weights: np.ndarray, weights: np.ndarray, traits: np.ndarray
    ) -> None: ...
    def nearest(
        self, queries: NameView, starts: np.ndarray, holders: np.ndarray, wanted: int, budget: int
    ) -> np.ndarray: ...
