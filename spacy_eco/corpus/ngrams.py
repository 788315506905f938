"""The n-grams of a corpus that is too large to make Docs of."""

from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_PUNCT, IS_STOP

from ..pipeline.chunks import HYPHENS, find_ngrams, token_role
from ..workers import batched
from .places import pack_places
from .tokenizing import TokenizedCorpus, blank_pipeline

_BATCH_CHARACTERS = 1 << 21
_MAX_CODES = 1 << 19
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _TokenCodes(dict[str, int]):
    """A token's hash, whose two lowest bits say whether it can end or must break an n-gram."""

    def __init__(self, lang: str) -> None:
        getters = blank_pipeline(lang).vocab.lex_attr_getters  # type: ignore[attr-defined]
        self._is_stop, self._is_punct = getters[IS_STOP], getters[IS_PUNCT]

    def __missing__(self, token: str) -> int:
        if len(self) >= _MAX_CODES:
            self.clear()
        role = token_role(self._is_stop(token), self._is_punct(token), token in HYPHENS)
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
        yield *_ngrams(np.array(flat, np.int64), np.array(ends), first_line), len(flat)
        first_line += len(batch)


def _ngrams(codes: np.ndarray, ends: np.ndarray, first_line: int) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.diff(ends, prepend=0)
    line_of = np.repeat(np.arange(len(ends)), lengths)
    keys, places = [], []
    for length, starts in find_ngrams(codes, line_of):
        hashes = np.zeros(len(starts), np.uint64)
        for step in range(length):
            hashes += codes.view(np.uint64)[starts + step]
            hashes = (hashes ^ hashes >> np.uint64(29)) * _MIXER
        lines = line_of[starts]
        offsets = starts - (ends - lengths)[lines]
        keys.append(hashes)
        places.append(pack_places(lines + first_line, offsets, length, lengths[lines]))
    return np.concatenate(keys), np.concatenate(places)
