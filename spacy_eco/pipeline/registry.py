"""How a Doc knows which model answers for it.

Extensions are global to the process, so their getters can't belong to one pipeline. Instead a
component leaves its model's id, a content hash, in `doc.user_data`. Serialized, the id is a plain
string, valid in any process that has loaded the same model. In memory it also holds the model,
which therefore lives exactly as long as some pipeline or Doc uses it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from spacy.tokens import Doc

ModelT = TypeVar("ModelT")

ID_LENGTH = 32  # characters of each fingerprint in a model's id


class _Id(str):
    """An id that must be looked up before it is used: one that was copied or unpickled."""

    # Registers the Doc's attributes, in whichever process the id is unpickled.
    set_extensions: Callable[[], None] | None = None
    # The id that this one was copied from, which keeps the model alive.
    original: _Id | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the model."""
        return _unpickled, (str(self), self.set_extensions)

    def __copy__(self) -> _Id:
        """`Doc.from_docs` and `Span.as_doc` copy it, and other ids may then stand beside it."""
        copied = _Id(self)
        copied.original = self.original or self
        copied.set_extensions = self.set_extensions
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> _Id:
        return self


def _unpickled(text: str, set_extensions: Callable[[], None] | None) -> _Id:
    """Make an id again. Its Doc may arrive where no component has registered the attributes."""
    if set_extensions is not None:
        set_extensions()
    model_id = _Id(text)
    model_id.set_extensions = set_extensions
    return model_id


class ModelId(_Id, Generic[ModelT]):
    """A model's content hash, which holds the model and so keeps it alive."""

    model: ModelT


class ModelRegistry(Generic[ModelT]):
    """The live models of one component factory. Make one for each, at module level.

    Args:
        factory: the factory's name.
        recover: is passed the id of a Doc's model that is not loaded. It gives the id of a model
            that is to answer for that Doc, or None.
    """

    def __init__(
        self, factory: str, recover: Callable[[str], ModelId[ModelT] | None] | None = None
    ) -> None:
        self._factory = factory
        self._recover = recover
        self._live: WeakValueDictionary[str, ModelId[ModelT]] = WeakValueDictionary()

        # Shaped like the key of a Token extension at character 0, which `Doc.from_docs` keeps.
        self._key = ("._.", f"{factory}_model", 0, None)

        # The module that defines the Doc's attributes sets this.
        self.set_extensions: Callable[[], None] | None = None

    def register(self, fingerprint: str, model: ModelT) -> ModelId[ModelT]:
        """The id of a model that will not change. Keep it, and register again on unpickling.

        Copies of one model share one id, whose `model` is the copy that came first.
        """
        model_id: ModelId[ModelT] = ModelId(fingerprint)
        model_id.model = model
        model_id.set_extensions = self.set_extensions
        return self._live.setdefault(str(fingerprint), model_id)

    def attach(self, doc: Doc, model_id: ModelId[ModelT]) -> None:
        """Make this model answer for the Doc, in place of any other."""
        user_data: dict[Any, Any] = doc.user_data
        user_data[self._key] = model_id
        if len(user_data) == 1:
            return

        # A Doc that was joined from others has an id from each, at the place where that one began.
        for key in self._ids_by_key(doc):
            if key != self._key:
                user_data.pop(key, None)

    def model_of(self, doc: Doc) -> ModelT:
        """The model that answers for the Doc. A ValueError if that can't be known."""
        user_data: dict[Any, Any] = doc.user_data
        model_id = user_data.get(self._key)
        if type(model_id) is not ModelId:
            model_id = self._resolve(doc)
            self.attach(doc, model_id)
        return model_id.model

    def _ids_by_key(self, doc: Doc) -> dict[Any, str]:
        """Every id of this factory in the Doc's user data."""
        prefix = self._key[:2]
        items = list(doc.user_data.items())  # a copy, as another thread may add to them
        return {key: value for key, value in items if isinstance(key, tuple) and key[:2] == prefix}

    def _resolve(self, doc: Doc) -> ModelId[ModelT]:
        """Find the model of a Doc that was copied or read back, and so has only its id's text."""
        ids = set(self._ids_by_key(doc).values())
        run_again = f"run the component on it: `doc = nlp.get_pipe({self._factory!r})(doc)`"
        if not ids:
            raise ValueError(
                f"This Doc has no {self._factory} model: the component has not run on it, or its "
                "user data was dropped. Keep that with `DocBin(store_user_data=True)` or "
                f"`span.as_doc(copy_user_data=True)`, or {run_again}."
            )
        if len(ids) > 1:
            raise ValueError(
                f"This Doc was joined from Docs of {len(ids)} different {self._factory} models. "
                f"To choose one, {run_again}."
            )

        [wanted] = ids
        model_id = self._live.get(wanted)
        if model_id is None and self._recover is not None:
            model_id = self._recover(wanted)
        if model_id is None:
            raise ValueError(
                f"The {self._factory} model of this Doc ({wanted[:12]}) is not loaded. Load the "
                f"pipeline that made the Doc and keep a reference to it, or {run_again}."
            )
        return model_id
