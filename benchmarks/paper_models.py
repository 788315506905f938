"""The models of the ECO paper's experiments: one epoch, gensim at the same size and window."""

from __future__ import annotations

import argparse
import copy
from collections.abc import Sequence

import numpy as np
from cache import Cache, argument_parser
from gensim.models import Word2Vec

from gensim_eco import EcoKeyedVectors, EcoWord2Vec
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import AveragedVectors
from gensim_eco.training.alignment import align

SKIP_GRAM, ECO, ALIGNED, SLOTS = "skip-gram", "ECO", "ECO, aligned", "ECO, aligned, slots"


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


def paper_encoders(cache: Cache, d: int, c: int, slots: bool = False) -> dict[str, Adapter]:
    """The aligned rows come from the same trained model, so alignment is all that differs."""
    gensim = cache.trained(Word2Vec, "full", vector_size=d, window=c, sg=1, epochs=1).wv
    eco = cache.trained(EcoWord2Vec, "full", preset="paper", vector_size=d, window=c, epochs=1).wv
    aligned = aligned_copy(eco)
    encoders = {
        SKIP_GRAM: Adapter(AveragedVectors(gensim)),
        ECO: Adapter(eco, "edges"),
        ALIGNED: Adapter(aligned, "edges"),
    }
    return {**encoders, SLOTS: Adapter(aligned, "slots")} if slots else encoders
