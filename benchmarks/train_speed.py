"""Training speed against gensim on the 10M corpus, from text to trained tables."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

from cache import WORKERS, Cache, argument_parser
from gensim.models import Word2Vec
from reporting import print_table
from timing import median_seconds

from gensim_eco import EcoWord2Vec

SHARED = {"window": 5, "negative": 5, "sample": 1e-3, "epochs": 1, "workers": WORKERS}
COMPARISONS = {
    "defaults, 5 epochs, against skip-gram's 2": ("default", "skip-gram, 2 epochs"),
    "`paper` against skip-gram, 100 wide": ("paper 100", "skip-gram 100"),
    "`paper` against skip-gram, 300 wide": ("paper 300", "skip-gram 300"),
    "`paper` against CBOW, 300 wide": ("paper 300", "cbow 300"),
    "defaults, 2 workers against 1": ("default", "default, 1 worker"),
    "defaults, AVX2 against the portable kernel": ("default", "default, portable"),
}


def on_the_portable_path(run: Callable[[], Any]) -> None:
    with mock.patch.dict(os.environ, ECO_SIMD="portable"):
        run()


def contenders(path: str) -> dict[str, Callable[[], Any]]:
    """Everything that is timed, by name."""
    runs: dict[str, Callable[[], Any]] = {}
    for size in (100, 300):
        settings = {"corpus_file": path, "vector_size": size, **SHARED}
        runs[f"paper {size}"] = partial(EcoWord2Vec, preset="paper", **settings)
        runs[f"skip-gram {size}"] = partial(Word2Vec, sg=1, **settings)
    runs["cbow 300"] = partial(runs["skip-gram 300"], sg=0)
    runs["default"] = partial(EcoWord2Vec, corpus_file=path, vector_size=300, workers=WORKERS)
    runs["default, 1 worker"] = partial(runs["default"], workers=1)
    runs["default, portable"] = partial(on_the_portable_path, runs["default"])
    # The settings of the quality comparison, where gensim down-samples more and so runs faster.
    runs["skip-gram, 2 epochs"] = partial(runs["skip-gram 300"], sample=1e-4, epochs=2)
    return runs


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--size", default="10m", choices=["1m", "10m"])
    arguments = parser.parse_args()
    corpus = Cache(arguments.data, arguments.cache).corpus(arguments.size)
    t = median_seconds(contenders(str(corpus)), arguments.repeats)
    print_table(
        "Training",
        ["comparison", "seconds of the first", "seconds of the second", "ratio"],
        ([name, t[a], t[b], f"{t[b] / t[a]:.1f}×"] for name, (a, b) in COMPARISONS.items()),
    )


if __name__ == "__main__":
    main()
