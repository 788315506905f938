"""The parts into which the kernel may cut a German or a Dutch compound that it does not know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gensim_eco.folding import fold
from gensim_eco.layout import Layout

from .lexicon import Words
from .meanings import Meanings
from .stand_ins import Listing

# What may join a first part to the next, and what that part may lose: "Schul-hof", "Back-ofen".
LINKS = {"de": ("s", "es", "n", "en", "e", "er"), "nl": ("s", "e", "en")}
LOST_ENDINGS = ("e", "en", "n")
LEAST_FREQUENCY = 1e-7  # of a word that is a part
LEAST_FOR_ANY_LINK = 1e-6  # a rarer word takes a linking s only if some compound shows that
# Short parts would cut up names and foreign words, so compounds must show them this often.
USES_BY_LENGTH = {1: float("inf"), 2: 8, 3: 2, 4: 1}
MOST_FREQUENCY = 1e-3  # commoner words, such as "er" and "de", look like any word's ending
LEAST_FOR_A_LOAN = 5e-7
SHORTEST_LOAN = 5
LEAST_COSINE = 0.45  # between a compound and its two parts, for it to show them


def compound_parts(
    words: dict[str, Words], meanings: Meanings, listing: Listing, layout: Layout
) -> tuple[Listing, Listing]:
    """The keys for each first part and for each last part, by their folded spellings."""
    first_parts: Listing = {}
    last_parts: Listing = {}
    for lang in LINKS:
        frequencies = words[lang].frequencies
        common = [
            word for word in listing if LEAST_FREQUENCY <= frequencies.get(word, 0) < MOST_FREQUENCY
        ]
        common.sort(key=lambda word: -frequencies[word])
        in_use = set(common)
        heads = [word for word in common if meanings.has(lang, word)]
        lemma_of_first = {word: word for word in heads}
        for word in heads:
            for spelling in _as_first_part(word, lang):
                lemma_of_first.setdefault(spelling, word)

        first_uses, last_uses = _uses(lang, lemma_of_first, set(heads), meanings, layout)
        for spelling, lemma in lemma_of_first.items():
            is_common = frequencies[lemma] >= LEAST_FOR_ANY_LINK
            is_form = words[lang].lemmas.get(spelling) == lemma and spelling in in_use
            is_plain = spelling == lemma or is_form or (is_common and spelling == f"{lemma}s")
            if _is_trusted(spelling, first_uses[spelling]) and (is_plain or first_uses[spelling]):
                first_parts.setdefault(fold(spelling), listing[lemma])
        for word in common:
            # A loan such as "quark" may be known only by another language's dictionary.
            if frequencies[word] >= LEAST_FOR_A_LOAN and len(word) >= SHORTEST_LOAN:
                first_parts.setdefault(fold(word), listing[word])
                last_parts.setdefault(fold(word), listing[word])
            lemma = words[lang].lemmas.get(word, word)
            # A form is trusted with its lemma, unless it is shorter than that.
            uses = last_uses[word] + (last_uses[lemma] if len(word) >= len(lemma) else 0)
            if meanings.has(lang, lemma) and _is_trusted(word, uses):
                last_parts.setdefault(fold(word), listing[word])
    return first_parts, last_parts


def _is_trusted(spelling: str, uses: int) -> bool:
    return uses >= USES_BY_LENGTH.get(len(spelling), 0)


def _as_first_part(word: str, lang: str) -> Iterator[str]:
    yield from (word + link for link in LINKS[lang])
    yield from (word.removesuffix(ending) for ending in LOST_ENDINGS if len(word) > len(ending) + 2)


def _uses(
    lang: str, lemma_of_first: dict[str, str], heads: set[str], meanings: Meanings, layout: Layout
) -> tuple[Counter[str], Counter[str]]:
    """How often each spelling starts and ends a listed word that means what its two parts do."""

    def topic_of(word: str) -> np.ndarray:
        return meanings.rows[meanings.row_of[lang, word], layout.topic].astype(np.float32)

    first_uses: Counter[str] = Counter()
    last_uses: Counter[str] = Counter()
    for word in (text.text for text in meanings.row_of if text.lang == lang):
        if not word.isalpha():
            continue
        for cut in range(2, len(word) - 1):
            first, last = word[:cut], word[cut:]
            if first not in lemma_of_first or last not in heads:
                continue
            parts = [topic_of(lemma_of_first[first]), topic_of(last)]
            cosines = [topic_of(word) @ part for part in parts]
            # Each part must add to the meaning, or a prefix would count by its verb's merit.
            if sum(cosines) >= 2**0.5 * LEAST_COSINE and min(cosines) >= LEAST_COSINE / 2:
                first_uses[first] += 1
                last_uses[last] += 1
    return first_uses, last_uses
