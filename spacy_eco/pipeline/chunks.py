"""The phrases of a Doc: its noun chunks, or n-grams where it can have none."""

from __future__ import annotations

import numpy as np
from spacy.attrs import IS_PUNCT, IS_SPACE, IS_STOP, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

MAX_NGRAM_LENGTH = 4
_HYPHENS = np.array([get_string_id(hyphen) for hyphen in "-\u2010\u2011"], dtype=np.uint64)


def why_no_noun_chunks(doc: Doc) -> str | None:
    """The reason that `doc.noun_chunks` would fail or be empty by mistake, if there is one."""
    if doc.noun_chunks_iterator is None:  # type: ignore[attr-defined]
        return f"spaCy has no noun chunks for the language {doc.lang_!r}"
    if not doc.has_annotation("DEP"):
        return "the Doc has no dependency parse"
    if not doc.has_annotation("POS"):
        return "the Doc has no part-of-speech tags"
    return None


def ngram_spans(doc: Doc, max_length: int = MAX_NGRAM_LENGTH) -> list[Span]:
    """The n-grams of 2 to `max_length` tokens that could be phrases, by start and then length.

    None starts or ends on a stop word or punctuation, crosses a sentence boundary, or holds a
    whitespace token or any punctuation but a hyphen.
    """
    orth, sent_start, *flags = doc.to_array([ORTH, SENT_START, IS_STOP, IS_PUNCT, IS_SPACE]).T
    stop, punct, space = (flag.astype(bool) for flag in flags)
    edge = ~(stop | punct | space)
    # An n-gram lies within one stretch of text between two breaks.
    stretch = np.cumsum(space | (punct & ~np.isin(orth, _HYPHENS)) | (sent_start == 1))
    fits = np.zeros((len(doc), max(max_length, 1)), dtype=bool)
    for last in range(1, min(max_length, len(doc))):
        fits[:-last, last] = edge[:-last] & edge[last:] & (stretch[:-last] == stretch[last:])
    return [Span(doc, start, start + last + 1) for start, last in np.argwhere(fits).tolist()]
