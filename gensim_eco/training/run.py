"""One call of `train`: its epochs, callbacks and checkpoints, and the steps that follow them."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..io.text import PathLike
from ..subwords import Subwords
from .blocks import lent, share_tables, share_threads
from .corpus import Corpus, FileCorpus
from .finishing import Finish
from .interrupts import uninterrupted
from .threads import Crew, Progress, Schedule, Tally, check_converging

if TYPE_CHECKING:
    from ..model import EcoWord2Vec

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Surroundings:
    """What a run talks to. None of it is saved with the model."""

    progress: Callable[[Progress], None] | None = None
    checkpoint: PathLike | None = None
    client: Any = None
    callbacks: Sequence[Any] = ()
    report_delay: float = 1.0


@dataclass
class RunState:
    """How far a run has come: with the model, all that a checkpoint needs."""

    schedule: Schedule
    tallies: list[Tally] = field(default_factory=list)  # of the epochs that are done
    corpus_checksum: int | None = None
    earlier: tuple[Finish, Subwords | None] | None = None  # the finish that this run undid
    frozen: tuple[np.ndarray, np.ndarray] | None = None  # fully locked rows and their vectors


def settle(model: EcoWord2Vec) -> None:
    """End the model's run, whole or not: put back the finish it undid, and the locked rows."""
    if (state := model._run) is None:
        return
    with uninterrupted():
        if model._finish is None and state.earlier is not None and not model.wv._diverged:
            model._apply_finish(*state.earlier)
        if state.frozen is not None and (locks := model._locks()) is not None:
            rows, vectors = state.frozen
            model.wv.vectors[rows[locks[rows] == 0]] = vectors[locks[rows] == 0]
        model._run = model.wv.norms = None


