"""The n-grams of a corpus that is too large to make Docs of, as hashes to be counted.

Which n-grams could be phrases is decided by `pipeline.chunks`, as it is for a Doc.
"""

from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_PUNCT, IS_STOP

from gensim_eco.counting import hash_runs

from ..pipeline.chunks import HYPHENS, find_ngrams, token_role
from ..workers import batched
from .languages import blank_pipeline
from .occurrences import Occurrences
from .places import pack_places
from .tokenizing import TokenizedCorpus

_BATCH_CHARACTERS = 1 << 21
_MAX_CODES = 1 << 19
_ROLE_BITS = 0b11


class _TokenCodes(dict[str, int]):
    """A cache of each token's code: its hash, with its `token_role` in the two lowest bits."""

    def __init__(self, lang: str) -> None:
        getters = blank_pipeline(lang).vocab.lex_attr_getters  # type: ignore[attr-defined]
        self._is_stop = getters[IS_STOP]
        self._is_punct = getters[IS_PUNCT]

    def __missing__(self, token: str) -> int:
        if len(self) >= _MAX_CODES:
            self.clear()
        role = token_role(self._is_stop(token), self._is_punct(token), token in HYPHENS)
        code = (hash(token) & ~_ROLE_BITS) | role
        self[token] = code
        return code


def ngram_occurrences(corpus: TokenizedCorpus) -> Iterator[Occurrences]:
    """The n-grams of each batch of lines. Their places count tokens."""
    token_codes = _TokenCodes(corpus.lang)
    first_line = 0
    for batch in batched(corpus.sentences(), len, _BATCH_CHARACTERS):
        codes: list[int] = []
        line_ends = []
        for line in batch:
            codes.extend(map(token_codes.__getitem__, line.split()))
            line_ends.append(len(codes))
        yield _ngrams(np.array(codes, np.int64), np.array(line_ends), first_line)
        first_line += len(batch)


def _ngrams(codes: np.ndarray, line_ends: np.ndarray, first_line: int) -> Occurrences:
    line_lengths = np.diff(line_ends, prepend=0)
    line_starts = line_ends - line_lengths
    line_of_token = np.repeat(np.arange(len(line_ends)), line_lengths)
    hashes = []
    places = []
    for length, starts in find_ngrams(codes & _ROLE_BITS, line_of_token):
        lines = line_of_token[starts]
        offsets = starts - line_starts[lines]
        hashes.append(hash_runs(codes, starts, length))
        places.append(pack_places(lines + first_line, offsets, length, line_lengths[lines]))
    return Occurrences(np.concatenate(hashes), np.concatenate(places), len(codes))
