"""Working on batches of queries in several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Batch], Result], batches: Iterable[Batch], count: int, workers: int
) -> Iterator[Result]:
    """The results for `count` batches, in order.

    The batches are made in the caller's thread, since not every encoder can be shared.
    """
    if workers == 1 or count == 1:
        yield from map(work, batches)
        return
    pending: deque[Future[Result]] = deque()
    # Each worker multiplies matrices, and more threads beneath it would only wait for each other.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers) as pool:
        for batch in batches:
            pending.append(pool.submit(work, batch))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
