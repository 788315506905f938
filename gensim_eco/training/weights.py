"""The model's tables: their first values, their size, and the checks before a kernel sees them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..layout import Layout
from ..tables import row_ranges

# The kernel's name for each table, and gensim's.
TABLE_NAMES = {"inputs": "wv.vectors", "outputs": "syn1neg", "nodes": "syn1"}


def fill_initial(table: np.ndarray, seed: int, column: int, first_row: int = 0) -> None:
    """Fill one table's inputs uniformly within ±1/width, from a stream of its own."""
    random = np.random.default_rng([seed, column, first_row])
    for rows in row_ranges(len(table)):
        values = random.random(table[rows].shape, np.float32)
        values -= 0.5
        np.multiply(values, 2 / table.shape[1], out=table[rows])


def grown(table: np.ndarray | None, rows: int, width: int) -> np.ndarray:
    """A new table with the old one's rows, then zeros."""
    larger = np.zeros((rows, width), np.float32)
    if table is not None:
        larger[: len(table)] = table
    return larger


def grown_inputs(table: np.ndarray, rows: int, layout: Layout, seed: int) -> np.ndarray:
    """A new table with the old one's rows, then random ones."""
    larger = grown(table, rows, layout.size)
    for columns in layout.tables:
        fill_initial(larger[len(table) :, columns], seed, columns.start, len(table))
    return larger


def check_trainable(tables: Mapping[str, np.ndarray | None], words: int, width: int) -> None:
    """Refuse tables that the kernel would overrun or could not write."""
    for name, table in tables.items():
        name = TABLE_NAMES[name]
        if table is None:
            raise RuntimeError(
                f"The model has no {name}. After changing `hs` or `negative`, call "
                "build_vocab(..., update=True) to add it."
            )
        if table.shape != (words, width):
            raise ValueError(
                f"{name} has shape {table.shape}, but the model has {words} words of size "
                f"{width}. Add words with build_vocab(..., update=True), not add_vectors."
            )
        if not table.flags.writeable:
            raise ValueError(
                f"{name} is read-only. To train a saved model, load it without mmap='r'."
            )
        if table.dtype != np.float32 or not table.flags.c_contiguous:
            raise ValueError(
                f"{name} must be a C-contiguous float32 array. "
                f"Set it to np.ascontiguousarray({name}, dtype=np.float32)."
            )
    arrays = [table for table in tables.values() if table is not None]
    if any(np.may_share_memory(a, b) for i, a in enumerate(arrays) for b in arrays[:i]):
        raise ValueError("Two of the model's tables are the same array. Give each its own copy.")


def row_locks(lockf: np.ndarray, words: int) -> np.ndarray | None:
    """`vectors_lockf` as a float32 for each word, or None if every row is free."""
    lockf = np.asarray(lockf, np.float32)
    if lockf.shape not in ((1,), (words,)) or not np.isfinite(lockf).all():
        raise ValueError(
            f"wv.vectors_lockf has shape {lockf.shape}. Give one finite number for each of the "
            f"{words} words, or one for all."
        )
    return None if (lockf == 1).all() else np.broadcast_to(lockf, words).copy()


def check_fits(needed: int) -> None:
    """Refuse tables that are larger than the machine's or the container's memory."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    if limits and needed > min(limits):
        raise MemoryError(
            f"The model needs {needed / 2**30:,.1f} GiB and this machine has "
            f"{min(limits) / 2**30:,.1f} GiB. Lower vector_size, raise min_count, or set "
            "max_final_vocab."
        )
