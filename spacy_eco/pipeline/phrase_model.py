"""What answers for a Doc: read-only vectors and, optionally, an index of phrases."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from .registry import ModelId, ModelRegistry

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from gensim_eco import PhraseIndex
    from gensim_eco.matching.names import Reader
    from gensim_eco.text_rules import TextOrTokens

FACTORY = "eco_phrase_vectors"
BUNDLED = "en"
_ID_LENGTH = 32  # of each fingerprint in a model's id


class Vectors(Protocol):
    """What a Doc asks of ECO vectors or of a Siamese encoder."""

    @property
    def fingerprint(self) -> str: ...
    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray: ...
    def phrase_vector(self, phrase: TextOrTokens) -> np.ndarray: ...
    def phrase_similarity(self, a: TextOrTokens, b: TextOrTokens) -> float: ...
    def coverage(self, phrase: TextOrTokens) -> float: ...


class PhraseModel:
    """Vectors that no longer change, with the index that was built over them."""

    def __init__(self, wv: Vectors, index: PhraseIndex | None = None) -> None:
        self.wv = wv
        self.index = index
        self.wv_fingerprint = wv.fingerprint
        self._warned_of_ngrams = False

    def register(self) -> ModelId[PhraseModel]:
        """The id that Docs carry. The index counts, as it changes their nearest phrases."""
        fingerprint = self.wv_fingerprint[:_ID_LENGTH]
        if self.index is not None:
            fingerprint += f"+{self.index.fingerprint[:_ID_LENGTH]}"
            if self.index.encoder.fingerprint != self.wv_fingerprint:
                # The index is an earlier bundled model's, and so are the Docs stored with it.
                self._predecessor = PhraseModel(self.index.encoder, self.index).register()
        return MODELS.register(fingerprint, self)

    @functools.cached_property
    def search_index(self) -> PhraseIndex:
        """The index, or without one an index of the words alone."""
        from gensim_eco import PhraseIndex

        return PhraseIndex.build(self.wv, []) if self.index is None else self.index

    @functools.cached_property
    def reader(self) -> Reader:
        """What knows how rare each word is."""
        from gensim_eco.encoder import Adapter
        from gensim_eco.matching.names import Reader

        return Reader(Adapter(self.wv))

    def warn_of_ngrams(self, reason: str) -> None:
        """Say once, and not for every Doc, that the chunks are n-grams."""
        if not self._warned_of_ngrams:
            self._warned_of_ngrams = True
            warnings.warn(
                f"The ECO chunks are n-grams, because {reason}. Noun chunks need a pipeline with "
                "a tagger and a parser, such as en_core_web_sm. Span vectors are the same "
                "either way.",
                stacklevel=4,
            )


@functools.cache
def bundled_model(name: str) -> ModelId[PhraseModel]:
    """An English model, opened once for the process."""
    from gensim_eco import load_vectors

    return PhraseModel(load_vectors(name)).register()


def _recover(wanted: str) -> ModelId[PhraseModel] | None:
    """A Doc may name a bundled model that nothing has opened.

    It may have been stored when "en" was an earlier model. And with `n_process`, only the workers
    run the component and fall back to the bundled model.
    """
    from gensim_eco.named_models import EARLIER_MODELS, english_fingerprint

    names = {model.fingerprint[:_ID_LENGTH]: model.name for model in EARLIER_MODELS}
    names[english_fingerprint()[:_ID_LENGTH]] = "en"
    return bundled_model(names[wanted]) if wanted in names else None


MODELS: ModelRegistry[PhraseModel] = ModelRegistry(FACTORY, recover=_recover)
