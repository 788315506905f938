"""Encoding a long list on several cores. Each row has the same bytes as on one."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any

import numpy as np

from .._kernels.compose import Composer
from ..composition import Composition
from ..cores import available_cores

PIECE = 4096  # phrases. A thread takes about as long to start as a tenth of these to encode


def encode_in_parallel(
    composer: Composer, phrases: list[Any], composition: Composition, workers: int | None
) -> np.ndarray:
    """One row a phrase, from at most `workers` threads, or from one for each core."""
    if workers is not None and not (isinstance(workers, Integral) and workers >= 1):
        raise ValueError(f"`workers` is {workers!r}. Give 1 or more, or None for every core.")
    if len(phrases) < 2 * PIECE:
        return composer.encode(phrases, composition)
    thread_count = min(workers or available_cores(), len(phrases) // PIECE)
    if thread_count == 1:
        return composer.encode(phrases, composition)

    result = composer.empty_result(len(phrases), composition)

    def encode_piece(start: int) -> None:
        piece = slice(start, start + PIECE)
        composer.encode_into(result[piece], phrases[piece], composition)

    # `map` raises the first piece's error, and then cancels the pieces that have not started.
    with ThreadPoolExecutor(thread_count, "eco-encode") as threads:
        list(threads.map(encode_piece, range(0, len(result), PIECE)))
    return result
