"""The phrases that the teachers are asked about, besides the model's words and terms."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable
from pathlib import Path

from gensim_eco import EcoKeyedVectors
from gensim_eco.teaching.questions import choose_phrases
from gensim_eco.training.corpus import open_corpus

from ..data import tokenized
from .dictionaries import Dictionaries

FROM_THE_CORPUS = 130_000
LONGEST = 20  # tokens


def choose_questions(dictionaries: Dictionaries, wv: EcoKeyedVectors, corpus: Path) -> list[str]:
    """Pieces of running text, names and sentences, shuffled. All their words are in `wv`."""
    chance = random.Random(0)

    def sample(texts: Iterable[str], count: int) -> list[str]:
        different = dict.fromkeys(map(tokenized, texts))
        usable = [text for text in different if _is_usable(text.split(), wv)]
        return chance.sample(usable, min(count, len(usable)))

    chain = itertools.chain.from_iterable
    captions = (text for row in dictionaries.inferences for text in row[:2])
    questions = [
        *sample(_pieces_of_text(wv, corpus), FROM_THE_CORPUS),
        *sample(dictionaries.titles, 25_000),
        *sample(chain(dictionaries.occupations), 25_000),
        *sample(chain(dictionaries.tools), 12_000),
        *sample(chain(dictionaries.diseases), 12_000),
        *sample(chain(dictionaries.organisations), 5_000),
        *sample(dictionaries.products, 10_000),
        *sample(dictionaries.questions, 20_000),
        *sample(dictionaries.sentences("other-text/dialogue"), 10_000),
        *sample(chain(dictionaries.paraphrases), 12_000),
        *sample(captions, 9_000),
    ]
    questions = list(dict.fromkeys(questions))
    chance.shuffle(questions)
    return questions


def _is_usable(tokens: list[str], wv: EcoKeyedVectors) -> bool:
    return 2 <= len(tokens) <= LONGEST and all(token in wv.key_to_index for token in tokens)


def _pieces_of_text(wv: EcoKeyedVectors, corpus: Path) -> list[str]:
    ids = open_corpus(None, corpus, passes=1, encoding=None, spool=False).ids(wv.key_to_index)
    rows = choose_phrases(wv, ids, FROM_THE_CORPUS, seed=0).tolist()
    return [" ".join(wv.index_to_key[word] for word in row if word >= 0) for row in rows]
