from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

class Scanner:
    def __init__(self, in_sentence: bool = False) -> None: ...
    def words(self) -> list[str]: ...
    def counts(self) -> np.ndarray: ...
    def scan(self, data: bytes) -> np.ndarray: ...

def look_up(
    sentences: Iterator[Any],
    key_to_index: dict[Any, int],
    as_list: Callable[[Any], list[Any]],
    wanted: int,
) -> tuple[np.ndarray, int]: ...
