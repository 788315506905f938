"""The keys that stand in for each word without a row.

An inflected form has its lemma's. Any other word that has a meaning gets the few English keys
whose sum comes nearest to it.
"""

from __future__ import annotations

import numpy as np
import torch
from torch.nn.functional import normalize

from gensim_eco import EcoKeyedVectors
from gensim_eco.folding import fold

from .groups import ENGLISH
from .meanings import Meanings, english_meanings
from .senses import Senses, meanings_of

Listing = dict[str, list[str]]

MOST_KEYS = 3
LEAST_GAIN = 0.03  # in cosine, for which one more key is taken
LEAST_COSINE = 0.55  # a word that no keys come nearer to is left to its n-grams
LEAST_ENGLISH_COSINE = 0.75  # rare English words are mostly names, which their letters suit better
LEAST_WEIGHT = 0.2  # of a key that stands in for others
LEAST_FREQUENCY = 2e-8  # of an inflected form that is worth its bytes
_WORDS_AT_ONCE = 512
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def keys_for_spellings(
    keys: list[str], senses: Senses, meanings: Meanings, english: EcoKeyedVectors
) -> Listing:
    """For every spelling that is explained, the keys that give its meaning. A key gives its own."""
    listing = {key: [key] for key in keys}
    rare = [word for word in senses if word not in listing and senses[word][0].is_explained]

    def goes_by_its_lemma(word: str) -> bool:
        sense = senses[word][0]
        if sense.lang == ENGLISH:
            return sense.lemma in listing
        return not sense.is_listed

    forms = [word for word in rare if goes_by_its_lemma(word)]
    others = [word for word in rare if not goes_by_its_lemma(word)]
    nearest = _NearestKeys([key for key in keys if senses[key][0].lang == ENGLISH], english)
    for is_english, least_cosine in ((True, LEAST_ENGLISH_COSINE), (False, LEAST_COSINE)):
        words = [word for word in others if (senses[word][0].lang == ENGLISH) == is_english]
        wanted = meanings_of(words, senses, meanings, english)
        listing |= nearest.listing(words, wanted, least_cosine)

    # The row of a lemma that another language uses more would give that language's meaning.
    lemmas = {word: (senses[word][0].lang, senses[word][0].lemma) for word in forms}
    hidden = [
        (lang, lemma)
        for lang, lemma in dict.fromkeys(lemmas.values())
        if lang != ENGLISH and (lemma not in listing or senses[lemma][0].lang != lang)
    ]
    hidden_rows = meanings.rows[[meanings.row_of[lemma] for lemma in hidden]]
    of_hidden = nearest.listing(hidden, hidden_rows.astype(np.float32), LEAST_COSINE)
    for word, (lang, lemma) in lemmas.items():
        found = of_hidden.get((lang, lemma)) or listing.get(lemma)
        if found:
            listing[word] = found
    return listing


def whole_words(listing: Listing, keys: list[str], senses: Senses) -> Listing:
    """The listing as the kernel looks words up, without what the tokenizer finds among the keys."""
    key_folds = set(map(fold, keys))
    entries: Listing = {}
    for word in sorted(listing, key=lambda word: -senses[word][0].frequency):
        if senses[word][0].frequency < LEAST_FREQUENCY and not senses[word][0].is_listed:
            continue
        spellings = [word]
        if senses[word][0].lang == "de":
            spellings.append(word.translate(_UMLAUTS))
        for spelling in spellings:
            folded = fold(spelling)
            if folded in key_folds or not folded.isalpha():
                continue
            # The commonest word of a fold takes it. Another needs its accents to be found.
            if entries.setdefault(folded, listing[word]) != listing[word]:
                entries.setdefault(spelling, listing[word])
    return entries


class _NearestKeys:
    """Finds keys one by one, each the nearest to what those before it leave unexplained."""

    def __init__(self, keys: list[str], english: EcoKeyedVectors) -> None:
        weights = dict(zip(english.index_to_key, english.contents().weights.tolist(), strict=True))
        self._keys = [key for key in keys if key.isalpha() and weights[key] >= LEAST_WEIGHT]
        self._weights = torch.tensor([weights[key] for key in self._keys])
        self._sizes = [english.layout.positional_size, english.layout.topic_size]
        rows = torch.tensor(english_meanings(english, self._keys)).float()
        self._orders, self._topics = rows.split(self._sizes, dim=1)
        self._columns = self._topics.T.contiguous().bfloat16()  # precise enough to pick the best

    def listing(self, names: list, meanings: np.ndarray, least_cosine: float) -> dict:
        """For each name, the keys for its meaning, if any come near enough."""
        found = []
        for start in range(0, len(names), _WORDS_AT_ONCE):
            found += self._find(torch.tensor(meanings[start : start + _WORDS_AT_ONCE]))
        named = zip(names, found, strict=True)
        return {name: keys for name, (keys, cosine) in named if cosine >= least_cosine}

    def _find(self, meanings: torch.Tensor) -> list[tuple[list[str], float]]:
        """For each meaning its keys, and the cosine that their sum reaches."""
        orders, topics = meanings.split(self._sizes, dim=1)
        sums = torch.zeros_like(topics)
        cosines = torch.zeros(len(topics))
        chosen: list[list[int]] = [[] for _ in topics]
        open_places = torch.arange(len(topics))
        for _ in range(MOST_KEYS):
            explained = cosines[open_places, None] * normalize(sums[open_places])
            left = topics[open_places] - 0.8 * explained
            picks = torch.tensor((left.bfloat16() @ self._columns).float().numpy().argmax(axis=1))

            longer = sums[open_places] + self._weights[picks, None] * self._topics[picks]
            new_cosines = (normalize(longer) * topics[open_places]).sum(dim=1)
            gains = new_cosines >= cosines[open_places] + LEAST_GAIN
            open_places = open_places[gains]
            sums[open_places] = longer[gains]
            cosines[open_places] = new_cosines[gains]
            for place, pick in zip(open_places.tolist(), picks[gains].tolist(), strict=True):
                chosen[place].append(pick)
            open_places = open_places[cosines[open_places] < 1 - LEAST_GAIN]

        found = []
        for picks_of_word, order, cosine in zip(chosen, orders, cosines.tolist(), strict=True):
            # The last key gives the word its order part.
            by_kind = sorted(picks_of_word, key=lambda pick: float(self._orders[pick] @ order))
            found.append(([self._keys[pick] for pick in by_kind], cosine))
        return found
