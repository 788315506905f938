"""How many of ROR's acronyms find their organisation once taught, and what the phrase score pays.

Half of the organisations, and the phrase score's dev rows, are for choosing settings (--dev).
"""

from __future__ import annotations

import logging
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from cache import argument_parser
from reporting import print_table

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import PhraseBenchmarks
from gensim_eco.evaluation.suite import PHRASE_SCORE
from spacy_eco import SiameseEncoder
from spacy_eco.siamese import glossary

OTHER_NAMES = 20_000
FRAME = "a report by the {}"
Pairs = list[tuple[str, str]]

WAYS: dict[str, Callable[[EcoKeyedVectors, Pairs], SiameseEncoder]] = {
    "untrained": lambda wv, pairs: SiameseEncoder(wv),
    "`fit`": lambda wv, pairs: SiameseEncoder(wv).fit(pairs),
    "`fit`, 100 epochs in full": lambda wv, pairs: SiameseEncoder(wv, strength=1).fit(
        pairs, 100, early_stopping=False, drift_weight=0.1, learn_rate=0.01
    ),
    "`add_glossary`": lambda wv, pairs: SiameseEncoder(wv).add_glossary(pairs),
}


def sample(data: Path, dev: bool, size: int, seed: int) -> tuple[Pairs, list[str]]:
    """Acronyms as they come, ambiguous ones and common words too, and the names to search."""
    with lzma.open(data / "lexicons" / "ror-aliases.tsv.xz", "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][1:]
    rows = [row for row in rows if zlib.crc32(row[0].encode()) % 2 == dev]
    acronyms = sorted({(other, name) for _, name, other, kind, _ in rows if kind == "acronym"})
    names, rng = sorted({row[1] for row in rows}), np.random.default_rng(seed)
    pairs = [acronyms[at] for at in rng.permutation(len(acronyms))[:size]]
    others = [names[at] for at in rng.permutation(len(names))[:OTHER_NAMES]]
    return pairs, list(dict.fromkeys(others + [name for _, name in pairs]))


def found(encoder: SiameseEncoder, pairs: Pairs, names: list[str]) -> Iterator[float]:
    """The share of acronyms whose nearest name is one that they were taught, in three forms."""
    adapter, taught = Adapter(encoder), set(pairs)
    acronyms, candidates = sorted({pair[0] for pair in pairs}), adapter.unit_vectors(names)
    for form in (str, str.lower, FRAME.format):
        nearest = (adapter.unit_vectors(list(map(form, acronyms))) @ candidates.T).argmax(axis=1)
        yield 100 * np.mean(
            [(a, names[at]) in taught for a, at in zip(acronyms, nearest, strict=True)]
        )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="en", help="en, or an exported ECO model")
    parser.add_argument("--size", type=int, default=200, help="pairs in the glossary")
    parser.add_argument("--samples", type=int, default=3, help="glossaries to average over")
    parser.add_argument("--dev", action="store_true", help="compare limits for common words")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS, help="default: all")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    wv = load_vectors(args.model)
    suite = PhraseBenchmarks(args.data / "benchmarks", "dev" if args.dev else "all")
    samples = [sample(args.data, args.dev, args.size, seed) for seed in range(args.samples)]

    def row(name: str, way: str) -> list[object]:
        figures = []
        for pairs, names in samples:
            encoder = WAYS[way](wv, pairs)
            figures.append(
                [*found(encoder, pairs, names), suite.score(encoder)[PHRASE_SCORE].value]
            )
        return [name, *np.mean(figures, axis=0).tolist(), float(np.min(figures, axis=0)[0])]

    def limits() -> Iterator[list[object]]:
        yield row("untrained", "untrained")
        for limit in (0, 1000, 3000, 10_000, 30_000):
            glossary.COMMON_WORDS = limit
            yield row(f"{limit:,} common words", "`add_glossary`")

    print_table(
        f"{args.size} acronyms among {len(samples[0][1]):,} names, on {args.model}",
        ["", "found", "in lower case", "in a phrase", PHRASE_SCORE, "found, worst sample"],
        limits() if args.dev else (row(way, way) for way in args.ways),
    )


if __name__ == "__main__":
    main()