class Run:
    """Takes a model through the epochs that its `RunState` has left."""

    def __init__(
        self, model: EcoWord2Vec, state: RunState, corpus: Corpus, around: Surroundings
    ) -> None:
        self.model, self.state, self.corpus, self.around = model, state, corpus, around
        self.started = self.last_logged = time.perf_counter()
        self.words_before = sum(tally.words for tally in state.tallies)

    def complete(self) -> tuple[int, int]:
        """Train to the end. Returns the words that were trained on and the words that were read."""
        model, state = self.model, self.state
        try:
            self._begin()
            self._call("on_train_begin")
            while (done := len(state.tallies)) < state.schedule.epochs:
                # Moving the tables takes time, so they stay with the threads if nobody looks.
                watched = self.around.callbacks or self.around.checkpoint
                self._call("on_epoch_begin")
                self._train(range(done, done + 1 if watched else state.schedule.epochs))
                self._call("on_epoch_end")
                if self.around.checkpoint:
                    model.save(self.around.checkpoint)
            if isinstance(self.corpus, FileCorpus):
                self.corpus.release()  # the steps below need the memory
            locked = model._locks() is not None
            if model.align and not model.train_count and not locked:
                model._align()
            # Locked rows stay where they are, so the others must stay in the same space.
            if state.earlier is None or not locked:
                model._refinish(keep_rows=locked)
            model.train_count += 1
            model.wv._unfinished = False
        except FloatingPointError:
            model.wv._diverged = True
            raise
        finally:
            settle(model)
        kept, read = (sum(getattr(t, name) for t in state.tallies) for name in ("kept", "words"))
        seconds = time.perf_counter() - self.started
        model.total_train_time += seconds
        model.add_lifecycle_event(
            "train", msg=f"training on {read} raw words ({kept} effective) took {seconds:.1f}s"
        )
        for callback in self.around.callbacks:
            callback.on_train_end(model)
        return kept, read

    def _begin(self) -> None:
        model, state = self.model, self.state
        with uninterrupted():
            model._run = state
            if model._finish is not None:
                if (locks := model._locks()) is not None:
                    rows = np.flatnonzero(locks == 0)
                    state.frozen = rows, model.wv.vectors[rows]
                state.earlier = model._finish, model.wv.subwords
                model._undo_finish()
            aligns = model.align and not model.train_count
            model.wv._unfinished = aligns or model._finishes()

    def _call(self, event: str) -> None:
        for callback in self.around.callbacks:
            getattr(callback, event)(self.model)
        self._begin()  # again, as a callback may have called align_tables()

    def _train(self, epochs: range) -> None:
        """Some epochs in a row. A callback may have changed anything since the last ones."""
        model, state = self.model, self.state
        tables = model._trainable_tables()
        state.schedule = replace(state.schedule, start_alpha=model.alpha, end_alpha=model.min_alpha)
        model.wv.norms = None
        if self.around.client is not None:
            from .distributed import train_on_cluster

            assert isinstance(self.corpus, FileCorpus)
            tallies = train_on_cluster(
                self.around.client, model, self.corpus, state.schedule, epochs, self._report
            )
            self._report(epochs[-1], tallies[-1])
            for tally in tallies:
                self._record(tally)
        else:
            owners = share_tables(model.wv.layout, model.workers)
            threads = share_threads(owners, model.workers)
            crew = Crew(owners, threads, model._sampling(), state.schedule, model.compute_loss)
            with self._hidden_tables(), lent(tables, [b for blocks in owners for b in blocks]):
                for epoch in epochs:
                    ids = self.corpus.ids(model.wv.key_to_index)
                    self._record(crew.run_epoch(epoch, ids, self._report))
        for table in tables.values():
            check_converging(table, model.alpha)

    @contextmanager
    def _hidden_tables(self) -> Iterator[None]:
        """Make reading a lent table an error, and not a wrong answer."""
        wv = self.model.wv
        own = self.model.__dict__
        homes = [(wv.__dict__, "vectors"), (own, "syn1neg"), (own, "syn1")]
        hidden = [(home, name, home[name]) for home, name in homes if name in home]
        try:
            wv._in_training, wv._composer = True, None
            for home, name, _ in hidden:
                del home[name]
            yield
        finally:
            with uninterrupted():
                for home, name, table in hidden:
                    home[name] = table
                del wv._in_training

    def _record(self, tally: Tally) -> None:
        model, schedule, epoch = self.model, self.state.schedule, len(self.state.tallies)
        if not tally.words:
            raise ValueError(
                f"The corpus was empty in epoch {epoch + 1}. If it wraps a one-shot iterator, use "
                "a list, a class whose __iter__ starts over, or corpus_file=."
            )
        if not tally.pairs:
            logger.warning("Epoch %i met no two known words near each other.", epoch + 1)
        if schedule.total_words not in (None, tally.words):
            logger.warning(
                "Epoch %i read %i words and not the %i expected, so alpha fell at the wrong pace. "
                "Pass total_words.",
                *(epoch + 1, tally.words, schedule.total_words),
            )
        self.state.tallies.append(tally)
        model.min_alpha_yet_reached = schedule.alpha(epoch, tally.words, tally.sentences)
        if model.compute_loss:
            model.running_training_loss += tally.loss
            model.loss_history.append(tally.mean_loss)
            model.wv.meta["loss_history"] = list(model.loss_history)
        logger.info("EPOCH %i: %i words, %i pairs", epoch, tally.words, tally.pairs)

    def _report(self, epoch: int, tally: Tally) -> None:
        schedule, now = self.state.schedule, time.perf_counter()
        done = self.state.tallies
        # A cluster reports its epochs' tallies only at the end.
        words = sum(t.words for t in done) + (epoch - len(done)) * (schedule.total_words or 0)
        words += tally.words
        progress = Progress(
            epoch + 1,
            schedule.epochs,
            schedule.fraction(epoch, tally.words, tally.sentences),
            words,
            (words - self.words_before) / max(now - self.started, 1e-9),
            tally.mean_loss if self.model.compute_loss else None,
        )
        if self.around.progress:
            self.around.progress(progress)
        if now - self.last_logged >= self.around.report_delay:
            self.last_logged = now
            logger.info(
                "PROGRESS: %.1f%%, %.0f words/s", 100 * progress.fraction, progress.words_per_second
            )
