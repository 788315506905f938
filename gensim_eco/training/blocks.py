"""Which thread owns which tables, and the padded blocks that hold them during training.

A word vector has a slice of columns, a *table*, for each offset and one for the topic. The tables
share no parameters, so each *owner* can train its own without locks. For that time they are moved
out of gensim's arrays into blocks, whose rows no other owner touches.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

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
    return math.ceil(width / LANES) * LANES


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
        size = rows * self.row_size
        memory = np.zeros(size + 2 * CACHE_LINE, np.float32)
        address_in_floats = memory.ctypes.data // memory.itemsize
        start = -address_in_floats % CACHE_LINE
        self.arrays[name] = memory[start : start + size].reshape(rows, -1)
        return self.arrays[name]

    def places(self) -> Iterator[tuple[slice, slice]]:
        """Each table's columns in the word vector and in the block."""
        for number, columns in enumerate(self.columns):
            start = number * self.padded_width
            yield columns, slice(start, start + self.width)


class _Move(NamedTuple):
    """Some columns to copy, as `move_columns` takes them."""

    source: np.ndarray
    source_column: int
    width: int
    target: np.ndarray
    target_column: int

    def backwards(self) -> "_Move":
        return _Move(self.target, self.target_column, self.width, self.source, self.source_column)


def share_tables(layout: Layout, workers: int) -> list[list[Block]]:
    """Give each of up to `workers` owners its blocks, about equal in work."""
    owners = min(workers, len(layout.tables))
    topic_blocks = []
    if layout.topic_size:
        # Groups are faster. A layout of version 0.1 trains as it did, so its checkpoints resume.
        topic_blocks.append(Block([], [layout.topic], grouped=bool(layout.spelling_size)))
    if owners == 1:
        return [_offset_blocks(layout, 1) + topic_blocks]
    blocks = _offset_blocks(layout, owners - len(topic_blocks)) + topic_blocks
    return [[block] for block in blocks]


def share_threads(owners: Sequence[Sequence[Block]], workers: int) -> list[int]:
    """Threads for each owner: one, and any beyond that where the work is heaviest."""
    work = [sum(map(_work_of, blocks)) for blocks in owners]
    threads = [1] * len(owners)
    for _ in range(workers - len(owners)):
        busiest = max(range(len(owners)), key=lambda owner: work[owner] / threads[owner])
        threads[busiest] += 1
    return threads


def _work_of(block: Block) -> int:
    return block.row_size if block.offsets else TOPIC_COST * block.row_size


def _offset_blocks(layout: Layout, count: int) -> list[Block]:
    """The offsets, in `count` runs of about equal length."""
    edges = [len(layout.offsets) * part // count for part in range(count + 1)]
    groups = [layout.offsets[start:stop] for start, stop in pairwise(edges)]
    return [Block(group, [layout.columns(offset) for offset in group]) for group in groups]


@contextmanager
def moved_into_blocks(tables: Mapping[str, np.ndarray], blocks: Sequence[Block]) -> Iterator[None]:
    """Move the (V, d) tables into the blocks, and back into the same arrays whatever happens.

    Meanwhile the arrays' content is undefined: their memory is what the blocks are made of.
    """
    there = [_moves_into(blocks, name, table) for name, table in tables.items()]
    back = [[move.backwards() for move in moves] for moves in there]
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


def _moves_into(blocks: Sequence[Block], name: str, table: np.ndarray) -> list[_Move]:
    """Give each block an array of this name, and list the moves that fill them from the table."""
    moves = []
    for block in blocks:
        array = block.allocate(name, len(table))
        for in_table, in_block in block.places():
            moves.append(_Move(table, in_table.start, block.width, array, in_block.start))

    # The columns that no kernel trains need a home too, since the table's memory is given back.
    trained_size = max(move.source_column + move.width for move in moves)
    untrained_size = table.shape[1] - trained_size
    if untrained_size > 0:
        spare = np.zeros((len(table), untrained_size), np.float32)
        moves.append(_Move(table, trained_size, untrained_size, spare, 0))
    return moves
