"""Phrases whose head WordNet gives away, and what is known of each word's part of speech."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..data import tokenized
from .dictionaries import Dictionaries, Synset

MADE_UP_COMPOUNDS = 60_000
GENERATIONS = 3  # of hypernyms, one of which a definition names
LATEST_HEAD = 8  # tokens into a definition. A later mention is likely no head
ENDINGS = ("s", "ed", "ing", "ly", "er", "est", "al", "ic", "ous", "ive", "able", "ful", "ion")
# What people put around a phrase without changing its head.
OPENINGS = ("a", "an", "the", "some", "my", "this", '"', "'", "(", "[", "-", "*")
CLOSINGS = (".", "!", "?", ",", ";", ":", '"', "'", ")", "]", "*")
WIKTIONARY_CLASSES = {"noun": "n", "verb": "v", "adjective": "a", "adj": "a", "adverb": "r"}


class Headed(NamedTuple):
    """A phrase and the place of its head."""

    tokens: list[str]
    head: int


def headed_phrases(
    dictionaries: Dictionaries, counts: dict[str, int], bases: dict[str, str]
) -> list[Headed]:
    """Definitions, terms and made-up compounds. A third have an article or a mark added."""
    chance = random.Random(0)
    phrases = [
        *_from_hypernyms(dictionaries.synsets, bases),
        *_made_up_compounds(dictionaries, counts, bases, chance),
    ]
    return [_framed(phrase, chance) if chance.random() < 1 / 3 else phrase for phrase in phrases]


def word_classes(dictionaries: Dictionaries) -> dict[str, Counter[str]]:
    """How many senses each word has as a noun, verb, adjective and adverb: n, v, a and r."""
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    for synset in dictionaries.synsets.values():
        for member in synset.members:
            senses[member.lower()][synset.id[-1].replace("s", "a")] += 1
    for sense in dictionaries.senses:
        word_class = WIKTIONARY_CLASSES.get(sense.part_of_speech, sense.part_of_speech)
        senses[sense.term.lower()][word_class] += 1
    return senses


def grammatical_clues(
    dictionaries: Dictionaries, counts: dict[str, int], bases: dict[str, str]
) -> np.ndarray:
    """A row for each word: its parts of speech, those of its base, its ending and its rarity."""
    classes = word_classes(dictionaries)

    def shares(word: str) -> list[float]:
        senses = classes.get(word, Counter())
        return [senses[word_class] / max(senses.total(), 1) for word_class in "nvar"]

    rows = []
    for word, count in counts.items():
        shape = [word.isalpha(), word[0].isdigit(), not word.isalnum(), word in bases]
        endings = [word.endswith(ending) for ending in ENDINGS]
        frequency = np.log(count) / 10
        rows.append([*shares(word), *shares(bases.get(word, "")), *shape, *endings, frequency])
    return np.array(rows, np.float32)


def _from_hypernyms(synsets: dict[str, Synset], bases: dict[str, str]) -> Iterator[Headed]:
    """Olive oil is a kind of oil, so "oil" is the head of its name and of its definition."""
    for synset in synsets.values():
        broader_words = _broader_words(synset, synsets)
        for text in [*synset.members, synset.definition]:
            tokens = tokenized(text).split()[: 2 * LATEST_HEAD]
            places = [
                place
                for place, token in enumerate(tokens[:LATEST_HEAD])
                if token in broader_words or bases.get(token) in broader_words
            ]
            if len(tokens) > 1 and places:
                head = places[0]
                while head + 1 in places:  # as in "a food fish"
                    head += 1
                yield Headed(tokens, head)


def _broader_words(synset: Synset, synsets: dict[str, Synset]) -> set[str]:
    """The heads of the names of a synset's nearest hypernyms."""
    words = set()
    generation = [synset]
    for _ in range(GENERATIONS):
        keys = [key for child in generation for key in child.hypernyms]
        generation = [synsets[key] for key in keys if key in synsets]
        for parent in generation:
            for member in parent.members:
                tokens = member.lower().partition(" of ")[0].split()
                words.add(tokens[0] if parent.category.startswith("verb") else tokens[-1])
    return words


def _made_up_compounds(
    dictionaries: Dictionaries, counts: dict[str, int], bases: dict[str, str], chance: random.Random
) -> Iterator[Headed]:
    """Of two or three nouns in a row, the last is the head, even if one could be a verb."""
    classes = word_classes(dictionaries)
    nouns = []
    for word in counts:
        senses = classes.get(word, Counter())
        if len(word) > 2 and senses["n"] > 0.35 * senses.total() and senses["r"] == 0:
            nouns.append(word)
    plural_of = {base: word for word, base in bases.items() if word.endswith("s")}

    odds = np.cumsum([counts[noun] ** 0.6 for noun in nouns]).tolist()
    for _ in range(MADE_UP_COMPOUNDS):
        tokens = chance.choices(nouns, cum_weights=odds, k=chance.choice([2, 2, 3]))
        if chance.random() < 0.2:
            tokens[-1] = plural_of.get(tokens[-1], tokens[-1])
        yield Headed(tokens, len(tokens) - 1)


def _framed(phrase: Headed, chance: random.Random) -> Headed:
    before = chance.choices(OPENINGS, k=chance.randrange(2))
    after = chance.choices(CLOSINGS, k=chance.randrange(2))
    return Headed([*before, *phrase.tokens, *after], phrase.head + len(before))
