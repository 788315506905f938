"""Other people's word vectors, with the phrase methods that the network needs of a base."""

from __future__ import annotations

import functools
import io
import logging
import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import ArrayLike
from spacy.vocab import Vocab
from thinc.api import to_numpy

from gensim_eco.averaging import mean_vectors
from gensim_eco.files.text import open_text
from gensim_eco.store import storage
from gensim_eco.text_rules import TextOrTokens, TextRules, Tokenizer, coverage

logger = logging.getLogger(__name__)

_HEADER = re.compile(r"(\d+) (\d+)\s*")
# The sign of a row with too many numbers, which would pass for a key with spaces.
_DECIMAL_AT_END = re.compile(r" -?\d+\.\d+(e[-+]?\d+)?$")


class PlainVectors:
    """A private, read-only table of word vectors. A phrase is the mean of its known words.

    `rows` gives each key's row, since spaCy lets keys share one.
    """

    def __init__(
        self, keys: list[Any], rows: np.ndarray, table: np.ndarray, rules: TextRules | None = None
    ) -> None:
        self.index_to_key = keys
        self.vector_size = table.shape[1]
        self.text_rules = rules or TextRules.infer(keys)
        self._rows, self._table = rows, table
        self._row_of = dict(zip(keys, rows.tolist(), strict=True))
        # Pickles hold the tokenizer under this name.
        self._matcher = Tokenizer(self._row_of, self.text_rules)

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        return self._matcher.tokens(phrase)

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        return self._matcher.unknown_words(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        return coverage(self.tokenize(phrase), self._row_of)

    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray:
        row_of = self._row_of
        rows = ([row_of[t] for t in self.tokenize(phrase) if t in row_of] for phrase in phrases)
        return mean_vectors(rows, self._table.__getitem__, order=list)

    @functools.cached_property
    def fingerprint(self) -> str:
        return storage.fingerprint("plain", *self.stored())

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        tables = {"keys": storage.pack_json(self.index_to_key), "rows": self._rows}
        return {"text_rules": asdict(self.text_rules)}, {**tables, "vectors": self._table}

    @classmethod
    def from_store(cls, store: storage.Store) -> PlainVectors:
        keys = storage.unpack_json(store, "keys")
        rows = store.table("rows", "int32", len(keys))
        table = store.table("vectors", "float32", None, None)
        if not 0 <= rows.min() <= rows.max() < len(table):
            raise store.damaged("its words point outside their table")
        vectors = cls(keys, rows, table, TextRules(**store.meta["text_rules"]))
        vectors.fingerprint = store.fingerprint
        return vectors


def from_gensim(wv: KeyedVectors) -> PlainVectors:
    if isinstance(wv, FastTextKeyedVectors):
        warnings.warn(
            "Only fastText's whole words are used: other words will have no vector.", stacklevel=5
        )
    # A table with room to grow lists None for the rows not yet filled.
    return _copied(list(wv.key_to_index), list(wv.key_to_index.values()), wv.vectors)


def from_spacy(vocab: Vocab) -> PlainVectors:
    vectors: Any = vocab.vectors
    if getattr(vectors, "mode", None) != "default" or not vectors.n_keys:
        raise ValueError(
            "This pipeline has no table of word vectors: the sm pipelines have none, and floret "
            "vectors list no words. Give one that has, such as en_core_web_md, or an ECO model."
        )
    rows = {vocab.strings[key]: row for key, row in vectors.key2row.items() if key in vocab.strings}
    keys = sorted(rows, key=rows.__getitem__)
    return _copied(keys, [rows[key] for key in keys], to_numpy(vectors.data))


def from_file(path: Path) -> PlainVectors:
    """A text file of GloVe, word2vec or fastText, or a binary word2vec file named *.bin."""
    if ".bin" in (suffix.lower() for suffix in path.suffixes):
        try:
            wv = KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
        except (ValueError, EOFError) as error:
            raise ValueError(
                f"{path} is not a whole binary word2vec file ({error}). For a fastText model, "
                "give its .vec file."
            ) from None
        _check_cut_keys(path, wv.key_to_index)
        return from_gensim(wv)
    try:
        vectors = _read_text(path)
    except ValueError as error:
        raise ValueError(
            f"{error} A binary word2vec file must be named *.bin; what gensim's `save` wrote is "
            "loaded with gensim, and passed as an object."
        ) from None
    _check_cut_keys(path, vectors)
    return _copied(list(vectors), range(len(vectors)), list(vectors.values()))


def _check_cut_keys(path: Path, keys: Collection[str]) -> None:
    """The word2vec tool cuts a long word at a byte, which may be inside a character."""
    damaged = [key for key in keys if "\ufffd" in key]
    others = [key for key in damaged if not key.endswith("\ufffd")]
    if len(others) > sum(not key.isascii() and "\ufffd" not in key for key in keys):
        raise ValueError(f"{path} is not in UTF-8, as {others[0]!r:.40} shows. Convert its words.")
    if damaged:
        message = "%s: %d words have a broken character, such as %.40r. No text will match them."
        logger.warning(message, path, len(damaged), damaged[0])


def _read_text(path: Path) -> dict[str, np.ndarray]:
    """gensim's reader fails on GloVe's keys with spaces, and names no line."""
    vectors: dict[str, np.ndarray] = {}
    promised = width = count = 0
    with open_text(path) as stream:
        cast(io.TextIOWrapper, stream).reconfigure(errors="replace")
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            if not width and (header := _HEADER.fullmatch(line)):
                promised, width = map(int, header.groups())
                continue
            line = line.rstrip().replace("\t", " ")
            width = width or line.count(" ")
            key, *values = line.rsplit(" ", width)
            try:
                vector = np.array(values, np.float32).reshape(width or 1)
            except ValueError:
                vector = None
            if vector is None or _DECIMAL_AT_END.search(key):
                raise ValueError(f"{path}, line {number}: this is not a word and {width} numbers.")
            vectors.setdefault(key, vector)
            count += 1
    if promised not in (0, count):
        raise ValueError(f"{path} promises {promised} words, and holds {count}. Fetch it again.")
    return vectors


def _copied(keys: list[Any], rows: Sequence[int], table: ArrayLike) -> PlainVectors:
    keys = [key.item() if isinstance(key, np.generic) else key for key in keys]
    if not keys or not all(isinstance(key, str | int) for key in keys):
        raise ValueError("The base needs word vectors whose keys are strings or integers.")
    table = np.array(table, np.float32)
    if not np.isfinite([table.min(), table.max()]).all():
        raise ValueError("The base vectors hold NaN or infinity. Remove those words.")
    table.flags.writeable = False
    return PlainVectors(keys, np.array(rows, np.int32), table)
