"""What a `PhraseIndex` asks of its encoder, of which only `encode` must exist."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..io.storage import Store, pack_json, unpack_json
from .entries import NO_COUNT, EntryTable
from .results import Phrase

Query = str | Sequence[str]

_PHRASES_AT_ONCE = 1 << 13
_PROBES = 32
# Loose enough for another machine's arithmetic, far too tight for another training run.
_PROBE_TOLERANCE = 1e-3


def fixed_encoder(encoder: Any) -> Any:
    """The encoder as it is now: more training, or another composition, would not fit the index."""
    if not callable(getattr(encoder, "encode", None)) or isinstance(encoder, str):
        raise TypeError(
            f"A {type(encoder).__name__} is not an encoder. Give an object with "
            "`encode(phrases)`, such as `model.wv` or the result of `load_vectors`."
        )
    return copy.copy(encoder.snapshot()) if hasattr(encoder, "snapshot") else encoder


def checked_phrase(encoder: Any, given: Any) -> Query:
    """A string, or a list of tokens. A vector or a (phrase, count) pair must not pass for one."""
    if isinstance(given, str):
        return given
    if isinstance(given, Iterable) and not isinstance(given, bytes):
        tokens: list[Any] = [getattr(token, "text", token) for token in given]
        keys = getattr(encoder, "key_to_index", ())  # gensim's keys may be integers
        if all(
            isinstance(t, str) or (isinstance(t, int | np.integer) and t in keys) for t in tokens
        ):
            return tokens
    raise TypeError(
        f"{given!r:.60} is not a phrase. Give a string, a list of tokens or a spaCy Span; "
        "to index a phrase with its count, give `Phrase(text, count)`."
    )


def spelled(encoder: Any, query: Query) -> str:
    """A string or a list of tokens as text."""
    spaces = getattr(getattr(encoder, "text_rules", None), "spaces", True)
    return query if isinstance(query, str) else (" " if spaces else "").join(map(str, query))


def vocabulary(encoder: Any) -> Sequence[Phrase]:
    """The encoder's words, if it lists them in `index_to_key` as gensim does."""
    return _Words(encoder)


class _Words(Sequence[Phrase]):
    """Made one at a time, so that an index that is never asked for words costs nothing."""

    def __init__(self, encoder: Any) -> None:
        self._keys = getattr(encoder, "index_to_key", None) or ()
        self._counts = getattr(encoder, "expandos", {}).get("count")

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, row: Any) -> Any:
        key = self._keys[row]
        count = None if self._counts is None else int(self._counts[row])
        is_plain = isinstance(key, str) and key.isalpha()
        return Phrase(str(key), count, tokens=None if is_plain else [key])


def unit_vectors(encoder: Any, phrases: Sequence[Query]) -> np.ndarray:
    """The encoder's vectors at length 1. Zeros stay zeros."""
    vectors = np.asarray(encoder.encode(phrases), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(phrases):
        raise ValueError(
            f"The encoder gave shape {vectors.shape} for {len(phrases)} phrases. "
            "`encode` must return a matrix with one row a phrase."
        )
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not np.isfinite(lengths).all():
        culprit = phrases[int(np.argmin(np.isfinite(lengths)))]
        raise ValueError(
            f"The encoder gave NaN or infinity for {culprit!r}. "
            "It must give zeros for a phrase that it can't encode."
        )
    return vectors / np.where(lengths > 0, lengths, np.float32(1))


def encode_entries(
    encoder: Any, entries: Sequence[Phrase], progress: Callable[[int], None]
) -> tuple[EntryTable, list[Query]]:
    """The table of the entries that have a vector, and a few of them to test encoders with."""
    table = np.zeros((0, 0), np.float32)
    kept: list[Phrase] = []
    for start in range(0, len(entries), _PHRASES_AT_ONCE):
        batch = [entries[row] for row in range(len(entries))[start : start + _PHRASES_AT_ONCE]]
        vectors = unit_vectors(encoder, [_as_query(entry) for entry in batch])
        if start == 0:
            table = np.empty((len(entries), vectors.shape[1]), np.float32)
        rows = np.flatnonzero(vectors.any(axis=1))
        table[len(kept) : len(kept) + len(rows)] = vectors[rows]
        kept += [batch[row] for row in rows.tolist()]
        progress(len(batch))
    texts, examples = [entry.text for entry in kept], [entry.example or "" for entry in kept]
    counts = [NO_COUNT if entry.count is None else entry.count for entry in kept]
    return EntryTable.build(table[: len(kept)], texts, counts, examples), _spread(kept)


def describe_encoder(
    encoder: Any, probes: list[Query]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What `check_same_encoder` needs: a fingerprint if there is one, and some answers."""
    probes = probes or _spread(vocabulary(encoder))
    if not probes:
        raise ValueError("The index is empty: the encoder gave none of its phrases a vector.")
    meta = {"encoder": getattr(encoder, "fingerprint", None)}
    return meta, {"probes": pack_json(probes), "probe_vectors": unit_vectors(encoder, probes)}


def check_same_encoder(encoder: Any, store: Store) -> tuple[list[Query], int]:
    """Refuse an encoder other than the stored index's own. Returns the probes and the width."""
    probes = unpack_json(store, "probes")
    expected = store.table("probe_vectors", "float32", len(probes), None)
    stored, given = store.meta.get("encoder"), getattr(encoder, "fingerprint", None)
    if stored and given:
        same = stored == given
    else:
        vectors = unit_vectors(encoder, probes)
        same = vectors.shape == expected.shape and np.allclose(
            vectors, expected, rtol=0, atol=_PROBE_TOLERANCE
        )
    if not same:
        raise ValueError(
            f"{store.source} is an index built with another encoder, or with this one before it "
            "was changed or exported at another dtype. Give its own encoder, or build the index "
            "again with `spacy-eco index` or `PhraseIndex.build`."
        )
    return probes, expected.shape[1]


def _as_query(entry: Phrase) -> Query:
    return entry.text if entry.tokens is None else list(entry.tokens)


def _spread(entries: Sequence[Phrase]) -> list[Query]:
    rows = range(0, len(entries), len(entries) // _PROBES + 1)
    return [_as_query(entries[row]) for row in rows]
