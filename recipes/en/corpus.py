"""The running text of the model: Wikipedia, other prose, and the lines of the dictionaries."""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy as np
from gensim.utils import RULE_DISCARD, RULE_KEEP

from gensim_eco import EcoKeyedVectors, EcoWord2Vec

from ..data import read_lines, tokenized
from .dictionaries import PROSE, Dictionaries

WIDTH = 320
EPOCHS = 4


def write_corpus(dictionaries: Dictionaries, path: Path) -> None:
    """Write tokenized lines, shuffled. Names and definitions stand alone, so none is a pair."""
    lines = []
    for part in sorted((dictionaries.data / "corpus").glob("*.xz")):
        lines += read_lines(part)

    texts = itertools.chain(
        *map(dictionaries.sentences, PROSE),
        *(synset.members for synset in dictionaries.synsets.values()),
        (synset.definition for synset in dictionaries.synsets.values()),
        (sense.definition for sense in dictionaries.senses),
        *dictionaries.organisations,
        *dictionaries.occupations,
        *dictionaries.diseases,
        *dictionaries.tools,
        dictionaries.products,
        dictionaries.questions,
    )
    lines += dict.fromkeys(map(tokenized, texts))

    order = np.random.default_rng(0).permutation(len(lines))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{lines[place]}\n" for place in order)


def train_untaught(corpus: Path, words: dict[str, int]) -> EcoKeyedVectors:
    """ECO's own vectors of these words, as far as the corpus has them."""

    def keep_chosen(word: str, count: int, min_count: int) -> int:
        return RULE_KEEP if word in words else RULE_DISCARD

    model = EcoWord2Vec(
        corpus_file=corpus, vector_size=WIDTH, epochs=EPOCHS, min_count=1, trim_rule=keep_chosen
    )
    return model.wv
