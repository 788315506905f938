"""Running a function over batches in several processes, in order and in bounded memory."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer batches than this are done before new processes would have imported spaCy.
_BATCHES_WORTH_PROCESSES = 32
_MOST_ON_WINDOWS = 61  # its pools refuse more
_BATCHES_AHEAD = 3  # for each worker, so that none waits for the reader


def batched(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Lists of consecutive items, each closed once their sizes add up to `limit`."""
    batch = []
    total = 0
    for item in items:
        batch.append(item)
        total += max(size(item), 1)  # or empty items could fill the memory
        if total >= limit:
            yield batch
            batch = []
            total = 0
    if batch:
        yield batch


def map_in_order(
    function: Callable[[Item], Result], batches: Iterator[Item], workers: int
) -> Iterator[Result]:
    """`map`, on `workers` processes. Unlike `Executor.map` it reads only a few batches ahead."""
    first_batches = list(itertools.islice(batches, _BATCHES_WORTH_PROCESSES))
    all_batches = itertools.chain(first_batches, batches)
    if workers == 1 or len(first_batches) < _BATCHES_WORTH_PROCESSES:
        yield from map(function, all_batches)
        return

    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    # Forking is unsafe beside threads, and a progress bar or a Dask client has some.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, spawn, _start_worker)
    pending: deque[Future[Result]] = deque()
    try:
        for batch in all_batches:
            pending.append(pool.submit(function, batch))
            if len(pending) > _BATCHES_AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker process died, most likely for lack of memory. Try fewer `workers`. "
            'A script must make the call under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it is killed."""

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
