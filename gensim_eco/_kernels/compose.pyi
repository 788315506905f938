from typing import Any

import numpy as np

from ..composition import Recipe
from ..layout import Layout
from ..text_rules import Matcher

def gram_hashes(words: list[Any]) -> tuple[np.ndarray, np.ndarray]: ...

class Rows:
    def __init__(self, values: np.ndarray, scales: np.ndarray | None = None) -> None: ...

class Grams:
    def __init__(self, hashes: np.ndarray, rows: Rows) -> None: ...
    def vectors(self, words: list[Any]) -> np.ndarray: ...

class Composer:
    def __init__(
        self, words: Rows, grams: Grams | None, layout: Layout, matcher: Matcher
    ) -> None: ...
    def encode(self, phrases: list[Any], recipe: Recipe) -> np.ndarray: ...
