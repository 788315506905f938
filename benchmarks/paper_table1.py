"""Table 1 of the ECO paper: which of two targets is nearer to a source phrase."""

from __future__ import annotations

import csv
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cache import Cache
from paper_models import ECO, SKIP_GRAM, paper_encoders, paper_parser
from reporting import print_table, with_interval

from gensim_eco.evaluation.readers import read_dataset
from gensim_eco.evaluation.scoring import RESAMPLES, score_tasks
from gensim_eco.files.text import open_text

KINDS = ("lexical", "phrasal", "all")
# As Poliak et al. (2017) print them, in the order of KINDS.
PAPER: dict[object, tuple[float, float, float]] = {
    "majority": (43.00, 36.50, 39.78),
    "PPDB 1.0": (23.24, 24.09, 24.37),
    "PPDB 2.0": (57.04, 46.72, 52.33),
    (SKIP_GRAM, 100, 2): (54.74, 46.48, 50.54),
    (ECO, 100, 2): (58.39, 56.34, 57.35),
    (SKIP_GRAM, 100, 5): (54.01, 47.89, 50.90),
    (ECO, 100, 5): (56.20, 48.59, 52.33),
    (SKIP_GRAM, 500, 2): (55.47, 50.70, 53.05),
    (ECO, 500, 2): (60.58, 52.82, 56.63),
    (SKIP_GRAM, 500, 5): (56.20, 51.41, 53.76),
    (ECO, 500, 5): (55.47, 56.34, 55.91),
    (SKIP_GRAM, 700, 2): (56.93, 47.18, 55.20),
    (ECO, 700, 2): (55.47, 54.93, 55.20),
    (SKIP_GRAM, 700, 5): (56.20, 47.89, 51.97),
    (ECO, 700, 5): (56.20, 52.82, 54.48),
}


def published(key: object) -> list[str]:
    return [f"{figure:.2f}" for figure in PAPER[key]] if key in PAPER else [""] * len(KINDS)


def reference_rows(path: Path) -> Iterator[list[str]]:
    """The commonest label, and PPDB's own scores, where the higher wins with no margin."""
    with open_text(path) as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    majority = Counter(row["label"] for row in rows).most_common(1)[0][0]
    choices = {"majority": [majority] * len(rows)}
    for version in (1, 2):
        scores = ([float(row[f"ppdb{version}_target{n}"]) for n in (1, 2)] for row in rows)
        choices[f"PPDB {version}.0"] = ["0" if a == b else "1" if a > b else "2" for a, b in scores]
    for name, chosen in choices.items():
        marked = [(row["kind"], row["label"] == c) for row, c in zip(rows, chosen, strict=True)]
        parts = ([right for own, right in marked if kind in (own, "all")] for kind in KINDS)
        figures = [f"{100 * sum(part) / len(part):.1f}" for part in parts]
        yield [name, "", "", *figures, *published(name)]


def model_rows(
    cache: Cache, sizes: Sequence[int], windows: Sequence[int]
) -> Iterator[list[object]]:
    tasks = read_dataset(cache.data / "benchmarks" / "eco-ranking.tsv").tasks("ranking")
    for d, c in itertools.product(sizes, windows):
        for name, encoder in paper_encoders(cache, d, c).items():
            lexical, phrasal, both = score_tasks(encoder, tasks, RESAMPLES)
            ours = [lexical.value, phrasal.value, with_interval(both)]
            yield [name, d, c, *ours, *published((name, d, c))]


def main() -> None:
    arguments = paper_parser(__doc__, (100, 500, 700)).parse_args()
    cache = Cache(arguments.data, arguments.cache)
    print_table(
        "Table 1: phrase ranking, accuracy (95% interval)",
        ["model", "d", "c", *KINDS, *(f"paper: {kind}" for kind in KINDS)],
        itertools.chain(
            reference_rows(cache.data / "benchmarks" / "eco-ranking.ppdb-scores.tsv"),
            model_rows(cache, arguments.vector_size, arguments.window),
        ),
    )


if __name__ == "__main__":
    main()
