"""The encoders that ECO is compared with, each given phrases split as its training text was."""

from __future__ import annotations

import re
from typing import Any

from gensim_eco.evaluation import AveragedVectors

_CORPUS_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?=n't\b)|n't\b|'s\b|\w+|\S")
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}


def unescape(phrase: str) -> str:
    """PPDB spells brackets as the Penn Treebank does, which no training text here did."""
    return " ".join(_BRACKETS.get(word, word) for word in phrase.split())


def split_like_corpus(phrase: str) -> list[str]:
    """Lower case, with punctuation, n't and 's as tokens of their own, and numbers kept whole."""
    return _CORPUS_TOKEN.findall(unescape(phrase.lower().replace("’", "'")))


def averages(wv: Any) -> dict[str, AveragedVectors]:
    """The ways of averaging gensim's vectors."""
    return {
        "mean": AveragedVectors(wv, split_like_corpus),
        "centred": AveragedVectors(wv, split_like_corpus, centre=True),
        "centred, SIF": AveragedVectors(wv, split_like_corpus, centre=True, sif=True),
    }
