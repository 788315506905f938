"""Section 5.3 of the ECO paper: ridge regression on the outer product of two phrase vectors."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from cache import Cache
from paper_models import ECO, SKIP_GRAM, paper_encoders, paper_parser
from reporting import print_table, with_interval

from gensim_eco.evaluation import ParaphraseScorer
from gensim_eco.evaluation.readers import read_dataset
from gensim_eco.evaluation.scoring import score_tasks
from gensim_eco.files.text import open_text

FEATURES_ALONE = "PPDB features alone"
# From Poliak et al. (2017), times 100. All of them include Pavlick et al.'s 209 features.
PAPER: dict[object, float] = {
    FEATURES_ALONE: 70.25,
    (SKIP_GRAM, 100, 2): 62.2,
    (ECO, 100, 2): 72.9,
    (SKIP_GRAM, 100, 5): 56.9,
    (ECO, 100, 5): 71.56,
}
_FEATURE = re.compile(r"(\S+)=(-?\d*\.?\d+(?:[eE][-+]?\d+)?)(?!\S)")
# PPDB 2.0's score was itself fitted to these human scores, so it would give the answers away.
_FITTED_TO_THE_ANSWERS = "PPDB2.0Score"


class NoVectors:
    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return np.zeros((len(phrases), 1))


def ppdb_features(path: Path, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
    """Each pair's features in a PPDB pack; none for a pair that it lacks."""
    found: dict[tuple[str, ...], dict[str, float]] = {pair: {} for pair in pairs}
    with open_text(path) as stream:
        for line in stream:
            fields = line.split(" ||| ")
            if len(fields) > 3 and found.get(pair := tuple(fields[1:3])) == {}:
                named = _FEATURE.findall(fields[3])
                found[pair] = {n: float(value) for n, value in named if n != _FITTED_TO_THE_ANSWERS}
    if not any(found.values()):
        raise SystemExit(f"{path} has features for none of the scored pairs. Give a PPDB pack.")
    return [found[pair] for pair in pairs]


def rows(cache: Cache, arguments: Any) -> Iterator[list[object]]:
    dataset = read_dataset(cache.data / "benchmarks" / "ppdb-human-scores.tsv")
    pairs = [(row[0], row[1]) for row in dataset.rows]
    gold = [float(row[2]) for row in dataset.rows]
    features = ppdb_features(arguments.ppdb, pairs) if arguments.ppdb else None

    def ridge(encoder: Any) -> str:
        return with_interval(ParaphraseScorer(encoder).cross_validate(pairs, gold, features))

    carried = f"on {sum(map(bool, features or [])):,} of {len(pairs):,} pairs"
    alone = ridge(NoVectors()) if features else "n/a"
    yield [FEATURES_ALONE, "", "", carried, "", alone, f"{PAPER[FEATURES_ALONE]:g}"]
    for d, c in itertools.product(arguments.vector_size, arguments.window):
        for name, encoder in paper_encoders(cache, d, c, slots=True).items():
            products = encoder.encode(["a"]).shape[1] ** 2
            (cosine,) = score_tasks(encoder, dataset.tasks(""), resamples=0)
            published = str(PAPER.get((name, d, c), ""))
            yield [name, d, c, f"{products:,}", cosine.value, ridge(encoder), published]


def main() -> None:
    parser = paper_parser(__doc__, (100,))
    parser.add_argument("--ppdb", type=Path, help="a PPDB pack to take the pairs' features from")
    arguments = parser.parse_args()
    print_table(
        "Section 5.3: Spearman × 100 with human scores, 5-fold (95% interval)",
        ["model", "d", "c", "features", "cosine alone", "ridge", "paper, with 209 more features"],
        rows(Cache(arguments.data, arguments.cache), arguments),
    )


if __name__ == "__main__":
    main()
