"""The frozen word vectors below the network: where they come from, and what it sees of them."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import spacy
from gensim.models import KeyedVectors
from thinc.api import Ops

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.inputs import token_list
from gensim_eco.named_models import is_name
from gensim_eco.paths import as_path
from gensim_eco.store import storage
from gensim_eco.text_rules import TextOrTokens, Tokens

from . import plain_vectors
from .glossary import Glossary
from .layers.architectures import NetworkInput
from .layers.losses import normalize
from .phrase_rows import PhraseRows
from .plain_vectors import PlainVectors

# The size of a typical entry of a word vector, whatever the base: about that of GloVe's.
_INPUT_SIZE = 0.5


class Base:
    """ECO vectors or plain ones, and the glossary through which they read phrases. Read-only."""

    def __init__(
        self, wv: EcoKeyedVectors | PlainVectors, glossary: Glossary | None = None
    ) -> None:
        self.wv = wv
        self.glossary = Glossary() if glossary is None else glossary
        # Not `vector_size`: the "edges" composition gives fewer columns.
        self.width: int = wv.encode([[]]).shape[1]

    @classmethod
    def of(cls, vectors: Any) -> Base:
        """A base with a read-only copy of any vectors that `SiameseEncoder` takes."""
        if isinstance(vectors, str | os.PathLike):
            vectors = _open(vectors)
        if isinstance(vectors, spacy.Language):
            vectors = vectors.vocab

        if isinstance(vectors, PlainVectors):
            return cls(vectors)
        if isinstance(vectors, EcoKeyedVectors):
            return cls(vectors.snapshot())
        if isinstance(vectors, KeyedVectors):
            return cls(plain_vectors.from_gensim(vectors))
        if isinstance(vectors, spacy.Vocab):
            return cls(plain_vectors.from_spacy(vectors))
        raise TypeError(
            f"A {type(vectors).__name__} can't be the base. Give a model's `wv`, an exported "
            "folder, a GloVe or word2vec file, or a spaCy pipeline with vectors."
        )

    def tokenize(self, phrase: TextOrTokens) -> Tokens:
        """What the network reads: the base's tokens, with the glossary's terms replaced."""
        if self.glossary:
            if not isinstance(phrase, str):
                phrase = token_list(phrase)  # it is read twice
            tokens = self.glossary.read(phrase, self.wv.tokenize(phrase))
        else:
            tokens = self.wv.tokenize(phrase)
        # Interned, so that millions of pairs share one copy of each word.
        return tuple([sys.intern(token) if type(token) is str else token for token in tokens])

    @functools.cached_property
    def key_to_index(self) -> dict[Any, int]:
        """The place of each of the base's words, and then of the glossary's new ones."""
        keys = dict.fromkeys(chain(self.wv.index_to_key, self.glossary.words))
        return {key: place for place, key in enumerate(keys)}

    @functools.cached_property
    def index_to_key(self) -> list[Any]:
        """Those words, in that order."""
        return list(self.key_to_index)

    @property
    def fingerprint(self) -> str:
        """A hash of the vectors and the glossary."""
        glossary_tables = self.glossary.stored()
        if not glossary_tables:
            return self.wv.fingerprint
        return storage.fingerprint("glossary", {"base": self.wv.fingerprint}, glossary_tables)

    def inputs(self, phrases: Sequence[Tokens], ops: Ops) -> NetworkInput:
        """The network's input. An unknown word keeps its place, as zeros."""
        words = PhraseRows()
        rows = words.add(chain.from_iterable(phrases))
        word_vectors, _ = normalize(self.wv.encode([[word] for word in words]))
        word_vectors *= _INPUT_SIZE * self.width**0.5

        phrase_vectors, _ = normalize(self.wv.encode([list(phrase) for phrase in phrases]))
        return NetworkInput(
            words=ops.asarray2f(word_vectors[rows]),
            lengths=np.array([len(phrase) for phrase in phrases], np.int32),
            vectors=ops.asarray2f(phrase_vectors),
        )

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its description and its tables, to go into the network's store."""
        if isinstance(self.wv, PlainVectors):
            kind = "plain"
            meta, tables = self.wv.stored()
        else:
            kind = "eco"
            meta, tables = self.wv.contents().stored()
        description = {"kind": kind, "fingerprint": self.wv.fingerprint, "meta": meta}
        return description, tables | self.glossary.stored()

    @classmethod
    def from_store(cls, store: storage.Store, description: dict[str, Any]) -> Base:
        """The reverse of `stored`."""
        # The same tables, described as a store of the vectors alone would describe them.
        base_store = replace(
            store, meta=description["meta"], fingerprint=description["fingerprint"]
        )
        glossary = Glossary.from_store(store)
        if description["kind"] == "plain":
            return cls(PlainVectors.from_store(base_store), glossary)
        return cls(EcoKeyedVectors.from_store(base_store), glossary)


def _open(name: str | os.PathLike[str]) -> Any:
    """The vectors, or the spaCy pipeline, that a name or a path stands for."""
    path = as_path(name)
    if is_name(name) or (path / storage.MANIFEST).is_file():
        return load_vectors(name)
    if path.is_file():
        return plain_vectors.from_file(path)
    if (path / "config.cfg").is_file():
        return spacy.load(path)
    if name in spacy.util.get_installed_models():
        return spacy.load(str(name))
    raise FileNotFoundError(
        f"There are no word vectors at {name}. Give a folder written by `spacy-eco train`, en, a "
        "GloVe or word2vec file, or an installed spaCy pipeline such as en_core_web_md."
    )
