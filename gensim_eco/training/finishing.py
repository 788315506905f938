"""From trained input rows to the word vectors that users see, and back.

The step centres the rows, balances the ordered part against the topic part, and blends each word
with what its spelling suggests. It can be undone, so training goes on without a second table.
"""

from dataclasses import dataclass

import numpy as np

from ..subwords import Subwords, fit_subwords
from ..tables import row_ranges
from ..vectors import EcoKeyedVectors

CENTRING = 0.5  # the share of the mean that is removed
TOPIC_WEIGHT = 1.6  # the topic part's length against the ordered part's
SPELLING_SHARE = 0.5


@dataclass(frozen=True)
class Finish:
    """word = (1 - blend) * (row - centre) * scale + blend * (the vector of its n-grams)"""

    centre: np.ndarray
    scale: np.ndarray
    blend: float

    def forward(self, wv: EcoKeyedVectors, rows: slice | np.ndarray) -> np.ndarray:
        """These rows of `wv.vectors`, taken as input rows, as word vectors."""
        return (wv.vectors[rows] - self.centre) * self._factor + self._spelling(wv, rows)

    def backward(self, wv: EcoKeyedVectors, rows: slice | np.ndarray) -> np.ndarray:
        """These rows of `wv.vectors`, taken as word vectors, as input rows."""
        return (wv.vectors[rows] - self._spelling(wv, rows)) / self._factor + self.centre

    @property
    def _factor(self) -> np.ndarray:
        return self.scale * np.float32(1 - self.blend)

    def _spelling(self, wv: EcoKeyedVectors, rows: slice | np.ndarray) -> np.ndarray | float:
        if not self.blend:
            return 0.0
        if wv.subwords is None:
            raise ValueError(
                "wv.subwords was set to None, and the model needs them to train or predict. Use a "
                "copy from before that, and turn subwords off only in a snapshot or an export."
            )
        keys = wv.index_to_key
        words = keys[rows] if isinstance(rows, slice) else [keys[row] for row in rows]
        return np.float32(self.blend) * wv.subwords.grams().vectors(words)


def fit_finish(
    wv: EcoKeyedVectors, subwords: bool, keep_rows: bool, workers: int
) -> tuple[Finish, Subwords | None]:
    """The finish for these input rows. With `keep_rows`, one that leaves them as they are."""
    centre, scale = np.zeros(wv.vector_size, np.float32), np.ones(wv.vector_size, np.float32)
    if not keep_rows:
        mean, variance = _moments(wv.vectors)
        centre[:] = CENTRING * mean
        ordered = slice(0, wv.layout.positional_size)
        for part, length in ((ordered, 1.0), (wv.layout.topic, TOPIC_WEIGHT)):
            if (spread := np.sqrt(variance[part].sum())) > 1e-6:
                scale[part] = length / spread
    if not subwords:
        return Finish(centre, scale, 0.0), None
    grams = fit_subwords(wv.index_to_key, wv.vectors, wv.counts(), centre, scale, workers)
    return Finish(centre, scale, 0.0 if keep_rows else SPELLING_SHARE), grams


def _moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    total, squares = np.zeros((2, table.shape[1]))
    for rows in row_ranges(len(table)):
        total += table[rows].sum(axis=0, dtype=np.float64)
        squares += np.square(table[rows]).sum(axis=0, dtype=np.float64)
    mean = total / len(table)
    return mean, np.maximum(squares / len(table) - mean**2, 0)
