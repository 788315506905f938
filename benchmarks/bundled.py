"""Every figure of the bundled model, with and without its terms, and how often a term is found."""

from __future__ import annotations

import itertools
from pathlib import Path

from cache import argument_parser
from reporting import print_table, with_interval

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.evaluation import JobBenchmarks, MeaningBenchmarks, PhraseBenchmarks
from gensim_eco.evaluation.scoring import RESAMPLES


def variants(name: str) -> dict[str, EcoKeyedVectors]:
    without_terms = load_vectors(name)
    without_terms.terms = None
    return {name: load_vectors(name), "without terms": without_terms}


def print_scores(models: dict[str, EcoKeyedVectors], data: Path) -> None:
    suites = {
        "jobs": JobBenchmarks(data / "jobs"),
        "phrases": PhraseBenchmarks(data / "benchmarks"),
        "phrases, held-out": PhraseBenchmarks(data / "benchmarks", "held-out"),
        "meanings": MeaningBenchmarks(data / "meanings"),
        "meanings, held-out": MeaningBenchmarks(data / "meanings", "held-out"),
    }
    for title, suite in suites.items():
        resamples = RESAMPLES if title == "meanings" else 0
        scores = {name: suite.score(wv, resamples) for name, wv in models.items()}
        shown = with_interval if resamples else lambda score: score.value
        rows = [[name, *map(shown, by_task.values())] for name, by_task in scores.items()]
        print_table(title, ["model", *next(iter(scores.values()))], rows)


def print_rows_for_phrases(wv: EcoKeyedVectors, data: Path) -> None:
    """A model may learn a phrase that a benchmark has too, so say how many it has a row for."""
    jobs = JobBenchmarks(data / "jobs")
    tasks = PhraseBenchmarks(data / "benchmarks").tasks + MeaningBenchmarks(data / "meanings").tasks
    phrases = {task.name: task.phrases for task in tasks}
    for job, look_ups in jobs.look_ups.items():
        phrases[job] = [query for task in look_ups for query, _ in task.queries]
    for job, rows in jobs.similarities.items():
        phrases[job] = list(itertools.chain.from_iterable((row["a"], row["b"]) for row in rows))

    terms = set(map(tuple, wv.terms.expressions()))
    rows = []
    for name, texts in phrases.items():
        split = {tuple(token for token in wv.tokenize(text) if token != "-") for text in texts}
        longer = {tokens for tokens in split if len(tokens) > 1}
        rows.append([name, f"{len(longer):,}", f"{len(longer & terms):,}"])
    title = f"{len(wv):,} words and {len(terms):,} terms"
    print_table(title, ["task", "phrases of several words", "that are terms"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="en", help="a model with terms")
    parser.add_argument("--others", nargs="*", default=[], help="models to compare, such as en-v2")
    arguments = parser.parse_args()
    others = {name: load_vectors(name) for name in arguments.others}
    print_scores(variants(arguments.model) | others, arguments.data)
    print_rows_for_phrases(load_vectors(arguments.model), arguments.data)


if __name__ == "__main__":
    main()
