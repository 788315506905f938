"""Other people's word vectors as the base of a Siamese network.

They come from gensim, from a spaCy pipeline, or from a GloVe or word2vec file. Each is copied into
`PlainVectors`, which has the phrase methods that the network otherwise gets from ECO vectors.
"""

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

_HEADER = re.compile(r"(?P<count>\d+) (?P<width>\d+)\s*")
# The sign of a row with too many numbers, which would pass for a key with spaces.
_DECIMAL_AT_END = re.compile(r" -?\d+\.\d+(e[-+]?\d+)?$")
_BROKEN = "\ufffd"  # what decoding puts in place of bytes that are no character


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
        self._rows = rows
        self._table = table
        self._row_of = dict(zip(keys, rows.tolist(), strict=True))
        # Pickles hold the tokenizer under this name.
        self._matcher = Tokenizer(self._row_of, self.text_rules)

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase spelt and split as the keys are."""
        return self._matcher.tokens(phrase)

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase's words that have no vector."""
        return self._matcher.unknown_words(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """The share of the phrase's words that have a vector."""
        return coverage(self.tokenize(phrase), self._row_of)

    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray:
        """For each phrase the mean of its known words' vectors, or zeros."""
        rows = (self._known_rows(phrase) for phrase in phrases)
        # `list` keeps the words' order in the sum, on which stored networks' last bits depend.
        return mean_vectors(rows, lambda wanted: self._table[wanted], order=list)

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of the content."""
        meta, tables = self.stored()
        return storage.fingerprint("plain", meta, tables)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Their description and their tables, to go into the network's store."""
        meta = {"text_rules": asdict(self.text_rules)}
        tables = {
            "keys": storage.pack_json(self.index_to_key),
            "rows": self._rows,
            "vectors": self._table,
        }
        return meta, tables

    @classmethod
    def from_store(cls, store: storage.Store) -> PlainVectors:
        """The reverse of `stored`."""
        keys = storage.unpack_json(store, "keys")
        rows = store.table("rows", "int32", len(keys))
        table = store.table("vectors", "float32", None, None)
        if rows.min() < 0 or rows.max() >= len(table):
            raise store.damaged("its words point outside their table")
        vectors = cls(keys, rows, table, TextRules(**store.meta["text_rules"]))
        vectors.fingerprint = store.fingerprint
        return vectors

    def _known_rows(self, phrase: TextOrTokens) -> list[int]:
        return [self._row_of[token] for token in self.tokenize(phrase) if token in self._row_of]


def from_gensim(wv: KeyedVectors) -> PlainVectors:
    """A copy of gensim's keyed vectors."""
    if isinstance(wv, FastTextKeyedVectors):
        warnings.warn(
            "Only fastText's whole words are used: other words will have no vector.", stacklevel=5
        )
    # A table with room to grow lists None for the rows not yet filled.
    return _copied(list(wv.key_to_index), list(wv.key_to_index.values()), wv.vectors)


def from_spacy(vocab: Vocab) -> PlainVectors:
    """A copy of a spaCy pipeline's word vectors."""
    vectors: Any = vocab.vectors
    if getattr(vectors, "mode", None) != "default" or not vectors.n_keys:
        raise ValueError(
            "This pipeline has no table of word vectors: the sm pipelines have none, and floret "
            "vectors list no words. Give one that has, such as en_core_web_md, or an ECO model."
        )

    # The table knows its words only by their hashes.
    row_of = {
        vocab.strings[word_hash]: row
        for word_hash, row in vectors.key2row.items()
        if word_hash in vocab.strings
    }
    keys = sorted(row_of, key=lambda key: row_of[key])
    return _copied(keys, [row_of[key] for key in keys], to_numpy(vectors.data))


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
    """Warn of a few keys with a broken character, and refuse a file in another encoding.

    The word2vec tool cuts a long word at a byte, which may be inside its last character.
    """
    broken = [key for key in keys if _BROKEN in key]
    broken_inside = [key for key in broken if not key.endswith(_BROKEN)]
    sound_beyond_ascii = [key for key in keys if not key.isascii() and _BROKEN not in key]
    if len(broken_inside) > len(sound_beyond_ascii):
        raise ValueError(
            f"{path} is not in UTF-8, as {broken_inside[0]!r:.40} shows. Convert its words."
        )
    if broken:
        logger.warning(
            "%s: %d words have a broken character, such as %.40r. No text will match them.",
            path,
            len(broken),
            broken[0],
        )


def _read_text(path: Path) -> dict[str, np.ndarray]:
    """Each word's vector in a text file, with or without word2vec's line of sizes at the top.

    gensim's reader fails on GloVe's keys with spaces, and names no line in its errors.
    """
    vectors: dict[str, np.ndarray] = {}
    promised_count = 0
    count = 0
    width = 0  # until the first line tells
    with open_text(path) as stream:
        cast(io.TextIOWrapper, stream).reconfigure(errors="replace")
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            header = _HEADER.fullmatch(line) if width == 0 else None
            if header is not None:
                promised_count = int(header["count"])
                width = int(header["width"])
                continue

            line = line.rstrip().replace("\t", " ")
            if width == 0:
                width = line.count(" ")
            try:
                key, vector = _key_and_vector(line, width)
            except ValueError:
                raise ValueError(
                    f"{path}, line {number}: this is not a word and {width} numbers."
                ) from None
            vectors.setdefault(key, vector)
            count += 1

    if promised_count not in (0, count):
        raise ValueError(
            f"{path} promises {promised_count} words, and holds {count}. Fetch it again."
        )
    return vectors


def _key_and_vector(line: str, width: int) -> tuple[str, np.ndarray]:
    """Split a line from the right, since a key may hold spaces. A ValueError if it does not fit."""
    key, *values = line.rsplit(" ", width)
    if not values or len(values) != width or _DECIMAL_AT_END.search(key):
        raise ValueError("The line has too few or too many numbers.")
    return key, np.array(values, np.float32)


def _copied(keys: list[Any], rows: Sequence[int], table: ArrayLike) -> PlainVectors:
    """Vectors over a checked, read-only copy of the table."""
    keys = [key.item() if isinstance(key, np.generic) else key for key in keys]
    if not keys or not all(isinstance(key, str | int) for key in keys):
        raise ValueError("The base needs word vectors whose keys are strings or integers.")
    table = np.array(table, np.float32)
    if not np.isfinite([table.min(), table.max()]).all():
        raise ValueError("The base vectors hold NaN or infinity. Remove those words.")
    table.flags.writeable = False
    return PlainVectors(keys, np.array(rows, np.int32), table)
