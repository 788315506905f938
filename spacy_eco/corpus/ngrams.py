"""The n-gram rule of `spacy_eco.chunks`, on arrays, for corpora too large to make Docs of."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_PUNCT, IS_STOP

from ..pipeline.chunks import MAX_NGRAM_LENGTH
from .places import pack_places
from .tokenizing import TokenizedCorpus, blank_pipeline
from .workers import batched

_BATCH_CHARACTERS = 1 << 21
_MAX_CODES = 1 << 19
_HYPHENS = {"-", "\u2010", "\u2011"}
_EDGE, _BREAK = 1, 2
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _TokenCodes(dict[str, int]):
    """A token's hash, whose two lowest bits say whether it can end or must break an n-gram."""

    def __init__(self, lang: str) -> None:
        getters = blank_pipeline(lang).vocab.lex_attr_getters  # type: ignore[attr-defined]
        self._is_stop, self._is_punct = getters[IS_STOP], getters[IS_PUNCT]

    def __missing__(self, token: str) -> int:
        if len(self) >= _MAX_CODES:
            self.clear()
        if self._is_punct(token):
            role = 0 if token in _HYPHENS else _BREAK
        else:
            role = 0 if self._is_stop(token) else _EDGE
        code = self[token] = hash(token) & ~3 | role
        return code


def ngram_occurrences(corpus: TokenizedCorpus) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """For each batch of lines: its n-grams' hashes, their places in tokens, and its tokens."""
    codes = _TokenCodes(corpus.lang)
    first_line = 0
    for batch in batched(corpus.sentences(), len, _BATCH_CHARACTERS):
        flat: list[int] = []
        ends = []
        for line in batch:
            flat += map(codes.__getitem__, line.split())
            ends.append(len(flat))
        keys, places = _ngrams(np.array(flat, np.int64), np.array(ends), first_line)
        yield keys, places, len(flat)
        first_line += len(batch)


def _ngrams(codes: np.ndarray, ends: np.ndarray, first_line: int) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.diff(ends, prepend=0)
    line_of = np.repeat(np.arange(len(ends)), lengths)
    is_edge = (codes & _EDGE).astype(bool)
    # An n-gram lies within one stretch of text between two breaks.
    stretch = np.cumsum(codes & _BREAK) + line_of
    starts = np.flatnonzero(is_edge)
    hashes = codes.view(np.uint64)[starts]
    keys, places = [], []
    for last in range(1, MAX_NGRAM_LENGTH):
        unbroken = (starts + last < len(codes)) & (
            stretch.take(starts + last, mode="clip") == stretch[starts]
        )
        starts = starts[unbroken]
        hashes = _mixed(hashes[unbroken]) + codes.view(np.uint64)[starts + last]
        whole = is_edge[starts + last]
        lines = line_of[starts[whole]]
        offsets = starts[whole] - (ends - lengths)[lines]
        keys.append(_mixed(hashes[whole]))
        places.append(pack_places(lines + first_line, offsets, last + 1, lengths[lines]))
    return np.concatenate(keys), np.concatenate(places)


def _mixed(hashes: np.ndarray) -> np.ndarray:
    return (hashes ^ hashes >> np.uint64(29)) * _MIXER
