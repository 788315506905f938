from typing import Any

import numpy as np

from .tokenizer import Vocabulary
from .words import Grams, TableView

def rarities(counts: np.ndarray) -> np.ndarray: ...

class Composer:
    def __init__(
        self,
        words: TableView,
        grams: Grams | None,
        layout: object,
        vocabulary: Vocabulary,
        counts: np.ndarray,
        taught: np.ndarray,
    ) -> None: ...
    def encode(self, phrases: list[Any], composition: object) -> np.ndarray: ...
