"""The tables of `EcoKeyedVectors`, and the compiled kernel that reads them.

gensim and its users replace attributes such as `vectors` at will. This class notices, and drops
whatever was derived from the old value.

The words' rows are in one of two places. Rows of float32 are in gensim's `vectors`. Rows of
any other type are in `_quantised`, and reading `vectors` then decodes them all, once.
"""

from __future__ import annotations

import logging
from typing import Any, Literal, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from .._kernels.compose import Composer
from .._kernels.weighing import Weigher
from ..composition import composition_named
from ..grammar import Grammar
from ..layout import Layout
from ..stand_ins import StandIns
from ..store.pickles import SafeSaveLoad
from ..subwords import Subwords
from ..tables import Table
from ..terms import Terms
from ..text_rules import TextRules, Tokenizer

logger = logging.getLogger(__name__)

# "unfinished" is trained, with the steps after the last epoch still to come.
Stage = Literal["ready", "unfinished", "in threads", "diverged"]

# The attribute, in gensim's `expandos`, that holds a taught word's weight in a phrase.
WEIGHT = "eco_weight"


class Kernel(NamedTuple):
    """The compiled code for one state of the tables, and what tells that it is still that state."""

    tokenizer: Tokenizer
    composer: Composer
    float_rows: np.ndarray | None  # gensim's `vectors`, or None if the rows are quantised
    key_count: int
    terms: Terms | None  # over the keys, with the rows that the composer gives


