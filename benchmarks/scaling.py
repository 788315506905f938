"""Time and peak memory of one epoch of the default model at 1M, 10M and 78M tokens (Linux)."""

from __future__ import annotations

import multiprocessing
import re
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from cache import CORPUS_LINES, WORKERS, Cache, argument_parser

from gensim_eco import EcoWord2Vec


def anonymous_bytes() -> int:
    """This process's resident memory that no file backs."""
    return 1024 * int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(corpus: Path) -> str:
    """One row of the table."""
    peak = start = anonymous_bytes()
    done, marks = threading.Event(), []

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, anonymous_bytes())

    threading.Thread(target=watch).start()
    began = time.perf_counter()
    try:
        model = EcoWord2Vec(
            corpus_file=corpus,
            vector_size=300,
            epochs=1,
            workers=WORKERS,
            progress=lambda _: marks.append(time.perf_counter()),
        )
    finally:
        done.set()
    reading, finishing = marks[-1] - began, time.perf_counter() - marks[-1]
    report, words = model.estimate_memory(), model.corpus_total_words
    tables = report["total"] - report["vocab"]
    return (
        f"| {words / 1e6:.0f}M | {len(model.wv):,} | {reading:.1f} | {1e6 * reading / words:.2f} "
        f"| {finishing:.1f} | {tables / 1e6:.0f} | {report['vocab'] / 1e6:.0f} "
        f"| {(peak - start) / 1e6:.0f} | {(peak - start - report['vocab']) / tables:.2f} |"
    )


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    cache = Cache(arguments.data, arguments.cache)
    print(
        "| tokens | words | count and train, s | s per 1M tokens | finish, s | tables, MB "
        "| vocabulary, MB | peak, MB | (peak − vocabulary) / tables |\n" + "|--:" * 9 + "|"
    )
    for size in CORPUS_LINES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(fresh.submit(measure, cache.corpus(size)).result(), flush=True)


if __name__ == "__main__":
    main()
