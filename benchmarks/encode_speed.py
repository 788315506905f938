"""Encoding against a loop over gensim's get_mean_vector, and the time to open a 1 GB model."""

from __future__ import annotations

import itertools
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any

import numpy as np
from cache import Cache, argument_parser
from gensim.models import KeyedVectors
from timing import median_seconds

from gensim_eco import EcoKeyedVectors, EcoWord2Vec

PHRASES = 50_000
OPEN = """
import resource, sys, time, gensim_eco
memory = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before, start = memory(), time.perf_counter()
gensim_eco.load_vectors(sys.argv[1]).phrase_vector("word7 word800000")
print(time.perf_counter() - start, memory() - before)
"""


def corpus_phrases(cache: Cache) -> list[list[str]]:
    """Runs of 2 to 5 tokens from real text, with its punctuation, clitics and unknown words."""
    random, phrases = np.random.default_rng(0), []
    with cache.corpus("10m").open(encoding="utf-8") as lines:
        long_enough = (words for words in map(str.split, lines) if len(words) > 5)
        for words in itertools.islice(long_enough, PHRASES):
            start = random.integers(len(words) - 5)
            phrases.append(words[start : start + random.integers(2, 6)])
    return phrases


def encode_all(wv: EcoKeyedVectors, phrases: list[Any], batch: int) -> None:
    for start in range(0, len(phrases), batch):
        wv.encode(phrases[start : start + batch])


def time_opening(like: EcoKeyedVectors, repeats: int) -> None:
    """Open a 1 GB float32 export in fresh processes."""
    words = 10**9 // (4 * like.vector_size) + 1
    large = EcoKeyedVectors(like.vector_size, layout=like.layout)
    large.index_to_key = [f"word{n}" for n in range(words)]
    large.key_to_index = dict(zip(large.index_to_key, range(words), strict=True))
    large.vectors = np.ones((words, like.vector_size), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        large.export(folder)
        command = [sys.executable, "-c", OPEN, folder]
        runs = [subprocess.check_output(command).split() for _ in range(repeats)]
    seconds, memory = np.median(np.array(runs, float), axis=0)
    print(f"\n1 GB model of {words:,} words: {seconds:.2f} s, {memory / 1e6:.0f} MB resident")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    cache = Cache(arguments.data, arguments.cache)
    wv = cache.trained(EcoWord2Vec, "10m", vector_size=300).wv.snapshot()
    plain = KeyedVectors(wv.vector_size)
    plain.add_vectors(wv.index_to_key, wv.vectors)
    lists = corpus_phrases(cache)
    strings = [" ".join(phrase) for phrase in lists]
    contenders = {
        "token lists": lambda: [plain.get_mean_vector(phrase) for phrase in lists],
        "strings": lambda: [plain.get_mean_vector(phrase.split()) for phrase in strings],
        # By default gensim scales each word to unit length first, which `encode` does not.
        "token lists raw": lambda: [plain.get_mean_vector(p, None, False) for p in lists],
        "strings raw": lambda: [plain.get_mean_vector(p.split(), None, False) for p in strings],
    }
    # One large call also pays the system for 60 MB of fresh pages, at a price that varies a lot.
    rows = list(itertools.product(("token lists", "strings"), (1000, PHRASES)))
    for kind, batch in rows:
        phrases = lists if kind == "token lists" else strings
        contenders[f"{kind} {batch}"] = partial(encode_all, wv, phrases, batch)
    t = median_seconds(contenders, arguments.repeats)
    print("| input | a call | `encode`, µs | gensim, µs | ratio | and without `pre_normalize` |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind, batch in rows:
        ours, theirs = (1e6 * t[name] / len(lists) for name in (f"{kind} {batch}", kind))
        ratios = f"{theirs / ours:.1f}× | {t[f'{kind} raw'] / t[f'{kind} {batch}']:.1f}×"
        print(f"| {kind} | {batch:,} | {ours:.2f} | {theirs:.1f} | {ratios} |")
    time_opening(wv, 3)


if __name__ == "__main__":
    main()
