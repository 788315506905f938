"""Ranking a Doc's phrases by how well they say what it is about.

The candidates are the Doc's noun runs: stretches of adjectives and nouns that end on a noun, such
as "sparse linear systems". A small logistic model scores each from a few features, and the best are
then taken one by one, leaving out those that repeat an earlier one.
"""

from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Span

from .chunks import HYPHENS
from .full_stops import ends_sentence
from .name_parts import is_joint, is_number_or_letter
from .noun_runs import noun_runs
from .phrase_model import PhraseModel
from .span_words import span_words

# What each feature adds to a phrase's log odds. The weights were chosen on the dev part of Inspec,
# a set of scientific abstracts with their keyphrases, and on the even-numbered articles of DUC.
_BY_LENGTH = np.array([-6.6, -4.6, -4.2, -4.6, -5.0])  # for 1 to 5 words
_BY_COUNT = 0.9  # counts and places enter as logarithms, so they weigh more in a longer document
_BY_PLACE = -0.55
_BY_COSINE = 4.5  # with the mean of all mentions, which stands for the Doc's topic
_BY_RARITY = 3.0  # of the phrase's commonest word
_BY_ABBREVIATION = 0.8  # if the Doc gives it one
_BY_JOINT = -0.7  # if it has such as "of" inside
_OPENING = 10  # tokens, within which a place hardly matters


@dataclass
class _Candidate:
    """A phrase at its first mention, and how often it is mentioned."""

    span: Span
    word_count: int
    mentions: int = 0


def best_phrases(
    doc: Doc, model: PhraseModel, topn: int, diversity: float
) -> list[tuple[Span, float]]:
    """The best phrases with their scores, as `doc._.eco_keyphrases` gives them."""
    # Not at the top: spaCy imports this module for every pipeline, and gensim is slow to import.
    from gensim_eco.lengths import unit_rows

    if not isinstance(topn, int | np.integer) or topn < 0:
        raise ValueError(f"`topn` is {topn!r}. Give a whole number of phrases, such as 10.")
    if not 0 <= diversity <= 1:
        raise ValueError(f"`diversity` is {diversity!r}. Give a number from 0 to 1, such as 0.5.")
    candidates = _candidates(doc)
    if not candidates:
        return []

    spans = [candidate.span for candidate in candidates]
    word_counts = np.array([candidate.word_count for candidate in candidates])
    mentions = np.array([candidate.mentions for candidate in candidates])
    places = np.array([span.start for span in spans])
    phrases = span_words(doc, spans)
    rarities = np.array([_rarity(words, model) for words in phrases])
    vectors = unit_rows(model.wv.encode(phrases))
    topic = unit_rows(mentions @ vectors)

    log_odds = (
        _BY_LENGTH[word_counts - 1]
        + _BY_COUNT * np.log(mentions)
        + _BY_PLACE * np.log1p(places / _OPENING)
        + _BY_COSINE * vectors @ topic
        + _BY_RARITY * rarities
        + _BY_ABBREVIATION * np.array([_is_abbreviated(span) for span in spans])
        + _BY_JOINT * np.array([any(map(is_joint, words)) for words in phrases])
    )
    scores = 1 / (1 + np.exp(-log_odds))
    chosen = _choose(spans, vectors, scores / scores.max(), topn, diversity)
    return [(spans[row], float(scores[row])) for row in chosen]


def _candidates(doc: Doc) -> list[_Candidate]:
    """The different noun runs. Those with the same stems are mentions of one phrase."""
    by_stems: dict[str, _Candidate] = {}
    for span, word_count in noun_runs(doc):
        # Joined without spaces, so that "data base" is "database".
        candidate = by_stems.setdefault("".join(_stems(span)), _Candidate(span, word_count))
        candidate.mentions += 1
        if ends_sentence(candidate.span[-1]) and not span.text.endswith("."):
            candidate.span = span  # "vitamin D" rather than "vitamin D."
    return list(by_stems.values())


def _choose(
    spans: list[Span], vectors: np.ndarray, worth: np.ndarray, topn: int, diversity: float
) -> list[int]:
    """Maximal marginal relevance, without a phrase that overlaps a chosen one or adds no word."""
    stems = [set(_stems(span)) for span in spans]
    starts = np.array([span.start for span in spans])
    ends = np.array([span.end for span in spans])

    chosen: list[int] = []
    is_open = np.ones(len(spans), bool)
    likeness = np.zeros(len(spans))  # to the nearest phrase that is chosen
    while len(chosen) < topn and is_open.any():
        gains = (1 - diversity) * worth - diversity * likeness
        # The last key sorts first: open phrases, by their gain, and then by their worth.
        best = int(np.lexsort((-worth, -gains, ~is_open))[0])
        chosen.append(best)

        likeness = np.maximum(likeness, vectors @ vectors[best])
        overlaps = (starts < ends[best]) & (ends > starts[best])
        adds_no_word = np.array([phrase_stems <= stems[best] for phrase_stems in stems])
        is_open &= ~(overlaps | adds_no_word)
    return chosen


def _is_abbreviated(span: Span) -> bool:
    """Whether a bracket with capitals follows, as in "support vector machine (SVM)"."""
    after = [token.text for token in span.doc[span.end : span.end + 2]]
    return len(after) == 2 and after[0] == "(" and after[1][:2].isupper()


def _rarity(words: list[str], model: PhraseModel) -> float:
    """How rare the phrase's commonest word was in the model's training text, up to 1.

    So "new method" counts for less than "spectral method".
    """
    # The matcher's reader of names has the model's vocabulary, with a rarity for each key.
    vocabulary = model.reader
    words = [word for word in words if word.strip() and word not in HYPHENS]
    # A name is no commoner for its "of" or its number.
    words = [word for word in words if not (is_joint(word) or is_number_or_letter(word))] or words
    keys = [word if word in vocabulary.keys else word.lower() for word in words]
    return vocabulary.rarities(keys).min()


def _stems(span: Span) -> list[str]:
    """Enough to tell that two mentions are one phrase, also where there are no lemmas."""
    stems = []
    for token in span:
        if not (token.is_punct or token.is_space):
            word = token.lemma_ or token.text
            stems.append(word.casefold().removesuffix(".").removesuffix("s"))
    return stems
