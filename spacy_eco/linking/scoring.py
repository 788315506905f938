"""Comparing a linker's spans with a reference, for `nlp.evaluate`."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example


def score_links(examples: Iterable[Example], spans_key: str, label: str) -> dict[str, Any]:
    """Precision, recall and F1, under the keys that spaCy gives the scores of spans.

    A link is right if the reference has a span with its characters and its id, or with its
    characters and no id. Characters are compared, so the two may be tokenized differently.
    """
    total = PRFScore()
    has_references = False
    for example in examples:
        wanted = _reference_spans(example.reference, spans_key, label)
        if wanted is not None:
            has_references = True
            total += _compare(list(example.predicted.spans.get(spans_key, [])), wanted)

    prefix = f"spans_{spans_key}"
    if not has_references:
        return {f"{prefix}_{name}": None for name in ("p", "r", "f", "per_type")}
    return {
        f"{prefix}_p": total.precision,
        f"{prefix}_r": total.recall,
        f"{prefix}_f": total.fscore,
        f"{prefix}_per_type": {label: total.to_dict()},
    }


def _reference_spans(doc: Doc, spans_key: str, label: str) -> list[Span] | None:
    """The spans under the key, or else the entities that have an id or the label, or None."""
    if spans_key in doc.spans:
        return list(doc.spans[spans_key])
    if doc.has_annotation("ENT_IOB"):
        return [ent for ent in doc.ents if ent.kb_id or ent.label_ == label]
    return None


def _compare(found: list[Span], wanted: list[Span]) -> PRFScore:
    unmatched = Counter((bounds, span.kb_id_ or span.id_) for bounds, span in _with_bounds(wanted))
    right = 0
    for bounds, span in _with_bounds(found):
        for key in ((bounds, span.kb_id_), (bounds, "")):
            if unmatched[key] > 0:
                unmatched[key] -= 1
                right += 1
                break
    return PRFScore(tp=right, fp=len(found) - right, fn=len(wanted) - right)


def _with_bounds(spans: list[Span]) -> list[tuple[tuple[int, int], Span]]:
    """Each span with its bounds, counted in characters other than white space.

    With gold preprocessing, the two texts may differ in their white space.
    """
    if not spans:
        return []
    sizes = [len("".join(token.text.split())) for token in spans[0].doc]
    offsets = [0, *accumulate(sizes)]
    return [((offsets[span.start], offsets[span.end]), span) for span in spans]
