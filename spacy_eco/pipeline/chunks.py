"""The phrases of a Doc: its noun chunks, or n-grams where it can have none."""

from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_PUNCT, IS_SPACE, IS_STOP, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

MAX_NGRAM_LENGTH = 4
HYPHENS = ("-", "\u2010", "\u2011")

# The roles that a token can have in an n-gram.
INNER = 0  # only between two other tokens, as a stop word or a hyphen
EDGE = 1  # anywhere, so also first or last
BREAK = 2  # nowhere

_HYPHEN_IDS = np.array([get_string_id(hyphen) for hyphen in HYPHENS], dtype=np.uint64)


def why_no_noun_chunks(doc: Doc) -> str | None:
    """The reason that `doc.noun_chunks` would fail or be empty by mistake, if there is one."""
    if doc.noun_chunks_iterator is None:  # type: ignore[attr-defined]
        return f"spaCy has no noun chunks for the language {doc.lang_!r}"
    if not doc.has_annotation("DEP"):
        return "the Doc has no dependency parse"
    if not doc.has_annotation("POS"):
        return "the Doc has no part-of-speech tags"
    return None


def token_role(is_stop: bool, is_punct: bool, is_hyphen: bool) -> int:
    """INNER, EDGE or BREAK."""
    if is_punct:
        return INNER if is_hyphen else BREAK
    return INNER if is_stop else EDGE


# The same rule for many tokens at once, indexed by their three flags.
_ROLES = np.fromfunction(np.vectorize(token_role), (2, 2, 2))


def find_ngrams(roles: np.ndarray, sentence: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The n-gram rule: each length, with the starts of the n-grams that could be phrases.

    None starts or ends on a stop word or punctuation, crosses from one `sentence` number to the
    next, or holds any punctuation but a hyphen.
    """
    is_edge = roles == EDGE
    # Two tokens have the same number here if no break and no start of a sentence is between them.
    stretch = np.cumsum(roles == BREAK) + sentence
    for length in range(2, MAX_NGRAM_LENGTH + 1):
        firsts = slice(None, -(length - 1))
        lasts = slice(length - 1, None)
        fits = is_edge[firsts] & is_edge[lasts] & (stretch[firsts] == stretch[lasts])
        yield length, np.flatnonzero(fits)


def ngram_spans(doc: Doc) -> list[Span]:
    """A Doc's n-grams, by start and then length. A whitespace token breaks one too."""
    columns = doc.to_array([ORTH, SENT_START, IS_STOP, IS_PUNCT, IS_SPACE]).T
    orth, sent_start, is_stop, is_punct, is_space = columns
    is_hyphen = np.isin(orth, _HYPHEN_IDS).astype(orth.dtype)
    roles = _ROLES[is_stop, is_punct | is_space, is_hyphen]
    sentence = np.cumsum(sent_start == 1)

    bounds = []
    for length, starts in find_ngrams(roles, sentence):
        bounds += [(start, start + length) for start in starts.tolist()]
    return [Span(doc, start, end) for start, end in sorted(bounds)]
