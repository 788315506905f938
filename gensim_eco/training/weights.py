"""The model's tables: their first values, their size, and the checks before a kernel sees them."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from .._kernels.words import spelling_vectors
from ..subwords import most_rows
from ..tables import row_ranges
from ..vectors import EcoKeyedVectors
from .blocks import padded


def fill_initial(table: np.ndarray, seed: int, column: int, first_row: int = 0) -> None:
    """Fill one table's inputs uniformly within ±1/width, from a stream of its own."""
    random = np.random.default_rng([seed, column, first_row])
    for rows in row_ranges(len(table)):
        values = random.random(table[rows].shape, np.float32)
        values -= 0.5
        np.multiply(values, 2 / table.shape[1], out=table[rows])


def fill_spelling(wv: EcoKeyedVectors, first_row: int) -> None:
    """Write the words' spelling parts, which no kernel trains."""
    layout = wv.layout
    for rows in row_ranges(len(wv) if layout.spelling_size else 0, first_row):
        wv.vectors[rows, layout.trained_size :] = spelling_vectors(
            wv.index_to_key[rows], layout.spelling_size, layout.part_lengths[2]
        )


def grow(model: Word2Vec) -> None:
    """Give new words random input rows, output rows of zeros, and no lock."""
    wv, old = model.wv, len(model.wv.vectors)

    def grown(table: np.ndarray | None) -> np.ndarray:
        larger = np.zeros((len(wv), wv.layout.size), np.float32)
        if table is not None:
            larger[: len(table)] = table
        return larger

    wv.vectors = grown(wv.vectors)
    for columns in wv.layout.tables:
        fill_initial(wv.vectors[old:, columns], model.seed, columns.start, old)
    fill_spelling(wv, old)
    for name in _output_names(model).values():
        setattr(model, name, grown(vars(model).get(name)))
    locks = np.asarray(wv.vectors_lockf, np.float32)
    if old and (len(locks) > 1 or locks[0] != 1) and len(locks) < len(wv):
        locks = np.repeat(locks, old) if len(locks) == 1 else locks
        wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)
    wv.allocate_vecattrs()
    wv.norms = None


def trainable_tables(model: Word2Vec) -> dict[str, np.ndarray]:
    """The tables by the kernel's names, unless it would overrun them or could not write them."""
    if not isinstance(model.wv, EcoKeyedVectors):
        raise TypeError("model.wv was replaced. Copy rows into model.wv.vectors instead.")
    tables: dict[str, np.ndarray] = {}
    for own, name in {"inputs": "wv.vectors", **_output_names(model)}.items():
        table = model.wv.vectors if own == "inputs" else vars(model).get(name)
        if table is None:
            raise RuntimeError(
                f"The model has no {name}. After changing `hs` or `negative`, call "
                "build_vocab(..., update=True) to add it."
            )
        if table.shape != (len(model.wv), model.wv.layout.size):
            raise ValueError(
                f"{name} has shape {table.shape}, but the model has {len(model.wv)} words of size "
                f"{model.wv.layout.size}. Add words with build_vocab(..., update=True), not "
                "add_vectors."
            )
        if not table.flags.writeable:
            if str(getattr(table, "filename", "")).endswith(".npy"):
                raise ValueError(
                    f"{name} is read-only. To train a saved model, load it without mmap='r'."
                )
            table = np.array(table)  # joblib and Ray hand a worker its large arrays read-only
            setattr(model.wv if own == "inputs" else model, name.removeprefix("wv."), table)
        if table.dtype != np.float32 or not table.flags.c_contiguous:
            raise ValueError(
                f"{name} must be a C-contiguous float32 array. "
                f"Set it to np.ascontiguousarray({name}, dtype=np.float32)."
            )
        if any(np.may_share_memory(table, other) for other in tables.values()):
            raise ValueError(
                "Two of the model's tables are the same array. Give each its own copy."
            )
        tables[own] = table
    return tables


def row_locks(wv: EcoKeyedVectors) -> np.ndarray | None:
    """`vectors_lockf` as a float32 for each word, or None if every row is free."""
    lockf = np.asarray(wv.vectors_lockf, np.float32)
    if lockf.shape not in ((1,), (len(wv),)) or not np.isfinite(lockf).all():
        raise ValueError(
            f"wv.vectors_lockf has shape {lockf.shape}. Give one finite number for each of the "
            f"{len(wv)} words, or one for all."
        )
    return None if (lockf == 1).all() else np.broadcast_to(lockf, len(wv)).copy()


def memory_needed(model: Word2Vec, words: int) -> dict[str, int]:
    """The bytes that training takes, with each table's rows padded as the kernel holds them."""
    layout = model.wv.layout
    row = sum(padded(columns.stop - columns.start) for columns in layout.tables)
    row += layout.spelling_size
    tables = dict.fromkeys(
        ["vectors", *_output_names(model).values()], 4 * words * max(row, layout.size)
    )
    subwords = {"subwords": 4 * most_rows(words) * layout.trained_size} if model.subwords else {}
    return {"vocab": words * (700 if model.hs else 500), **tables, **subwords}


def _output_names(model: Word2Vec) -> dict[str, str]:
    """The kernel's name and gensim's for each output table in use."""
    return ({"outputs": "syn1neg"} if model.negative else {}) | (
        {"nodes": "syn1"} if model.hs else {}
    )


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
