from enum import IntEnum

import numpy as np

ROW_MASK: int
MOST_KEYS_FOR_A_SPELLING: int

class Use(IntEnum):
    WORD = 1
    FIRST_PART = 2
    LAST_PART = 3

def entries_of(rows_by_spelling: dict[str, list[int]], use: Use) -> np.ndarray: ...

class StandInFinder:
    def __init__(self, entries: np.ndarray, word_count: int) -> None: ...
