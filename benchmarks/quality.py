"""ECO's phrase vectors against averages of gensim's, trained on the same text, 300 wide."""

from __future__ import annotations

import copy
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from baselines import averages
from cache import BASELINES, CORPUS_LINES, Cache, Trained, argument_parser
from pretrained import MiniLM, SpacyVectors
from reporting import print_table, with_interval

from gensim_eco.evaluation import PhraseBenchmarks, Score
from gensim_eco.evaluation.scoring import RESAMPLES
from gensim_eco.evaluation.suite import PHRASE_SCORE, PHRASE_SCORE_TASKS

SPLITS = ("all", "held-out")
PRETRAINED = {"en_core_web_lg": SpacyVectors, "all-MiniLM-L6-v2": MiniLM}


@dataclass(frozen=True)
class Entry:
    """A model's cost, and the scores of each encoder made from it: by name, split and task."""

    scores: dict[str, dict[str, dict[str, Score]]]
    nbytes: int
    seconds: float | None = None
    cpu_seconds: float | None = None


class Comparison:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.splits = {name: PhraseBenchmarks(cache.data / "benchmarks", name) for name in SPLITS}

    def eco(self, name: str, size: str, **settings: Any) -> Entry:
        from gensim_eco import EcoWord2Vec

        trained = self.cache.trained(EcoWord2Vec, size, vector_size=300, **settings)
        encoders = {name: trained.wv}
        if not settings:
            encoders[f"{name}, order-blind `mean`"] = blind = copy.copy(trained.wv)
            blind.composition = "mean"
        return self._entry(encoders, len(trained.wv.to_bytes()), trained)

    def gensim(self, name: str, size: str) -> Entry:
        trained = self.cache.baseline(name, size)
        return self.kept(f"{name},{size}", partial(self._averaged, name, trained), trained.seconds)

    def _averaged(self, name: str, trained: Trained) -> Entry:
        encoders = {f"{name}, {way}": encoder for way, encoder in averages(trained.wv).items()}
        tables = (getattr(trained.wv, table, None) for table in ("vectors", "vectors_ngrams"))
        return self._entry(encoders, sum(t.nbytes for t in tables if t is not None), trained)

    def pretrained(self, name: str) -> Entry:
        encoder = PRETRAINED[name]()
        return self._entry({name: encoder}, encoder.nbytes)

    def kept(self, name: str, make: Callable[[], Entry], seconds: float | None = None) -> Entry:
        """An entry that is slow to score, made once for each training (told by its `seconds`)."""
        path = self.cache.folder / "scores" / f"{name}.pickle"
        if not path.exists() or pickle.loads(path.read_bytes())["seconds"] != seconds:
            made = pickle.dumps(vars(make()))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(made)
        return Entry(**pickle.loads(path.read_bytes()))

    def _entry(self, encoders: dict[str, Any], nbytes: int, took: Trained | None = None) -> Entry:
        scores = {
            name: {split: tasks.score(encoder, RESAMPLES) for split, tasks in self.splits.items()}
            for name, encoder in encoders.items()
        }
        return Entry(scores, nbytes, *((took.seconds, took.cpu_seconds) if took else ()))


def scores_of(entries: dict[str, Entry], split: str) -> dict[str, dict[str, Score]]:
    return {name: own[split] for entry in entries.values() for name, own in entry.scores.items()}


def print_scores(entries: dict[str, Entry], split: str, size: str) -> None:
    tasks = [*PHRASE_SCORE_TASKS, "Turney-5"]
    rows = scores_of(entries, split)
    ours = rows["ECO"][PHRASE_SCORE]
    print_table(
        f"Corpus {size}, {split} rows",
        ["encoder", *tasks, PHRASE_SCORE, "ECO's lead (95% interval)"],
        (
            [
                name,
                *(scores[task].value for task in [*tasks, PHRASE_SCORE]),
                "" if name == "ECO" else with_interval(ours - scores[PHRASE_SCORE], "+"),
            ]
            for name, scores in rows.items()
        ),
    )


def margins(entries: dict[str, Entry], split: str) -> Iterator[str]:
    ours = entries["ECO"].scores["ECO"][split]
    gensim = scores_of({name: entries[name] for name in BASELINES}, split)
    best = max(gensim, key=lambda name: gensim[name][PHRASE_SCORE].value)
    yield with_interval(ours[PHRASE_SCORE])
    yield f"{with_interval(ours[PHRASE_SCORE] - gensim[best][PHRASE_SCORE], '+')} over {best}"
    skip_gram = scores_of({"": entries["skip-gram"]}, split).values()
    gaps = {
        task: ours[task].value - max(scores[task].value for scores in skip_gram)
        for task in PHRASE_SCORE_TASKS
    }
    yield "{1:+.1f} on {0}".format(*min(gaps.items(), key=lambda item: item[1]))
    yield f"{ours['Turney-10'].value / ours['Turney-5'].value:.2f}"


def print_margins(entries: dict[str, Entry], size: str) -> None:
    names = [
        PHRASE_SCORE,
        "lead over gensim's best",
        "least lead over skip-gram's best on a task",
        "Turney-10 / Turney-5 (0.5: no skill at order)",
    ]
    columns = (margins(entries, split) for split in SPLITS)
    header = ["", *(f"{split} rows" for split in SPLITS)]
    print_table(f"ECO on corpus {size}", header, zip(names, *columns, strict=True))


def print_costs(entries: dict[str, Entry], size: str) -> None:
    print_table(
        f"Costs on corpus {size}",
        ["model", "tables, MB", "training, s", "training, CPU s"],
        (
            [name]
            + [
                "n/a" if cost is None else f"{cost:,.0f}"
                for cost in (entry.nbytes / 1e6, entry.seconds, entry.cpu_seconds)
            ]
            for name, entry in entries.items()
        ),
    )


def main() -> None:
    parser = argument_parser(__doc__)
    sizes = list(CORPUS_LINES)
    parser.add_argument("--size", nargs="+", choices=sizes, default=sizes, help="default: all")
    arguments = parser.parse_args()
    comparison = Comparison(Cache(arguments.data, arguments.cache))
    for size in arguments.size:
        entries = {
            "ECO": comparison.eco("ECO", size),
            "ECO, paper preset": comparison.eco("ECO, paper preset", size, preset="paper"),
        }
        for name in BASELINES:
            entries[name] = comparison.gensim(name, size)
        for name in PRETRAINED if size == "full" else ():
            entries[name] = comparison.kept(name, partial(comparison.pretrained, name))
        for split in SPLITS:
            print_scores(entries, split, size)
        print_margins(entries, size)
        print_costs(entries, size)


if __name__ == "__main__":
    main()