class VectorState(SafeSaveLoad, KeyedVectors):
    """gensim's keyed vectors, with the further tables and settings that phrases need."""

    # What is derived from the rest, and so is neither pickled nor copied.
    _transient: tuple[str, ...] = ("_cached_kernel", "_decoded")
    _cached_kernel: Kernel | None = None
    _decoded: np.ndarray | None = None

    vectors: np.ndarray
    norms: np.ndarray | None
    stage: Stage = "ready"  # `training.lifecycle` alone changes it

    # What the composition "headed" adds to "weighted". Set either to None to do without it.
    terms: Terms | None = None
    grammar: Grammar | None = None
    # Keys that lend their meaning to words without a row, under every composition.
    stand_ins: StandIns | None = None

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: str | None = None,
        *,
        layout: Layout | None = None,
        composition: str = "slots",
        text_rules: TextRules | None = None,
    ) -> None:
        super().__init__(vector_size, count, dtype, mapfile_path)
        composition_named(composition)  # refuses an unknown name
        self.layout = layout or Layout.plan(vector_size, 2, 0)
        self.composition = composition
        self.meta: dict[str, Any] = {}
        self.subwords = None
        self.text_rules = text_rules
        self._quantised: Table | None = None

    @property
    def text_rules(self) -> TextRules:
        """How the training text was cased and split. Set it to None to infer it from the keys."""
        return self._given_rules or self._kernel().tokenizer.rules

    @text_rules.setter
    def text_rules(self, rules: TextRules | None) -> None:
        if not isinstance(rules, TextRules | None):
            raise TypeError("text_rules must be a gensim_eco.TextRules, or None to infer them.")
        self._given_rules = rules
        self._drop_kernel()

    @property
    def subwords(self) -> Subwords | None:
        """The n-gram rows that give unseen words a vector. Set it to None to do without."""
        if self.subword_hashes is None:
            return None
        table = Table(self.subword_vectors, self.subword_scales)
        return Subwords(self.subword_hashes, table, self.layout.longest_gram)

    @subwords.setter
    def subwords(self, subwords: Subwords | None) -> None:
        # Plain array attributes are what gensim's `save` can store apart and `load` can map.
        if subwords is None:
            self.subword_hashes: Any = None
            self.subword_vectors: Any = None
            self.subword_scales: Any = None
        else:
            self.subword_hashes = subwords.hashes
            self.subword_vectors = subwords.table.values
            self.subword_scales = subwords.table.scales
        self._drop_kernel()

    def counts(self) -> np.ndarray:
        """How often each word was seen in training.

        Returns:
            An int64 for each of `index_to_key`. A word that was added by hand has 0.

        >>> wv = load_vectors("en")
        >>> counts = wv.counts()
        >>> bool(counts[wv.get_index("the")] > counts[wv.get_index("shark")])
        True
        """
        return self._word_attribute("count", np.int64)

    def fill_lookup(self) -> None:
        """Build the table of keys and map the commonest rows now, and not in the first call.

        Training and loading do this. It takes under a second for a million words.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.fill_lookup()
        """
        self._kernel()
        self._table().map_start()
        if self.subwords is not None:
            self.subwords.table.map_start()
        if self.terms is not None:
            self.terms.table.map_start()

    def check_storable(self) -> None:
        """Refuse to store vectors that diverged, hold NaN or name no composition.

        Raises:
            ValueError: with the cause. Every method that stores vectors calls this first.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.check_storable()
        >>> wv.vectors[0, 0] = float("nan")
        >>> wv.check_storable()  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        ValueError: The model holds NaN or infinite values, ...
        """
        if self.stage == "diverged":
            raise ValueError(
                "Training diverged, so the model was not saved. Train a new one with a lower alpha."
            )
        composition_named(self.composition)  # refuses an unknown name
        self._table().named("vectors")  # refuses NaN and infinity

    def warn_if_unfinished(self) -> None:
        """Log a warning if training stopped before the steps after its last epoch.

        `export` and `to_bytes` call this. Finished vectors log nothing:

        >>> load_vectors("en").warn_if_unfinished()
        """
        if self.stage == "unfinished":
            logger.warning(
                "These vectors are from the middle of a training: their phrases are poor, "
                "and unseen words get zeros. Call align_tables() on the model to finish them."
            )

    def _kernel(self) -> Kernel:
        """The compiled view of the tables, made anew when gensim or a user has replaced them."""
        float_rows = self.__dict__.get("vectors")
        cached = self._cached_kernel
        if (
            cached is not None
            and cached.float_rows is float_rows
            and cached.tokenizer.keys is self.key_to_index
            and cached.key_count == len(self.key_to_index)
        ):
            return cached

        rules = self._given_rules or TextRules.infer(self.index_to_key)
        tokenizer = Tokenizer(self.key_to_index, rules)
        terms = None if self.terms is None else self.terms.over(self.index_to_key)
        composer = self._build_composer(tokenizer, terms)
        kernel = Kernel(tokenizer, composer, float_rows, len(self.key_to_index), terms)

        # Rows that are not contiguous were copied for the kernel, which would miss later edits.
        if float_rows is None or float_rows.flags.c_contiguous:
            self._cached_kernel = kernel
        return kernel

    def _build_composer(self, tokenizer: Tokenizer, terms: Terms | None) -> Composer:
        """The one place that hands the tables to the kernel."""
        grams = None
        if self.subwords is not None:
            grams = self.subwords.grams()

        stand_ins = None
        if self.stand_ins is not None:
            stand_ins = self.stand_ins.finder(self.index_to_key)

        weigher = Weigher(tokenizer.vocabulary, self.counts(), self._weights())
        if self.grammar is not None:
            self.grammar.give_to(weigher, self.index_to_key, self.key_to_index)

        finder = None
        if terms is not None:
            finder = terms.finder(self.index_to_key, self.key_to_index.get("-", -1))

        words = self._table().view()
        return Composer(words, grams, stand_ins, finder, weigher, tokenizer.vocabulary, self.layout)

    def _drop_kernel(self) -> None:
        """Have the next phrase build the kernel again. Call it when one of its inputs changes."""
        self._cached_kernel = None

    def _table(self) -> Table:
        """The words' rows, at the precision that they are kept in."""
        if "vectors" in self.__dict__:
            return Table(self.vectors)
        if self.stage == "in threads":
            raise RuntimeError(
                "The vectors are with the training threads. Read them in a callback's "
                "on_epoch_end, or after training."
            )
        if self._quantised is None:
            raise AttributeError("These keyed vectors have no `vectors`.")
        return self._quantised

    def _weights(self) -> np.ndarray:
        """Each word's taught weight in a phrase, or 0 where it has none."""
        return self._word_attribute(WEIGHT, np.float32)

    def _word_attribute(self, name: str, dtype: DTypeLike) -> np.ndarray:
        """One of gensim's `expandos`, cut or padded with zeros to one value a word."""
        values = np.asarray(self.expandos.get(name, ()), dtype)[: len(self)]
        return np.pad(values, (0, len(self) - len(values)))

    def __getattr__(self, name: str) -> Any:
        """Decode quantised rows when `vectors` is first read."""
        if name != "vectors":
            return object.__getattribute__(self, name)  # raises, in gensim's words if it has any
        if self._decoded is None:
            self._decoded = self._table().decode()
            self._decoded.flags.writeable = False
        return self._decoded

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors":
            self._quantised = None
            self._decoded = None
            self.norms = None
        elif name == "stage":
            self._drop_kernel()  # it would keep reading tables that are with the threads
        elif name in ("terms", "grammar", "stand_ins"):
            self._drop_kernel()
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of format 1 have two flags in place of the stage.
        if state.pop("_unfinished", False):
            state["stage"] = "unfinished"
        if state.pop("_diverged", False):
            state["stage"] = "diverged"
        super().__setstate__(state)
