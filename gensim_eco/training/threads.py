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
_FREQUENT_ROWS = 64  # the first rows are the frequent words, which blow up first


@dataclass(frozen=True)
class Progress:
    """What a `progress` function is told several times a second.

    Attributes:
        epoch: the one under way, counted from 1.
        epochs: how many the run has.
        fraction: the share of the whole run that is done.
        words: how many were read so far, in all epochs.
        words_per_second: the speed since the run started or was resumed.
        loss: the mean for a pair in this epoch, or None if `compute_loss` is off.

    >>> from gensim_eco import EcoWord2Vec
    >>> reports = []
    >>> model = EcoWord2Vec([["red", "tape"]] * 50, epochs=2, progress=reports.append)
    >>> reports[-1].epoch, reports[-1].epochs
    (2, 2)
    """

    epoch: int
    epochs: int
    fraction: float
    words: int
    words_per_second: float
    loss: float | None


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
        """The seed of the kernel's random choices in this epoch."""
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
        pairs = sum(part.pairs for part in parts)
        loss = sum(part.loss for part in parts)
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


class _Submitted(NamedTuple):
    """A batch that the owners are working on, and how much of the epoch is read with it."""

    words: int
    sentences: int
    futures: list[Future[Tally]]

    def is_done(self) -> bool:
        return all(future.done() for future in self.futures)


def simd_path() -> str:
    """The kernel to run: the fastest that the CPU has, unless ECO_SIMD names another."""
    return os.environ.get("ECO_SIMD") or simd_paths()[0]


def batches(pieces: Iterable[np.ndarray], reach: int) -> Iterator[Batch]:
    """Cut a stream of ids at fixed places, so that how it was read makes no difference.

    Each batch has `reach` places of context on either side.
    """
    held: list[np.ndarray] = []
    held_size = 0
    start = 0  # of the next batch, among the held ids
    position = 0
    for piece in pieces:
        held.append(piece)
        held_size += len(piece)
        if held_size < start + BATCH + reach:
            continue
        ids = np.concatenate(held)
        while len(ids) >= start + BATCH + reach:
            stop = start + BATCH
            yield Batch(ids[: stop + reach], start, stop, position)
            position += BATCH
            # The end of this batch stays, as the next one's context.
            start = min(reach, stop)
            ids = ids[stop - start :]
        held = [ids]
        held_size = len(ids)
    if held_size > start:
        yield Batch(np.concatenate(held), start, held_size, position)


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
        read = Tally()  # what has been handed out
        trained = Tally()  # what has come back
        submitted: deque[_Submitted] = deque()

        def collect(backlog: int) -> None:
            """Add up the finished batches, and wait until at most `backlog` are left."""
            while submitted and (len(submitted) > backlog or submitted[0].is_done()):
                oldest = submitted.popleft()
                result = Tally.of_tables([future.result() for future in oldest.futures])
                trained.words = oldest.words
                trained.sentences = oldest.sentences
                trained.kept += result.kept
                trained.pairs += result.pairs
                trained.loss += result.loss
                report(epoch, trained)

        with ExitStack() as stack:
            pools = []
            for blocks, count in zip(self.owners, self.threads, strict=True):
                pools.append([self._start_thread(blocks, cancelled, stack) for _ in range(count)])
            stack.callback(cancelled.fill, 1)  # runs before the threads are joined

            for number, batch in enumerate(batches(pieces, self.sampling.reach)):
                start_alpha = self.schedule.alpha(epoch, read.words, read.sentences)
                ends = int(np.count_nonzero(batch.ids[batch.start : batch.stop] == SENTENCE_END))
                read.sentences += ends
                read.words += batch.stop - batch.start - ends
                end_alpha = self.schedule.alpha(epoch, read.words, read.sentences)

                # Every owner gets every batch, and its threads take turns.
                on_turn = [pool[number % len(pool)] for pool in pools]
                futures = [submit(batch, seed, start_alpha, end_alpha) for submit in on_turn]
                submitted.append(_Submitted(read.words, read.sentences, futures))
                collect(BACKLOG * max(self.threads))
            collect(0)
        return trained

    def _start_thread(
        self, blocks: Sequence[Block], cancelled: np.ndarray, stack: ExitStack
    ) -> Callable[..., Future[Tally]]:
        """Start a thread, and return the function that hands it a batch."""
        trainers = [
            Trainer(block, self.sampling, simd_path(), self.compute_loss, cancelled)
            for block in blocks
        ]

        def work(batch: Batch, seed: int, start_alpha: float, end_alpha: float) -> Tally:
            tallies = []
            for trainer in trainers:
                kept, pairs, loss = trainer.train(*batch, seed, start_alpha, end_alpha)
                tallies.append(Tally(kept=kept, pairs=pairs, loss=loss))
            for block in blocks:
                check_converging(block.arrays["inputs"][:_FREQUENT_ROWS], self.schedule.start_alpha)
            return Tally.of_tables(tallies)

        thread = stack.enter_context(ThreadPoolExecutor(1, "eco-train"))
        return lambda *job: thread.submit(work, *job)
