"""The words and names that cases are made of, and the ways of mistyping them."""

from __future__ import annotations

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gensim_eco.matching.words import form_of, split

from ...data import is_latin
from ..lexicon import ADDRESS_WORDS, LEAST_SPELLINGS, legal_forms
from ..material import Material

PLAIN_NAME = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){0,3}")
WELL_KNOWN = 12  # spellings of a name, in all scripts
VOWELS = "aeiouy"


class Case(NamedTuple):
    """A name, others for the same thing, and names of other things that look like it."""

    name: str
    same: list[str]
    different: list[str]


class Stock:
    """Pools to draw from, and the source of chance. Names are drawn far more often than read."""

    def __init__(self, material: Material) -> None:
        self.chance = random.Random(0)
        self.material = material
        self.frequencies = material.frequencies
        self.ordinary = set(material.ordinary_words)
        self._stock_phrases()
        self._stock_people()

        self.companies = _plain(material.companies)
        self.legal_forms = legal_forms(material)
        self.organisations = _plain(thing[0] for thing in material.organisations)
        self.cities = _plain(thing[0] for thing in material.cities)
        self.place_names = sorted({*self.cities, *(thing[0] for thing in material.countries)})
        self.regions = [thing[0].title() for thing in material.abbreviations("en", "toponyms")]
        self.address_words = {kind: material.abbreviations("en", kind) for kind in ADDRESS_WORDS}
        self.adjectives_of = defaultdict(list)
        for adjective, noun in material.nouns_of_adjectives:
            self.adjectives_of[noun].append(adjective)

    def _stock_phrases(self) -> None:
        material = self.material
        synsets = material.dictionaries.synsets.values()
        noun_sets = [synset for synset in synsets if synset.category.startswith("noun")]
        nouns = _plain(member for synset in noun_sets for member in synset.members)
        self.all_nouns = set(nouns)
        self.nouns = [noun for noun in nouns if self.is_common(noun) and " " not in noun]
        self.compounds = [noun for noun in nouns if self.is_common(noun) and noun.count(" ") == 1]
        shop = material.table("shopify-taxonomy", lang="en")
        self.products = _plain(row["name"] for row in shop if row["id"].startswith("Category"))
        self.attributes = _plain(row["name"] for row in shop if row["id"].startswith("Value"))
        self.jobs = _plain(title for titles in material.occupations for title in titles)
        self.diseases = _plain(thing[0] for thing in material.diseases)
        self.titles = _plain(material.dictionaries.titles)
        self.definitions = [synset.definition for synset in synsets]

        # Things of one kind, such as "cat" and "dog", by their common names.
        by_kind = defaultdict(list)
        for synset in noun_sets:
            if synset.hypernyms and self.is_common(synset.members[0]):
                by_kind[synset.hypernyms[0]].append(synset.members[0])
        self.siblings_of = {name: kind for kind in by_kind.values() for name in kind}
        self.synonyms_of = defaultdict(set)
        for synset in synsets:
            for member in synset.members:
                self.synonyms_of[member].update(synset.members)
        # A word with many senses says too little of which is meant.
        senses = defaultdict(int)
        for thing in material.synsets:
            for name in thing:
                senses[name] += 1
        things = (
            [name for name in thing if self.is_common(name) and senses[name] <= 5]
            for thing in material.synsets
        )
        spellings = material.variants("alternative spelling", "alternative form")
        self.word_spellings = [thing for thing in spellings if all(map(self.is_common, thing))]
        self.synonyms = [thing for thing in things if len(thing) > 1]

    def _stock_people(self) -> None:
        material = self.material
        self.given_names = [name for name in material.given_names if name in self.frequencies]
        self.nicknames_of = {thing[0]: thing[1:] for thing in material.nicknames if thing[1:]}
        self.formal_names = list(self.nicknames_of)
        spelled = [thing for thing in material.spellings_of_names if len(thing) >= LEAST_SPELLINGS]
        self.spellings = [thing for thing in spelled if any(map(is_latin, thing))]
        names = (name for thing in material.spellings_of_names for name in thing)
        self.any_names = sorted({name for name in names if name.isalpha() and len(name) > 2})
        self.latin_names = list(filter(is_latin, self.any_names))
        # Names such as John, Smith and Brown are words as well.
        well_known = (thing for thing in material.spellings_of_names if len(thing) >= WELL_KNOWN)
        self.wordlike_names = sorted(
            {name for thing in well_known for name in thing} & self.ordinary
        )
        self.common_names = [name for name in self.latin_names if name in self.frequencies]

    def happens(self, chance: float) -> bool:
        """True so often."""
        return self.chance.random() < chance

    def pick(self, *pools: list[str]) -> str:
        """An item of one of the pools."""
        return self.chance.choice(self.chance.choice(pools))

    def word(self, words: str) -> str:
        """One of these words. An underscore stands for a space."""
        return self.chance.choice(words.split()).replace("_", " ")

    def phrase(self) -> str:
        """The name of any sort of thing."""
        return self.pick(
            self.nouns, self.compounds, self.products, self.jobs, self.diseases, self.titles
        )

    def surname(self) -> str:
        if self.happens(0.2):
            return self.pick(self.wordlike_names).title()
        return self.pick(self.common_names, self.common_names, self.latin_names).title()

    def is_common(self, phrase: str) -> bool:
        """Whether all its words are in everyday use."""
        return all(self.frequencies.get(word, 0) >= 5e-7 for word in phrase.split())

    def sibling(self, name: str) -> str:
        """Another thing of its kind, or else any other noun."""
        kind = self.siblings_of.get(name.lower(), ())
        others = [other for other in kind if other not in self.synonyms_of[name.lower()]]
        return self.pick(others or self.nouns)

    def with_a_slip(self, name: str) -> str:
        """The name with one slip of the pen in a longer word, if it has one."""
        words = name.split()
        places = [place for place, word in enumerate(words) if len(word) > 3 and word.isalpha()]
        if not places:
            return name
        place = self.chance.choice(places)
        words[place] = self.mistyped(words[place])
        return " ".join(words)

    def mistyped(self, word: str) -> str:
        """With a letter dropped, added, doubled, changed or exchanged. Seldom the first."""
        place = 0 if self.happens(0.07) else self.chance.randrange(1, len(word))
        letter = word[place]
        alphabet = string.ascii_lowercase if is_latin(word) else word
        other = self.chance.choice(VOWELS if letter in VOWELS and self.happens(0.7) else alphabet)
        if self.happens(0.15) and place + 1 < len(word):
            return word[:place] + word[place + 1] + letter + word[place + 2 :]
        middle = self.chance.choice(["", "", other, other, other + letter, letter * 2])
        return word[:place] + middle + word[place + 1 :]

    def look_alike(self, word: str, pool: list[str]) -> str:
        """Another word of the pool that starts or ends like it, at least three edits away."""
        other = self.chance.choice(pool)
        kept = self.chance.randint(1, max(len(word) - 3, 1))
        if self.happens(0.6):
            return (word[:kept] + other[-self.chance.randint(3, 5) :]).title()
        return (other[: self.chance.randint(3, 5)] + word[-kept:]).title()


def is_same_form(first: str, second: str) -> bool:
    """Whether the matcher takes them for one name without asking its scorer."""
    return form_of(split(first)) == form_of(split(second))


def hard_negatives(case: Case) -> list[str]:
    """Those of its other names that did not by chance come out as its own."""

    def main_words(text: str) -> list[str]:
        return [word for word in form_of(split(text)).split() if word not in ("the", "and")]

    own = ([], main_words(case.name))
    return [
        text for text in case.different if main_words(text) not in own and text not in case.same
    ]


def replaced(words: list[str], place: int, word: str) -> str:
    """The words as a name, with one of them replaced."""
    return " ".join([*words[:place], word, *words[place + 1 :]])


def _plain(names: Iterable[str]) -> list[str]:
    return list(filter(PLAIN_NAME.fullmatch, dict.fromkeys(names)))
