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
    from gensim_eco.text_rules import TextOrTokens

FACTORY = "eco_phrase_vectors"
BUNDLED = "en"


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
        fingerprint = self.wv_fingerprint[:32]
        if self.index is not None:
            fingerprint += f"+{self.index.fingerprint[:32]}"
        return MODELS.register(fingerprint, self)

    @functools.cached_property
    def search_index(self) -> PhraseIndex:
        """The index, or without one an index of the words alone."""
        from gensim_eco import PhraseIndex

        return PhraseIndex.build(self.wv, []) if self.index is None else self.index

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
def bundled_model() -> ModelId[PhraseModel]:
    """The English model, opened once for the process."""
    from gensim_eco import load_vectors

    return PhraseModel(load_vectors(BUNDLED)).register()


# With `n_process`, only the workers run the component and fall back to the bundled model, so the
# parent first hears of it from a Doc.
MODELS: ModelRegistry[PhraseModel] = ModelRegistry(FACTORY, recover=bundled_model)
