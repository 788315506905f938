from collections.abc import Callable, Iterable
from enum import IntEnum

import numpy as np

class Kind(IntEnum):
    WORD = 0
    END = 1
    PUNCTUATION = 2
    BLANK = 3

def longest_stretch(data: bytes) -> int: ...

class Cutter:
    def __init__(self, joints: np.ndarray, named: Iterable[str] | None) -> None: ...
    def cut(self, data: bytes, learn: Callable[[bytes], bytes]) -> tuple[bytes, bytes]: ...
