"""Learning from a corpus which words are forms of one another, as "attacks" is of "attack".

Two words are taken for forms of one word if they differ only in their endings, if the corpus shows
both in the same expression, and if many other words change their endings in the same way. So
"heart attacks" joins "heart attack", but "power plant" stays apart from "power plan".
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

_SHORTEST_STEM = 3
_LONGEST_ENDING = 3
_FEWEST_WORDS_OF_A_RULE = 2
_LEAST_SHARE_OF_A_RULE = 0.04  # of the words that follow the commonest rule

Rule = tuple[str, str]  # two endings, such as "y" and "ies"


def find_bases(keys: list[Any], counts: np.ndarray, runs: Iterable[tuple[int, ...]]) -> np.ndarray:
    """For each word id, that of its base: the commonest of its forms.

    Args:
        keys, counts: the corpus's words, and how often each occurs.
        runs: the ids of words that stand together in it.
    """
    rule_of_pair = _alternating_pairs(keys, runs)
    words_of_rule = Counter(rule_of_pair.values())
    most = max(words_of_rule.values(), default=0)
    fewest = max(_FEWEST_WORDS_OF_A_RULE, _LEAST_SHARE_OF_A_RULE * most)

    commonest_first = np.argsort(-counts, kind="stable")
    ranks = np.argsort(commonest_first)
    bases = np.arange(len(keys), dtype=np.int32)
    for pair, rule in rule_of_pair.items():
        if words_of_rule[rule] >= fewest:
            commoner, rarer = sorted(pair, key=ranks.__getitem__)
            if ranks[commoner] < ranks[bases[rarer]]:
                bases[rarer] = commoner
    # A base may have a base itself. That one is commoner, and so is settled first.
    for word in commonest_first:
        bases[word] = bases[bases[word]]
    return bases


def _alternating_pairs(
    keys: list[Any], runs: Iterable[tuple[int, ...]]
) -> dict[tuple[int, int], Rule]:
    """The pairs of words with one stem that fill the same gap in a run, and their endings."""
    texts = [str(key) for key in keys]
    fillers = defaultdict(list)
    for run in runs:
        for gap, word in enumerate(run):
            if len(texts[word]) >= _SHORTEST_STEM and texts[word].isalpha():
                fillers[run[:gap], texts[word][:_SHORTEST_STEM], run[gap + 1 :]].append(word)

    rule_of_pair = {}
    for words in fillers.values():
        for first, second in itertools.combinations(sorted(words, key=texts.__getitem__), 2):
            stem = _shared_letters(texts[first], texts[second])
            endings = (texts[first][stem:], texts[second][stem:])
            if max(map(len, endings)) <= _LONGEST_ENDING:
                rule_of_pair[first, second] = endings
    return rule_of_pair


def _shared_letters(first: str, second: str) -> int:
    """How many letters both words start with."""
    count = 0
    while count < min(len(first), len(second)) and first[count] == second[count]:
        count += 1
    return count
