"""The words of each language, with how often they are used and what they are forms of."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import simplemma
import wordfreq

from .groups import FOREIGN, Text, plain
from .meanings import Meanings

WORD = re.compile(r"[^\W\d_]+")
WITH_APOSTROPHE = re.compile(r"[^\W\d_]{4,}'[^\W\d_]+")  # as "aujourd'hui", which is no elision
LEAST_FREQUENCY = 1e-8  # where wordfreq's lists end
# A use in the sources' phrases counts as this frequency. Shops and maps use rarer words than talk.
FREQUENCY_OF_A_USE = 1e-7
MOST_USES = 50


@dataclass
class Words:
    """The words of one language.

    Attributes:
        frequencies: each word's share of running text.
        lemmas: for each inflected form, the word of the dictionaries that it is a form of.
    """

    frequencies: dict[str, float]
    lemmas: dict[str, str]


def read_words(meanings: Meanings, texts: Iterable[Text]) -> dict[str, Words]:
    """For each foreign language, the words of wordfreq's list and of the sources' texts."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for lang, text in texts:
        uses[lang].update(WORD.findall(text))
    return {lang: _words_of(lang, uses[lang], meanings) for lang in FOREIGN}


def _words_of(lang: str, uses: Counter[str], meanings: Meanings) -> Words:
    listed = wordfreq.get_frequency_dict(lang, "large")
    frequencies = {word: share for word, share in listed.items() if WORD.fullmatch(word)}
    for word in filter(WITH_APOSTROPHE.fullmatch, listed):
        if meanings.has(lang, word):
            frequencies[word] = listed[word]
    for word, count in uses.items():
        in_sources = FREQUENCY_OF_A_USE * min(count - 1, MOST_USES)
        frequencies[word] = frequencies.get(word, LEAST_FREQUENCY) + in_sources

    lemmas = {}
    for word in frequencies:
        found = {plain(simplemma.lemmatize(spelling, lang)) for spelling in _spellings(word, lang)}
        useful = [one for one in sorted(found - {word}) if meanings.has(lang, one)]
        useful = list(filter(WORD.fullmatch, useful))
        if useful:
            # "германию" is a form of the country far more often than of the element.
            lemmas[word] = max(useful, key=lambda lemma: frequencies.get(lemma, 0))
    return Words(frequencies, lemmas)


def _spellings(word: str, lang: str) -> list[str]:
    """How the lemmatizer may know a case-folded word."""
    if lang != "de":
        return [word, word.capitalize()]
    sharp = word.replace("ss", "ß")
    return list(dict.fromkeys([word.capitalize(), word, sharp.capitalize(), sharp]))
