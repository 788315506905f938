"""What answers for a Doc: read-only vectors and, optionally, an index of phrases.

A Doc names both by their fingerprints. One that was stored when "en" meant an earlier model gets
that model if it is installed, and otherwise today's "en", with a warning.
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from weakref import WeakValueDictionary

import numpy as np

from .registry import ID_LENGTH, ModelId, ModelRegistry

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from gensim_eco import PhraseIndex
    from gensim_eco.matching.reader import Reader
    from gensim_eco.text_rules import TextOrTokens

FACTORY = "eco_phrase_vectors"

# The models whose index was encoded again, by the id that Docs carried before that.
_STAND_INS: WeakValueDictionary[str, ModelId[PhraseModel]] = WeakValueDictionary()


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
        self._predecessor: ModelId[PhraseModel] | None = None

    def register(self) -> ModelId[PhraseModel]:
        """The id that Docs carry. The index counts, as it changes their nearest phrases."""
        index = self.index
        if index is None:
            return MODELS.register(_id_of(self.wv_fingerprint), self)

        if index.encoder.fingerprint != self.wv_fingerprint:
            # The index is an earlier model's, and so are the Docs that were stored with it.
            # Holding their id keeps that model loaded for as long as this one is.
            self._predecessor = PhraseModel(index.encoder, index).register()

        model_id = MODELS.register(_id_of(self.wv_fingerprint, index.fingerprint), self)
        origin = index.encoded_again_from
        if origin is not None:
            _STAND_INS[_id_of(origin.encoder, origin.stored_index)] = model_id
        return model_id

    @functools.cached_property
    def search_index(self) -> PhraseIndex:
        """The index, or without one an index of the model's words and terms."""
        from gensim_eco import PhraseIndex

        if self.index is not None:
            return self.index
        return PhraseIndex.build(self.wv, [])

    @functools.cached_property
    def reader(self) -> Reader:
        """What knows how rare each word is."""
        from gensim_eco.encoder import Adapter
        from gensim_eco.matching.reader import Reader

        return Reader(Adapter(self.wv))

    def warn_of_ngrams(self, reason: str) -> None:
        """Say once, and not for every Doc, that the chunks are n-grams."""
        if self._warned_of_ngrams:
            return
        self._warned_of_ngrams = True
        warnings.warn(
            f"The ECO chunks are n-grams, because {reason}. Noun chunks need a pipeline with "
            "a tagger and a parser, such as en_core_web_sm. Span vectors are the same "
            "either way.",
            stacklevel=4,
        )


@functools.cache
def installed_model(folder: Path) -> ModelId[PhraseModel]:
    """The vectors in an installed model's folder, opened once for the process."""
    from gensim_eco import load_vectors

    return PhraseModel(load_vectors(folder)).register()


def english_model() -> ModelId[PhraseModel]:
    """The model that "en" means now."""
    from gensim_eco.named_models import folder_of

    return installed_model(folder_of("en"))


def _id_of(*fingerprints: str) -> str:
    """A model's id, from the fingerprint of its vectors and that of any index."""
    return "+".join(fingerprint[:ID_LENGTH] for fingerprint in fingerprints)


def _recover(wanted: str) -> ModelId[PhraseModel] | None:
    """The model for a Doc whose own is not loaded, if that is or once was a default model."""
    from gensim_eco import named_models
    from gensim_eco.store.storage import read_manifest

    # With `n_process`, only the workers run the component and fall back to a default model.
    for name in ("en", "xx"):
        folder = named_models.installed_folder(name)
        if folder is not None and wanted == _id_of(read_manifest(folder)["fingerprint"]):
            return installed_model(folder)

    for earlier in named_models.EARLIER_MODELS:
        earlier_id = _id_of(earlier.fingerprint)
        if wanted == earlier_id:
            try:
                return installed_model(earlier.folder())
            except named_models.ModelNotInstalledError:
                _warn_of_stand_in(earlier.name)
                return english_model()

        stand_in = _STAND_INS.get(wanted)
        if stand_in is not None and wanted.startswith(earlier_id):
            _warn_of_stand_in(earlier.name)
            return stand_in
    return None


def _warn_of_stand_in(name: str) -> None:
    from gensim_eco.named_models import how_to_install

    warnings.warn(
        f"This Doc was stored with the earlier en, which is now called {name} and is not "
        "installed. Today's en answers for it, so don't compare its vectors with any that you "
        f"stored then. For the old answers you need the old model. {how_to_install(name)}",
        stacklevel=1,
    )


MODELS: ModelRegistry[PhraseModel] = ModelRegistry(FACTORY, recover=_recover)
