"""From trained input rows to the word vectors that users see, and back.

The step centres the rows, blends each word with what its n-grams suggest, and balances the parts.
It can be undone, so training goes on without a second table.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..layout import Layout
from ..subwords import Subwords, fit_subwords
from ..tables import row_ranges
from ..vectors import EcoKeyedVectors
from .weights import fill_spelling

CENTRING = 0.5  # the share of the mean that is removed
TOPIC_WEIGHT = 1.6  # the topic part's length against the ordered part's, without a spelling part
SUBWORD_SHARE = 0.5


@dataclass
class Finish:
    """The step from a word's input row to its vector, which is saved with the model.

        vector = stretch * ((1 - blend) * (row - centre) * scale + blend * (its n-grams' vector))

    `stretches` has, for each word, the factors that gave its two trained parts their fixed lengths.
    Only a model with a spelling part has them.
    """

    centre: np.ndarray
    scale: np.ndarray
    blend: float
    stretches: np.ndarray | None = None

    def apply(self, wv: EcoKeyedVectors, first: int = 0) -> None:
        """Turn the input rows of `wv.vectors`, from `first` on, into word vectors."""
        layout = wv.layout
        grams_of = self._share_of_grams(wv)
        if self.stretches is not None:  # make room for the new words'
            self.stretches = np.resize(self.stretches[:first], (len(wv), 2))
        for rows in row_ranges(len(wv), first):
            trained = wv.vectors[rows, : layout.trained_size]
            trained[:] = (trained - self.centre) * self._factor + grams_of(wv.index_to_key[rows])
            if self.stretches is not None:
                self.stretches[rows] = _stretches(trained, layout)
                trained *= _by_column(self.stretches[rows], layout)
        if self.stretches is not None:
            fill_spelling(wv, first)  # again, as a user may have copied other vectors in

    def undo(self, wv: EcoKeyedVectors) -> None:
        """Turn the word vectors back into input rows. No kernel reads the spelling part."""
        grams_of = self._share_of_grams(wv)
        for rows in row_ranges(len(wv)):
            grams = grams_of(wv.index_to_key[rows])
            wv.vectors[rows, : wv.layout.trained_size] = self._undone(wv, rows, grams)

    def input_rows(self, wv: EcoKeyedVectors, rows: np.ndarray) -> np.ndarray:
        """The trained columns of these words, as the kernel left them."""
        grams_of = self._share_of_grams(wv)
        words = [wv.index_to_key[row] for row in rows]
        return self._undone(wv, rows, grams_of(words))

    def _undone(
        self, wv: EcoKeyedVectors, rows: slice | np.ndarray, grams: np.ndarray | float
    ) -> np.ndarray:
        trained = wv.vectors[rows, : wv.layout.trained_size]
        if self.stretches is not None:
            trained = trained / _by_column(self.stretches[rows], wv.layout)
        return (trained - grams) / self._factor + self.centre

    @property
    def _factor(self) -> np.ndarray:
        return self.scale * np.float32(1 - self.blend)

    def _share_of_grams(self, wv: EcoKeyedVectors) -> Callable[[list[Any]], np.ndarray | float]:
        """A function from words to the part of their vectors that comes from their n-grams."""
        if not self.blend:
            return lambda words: 0.0
        if wv.subwords is None:
            raise ValueError(
                "wv.subwords was set to None, and the model needs them to train or predict. Use a "
                "copy from before that, and turn subwords off only in a snapshot or an export."
            )
        grams = wv.subwords.grams()
        return lambda words: np.float32(self.blend) * grams.vectors(words)


def fit_finish(
    wv: EcoKeyedVectors, subwords: bool, keep_rows: bool, workers: int
) -> tuple[Finish, Subwords | None]:
    """The finish for these input rows. With `keep_rows`, one that leaves them as they are."""
    layout = wv.layout
    trained = wv.vectors[:, : layout.trained_size]
    finish = Finish(
        centre=np.zeros(layout.trained_size, np.float32),
        scale=np.ones(layout.trained_size, np.float32),
        blend=0.0,
    )
    if not keep_rows:
        _centre_and_balance(finish, trained, layout)
    if not subwords:
        return finish, None

    if not keep_rows:
        finish.blend = SUBWORD_SHARE
    grams = fit_subwords(
        wv.index_to_key,
        trained,
        wv.counts(),
        finish.centre,
        finish.scale,
        workers,
        longest=layout.longest_gram,
    )
    if layout.spelling_size:  # an unseen word reads dozens of rows, and is no worse for it
        grams = replace(grams, table=grams.table.astype("int8"))
    return finish, grams


def _centre_and_balance(finish: Finish, trained: np.ndarray, layout: Layout) -> None:
    """Set the finish's centre, and the scales that give each part its share of the length."""
    mean, variance = _moments(trained)
    finish.centre[:] = CENTRING * mean
    ordered = slice(0, layout.positional_size)
    for part, length in ((ordered, 1.0), (layout.topic, TOPIC_WEIGHT)):
        spread = np.sqrt(variance[part].sum())
        if spread > 1e-6:
            finish.scale[part] = length / spread
    if layout.spelling_size:
        finish.centre[ordered] = 0  # with rows of one length, centring these costs quality
        finish.stretches = np.ones((0, 2), np.float32)


def _stretches(trained: np.ndarray, layout: Layout) -> np.ndarray:
    """For each row, the factors that bring its ordered and its topic part to their lengths."""
    parts = np.split(trained, [layout.positional_size], axis=1)
    lengths = np.stack([np.sqrt(np.square(part).sum(axis=1)) for part in parts], axis=1)
    wanted = np.array(layout.part_lengths[:2], np.float32)
    return wanted / np.maximum(lengths, np.float32(1e-12))


def _by_column(stretches: np.ndarray, layout: Layout) -> np.ndarray:
    """Each part's factor, repeated for all of its columns."""
    return np.repeat(stretches, [layout.positional_size, layout.topic_size], axis=1)


def _moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance, without a copy of the table."""
    total = np.zeros(table.shape[1])
    squares = np.zeros(table.shape[1])
    for rows in row_ranges(len(table)):
        total += table[rows].sum(axis=0, dtype=np.float64)
        squares += np.square(table[rows]).sum(axis=0, dtype=np.float64)
    mean = total / len(table)
    return mean, np.maximum(squares / len(table) - mean**2, 0)
