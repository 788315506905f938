"""The `eco_phrase_vectors` pipeline component.

It computes nothing itself. It holds a model and leaves that model's id on each Doc, and the
attributes in `pipeline.extensions` do the work when they are read.

gensim takes a second to import, and spaCy imports this module whenever any pipeline is made. So
whatever needs gensim is imported inside the methods.
"""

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
from .pipeline.languages import advice_for, lacks_language, model_name_for, named_languages
from .pipeline.phrase_model import FACTORY, MODELS, PhraseModel, installed_model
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
    """The factory that `nlp.add_pipe` calls."""
    return EcoPhraseVectors(nlp.lang or "xx", name, override_vectors=override_vectors)


class EcoPhraseVectors:
    """Gives every Doc, Span and Token an ECO vector, computed when it is read.

    Without a call to `load`, an English pipeline uses the bundled model. One in German, French,
    Spanish, Italian, Portuguese, Dutch, Polish or Russian uses "xx", which must be installed.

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
        """Make this component's model answer for a Doc.

        Args:
            doc: the Doc.

        Returns:
            The same Doc.

        >>> import spacy
        >>> eco = EcoPhraseVectors("en").load("en")
        >>> doc = eco(spacy.blank("en")("A killer shark."))
        >>> doc._.eco_vector.shape == (eco.wv.vector_size,)
        True
        """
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
        """Use this model from now on. Docs that were made earlier keep theirs.

        Args:
            model: ECO vectors, a `SiameseEncoder`, the exported folder of either, or a name such
                as "en". A model that can still be trained is copied.
            index: a `PhraseIndex` over the same model, or its folder. It defaults to the one in
                the model's folder, and False leaves that out.

        Returns:
            The component.

        >>> from gensim_eco import PhraseIndex, load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid"], words=False)
        >>> len(EcoPhraseVectors("en").load("en", index).index)
        1
        """
        from gensim_eco import EcoKeyedVectors

        from .loading import load_model, load_with_index
        from .siamese import SiameseEncoder

        if isinstance(model, EcoKeyedVectors | SiameseEncoder):
            wv = copy.copy(model.snapshot())  # shares the tables, but not later settings
        elif not isinstance(model, str | os.PathLike):
            raise TypeError(
                f"Can't load a {type(model).__name__}. Give the `wv` of an EcoWord2Vec, a "
                "SiameseEncoder, or a folder written by `export` or by a spacy-eco command."
            )
        elif index is None:
            wv, stored_index = load_with_index(model)
            return self._use(wv, stored_index)
        else:
            wv = load_model(model)
        return self._use(wv, _open_index(index, wv))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        path: str | Path | None = None,
        index: str | Path | None = None,
    ) -> None:
        """Load what `[initialize.components.<name>]` names. `nlp.initialize` calls this.

        Args:
            get_examples, nlp: spaCy passes them, and they are not used.
            path: a model's folder or name. With None, the component keeps its model. So it does
                with "en", if it holds the model that "en" meant when the pipeline was saved.
            index: the folder of an index over the model.

        >>> eco = EcoPhraseVectors("en")
        >>> eco.initialize(path="en")
        >>> eco.wv.meta["lang"]
        'en'
        """
        if path == "en":
            earlier_name = self._name_if_earlier_english()
            if earlier_name is not None:
                logger.warning(
                    "%s keeps the earlier en that it holds, now called %s, as other components may "
                    "be trained on it. For today's, call `nlp.get_pipe(%r).load('en')` first.",
                    self.name,
                    earlier_name,
                    self.name,
                )
                path = None

        if path is not None:
            self.load(path, index)
        elif index is not None:
            self.load(self.wv, index)

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the whole model and its index, even "en": a later release may bundle another.

        Args:
            path: the folder to write.
            exclude: has no effect.

        >>> EcoPhraseVectors("en").load("en-v1").to_disk("saved")
        >>> Path("saved/manifest.json").exists()
        True
        """
        from .loading import save_model

        save_model(Path(path).expanduser(), self.wv.export, self._storable_index())

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoPhraseVectors":
        """Open a saved component. Its matrices are memory-mapped.

        Args:
            path: the folder that `to_disk` wrote.
            exclude: has no effect.

        Returns:
            The component.

        >>> EcoPhraseVectors("en").load("en-v1").to_disk("saved")
        >>> EcoPhraseVectors("en").from_disk("saved").wv.coverage("killer shark")
        1.0
        """
        from .loading import load_with_index

        # As a Path, a folder named "en" is not the bundled model.
        wv, index = load_with_index(Path(path), strict=True)
        return self._use(wv, index)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the model and its index, each of which must be under 4 GiB.

        Args:
            exclude: has no effect.

        Returns:
            One blob, for `from_bytes`.

        >>> type(EcoPhraseVectors("en").load("en-v1").to_bytes())
        <class 'bytes'>
        """
        from .siamese import SiameseEncoder

        kind = "siamese" if isinstance(self.wv, SiameseEncoder) else "vectors"
        index = self._storable_index()
        index_bytes = None if index is None else index.to_bytes()
        return pack({kind: self.wv.to_bytes(), "index": index_bytes})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoPhraseVectors":
        """Read a serialized component.

        Args:
            data: what `to_bytes` returned.
            exclude: has no effect.

        Returns:
            The component.

        >>> data = EcoPhraseVectors("en").load("en-v1").to_bytes()
        >>> EcoPhraseVectors("en").from_bytes(data).wv.coverage("killer shark")
        1.0
        """
        from gensim_eco import EcoKeyedVectors, PhraseIndex

        from .siamese import SiameseEncoder

        try:
            parts = srsly.msgpack_loads(data)
            kind = "siamese" if "siamese" in parts else "vectors"
            model_bytes = parts[kind]
            index_bytes = parts["index"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(
                f"These bytes are not a whole {FACTORY} component. Give what its `to_bytes` "
                "returned."
            ) from None

        wv: Model
        if kind == "siamese":
            wv = SiameseEncoder.from_bytes(model_bytes).snapshot()
        else:
            wv = EcoKeyedVectors.from_bytes(model_bytes)
        index = None
        if index_bytes is not None:
            index = PhraseIndex.from_bytes(index_bytes, wv)
        self._model_id = PhraseModel(wv, index).register()
        return self

    def __getstate__(self) -> dict[str, Any]:
        # An id pickles without its model, so the model goes along as bytes.
        model_bytes = None if self._model_id is None else self.to_bytes()
        return {**vars(self), "_model_id": None, "model": model_bytes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model_bytes = state.pop("model")
        vars(self).update(state)
        set_extensions()
        if model_bytes is not None:
            self.from_bytes(model_bytes)

    def _use(self, wv: "Model", index: "PhraseIndex | None") -> "EcoPhraseVectors":
        """Take a model that was opened for this component alone."""
        from .siamese import SiameseEncoder

        if isinstance(wv, SiameseEncoder):
            wv = wv.snapshot()  # unlike vectors, one that was just opened can be trained
        if lacks_language(wv.meta, self.lang):
            warnings.warn(
                f"This ECO model was trained for {named_languages(wv.meta)}, but the pipeline is "
                f"for {self.lang!r}. {advice_for(self.lang)}",
                stacklevel=3,
            )
        self._model_id = PhraseModel(wv, index).register()
        return self

    def _name_if_earlier_english(self) -> str | None:
        """The lasting name of the model that it holds, if that was "en" in an earlier release."""
        from gensim_eco.named_models import english_fingerprint, replaced_by

        if self._model_id is None:
            return None
        earlier = replaced_by(english_fingerprint(), self._model_id.model.wv_fingerprint)
        return None if earlier is None else earlier.name

    def _storable_index(self) -> "PhraseIndex | None":
        """The index, refused if it would not open with the vectors as they are now."""
        model = self._require_model().model
        if model.index is not None and model.wv.fingerprint != model.wv_fingerprint:
            raise ValueError(
                f"The vectors of {self.name} were edited after it took their index, so nothing was "
                "saved. Build it again: `.load(wv, PhraseIndex.build(wv, index.phrases()))`."
            )
        return model.index

    def _require_model(self) -> ModelId[PhraseModel]:
        """The id of its model, which is ours for the language if none was loaded.

        Falling back waits until now, because `add_pipe(...).load(...)` starts with no model.
        """
        if self._model_id is not None:
            return self._model_id

        from gensim_eco.named_models import installed_folder

        load_call = f"`nlp.get_pipe({self.name!r}).load(OUT)`"
        name = model_name_for(self.lang)
        folder = None if name is None else installed_folder(name)
        if folder is None:
            raise ValueError(
                f"{self.name} has no model, and the bundled one is for English, not "
                f"{self.lang!r}. {advice_for(self.lang)} To use a model of your own, call "
                f"{load_call}."
            )
        self._model_id = installed_model(folder)
        logger.warning(
            "%s uses %s. For your own, run `spacy-eco train CORPUS OUT` and call %s; "
            "`.load(%r)` keeps this one without the notice.",
            self.name,
            "the bundled English model" if name == "en" else f"the model {name}",
            load_call,
            name,
        )
        return self._model_id


def _open_index(index: object, wv: "Model") -> "PhraseIndex | None":
    """The index, tied to these very vectors. Another encoder's is refused."""
    from gensim_eco import PhraseIndex
    from gensim_eco.encoder import Abilities
    from gensim_eco.named_models import replaced_by

    if index is None or index is False:
        return None
    if isinstance(index, str | os.PathLike):
        return PhraseIndex.load(index, wv)
    if not isinstance(index, PhraseIndex):
        raise TypeError(
            f"`index` can't be a {type(index).__name__}. Give a PhraseIndex, such as "
            "`PhraseIndex.build(wv, phrases)`, or its folder."
        )

    built_with = Abilities(index.encoder).fingerprint
    if built_with and replaced_by(wv.fingerprint, built_with):
        return index  # it holds the earlier "en", and goes on searching with that
    if built_with != wv.fingerprint:
        raise ValueError(
            "This index was built over another encoder, or before these vectors last changed. "
            "Build it again with `PhraseIndex.build(wv, phrases)`."
        )

    # Sharing the vectors saves the memory of the index's own copy.
    index = copy.copy(index)
    index.encoder = wv
    return index
