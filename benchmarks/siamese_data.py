"""The Siamese benchmark's training sets and test sets, with no pair in both."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from gensim_eco.evaluation import benchmark_pairs
from gensim_eco.files.folders import list_files
from spacy_eco import read_pairs
from spacy_eco.siamese.base import Base
from spacy_eco.siamese.dataset import Paraphrases, TokenPair, tokenized, with_negatives, without

SEMEVAL_TRAIN = "semeval2013-5a.train.tsv"
SEMEVAL_DEV_EVERY = 5
FILES = {
    "word-phrase": ["word-phrase.train.tsv"],
    "phrases": ["phrase-phrase.txt"],
    "bigrams": ["bigrams.jn.txt", "bigrams.nn.txt", "bigrams.vn.txt"],
    "words": ["word-word.txt"],
}


class Splits:
    """Pairs in the base's own tokens, so that no spelling hides a benchmark pair."""

    def __init__(self, data: Path, wv: Any) -> None:
        base = Base.of(wv)

        def read(*paths: Path) -> list[TokenPair]:
            return [pair for path in paths for pair in tokenized(base, read_pairs(path))]

        pairs, benchmarks = data / "pairs", data / "benchmarks"
        self.dev, self.test = (read(pairs / f"word-phrase.{part}.tsv") for part in ("dev", "test"))
        semeval = read(benchmarks / SEMEVAL_TRAIN)
        self.semeval_dev = semeval[::SEMEVAL_DEV_EVERY]
        self.semeval_test = read(benchmarks / "semeval2013-5a.test.tsv")

        scored = self.dev + self.test + self.semeval_dev
        for path in list_files(benchmarks):
            if path.name != SEMEVAL_TRAIN:
                scored += tokenized(base, (p for p in benchmark_pairs(path) if p[0] <= p[1]))
        sources = {name: read(*(pairs / file for file in files)) for name, files in FILES.items()}
        self.sources = {name: without(rows, scored + semeval) for name, rows in sources.items()}
        self.sources["SemEval"] = without(semeval, scored)
        self.seen = {side for rows in self.sources.values() for pair in rows for side in pair[:2]}
        self._known = Paraphrases(sources["word-phrase"] + self.dev + self.test + semeval)
        self._known.add(pair for name in FILES for pair in sources[name])

    def training(self, sources: tuple[str, ...], share: float, seed: int) -> list[TokenPair]:
        rows = [pair for name in sources for pair in self.sources[name]]
        chosen = np.random.default_rng(seed).permutation(len(rows))[: round(share * len(rows))]
        return [rows[at] for at in chosen.tolist()]

    def balanced(self, pairs: list[TokenPair], seed: int) -> list[TokenPair]:
        """With as many random negatives, which are the same for every model of one seed."""
        return with_negatives(pairs, self._known, np.random.default_rng(seed))
