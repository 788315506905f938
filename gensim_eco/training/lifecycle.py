"""The one owner of a model's life cycle: whose the tables are, and what their rows mean.

The rows of `wv.vectors` are either raw input rows or, after the finish, word vectors. A run undoes
the finish, hands the tables to its threads, and at its end aligns and finishes them again.
`wv.stage` tells the vectors what they may answer meanwhile.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from gensim.models import Word2Vec

from ..composition import composition_named
from ..keyed.state import Stage
from ..subwords import Subwords
from ..vectors import EcoKeyedVectors
from . import weights
from .alignment import align
from .finishing import Finish, fit_finish
from .function_words import find_function_words
from .interrupts import uninterrupted
from .threads import Schedule, Tally
from .word_order import untaught_grammar


@dataclass
class RunState:
    """How far a run has come: with the model, all that a checkpoint needs."""

    schedule: Schedule
    tallies: list[Tally] = field(default_factory=list)  # of the epochs that are done
    corpus_checksum: int | None = None
    earlier: tuple[Finish, Subwords | None] | None = None  # the finish that this run undid
    frozen: tuple[np.ndarray, np.ndarray] | None = None  # fully locked rows and their vectors


@dataclass
class Lifecycle:
    """A model's finish, if one is applied, and its run, if one is under way.

    It is saved with the model, and takes the model as an argument so as not to keep it alive.
    """

    finish: Finish | None = None
    run: RunState | None = None

    def reset(self, model: Word2Vec) -> None:
        """Forget all training, and start the tables afresh."""
        self.finish = None
        self.run = None
        model.wv.subwords = None
        model.wv.terms = None
        model.wv.grammar = None
        model.wv.vectors = np.zeros((0, model.vector_size), np.float32)
        model.wv.stage = "ready"
        model.train_count = 0
        model.loss_history = []
        model.wv.meta.pop("loss_history", None)
        for name in ("syn1", "syn1neg"):
            vars(model).pop(name, None)

    def add_rows(self, model: Word2Vec) -> None:
        """Give the vocabulary's new words rows of the same kind as the others'."""
        first = len(model.wv.vectors)
        with uninterrupted():
            weights.grow(model)
            if self.finish is not None:
                self.finish.apply(model.wv, first)
        if model.wv.grammar is not None:
            self._fit_grammar(model)  # the counts have changed

    def input_rows(self, wv: EcoKeyedVectors, rows: np.ndarray) -> np.ndarray:
        """These words' rows as the kernel trained them."""
        if self.finish is None:
            return wv.vectors[rows]
        return self.finish.input_rows(wv, rows)

    def begin_run(self, model: Word2Vec, run: RunState) -> None:
        """Start a run, or go on with it."""
        with uninterrupted():
            self.run = run
            model.wv.terms = None  # their rows correct word vectors that are about to move
            if self.finish is not None:
                # Undoing a finish and applying it again would change the last bits of locked rows.
                locks = weights.row_locks(model.wv)
                if locks is not None:
                    rows = np.flatnonzero(locks == 0)
                    run.frozen = (rows, model.wv.vectors[rows])
                run.earlier = self._undo_finish(model.wv)
            has_steps_to_come = _will_align(model) or _has_a_finish(model)
            _enter(model.wv, "unfinished" if has_steps_to_come else "ready")

    @contextmanager
    def with_threads(self, model: Word2Vec) -> Iterator[None]:
        """Make reading a table that the threads have an error, and not a wrong answer."""
        homes = [(vars(model.wv), "vectors"), (vars(model), "syn1neg"), (vars(model), "syn1")]
        hidden = [(home, name, home[name]) for home, name in homes if name in home]
        stage = model.wv.stage
        try:
            model.wv.stage = "in threads"
            for home, name, _ in hidden:
                del home[name]
            yield
        finally:
            with uninterrupted():
                for home, name, table in hidden:
                    home[name] = table
                model.wv.stage = stage

    def complete_run(self, model: Word2Vec) -> None:
        """Take the steps that follow the last epoch."""
        locked = weights.row_locks(model.wv) is not None
        if _will_align(model) and not locked:
            _align(model)
        # Locked rows stay where they are, so the others must stay in the same space.
        keeps_earlier_finish = locked and self.run is not None and self.run.earlier is not None
        if not keeps_earlier_finish:
            self._fit_finish(model, keep_rows=locked)
        self._fit_grammar(model)
        model.train_count += 1

    def end_run(self, wv: EcoKeyedVectors, diverged: bool = False) -> None:
        """End the run, whole or not: put back the finish that it undid, and the locked rows."""
        run = self.run
        if run is None:
            return
        with uninterrupted():
            if diverged:
                wv.stage = "diverged"
            if self.finish is None and run.earlier is not None and wv.stage != "diverged":
                self._apply_finish(wv, *run.earlier)
            if run.frozen is not None:
                _restore_locked_rows(wv, *run.frozen)
            self.run = None
            wv.norms = None

    def realign(self, model: Word2Vec) -> None:
        """Align and finish the tables now, whatever state they are in."""
        weights.trainable_tables(model)
        self.end_run(model.wv)
        model.wv.terms = None
        earlier_finish = self.finish
        earlier_subwords = model.wv.subwords
        try:
            self._undo_finish(model.wv)
            _align(model)
            self._fit_finish(model, keep_rows=False)
        finally:
            if self.finish is None and earlier_finish is not None:  # it was stopped halfway
                self._apply_finish(model.wv, earlier_finish, earlier_subwords)
        self._fit_grammar(model)

    def _fit_grammar(self, model: Word2Vec) -> None:
        """Fit the grammar, unless the model is from before grammars, or of the paper's preset."""
        wv = model.wv
        if wv.grammar is None and not composition_named(wv.composition).headed:
            return
        wv.grammar = None
        # Its weights are made for parts of fixed lengths, which come with a spelling part.
        if model.negative and wv.layout.spelling_size:
            function_words = find_function_words(model, lambda rows: self.input_rows(wv, rows))
            wv.grammar = untaught_grammar(wv, function_words)

    def _fit_finish(self, model: Word2Vec, keep_rows: bool) -> None:
        if _has_a_finish(model):
            finish, subwords = fit_finish(model.wv, model.subwords, keep_rows, model.workers)
            self._apply_finish(model.wv, finish, subwords)
        _enter(model.wv, "ready")

    def _apply_finish(self, wv: EcoKeyedVectors, finish: Finish, subwords: Subwords | None) -> None:
        with uninterrupted():
            self.finish = finish
            wv.subwords = subwords
            wv.norms = None
            _enter(wv, "ready")
            finish.apply(wv)

    def _undo_finish(self, wv: EcoKeyedVectors) -> tuple[Finish, Subwords | None] | None:
        """Make the rows raw again. Returns what `_apply_finish` needs to put the finish back."""
        finish = self.finish
        if finish is None:
            return None
        with uninterrupted():
            finish.undo(wv)
            subwords = wv.subwords
            self.finish = None
            wv.subwords = None
            wv.norms = None
        return finish, subwords


def _enter(wv: EcoKeyedVectors, stage: Stage) -> None:
    if wv.stage != "diverged":  # only `reset` mends that
        wv.stage = stage


def _restore_locked_rows(wv: EcoKeyedVectors, rows: np.ndarray, vectors: np.ndarray) -> None:
    """Give these rows their vectors back, unless a callback has unlocked them since."""
    locks = weights.row_locks(wv)
    if locks is not None:
        still_locked = locks[rows] == 0
        wv.vectors[rows[still_locked]] = vectors[still_locked]


def _will_align(model: Word2Vec) -> bool:
    """Only the first training ends by aligning the tables."""
    return bool(model.align and not model.train_count)


def _has_a_finish(model: Word2Vec) -> bool:
    return bool(model.subwords or model.wv.layout.topic_size)


def _align(model: Word2Vec) -> None:
    inputs, *outputs = weights.trainable_tables(model).values()
    align(model.wv.layout, inputs, outputs, model.wv.counts())
    model.wv.norms = None
