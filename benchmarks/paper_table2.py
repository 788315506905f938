"""Table 2 of the ECO paper: word similarity, an ECO word being concat(v[-1], v[+1])."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cache import Cache
from paper_models import ECO, SKIP_GRAM, paper_encoders, paper_parser
from reporting import print_table

from gensim_eco.evaluation.readers import read_dataset
from gensim_eco.evaluation.scoring import score_tasks

SETS = {
    "WS-353-SIM": "EN-WS-353-SIM.txt",
    "WS-353-REL": "EN-WS-353-REL.txt",
    "MC-30": "EN-MC-30.txt",
    "Rare-Word": "EN-RW-STANFORD.txt",
    "MEN": "EN-MEN-TR-3k.txt",
    "YP-130": "EN-YP-130.txt",
    "SimLex-999": "EN-SIMLEX-999.txt",
}
# From Poliak et al. (2017), times 100, in the order of SETS. They give none for d = 500.
PAPER = {
    (SKIP_GRAM, 100, 2): (68.5, 45.8, 65.9, 28.9, 58.8, 20.6, 30.5),
    (SKIP_GRAM, 100, 5): (69.6, 47.8, 70.9, 30.6, 61.1, 20.8, 30.0),
    (SKIP_GRAM, 700, 2): (71.1, 43.1, 63.0, 33.1, 59.1, 17.5, 36.3),
    (SKIP_GRAM, 700, 5): (69.2, 44.4, 66.4, 30.9, 61.8, 24.6, 35.8),
    (ECO, 100, 2): (61.1, 31.2, 59.3, 30.7, 47.2, 21.2, 22.8),
    (ECO, 100, 5): (50.7, 22.6, 58.2, 24.1, 33.9, 7.2, 17.0),
    (ECO, 700, 2): (72.5, 43.0, 71.9, 36.0, 54.2, 18.6, 35.3),
    (ECO, 700, 5): (69.6, 36.7, 71.0, 34.6, 54.5, 19.7, 32.0),
}


def rows(cache: Cache, sizes: Sequence[int], windows: Sequence[int]) -> Iterator[list[object]]:
    folder = cache.data / "benchmarks" / "wordsim"
    datasets: dict[str, Any] = {name: read_dataset(folder / file) for name, file in SETS.items()}
    tasks = [dataset.tasks(name)[0] for name, dataset in datasets.items()]
    rare = datasets["Rare-Word"]
    for d, c in itertools.product(sizes, windows):
        encoders = paper_encoders(cache, d, c)
        # Unknown words, whose cosine is 0, decide much of Rare-Word, so it is also shown without.
        known = encoders[SKIP_GRAM].coverage
        seen = replace(rare, rows=[row for row in rare.rows if known(row[:2]) == 1])
        for name, encoder in encoders.items():
            *ours, on_seen = score_tasks(encoder, [*tasks, *seen.tasks("")], resamples=0)
            theirs = PAPER.get((name, d, c), [None] * len(SETS))
            cells = [
                f"{score.value:.1f}" + (f" [{figure}]" if figure else "")
                for score, figure in zip(ours, theirs, strict=True)
            ]
            yield [name, d, c, *cells, on_seen.value]


def main() -> None:
    arguments = paper_parser(__doc__, (100, 500, 700)).parse_args()
    print_table(
        "Table 2: word similarity, Spearman × 100 [the paper's figure]",
        ["model", "d", "c", *SETS, "Rare-Word, known words"],
        rows(Cache(arguments.data, arguments.cache), arguments.vector_size, arguments.window),
    )


if __name__ == "__main__":
    main()
