"""One table of all spellings. A spelling that several languages have gets one row for them all."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gensim_eco import EcoKeyedVectors
from gensim_eco.folding import fold

from .groups import ENGLISH, Text
from .lexicon import Words
from .meanings import Meanings, english_meanings, unit_parts

# Each has a key of its own, so that the bare letter stays free for "vitamin d" and "size l".
ELISIONS = {
    "fr": {
        **{"l": "le", "d": "de", "j": "je", "qu": "que", "n": "ne", "s": "se", "c": "ce"},
        **{"m": "me", "t": "te", "jusqu": "jusque", "lorsqu": "lorsque", "puisqu": "puisque"},
    },
    "it": {
        **{"l": "il", "d": "di", "c": "ci", "dell": "di", "all": "a", "nell": "in"},
        **{"sull": "su", "dall": "da", "quest": "questo", "quell": "quello"},
    },
}
ENGLISH_SAY = 2.0  # in a spelling's meaning, against a language that uses it as often
TYPED_WITHOUT_ACCENTS = 0.2  # of a word's uses
SAY_OF_FREQUENCY = 0.6  # the power by which a language that uses it more says more


class Sense(NamedTuple):
    """A spelling in one language."""

    lang: str
    frequency: float
    is_listed: bool  # it has a meaning of its own, in the dictionaries or in the English model
    lemma: str | None

    @property
    def is_explained(self) -> bool:
        return self.is_listed or self.lemma is not None


Senses = dict[str, list[Sense]]  # of each spelling, the explained and frequent ones first


def collect_senses(words: dict[str, Words], meanings: Meanings, english: EcoKeyedVectors) -> Senses:
    """The senses of every word of the English model and of the other languages."""
    senses = defaultdict(list)
    bases = english.terms.base_forms()
    shares = english.counts() / english.counts().sum()
    for key, share in zip(english.index_to_key, shares.tolist(), strict=True):
        senses[key].append(Sense(ENGLISH, share, is_listed=True, lemma=bases.get(key)))

    for lang, of_language in words.items():
        elided = ELISIONS.get(lang, {})
        for word, frequency in of_language.frequencies.items():
            if word in elided:
                senses[f"{word}'"].append(Sense(lang, frequency, False, lemma=elided[word]))
                continue
            lemma = of_language.lemmas.get(word)
            senses[word].append(Sense(lang, frequency, meanings.has(lang, word), lemma))

    _add_missing_accents(senses)
    for of_spelling in senses.values():
        of_spelling.sort(key=lambda sense: (sense.is_explained, say_of(sense)), reverse=True)
    return dict(senses)


def _add_missing_accents(senses: Senses) -> None:
    """Let a word such as "pao" mean "pão" too, as the tokenizer will never take it for that."""
    for spelling, of_spelling in senses.items():
        bare = senses.get(fold(spelling))
        if bare is None or bare is of_spelling:
            continue
        explained_in = {sense.lang for sense in bare if sense.is_explained}
        for sense in of_spelling:
            if explained_in and sense.is_listed and sense.lang not in {ENGLISH, *explained_in}:
                frequency = TYPED_WITHOUT_ACCENTS * sense.frequency
                bare.append(Sense(sense.lang, frequency, is_listed=False, lemma=spelling))


def say_of(sense: Sense) -> float:
    """How much a sense counts in its spelling's row."""
    say = sense.frequency**SAY_OF_FREQUENCY
    return ENGLISH_SAY * say if sense.lang == ENGLISH else say


def meanings_of(
    spellings: list[str], senses: Senses, meanings: Meanings, english: EcoKeyedVectors
) -> np.ndarray:
    """Each spelling's `unit_parts`: the mean of its senses'. It is zeros if none is explained."""
    english_says = np.zeros((len(spellings), 1), np.float32)
    says = []
    places = []
    rows = []
    for place, spelling in enumerate(spellings):
        for sense in senses[spelling]:
            if sense.lang == ENGLISH:
                english_says[place] = say_of(sense)
                continue
            texts = [Text(sense.lang, text) for text in (spelling, sense.lemma) if text]
            found = [meanings.row_of[text] for text in texts if text in meanings.row_of]
            for row in found:
                says.append(say_of(sense) / len(found))
                places.append(place)
                rows.append(row)

    used_rows, columns = np.unique(rows, return_inverse=True)
    shape = (len(spellings), len(used_rows))
    say = sparse.csr_array((np.array(says, np.float32), (places, columns)), shape)
    total = say @ meanings.rows[used_rows].astype(np.float32)
    total += english_says * english_meanings(english, spellings)
    return unit_parts(total, english.layout)
