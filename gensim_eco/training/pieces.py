"""A corpus's word ids in pieces of one size, for the passes that work on whole arrays."""

from collections.abc import Iterable, Iterator

import numpy as np

PIECE = 1 << 18


def even_pieces(corpus: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same ids cut at fixed places, so that a file and a list of sentences give one result."""
    held = np.zeros(0, np.int32)
    for ids in corpus:
        held = np.concatenate([held, ids])
        while len(held) >= PIECE:
            yield held[:PIECE]
            held = held[PIECE:]
    yield held
