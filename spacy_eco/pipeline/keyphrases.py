"""Ranking a Doc's phrases by how well they say what it is about."""

import numpy as np
from spacy.tokens import Doc, Span

from .chunks import HYPHENS
from .noun_runs import noun_runs
from .phrase_model import PhraseModel
from .span_words import span_words

# Log odds. Counts and places enter as logarithms, so they weigh more in a longer document.
_BY_LENGTH = np.array([-6.0, -4.0, -3.6, -4.0, -4.4])  # for 1 to 5 words
_BY_COUNT, _BY_PLACE, _BY_COSINE, _BY_RARITY = 0.9, -0.55, 3.5, 3.0
_OPENING = 10  # tokens, within which a place hardly matters


def best_phrases(
    doc: Doc, model: PhraseModel, topn: int, diversity: float
) -> list[tuple[Span, float]]:
    """What `doc._.eco_keyphrases` gives."""
    # Not at the top: spaCy imports this module for every pipeline, and gensim is slow to import.
    from gensim_eco.lengths import unit_rows

    if not isinstance(topn, int | np.integer) or topn < 0:
        raise ValueError(f"`topn` is {topn!r}. Give a whole number of phrases, such as 10.")
    if not 0 <= diversity <= 1:
        raise ValueError(f"`diversity` is {diversity!r}. Give a number from 0 to 1, such as 0.5.")
    mentions: dict[str, list[tuple[Span, int]]] = {}
    for span, length in noun_runs(doc):
        mentions.setdefault("".join(_stems(span)), []).append((span, length))
    if not mentions:
        return []
    spans = [own[0][0] for own in mentions.values()]
    counts = np.array([len(own) for own in mentions.values()])
    words = span_words(doc, spans)
    vectors = unit_rows(model.wv.encode(words))
    log_odds = (
        _BY_LENGTH[[own[0][1] - 1 for own in mentions.values()]]
        + _BY_COUNT * np.log(counts)
        + _BY_PLACE * np.log1p([span.start / _OPENING for span in spans])
        + _BY_COSINE * vectors @ unit_rows(counts @ vectors)
        + _BY_RARITY * np.array([_rarity(own, model) for own in words])
    )
    scores = 1 / (1 + np.exp(-log_odds))
    chosen = _choose(spans, vectors, scores / scores.max(), topn, diversity)
    return [(spans[at], float(scores[at])) for at in chosen]


def _choose(
    spans: list[Span], vectors: np.ndarray, worth: np.ndarray, topn: int, diversity: float
) -> list[int]:
    """Maximal marginal relevance, without a phrase that overlaps a chosen one or adds no word."""
    chosen: list[int] = []
    stems = [set(_stems(span)) for span in spans]
    starts, ends = np.array([(span.start, span.end) for span in spans]).T
    is_open, likeness = np.ones(len(spans), bool), np.zeros(len(spans))
    while len(chosen) < topn and is_open.any():
        gains = (1 - diversity) * worth - diversity * likeness
        best = int(np.lexsort((-worth, -gains, ~is_open))[0])
        chosen.append(best)
        likeness = np.maximum(likeness, vectors @ vectors[best])
        is_open &= (ends <= starts[best]) | (starts >= ends[best])
        is_open &= [not own <= stems[best] for own in stems]
    return chosen


def _rarity(words: list[str], model: PhraseModel) -> float:
    """That of the commonest word, so that "new method" counts for less than "spectral method"."""
    reader = model.reader
    words = [word for word in words if word.strip() and word not in HYPHENS]
    return reader.rarities([word if word in reader.keys else word.lower() for word in words]).min()


def _stems(span: Span) -> list[str]:
    """Enough to tell that two mentions are one phrase, also where there are no lemmas."""
    words = (token for token in span if not (token.is_punct or token.is_space))
    return [(token.lemma_ or token.text).casefold().removesuffix("s") for token in words]
