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
from .layers.losses import unit_rows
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
        self.width: int = wv.encode([[]]).shape[1]

    @classmethod
    def of(cls, vectors: Any) -> Base:
        """From anything that `SiameseEncoder` takes."""
        if isinstance(vectors, str | os.PathLike):
            vectors = _open(vectors)
        vectors = vectors.vocab if isinstance(vectors, spacy.Language) else vectors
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
            phrase = phrase if isinstance(phrase, str) else token_list(phrase)
            tokens = self.glossary.read(phrase, self.wv.tokenize(phrase))
        else:
            tokens = self.wv.tokenize(phrase)
        # Interned, so that millions of pairs share one copy of each word.
        return tuple([sys.intern(t) if type(t) is str else t for t in tokens])

    @functools.cached_property
    def key_to_index(self) -> dict[Any, int]:
        """The base's words, and then the glossary's new ones."""
        keys = dict.fromkeys(chain(self.wv.index_to_key, self.glossary.words))
        return {key: at for at, key in enumerate(keys)}

    @functools.cached_property
    def index_to_key(self) -> list[Any]:
        return list(self.key_to_index)

    @property
    def fingerprint(self) -> str:
        if not (tables := self.glossary.stored()):
            return self.wv.fingerprint
        return storage.fingerprint("glossary", {"base": self.wv.fingerprint}, tables)

    def inputs(self, phrases: Sequence[Tokens], ops: Ops) -> NetworkInput:
        """The network's input. An unknown word keeps its place, as zeros."""
        row_of: dict[Any, int] = {}
        rows = [row_of.setdefault(token, len(row_of)) for token in chain.from_iterable(phrases)]
        words = unit_rows(self.wv.encode([[token] for token in row_of]))[0]
        words *= _INPUT_SIZE * self.width**0.5
        vectors = unit_rows(self.wv.encode([list(phrase) for phrase in phrases]))[0]
        lengths = np.fromiter(map(len, phrases), np.int32, len(phrases))
        return NetworkInput(ops.asarray2f(words[rows]), lengths, ops.asarray2f(vectors))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        if isinstance(self.wv, PlainVectors):
            kind, (meta, tables) = "plain", self.wv.stored()
        else:
            kind, (meta, tables) = "eco", self.wv.contents().stored()
        tables |= self.glossary.stored()
        return {"kind": kind, "fingerprint": self.wv.fingerprint, "meta": meta}, tables

    @classmethod
    def from_store(cls, store: storage.Store, described: dict[str, Any]) -> Base:
        own = replace(store, meta=described["meta"], fingerprint=described["fingerprint"])
        kind = PlainVectors if described["kind"] == "plain" else EcoKeyedVectors
        return cls(kind.from_store(own), Glossary.from_store(store))


def _open(name: str | os.PathLike[str]) -> Any:
    path = as_path(name)
    if is_name(name) or (path / storage.MANIFEST).is_file():
        return load_vectors(name)
    if path.is_file():
        return plain_vectors.from_file(path)
    if (saved := (path / "config.cfg").is_file()) or name in spacy.util.get_installed_models():
        return spacy.load(path if saved else str(name))
    raise FileNotFoundError(
        f"There are no word vectors at {name}. Give a folder written by `spacy-eco train`, en, a "
        "GloVe or word2vec file, or an installed spaCy pipeline such as en_core_web_md."
    )
