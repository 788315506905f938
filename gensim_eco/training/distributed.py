"""Counting and training on a Dask cluster.

The tables share nothing, so each task trains its own over the whole corpus and sends them back.
A task is a pure function of its arguments: when a worker dies, Dask runs it again elsewhere.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, Future, get_client, get_worker, wait
from gensim.models import Word2Vec

from .blocks import Block, share_tables
from .corpus import Counts, FileCorpus
from .interrupts import uninterrupted
from .sampling import Sampling
from .threads import Schedule, Tally, TrainingThreads
from .weights import fill_initial, trainable_tables

_POLL_SECONDS = 0.5
PATIENCE_SECONDS = 600  # for a lost worker to be replaced
Pieces = dict[tuple[str, int], np.ndarray]  # single tables, by name and first column


class NoWorkersError(RuntimeError, ConnectionError):
    """The cluster has nobody to do the work."""


class _SharedCorpus:
    """Files that a worker opens for itself, once it has seen that they are the client's."""

    def __init__(self, files: list[Path], encoding: str | None, spool: bool = False) -> None:
        self._sizes = [(file.absolute(), file.stat().st_size) for file in files]
        self._encoding = encoding
        self._spool = spool

    @contextmanager
    def opened(self) -> Iterator[FileCorpus]:
        """The corpus, on a worker. Any error in reading it names that worker."""
        worker = f"Dask worker {get_worker().name} at {get_worker().address}"
        try:
            for file, size in self._sizes:
                file.open("rb").close()
                if file.stat().st_size != size:
                    raise OSError(f"its {file} differs from the client's")
        except OSError as error:
            raise OSError(
                f"{worker} can't read the corpus: {error}. "
                "Put it on storage that every worker sees under the same path."
            ) from None
        try:
            yield FileCorpus([file for file, _ in self._sizes], self._encoding, self._spool)
        except OSError as error:
            raise OSError(f"{worker} failed: {error}") from error

    def count(self) -> Counts:
        with self.opened() as corpus:
            return corpus.count()


@dataclass(frozen=True)
class _Job:
    """What all tasks of a run have in common."""

    name: str
    corpus: _SharedCorpus
    keys: list[Any]
    table_names: list[str]
    sampling: Sampling
    schedule: Schedule
    epochs: range
    compute_loss: bool


def count_on_cluster(client: Client, corpus: FileCorpus) -> Counts:
    """Count each file in a task of its own, and add the counts up in the files' order."""
    _count_threads(client)  # refuses a cluster without workers
    parts = [_SharedCorpus([file], corpus.encoding) for file in corpus.files]
    futures = [client.submit(part.count, pure=False) for part in parts]
    total = Counts({})
    try:
        while futures:
            for _ in _watch(client, "spacy-eco-count", futures[:1]):
                pass  # counting has no progress to report
            total.add(futures[0].result())
            del futures[0]
    finally:
        client.cancel(futures)
    return total


def train_on_cluster(
    client: Client,
    model: Word2Vec,
    corpus: FileCorpus,
    schedule: Schedule,
    epochs: range,
    report: Callable[[int, Tally], None],
) -> list[Tally]:
    """Train these epochs, write the tables into the model, and return each epoch's tally."""
    tables = trainable_tables(model)
    job = _Job(
        name=f"spacy-eco-{secrets.token_hex(8)}",
        corpus=_SharedCorpus(corpus.files, corpus.encoding, spool=not model.max_vocab_size),
        keys=model.wv.index_to_key,
        table_names=list(tables),
        sampling=Sampling.of(model),
        schedule=schedule,
        epochs=epochs,
        compute_loss=model.compute_loss,
    )
    owners = share_tables(model.wv.layout, _count_threads(client))
    futures = [
        client.submit(_train, job, number, blocks, _changed(tables, blocks, model.seed), pure=False)
        for number, blocks in enumerate(owners)
    ]
    tallies_by_owner = []
    try:
        for states in _watch(client, job.name, futures):
            epoch, *totals = min(states)  # of the slowest task
            report(epoch, Tally(*totals))
        # Only now, so that a failed task never leaves some tables trained and others not.
        for future in futures:
            pieces, tallies = future.result()
            tallies_by_owner.append(tallies)
            with uninterrupted():
                for (name, column), piece in pieces.items():
                    tables[name][:, column : column + piece.shape[1]] = piece
    finally:
        client.set_metadata([job.name, "stop"], True)
        client.cancel(futures)
    return [Tally.of_tables(tallies) for tallies in zip(*tallies_by_owner, strict=True)]


