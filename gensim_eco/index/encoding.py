"""An index's entries as vectors, and the record of which encoder made them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..encoder import Adapter
from ..store.storage import Store, pack_json, unpack_json
from ..text_rules import TextOrTokens
from .entries import Entries
from .results import Phrase

_PHRASES_AT_ONCE = 1 << 13
_PROBES = 32
# Loose enough for another machine's arithmetic, far too tight for another training run.
_PROBE_TOLERANCE = 1e-3


class Origin(NamedTuple):
    """The fingerprints of a stored index, and of the encoder that built it."""

    encoder: str
    stored_index: str


def vocabulary(encoder: Adapter) -> list[Phrase]:
    """The encoder's words, if it lists them."""
    keys, counts = encoder.offers.index_to_key or (), (encoder.offers.expandos or {}).get("count")
    words = []
    for row, key in enumerate(keys):
        tokens = None if isinstance(key, str) and key.isalpha() else [key]
        words.append(Phrase(str(key), None if counts is None else int(counts[row]), tokens=tokens))
    return words


def encode_entries(
    encoder: Adapter, phrases: Sequence[Phrase], progress: Callable[[int], None]
) -> tuple[Entries, list[TextOrTokens]]:
    """The phrases that have a vector, and a few of them to test encoders with."""
    table = np.zeros((0, 0), np.float32)
    kept: list[Phrase] = []
    for start in range(0, len(phrases), _PHRASES_AT_ONCE):
        batch = phrases[start : start + _PHRASES_AT_ONCE]
        vectors = encoder.unit_vectors([_as_query(phrase) for phrase in batch])
        if start == 0:
            table = np.empty((len(phrases), vectors.shape[1]), np.float32)
        rows = np.flatnonzero(vectors.any(axis=1))
        table[len(kept) : len(kept) + len(rows)] = vectors[rows]
        kept += [batch[row] for row in rows.tolist()]
        progress(len(batch))
    return Entries.build(table[: len(kept)], kept), _spread(kept)


def describe_encoder(
    encoder: Adapter, probes: list[TextOrTokens]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What `check_same_encoder` needs: a fingerprint if there is one, and some answers."""
    probes = probes or _spread(vocabulary(encoder))
    if not probes:
        raise ValueError("The index is empty: the encoder gave none of its phrases a vector.")
    tables = {"probes": pack_json(probes), "probe_vectors": encoder.unit_vectors(probes)}
    return {"encoder": encoder.offers.fingerprint}, tables


def or_predecessor(encoder: Adapter, store: Store) -> Adapter:
    """The encoder, or the earlier model that had its name when the index was built.

    If that model is not installed, this raises `ModelNotInstalledError`.
    """
    built_with = store.meta.get("encoder")
    find_predecessor = encoder.offers.predecessor
    if not built_with or find_predecessor is None:
        return encoder
    earlier = find_predecessor(built_with)
    if earlier is None:
        return encoder
    return Adapter(earlier)


def stored_phrases(store: Store) -> list[Phrase]:
    """The phrases of a stored index with their counts and examples, which need no encoder."""
    width = store.table("probe_vectors", "float32", None, None).shape[1]
    return list(Entries.read(store, "phrases", width).phrases())


def check_same_encoder(encoder: Adapter, store: Store) -> tuple[list[TextOrTokens], int]:
    """Refuse an encoder other than the stored index's own. Returns the probes and the width."""
    probes = unpack_json(store, "probes")
    expected = store.table("probe_vectors", "float32", len(probes), None)
    stored, given = store.meta.get("encoder"), encoder.offers.fingerprint
    if stored and given:
        same = stored == given
    else:
        vectors = encoder.unit_vectors(probes)
        same = vectors.shape == expected.shape and abs(vectors - expected).max() <= _PROBE_TOLERANCE
    if not same:
        raise ValueError(
            f"{store.source} is an index built with another encoder, or with this one before it "
            "was changed or exported at another dtype. Give its own encoder, or build the index "
            "again with `spacy-eco index` or `PhraseIndex.build`."
        )
    return probes, expected.shape[1]


def _as_query(phrase: Phrase) -> TextOrTokens:
    return phrase.text if phrase.tokens is None else list(phrase.tokens)


def _spread(phrases: Sequence[Phrase]) -> list[TextOrTokens]:
    return [_as_query(phrase) for phrase in phrases[:: len(phrases) // _PROBES + 1]]
