"""Time and peak memory of one epoch of the default model at 1M, 10M and 78M tokens (Linux)."""

from __future__ import annotations

import re
import threading
import time
from functools import partial
from pathlib import Path

from cache import CORPUS_LINES, WORKERS, Cache, argument_parser
from reporting import print_table
from timing import REPEATS, in_new_process, median_rows

from gensim_eco import EcoWord2Vec


def anonymous_bytes() -> int:
    """This process's resident memory that no file backs."""
    return 1024 * int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(corpus: Path) -> list[float]:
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
    reading = marks[-1] - began
    finishing = time.perf_counter() - marks[-1]
    report = model.estimate_memory()
    matrices = report["total"] - report["vocab"]
    megabytes = [matrices / 1e6, (peak - start) / 1e6]
    return [model.corpus_total_words / 1e6, len(model.wv), reading, finishing, *megabytes]


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    cache = Cache(arguments.data, arguments.cache)
    runs = {size: partial(in_new_process, measure, cache.corpus(size)) for size in CORPUS_LINES}
    header = ["M tokens", "words", "count and train, s", "finish, s", "matrices, MB", "peak, MB"]
    print_table("One epoch", header, median_rows(runs, REPEATS).values())


if __name__ == "__main__":
    main()
