"""Timing on a noisy machine: contenders take turns, and each is given its median."""

from __future__ import annotations

import gc
import statistics
import sys
import time
from collections.abc import Callable, Mapping


def median_seconds(
    contenders: Mapping[str, Callable[[], object]], repeats: int
) -> dict[str, float]:
    """The median wall time of each function, over alternating runs."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, run in contenders.items():
            gc.collect()
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
            print(f"{name}: {times[name][-1]:.3f} s", file=sys.stderr, flush=True)
    return {name: statistics.median(runs) for name, runs in times.items()}
