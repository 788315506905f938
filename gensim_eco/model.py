"""`EcoWord2Vec`: gensim's Word2Vec interface over ECO's tables.

This file checks the arguments and keeps gensim's conventions. The work is done in `training/`.
"""

from __future__ import annotations

import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from .paths import PathLike
from .store.pickles import SafeSaveLoad, remove_saved
from .tables import check_finite
from .text_rules import TextRules
from .training import prediction, sampling, settings, vocabulary, weights
from .training.corpus import Corpus, FileCorpus, open_corpus
from .training.lifecycle import Lifecycle, RunState
from .training.run import Run
from .training.settings import RunOptions
from .training.threads import Progress, Schedule
from .vectors import EcoKeyedVectors

logger = logging.getLogger(__name__)

Sentences = Iterable[Sequence[Any]]
T = TypeVar("T")


class EcoWord2Vec(SafeSaveLoad, Word2Vec):
    """Word2Vec with a matrix for each offset, so that `wv` can compose ordered phrases.

    Given a corpus it trains at once. Otherwise call `build_vocab`, and then `train`.

    Args:
        sentences: lists of tokens, in an iterable that can start over.
        corpus_file: in their place, a file or folder with a tokenized sentence on each line.
        vector_size: the width of a word's and of a phrase's vector. 100 by default.
        alpha, min_alpha: the first and the last learning rate. 0.05 and 0.0001 by default.
        window: the offsets on each side of a word. 2 by default.
        min_count: leave out rarer words.
        max_vocab_size, max_final_vocab: the most words while counting, and in the end.
        sample: down-sample words that are more frequent than this.
        seed: one seed gives the same bytes, for any `workers` up to one a matrix.
        workers: threads. By default one for each core, up to one a matrix.
        hs, negative, ns_exponent: hierarchical softmax, and the negatives and their distribution.
        epochs: by default from 5 to 20, as many as read 50 million words.
        compute_loss: keep each epoch's mean loss in `loss_history`.
        null_word, trim_rule, sorted_vocab, callbacks, comment: as in gensim.
        shrink_windows: as in gensim, for the topic matrix alone.
        sg, cbow_mean, hashfxn, batch_words: accepted, with no effect.
        preset: "paper" for ECO as published, with no alignment, topic part or subwords.
        align: rotate the offsets' matrices into one basis after the first training. On by
            default.
        topic_size: the columns of the topic matrix; 0 for none. If it is given, the offsets
            get all the others. By default it has 28%, and 40% hold each word's spelling.
        subwords: use spelling, which gives unseen words a vector. On by default.
        text_rules: how the text is cased and split, if the vocabulary would suggest otherwise.
        encoding: of `corpus_file`, if it is not UTF-8.
        checkpoint: a file to save to after every epoch, for `resume`.
        progress: a function that is passed a `Progress` several times a second.
        client: a `dask.distributed.Client` whose workers count and train on `corpus_file`.

    >>> from gensim.test.utils import lee_corpus_list
    >>> model = EcoWord2Vec(lee_corpus_list, vector_size=48, epochs=2)
    >>> model.wv.phrase_vector("killer shark").shape
    (48,)
    """

    alpha: float
    min_alpha: float
    epochs = settings.EPOCHS  # until it is set, or chosen by the corpus's size
    min_count: int
    sample: float | None
    compute_loss: bool

    _transient = ("_options", "_counted_file")
    _options = RunOptions()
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
        callbacks: Sequence[CallbackAny2Vec] = (),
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
        self.preset = preset
        self.encoding = encoding
        self.align = bool(_given_or(align, defaults.align))
        self.subwords = bool(_given_or(subwords, defaults.subwords))
        self.loss_history: list[float] = []
        topic_size = _given_or(topic_size, defaults.topic_size)
        layout = settings.plan_layout(vector_size, window, topic_size, self.subwords)
        self.wv = EcoKeyedVectors(
            layout.size, layout=layout, composition=defaults.composition, text_rules=text_rules
        )
        self._life = Lifecycle()
        self._options = RunOptions(progress, checkpoint, client, callbacks or ())

        # gensim never gets the corpus, so it would warn that trim_rule and callbacks go unused.
        has_corpus = sentences is not None or corpus_file is not None
        super().__init__(
            vector_size=layout.size,
            window=layout.window,
            alpha=_given_or(alpha, defaults.alpha),
            seed=settings.fixed_seed(seed),
            workers=_given_or(workers, settings.default_workers(layout)),
            epochs=_given_or(epochs, settings.EPOCHS),
            trim_rule=None if has_corpus else trim_rule,
            callbacks=() if has_corpus else callbacks,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            max_final_vocab=max_final_vocab,
            sorted_vocab=sorted_vocab,
            null_word=null_word,
            sample=sample,
            min_alpha=min_alpha,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            shrink_windows=shrink_windows,
            compute_loss=compute_loss,
            comment=comment,
            sg=sg,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            batch_words=batch_words,
        )
        if epochs is None and preset is None:
            del self.epochs  # so that build_vocab chooses it by the corpus's size
        settings.check(self)

        if has_corpus:
            # This refuses a one-shot iterator before the count uses it up.
            self._open(sentences, corpus_file, passes=self.epochs + 1)
            self.build_vocab(sentences, corpus_file, trim_rule=trim_rule)
            self.train(
                sentences,
                corpus_file,
                self.corpus_count,
                self.corpus_total_words,
                self.epochs,
                callbacks=callbacks,
            )
            # These two were for this run, and not for later ones.
            self._options = replace(self._options, checkpoint=None, client=None)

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
        callbacks: Sequence[CallbackAny2Vec] = (),
        *,
        checkpoint: PathLike | None = None,
        progress: Callable[[Progress], None] | None = None,
        client: Any = None,
    ) -> tuple[int, int]:
        """Train on a corpus, with the vocabulary that the model has.

        Args:
            corpus_iterable, corpus_file: the corpus, as for the constructor.
            total_examples, total_words: its sentences or its words. One of them is required.
            epochs: the passes over it. Required.
            start_alpha, end_alpha: by default the model's `alpha` and `min_alpha`.
            word_count, queue_factor: accepted, with no effect.
            report_delay: the seconds between lines of progress in the log.
            compute_loss: by default the constructor's choice.
            callbacks, checkpoint, progress, client: as for the constructor.

        Returns:
            The words that were trained on and the words that were read, over all epochs.

        >>> sentences = [["red", "tape"], ["red", "wine"]] * 20
        >>> model = EcoWord2Vec()
        >>> model.build_vocab(sentences)
        >>> trained, read = model.train(sentences, total_examples=model.corpus_count, epochs=2)
        >>> read
        160
        """
        if total_words is None and total_examples is None:
            raise ValueError(
                "The learning rate needs the corpus's size. Pass total_words, or total_examples: "
                "after build_vocab on the same corpus, that is model.corpus_count."
            )
        if epochs is None or epochs < 1:
            raise ValueError("Pass the number of epochs, such as epochs=model.epochs.")
        options = RunOptions(
            progress=progress or self._options.progress,
            checkpoint=checkpoint or self._options.checkpoint,
            client=client or self._options.client,
            callbacks=callbacks or (),
            report_delay=report_delay,
        )
        corpus = self._open(corpus_iterable, corpus_file, epochs, options.client)
        if not total_words and total_examples == self.corpus_count:
            total_words = self.corpus_total_words  # so that a file and an iterable train alike
        if not (total_words or total_examples):
            raise ValueError("The corpus's size is given as 0. Pass its true total_words.")
        start_alpha = float(_given_or(start_alpha, self.alpha))
        end_alpha = float(_given_or(end_alpha, self.min_alpha))
        settings.check_rates(start_alpha, end_alpha)
        self._check_training_sanity(epochs, total_examples, total_words)

        # As in gensim, the run's settings become the model's.
        self.alpha = start_alpha
        self.min_alpha = end_alpha
        self.epochs = operator.index(epochs)
        if compute_loss is not None:
            self.compute_loss = bool(compute_loss)
        self.running_training_loss = 0.0
        schedule = Schedule(
            seed=self.seed,
            run=self.train_count,
            epochs=self.epochs,
            start_alpha=start_alpha,
            end_alpha=end_alpha,
            total_words=total_words or None,
            total_sentences=total_examples,
        )
        self._counted_file = None
        return Run(self, self._life, RunState(schedule), corpus, options).start()

    @classmethod
    def resume(
        cls,
        checkpoint: PathLike,
        sentences: Sentences | None = None,
        corpus_file: PathLike | None = None,
        *,
        workers: int | None = None,
        callbacks: Sequence[CallbackAny2Vec] = (),
        progress: Callable[[Progress], None] | None = None,
        encoding: str | None = None,
        client: Any = None,
    ) -> EcoWord2Vec:
        """Finish the run that wrote a checkpoint, to the bytes that it would have reached.

        It runs pickle, as `load` does.

        Args:
            checkpoint: the file that the stopped run saved to. This run goes on saving to it.
            sentences, corpus_file: the same corpus as before.
            workers, encoding: by default those of the stopped run.
            callbacks, progress, client: as for the constructor.

        Returns:
            The trained model.

        >>> sentences = [["red", "tape"], ["red", "wine"]] * 20
        >>> model = EcoWord2Vec(sentences, epochs=2, checkpoint="run.checkpoint")
        >>> resumed = EcoWord2Vec.resume("run.checkpoint", sentences)
        >>> bool((resumed.wv.vectors == model.wv.vectors).all())
        True
        """
        model: EcoWord2Vec = super().load(checkpoint)
        state = model._life.run
        if state is None:
            raise ValueError(f"{checkpoint} is a finished model. To train it further, use train().")
        model.workers = _given_or(workers, model.workers)
        model.encoding = encoding or model.encoding
        options = RunOptions(progress, checkpoint, client, callbacks or ())
        # gensim's check only wants to see that a size was given.
        model._check_training_sanity(state.schedule.epochs, total_examples=1, total_words=1)
        corpus = model._open(sentences, corpus_file, passes=2, client=client)
        Run(model, model._life, state, corpus, options).resume()
        return model

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> EcoWord2Vec:
        """Open a model that `save` wrote. It runs pickle, so open only files that you trust.

        Args:
            fname: the model's file.
            mmap: "r" maps its large arrays read-only, for a model that is not to be trained.
            rethrow: accepted as in gensim, with no effect.

        Returns:
            The model.

        >>> EcoWord2Vec([["red", "tape"]] * 20, epochs=1).save("my.model")
        >>> "tape" in EcoWord2Vec.load("my.model").wv
        True
        """
        model: EcoWord2Vec = super().load(fname, mmap)
        if isinstance(model.wv, EcoKeyedVectors):
            model.wv.warn_if_unfinished()
            model.wv.fill_lookup()
        return model

    @staticmethod
    def remove_checkpoint(checkpoint: PathLike) -> None:
        """Delete a checkpoint and its array files.

        Args:
            checkpoint: the file that a run was given.

        >>> model = EcoWord2Vec([["red", "tape"]] * 20, epochs=1, checkpoint="run.checkpoint")
        >>> EcoWord2Vec.remove_checkpoint("run.checkpoint")
        """
        remove_saved(checkpoint)

    def align_tables(self) -> None:
        """Rotate each side's matrices into one basis, with their locked rows too.

        No prediction changes. The first training does this by itself, unless rows are locked.
        It also finishes the vectors of a training that was stopped or saved halfway.

        >>> model = EcoWord2Vec([["red", "tape"]] * 20, epochs=1, align=False)
        >>> model.align_tables()
        """
        self._life.realign(self)

    def predict_output_word(
        self, context_words_list: Sequence[Any], topn: int = 10, *, position: int | None = None
    ) -> list[tuple[Any, float]] | None:
        """Guess the word in a gap, from the words around it and their places.

        Args:
            context_words_list: the tokens on both sides of the gap, in order.
            topn: how many words to give.
            position: the gap is before the token with this index. By default it is in the middle.

        Returns:
            The likeliest words with their probabilities, or None if no word near the gap is known.

        >>> model = EcoWord2Vec([["cut", "red", "tape"]] * 200, sample=0)
        >>> [word for word, chance in model.predict_output_word(["cut", "tape"], topn=1)]
        ['red']
        """
        return prediction.likeliest_words(self, self._life, context_words_list, topn, position)

    def score(
        self,
        sentences: Sentences,
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Tell how likely some sentences are. The model must have been trained with `hs=1`.

        Args:
            sentences: lists of tokens.
            total_sentences: stop after so many.
            chunksize, queue_factor, report_delay: accepted, with no effect.

        Returns:
            Each sentence's log probability: the sum over its pairs, each at its own offset.

        >>> model = EcoWord2Vec([["cut", "red", "tape"]] * 200, hs=1, sample=0)
        >>> in_order, backwards = model.score([["cut", "red", "tape"], ["tape", "red", "cut"]])
        >>> bool(in_order > backwards)
        True
        """
        return prediction.sentence_scores(self, self._life, sentences, total_sentences)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Tell how much memory training takes.

        Args:
            vocab_size: the number of words. By default it is that of the present vocabulary.
            report: further parts to count in. It is not changed.

        Returns:
            The bytes of each part, and their "total".

        >>> list(EcoWord2Vec().estimate_memory(100_000))
        ['vocab', 'vectors', 'syn1neg', 'subwords', 'total']
        """
        report = (report or {}) | weights.memory_needed(self, vocab_size or len(self.wv))
        return report | {"total": sum(report.values())}

    def reset_from(self, other_model: Word2Vec) -> None:
        """Start afresh with a copy of another model's vocabulary.

        Args:
            other_model: any Word2Vec that has a vocabulary. It is not changed.

        >>> model = EcoWord2Vec(vector_size=48)
        >>> model.reset_from(Word2Vec([["red", "tape"]] * 20))
        >>> sorted(model.wv.index_to_key)
        ['red', 'tape']
        """
        other = other_model.wv
        counts = dict(zip(other.index_to_key, other.expandos["count"].tolist(), strict=False))
        vocabulary.clear(self.wv)
        vocabulary.add_words(self.wv, counts, counts)
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        vocabulary.derive_attributes(self)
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
        """Count a corpus's words, choose the vocabulary and make the matrices, ready for `train`.

        Args:
            corpus_iterable: lists of tokens, which can be read more than once.
            corpus_file: in their place, a file with a sentence a line and spaces between tokens.
            update: add the new words to the vocabulary that the model has.
            progress_per: accepted as in gensim, and not used.
            keep_raw_vocab: keep every word's count in `raw_vocab`.
            trim_rule: as in gensim, a function that keeps or drops a word despite `min_count`.
            kwargs: for `prepare_vocab`, such as `min_count`, `sample` and `dry_run`.

        >>> model = EcoWord2Vec(min_count=2)
        >>> model.build_vocab([["red", "tape"], ["red", "wine"]])
        >>> model.wv.index_to_key
        ['red']
        """
        words, sentences = self.scan_vocab(corpus_iterable, corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)
        if not kwargs.get("dry_run"):
            self.corpus_total_words = words
            self.corpus_count = sentences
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
        """Count a corpus into `raw_vocab`. This is the first step of `build_vocab`.

        Args:
            corpus_iterable, corpus_file: the corpus, as for `build_vocab`.
            progress_per, workers: accepted, with no effect.
            trim_rule: as in gensim. Here it matters only with `max_vocab_size`.

        Returns:
            The number of words and the number of sentences.

        >>> EcoWord2Vec().scan_vocab([["red", "tape"], ["red", "wine"]])
        (4, 2)
        """
        self._counted_file = None
        client = self._options.client
        corpus = self._open(corpus_iterable, corpus_file, passes=1, client=client)
        prune = vocabulary.pruner(self.max_vocab_size, trim_rule)
        if client is not None and isinstance(corpus, FileCorpus) and prune is None:
            from .training.distributed import count_on_cluster  # Dask is an extra

            counts = count_on_cluster(client, corpus)
        else:
            counts = corpus.count(prune)
        if not counts.total_words:
            raise vocabulary.NoWordsError(
                "The corpus holds no words. Check its path, or that its iterator is not used up."
            )
        if isinstance(corpus, FileCorpus):
            self._counted_file = corpus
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
        """Choose the vocabulary from `raw_vocab`. This is the second step of `build_vocab`.

        Args:
            update, keep_raw_vocab, trim_rule: as for `build_vocab`.
            min_count, sample: in place of the model's. Without `update`, they become the model's.
            dry_run: only report what would be kept.

        Returns:
            gensim's report, with the numbers of words that are kept, dropped and down-sampled.

        >>> model = EcoWord2Vec()
        >>> words, sentences = model.scan_vocab([["red", "tape"], ["red", "wine"]])
        >>> model.prepare_vocab(min_count=2, dry_run=True)["num_retained_words"]
        1
        """
        raw = self.raw_vocab or {}
        min_count = _given_or(min_count, self.min_count)
        sample = _given_or(sample, self.sample)
        self.effective_min_count = vocabulary.lowest_count(raw, min_count, self.max_final_vocab)
        words = vocabulary.retained(raw, self.effective_min_count, trim_rule)
        report = vocabulary.report(raw, words, sample)
        if dry_run:
            return report

        if update and not len(self.wv.vectors):
            raise RuntimeError("There is no vocabulary to update. Leave out update=True.")
        if not update and not words:
            raise vocabulary.NoWordsError(
                f"No word is left in the vocabulary: of {len(raw)}, none occurs "
                f"{self.effective_min_count} times and passes trim_rule. Lower `min_count`, or use "
                "more text."
            )
        size = len(words.keys() | self.wv.key_to_index.keys()) if update else len(words)
        weights.check_fits(self.estimate_memory(size)["total"])

        if not update:
            self.min_count = min_count
            self.sample = sample
            vocabulary.clear(self.wv)
        vocabulary.add_words(self.wv, words, raw)
        if self.null_word and "\0" not in self.wv.key_to_index:
            self.add_null_word()
        if self.sorted_vocab and not update:
            self.wv.sort_by_descending_frequency()
        vocabulary.derive_attributes(self)
        if not keep_raw_vocab:
            self.raw_vocab = defaultdict(int)
        self.add_lifecycle_event("prepare_vocab", msg=f"{len(self.wv)} words; {report}")
        return report

    def create_binary_tree(self) -> None:
        """Build the Huffman tree that hierarchical softmax needs, from the words' counts.

        >>> model = EcoWord2Vec(vector_size=8, min_count=1)
        >>> model.build_vocab([["big", "shark"], ["big", "whale"]])
        >>> model.create_binary_tree()
        >>> [len(model.wv.get_vecattr(word, "code")) for word in ["big", "shark"]]
        [1, 2]
        """
        self.wv.expandos.update(vocabulary.huffman_codes(self.wv.counts()))

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Set gensim's `cum_table` for drawing negative words. Our own kernel does not read it.

        Args:
            domain: the number that the table runs up to.

        >>> model = EcoWord2Vec(vector_size=8, min_count=1)
        >>> model.build_vocab([["big", "shark"], ["big", "whale"]])
        >>> model.make_cum_table(domain=1000)
        >>> int(model.cum_table[-1])
        1000
        """
        running = np.cumsum(sampling.noise_weights(self.wv.counts(), self.ns_exponent))
        self.cum_table = np.rint(running / running[-1:] * domain).astype(np.uint32)

    def init_weights(self) -> None:
        """Forget all training, and give every word its first rows.

        >>> model = EcoWord2Vec(vector_size=8, min_count=1)
        >>> model.build_vocab([["big", "shark"], ["big", "whale"]])
        >>> model.wv.vectors[:] = 9
        >>> model.init_weights()
        >>> bool((model.wv.vectors == 9).any())
        False
        """
        weights.check_fits(self.estimate_memory()["total"])
        self._life.reset(self)
        self.update_weights()

    def update_weights(self) -> None:
        """Give rows to the words that have none yet. `build_vocab(update=True)` calls this.

        >>> model = EcoWord2Vec(vector_size=8, min_count=1)
        >>> model.build_vocab([["big", "shark"], ["big", "whale"]])
        >>> model.update_weights()
        >>> model.wv.vectors.shape
        (3, 8)
        """
        self._life.add_rows(self)

    # gensim's private hooks.

    def _check_training_sanity(self, *args: Any, **kwargs: Any) -> None:
        super()._check_training_sanity(*args, **kwargs)
        # Each of these refuses what the kernel could not train.
        weights.trainable_tables(self)
        settings.check(self)
        weights.row_locks(self.wv)
        if self.workers > len(self.wv.layout.tables):
            logger.warning(
                "workers=%i is more than the model's %i tables, so threads share tables and race: "
                "the result will differ from run to run.",
                self.workers,
                len(self.wv.layout.tables),
            )

    def check_storable(self) -> None:
        """Refuse to store a model that diverged, or that holds NaN.

        Raises:
            ValueError: with the cause.

        >>> model = EcoWord2Vec(vector_size=8, min_count=1)
        >>> model.build_vocab([["big", "shark"], ["big", "whale"]])
        >>> model.check_storable()
        >>> model.wv.vectors[0, 0] = float("nan")
        >>> model.check_storable()  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        ValueError: The model holds NaN or infinite values, ...
        """
        if isinstance(self.wv, EcoKeyedVectors):
            self.wv.check_storable()
        for name in {"syn1", "syn1neg"} & vars(self).keys():
            check_finite(getattr(self, name))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_life" not in state:  # format 1
            state["_life"] = Lifecycle(state.pop("_finish"), state.pop("_run"))
        # A shallow copy of the model must not share its life cycle with the original.
        super().__setstate__(state | {"_life": replace(state["_life"])})

    def _open(
        self,
        sentences: Sentences | None,
        corpus_file: PathLike | None,
        passes: int,
        client: Any = None,
    ) -> Corpus:
        """The corpus to read. A file that was just counted comes with the ids of that pass."""
        client = client or self._options.client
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


def _given_or(value: T | None, default: T) -> T:
    """An argument, or its default if it was left as None."""
    return default if value is None else value
