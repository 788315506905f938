"""The teacher that `train_model` is given, opened before any training."""

import logging
import os
from pathlib import Path
from typing import Any

from gensim_eco import EcoKeyedVectors, Encoder, distill
from gensim_eco.encoder import Adapter
from gensim_eco.named_models import is_name
from gensim_eco.paths import PathLike, as_path
from gensim_eco.store.storage import MANIFEST
from gensim_eco.teaching.adapting import can_be_adapted
from gensim_eco.teaching.distilling import check_phrases
from gensim_eco.teaching.transformer import Transformer

from ..loading import load_model
from ..progress import fraction_bar
from .tokenizing import TokenizedCorpus

logger = logging.getLogger(__name__)


class Lesson:
    """Making one fails now, and not after hours of training."""

    def __init__(
        self, teacher: Encoder | PathLike, phrases: int, lang: str, settings: dict[str, Any]
    ) -> None:
        check_phrases(phrases, "teacher_phrases")
        self.phrases, self.teacher = phrases, _opened(teacher)
        own = (Adapter(self.teacher).offers.meta or {}).get("lang")
        if own and own != lang and "xx" not in (own, lang):
            logger.warning(
                "The teacher is for the language %r, and the text is in %r. A multilingual "
                "sentence-transformers model would teach it more.",
                own,
                lang,
            )
        if can_be_adapted(self.teacher):
            size = self.teacher.vector_size
            if settings.get("vector_size", size) != size:
                raise ValueError(
                    f"A model that is adapted from this teacher is {size} wide, as the teacher is. "
                    "Leave out `vector_size`."
                )

    def give(
        self, wv: EcoKeyedVectors, text: TokenizedCorpus, seed: int, kept: Path | None, show: bool
    ) -> EcoKeyedVectors:
        """The taught vectors."""
        with fraction_bar("Asking the teacher", show, leave=True, delay=0) as move:
            source: dict[str, Any] = {"corpus_file": text.path, "encoding": text.encoding}
            return distill(
                wv,
                self.teacher,
                **source,
                phrases=self.phrases,
                seed=seed,
                checkpoint=kept,
                progress=move,
            )


def _opened(teacher: Encoder | PathLike) -> Any:
    if not isinstance(teacher, str | os.PathLike):
        return teacher
    if is_name(teacher) or (as_path(teacher) / MANIFEST).exists():
        return load_model(teacher)
    is_path = not isinstance(teacher, str) or teacher.startswith((".", "~")) or Path(teacher).anchor
    if not as_path(teacher).is_dir() and (is_path or as_path(teacher).exists()):
        raise FileNotFoundError(
            f"`teacher` is {teacher}, which is no folder. Give en, a model's folder, or the name "
            "of a sentence-transformers model."
        )
    return Transformer(str(as_path(teacher)) if as_path(teacher).is_dir() else str(teacher))
