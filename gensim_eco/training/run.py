"""One call of `train`: its epochs, callbacks, checkpoints and reports."""

import logging
import time
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain

import numpy as np
from gensim.models import Word2Vec

from ..paths import as_path
from ..store.locks import claiming
from .blocks import moved_into_blocks, share_tables, share_threads
from .corpus import Corpus, FileCorpus
from .lifecycle import Lifecycle, RunState
from .sampling import Sampling
from .settings import RunOptions
from .threads import Progress, Tally, TrainingThreads, check_converging
from .weights import trainable_tables

logger = logging.getLogger(__name__)


class Run:
    """Takes a model through the epochs that a `RunState` has left."""

    def __init__(
        self, model: Word2Vec, life: Lifecycle, state: RunState, corpus: Corpus, options: RunOptions
    ) -> None:
        self.model = model
        self.life = life
        self.state = state
        self.corpus = corpus
        self.options = options
        self.started = time.perf_counter()
        self.last_logged = self.started
        self.words_before = sum(tally.words for tally in state.tallies)  # of a resumed run

    def start(self) -> tuple[int, int]:
        """Train to the end. Returns the words that were trained on and the words that were read."""
        if self.options.checkpoint and isinstance(self.corpus, FileCorpus):
            self.state.corpus_checksum = self.corpus.checksum(self.model.wv.key_to_index)
        self.life.end_run(self.model.wv)  # a model saved by a callback is still in its old run
        return self._complete()

    def resume(self) -> None:
        """Go on from a checkpoint, on the corpus that it was training on."""
        if not self._has_the_same_corpus():
            raise ValueError(
                f"This is not the corpus that {self.options.checkpoint} was training on. "
                "Give the same text, or start a new run."
            )
        self._complete()

    def _has_the_same_corpus(self) -> bool:
        """A file is told by its checksum, and sentences by their number of words."""
        state = self.state
        if isinstance(self.corpus, FileCorpus) and state.corpus_checksum is not None:
            return self.corpus.checksum(self.model.wv.key_to_index) == state.corpus_checksum
        return not state.tallies or self.corpus.count().total_words == state.tallies[-1].words

    def _complete(self) -> tuple[int, int]:
        # Two runs that took turns at one checkpoint could each resume as the other.
        checkpoint = self.options.checkpoint
        with claiming(as_path(checkpoint)) if checkpoint else nullcontext():
            self._train_and_finish()
            return self._sum_up()

    def _train_and_finish(self) -> None:
        """Train the epochs that are left. However that ends, the model is out of its run."""
        model = self.model
        try:
            self.life.begin_run(model, self.state)
            self._call("on_train_begin")
            while len(self.state.tallies) < self.state.schedule.epochs:
                self._call("on_epoch_begin")
                self._train(self._next_epochs())
                self._call("on_epoch_end")
                if self.options.checkpoint:
                    model.save(self.options.checkpoint)
            if isinstance(self.corpus, FileCorpus):
                self.corpus.release()  # the steps below need the memory
            self.life.complete_run(model)
        except FloatingPointError:
            self.life.end_run(model.wv, diverged=True)
            raise
        finally:
            self.life.end_run(model.wv)
        model.wv.fill_lookup()

    def _sum_up(self) -> tuple[int, int]:
        """Record the finished run. Returns the words that were trained on and those read."""
        kept = sum(tally.kept for tally in self.state.tallies)
        read = sum(tally.words for tally in self.state.tallies)
        seconds = time.perf_counter() - self.started
        self.model.total_train_time += seconds
        self.model.add_lifecycle_event(
            "train", msg=f"training on {read} raw words ({kept} effective) took {seconds:.1f}s"
        )
        for callback in self.options.callbacks:
            callback.on_train_end(self.model)
        return kept, read

    def _next_epochs(self) -> range:
        """Moving the tables takes time, so they stay with the threads if nobody looks between."""
        done = len(self.state.tallies)
        if self.options.callbacks or self.options.checkpoint:
            return range(done, done + 1)
        return range(done, self.state.schedule.epochs)

    def _call(self, event: str) -> None:
        for callback in self.options.callbacks:
            getattr(callback, event)(self.model)
        self.life.begin_run(self.model, self.state)  # a callback may have called align_tables()

    def _train(self, epochs: range) -> None:
        """Train some epochs in a row. A callback may have changed anything since the last ones."""
        model = self.model
        tables = trainable_tables(model)
        self.state.schedule = replace(
            self.state.schedule, start_alpha=model.alpha, end_alpha=model.min_alpha
        )
        model.wv.norms = None
        if self.options.client is None:
            self._train_in_threads(epochs, tables)
        else:
            self._train_on_cluster(epochs)
        for table in tables.values():
            check_converging(table, model.alpha)

    def _train_in_threads(self, epochs: range, tables: dict[str, np.ndarray]) -> None:
        model = self.model
        owners = share_tables(model.wv.layout, model.workers)
        threads = share_threads(owners, model.workers)
        trainers = TrainingThreads(
            owners, threads, Sampling.of(model), self.state.schedule, model.compute_loss
        )
        blocks = list(chain.from_iterable(owners))
        with self.life.with_threads(model), moved_into_blocks(tables, blocks):
            for epoch in epochs:
                ids = self.corpus.ids(model.wv.key_to_index)
                self._record(trainers.run_epoch(epoch, ids, self._report))

    def _train_on_cluster(self, epochs: range) -> None:
        from .distributed import train_on_cluster  # Dask is an extra

        assert isinstance(self.corpus, FileCorpus)
        tallies = train_on_cluster(
            self.options.client, self.model, self.corpus, self.state.schedule, epochs, self._report
        )
        self._report(epochs[-1], tallies[-1])
        for tally in tallies:
            self._record(tally)

    def _record(self, tally: Tally) -> None:
        """Check a finished epoch's tally, and add it to the run and to the model."""
        model = self.model
        schedule = self.state.schedule
        epoch = len(self.state.tallies)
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
                epoch + 1,
                tally.words,
                schedule.total_words,
            )
        self.state.tallies.append(tally)
        model.min_alpha_yet_reached = schedule.alpha(epoch, tally.words, tally.sentences)
        if model.compute_loss:
            model.running_training_loss += tally.loss
            model.loss_history.append(tally.mean_loss)
            model.wv.meta["loss_history"] = list(model.loss_history)
        logger.info("EPOCH %i: %i words, %i pairs", epoch, tally.words, tally.pairs)

    def _report(self, epoch: int, tally: Tally) -> None:
        """Tell the user's function, and now and then the log, how far an epoch has come."""
        schedule = self.state.schedule
        now = time.perf_counter()
        words = sum(recorded.words for recorded in self.state.tallies) + tally.words
        # A cluster reports its epochs' tallies only at the end.
        unrecorded_epochs = epoch - len(self.state.tallies)
        words += unrecorded_epochs * (schedule.total_words or 0)
        progress = Progress(
            epoch=epoch + 1,
            epochs=schedule.epochs,
            fraction=schedule.fraction(epoch, tally.words, tally.sentences),
            words=words,
            words_per_second=(words - self.words_before) / max(now - self.started, 1e-9),
            loss=tally.mean_loss if self.model.compute_loss else None,
        )
        if self.options.progress:
            self.options.progress(progress)
        if now - self.last_logged >= self.options.report_delay:
            self.last_logged = now
            logger.info(
                "PROGRESS: %.1f%%, %.0f words/s", 100 * progress.fraction, progress.words_per_second
            )
