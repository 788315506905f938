"""The phrases of a Doc: its noun chunks, or n-grams where it can have none."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.attrs import IS_PUNCT, IS_SPACE, IS_STOP, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

MAX_NGRAM_LENGTH = 4
HYPHENS = ("-", "\u2010", "\u2011")
EDGE, BREAK = 1, 2  # a token that an n-gram may start or end on, and one that none may hold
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


def token_role(is_stop: Any, is_punct: Any, is_hyphen: Any) -> Any:
    """EDGE, BREAK or 0, for one token's flags or for arrays of them."""
    return EDGE * (1 - (is_stop | is_punct)) + BREAK * is_punct * (1 - is_hyphen)


def find_ngrams(roles: np.ndarray, sentence: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The n-gram rule: each length, with the starts of the n-grams that could be phrases.

    None starts or ends on a stop word or punctuation, crosses from one `sentence` number to the
    next, or holds any punctuation but a hyphen.
    """
    edge, stretch = (roles & EDGE) > 0, np.cumsum(roles & BREAK) + sentence
    for last in range(1, MAX_NGRAM_LENGTH):
        fits = edge[:-last] & edge[last:] & (stretch[:-last] == stretch[last:])
        yield last + 1, np.flatnonzero(fits)


def ngram_spans(doc: Doc) -> list[Span]:
    """A Doc's n-grams, by start and then length. A whitespace token breaks one too."""
    orth, sent_start, *flags = doc.to_array([ORTH, SENT_START, IS_STOP, IS_PUNCT, IS_SPACE]).T
    stop, punct, space = (flag.astype(int) for flag in flags)
    roles = token_role(stop, punct | space, np.isin(orth, _HYPHEN_IDS))
    found = find_ngrams(roles, np.cumsum(sent_start == 1))
    bounds = sorted((start, start + n) for n, starts in found for start in starts.tolist())
    return [Span(doc, start, end) for start, end in bounds]
