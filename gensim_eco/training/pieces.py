"""A corpus's word ids in pieces, for the passes after training that work on whole arrays."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np

from .corpus import SENTENCE_END

PIECE = 1 << 18
_ID_BYTES = 4


def even_pieces(corpus: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same ids cut at fixed places, so that a file and a list of sentences give one result."""
    held = np.zeros(0, np.int32)
    for ids in corpus:
        held = np.concatenate([held, ids])
        while len(held) >= PIECE:
            yield held[:PIECE]
            held = held[PIECE:]
    yield held


class StoredIds:
    """A corpus's ids in a file. They can be read many times, even if the corpus can't."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._length = file.tell() // _ID_BYTES

    def __len__(self) -> int:
        return self._length

    def read(self, start: int, count: int) -> np.ndarray:
        """Up to `count` ids, from the place `start` on."""
        self._file.seek(start * _ID_BYTES)
        return np.frombuffer(self._file.read(count * _ID_BYTES), np.int32)

    def sentence_pieces(self) -> Iterator[np.ndarray]:
        """All ids, in pieces that end with a sentence unless it is longer than a piece."""
        start = 0
        while start < len(self):
            piece = self.read(start, PIECE)
            ends = np.flatnonzero(piece == SENTENCE_END)
            if len(ends):
                piece = piece[: ends[-1] + 1]
            yield piece
            start += len(piece)

    def word_counts(self, words: int) -> np.ndarray:
        """How often each of the ids from 0 up to `words` occurs."""
        counts = np.zeros(words, np.int64)
        for piece in self.sentence_pieces():
            counts += np.bincount(piece[piece >= 0], minlength=words)
        return counts


@contextmanager
def stored_ids(corpus: Iterable[np.ndarray]) -> Iterator[StoredIds]:
    """One pass over a corpus's ids, kept in a temporary file while the block runs."""
    with tempfile.TemporaryFile() as file:
        for ids in corpus:
            file.write(ids.astype(np.int32, copy=False).tobytes())
        yield StoredIds(file)
