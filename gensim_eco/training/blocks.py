"""Which thread owns which tables, and the padded blocks that hold them during training."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .._kernels.move import move_columns
from .._kernels.train import LANES
from ..layout import Layout
from .interrupts import uninterrupted

CACHE_LINE = 16  # floats
# The work of the topic table, column for column, against an offset's: it has more pairs a word.
TOPIC_COST = 2


def padded(width: int) -> int:
    """The next multiple of `LANES`."""
    return -(-width // LANES) * LANES


@dataclass
class Block:
    """Neighbouring offsets, or the topic table (no offsets), in rows no other thread touches.

    If the topic table is `grouped`, several context words are scored before any is updated.
    """

    offsets: list[int]
    columns: list[slice]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    grouped: bool = False

    @property
    def width(self) -> int:
        """The columns of one table."""
        return self.columns[0].stop - self.columns[0].start

    @property
    def padded_width(self) -> int:
        """The columns that one table takes in the block."""
        return padded(self.width)

    @property
    def row_size(self) -> int:
        """The floats in a row of the block."""
        return len(self.columns) * self.padded_width

    def allocate(self, name: str, rows: int) -> np.ndarray:
        """Add a zeroed array that starts on a cache line. Its pages cost nothing until written."""
        memory = np.zeros(rows * self.row_size + 2 * CACHE_LINE, np.float32)
        skip = -memory.ctypes.data // 4 % CACHE_LINE
        self.arrays[name] = memory[skip : skip + rows * self.row_size].reshape(rows, -1)
        return self.arrays[name]

    def places(self) -> Iterator[tuple[slice, slice]]:
        """Each table's columns in the word vector and in the block."""
        for number, columns in enumerate(self.columns):
            start = number * self.padded_width
            yield columns, slice(start, start + self.width)


def share_tables(layout: Layout, workers: int) -> list[list[Block]]:
    """Give each of up to `workers` owners its blocks, about equal in work."""
    owners = min(workers, len(layout.tables))
    # Groups are faster. A layout that version 0.1 had trains as it did, so its checkpoints resume.
    grouped = bool(layout.spelling_size)
    topic = [Block([], [layout.topic], grouped=grouped)] if layout.topic_size else []
    if owners == 1:
        return [_offset_blocks(layout, 1) + topic]
    return [[block] for block in _offset_blocks(layout, owners - len(topic)) + topic]


def share_threads(owners: Sequence[Sequence[Block]], workers: int) -> list[int]:
    """Threads for each owner: one, and any beyond that where the work is heaviest."""
    work = [
        sum(block.row_size * (1 if block.offsets else TOPIC_COST) for block in blocks)
        for blocks in owners
    ]
    threads = [1] * len(owners)
    for _ in range(workers - len(owners)):
        threads[max(range(len(owners)), key=lambda owner: work[owner] / threads[owner])] += 1
    return threads


def _offset_blocks(layout: Layout, count: int) -> list[Block]:
    edges = [len(layout.offsets) * part // count for part in range(count + 1)]
    groups = [layout.offsets[start:stop] for start, stop in pairwise(edges)]
    return [Block(group, [layout.columns(offset) for offset in group]) for group in groups]


@contextmanager
def moved_into_blocks(tables: Mapping[str, np.ndarray], blocks: Sequence[Block]) -> Iterator[None]:
    """Move the (V, d) tables into the blocks, and back into the same arrays whatever happens.

    Meanwhile the arrays' content is undefined: their memory is what the blocks are made of.
    """
    there, back = [], []
    for name, table in tables.items():
        pairs = [
            (columns.start, block.width, array, inside.start)
            for block in blocks
            for array in [block.allocate(name, len(table))]
            for columns, inside in block.places()
        ]
        used = max(start + width for start, width, _, _ in pairs)
        if used < table.shape[1]:
            spare = np.zeros((len(table), table.shape[1] - used), np.float32)
            pairs.append((used, spare.shape[1], spare, 0))
        there.append([(table, start, width, array, at) for start, width, array, at in pairs])
        back.append([(array, at, width, table, start) for start, width, array, at in pairs])
    moved = False
    try:
        with uninterrupted():
            move_columns(there)
            moved = True
        yield
    finally:
        with uninterrupted():
            if moved:
                move_columns(back)
            for block in blocks:
                block.arrays.clear()
