from typing import Any

import numpy as np

from .stand_ins import StandInFinder
from .terms import TermFinder
from .tokenizer import Vocabulary
from .weighing import Weigher
from .words import Grams, TableView

class Composer:
    def __init__(
        self,
        words: TableView,
        grams: Grams | None,
        stand_ins: StandInFinder | None,
        terms: TermFinder | None,
        weigher: Weigher,
        vocabulary: Vocabulary,
        layout: object,
    ) -> None: ...
    def empty_result(self, count: int, composition: object) -> np.ndarray: ...
    def encode(self, phrases: list[Any], composition: object) -> np.ndarray: ...
    def encode_into(self, result: np.ndarray, phrases: list[Any], composition: object) -> None: ...
    def find_stand_ins(self, phrase: Any) -> list[list[int]]: ...
    def find_terms(self, phrase: Any) -> list[tuple[int, int, int]]: ...