def _watch(client: Client, name: str, futures: list[Future]) -> Iterator[list[Any]]:
    """Wait for the tasks, yielding how far each has come. Raises a failed task's error."""
    last_had_workers = time.monotonic()
    while True:
        waiting = [future for future in futures if not future.done()]
        if not waiting:
            return
        with client.as_current(), suppress(asyncio.TimeoutError):
            wait(waiting, _POLL_SECONDS, "FIRST_COMPLETED")
        for future in futures:
            if future.done() and future.status != "finished":
                future.result()  # raises its error
        if client.nthreads():
            last_had_workers = time.monotonic()
        elif time.monotonic() - last_had_workers > PATIENCE_SECONDS:
            raise NoWorkersError(
                f"The cluster has had no workers for {PATIENCE_SECONDS} seconds. Start some and "
                "train again; with checkpoint=, finished epochs are kept."
            )
        states = [client.get_metadata([name, str(n)], None) for n in range(len(futures))]
        if all(states):
            yield states


def _count_threads(client: Client) -> int:
    """How many tasks the cluster can run at once."""
    threads = sum(client.nthreads().values())
    if not threads:
        raise NoWorkersError("The cluster has no workers. Start some: client.wait_for_workers(n).")
    return threads


def _changed(tables: dict[str, np.ndarray], blocks: list[Block], seed: int) -> Pieces:
    """The tables that a worker can't make itself: none, for a new model."""
    owned_columns = [columns for block in blocks for columns in block.columns]
    pieces = {}
    for name, table in tables.items():
        for columns in owned_columns:
            initial = np.zeros_like(table[:, columns])
            if name == "inputs":
                fill_initial(initial, seed, columns.start)
            if not np.array_equal(initial, table[:, columns]):
                pieces[name, columns.start] = table[:, columns].copy()
    return pieces


def _train(job: _Job, number: int, plans: list[Block], given: Pieces) -> tuple[Pieces, list[Tally]]:
    """The task of owner `number`, on a worker: its trained tables, and each epoch's tally."""
    # A task that runs again must not start from the arrays of its first try.
    blocks = [replace(plan, arrays={}) for plan in plans]
    pieces = _fill_blocks(job, blocks, given)
    client = get_client()
    last_told = 0.0

    def report(epoch: int, tally: Tally) -> None:
        nonlocal last_told
        if time.monotonic() - last_told >= _POLL_SECONDS:
            last_told = time.monotonic()
            client.set_metadata([job.name, str(number)], [epoch, *astuple(tally)])
            if client.get_metadata([job.name, "stop"], False):
                raise RuntimeError("The client stopped the run.")

    trainers = TrainingThreads([blocks], [1], job.sampling, job.schedule, job.compute_loss)
    keys = {key: index for index, key in enumerate(job.keys)}
    with job.corpus.opened() as corpus:
        tallies = [trainers.run_epoch(epoch, corpus.ids(keys), report) for epoch in job.epochs]
    return pieces, tallies


def _fill_blocks(job: _Job, blocks: list[Block], given: Pieces) -> Pieces:
    """Give the blocks their arrays, with the given tables or new ones. Returns a view of each."""
    pieces: Pieces = {}
    for block in blocks:
        for name in job.table_names:
            array = block.allocate(name, len(job.keys))
            for in_table, in_block in block.places():
                key = (name, in_table.start)
                pieces[key] = array[:, in_block]
                if key in given:
                    pieces[key][:] = given[key]
                elif name == "inputs":
                    fill_initial(pieces[key], job.schedule.seed, in_table.start)
    return pieces
