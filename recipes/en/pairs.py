"""Pairs of texts that mean the same, or of which one is a kind of the other."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from ..data import bare
from ..leaks import Leaks
from .dictionaries import Dictionaries, Synset

PARTNERS = 2  # that each name gets from a larger group of names


class Pair(NamedTuple):
    """`weight` is low if the pair holds for only one of many senses."""

    first: str
    second: str
    weight: float = 1.0


def collect_pairs(dictionaries: Dictionaries, leaks: Leaks) -> dict[str, list[Pair]]:
    """The pairs by their source. None is one that a benchmark scores."""
    synsets = allowed_synsets(dictionaries, leaks)
    weight_of = sense_weights(dictionaries)
    organisations = [
        [name for name in names if not leaks.is_autofj_name(name)]
        for names in dictionaries.organisations
    ]
    sources: dict[str, Iterable[Pair]] = {
        "wordnet definitions": _wordnet_definitions(synsets, weight_of),
        "wiktionary definitions": _wiktionary_definitions(dictionaries, leaks),
        "hypernyms": _hypernyms(synsets, dictionaries, weight_of),
        "wordnet synonyms": _wordnet_synonyms(synsets, weight_of),
        "wiktionary synonyms": itertools.starmap(Pair, dictionaries.synonyms),
        "translations": _translated_alike(dictionaries),
        "occupations": _within_groups(dictionaries.occupations, leaks),
        "names": _within_groups(
            [*dictionaries.diseases, *dictionaries.places, *organisations], leaks
        ),
        "tools": itertools.starmap(Pair, dictionaries.tools),
        "sentences": _sentences(dictionaries),
    }
    return {
        name: [pair for pair in dict.fromkeys(pairs) if _is_usable(pair, leaks)]
        for name, pairs in sources.items()
    }


def closed_compounds(terms: list[str], words: Container[str], leaks: Leaks) -> list[Pair]:
    """Each term that is also written as one word, with that word."""
    pairs = (Pair(term, term.replace(" ", "")) for term in terms)
    return [pair for pair in pairs if pair.second in words and _is_usable(pair, leaks)]


def allowed_synsets(dictionaries: Dictionaries, leaks: Leaks) -> list[Synset]:
    """WordNet without the entries that hold both sides of a benchmark's pair."""
    return [
        synset
        for synset in dictionaries.synsets.values()
        if not leaks.is_within_entry([*synset.members, synset.definition])
    ]


def _is_usable(pair: Pair, leaks: Leaks) -> bool:
    return bare(pair.first) != bare(pair.second) and not leaks.is_pair(pair.first, pair.second)


def sense_weights(dictionaries: Dictionaries) -> dict[tuple[str, str], float]:
    """How likely each member of each synset is to mean that synset, roughly.

    This copy of WordNet does not order a word's senses. But a synset lists its usual word first.
    """
    scores = {}
    totals: Counter[str] = Counter()
    for synset in dictionaries.synsets.values():
        for place, member in enumerate(synset.members):
            score = 1.0 if place == 0 else 0.4
            if not member.islower():
                score /= 2  # the name Bath is rarer than a bath
            scores[member, synset.id] = score
            totals[member.lower()] += score
    return {key: (score / totals[key[0].lower()]) ** 0.5 for key, score in scores.items()}


def _wordnet_definitions(
    synsets: list[Synset], weight_of: dict[tuple[str, str], float]
) -> Iterator[Pair]:
    for synset in synsets:
        for member in synset.members:
            yield Pair(member, synset.definition, weight_of[member, synset.id])


def _wordnet_synonyms(
    synsets: list[Synset], weight_of: dict[tuple[str, str], float]
) -> Iterator[Pair]:
    for synset in synsets:
        for first, second in itertools.combinations(synset.members[:6], 2):
            yield Pair(first, second, weight_of[first, synset.id] * weight_of[second, synset.id])


def _hypernyms(
    synsets: list[Synset], dictionaries: Dictionaries, weight_of: dict[tuple[str, str], float]
) -> Iterator[Pair]:
    for synset in synsets:
        for key in synset.hypernyms:
            if key in dictionaries.synsets:
                broader = dictionaries.synsets[key].members[0]
                for member in synset.members[:3]:
                    yield Pair(member, broader, weight_of[member, synset.id])


def _wiktionary_definitions(dictionaries: Dictionaries, leaks: Leaks) -> Iterator[Pair]:
    """Wiktionary lists a term's commonest senses first."""
    sense_counts = Counter(sense.term.lower() for sense in dictionaries.senses)
    seen: Counter[tuple[str, str]] = Counter()
    for sense in dictionaries.senses:
        seen[sense.term, sense.part_of_speech] += 1
        if not leaks.is_within_definition(sense.term, sense.definition):
            place = seen[sense.term, sense.part_of_speech]
            weight = sense_counts[sense.term.lower()] ** -0.25 * place**-0.5
            yield Pair(sense.term, sense.definition, weight)


def _translated_alike(dictionaries: Dictionaries) -> Iterator[Pair]:
    """One shared translation may be a homonym, so a pair needs two."""
    shared: Counter[tuple[str, str]] = Counter()
    for terms in dictionaries.translated_alike:
        shared.update(itertools.combinations(sorted(set(terms)), 2))
    for (first, second), count in shared.items():
        if count >= 2:
            yield Pair(first, second, min(count / 4, 1))


def _within_groups(groups: list[list[str]], leaks: Leaks) -> Iterator[Pair]:
    chance = random.Random(0)
    for group in groups:
        names = leaks.without_paired(group)
        chance.shuffle(names)
        for place, name in enumerate(names):
            for partner in names[place + 1 : place + 1 + PARTNERS]:
                yield Pair(name, partner)


def _sentences(dictionaries: Dictionaries) -> Iterator[Pair]:
    yield from itertools.starmap(Pair, dictionaries.paraphrases)
    for premise, hypothesis, label in dictionaries.inferences:
        if label == "entailment":
            yield Pair(premise, hypothesis)
