"""Telling whether an entry only echoes a query's words, by their spelling, in any language."""

import math
import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import groupby

import numpy as np

from ..encoder import Adapter
from ..text_rules import UNSPACED

_STEM = 4  # letters
_STEM_SHARE = 0.75  # of the shorter word: theory and theories, but not Austria and Australia
_FUNCTION_SHARE = 0.003  # of all the words of a text
_HAN = re.compile("[\u3400-\u9fff]")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Echoes:
    """Holds every text that shares a word or a stem with one of the `seeds`.

    Function words and words of under three letters count only in a seed that has no others.
    """

    def __init__(self, seeds: Iterable[str], function_words: Container[str]) -> None:
        self._words: set[str] = set()
        self._runs: set[str] = set()  # of scripts without spaces
        for seed in seeds:
            words = _words(seed)
            runs = {word for word in words if UNSPACED.match(word)}
            full = {word for word in words if len(word) > 2 and word not in function_words}
            self._words |= (full | runs or set(words)) - runs
            self._runs |= runs

    def __contains__(self, text: str) -> bool:
        return any(
            any(_share_a_piece(word, run) for run in self._runs)
            if UNSPACED.match(word)
            else any(_share_a_stem(word, own) for own in self._words)
            for word in _words(text)
        )


def function_words(encoder: Adapter) -> set[str]:
    """The encoder's words that are short and very frequent, if it has counts."""
    keys = encoder.offers.index_to_key or ()
    counts = np.asarray((encoder.offers.expandos or {}).get("count", ()))[: len(keys)]
    frequent = np.flatnonzero(counts > _FUNCTION_SHARE * counts.sum()).tolist()
    return {word for row in frequent for word in _words(str(keys[row])) if len(word) <= _STEM}


def _words(text: str) -> list[str]:
    """Runs of letters and digits, without case or accents."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ı", "i")
    return ["".join(letters) for script, letters in groupby(text, _script) if script]


def _script(letter: str) -> str | None:
    if unicodedata.category(letter)[0] not in "LMN":
        return None
    return "han" if _HAN.match(letter) else "unspaced" if UNSPACED.match(letter) else "spaced"


def _share_a_stem(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if len(short) < _STEM or short.isdigit():
        is_stem = len(short) == _STEM - 1 and not short.isdigit() and len(long) <= len(short) + 2
        return short == long or (is_stem and long.startswith(short))
    stem = short[: max(_STEM, math.ceil(_STEM_SHARE * len(short)))]
    return short in long or long.startswith(stem)


def _share_a_piece(first: str, second: str) -> bool:
    """Nothing marks the words here, so any two Han characters or four letters in a row do."""
    short, long = sorted((first, second), key=len)
    size = 2 if _HAN.match(short) else _STEM
    if len(short) < size:
        return short == long or (size == 2 and short in long)
    return any(short[at : at + size] in long for at in range(len(short) - size + 1))
