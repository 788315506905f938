"""An index's entries as vectors, and the record of which encoder made them.

An index is stored without its encoder. To know it again, the store has its fingerprint, if it has
one, and its vectors of a few *probes*, which are phrases from the index.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..encoder import Adapter
from ..inputs import checked_phrase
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
    counts = encoder.word_counts()
    words = []
    for row, key in enumerate(encoder.offers.index_to_key or ()):
        count = None if counts is None else int(counts[row])
        # As text, a key such as "u.s." might be cut up.
        is_plain_word = isinstance(key, str) and key.isalpha()
        words.append(Phrase(str(key), count, tokens=None if is_plain_word else [key]))
    return words


def terms(encoder: Adapter) -> list[Phrase]:
    """The encoder's expressions of several words, if it lists them."""
    if encoder.terms is None:
        return []
    return [Phrase(text) for text in encoder.terms.texts()]


def distinct(encoder: Adapter, phrases: Iterable[TextOrTokens | Phrase]) -> list[Phrase]:
    """What a user gave as `Phrase`s. Those of one text are merged, and their counts added."""
    by_text: dict[str, Phrase] = {}
    for given in phrases:
        phrase = given if isinstance(given, Phrase) else _as_phrase(encoder, given)
        first = by_text.get(phrase.text)
        if first is not None:
            count = (first.count or 0) + (phrase.count or 0)
            phrase = Phrase(
                first.text, count or None, first.example or phrase.example, first.tokens
            )
        by_text[phrase.text] = phrase
    return list(by_text.values())


def encode_entries(
    encoder: Adapter, phrases: Sequence[Phrase], progress: Callable[[int], None] | None = None
) -> tuple[Entries, list[TextOrTokens]]:
    """The phrases that have a vector, and the probes among them.

    `progress` gets the number of phrases that each step has encoded.
    """
    table = np.zeros((0, 0), np.float32)
    kept: list[Phrase] = []
    for start in range(0, len(phrases), _PHRASES_AT_ONCE):
        batch = phrases[start : start + _PHRASES_AT_ONCE]
        vectors = encoder.unit_vectors([_as_query(phrase) for phrase in batch])
        if start == 0:  # only now is the width known
            table = np.empty((len(phrases), vectors.shape[1]), np.float32)
        rows = np.flatnonzero(vectors.any(axis=1))
        table[len(kept) : len(kept) + len(rows)] = vectors[rows]
        kept += [batch[row] for row in rows.tolist()]
        if progress:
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
    stored_fingerprint = store.meta.get("encoder")
    fingerprint = encoder.offers.fingerprint
    if stored_fingerprint and fingerprint:
        same = stored_fingerprint == fingerprint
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


def _as_phrase(encoder: Adapter, given: TextOrTokens) -> Phrase:
    try:
        checked = checked_phrase(given, encoder.offers.key_to_index)
    except TypeError as error:
        cure = "To index a phrase with its count, give `Phrase(text, count)`."
        raise TypeError(f"{error} {cure}") from None
    if isinstance(checked, str):
        return Phrase(checked)
    return Phrase(encoder.spelled(checked), tokens=checked)


def _as_query(phrase: Phrase) -> TextOrTokens:
    return phrase.text if phrase.tokens is None else list(phrase.tokens)


def _spread(phrases: Sequence[Phrase]) -> list[TextOrTokens]:
    """A few evenly spaced phrases, as probes."""
    return [_as_query(phrase) for phrase in phrases[:: len(phrases) // _PROBES + 1]]
