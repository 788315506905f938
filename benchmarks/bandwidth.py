"""How near the kernel comes to the speed at which this machine can fetch and update its rows.

The bound replays one epoch's row accesses, in a loop that adds 1 to a float in each cache line
of the row and does nothing else. It is compiled here with Cython, and runs on one thread.
"""

from __future__ import annotations

from pathlib import Path

import cython
import numpy as np
from cache import Cache, argument_parser
from timing import median_seconds

from gensim_eco import EcoWord2Vec
from gensim_eco._kernels.train import Trainer
from gensim_eco.training.blocks import share_tables
from gensim_eco.training.corpus import FileCorpus
from gensim_eco.training.sampling import Sampling, noise_weights
from gensim_eco.training.threads import simd_path

REPLAY = """
cimport cython
cdef float[:, ::1] table = rows
cdef int[::1] visits = order
cdef Py_ssize_t i, at
with nogil, cython.boundscheck(False), cython.wraparound(False):
    for i in range(visits.shape[0]):
        for at in range(0, table.shape[1], 16):
            table[visits[i], at] += 1
"""


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    path = Cache(arguments.data, arguments.cache).corpus("10m")
    print("| one thread's tables | kernel, s | traffic alone, s | GB/s | replay / kernel |")
    print("|---|--:|--:|--:|--:|")
    for name, settings in {
        "`paper`, d=100": {"preset": "paper", "window": 5, "vector_size": 100},
        "`paper`, d=300": {"preset": "paper", "window": 5, "vector_size": 300},
        "default offsets, d=300": {"vector_size": 300},
    }.items():
        kernel, bound, traffic = measure(EcoWord2Vec(**settings), path)
        print(
            f"| {name} | {kernel:.2f} | {bound:.2f} | {traffic / bound / 1e9:.0f} "
            f"| {bound / kernel:.0%} |"
        )


def measure(model: EcoWord2Vec, path: Path) -> tuple[float, float, int]:
    """The kernel's seconds, the replay's seconds, and the bytes of rows that both visit."""
    model.build_vocab(corpus_file=path)
    random, words, sampling = np.random.default_rng(0), len(model.wv), Sampling.of(model)
    ids = np.concatenate(list(FileCorpus([path]).ids(model.wv.key_to_index)))
    (block,) = share_tables(model.wv.layout, 2)[0]
    block.allocate("inputs", words)[:] = random.uniform(-0.03, 0.03, (words, block.row_size))
    block.allocate("outputs", words)
    trainer = Trainer(block, sampling, simd_path(), False, np.zeros(1, np.uint8))

    known = ids[ids >= 0]
    kept = known[random.integers(2**32, size=len(known)) <= sampling.keep[known]]
    noise = noise_weights(model.wv.counts(), model.ns_exponent)
    negatives = random.choice(words, (len(kept), model.negative), p=noise / noise.sum())
    order = np.column_stack([words + kept, kept, negatives]).astype(np.intc).ravel()
    rows = block.allocate("both", 2 * words)
    t = median_seconds(
        {
            "kernel": lambda: trainer.train(ids, 0, len(ids), 0, 1, 0.025, 0.025),
            "traffic": lambda: cython.inline(REPLAY, quiet=True, rows=rows, order=order),
        },
        3,
    )
    return t["kernel"], t["traffic"], len(order) * rows[0].nbytes


if __name__ == "__main__":
    main()
