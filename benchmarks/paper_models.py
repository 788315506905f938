"""The models of the ECO paper's experiments: skip-gram's one epoch, and ECO for as long."""

from __future__ import annotations

import argparse
import copy
import itertools
import time
from collections.abc import Sequence

import numpy as np
from cache import Cache, Trained, argument_parser
from gensim.models import Word2Vec
from reporting import print_table

from gensim_eco import EcoKeyedVectors, EcoWord2Vec
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import AveragedVectors
from gensim_eco.training.alignment import align

SKIP_GRAM, ECO, ALIGNED, SLOTS = "skip-gram", "ECO", "ECO, aligned", "ECO, aligned, slots"
PAPERS_ECO = {"preset": "paper", "alpha": 0.05}


def paper_parser(description: str | None, sizes: Sequence[int]) -> argparse.ArgumentParser:
    parser = argument_parser(description)
    parser.add_argument("--vector-size", type=int, nargs="+", default=sizes, metavar="D")
    parser.add_argument("--window", type=int, nargs="+", default=(2, 5), metavar="C")
    return parser


def aligned_copy(wv: EcoKeyedVectors) -> EcoKeyedVectors:
    """What `align=True` would have made of vectors trained with `preset="paper"`."""
    aligned = copy.copy(wv)
    aligned.vectors = np.array(wv.vectors)
    align(wv.layout, aligned.vectors, [], wv.counts())
    return aligned


def eco_epochs(cache: Cache, d: int, c: int) -> int:
    """The epochs that take the CPU time of skip-gram's one, judged by a run of one."""
    one = cache.trained(EcoWord2Vec, "full", vector_size=d, window=c, epochs=1, **PAPERS_ECO)
    if not (noted := cache.folder / "vocabulary-seconds").exists():
        start = time.process_time()
        EcoWord2Vec(vector_size=4, preset="paper").build_vocab(corpus_file=cache.corpus("full"))
        noted.write_text(str(time.process_time() - start))
    reading = min(float(noted.read_text()), one.cpu_seconds / 2)  # it happens only once
    epochs = (skip_gram(cache, d, c).cpu_seconds - reading) / (one.cpu_seconds - reading)
    return max(round(epochs), 1)


def skip_gram(cache: Cache, d: int, c: int) -> Trained:
    return cache.trained(Word2Vec, "full", vector_size=d, window=c, sg=1, epochs=1)


def eco(cache: Cache, d: int, c: int) -> Trained:
    epochs = eco_epochs(cache, d, c)
    return cache.trained(EcoWord2Vec, "full", vector_size=d, window=c, epochs=epochs, **PAPERS_ECO)


def paper_encoders(cache: Cache, d: int, c: int, slots: bool = False) -> dict[str, Adapter]:
    """The aligned rows come from the same trained model, so alignment is all that differs."""
    aligned = aligned_copy(wv := eco(cache, d, c).wv)
    encoders = {
        SKIP_GRAM: Adapter(AveragedVectors(skip_gram(cache, d, c).wv)),
        ECO: Adapter(wv, "edges"),
        ALIGNED: Adapter(aligned, "edges"),
    }
    return {**encoders, SLOTS: Adapter(aligned, "slots")} if slots else encoders


def main() -> None:
    arguments = paper_parser(__doc__, (100, 500, 700)).parse_args()
    cache = Cache(arguments.data, arguments.cache)
    print_table(
        "What each model was given",
        ["d", "c", "skip-gram, CPU s", "ECO's epochs", "ECO, CPU s"],
        (
            [
                d,
                c,
                skip_gram(cache, d, c).cpu_seconds,
                eco_epochs(cache, d, c),
                eco(cache, d, c).cpu_seconds,
            ]
            for d, c in itertools.product(arguments.vector_size, arguments.window)
        ),
    )


if __name__ == "__main__":
    main()
