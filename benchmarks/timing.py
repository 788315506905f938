"""Timing on a noisy machine: contenders take turns, and each is given its median."""

from __future__ import annotations

import gc
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

REPEATS = 5


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function from a cold start, with no cache or memory left by an earlier turn."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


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


def median_rows(
    contenders: Mapping[str, Callable[[], Sequence[float]]], repeats: int
) -> dict[str, list[float]]:
    """The same for functions that measure themselves, and give several figures each."""
    rows: dict[str, list[Sequence[float]]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, run in contenders.items():
            rows[name].append(run())
            print(f"{name}: {rows[name][-1]}", file=sys.stderr, flush=True)
    return {
        name: [statistics.median(column) for column in zip(*runs, strict=True)]
        for name, runs in rows.items()
    }
