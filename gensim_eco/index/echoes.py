"""Telling whether an entry only echoes a query's words, by their spelling, in any language.

An `Echoes` holds a query's echoes. `misleading_kinds` says where to skip them if nobody chose.
"""

import math
import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import groupby

import numpy as np

from ..encoder import Adapter
from ..folding import fold
from ..text_rules import UNSPACED, TextOrTokens
from .results import Kind

_STEM = 4  # letters
_STEM_SHARE = 0.75  # of the shorter word: theory and theories, but not Austria and Australia
_FUNCTION_SHARE = 0.003  # of all the words of a text
_HAN = re.compile("[\u3400-\u9fff]")


class Echoes:
    """Holds every text that shares a word or a stem with one of the `seeds`.

    Function words and words of under three letters count only in a seed that has no others.
    """

    def __init__(self, seeds: Iterable[str], function_words: Container[str]) -> None:
        self._words: set[str] = set()
        self._runs: set[str] = set()  # of scripts without spaces
        for seed in seeds:
            pieces = set(_pieces(seed))
            runs = {piece for piece in pieces if UNSPACED.match(piece)}
            words = pieces - runs
            full_words = {word for word in words if len(word) > 2 and word not in function_words}
            self._runs |= runs
            self._words |= full_words if full_words or runs else words

    def __contains__(self, text: str) -> bool:
        return any(self._is_echo(piece) for piece in _pieces(text))

    def _is_echo(self, piece: str) -> bool:
        if UNSPACED.match(piece):
            return any(_share_letters(piece, run) for run in self._runs)
        return any(_share_a_stem(piece, word) for word in self._words)


def misleading_kinds(
    encoder: Adapter, query: TextOrTokens, function_words: Container[str]
) -> tuple[Kind, ...]:
    """The kinds of entry whose echoes of this query would only hide its real answers.

    A term such as "heart attack" is listed because it means more than its words, so sharing one of
    them ("heart", "attack dog") is no sign of meaning the same. A single word has dozens of terms
    that hold it. But any other phrase is the sum of its words, and its best answers do share them.
    """
    size = _count_full_words(encoder.spelled(query), function_words)
    for term in encoder.find_terms(query):
        # Counting lets the query be an inflected form, or have an article.
        if _count_full_words(term, function_words) >= size:
            return ("word", "term")
    if size <= 1:
        return ("term",)
    return ()


def _count_full_words(text: str, function_words: Container[str]) -> int:
    return len([piece for piece in _pieces(text) if piece not in function_words])


def function_words(encoder: Adapter) -> set[str]:
    """The encoder's words that are short and very frequent, if it has counts."""
    keys = encoder.offers.index_to_key
    counts = encoder.word_counts()
    if keys is None or counts is None:
        return set()
    counts = np.asarray(counts)[: len(keys)]
    frequent_rows = np.flatnonzero(counts > _FUNCTION_SHARE * counts.sum()).tolist()
    frequent = (word for row in frequent_rows for word in _pieces(str(keys[row])))
    return {word for word in frequent if len(word) <= _STEM}


def _pieces(text: str) -> list[str]:
    """The text's folded words. In a script without spaces, each is a whole run of letters."""
    return ["".join(letters) for script, letters in groupby(fold(text), _script) if script]


def _script(letter: str) -> str | None:
    """The kind of writing that a letter or a digit belongs to. None for any other character."""
    if unicodedata.category(letter)[0] not in "LMN":
        return None
    if _HAN.match(letter):
        return "han"
    if UNSPACED.match(letter):
        return "unspaced"
    return "spaced"


def _share_a_stem(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if short == long:
        return True
    if short.isdigit() or len(short) < _STEM - 1:
        return False
    if len(short) < _STEM:  # "war" and "wars", but not "warden"
        return long.startswith(short) and len(long) <= len(short) + 2
    stem = short[: max(_STEM, math.ceil(_STEM_SHARE * len(short)))]
    return short in long or long.startswith(stem)


def _share_letters(first: str, second: str) -> bool:
    """Whether two runs share two Han characters, or four letters, in a row."""
    short, long = sorted((first, second), key=len)
    is_han = bool(_HAN.match(short))
    size = 2 if is_han else _STEM
    if len(short) < size:
        # One Han character is a word.
        return short in long if is_han else short == long
    return any(short[start : start + size] in long for start in range(len(short) - size + 1))
