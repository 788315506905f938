"""Trains and scores the Siamese networks over three seeds, beside their untrained base.

Each run's scores are kept in the cache folder; delete a file there to have it run again.
"""

from __future__ import annotations

import argparse
import functools
import json
import sys
import time
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from cache import argument_parser
from siamese_data import FILES, Splits
from threadpoolctl import threadpool_limits

from gensim_eco import PhraseIndex, load_vectors
from gensim_eco.evaluation import PhraseBenchmarks
from gensim_eco.evaluation.suite import PHRASE_SCORE, PHRASE_SCORE_TASKS
from spacy_eco import SiameseEncoder
from spacy_eco.siamese.dataset import TokenPair
from spacy_eco.siamese.scoring import choose_threshold
from spacy_eco.siamese.training import RECIPES

SEEDS = (0, 1, 2)
WORD_PHRASE, PPDB = ("word-phrase",), tuple(FILES)
SHARES = (1 / 16, 1 / 4, 1)
PAPER_EPOCHS, RESIDUAL_EPOCHS = RECIPES["paper_lstm"].epochs, RECIPES["residual"].epochs
ACCURACIES = ("word-phrase", "word-phrase, unseen", "SemEval", "SemEval, unseen")
TASKS = (*PHRASE_SCORE_TASKS, PHRASE_SCORE)


@dataclass(frozen=True)
class Run:
    architecture: str
    sources: tuple[str, ...] = ()
    share: float = 1
    sizes: dict[str, int] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    def file(self, seed: int) -> str:
        settings = (f"{key}={value}" for key, value in (self.sizes | self.options).items())
        sources = "+".join(self.sources) or "untrained"
        return ",".join([self.architecture, sources, f"{self.share:g}", *settings, f"{seed}.json"])


def paper(architecture: str, sources: tuple[str, ...] = WORD_PHRASE, share: float = 1) -> Run:
    return Run(architecture, sources, share, options={"epochs": PAPER_EPOCHS})


def residual(sources: tuple[str, ...], **sizes: int) -> Run:
    return Run("residual", sources, sizes=sizes, options={"epochs": RESIDUAL_EPOCHS})


BASE = Run("residual")
RUNS = {
    "base, untrained": BASE,
    "trained average, PPDB": residual(PPDB, depth=0),
    "`residual`, PPDB": residual(PPDB),
    "`residual`, PPDB + SemEval": residual((*PPDB, "SemEval")),
    "`paper_lstm`, word-phrase": paper("paper_lstm"),
    "`paper_lstm`, word-phrase + SemEval": paper("paper_lstm", (*WORD_PHRASE, "SemEval")),
    "`paper_mlp`, word-phrase": paper("paper_mlp"),
}


