"""Which words can stand for each other in a name, and which tell names apart.

"renal" and "kidney" alternate within the names of one thing. "high" and "low" are all that differs
between the names of two. A word that is left out is swapped for the empty word.
"""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict

import numpy as np

from gensim_eco._kernels.evidence import swap_keys
from gensim_eco._kernels.names import word_grams
from gensim_eco.matching.names import letters_of
from gensim_eco.matching.words import form_of, split

CLOSED_SET = 8  # more words than this in one place of a name are an open class, and tell nothing
CONTRAST = 0.5  # what one such pair of names weighs against one of synonyms
LEAST_EVIDENCE = 0.4
LEAST_FOR_OMISSION = 3


def swap_lexicon(things: list[list[str]], definitions: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Sorted keys, and values from -127 for a contrast to 127 for a synonym."""
    meanings = defaultdict(set)
    for thing, names in enumerate([*things, *([text] for text in definitions)]):
        for name in names:
            meanings[tuple(form_of(split(name)).split())].add(thing)
    same, different = _synonyms(meanings), _contrasts(meanings)
    values = {}
    for pair in sorted(same.keys() | different.keys()):
        evidence = same[pair] + CONTRAST * different[pair]
        enough = LEAST_EVIDENCE if pair[0] else LEAST_FOR_OMISSION
        if evidence >= enough and not any(word[:1].isdigit() for word in pair):
            values[pair] = (same[pair] - CONTRAST * different[pair]) / (evidence + 1)
    hashes = (_hashes([pair[side] for pair in values]) for side in (0, 1))
    keys, firsts = np.unique(swap_keys(*hashes), return_index=True)
    return keys, np.rint(127 * np.array(list(values.values())))[firsts].astype(np.int8)


def _synonyms(meanings: dict[tuple[str, ...], set[int]]) -> Counter[tuple[str, ...]]:
    names, found = defaultdict(list), Counter()
    for name, things in meanings.items():
        for thing in things:
            names[thing].append(name)
    for own in names.values():
        for a, b in itertools.combinations(own, 2):
            sides = set(a) - set(b), set(b) - set(a)
            if max(map(len, sides)) == 1:
                pair = tuple(sorted(side.pop() if side else "" for side in sides))
                found[pair] += (len(meanings[a]) * len(meanings[b])) ** -0.5
    return found


def _contrasts(meanings: dict[tuple[str, ...], set[int]]) -> Counter[tuple[str, ...]]:
    fillers, found = defaultdict(list), Counter()
    for name, things in meanings.items():
        for at in range(len(name) if len(name) > 1 else 0):
            fillers[name[:at], name[at + 1 :]].append((name[at], things))
            if things.isdisjoint(meanings.get(name[:at] + name[at + 1 :], things)):
                found["", name[at]] += 1
    for own in fillers.values():
        for (a, first), (b, second) in itertools.combinations(own * (len(own) <= CLOSED_SET), 2):
            if first.isdisjoint(second):
                found[min(a, b), max(a, b)] += 1
    return found


def _hashes(words: list[str]) -> np.ndarray:
    return word_grams(*letters_of(words), 1)[0] * np.array([bool(word) for word in words])
