"""Choosing the spellings that get a row. The rest get stand-ins, or only their n-grams."""

from __future__ import annotations

from collections import Counter

from gensim_eco.folding import fold

from .groups import ENGLISH, Group
from .senses import Sense, Senses

COMMON_FORM = 2e-5  # from this frequency on, an inflected form is worth a row beside its lemma's
ENGLISH_WORTH = 4.0  # English keys also stand in for the rare words of every language
FORM_WORTH = 0.25  # of an English inflection, which its base can stand in for
UNEXPLAINED_WORTH = 0.1  # of a word that only the transformer and the phrases can teach
WORTH_OF_A_TERM = 5e-7
MOST_TERMS = 10
LEAST_FOR_A_LOOK_ALIKE = 1e-6
WORDS_OF_TEXT = 1e8  # of each language, to which the counts are scaled. "en" has about as many


def choose_keys(senses: Senses, count: int, in_terms: Counter[str]) -> dict[str, int]:
    """About `count` keys with their counts, the commonest first.

    `in_terms` counts each word in the dictionaries' expressions, which can only be made of keys.
    """
    explained_folds = {fold(word) for word, found in senses.items() if found[0].is_explained}
    worths: Counter[str] = Counter()
    frequencies: Counter[str] = Counter()
    for spelling, of_spelling in senses.items():
        frequencies[spelling] += sum(sense.frequency for sense in of_spelling)
        if not of_spelling[0].is_explained:
            # One such as "tambien" is a word without its accents, and must find that word.
            if fold(spelling) not in explained_folds:
                worths[spelling] += UNEXPLAINED_WORTH * of_spelling[0].frequency
            continue
        worths[spelling] += WORTH_OF_A_TERM * min(in_terms[spelling], MOST_TERMS)
        for sense in filter(lambda sense: sense.is_explained, of_spelling):
            worths[spelling] += _own_worth(sense)
            if sense.lemma in senses and not sense.is_listed:
                worths[sense.lemma] += sense.frequency

    keys = [spelling for spelling, _ in worths.most_common(count)]
    keys += _look_alikes(keys, senses)
    keys.sort(key=lambda key: -frequencies[key])
    return {key: max(round(WORDS_OF_TEXT * frequencies[key]), 1) for key in keys}


def words_in_terms(groups: list[Group]) -> Counter[str]:
    """How often each word stands in a foreign expression of two or three words."""
    expressions = (text.split() for group in groups for lang, text in group if lang != ENGLISH)
    return Counter(word for words in expressions if 2 <= len(words) <= 3 for word in words)


def _own_worth(sense: Sense) -> float:
    if sense.lang == ENGLISH:
        return ENGLISH_WORTH * sense.frequency * (FORM_WORTH if sense.lemma else 1)
    if sense.is_listed or sense.frequency >= COMMON_FORM:
        return sense.frequency
    return 0


def _look_alikes(keys: list[str], senses: Senses) -> list[str]:
    """Words that differ from a key only in accents. Without a row they would be read as it."""
    chosen = set(keys)
    folds = set(map(fold, keys))
    return [
        spelling
        for spelling, (first, *_) in senses.items()
        if first.is_explained
        and first.frequency >= LEAST_FOR_A_LOOK_ALIKE
        and spelling not in chosen
        and fold(spelling) in folds
    ]
