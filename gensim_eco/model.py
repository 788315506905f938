"""The subclass of gensim's Word2Vec."""

from __future__ import annotations

import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from ._kernels.train import alias_table
from .io.pickles import SafeSaveLoad, remove_saved
from .io.text import PathLike
from .subwords import Subwords, most_rows
from .tables import check_finite, row_ranges
from .text_rules import TextRules
from .training import alignment, prediction, sampling, settings, vocabulary, weights
from .training.blocks import padded
from .training.corpus import Corpus, FileCorpus, IterableCorpus, open_corpus
from .training.finishing import Finish, fit_finish
from .training.interrupts import uninterrupted
from .training.run import Run, RunState, Surroundings, settle
from .training.threads import Progress, Schedule
from .vectors import EcoKeyedVectors

logger = logging.getLogger(__name__)

Sentences = Iterable[Sequence[Any]]


class EcoWord2Vec(SafeSaveLoad, Word2Vec):
    """Word2Vec with a table for each offset, so that `wv` can compose ordered phrases.

    It takes gensim's arguments; None picks the default that docs/training.md lists. It adds:

    preset: "paper" for ECO as published, with no alignment, topic part or subwords.
    align: whether to rotate the offsets' tables into one basis after the first training.
    topic_size: the columns of `vector_size` that go to the position-free table; 0 for none.
    subwords: whether to fit character n-grams, which give unseen words a vector.
    text_rules: how the text is cased and split, if the vocabulary would suggest otherwise.
    encoding: of `corpus_file`, if it is not UTF-8.
    checkpoint: a file to save to after every epoch, for `resume`.
    progress: a function that is passed a `Progress` several times a second.
    client: a `dask.distributed.Client` whose workers count and train on `corpus_file`.
    """

    alpha: float
    min_alpha: float
    epochs = settings.EPOCHS  # until it is set, or chosen by the corpus's size
    min_count: int
    sample: float | None
    compute_loss: bool

    _transient = ("_surroundings", "_counted_file")
    _surroundings = Surroundings()
    _counted_file: FileCorpus | None = None  # holds the ids from the vocabulary pass

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: PathLike | None = None,
        vector_size: int | None = None,
        alpha: float | None = None,
        window: int | None = None,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float | None = 1e-3,
        seed: int = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int | None = None,
        null_word: int = 0,
        trim_rule: vocabulary.TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        preset: str | None = None,
        align: bool | None = None,
        topic_size: int | None = None,
        subwords: bool | None = None,
        text_rules: TextRules | None = None,
        encoding: str | None = None,
        checkpoint: PathLike | None = None,
        progress: Callable[[Progress], None] | None = None,
        client: Any = None,
    ) -> None:
        defaults = settings.preset(preset)
        topic_size = defaults.topic_size if topic_size is None else topic_size
        layout = settings.plan_layout(vector_size, window, topic_size)
        self.preset, self.encoding = preset, encoding
        self.align = defaults.align if align is None else bool(align)
        self.subwords = defaults.subwords if subwords is None else bool(subwords)
        self.loss_history: list[float] = []
        self.wv = EcoKeyedVectors(
            layout.size, layout=layout, composition=defaults.composition, text_rules=text_rules
        )
        self._finish: Finish | None = None
        self._run: RunState | None = None
        self._surroundings = Surroundings(progress, checkpoint, client)
        trains = sentences is not None or corpus_file is not None
        super().__init__(
            vector_size=layout.size,
            alpha=defaults.alpha if alpha is None else alpha,
            window=layout.window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            sample=sample,
            seed=settings.fixed_seed(seed),
            workers=settings.default_workers(layout) if workers is None else workers,
            min_alpha=min_alpha,
            sg=sg,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            epochs=settings.EPOCHS if epochs is None else epochs,
            null_word=null_word,
            trim_rule=None if trains else trim_rule,  # gensim warns that these two go unused
            callbacks=() if trains else callbacks,
            sorted_vocab=sorted_vocab,
            batch_words=batch_words,
            compute_loss=compute_loss,
            comment=comment,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
        )
        if epochs is None and preset is None:
            del self.epochs
        settings.check(self)
        settings.check_surroundings(replace(self._surroundings, callbacks=callbacks or ()))
        if trains:
            self._open(sentences, corpus_file, passes=self.epochs + 1)
            self.build_vocab(sentences, corpus_file, trim_rule=trim_rule)
            totals = self.corpus_count, self.corpus_total_words
            self.train(sentences, corpus_file, *totals, self.epochs, callbacks=callbacks)
            self._surroundings = replace(self._surroundings, checkpoint=None, client=None)

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool | None = None,
        callbacks: Sequence[Any] = (),
        *,
        checkpoint: PathLike | None = None,
        progress: Callable[[Progress], None] | None = None,
        client: Any = None,
    ) -> tuple[int, int]:
        """As in gensim. Returns the words trained on and the words read, over all epochs."""
        if total_words is None and total_examples is None:
            raise ValueError(
                "The learning rate needs the corpus's size. Pass total_words, or total_examples: "
                "after build_vocab on the same corpus, that is model.corpus_count."
            )
        if epochs is None or epochs < 1:
            raise ValueError("Pass the number of epochs, such as epochs=model.epochs.")
        around = Surroundings(
            progress or self._surroundings.progress,
            checkpoint or self._surroundings.checkpoint,
            client or self._surroundings.client,
            callbacks or (),
            report_delay,
        )
        settings.check_surroundings(around)
        corpus = self._open(corpus_iterable, corpus_file, epochs, around.client)
        if not total_words and total_examples == self.corpus_count:
            total_words = self.corpus_total_words  # so that a file and an iterable train alike
        if not (total_words or total_examples):
            raise ValueError("The corpus's size is given as 0. Pass its true total_words.")
        start_alpha = float(self.alpha if start_alpha is None else start_alpha)
        end_alpha = float(self.min_alpha if end_alpha is None else end_alpha)
        settings.check_rates(start_alpha, end_alpha)
        self._check_training_sanity(epochs, total_examples, total_words)
        self.alpha, self.min_alpha, self.epochs = start_alpha, end_alpha, operator.index(epochs)
        self.compute_loss = self.compute_loss if compute_loss is None else bool(compute_loss)
        self.running_training_loss = 0.0
        totals = total_words or None, total_examples
        state = RunState(
            Schedule(self.seed, self.train_count, self.epochs, start_alpha, end_alpha, *totals)
        )
        if around.checkpoint and isinstance(corpus, FileCorpus):
            state.corpus_checksum = corpus.checksum(self.wv.key_to_index)
        self._counted_file = None
        settle(self)  # a model saved by a callback is still in its old run
        return Run(self, state, corpus, around).complete()

    @classmethod
    def resume(
        cls,
        checkpoint: PathLike,
        sentences: Sentences | None = None,
        corpus_file: PathLike | None = None,
        *,
        workers: int | None = None,
        callbacks: Sequence[Any] = (),
        progress: Callable[[Progress], None] | None = None,
        encoding: str | None = None,
        client: Any = None,
    ) -> EcoWord2Vec:
        """Finish the run that wrote `checkpoint`, to the bytes that it would have reached."""
        model: EcoWord2Vec = super().load(checkpoint)
        if (state := model._run) is None:
            raise ValueError(f"{checkpoint} is a finished model. To train it further, use train().")
        model.workers = model.workers if workers is None else workers
        model.encoding = encoding or model.encoding
        around = Surroundings(progress, checkpoint, client, callbacks or ())
        settings.check_surroundings(around)
        model._check_training_sanity(state.schedule.epochs, 1, 1)
        corpus = model._open(sentences, corpus_file, 2, client)
        if isinstance(corpus, FileCorpus) and state.corpus_checksum is not None:
            same = corpus.checksum(model.wv.key_to_index) == state.corpus_checksum
        else:
            same = not state.tallies or corpus.count().total_words == state.tallies[-1].words
        if not same:
            raise ValueError(
                f"This is not the corpus that {checkpoint} was training on. "
                "Give the same text, or start a new run."
            )
        Run(model, state, corpus, around).complete()
        return model

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> EcoWord2Vec:
        """Open what `save` wrote. It runs pickle: load only files that you trust."""
        model: EcoWord2Vec = super().load(fname, mmap)
        if isinstance(model.wv, EcoKeyedVectors):
            model.wv._warn_if_unfinished()
        return model

    @staticmethod
    def remove_checkpoint(checkpoint: PathLike) -> None:
        """Delete a checkpoint and its array files."""
        remove_saved(checkpoint)

    def align_tables(self) -> None:
        """Rotate the offsets' tables into one basis a side, locked rows too.

        No prediction changes. The first training does this by itself, unless rows are locked.
        It also finishes the vectors of a training that was stopped or saved halfway.
        """
        self._trainable_tables()
        settle(self)
        earlier = self._finish and (self._finish, self.wv.subwords)
        try:
            self._undo_finish()
            self._align()
            self._refinish(keep_rows=False)
            self.wv._unfinished = False
        finally:
            if earlier and self._finish is None:
                self._apply_finish(*earlier)

    def predict_output_word(
        self, context_words_list: Sequence[Any], topn: int = 10, *, position: int | None = None
    ) -> list[tuple[Any, float]] | None:
        """The likeliest words for a gap in the context, with their probabilities.

        The gap is before `context_words_list[position]`; by default, in the middle.
        """
        if not self.negative or getattr(self, "syn1neg", None) is None:
            raise RuntimeError("predict_output_word needs a model trained with negative > 0.")
        if isinstance(context_words_list, str):
            raise TypeError("The context is a string. Pass a list of tokens.")
        context = [self.wv.get_index(word, -1) for word in context_words_list]
        position = (len(context) + 1) // 2 if position is None else position
        if not 0 <= position <= len(context):
            raise ValueError(f"position is {position}. It must be from 0 to {len(context)}.")
        noise = sampling.noise_weights(self.wv.counts(), self.ns_exponent)[: len(self.syn1neg)]
        chances = prediction.gap_probabilities(
            self.wv.layout, self._input_rows, self.syn1neg, noise, context, position
        )
        if chances is None:
            logger.warning("No context word within %i places of the gap is known.", self.window)
            return None
        best = np.argsort(-chances, kind="stable")[:topn]
        return [(self.wv.index_to_key[word], float(chances[word])) for word in best]

    def score(
        self,
        sentences: Sentences,
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Each sentence's log probability: the sum over its pairs, each at its own offset."""
        if not self.hs or getattr(self, "syn1", None) is None:
            raise RuntimeError("score needs a model trained with hs=1.")
        rest, paths, scores = iter(sentences), self._paths(), []
        for sentence in islice(rest, total_sentences):
            ids = next(IterableCorpus([sentence]).ids(self.wv.key_to_index))
            scores.append(
                prediction.log_probability(self.wv.layout, self._input_rows, self.syn1, paths, ids)
            )
        if next(rest, None) is not None:
            logger.warning("Stopped after total_sentences=%i sentences.", total_sentences)
        return np.array(scores, np.float32)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that training takes, with each table's rows padded as the kernel holds them."""
        words, layout = vocab_size or len(self.wv), self.wv.layout
        row = sum(padded(columns.stop - columns.start) for columns in layout.tables)
        table = 4 * words * max(row, layout.size)
        report = dict(report or {}, vocab=words * (700 if self.hs else 500), vectors=table)
        report |= {"syn1": table} if self.hs else {}
        report |= {"syn1neg": table} if self.negative else {}
        report |= {"subwords": 4 * most_rows(words) * layout.size} if self.subwords else {}
        return report | {"total": sum(report.values())}

    def reset_from(self, other_model: Word2Vec) -> None:
        """Start afresh with a copy of another model's vocabulary."""
        other = other_model.wv
        counts = dict(zip(other.index_to_key, other.expandos["count"].tolist(), strict=False))
        self._clear_vocabulary()
        vocabulary.add_words(self.wv, counts, counts)
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        self._index_vocabulary()
        self.init_weights()

    # The steps of gensim's build_vocab.

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: PathLike | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: vocabulary.TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        words, sentences = self.scan_vocab(corpus_iterable, corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)
        if not kwargs.get("dry_run"):
            self.corpus_total_words, self.corpus_count = words, sentences
            if "epochs" not in self.__dict__:
                self.epochs = settings.epochs_for(words)
            self.prepare_weights(update)
            self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: PathLike | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: vocabulary.TrimRule | None = None,
    ) -> tuple[int, int]:
        self._counted_file = None
        client = self._surroundings.client
        corpus = self._open(corpus_iterable, corpus_file, 1, client)
        prune = vocabulary.pruner(self.max_vocab_size, trim_rule)
        if client is not None and isinstance(corpus, FileCorpus) and prune is None:
            from .training.distributed import count_on_cluster

            counts = count_on_cluster(client, corpus)
        else:
            counts = corpus.count(prune)
        if not counts.total_words:
            raise RuntimeError(
                "The corpus holds no words. Check its path, or that its iterator is not used up."
            )
        self._counted_file = corpus if isinstance(corpus, FileCorpus) else None
        self.raw_vocab = counts.words
        logger.info("collected %i word types from %i words", len(counts.words), counts.total_words)
        return counts.total_words, counts.total_sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: vocabulary.TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        raw = self.raw_vocab or {}
        min_count = self.min_count if min_count is None else min_count
        sample = self.sample if sample is None else sample
        self.effective_min_count = vocabulary.lowest_count(raw, min_count, self.max_final_vocab)
        words = vocabulary.retained(raw, self.effective_min_count, trim_rule)
        counts = np.array(list(words.values()), np.int64)
        chances = sampling.keep_chances(counts, sample)
        report = {
            "drop_unique": len(raw) - len(words),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int((chances * counts).sum()),
            "num_retained_words": len(words),
        }
        if dry_run:
            return report
        if update and not len(self.wv.vectors):
            raise RuntimeError("There is no vocabulary to update. Leave out update=True.")
        if not update and not words:
            raise RuntimeError(
                f"No word is left in the vocabulary: of {len(raw)}, none occurs "
                f"{self.effective_min_count} times and passes trim_rule. Lower min_count, or use "
                "more text."
            )
        size = len(words.keys() | self.wv.key_to_index.keys()) if update else len(words)
        weights.check_fits(self.estimate_memory(size)["total"])
        if not update:
            self.min_count, self.sample = min_count, sample
            self._clear_vocabulary()
        vocabulary.add_words(self.wv, words, raw)
        if self.null_word and "\0" not in self.wv.key_to_index:
            self.add_null_word()
        if self.sorted_vocab and not update:
            self.wv.sort_by_descending_frequency()
        self._index_vocabulary()
        if not keep_raw_vocab:
            self.raw_vocab = defaultdict(int)
        self.add_lifecycle_event("prepare_vocab", msg=f"{len(self.wv)} words; {report}")
        return report

    def create_binary_tree(self) -> None:
        self.wv.expandos.update(vocabulary.huffman_codes(self.wv.counts()))

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        running = np.cumsum(sampling.noise_weights(self.wv.counts(), self.ns_exponent))
        self.cum_table = np.rint(running / running[-1:] * domain).astype(np.uint32)

    def init_weights(self) -> None:
        weights.check_fits(self.estimate_memory()["total"])
        self.wv.vectors = np.zeros((0, self.vector_size), np.float32)
        self._finish = self._run = self.wv.subwords = None
        self.wv._unfinished = self.wv._diverged = False
        self.train_count, self.loss_history = 0, []
        self.wv.meta.pop("loss_history", None)
        for name in ("syn1", "syn1neg"):
            self.__dict__.pop(name, None)
        self.update_weights()

    def update_weights(self) -> None:
        wv, old = self.wv, len(self.wv.vectors)
        with uninterrupted():
            wv.vectors = weights.grown_inputs(wv.vectors, len(wv), wv.layout, self.seed)
            if self._finish is not None:
                wv.vectors[old:] = self._finish.forward(wv, slice(old, None))
            for name, used in (("syn1", self.hs), ("syn1neg", self.negative)):
                if used:
                    table = getattr(self, name, None)
                    setattr(self, name, weights.grown(table, len(wv), self.vector_size))
            locks = np.asarray(wv.vectors_lockf, np.float32)
            if old and (len(locks) > 1 or locks[0] != 1) and len(locks) < len(wv):
                locks = np.repeat(locks, old) if len(locks) == 1 else locks
                wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)
            wv.allocate_vecattrs()
            wv.norms = None

    # gensim's private hooks.

    def _check_training_sanity(self, *args: Any, **kwargs: Any) -> None:
        super()._check_training_sanity(*args, **kwargs)
        self._trainable_tables()
        settings.check(self)
        self._locks()
        if self.workers > len(self.wv.layout.tables):
            logger.warning(
                "workers=%i is more than the model's %i tables, so threads share tables and race: "
                "the result will differ from run to run.",
                *(self.workers, len(self.wv.layout.tables)),
            )

    def _check_storable(self) -> None:
        if isinstance(self.wv, EcoKeyedVectors):
            self.wv._check_storable()
        for name in {"syn1", "syn1neg"} & vars(self).keys():
            check_finite(getattr(self, name))

    # What a run needs.

    def _open(self, sentences: Any, corpus_file: Any, passes: int, client: Any = None) -> Corpus:
        client = client or self._surroundings.client
        if client is not None and sentences is not None:
            raise TypeError(
                "A cluster reads the corpus itself. Pass corpus_file= on shared storage."
            )
        corpus = open_corpus(
            sentences,
            corpus_file,
            passes=passes,
            encoding=self.encoding,
            spool=not self.max_vocab_size and client is None,
        )
        counted = self._counted_file
        if counted and isinstance(corpus, FileCorpus) and corpus.signature == counted.signature:
            return counted
        return corpus

    def _clear_vocabulary(self) -> None:
        wv = self.wv
        wv.index_to_key, wv.key_to_index, wv.expandos = [], {}, {}
        wv.vectors, wv.vectors_lockf = np.zeros((0, wv.vector_size), np.float32), np.ones(1, "f")

    def _index_vocabulary(self) -> None:
        chances = sampling.keep_chances(self.wv.counts(), self.sample)
        self.wv.expandos["sample_int"] = sampling.as_uint32(chances)
        if self.hs:
            self.create_binary_tree()
        if self.negative:
            self.make_cum_table()

    def _trainable_tables(self) -> dict[str, np.ndarray]:
        if not isinstance(self.wv, EcoKeyedVectors):
            raise TypeError("model.wv was replaced. Copy rows into model.wv.vectors instead.")
        tables: dict[str, Any] = {"inputs": self.wv.vectors}
        tables |= {"outputs": vars(self).get("syn1neg")} if self.negative else {}
        tables |= {"nodes": vars(self).get("syn1")} if self.hs else {}
        weights.check_trainable(tables, len(self.wv), self.wv.layout.size)
        return tables

    def _locks(self) -> np.ndarray | None:
        return weights.row_locks(self.wv.vectors_lockf, len(self.wv))

    def _paths(self) -> sampling.Paths:
        if len(self.wv.expandos.get("code", ())) != len(self.wv):
            raise ValueError("The Huffman tree is out of date. Call create_binary_tree().")
        return sampling.huffman_paths(self.wv.expandos["point"], self.wv.expandos["code"])

    def _sampling(self) -> sampling.Sampling:
        counts = self.wv.counts()
        keep, keep_topic = (
            sampling.as_uint32(sampling.keep_chances(counts, self.sample, topic))
            for topic in (False, True)
        )
        return sampling.Sampling(
            keep,
            keep_topic,
            self.negative,
            alias_table(sampling.noise_weights(counts, self.ns_exponent)),
            self._paths() if self.hs else None,
            self._locks(),
            self.wv.layout.window,
            self.shrink_windows,
        )

    def _align(self) -> None:
        inputs, *outputs = self._trainable_tables().values()
        alignment.align(self.wv.layout, inputs, outputs, self.wv.counts())
        self.wv.norms = None

    def _input_rows(self, rows: np.ndarray) -> np.ndarray:
        return self._finish.backward(self.wv, rows) if self._finish else self.wv.vectors[rows]

    def _finishes(self) -> bool:
        return bool(self.subwords or self.wv.layout.topic_size)

    def _refinish(self, keep_rows: bool) -> None:
        if self._finishes():
            self._apply_finish(*fit_finish(self.wv, self.subwords, keep_rows, self.workers))

    def _apply_finish(self, finish: Finish, subwords: Subwords | None) -> None:
        with uninterrupted():
            self._finish, self.wv.subwords, self.wv.norms = finish, subwords, None
            self.wv._unfinished = False
            for rows in row_ranges(len(self.wv)):
                self.wv.vectors[rows] = finish.forward(self.wv, rows)

    def _undo_finish(self) -> None:
        if self._finish is not None:
            with uninterrupted():
                for rows in row_ranges(len(self.wv)):
                    self.wv.vectors[rows] = self._finish.backward(self.wv, rows)
                self._finish = self.wv.subwords = self.wv.norms = None
