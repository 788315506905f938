"""gensim's KeyedVectors, with a vector for any phrase."""

from __future__ import annotations

import copy
import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from . import export_format
from ._kernels.compose import Composer
from .composition import recipe
from .io import storage
from .io.atomic import replacing
from .io.pickles import SafeSaveLoad
from .io.text import PathLike, as_path
from .layout import Layout
from .subwords import Subwords
from .tables import Table
from .text_rules import Matcher, TextRules

logger = logging.getLogger(__name__)

Phrase = str | Iterable[Any]
BUNDLED = Path(__file__).parent / "models"


class EcoKeyedVectors(SafeSaveLoad, KeyedVectors):
    """Word vectors that compose into phrases. Get them from a model's `wv` or `load_vectors`.

    A phrase is a string or a list of tokens. `wv[key]` and `in` are exact, as in gensim; the
    phrase methods also match the casing and splitting of the training text.
    """

    # What is derived from the rest, and so is neither pickled nor copied.
    _transient = ("_composer", "_decoded", "_in_training")
    _composer: tuple[Any, Matcher, Composer] | None = None
    _decoded: np.ndarray | None = None
    _in_training = False
    _unfinished = False  # trained, but the steps after the last epoch are still to come
    _diverged = False

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: Any = np.float32,
        mapfile_path: str | None = None,
        *,
        layout: Layout | None = None,
        composition: str = "slots",
        text_rules: TextRules | None = None,
    ) -> None:
        super().__init__(vector_size, count, dtype, mapfile_path)
        recipe(composition)
        if not isinstance(text_rules, TextRules | None):
            raise TypeError("text_rules must be a gensim_eco.TextRules, or None to infer them.")
        self.layout = layout or Layout.plan(vector_size, 2, 0)
        self.composition = composition
        self.meta: dict[str, Any] = {}
        self.subwords = None
        self._given_rules = text_rules
        self._quantised: Table | None = None
        self._frozen: tuple[str, str] | None = None  # a description, and the fingerprint with it

    def encode(self, phrases: Iterable[Phrase], composition: str | None = None) -> np.ndarray:
        """A float32 matrix with one row a phrase: zeros for one with nothing known in it."""
        if isinstance(phrases, str | bytes):
            raise TypeError("encode takes a list of phrases. For one phrase, use phrase_vector.")
        phrases = phrases if type(phrases) is list else list(phrases)
        return self._kernel()[1].encode(phrases, recipe(composition or self.composition))

    def phrase_vector(self, phrase: Phrase, composition: str | None = None) -> np.ndarray:
        """The vector of one phrase, seen or not."""
        return self._kernel()[1].encode([phrase], recipe(composition or self.composition))[0]

    def phrase_similarity(self, a: Phrase, b: Phrase, composition: str | None = None) -> float:
        """The cosine of two phrases, or 0 if either has no vector."""
        first, second = self.encode([a, b], composition).astype(np.float64)
        lengths = np.linalg.norm(first) * np.linalg.norm(second)
        return float(np.clip(first @ second / lengths, -1, 1)) if lengths else 0.0

    def skip_vector(self, word: Any, offset: int) -> np.ndarray:
        """The part of a word's vector that predicts the word `offset` places to its right."""
        return self.get_vector(word)[self.layout.columns(offset)]

    def tokenize(self, phrase: Phrase) -> list[Any]:
        """The phrase as the training text would have spelt and split it."""
        return self._kernel()[0].tokens(phrase)

    def unknown_words(self, phrase: Phrase) -> list[Any]:
        """The phrase's words that are not in the vocabulary, though subwords may cover them."""
        return [token for token in self.tokenize(phrase) if token not in self.key_to_index]

    def coverage(self, phrase: Phrase) -> float:
        """The share of the phrase's words that are in the vocabulary; 0 for an empty phrase."""
        tokens = self.tokenize(phrase)
        return sum(token in self.key_to_index for token in tokens) / max(len(tokens), 1)

    def counts(self) -> np.ndarray:
        """How often each word was seen; 0 for one added by hand."""
        known = np.asarray(self.expandos.get("count", ()), np.int64)[: len(self)]
        return np.pad(known, (0, len(self) - len(known)))

    @property
    def text_rules(self) -> TextRules:
        """How the training text was cased and split."""
        return self._given_rules or self._kernel()[0].rules

    @text_rules.setter
    def text_rules(self, rules: TextRules | None) -> None:
        self._given_rules, self._composer = rules, None

    @property
    def subwords(self) -> Subwords | None:
        """The n-gram rows that give unseen words a vector. Set it to None to do without."""
        if self.subword_hashes is None:
            return None
        return Subwords(self.subword_hashes, Table(self.subword_vectors, self.subword_scales))

    @subwords.setter
    def subwords(self, subwords: Subwords | None) -> None:
        # Plain array attributes are what gensim's `save` can store apart and `load` can map.
        self.subword_hashes: Any = subwords and subwords.hashes
        self.subword_vectors: Any = subwords and subwords.table.values
        self.subword_scales: Any = subwords and subwords.table.scales
        self._composer = self._frozen = None

    def export(self, folder: PathLike, dtype: str | None = None) -> None:
        """Write the vectors for `load_vectors`, as "float32", "float16" or "int8". No pickle."""
        self._check_storable()
        self._warn_if_unfinished()
        storage.write_store(folder, export_format.KIND, *export_format.contents(self, dtype))

    def to_bytes(self, dtype: str | None = None) -> bytes:
        """An export in memory."""
        self._check_storable()
        self._warn_if_unfinished()
        return storage.store_to_bytes(export_format.KIND, *export_format.contents(self, dtype))

    @classmethod
    def from_bytes(cls, data: bytes) -> EcoKeyedVectors:
        """Read what `to_bytes` wrote."""
        return export_format.restore(cls, storage.store_from_bytes(data, export_format.KIND))

    @property
    def fingerprint(self) -> str:
        """A hash of what an export would hold. Only read-only vectors can remember it."""
        if self._frozen and self._is_frozen():
            return self._frozen[1]
        return storage.fingerprint(export_format.KIND, *export_format.contents(self, None))

    def snapshot(self) -> EcoKeyedVectors:
        """A read-only copy, which further training does not change."""
        if not self._is_frozen():
            return self.from_bytes(self.to_bytes())
        clone = copy.copy(self)  # the tables can't change, so it shares them
        clone.index_to_key, clone.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        clone.expandos = copy.deepcopy(self.expandos)
        return clone

    # gensim's own methods, where they need to know about phrases or quantised rows.

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        if "vectors" in self.__dict__:
            return super().get_vector(key, norm)
        row = self._table().decode(self.get_index(key))
        return row / np.linalg.norm(row) if norm else row

    def most_similar(
        self, positive: Any = None, negative: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        """As in gensim, but a string that is not a key is taken as a phrase."""
        return super().most_similar(self._terms(positive), self._terms(negative), *args, **kwargs)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """As in gensim, but a string that is not a key, or a token list, is taken as a phrase."""
        terms = [self._term(w1), self._term(w2)]
        if not any(isinstance(term, np.ndarray) for term in terms):
            return super().similarity(*terms)
        first, second = (
            term if isinstance(term, np.ndarray) else self.get_vector(term, True) for term in terms
        )
        return first @ second

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """As in gensim. The file holds word vectors only: `export` keeps what phrases need."""
        for key in self.index_to_key:
            if {" ", "\n"} & set(f"{prefix}{key}"):
                raise ValueError(
                    f"The key {f'{prefix}{key}'!r} holds white space, which ends a key in the "
                    "word2vec format. Use export(), or train with _ in its place."
                )
        self._check_storable()
        options = (fvocab, binary, total_vec, write_header, prefix, append, sort_attr)
        if append or not self._is_local(fname):
            super().save_word2vec_format(fname, *options)
        else:
            with replacing(as_path(fname)) as partial:
                super().save_word2vec_format(str(partial), *options)

    @classmethod
    def load_word2vec_format(cls, *args: Any, **kwargs: Any) -> KeyedVectors:
        """Plain KeyedVectors: the format does not say which columns belong to which offset."""
        return KeyedVectors.load_word2vec_format(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name != "vectors":
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if self._decoded is None:
            self._decoded = self._table().decode()
            self._decoded.flags.writeable = False
        return self._decoded

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._frozen and "vectors" in state:
            self.vectors.flags.writeable = False

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors":
            self._frozen = None
        super().__setattr__(name, value)

    def _table(self) -> Table:
        if "vectors" in self.__dict__:
            return Table(self.vectors)
        if self._in_training:
            raise RuntimeError(
                "The vectors are with the training threads. Read them in a callback's "
                "on_epoch_end, or after training."
            )
        if self._quantised is None:
            raise AttributeError("These keyed vectors have no `vectors`.")
        return self._quantised

    def _freeze(self, fingerprint: str) -> None:
        self._frozen = (self._description(), fingerprint)

    def _is_frozen(self) -> bool:
        return self._frozen is not None and self._frozen[0] == self._description()

    def _description(self) -> str:
        return json.dumps(export_format.describe(self), sort_keys=True)

    def _kernel(self) -> tuple[Matcher, Composer]:
        """The compiled view of the tables, made anew when gensim or a user has replaced them."""
        vectors, keys = self.__dict__.get("vectors"), self.key_to_index
        if self._composer is not None:
            (known_vectors, size), matcher, composer = self._composer
            if known_vectors is vectors and matcher.keys is keys and size == len(keys):
                return matcher, composer
        matcher = Matcher(keys, self._given_rules or TextRules.infer(self.index_to_key))
        grams = self.subwords.grams() if self.subwords else None
        composer = Composer(self._table().rows(), grams, self.layout, matcher)
        if vectors is None or vectors.flags.c_contiguous:  # otherwise the kernel holds a copy
            self._composer = (vectors, len(keys)), matcher, composer
        return matcher, composer

    def _check_storable(self) -> None:
        if self._diverged:
            raise ValueError(
                "Training diverged, so the model was not saved. Train a new one with a lower alpha."
            )
        self._table().named("vectors")

    def _warn_if_unfinished(self) -> None:
        if self._unfinished:
            logger.warning(
                "These vectors are from the middle of a training: their phrases are poor, "
                "and unseen words get zeros. Call align_tables() on the model to finish them."
            )

    def _terms(self, terms: Any) -> Any:
        if isinstance(terms, str):
            return [self._term(terms)]
        if terms is None or isinstance(terms, int | np.integer | np.ndarray):
            return terms
        return [
            (self._term(term[0]), term[1]) if _is_weighted(term) else self._term(term)
            for term in terms
        ]

    def _term(self, term: Any) -> Any:
        """A key if the term spells one, or else its phrase's unit vector among the words'."""
        if not isinstance(term, str | list) or (isinstance(term, str) and term in self):
            return term
        tokens = self.tokenize(term)
        if len(tokens) == 1 and tokens[0] in self.key_to_index:
            return tokens[0]
        vector = self.phrase_vector(term, "slots" if recipe(self.composition).edges_only else None)
        if not vector.any():
            raise KeyError(f"Key '{term}' not present, and no part of it is known")
        return vector / np.linalg.norm(vector)

    def __copy__(self) -> EcoKeyedVectors:
        clone = type(self).__new__(type(self))
        clone.__setstate__(self.__getstate__())
        clone.meta = copy.deepcopy(self.meta)
        return clone


def _is_weighted(term: Any) -> bool:
    return (
        isinstance(term, tuple | list)
        and len(term) == 2
        and isinstance(term[1], int | float | np.number)
    )


def load_vectors(folder: PathLike, verify: bool = False) -> EcoKeyedVectors:
    """Open an export, or "en" for the bundled English model. It runs no code from the files.

    The tables are memory-mapped and read-only. `verify` also checks their hashes, which reads them.
    """
    if folder == "en":
        folder = BUNDLED / "en"
    store = storage.read_store(folder, export_format.KIND, verify)
    return export_format.restore(EcoKeyedVectors, store)
