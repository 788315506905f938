"""gensim's KeyedVectors, with a vector for any phrase."""

from __future__ import annotations

import copy
import functools
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from ._kernels.compose import Composer
from .composition import composition_named
from .encoder import Encoder
from .export_format import KIND, Export
from .inputs import many
from .layout import Layout
from .paths import PathLike, as_path
from .store import storage
from .store.atomic import replacing
from .store.pickles import SafeSaveLoad
from .subwords import Subwords
from .tables import Table
from .text_rules import TextOrTokens, TextRules, Tokenizer, coverage

logger = logging.getLogger(__name__)

# "unfinished" is trained, with the steps after the last epoch still to come.
Stage = Literal["ready", "unfinished", "in threads", "diverged"]
WEIGHT = "eco_weight"  # the attribute that holds a taught word's weight in a phrase
BUNDLED = Path(__file__).parent / "models"
BUNDLED_NAMES = ("en", "en-v1")  # newest first. Only "en" ever changes its meaning


class EcoKeyedVectors(SafeSaveLoad, KeyedVectors):
    """Word vectors that compose into phrases. Get them from a model's `wv` or `load_vectors`.

    A phrase is a string or a list of tokens. `wv[key]` and `in` are exact, as in gensim; the
    phrase methods also match the casing and splitting of the training text. Where they take a
    `composition`, it is "weighted", "anchored", "slots", "edges" or "mean", and by default
    `wv.composition`.

    Args:
        vector_size, count, dtype, mapfile_path: as for gensim's `KeyedVectors`.
        layout: which columns belong to which offset; by default, window 2 and no topic part.
        composition: the default composition.
        text_rules: how the training text was written; by default, inferred from the keys.

    >>> wv = load_vectors("en")
    >>> wv.encode(["killer shark", ["a", "token", "list"]]).shape == (2, wv.vector_size)
    True
    >>> wv.phrase_similarity("killer shark", "shark killer") < 0.995
    True
    """

    # What is derived from the rest, and so is neither pickled nor copied.
    _transient = ("_composer", "_decoded", "_frozen_words")
    _composer: tuple[tuple[np.ndarray | None, int], Tokenizer, Composer] | None = None
    _decoded: np.ndarray | None = None
    _frozen_words: tuple[list[Any], bytes, bytes] | None = None
    vectors: np.ndarray
    norms: np.ndarray | None
    stage: Stage = "ready"  # `training.lifecycle` alone changes it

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
        composition_named(composition)
        self.layout = layout or Layout.plan(vector_size, 2, 0)
        self.composition = composition
        self.meta: dict[str, Any] = {}
        self.subwords = None
        self.text_rules = text_rules
        self._quantised: Table | None = None
        self._frozen: tuple[str, str] | None = None  # a description, and the fingerprint with it

    def encode(self, phrases: Iterable[TextOrTokens], composition: str | None = None) -> np.ndarray:
        """A float32 matrix with one row a phrase: zeros for one with nothing known in it."""
        if type(phrases) is not list:
            phrases = list(many(phrases, "phrases", "phrase_vector"))
        return self._kernel()[1].encode(phrases, composition_named(composition or self.composition))

    def phrase_vector(self, phrase: TextOrTokens, composition: str | None = None) -> np.ndarray:
        """The vector of one phrase, seen or not."""
        return self._kernel()[1].encode(
            [phrase], composition_named(composition or self.composition)
        )[0]

    def phrase_similarity(
        self, a: TextOrTokens, b: TextOrTokens, composition: str | None = None
    ) -> float:
        """The cosine of two phrases, or 0 if either has no vector."""
        first, second = self.encode([a, b], composition).astype(np.float64)
        lengths = np.linalg.norm(first) * np.linalg.norm(second)
        return float(np.clip(first @ second / lengths, -1, 1)) if lengths else 0.0

    def skip_vector(self, word: Any, offset: int) -> np.ndarray:
        """The part of a word's vector that predicts the word `offset` places to its right."""
        return self.get_vector(word)[self.layout.columns(offset)]

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase as the training text would have spelt and split it."""
        return self._kernel()[0].tokens(phrase)

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase's words that are not in the vocabulary, though subwords may cover them."""
        return self._kernel()[0].unknown_words(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """The share of the phrase's words that are in the vocabulary; 0 for an empty phrase."""
        return coverage(self.tokenize(phrase), self.key_to_index)

    def counts(self) -> np.ndarray:
        """How often each word was seen; 0 for one added by hand."""
        return self._attribute("count", np.int64)

    @property
    def text_rules(self) -> TextRules:
        """How the training text was cased and split."""
        return self._given_rules or self._kernel()[0].rules

    @text_rules.setter
    def text_rules(self, rules: TextRules | None) -> None:
        if not isinstance(rules, TextRules | None):
            raise TypeError("text_rules must be a gensim_eco.TextRules, or None to infer them.")
        self._given_rules, self._composer = rules, None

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
        self.subword_hashes: Any = subwords and subwords.hashes
        self.subword_vectors: Any = subwords and subwords.table.values
        self.subword_scales: Any = subwords and subwords.table.scales
        self._composer = self._frozen = None

    def export(self, folder: PathLike, dtype: str | None = None) -> None:
        """Write the vectors into `folder`, for `load_vectors`. It uses no pickle.

        `dtype` is "float32", "float16" or "int8"; by default, the precision that they have.
        """
        storage.write_store(folder, KIND, *self._checked_contents().stored(dtype))

    def to_bytes(self, dtype: str | None = None) -> bytes:
        """What `export` writes, as one blob."""
        return storage.store_to_bytes(KIND, *self._checked_contents().stored(dtype))

    @classmethod
    def from_bytes(cls, data: bytes) -> EcoKeyedVectors:
        """Read what `to_bytes` wrote."""
        return cls.from_store(storage.store_from_bytes(data, KIND))

    def contents(self) -> Export:
        """What an export holds, for a store that has more in it."""
        weights = self._attribute(WEIGHT, np.float32)
        tables = self.index_to_key, self.counts(), weights, self._table(), self.subwords
        return Export(*tables, self.layout, self.composition, self.text_rules, self.meta)

    @classmethod
    def from_store(cls, store: storage.Store) -> EcoKeyedVectors:
        """Read-only vectors over the memory of a store that holds their `contents`."""
        wv = cls.from_contents(Export.read(store))
        wv._frozen = wv._description(), store.fingerprint
        wv._frozen_words = wv._words()
        return wv

    @classmethod
    def from_contents(cls, export: Export) -> EcoKeyedVectors:
        """The reverse of `contents`."""
        wv = cls(export.layout.size, layout=export.layout, text_rules=export.text_rules)
        wv.composition, wv.meta, wv.subwords = export.composition, export.about, export.subwords
        wv.index_to_key, wv.next_index = export.keys, len(export.keys)
        wv.key_to_index = dict(zip(export.keys, range(len(export.keys)), strict=True))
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

    @property
    def fingerprint(self) -> str:
        """A hash of what an export would hold. Only read-only vectors can remember it."""
        if self._frozen and self._is_frozen():
            return self._frozen[1]
        return storage.fingerprint(KIND, *self.contents().stored())

    def snapshot(self) -> EcoKeyedVectors:
        """A read-only copy, which further training does not change."""
        if not self._is_frozen():
            return self.from_bytes(self.to_bytes())
        clone = copy.copy(self)  # the tables can't change, so it shares them
        clone.index_to_key, clone.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        clone.expandos = copy.deepcopy(self.expandos)
        return clone

    def predecessor(self, fingerprint: str) -> EcoKeyedVectors | None:
        """If these are a bundled model, the earlier one with this fingerprint, or else None."""
        names = bundled_names()
        own = names.get(self.fingerprint)
        earlier = BUNDLED_NAMES[BUNDLED_NAMES.index(own) + 1 :] if own else ()
        return load_vectors(names[fingerprint]) if names.get(fingerprint) in earlier else None

    def fill_lookup(self) -> None:
        """Build the table of keys and map the commonest rows now, and not in the first call.

        Training and loading do this. It takes under a second for a million words.
        """
        self._kernel()
        for table in (self._table(), self.subwords and self.subwords.table):
            if table:
                table.map_start()

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> Any:
        wv = super().load(fname, mmap)
        if vars(wv).get("vectors", ()) is not None:  # `save` may have been told to ignore them
            wv.fill_lookup()
        return wv

    # gensim's own methods, where they need to know about phrases or quantised rows.

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """The vector of the word `key`, at length 1 if `norm` is set.

        A word outside the vocabulary raises a KeyError. `encode` takes phrases and unseen words.
        """
        if "vectors" in self.__dict__:
            return super().get_vector(key, norm)
        row = self._table().decode(self.get_index(key))
        return row / np.linalg.norm(row) if norm else row

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        super().set_vecattr(key, attr, val)
        if attr in ("count", WEIGHT):
            self._composer = None  # it holds the words' weights

    def add_vector(self, key: Any, vector: np.ndarray) -> int:
        """Add one `key` with its `vector`, as in gensim, and return its row."""
        self.norms = self._composer = None
        return super().add_vector(key, vector)

    def unit_normalize_all(self) -> None:
        """Scale each word's vector to length 1, and unseen words' to about that.

        Read-only vectors get a table of their own.
        """
        if (subwords := self.subwords) and not self.layout.spelling_size:
            self.subwords = subwords.of_unit_length(self.index_to_key)
        if not self.vectors.flags.writeable:
            self.vectors = np.array(self.vectors)
        lengths = np.linalg.norm(self.vectors, axis=1, keepdims=True)
        np.divide(self.vectors, lengths, out=self.vectors, where=lengths > 0)
        self.norms = np.ones(len(self.vectors), np.float32)

    def most_similar(
        self, positive: Any = None, negative: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        """The nearest words as (key, cosine), as in gensim. A string that is no key is a phrase.

        Args:
            positive: a key, phrase or vector, or a list of them, each perhaps with a weight.
            negative: the same, to subtract.
            topn: how many words to give, 10 by default. None gives every word's cosine.
            clip_start, clip_end, restrict_vocab, indexer: narrow the search, as in gensim.
        """
        return super().most_similar(self._terms(positive), self._terms(negative), *args, **kwargs)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """The cosine of `w1` and `w2`, each a key or a phrase. KeyError if one has no vector."""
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
        """Write word vectors in word2vec's format. Only `export` keeps what phrases need.

        Args:
            fname: the file, which is replaced in one step.
            fvocab: a file for the words' counts.
            binary: write bytes in place of text.
            total_vec, write_header, prefix, append: for adding to a file, as in gensim.
            sort_attr: the attribute that orders the words, largest first.
        """
        for key in self.index_to_key:
            if {" ", "\n"} & set(f"{prefix}{key}"):
                raise ValueError(
                    f"The key {f'{prefix}{key}'!r} holds white space, which ends a key in the "
                    "word2vec format. Use export(), or train with _ in its place."
                )
        self.check_storable()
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
            return object.__getattribute__(self, name)  # raises, in gensim's words if it has any
        if self._decoded is None:
            self._decoded = self._table().decode()
            self._decoded.flags.writeable = False
        return self._decoded

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        is_edited = self._frozen and self._words() != self._frozen_words
        return state | {"_frozen": None} if is_edited else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for flag in ("unfinished", "diverged"):  # format 1 had these in place of the stage
            if state.pop(f"_{flag}", False):
                state["stage"] = flag
        super().__setstate__(state)
        self._frozen_words = self._words() if self._frozen else None
        if self._frozen and "vectors" in state:
            self.vectors.flags.writeable = False

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors":
            self._frozen = self._quantised = self._decoded = self.norms = None
        elif name.startswith("subword_"):
            self._frozen = None
        elif name == "stage":
            self._composer = None  # it would keep reading tables that are with the threads
        super().__setattr__(name, value)

    def _attribute(self, name: str, dtype: DTypeLike) -> np.ndarray:
        known = np.asarray(self.expandos.get(name, ()), dtype)[: len(self)]
        return np.pad(known, (0, len(self) - len(known)))

    def _table(self) -> Table:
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

    def _checked_contents(self) -> Export:
        self.check_storable()
        self.warn_if_unfinished()
        return self.contents()

    def _is_frozen(self) -> bool:
        if self._frozen is None:
            return False
        return self._frozen[0] == self._description() and self._frozen_words == self._words()

    def _words(self) -> tuple[list[Any], bytes, bytes]:
        """What can be edited in place although the tables are read-only."""
        weights = self._attribute(WEIGHT, np.float32)
        return list(self.index_to_key), self.counts().tobytes(), weights.tobytes()

    def _description(self) -> str:
        return storage.as_json(self.contents().description(), sort_keys=True)

    def _kernel(self) -> tuple[Tokenizer, Composer]:
        """The compiled view of the tables, made anew when gensim or a user has replaced them."""
        vectors, keys = self.__dict__.get("vectors"), self.key_to_index
        if self._composer is not None:
            (known_vectors, size), tokenizer, composer = self._composer
            if known_vectors is vectors and tokenizer.keys is keys and size == len(keys):
                return tokenizer, composer
        tokenizer = Tokenizer(keys, self._given_rules or TextRules.infer(self.index_to_key))
        grams = self.subwords.grams() if self.subwords else None
        weighing = self.counts(), self._attribute(WEIGHT, np.float32)
        composer = Composer(
            self._table().view(), grams, self.layout, tokenizer.vocabulary, *weighing
        )
        if vectors is None or vectors.flags.c_contiguous:  # otherwise the kernel holds a copy
            self._composer = (vectors, len(keys)), tokenizer, composer
        return tokenizer, composer

    def check_storable(self) -> None:
        """Refuse to store vectors that diverged, hold NaN or name no composition."""
        if self.stage == "diverged":
            raise ValueError(
                "Training diverged, so the model was not saved. Train a new one with a lower alpha."
            )
        composition_named(self.composition)
        self._table().named("vectors")

    def warn_if_unfinished(self) -> None:
        """Log a warning if training stopped before the steps after its last epoch."""
        if self.stage == "unfinished":
            logger.warning(
                "These vectors are from the middle of a training: their phrases are poor, "
                "and unseen words get zeros. Call align_tables() on the model to finish them."
            )

    def _terms(self, terms: Any) -> Any:
        if isinstance(terms, str):
            return [self._term(terms)]
        if isinstance(terms, bytes):
            return [terms]
        if terms is None or isinstance(terms, int | np.integer | np.ndarray):
            return terms
        return [
            (self._term(term[0]), term[1]) if _is_weighted(term) else self._term(term)
            for term in many(terms, "positive` or `negative")
        ]

    def _term(self, term: Any) -> Any:
        """A key if the term spells one, or else its phrase's unit vector among the words'."""
        if not isinstance(term, str | list) or (isinstance(term, str) and term in self):
            return term
        tokens = self.tokenize(term)
        if len(tokens) == 1 and tokens[0] in self.key_to_index:
            return tokens[0]
        vector = self.phrase_vector(
            term, "slots" if composition_named(self.composition).edges_only else None
        )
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


def is_bundled(name: object) -> bool:
    """Whether this names a model that ships with the package. A `Path` never does."""
    return name in BUNDLED_NAMES


@functools.cache
def bundled_names() -> dict[str, str]:
    """The name of each bundled model, by its fingerprint."""
    return {storage.read_manifest(BUNDLED / name)["fingerprint"]: name for name in BUNDLED_NAMES}


def load_vectors(folder: PathLike, verify: bool = False) -> EcoKeyedVectors:
    """Open an export, or a bundled English model: "en" or "en-v1". It runs no code from the files.

    The tables are memory-mapped and read-only. `verify` also checks their hashes, which reads them.
    """
    folder = BUNDLED / str(folder) if is_bundled(folder) else folder
    return EcoKeyedVectors.from_store(storage.read_store(folder, KIND, verify))


def as_encoder(model: Encoder | PathLike) -> Encoder:
    """The encoder itself, or the vectors that a name or a folder stands for."""
    return load_vectors(model) if isinstance(model, str | os.PathLike) else model
