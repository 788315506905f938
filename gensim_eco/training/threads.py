"""Epochs: cutting the corpus into batches and feeding them to the threads that own the tables."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._kernels.train import Trainer, simd_paths
from .blocks import Block
from .corpus import SENTENCE_END
from .sampling import Sampling

BATCH = 1 << 17  # places; large enough that a thread seldom waits for the GIL
BACKLOG = 8  # batches by which one thread may run ahead of another
DIVERGED = 1e4  # healthy weights stay below 10


@dataclass(frozen=True)
class Progress:
    """What a `progress` function is told several times a second.

    >>> from gensim_eco import EcoWord2Vec
    >>> reports = []
    >>> model = EcoWord2Vec([["red", "tape"]] * 50, epochs=2, progress=reports.append)
    >>> reports[-1].epoch, reports[-1].epochs
    (2, 2)
    """

    epoch: int  # from 1
    epochs: int
    fraction: float  # of the whole run
    words: int  # read so far, in all epochs
    words_per_second: float
    loss: float | None  # the mean for a pair in this epoch, if `compute_loss` is on


@dataclass(frozen=True)
class Schedule:
    """A run's learning rate and random numbers, as functions of the place in the corpus."""

    seed: int
    run: int  # how many runs the model has finished; a further one gets fresh random numbers
    epochs: int
    start_alpha: float
    end_alpha: float
    total_words: int | None
    total_sentences: int | None

    def epoch_seed(self, epoch: int) -> int:
        """The kernel's seed."""
        entropy = np.random.SeedSequence([self.seed, self.run, epoch])
        return int(entropy.generate_state(1, np.uint64)[0])

    def fraction(self, epoch: int, words: int, sentences: int) -> float:
        """How much of the run is done after so much of an epoch."""
        if self.total_words:
            within = words / self.total_words
        else:
            within = sentences / (self.total_sentences or 1)
        return (epoch + min(within, 1.0)) / self.epochs

    def alpha(self, epoch: int, words: int, sentences: int) -> float:
        """The learning rate at that point."""
        fraction = self.fraction(epoch, words, sentences)
        return self.start_alpha + (self.end_alpha - self.start_alpha) * fraction


@dataclass
class Tally:
    """Running totals of one epoch."""

    words: int = 0
    sentences: int = 0
    kept: int = 0  # words that down-sampling left
    pairs: int = 0
    loss: float = 0.0

    @classmethod
    def of_tables(cls, parts: Sequence[Tally]) -> Tally:
        """The tally of several tables that read the same text. The first is an offset's."""
        pairs, loss = sum(part.pairs for part in parts), sum(part.loss for part in parts)
        return replace(parts[0], pairs=pairs, loss=loss)

    @property
    def mean_loss(self) -> float:
        """The loss of the average pair."""
        return self.loss / max(self.pairs, 1)


class Batch(NamedTuple):
    """ids[start:stop] is trained; what surrounds it is context. `position` is start's place."""

    ids: np.ndarray
    start: int
    stop: int
    position: int


def simd_path() -> str:
    """The kernel to run: the fastest that the CPU has, unless ECO_SIMD names another."""
    return os.environ.get("ECO_SIMD") or simd_paths()[0]


def batches(pieces: Iterable[np.ndarray], reach: int) -> Iterator[Batch]:
    """Cut a stream of ids at fixed places, so that how it was read makes no difference."""
    held: list[np.ndarray] = []
    size = start = position = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size >= start + BATCH + reach:
            ids = np.concatenate(held)
            while len(ids) >= start + BATCH + reach:
                stop = start + BATCH
                yield Batch(ids[: stop + reach], start, stop, position)
                start, position = min(reach, stop), position + BATCH
                ids = ids[stop - start :]
            held, size = [ids], len(ids)
    if size > start:
        yield Batch(np.concatenate(held), start, size, position)


def check_converging(table: np.ndarray, alpha: float) -> None:
    """Raise if training has blown the table up. NaN fails the comparison too."""
    if not (table.min() > -DIVERGED and table.max() < DIVERGED):
        raise FloatingPointError(
            f"Training diverged: alpha={alpha} is too high for this corpus. "
            "Train a new model with a lower alpha, such as 0.025."
        )


@dataclass(frozen=True)
class TrainingThreads:
    """The threads of one run. Each owner of tables has one, or several that race."""

    owners: Sequence[Sequence[Block]]
    threads: Sequence[int]
    sampling: Sampling
    schedule: Schedule
    compute_loss: bool

    def run_epoch(
        self, epoch: int, pieces: Iterable[np.ndarray], report: Callable[[int, Tally], None]
    ) -> Tally:
        """Train on one pass of ids. When this returns or raises, every thread has stopped."""
        cancelled = np.zeros(1, np.uint8)
        seed = self.schedule.epoch_seed(epoch)
        tally, read = Tally(), Tally()
        running: deque[tuple[int, int, list[Future[Tally]]]] = deque()

        def collect(backlog: int) -> None:
            """Add up the finished batches, and wait until at most `backlog` are left."""
            while running and (len(running) > backlog or all(f.done() for f in running[0][2])):
                tally.words, tally.sentences, futures = running.popleft()
                result = Tally.of_tables([future.result() for future in futures])
                tally.kept += result.kept
                tally.pairs += result.pairs
                tally.loss += result.loss
                report(epoch, tally)

        with ExitStack() as stack:
            pools = [
                [self._start_thread(blocks, cancelled, stack) for _ in range(count)]
                for blocks, count in zip(self.owners, self.threads, strict=True)
            ]
            stack.callback(cancelled.fill, 1)  # runs before the threads are joined
            for number, batch in enumerate(batches(pieces, self.sampling.reach)):
                start_alpha = self.schedule.alpha(epoch, read.words, read.sentences)
                ends = int(np.count_nonzero(batch.ids[batch.start : batch.stop] == SENTENCE_END))
                read.sentences += ends
                read.words += batch.stop - batch.start - ends
                alphas = start_alpha, self.schedule.alpha(epoch, read.words, read.sentences)
                futures = [pool[number % len(pool)](batch, seed, alphas) for pool in pools]
                running.append((read.words, read.sentences, futures))
                collect(BACKLOG * max(self.threads))
            collect(0)
        return tally

    def _start_thread(
        self, blocks: Sequence[Block], cancelled: np.ndarray, stack: ExitStack
    ) -> Callable[..., Future[Tally]]:
        """Start a thread, and return the function that hands it a batch."""
        trainers = [
            Trainer(block, self.sampling, simd_path(), self.compute_loss, cancelled)
            for block in blocks
        ]

        def work(batch: Batch, seed: int, alphas: tuple[float, float]) -> Tally:
            results = [trainer.train(*batch, seed, *alphas) for trainer in trainers]
            for block in blocks:
                # The first rows are the frequent words, which blow up first.
                check_converging(block.arrays["inputs"][:64], self.schedule.start_alpha)
            return Tally.of_tables([Tally(0, 0, *result) for result in results])

        thread = stack.enter_context(ThreadPoolExecutor(1, "eco-train"))
        return lambda *job: thread.submit(work, *job)
