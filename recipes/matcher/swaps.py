"""Which words can stand for each other in a name, and which tell names apart.

"renal" and "kidney" alternate within the names of one thing. "high" and "low" are all that differs
between the names of two. A word that is left out is swapped for the empty word.
"""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict

import numpy as np

from gensim_eco._kernels.pairing import swap_keys
from gensim_eco.matching.hashing import hashes_of
from gensim_eco.matching.lexicon import Lexicon
from gensim_eco.matching.words import form_of, split

from .material import Thing

Name = tuple[str, ...]
WordPair = tuple[str, str]

CLOSED_SET = 8  # more words than this in one place of a name are an open class, and tell nothing
CONTRAST = 0.5  # what one such pair of names weighs against one of synonyms
LEAST_EVIDENCE = 0.4
LEAST_FOR_OMISSION = 3


def find_swaps(things: list[Thing], lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Sorted keys, and values from -127 for a contrast to 127 for a synonym."""
    things_of = defaultdict(set)
    for number, names in enumerate(things):
        for name in names:
            words = form_of(split(name)).split()
            things_of[tuple(map(lexicon.singular, words))].add(number)
    same = _synonyms(things_of)
    different = _contrasts(things_of)

    values = {}
    for pair in sorted(same.keys() | different.keys()):
        evidence = same[pair] + CONTRAST * different[pair]
        enough = LEAST_EVIDENCE if pair[0] else LEAST_FOR_OMISSION
        if evidence >= enough and not any(word[:1].isdigit() for word in pair):
            values[pair] = (same[pair] - CONTRAST * different[pair]) / (evidence + 1)

    firsts, seconds = zip(*values, strict=True)
    keys, places = np.unique(swap_keys(_hashes(firsts), _hashes(seconds)), return_index=True)
    return keys, np.rint(127 * np.array(list(values.values())))[places].astype(np.int8)


def _synonyms(things_of: dict[Name, set[int]]) -> Counter[WordPair]:
    """The words in which two names of one thing differ. A name of many things counts for less."""
    names_of = defaultdict(list)
    for name, things in things_of.items():
        for thing in things:
            names_of[thing].append(name)
    found: Counter[WordPair] = Counter()
    for names in names_of.values():
        for first, second in itertools.combinations(names, 2):
            only_first = set(first) - set(second)
            only_second = set(second) - set(first)
            if max(len(only_first), len(only_second)) == 1:
                words = sorted(["".join(only_first), "".join(only_second)])
                found[tuple(words)] += (len(things_of[first]) * len(things_of[second])) ** -0.5
    return found


def _contrasts(things_of: dict[Name, set[int]]) -> Counter[WordPair]:
    """The words in which the names of two things differ."""
    found: Counter[WordPair] = Counter()
    fillers_of_gap = defaultdict(list)
    for name, things in things_of.items():
        if len(name) < 2:
            continue
        for place, word in enumerate(name):
            before = name[:place]
            after = name[place + 1 :]
            fillers_of_gap[before, after].append((word, things))
            if things.isdisjoint(things_of.get(before + after, things)):
                found["", word] += 1

    for fillers in fillers_of_gap.values():
        if len(fillers) > CLOSED_SET:
            continue
        for (first, first_things), (second, second_things) in itertools.combinations(fillers, 2):
            if first_things.isdisjoint(second_things):
                found[min(first, second), max(first, second)] += 1
    return found


def _hashes(words: tuple[str, ...]) -> np.ndarray:
    """The empty word has 0."""
    return np.where([bool(word) for word in words], hashes_of(list(words)), np.uint64(0))
