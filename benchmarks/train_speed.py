"""Training speed against gensim on the 10M corpus, from text to trained tables."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cache import WORKERS, Cache, argument_parser
from gensim.models import Word2Vec
from timing import median_seconds

from gensim_eco import EcoWord2Vec
from gensim_eco.training.settings import epochs_for

SHARED = {"window": 5, "negative": 5, "sample": 1e-3, "epochs": 1, "workers": WORKERS}
Row = tuple[str, float, float]


def eco_pairs(path: str) -> int:
    """The pairs in an epoch of the paper's model, which the loss's sum and mean give away."""
    model = EcoWord2Vec(
        corpus_file=path, vector_size=10, preset="paper", compute_loss=True, **SHARED
    )
    return round(model.get_latest_training_loss() / model.loss_history[0])


def gensim_pairs(path: str, sentences: list[list[str]]) -> int:
    """The expected pairs in an epoch of gensim's skip-gram: kept words, in shrunk windows."""
    model = Word2Vec(vector_size=1, **SHARED)
    model.build_vocab(corpus_file=path)
    keep = dict(zip(model.wv.index_to_key, model.wv.expandos["sample_int"] / 2**32, strict=True))
    lengths = np.array([sum(keep.get(word, 0) for word in sentence) for sentence in sentences])
    window = SHARED["window"]
    return round(
        sum(
            2 * np.maximum(lengths - distance, 0).sum() * (window - distance + 1) / window
            for distance in range(1, window + 1)
        )
    )


def contenders(path: str, sentences: list[list[str]]) -> dict[str, Callable[[], Any]]:
    """Everything that is timed, by name."""
    runs: dict[str, Callable[[], Any]] = {}
    for size in (100, 300):
        settings = {"corpus_file": path, "vector_size": size, **SHARED}
        runs[f"paper {size}"] = partial(EcoWord2Vec, preset="paper", **settings)
        runs[f"skip-gram {size}"] = partial(Word2Vec, sg=1, **settings)
        runs[f"cbow {size}"] = partial(Word2Vec, sg=0, **settings)
    runs["paper 300, 1 worker"] = partial(runs["paper 300"], workers=1)
    runs["paper iterable"] = partial(EcoWord2Vec, sentences, preset="paper", **SHARED)
    runs["skip-gram iterable"] = partial(Word2Vec, sentences, sg=1, **SHARED)
    runs["our vocabulary"] = lambda: EcoWord2Vec().build_vocab(corpus_file=path)
    runs["gensim vocabulary"] = lambda: Word2Vec().build_vocab(corpus_file=path)
    runs["default"] = partial(EcoWord2Vec, corpus_file=path, vector_size=300, workers=WORKERS)
    runs["default, 1 worker"] = partial(runs["default"], workers=1)
    # The settings of the quality comparison, where gensim down-samples more and so runs faster.
    runs["skip-gram, 2 epochs"] = partial(runs["skip-gram 300"], sample=1e-4, epochs=2)
    return runs


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--size", default="10m", choices=["1m", "10m"])
    arguments = parser.parse_args()
    corpus = Cache(arguments.data, arguments.cache).corpus(arguments.size)
    with corpus.open(encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    words = sum(map(len, sentences))
    t = median_seconds(contenders(str(corpus), sentences), arguments.repeats)
    epochs = epochs_for(words)
    rows: list[Row] = [
        *(
            (f"`paper` against {other}, d={size}", t[f"paper {size}"], t[f"{other} {size}"])
            for other in ("skip-gram", "cbow")
            for size in (100, 300)
        ),
        ("the same on token lists, skip-gram, d=100", t["paper iterable"], t["skip-gram iterable"]),
        ("`build_vocab` on a file", t["our vocabulary"], t["gensim vocabulary"]),
        ("defaults, all epochs, against skip-gram's 2", t["default"], t["skip-gram, 2 epochs"]),
        ("the same, for each epoch", t["default"] / epochs, t["skip-gram, 2 epochs"] / 2),
        ("`paper`, d=300: 2 workers against 1", t["paper 300"], t["paper 300, 1 worker"]),
        ("defaults: 2 workers against 1", t["default"], t["default, 1 worker"]),
    ]
    print("| comparison | ours, s | the other, s | ratio |\n|---|--:|--:|--:|")
    for name, ours, other in rows:
        print(f"| {name} | {ours:.2f} | {other:.2f} | {other / ours:.2f}× |")
    pairs = {"paper": eco_pairs(str(corpus)), "skip-gram": gensim_pairs(str(corpus), sentences)}
    print("\n| model | million words a second | million pairs a second |\n|---|--:|--:|")
    for size in (100, 300):
        for name, count in pairs.items():
            seconds = t[f"{name} {size}"] * 1e6
            print(f"| {name}, d={size} | {words / seconds:.2f} | {count / seconds:.1f} |")


if __name__ == "__main__":
    main()
