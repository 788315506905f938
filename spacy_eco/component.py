"""The `eco_phrase_vectors` pipeline component."""

import copy
import logging
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .pipeline.blobs import pack
from .pipeline.extensions import set_extensions
from .pipeline.hooks import set_hooks
from .pipeline.phrase_model import BUNDLED, FACTORY, MODELS, PhraseModel, bundled_model
from .pipeline.registry import ModelId

if TYPE_CHECKING:
    from gensim_eco import PhraseIndex

    from .loading import Model

logger = logging.getLogger("spacy_eco")

PathLike = str | os.PathLike[str]


@Language.factory(
    FACTORY,
    default_config={"override_vectors": False},
    assigns=[
        "doc._.eco_vector",
        "span._.eco_vector",
        "token._.eco_vector",
        "doc._.eco_chunks",
        "doc._.eco_chunk_vectors",
    ],
)
def make_phrase_vectors(nlp: Language, name: str, override_vectors: bool) -> "EcoPhraseVectors":
    return EcoPhraseVectors(nlp.lang or "xx", name, override_vectors=override_vectors)


class EcoPhraseVectors:
    """Gives every Doc, Span and Token an ECO vector, computed when it is read.

    Without a call to `load`, an English pipeline uses the bundled model.

    Args:
        lang: the pipeline's language.
        name: the component's name in the pipeline.
        override_vectors: make spaCy's own `.vector` and `.similarity` answer with ECO too.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> eco = nlp.add_pipe("eco_phrase_vectors").load("en")
    >>> nlp("A killer shark.")[1:3]._.eco_vector.shape == (eco.wv.vector_size,)
    True
    """

    def __init__(self, lang: str, name: str = FACTORY, *, override_vectors: bool = False) -> None:
        self.lang = lang
        self.name = name
        self.override_vectors = override_vectors
        self._model_id: ModelId[PhraseModel] | None = None
        set_extensions()

    def __call__(self, doc: Doc) -> Doc:
        MODELS.attach(doc, self._require_model())
        if self.override_vectors:
            set_hooks(doc)
        return doc

    @property
    def wv(self) -> "Model":
        """The vectors or the Siamese encoder in use, read-only."""
        return cast("Model", self._require_model().model.wv)

    @property
    def index(self) -> "PhraseIndex | None":
        """The index of phrases, if the model has one."""
        return self._require_model().model.index

    def load(
        self,
        model: "Model | PathLike",
        index: "PhraseIndex | PathLike | Literal[False] | None" = None,
    ) -> "EcoPhraseVectors":
        """Use ECO vectors, a `SiameseEncoder`, the exported folder of either, or "en".

        A model that can still be trained is copied, and Docs made earlier keep theirs. `index` is
        a PhraseIndex over the same model, or its folder. It defaults to the model folder's own,
        and False leaves that out.
        """
        from .loading import Model, load_model, load_with_index

        if isinstance(model, Model):
            wv = copy.copy(model.snapshot())  # shares the tables, but not later settings
        elif isinstance(model, (str, os.PathLike)):
            if index is None:
                return self._use(*load_with_index(model))
            wv = load_model(model)
        else:
            raise TypeError(
                f"Can't load a {type(model).__name__}. Give the `wv` of an EcoWord2Vec, a "
                "SiameseEncoder, or a folder written by `export` or by a spacy-eco command."
            )
        return self._use(wv, _open_index(index, wv))

    def _use(self, wv: "Model", index: "PhraseIndex | None") -> "EcoPhraseVectors":
        from .loading import SiameseEncoder

        loaded = PhraseModel(wv.snapshot() if isinstance(wv, SiameseEncoder) else wv, index)
        lang = wv.meta.get("lang", self.lang)
        if lang != self.lang and not {lang, self.lang} & {None, "xx"}:
            warnings.warn(
                f"This ECO model was trained for the language {lang!r}, but the pipeline is for "
                f"{self.lang!r}. Train one with `lang={self.lang!r}`.",
                stacklevel=3,
            )
        self._model_id = loaded.register()
        return self

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        path: str | Path | None = None,
        index: str | Path | None = None,
    ) -> None:
        """Load what `[initialize.components.<name>]` names. With no path, keep the model."""
        if path is not None:
            self.load(path, index)
        elif index is not None:
            self.load(self.wv, index)

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the whole model, the bundled one too: a later release may bundle another."""
        from .loading import save_model

        save_model(Path(path).expanduser(), self.wv.export, self._storable_index())

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoPhraseVectors":
        """Open what `to_disk` wrote."""
        from .loading import load_with_index

        # As a Path, a folder named "en" is not the bundled model.
        return self._use(*load_with_index(Path(path), strict=True))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The vectors and the index as one blob, of under 4 GiB. `exclude` has no effect."""
        from .loading import SiameseEncoder

        kind = "siamese" if isinstance(self.wv, SiameseEncoder) else "vectors"
        index = self._storable_index()
        return pack({kind: self.wv.to_bytes(), "index": index.to_bytes() if index else None})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoPhraseVectors":
        """Read what `to_bytes` wrote."""
        from gensim_eco import EcoKeyedVectors, PhraseIndex

        from .loading import SiameseEncoder

        try:
            parts = srsly.msgpack_loads(data)
            tuned = "siamese" in parts
            model, index = parts["siamese" if tuned else "vectors"], parts["index"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(
                f"These bytes are not a whole {FACTORY} component. Give what its `to_bytes` "
                "returned."
            ) from None
        wv: Model
        if tuned:
            wv = SiameseEncoder.from_bytes(model).snapshot()
        else:
            wv = EcoKeyedVectors.from_bytes(model)
        index = None if index is None else PhraseIndex.from_bytes(index, wv)
        self._model_id = PhraseModel(wv, index).register()
        return self

    def __getstate__(self) -> dict[str, Any]:
        model = None if self._model_id is None else self.to_bytes()
        return {**vars(self), "_model_id": None, "model": model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = state.pop("model")
        vars(self).update(state)
        set_extensions()
        if model is not None:
            self.from_bytes(model)

    def _storable_index(self) -> "PhraseIndex | None":
        model = self._require_model().model
        if model.index is not None and model.wv.fingerprint != model.wv_fingerprint:
            raise ValueError(
                f"The vectors of {self.name} were edited after it took their index, so nothing was "
                "saved. Build it again: `.load(wv, PhraseIndex.build(wv, index.phrases()))`."
            )
        return model.index

    def _require_model(self) -> ModelId[PhraseModel]:
        """Falling back waits until now, because `add_pipe(...).load(...)` starts with no model."""
        if self._model_id is None:
            load = f"`nlp.get_pipe({self.name!r}).load(OUT)`"
            if self.lang != BUNDLED:
                raise ValueError(
                    f"{self.name} has no model, and the bundled one is for English, not "
                    f"{self.lang!r}. Train one with `spacy_eco.train_model(CORPUS, OUT, "
                    f"lang={self.lang!r})`, then call {load}."
                )
            self._model_id = bundled_model(BUNDLED)
            logger.warning(
                "%s uses the bundled English model. For your own, run `spacy-eco train CORPUS "
                "OUT` and call %s; `.load('en')` keeps this one without the notice.",
                self.name,
                load,
            )
        return self._model_id


def _open_index(index: object, wv: "Model") -> "PhraseIndex | None":
    """The index, tied to these very vectors. Another encoder's is refused."""
    from gensim_eco import PhraseIndex
    from gensim_eco.encoder import Abilities

    if index is None or index is False:
        return None
    if isinstance(index, (str, os.PathLike)):
        return PhraseIndex.load(index, wv)
    if not isinstance(index, PhraseIndex):
        raise TypeError(
            f"`index` can't be a {type(index).__name__}. Give a PhraseIndex, such as "
            "`PhraseIndex.build(wv, phrases)`, or its folder."
        )
    own, predecessor = Abilities(index.encoder).fingerprint, Abilities(wv).predecessor
    if own and predecessor and predecessor(own) is not None:
        return index
    if own != wv.fingerprint:
        raise ValueError(
            "This index was built over another encoder, or before these vectors last changed. "
            "Build it again with `PhraseIndex.build(wv, phrases)`."
        )
    index = copy.copy(index)
    index.encoder = wv
    return index
