"""Numbering the different phrases or words of a batch."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np


class PhraseRows:
    """Gives each different phrase or word a row, so that it is encoded only once."""

    def __init__(self) -> None:
        self._row_of: dict[Any, int] = {}

    def add(self, items: Iterable[Hashable]) -> np.ndarray:
        """The row of each item. New ones get the next rows."""
        row_of = self._row_of
        return np.array([row_of.setdefault(item, len(row_of)) for item in items], np.int32)

    def __iter__(self) -> Iterator[Any]:
        """The different items, in the order of their rows."""
        return iter(self._row_of)

    def __len__(self) -> int:
        return len(self._row_of)
