"""Splitting a Doc's tokens, so that each term inside one can be a span.

spaCy's retokenizer leaves the new tokens with whatever annotations lay in their places, adds rows
to the tensor that no token has, and does not move `doc.spans`. This module puts all that right.
"""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc, Span

from .signs import cut_at_signs

_INHERITED = ["TAG", "POS", "MORPH", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
_COLUMNS: list[int | str] = [*_INHERITED, "ENT_IOB", "SENT_START", "LEMMA", "DEP", "HEAD"]
_INSIDE = 1  # spaCy's codes for a token's place in an entity
_BEGINNING = 3
_NO_SENTENCE_START = -1
_UNKNOWN = 0


def split_at_signs(doc: Doc, places: Iterable[int]) -> None:
    """Cut these tokens at their signs, and keep what earlier components wrote.

    Entities, sentences and spans cover the same characters as before. A new word has the tags and
    the tensor's row of its old token. The first part takes that token's place in the parse, and
    the others depend on it.
    """
    parts_by_place = {place: cut_at_signs(doc[place].text) for place in places}
    if not parts_by_place:
        return
    sizes = np.ones(len(doc), np.int64)
    for place, parts in parts_by_place.items():
        sizes[place] = len(parts)
    old_places = np.repeat(np.arange(len(doc)), sizes)  # of each new token
    new_places = np.append(0, sizes.cumsum())  # of each old token's first part, and of the end

    annotations = _annotations_of_parts(doc, old_places, new_places)
    spans = {key: [_moved(span, new_places) for span in group] for key, group in doc.spans.items()}
    tensor = doc.tensor
    if len(tensor) == len(doc):
        tensor = tensor[old_places]

    doc.tensor = tensor[:0]  # or spaCy would copy it for every token that it splits
    with doc.retokenize() as retokenizer:
        for place, parts in parts_by_place.items():
            token = doc[place]
            retokenizer.split(token, parts, heads=[(token, 0)] * len(parts))
    doc.tensor = tensor
    doc.from_array(_COLUMNS, annotations)  # type: ignore[arg-type]

    for place in parts_by_place:
        _annotate_parts(doc[new_places[place] : new_places[place + 1]])
    for key, moved in spans.items():
        for number, fields in enumerate(moved):
            doc.spans[key][number] = Span(doc, **fields)


def _moved(span: Span, new_places: np.ndarray) -> dict:
    """The arguments that make this span again once the tokens are split."""
    return {
        "start": int(new_places[span.start]),
        "end": int(new_places[span.end]),
        "label": span.label,
        "kb_id": span.kb_id,
        "span_id": span.id,
    }


def _annotations_of_parts(doc: Doc, old_places: np.ndarray, new_places: np.ndarray) -> np.ndarray:
    """The `_COLUMNS` of each token after the split."""
    # Signed, since a head may lie to the left.
    rows = doc.to_array(_COLUMNS).view(np.int64)[old_places]
    column = dict(zip(_COLUMNS, rows.T, strict=True))
    places = np.arange(len(rows))
    first_parts = new_places[old_places]
    is_later_part = places != first_parts

    column["ENT_IOB"][is_later_part & (column["ENT_IOB"] == _BEGINNING)] = _INSIDE
    # Any Doc's first token starts a sentence, which does not show that its sentences are known.
    has_sentences = column["SENT_START"][old_places > 0].any()
    column["SENT_START"][is_later_part] = _NO_SENTENCE_START if has_sentences else _UNKNOWN
    if doc.has_annotation("DEP"):
        heads = new_places[old_places + column["HEAD"]]
        heads[is_later_part] = first_parts[is_later_part]
        column["HEAD"][:] = heads - places
    return rows.view(np.uint64)


def _annotate_parts(parts: Span) -> None:
    """Correct what the parts of a token can't inherit, as far as the Doc has it."""
    for token in parts:
        is_sign = not any(character.isalnum() for character in token.text)
        if token.lemma:
            token.lemma_ = token.text
        if token.dep and token.i > parts.start:
            token.dep_ = "punct" if is_sign else "dep"
        if is_sign and token.pos:
            token.pos_ = "PUNCT"
            token.set_morph("")  # type: ignore[attr-defined]
        if is_sign and token.tag:
            token.tag_ = "SYM"