class Remembering:
    """Encodes each phrase once, however many tasks and splits hold it."""

    def __init__(self, encoder: SiameseEncoder) -> None:
        self.encoder = encoder
        self.vectors: dict[str, np.ndarray] = {}

    def encode(self, phrases: list[str]) -> np.ndarray:
        new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in self.vectors]
        self.vectors.update(zip(new, self.encoder.encode(new), strict=True))
        return np.array([self.vectors[phrase] for phrase in phrases])


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.data, self.wv = args.data, load_vectors(args.base)
        self.folder = args.cache / f"siamese-{self.wv.fingerprint[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)

    @functools.cached_property
    def splits(self) -> Splits:
        return Splits(self.data, self.wv)

    @functools.cached_property
    def suites(self) -> dict[str, PhraseBenchmarks]:
        folder = self.data / "benchmarks"
        return {split: PhraseBenchmarks(folder, split) for split in ("all", "held-out")}

    def results(self, run: Run) -> list[dict[str, Any]]:
        paths = [self.folder / run.file(seed) for seed in SEEDS]
        for seed, path in zip(SEEDS, paths, strict=True):
            if not path.exists():
                print(f"Running {path.stem}", file=sys.stderr, flush=True)
                path.write_text(json.dumps(self.measure(run, seed), indent=1))
        return [json.loads(path.read_text()) for path in paths]

    def measure(self, run: Run, seed: int) -> dict[str, Any]:
        splits = self.splits
        encoder = SiameseEncoder(self.wv, run.architecture, seed=seed, **run.sizes)
        train = splits.training(run.sources, run.share, seed)
        dev, test = splits.balanced(splits.dev, seed), splits.balanced(splits.test, seed)
        start = time.process_time()
        if train:
            watched = dev + (splits.semeval_dev if "SemEval" in run.sources else [])
            encoder.fit(train, dev=watched, **run.options)
        result = {"pairs": len(train), "seconds": time.process_time() - start}
        result |= {"history": encoder.history} | self.accuracy("word-phrase", encoder, dev, test)
        if run.share == 1:
            result |= self.accuracy("SemEval", encoder, splits.semeval_dev, splits.semeval_test)
            remembering = Remembering(encoder)
            for split, suite in self.suites.items():
                result[split] = {k: score.value for k, score in suite.score(remembering).items()}
        if run == RUNS["`residual`, PPDB"] and seed == SEEDS[0]:
            result["neighbours"] = self.neighbours(encoder)
        return result

    def accuracy(
        self, name: str, encoder: SiameseEncoder, dev: list[TokenPair], test: list[TokenPair]
    ) -> dict[str, float]:
        dev_labels, labels = (np.array([pair[2] for pair in pairs]) for pairs in (dev, test))
        threshold = choose_threshold(encoder.distances(dev), dev_labels)
        right = (encoder.distances(test) < threshold) == labels
        unseen = np.array([pair[1] not in self.splits.seen for pair in test])
        return {
            name: 100 * right.mean(),
            f"{name}, unseen": 100 * right[unseen].mean(),
            f"{name} rows": len(test),
            f"{name}, unseen rows": int(unseen.sum()),
        }

    def neighbours(self, encoder: SiameseEncoder) -> dict[str, list[str]]:
        """The first queries of the paper's Tables 3, 4 and 6."""
        phrases = dict.fromkeys(" ".join(pair[1]) for pair in self.splits.sources["word-phrase"])
        index = PhraseIndex.build(encoder, list(phrases))
        queries = [
            (word, kind) for kind in ("words", "phrases") for word in ("viewpoints", "upbeat")
        ]
        queries += [("are crucial", "phrases"), ("2005 to 2006", "phrases")]
        return {
            f"{query} | {kind}": [hit[0] for hit in index.most_similar(query, 4, include=kind)]
            for query, kind in queries
        }


def spread(values: list[float]) -> str:
    deviation = f"{np.std(values, ddof=1):.1f}"
    return f"{np.mean(values):.1f}" + ("" if np.ptp(values) == 0 else f" ± {deviation}")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def report(benchmark: Benchmark) -> None:
    results = {name: benchmark.results(run) for name, run in RUNS.items()}
    base = benchmark.results(BASE)
    print("Test rows:", {key: [run[f"{key} rows"] for run in base] for key in ACCURACIES}, "\n")
    print_table(
        ["network, training pairs", "pairs", *ACCURACIES, "CPU seconds"],
        [
            [name, f"{runs[0]['pairs']:,}"]
            + [spread([run[key] for run in runs]) for key in ACCURACIES]
            + [f"{np.mean([run['seconds'] for run in runs]):.0f}"]
            for name, runs in results.items()
        ],
    )
    for split in ("all", "held-out"):
        print_table(
            [f"{split} rows", *TASKS],
            [
                [name, *(spread([run[split][task] for run in runs]) for task in TASKS)]
                for name, runs in results.items()
            ],
        )
    curve = [
        [benchmark.results(paper(name, share=share)) for name in ("paper_lstm", "paper_mlp")]
        for share in SHARES
    ]
    print_table(
        ["training pairs", "`paper_lstm`", "`paper_mlp`", "base"],
        [
            [f"{row[0][0]['pairs']:,}"]
            + [spread([run["word-phrase"] for run in runs]) for runs in (*row, base)]
            for row in curve
        ],
    )
    neighbours = results["`residual`, PPDB"][0]["neighbours"]
    print_table(
        ["query", "among", "nearest"], [[q, ", ".join(hits)] for q, hits in neighbours.items()]
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--base", type=Path, required=True, help="an exported ECO model")
    threadpool_limits(1)
    warnings.filterwarnings("ignore", ".* reads only the first")
    report(Benchmark(parser.parse_args()))


if __name__ == "__main__":
    main()
