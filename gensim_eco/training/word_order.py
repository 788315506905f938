"""The `Grammar` of an untaught model, from its words' counts and its function words.

Articles and marks take hardly any place in a phrase's order part, so "a killer shark !" has the
order of "killer shark". A marker gives a role to the words after it, so "from London to Paris" is
nearer "to Paris from London" than "from Paris to London". No word has a weight as a head: adding
the head's order part once more lowered the phrase score at every weight that was tried.
"""

import zlib

import numpy as np

from .._kernels.weighing import rarities
from ..grammar import (
    CLOSES,
    CLOSES_PREVIOUS,
    COLUMNS,
    HEAD,
    SLOTS,
    STEP,
    UNSEEN_MARK,
    Grammar,
)
from ..vectors import EcoKeyedVectors
from .function_words import FunctionWords

# All were chosen on the dev data of the phrase score and the job score.
WORD_STEP = 0.8  # places that any word but an article takes
ARTICLE_TRACE = 0.01  # an article's or a mark's step and weight, so no two orders are the same
SLOT_POWER = 1.5  # of a content word's rarity, which gives its weight in the slots
ROLE_GAIN = 0.5  # how much a role changes each topic column
FULL_ROLE_SHARE = 0.005  # a marker with more of the text than this says less, and changes less
CLOSING_SHARE = 1e-4  # a word with this much of the text ends a role half of the time
REACH = 1e6  # so the order part never shrinks

_SURE = 5.0  # in log odds
_UNSEEN_SHARE = 1e-7
_HYPHEN = "-"


def untaught_grammar(wv: EcoKeyedVectors, function_words: FunctionWords) -> Grammar:
    """The grammar for these trained vectors."""
    keys = [wv.index_to_key[row] for row in function_words.markers]
    # A manifest lists the markers, and it holds only text.
    markers = [str(key) for key in keys if isinstance(key, str)]
    return Grammar(
        words=list(wv.index_to_key),
        table=_table(wv, function_words).astype(np.float16),
        markers=markers,
        role_gains=role_gains(wv, markers, wv.layout.topic_size),
        reach=REACH,
    )


def role_gains(wv: EcoKeyedVectors, markers: list[str], columns: int) -> np.ndarray:
    """For each marker, a pattern of longer and shorter columns that is drawn from its letters."""
    shares = _shares(wv)
    gains = np.zeros((len(markers), columns), np.float32)
    for role, marker in enumerate(markers):
        random = np.random.default_rng(zlib.crc32(marker.encode("utf-8", "surrogatepass")))
        signs = random.choice([-1.0, 1.0], columns)
        share = shares[wv.key_to_index[marker]] if marker in wv.key_to_index else 0
        gain = ROLE_GAIN * FULL_ROLE_SHARE / max(share, FULL_ROLE_SHARE)
        # These factors have a mean square of 1, so a role turns a word and does not lengthen it.
        factors = np.sqrt(1 - gain**2) + gain * signs
        gains[role] = factors - 1
    return gains


def _shares(wv: EcoKeyedVectors) -> np.ndarray:
    counts = wv.counts()
    return counts / max(counts.sum(), 1)


def _table(wv: EcoKeyedVectors, function_words: FunctionWords) -> np.ndarray:
    # The two added places are those of an unseen word and an unseen mark.
    rarity = np.append(rarities(wv.counts()), [1, 1])
    shares = np.append(_shares(wv), [0, 0]) + _UNSEEN_SHARE
    marks = np.append(function_words.marks, UNSEEN_MARK)
    small_words = np.append(function_words.commonest, function_words.markers)

    # A role runs on through rare words, such as a name's, and soon ends on a common one.
    table = np.empty((len(rarity), COLUMNS), np.float32)
    table[:, CLOSES] = _SURE + np.log(shares / CLOSING_SHARE)
    table[:, CLOSES_PREVIOUS] = -_SURE
    table[:, HEAD] = 0
    table[:, SLOTS] = rarity**SLOT_POWER
    table[:, STEP] = WORD_STEP

    # A function word or a mark ends the noun phrase before it, and never ends one itself.
    for rows in (small_words, marks):
        table[rows, CLOSES] = -2 * _SURE
        table[rows, CLOSES_PREVIOUS] = _SURE
    if _HYPHEN in wv.key_to_index:
        table[wv.key_to_index[_HYPHEN], CLOSES_PREVIOUS] = -_SURE
    table[small_words, SLOTS] = rarity[small_words]

    for rows in (function_words.articles, marks):
        table[rows, SLOTS] = ARTICLE_TRACE
        table[rows, STEP] = ARTICLE_TRACE
    return table
