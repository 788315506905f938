"""How `EcoKeyedVectors` become an `Export` and back, and what their fingerprint is.

A fingerprint is a hash of every table, which takes time. Vectors that were opened from a store are
*frozen*: their tables are read-only, so they remember the store's fingerprint. Their keys, counts,
weights and settings can still be edited, and are compared before that fingerprint is trusted.
"""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..export_format import KIND, Export
from ..notices import write_notice
from ..paths import PathLike
from ..store import storage
from ..text_rules import Tokenizer
from .state import WEIGHT, Kernel, VectorState

if TYPE_CHECKING:
    from typing_extensions import Self

# Assigning an attribute whose name starts so replaces a table, which ends the frozen state.
_TABLE_PREFIXES = ("subword_", "terms", "grammar", "stand_ins")


class EditableWords(NamedTuple):
    """What can be edited in place although the tables are read-only."""

    keys: list[Any]
    counts: bytes
    weights: bytes


class ExportMethods(VectorState):
    """Storing without pickle, read-only copies, and the fingerprint."""

    _transient = (*VectorState._transient, "_frozen_words", "_kernel_source")
    _kernel_source: Any = None

    # The description and the fingerprint that the store had. Pickles hold this pair.
    _frozen: tuple[str, str] | None = None
    _frozen_words: EditableWords | None = None

    def export(self, folder: PathLike, dtype: str | None = None) -> None:
        """Write the vectors into a folder, for `load_vectors`. It uses no pickle.

        Vectors that come from a model such as "en" get its licence file too.

        Args:
            folder: where to write. An earlier export in it is replaced in one step.
            dtype: "float32", "float16" or "int8"; by default, the precision that they have.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.export("sharks", dtype="int8")
        >>> load_vectors("sharks").index_to_key
        ['shark']
        """
        description, tables = self._checked_contents().stored(dtype)
        storage.write_store(folder, KIND, description, tables)
        write_notice(folder, self)

    def to_bytes(self, dtype: str | None = None) -> bytes:
        """Serialize the vectors, for `from_bytes`.

        Args:
            dtype: as for `export`.

        Returns:
            What `export` writes, as one blob.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> type(wv.to_bytes())
        <class 'bytes'>
        """
        description, tables = self._checked_contents().stored(dtype)
        return storage.store_to_bytes(KIND, description, tables)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read serialized vectors, and check their hashes.

        Args:
            data: what `to_bytes` returned.

        Returns:
            Read-only vectors.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> EcoKeyedVectors.from_bytes(wv.to_bytes()).index_to_key
        ['shark']
        """
        return cls.from_store(storage.store_from_bytes(data, KIND))

    def contents(self) -> Export:
        """What an export holds, for a store that has more in it, such as a matcher's.

        Returns:
            The keys, tables and settings. The tables are shared, and not copied.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.contents().keys
        ['shark']
        """
        return Export(
            keys=self.index_to_key,
            counts=self.counts(),
            weights=self._weights(),
            words=self._table(),
            subwords=self.subwords,
            layout=self.layout,
            composition=self.composition,
            text_rules=self.text_rules,
            about=self.meta,
            terms=self.terms,
            grammar=self.grammar,
            stand_ins=self.stand_ins,
        )

    @classmethod
    def from_contents(cls, export: Export) -> Self:
        """Make vectors of what an export holds.

        Args:
            export: what `contents` returned.

        Returns:
            Vectors that share the export's tables.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> EcoKeyedVectors.from_contents(wv.contents()).index_to_key
        ['shark']
        """
        wv = cls(export.layout.size, layout=export.layout, text_rules=export.text_rules)
        wv.composition = export.composition
        wv.meta = export.about
        wv.subwords = export.subwords
        wv.terms = export.terms
        wv.grammar = export.grammar
        wv.stand_ins = export.stand_ins

        key_count = len(export.keys)
        wv.index_to_key = export.keys
        wv.key_to_index = dict(zip(export.keys, range(key_count), strict=True))
        wv.next_index = key_count

        # These are copied, because gensim's `set_vecattr` writes into them.
        wv.expandos["count"] = export.counts.copy()
        if export.weights.any():
            wv.expandos[WEIGHT] = export.weights.copy()

        if export.words.values.dtype == np.float32:
            wv.vectors = export.words.values
        else:
            del wv.vectors
            wv._quantised = export.words

        wv.fill_lookup()
        return wv

    @classmethod
    def from_store(cls, store: storage.Store) -> Self:
        """Open the vectors in a store, which may hold more than their `contents`.

        Args:
            store: an open store. `load_vectors` and `from_bytes` open one and call this.

        Returns:
            Read-only vectors over the store's memory.

        >>> from gensim_eco.export_format import KIND
        >>> from gensim_eco.store.storage import store_from_bytes
        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> store = store_from_bytes(wv.to_bytes(), KIND)
        >>> EcoKeyedVectors.from_store(store).index_to_key
        ['shark']
        """
        wv = cls.from_contents(Export.read(store))
        wv._frozen = (wv._description(), store.fingerprint)
        wv._frozen_words = wv._editable_words()
        return wv

    @property
    def fingerprint(self) -> str:
        """A hash of what an export would hold. Only read-only vectors can remember it."""
        remembered = self._remembered_fingerprint()
        if remembered is not None:
            return remembered
        description, tables = self.contents().stored()
        return storage.fingerprint(KIND, description, tables)

    def snapshot(self) -> Self:
        """Keep the vectors as they are now.

        Returns:
            A read-only copy, which further training and edits do not change.

        >>> wv = load_vectors("en")
        >>> kept = wv.snapshot()
        >>> wv.composition = "mean"
        >>> kept.composition == "mean"
        False
        """
        if self._remembered_fingerprint() is None:
            return self.from_bytes(self.to_bytes())

        clone = self._with_own_words()
        if "vectors" not in vars(self):
            clone._cached_kernel = self._kernel_for(clone)
        return clone

    def _kernel_for(self, clone: Self) -> Kernel:
        """Building a kernel takes far longer than copying, so all snapshots share its parts.

        They come from a copy that nobody else holds, whose words therefore can't change.
        """
        if self._kernel_source is None or self._kernel_source.fingerprint != self.fingerprint:
            self._kernel_source = self._with_own_words()
        kernel = self._kernel_source._kernel()
        tokenizer = Tokenizer(clone.key_to_index, kernel.tokenizer.rules)
        tokenizer.vocabulary = kernel.tokenizer.vocabulary
        return kernel._replace(tokenizer=tokenizer)

    def _with_own_words(self) -> Self:
        clone = copy.copy(self)  # the tables can't change, so it shares them
        clone.index_to_key = list(self.index_to_key)
        clone.key_to_index = dict(self.key_to_index)
        clone.expandos = copy.deepcopy(self.expandos)
        return clone

    def _checked_contents(self) -> Export:
        self.check_storable()
        self.warn_if_unfinished()
        return self.contents()

    def _remembered_fingerprint(self) -> str | None:
        """The fingerprint of the store that the vectors came from, unless they were edited."""
        if self._frozen is None:
            return None
        description, fingerprint = self._frozen
        if description != self._description() or self._frozen_words != self._editable_words():
            return None
        return fingerprint

    def _editable_words(self) -> EditableWords:
        return EditableWords(
            keys=list(self.index_to_key),
            counts=self.counts().tobytes(),
            weights=self._weights().tobytes(),
        )

    def _description(self) -> str:
        return storage.as_json(self.contents().description(), sort_keys=True)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors" or name.startswith(_TABLE_PREFIXES):
            self._frozen = None
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        # A pickle has no `_frozen_words` to show an edit, so it must forget the fingerprint.
        if self._frozen and self._editable_words() != self._frozen_words:
            state["_frozen"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._frozen:
            self._frozen_words = self._editable_words()
            if "vectors" in state:
                self.vectors.flags.writeable = False  # pickle made them writeable

    def __copy__(self) -> Self:
        clone = type(self).__new__(type(self))
        clone.__setstate__(self.__getstate__())
        clone.meta = copy.deepcopy(self.meta)
        return clone
