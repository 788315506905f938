"""ECO against averages of gensim's vectors of the same text, 300 wide, and against its peers."""

from __future__ import annotations

import argparse
import copy
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from baselines import averages
from cache import BASELINES, CORPUS_LINES, Cache, Trained, argument_parser
from pretrained import (
    CharacterTfidf,
    MiniLM,
    Model2Vec,
    MPNet,
    SpacyVectors,
    WordLlama,
    character_tfidf,
)
from reporting import print_table, with_interval

from gensim_eco import EcoKeyedVectors, EcoWord2Vec
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import JobBenchmarks, MeaningBenchmarks, PhraseBenchmarks, Score
from gensim_eco.evaluation.jobs import JOB_SCORE, LOOK_UPS, SIMILARITIES
from gensim_eco.evaluation.scoring import RESAMPLES, score_tasks
from gensim_eco.evaluation.suite import PHRASE_SCORE, PHRASE_SCORE_TASKS
from gensim_eco.evaluation.tasks import FLIPS, IDIOMS
from gensim_eco.expressions.rows import untaught_terms
from gensim_eco.training.corpus import FileCorpus

SPLITS = ("all", "held-out")
JOBS = "jobs"
MEANINGS = "meanings"
FRAMES = ("the {} .", "a {} !", "an {} ?", '" {} "', "( {} )")
TFIDF = "character TF-IDF"
MPNET = "all-mpnet-base-v2"  # too slow for more than flips and idioms
PRETRAINED = {
    "WordLlama": WordLlama,
    "model2vec": Model2Vec,
    "en_core_web_lg": SpacyVectors,
    "all-MiniLM-L6-v2": MiniLM,
}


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
        self.jobs = JobBenchmarks(cache.data / JOBS)
        phrases = {name: PhraseBenchmarks(cache.data / "benchmarks", name) for name in SPLITS}
        self.meanings = MeaningBenchmarks(cache.data / MEANINGS)
        self._variants: dict[str, dict[str, EcoKeyedVectors]] = {}
        self.splits = phrases | {JOBS: self.jobs, MEANINGS: self.meanings}

    def eco(self, size: str) -> Entry:
        trained = self.cache.trained(EcoWord2Vec, size, vector_size=300)
        blind = composed(trained.wv, "mean")
        encoders = self.variants(size) | {"ECO, order-blind `mean`": blind}
        return self._entry(encoders, len(trained.wv.to_bytes()), trained)

    def variants(self, size: str) -> dict[str, EcoKeyedVectors]:
        """`EcoWord2Vec`'s vectors, the same as `train` gives them, and as 0.2 composed them."""
        if size not in self._variants:
            wv = self.cache.trained(EcoWord2Vec, size, vector_size=300).wv
            self._variants[size] = {
                "ECO": wv,
                "ECO, with terms": with_terms(wv, self.cache.corpus(size)),
                "ECO, `weighted`": composed(wv, "weighted"),
            }
        return self._variants[size]

    def paper(self, size: str) -> Entry:
        trained = self.cache.trained(EcoWord2Vec, size, vector_size=300, preset="paper")
        return self._entry({"ECO, paper preset": trained.wv}, len(trained.wv.to_bytes()), trained)

    def gensim(self, name: str, size: str) -> Entry:
        trained = self.cache.baseline(name, size)
        return self.kept(f"{name},{size}", partial(self._averaged, name, trained), trained.seconds)

    def _averaged(self, name: str, trained: Trained) -> Entry:
        encoders = {f"{name}, {way}": encoder for way, encoder in averages(trained.wv).items()}
        tables = (getattr(trained.wv, table, None) for table in ("vectors", "vectors_ngrams"))
        return self._entry(encoders, sum(t.nbytes for t in tables if t is not None), trained)

    def pretrained(self, name: str) -> Entry:
        if name == TFIDF:
            phrases = [phrase for task in self.meanings.tasks for phrase in task.phrases]
            scores = {
                JOBS: self.jobs.score_fitted(character_tfidf, RESAMPLES),
                MEANINGS: self.meanings.score(CharacterTfidf(phrases), RESAMPLES),
            }
            return Entry({name: scores}, 0)
        if name == MPNET:
            mpnet = MPNet()
            return Entry({name: {MEANINGS: self.meanings.score(mpnet, RESAMPLES)}}, mpnet.nbytes)
        encoder = PRETRAINED[name]()
        return self._entry({name: encoder}, encoder.nbytes)

    def kept(self, name: str, make: Callable[[], Entry], seconds: float | None = None) -> Entry:
        """An entry that is slow to score, made once for each training (told by its `seconds`)."""
        path = self.cache.folder / "scores" / f"{name}.pickle"
        if path.exists():
            entry = Entry(**pickle.loads(path.read_bytes()))
            is_whole = all(MEANINGS in splits for splits in entry.scores.values())
            if is_whole and entry.seconds == seconds:
                return entry
        entry = make()
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(vars(entry)))
        return entry

    def _entry(self, encoders: dict[str, Any], nbytes: int, took: Trained | None = None) -> Entry:
        scores = {
            name: {split: tasks.score(encoder, RESAMPLES) for split, tasks in self.splits.items()}
            for name, encoder in encoders.items()
        }
        return Entry(scores, nbytes, *((took.seconds, took.cpu_seconds) if took else ()))


