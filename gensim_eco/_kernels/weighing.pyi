import numpy as np

from .tokenizer import Vocabulary

def rarities(counts: np.ndarray) -> np.ndarray: ...

class Weigher:
    def __init__(self, vocabulary: Vocabulary, counts: np.ndarray, taught: np.ndarray) -> None: ...
    def set_grammar(
        self,
        table: np.ndarray,
        roles: np.ndarray,
        role_gains: np.ndarray,
        reach: float,
        spells_codes: bool,
    ) -> None: ...
