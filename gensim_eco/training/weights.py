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

# gensim's estimates of what a word costs in the vocabulary, without and with a Huffman tree.
_BYTES_A_WORD = 500
_BYTES_A_WORD_WITH_TREE = 700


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
    if not layout.spelling_size:
        return
    for rows in row_ranges(len(wv), first_row):
        wv.vectors[rows, layout.trained_size :] = spelling_vectors(
            wv.index_to_key[rows], layout.spelling_size, layout.part_lengths[2]
        )


def grow(model: Word2Vec) -> None:
    """Give new words random input rows, output rows of zeros, and no lock."""
    wv = model.wv
    old_size = len(wv.vectors)

    def grown(table: np.ndarray | None) -> np.ndarray:
        larger = np.zeros((len(wv), wv.layout.size), np.float32)
        if table is not None:
            larger[: len(table)] = table
        return larger

    wv.vectors = grown(wv.vectors)
    for columns in wv.layout.tables:
        fill_initial(wv.vectors[old_size:, columns], model.seed, columns.start, old_size)
    fill_spelling(wv, old_size)
    for name in _output_names(model).values():
        setattr(model, name, grown(vars(model).get(name)))
    if old_size:
        _leave_new_rows_unlocked(wv, old_size)
    wv.allocate_vecattrs()
    wv.norms = None


def _leave_new_rows_unlocked(wv: EcoKeyedVectors, old_size: int) -> None:
    """In gensim, new words would inherit the old words' locks."""
    locks = np.asarray(wv.vectors_lockf, np.float32)
    is_all_free = len(locks) == 1 and locks[0] == 1
    if is_all_free or len(locks) >= len(wv):
        return
    if len(locks) == 1:  # one lock for all
        locks = np.repeat(locks, old_size)
    wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)


def trainable_tables(model: Word2Vec) -> dict[str, np.ndarray]:
    """The tables by the kernel's names, unless it would overrun them or could not write them."""
    if not isinstance(model.wv, EcoKeyedVectors):
        raise TypeError("model.wv was replaced. Copy rows into model.wv.vectors instead.")
    inputs = _trainable(model, model.wv.vectors, "wv.vectors")
    if inputs is not model.wv.vectors:
        model.wv.vectors = inputs
    tables = {"inputs": inputs}
    for kernel_name, attribute in _output_names(model).items():
        table = _trainable(model, vars(model).get(attribute), attribute)
        if any(np.may_share_memory(table, other) for other in tables.values()):
            raise ValueError(
                "Two of the model's tables are the same array. Give each its own copy."
            )
        setattr(model, attribute, table)
        tables[kernel_name] = table
    return tables


def _trainable(model: Word2Vec, table: np.ndarray | None, name: str) -> np.ndarray:
    """The table, or a copy of it that can be written. Kernels check no bounds, so this does."""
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
    if table.dtype != np.float32 or not table.flags.c_contiguous:
        raise ValueError(
            f"{name} must be a C-contiguous float32 array. "
            f"Set it to np.ascontiguousarray({name}, dtype=np.float32)."
        )
    return table


def row_locks(wv: EcoKeyedVectors) -> np.ndarray | None:
    """`vectors_lockf` as a float32 for each word, or None if every row is free."""
    lockf = np.asarray(wv.vectors_lockf, np.float32)
    if lockf.shape not in ((1,), (len(wv),)) or not np.isfinite(lockf).all():
        raise ValueError(
            f"wv.vectors_lockf has shape {lockf.shape}. Give one finite number for each of the "
            f"{len(wv)} words, or one for all."
        )
    if (lockf == 1).all():
        return None
    return np.broadcast_to(lockf, len(wv)).copy()


def memory_needed(model: Word2Vec, words: int) -> dict[str, int]:
    """The bytes that training takes, with each table's rows padded as the kernel holds them."""
    layout = model.wv.layout
    padded_size = sum(padded(columns.stop - columns.start) for columns in layout.tables)
    row_size = max(padded_size + layout.spelling_size, layout.size)
    needed = {"vocab": words * (_BYTES_A_WORD_WITH_TREE if model.hs else _BYTES_A_WORD)}
    for name in ["vectors", *_output_names(model).values()]:
        needed[name] = 4 * words * row_size
    if model.subwords:
        needed["subwords"] = 4 * most_rows(words) * layout.trained_size
    return needed


def _output_names(model: Word2Vec) -> dict[str, str]:
    """The kernel's name and gensim's for each output table in use."""
    names = {}
    if model.negative:
        names["outputs"] = "syn1neg"
    if model.hs:
        names["nodes"] = "syn1"
    return names


def check_fits(needed: int) -> None:
    """Refuse tables that are larger than the machine's or the container's memory."""
    limits = _memory_limits()
    if limits and needed > min(limits):
        raise MemoryError(
            f"The model needs {needed / 2**30:,.1f} GiB and this machine has "
            f"{min(limits) / 2**30:,.1f} GiB. Lower vector_size, raise min_count, or set "
            "max_final_vocab."
        )


def _memory_limits() -> list[int]:
    """The bytes of the machine and of its container, as far as the system tells them."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):  # the file is absent, or says "max"
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return limits