def composed(wv: EcoKeyedVectors, composition: str) -> EcoKeyedVectors:
    other = copy.copy(wv)
    other.composition = composition
    return other


def with_terms(wv: EcoKeyedVectors, corpus: Path) -> EcoKeyedVectors:
    other = copy.copy(wv)
    other.terms = untaught_terms(wv, FileCorpus([corpus], spool=False).ids(wv.key_to_index))
    return other


def scores_of(entries: dict[str, Entry], split: str) -> dict[str, dict[str, Score]]:
    named = (scores for entry in entries.values() for scores in entry.scores.items())
    return {name: own[split] for name, own in named if split in own}


def print_scores(entries: dict[str, Entry], split: str, size: str) -> None:
    tasks = [*LOOK_UPS, *SIMILARITIES] if split == JOBS else [*PHRASE_SCORE_TASKS, "Turney-5"]
    mean = JOB_SCORE if split == JOBS else PHRASE_SCORE
    rows = scores_of(entries, split)
    ours = rows["ECO"][mean]
    print_table(
        f"Corpus {size}, {split}",
        ["encoder", *tasks, mean, "ECO's lead (95% interval)"],
        (
            [
                name,
                *(scores[task].value for task in [*tasks, mean]),
                "" if name == "ECO" else with_interval(ours - scores[mean], "+"),
            ]
            for name, scores in rows.items()
        ),
    )


def print_meanings(entries: dict[str, Entry], size: str) -> None:
    print_table(
        f"Corpus {size}, order and idioms",
        ["encoder", f"{FLIPS} (95% interval)", f"{IDIOMS} (95% interval)"],
        (
            [name, with_interval(scores[FLIPS]), with_interval(scores[IDIOMS])]
            for name, scores in scores_of(entries, MEANINGS).items()
        ),
    )


class InFrame:
    """An encoder that puts each bigram into a frame, such as an article and a full stop."""

    def __init__(self, encoder: Any, frame: str) -> None:
        self.encoder = encoder
        self.frame = frame

    def encode(self, phrases: list[str]) -> Any:
        return self.encoder.encode([self.frame.format(p) if " " in p else p for p in phrases])


def print_order(comparison: Comparison, size: str) -> None:
    [turney] = [task for task in comparison.splits["all"].tasks if task.name == "Turney-10"]

    def score(encoder: Any) -> float:
        return score_tasks(Adapter(encoder), [turney], 0)[0].value

    rows = []
    for name, wv in comparison.variants(size).items():
        bare = score(wv)
        rows.append([name, bare, *(bare - score(InFrame(wv, frame)) for frame in FRAMES)])
    header = ["encoder", "X Y", *(f"lost in {frame.format('X Y')}" for frame in FRAMES)]
    print_table(f"Turney-10 on corpus {size}", header, rows)


def print_terms(comparison: Comparison, size: str) -> None:
    """How many of the benchmarks' phrases the corpus has given a row."""
    wv = comparison.variants(size)["ECO, with terms"]
    without = comparison.variants(size)["ECO"]
    tasks = [*comparison.meanings.tasks, *comparison.splits["all"].tasks]
    rows = []
    for task in tasks:
        phrases = [phrase for phrase in dict.fromkeys(task.phrases) if " " in phrase]
        has_term = (wv.encode(phrases) != without.encode(phrases)).any(axis=1)
        rows.append([task.name, len(phrases), int(has_term.sum())])
    title = f"The {len(wv.terms or ()):,} terms of corpus {size}"
    print_table(title, ["task", "phrases of several words", "with a term"], rows)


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
    peers = [TFIDF, *PRETRAINED, MPNET]
    for option, names in (("--gensim", list(BASELINES)), ("--peers", peers)):
        parser.add_argument(option, nargs="*", choices=names, default=names, help="default: all")
    parser.add_argument(
        "--paper", action=argparse.BooleanOptionalAction, default=True, help="the paper's preset"
    )
    arguments = parser.parse_args()
    comparison = Comparison(Cache(arguments.data, arguments.cache))
    for size in arguments.size:
        entries = {"ECO": comparison.eco(size)}
        if arguments.paper:
            entries["ECO, paper preset"] = comparison.paper(size)
        for name in arguments.gensim:
            entries[name] = comparison.gensim(name, size)
        for name in arguments.peers if size == "full" else ():
            entries[name] = comparison.kept(name, partial(comparison.pretrained, name))
        for split in SPLITS:
            print_scores(entries, split, size)
        print_meanings(entries, size)
        print_costs(entries, size)
        print_scores(entries, JOBS, size)
        print_order(comparison, size)
        print_terms(comparison, size)


if __name__ == "__main__":
    main()
