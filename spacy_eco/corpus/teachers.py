"""The teacher that `train_model` is given: opening it, trying it before training, and using it."""

import inspect
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, Encoder, TextRules, distill
from gensim_eco.encoder import Adapter
from gensim_eco.named_models import is_name
from gensim_eco.paths import PathLike, as_path
from gensim_eco.store.storage import MANIFEST
from gensim_eco.teaching.adapting import can_be_adapted, check_same_language
from gensim_eco.teaching.asking import check_teacher_answers
from gensim_eco.teaching.distilling import PHRASES, check_phrases, warn_of_unused_options
from gensim_eco.teaching.transformer import Transformer
from gensim_eco.training.vocabulary import pruner

from ..loading import load_model
from ..pipeline.languages import lacks_language, model_name_for, named_languages
from ..progress import fraction_bar
from .tokenizing import TokenizedCorpus

logger = logging.getLogger(__name__)

_MIN_COUNT = inspect.signature(EcoWord2Vec).parameters["min_count"].default


class TeacherPlan:
    """The teacher of a run and its settings. They are checked at once, before any training.

    Args:
        teacher: an encoder, or the name or folder of one.
        phrases: how many texts it is to answer at most, unless it is adapted.
        lang: of the text.
        settings: those that `EcoWord2Vec` will be trained with.
        answers_folder: keeps its answers, for a run that is resumed.
        shows_progress: whether to draw a bar.
    """

    def __init__(
        self,
        teacher: Encoder | PathLike,
        phrases: int,
        lang: str,
        settings: dict[str, Any],
        answers_folder: Path | None,
        shows_progress: bool,
    ) -> None:
        check_phrases(phrases, "teacher_phrases")
        self.teacher = _open_teacher(teacher)
        self.phrases = phrases
        self.settings = settings
        self.answers_folder = answers_folder
        self.shows_progress = shows_progress
        self.adapts = can_be_adapted(self.teacher)

        _warn_of_another_language(self.teacher, lang)
        if self.adapts:
            _check_width(self.teacher, settings)
            if phrases != PHRASES:
                warn_of_unused_options(teacher_phrases=phrases)

    def check_against(self, corpus: TokenizedCorpus) -> None:
        """Refuse a teacher that can't serve this text, which would else show after training."""
        counts = self._frequent_words(corpus)
        if not counts:
            return  # training refuses such a text, and says why
        words = sorted(counts, key=counts.__getitem__, reverse=True)
        rules = self.settings.get("text_rules") or TextRules.infer(words)
        if self.adapts:
            uses = np.array([counts[word] for word in words])
            check_same_language(self.teacher, words, uses, rules)
        else:
            check_teacher_answers(Adapter(self.teacher), words, rules)

    def teach(self, wv: EcoKeyedVectors, corpus: TokenizedCorpus) -> EcoKeyedVectors:
        """The taught vectors, from those that `Trainer` made of the corpus."""
        if self.adapts:
            return distill(wv, self.teacher, corpus_file=corpus.path, encoding=corpus.encoding)
        with fraction_bar("Asking the teacher", self.shows_progress, leave=True, delay=0) as move:
            return distill(
                wv,
                self.teacher,
                corpus_file=corpus.path,
                encoding=corpus.encoding,
                phrases=self.phrases,
                seed=wv.meta["training"]["seed"],
                checkpoint=self.answers_folder,
                progress=move,
            )

    def _frequent_words(self, corpus: TokenizedCorpus) -> dict[str, int]:
        """The counts of the words that the model is going to have."""
        prune = pruner(self.settings.get("max_vocab_size"), self.settings.get("trim_rule"))
        min_count = self.settings.get("min_count", _MIN_COUNT)
        counts = corpus.reader().count(prune).words
        return {word: count for word, count in counts.items() if count >= min_count}


def _open_teacher(teacher: Encoder | PathLike) -> Any:
    """The encoder itself, one of our own models, or a sentence-transformers model."""
    if not isinstance(teacher, str | os.PathLike):
        return teacher
    path = as_path(teacher)
    if is_name(teacher) or (path / MANIFEST).exists():
        return load_model(teacher)
    if path.is_dir():
        return Transformer(str(path))
    if path.exists() or not _could_name_a_hub_model(teacher):
        raise FileNotFoundError(
            f"`teacher` is {teacher}, which is no folder. Give en, xx, a model's folder, or the "
            "name of a sentence-transformers model."
        )
    return Transformer(str(teacher))


def _could_name_a_hub_model(name: PathLike) -> bool:
    return isinstance(name, str) and not name.startswith((".", "~")) and not Path(name).anchor


def teacher_for(lang: str) -> str:
    """What to recommend as the teacher of a text in this language."""
    return model_name_for(lang) or "a multilingual sentence-transformers model"


def _warn_of_another_language(teacher: Encoder, lang: str) -> None:
    meta = Adapter(teacher).offers.meta or {}
    if lacks_language(meta, lang):
        logger.warning(
            "The teacher is for %s, and the text is in %r. It would learn more from %s.",
            named_languages(meta),
            lang,
            teacher_for(lang),
        )


def _check_width(teacher: EcoKeyedVectors, settings: dict[str, Any]) -> None:
    width = teacher.vector_size
    if settings.get("vector_size", width) != width:
        raise ValueError(
            f"A model that is adapted from this teacher is {width} wide, as the teacher is. "
            "Leave out `vector_size`."
        )
