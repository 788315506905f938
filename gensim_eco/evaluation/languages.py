"""The language score: four jobs in eight languages besides English. docs/languages.md has it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..paths import PathLike
from . import metrics
from .jobs import Entry, LookUp, Vectorize, cosines_of_rows, read_tsv

LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru")
LANGUAGE_SCORE = "language score"
_FOODS = 500  # that are looked up in each language

Rows = list[dict[str, str]]
Figures = dict[str, dict[str, float]]  # by job, and then by language


class LanguageBenchmarks:
    """Looking up foods and sentences in English, and similarity within a language.

    Args:
        folder: holds the four files.
        split: "dev" is for choosing settings. It has STS-B's dev rows and the even rows of the
            rest. "test" has STS-B's test rows and all of the rest, and "held-out" only their odd
            rows.
    """

    def __init__(self, folder: PathLike, split: str = "test") -> None:
        kept = {"dev": slice(0, None, 2), "held-out": slice(1, None, 2), "test": slice(None)}[split]
        foods = read_tsv(Path(folder, "foods-multi.tsv.xz"), ["id", "lang", "kind", "name"])
        sentences = read_tsv(Path(folder, "tatoeba.tsv.xz"), ["lang", "en", "translation"])
        self.look_ups = {
            "foods": _food_look_ups(foods, kept),
            "Tatoeba": _sentence_look_ups(sentences, kept),
        }

        columns = ["lang", "a", "b", "score"]
        stsb = read_tsv(Path(folder, "stsb-multi.tsv.xz"), [*columns, "split"])
        stsb_split = "dev" if split == "dev" else "test"
        simlex = _by_language(read_tsv(Path(folder, "multi-simlex.tsv.xz"), columns))
        self.similarities = {
            "STS-B": _by_language([row for row in stsb if row["split"] == stsb_split]),
            "SimLex": {language: rows[kept] for language, rows in simlex.items()},
        }

    def figures(self, vectorize: Vectorize) -> Figures:
        """Each job's figure in each of its languages, from 0 to 100."""
        figures: Figures = defaultdict(dict)
        for job, look_ups in self.look_ups.items():
            for language, look_up in look_ups.items():
                figures[job][language] = 100 * float(np.mean(look_up.credit(vectorize)))
        for job, rows_by_language in self.similarities.items():
            for language, rows in rows_by_language.items():
                gold = np.array([float(row["score"]) for row in rows])
                correlation = metrics.spearman(cosines_of_rows(rows, vectorize), gold)
                figures[job][language] = 100 * correlation(np.ones(len(rows)))
        return dict(figures)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each query with its answers, and each pair that is compared. No model may learn them."""
        for look_ups in self.look_ups.values():
            for look_up in look_ups.values():
                yield from look_up.answered_pairs()
        for rows_by_language in self.similarities.values():
            for rows in rows_by_language.values():
                yield from ((row["a"], row["b"]) for row in rows)


def means_of(figures: Figures) -> dict[str, float]:
    """Each job's mean over its languages, and the mean of those."""
    means = {
        job: float(np.mean(list(by_language.values()))) for job, by_language in figures.items()
    }
    return means | {LANGUAGE_SCORE: float(np.mean(list(means.values())))}


def _by_language(rows: Rows) -> dict[str, Rows]:
    """The rows of each of `LANGUAGES` that has any."""
    grouped = {language: [row for row in rows if row["lang"] == language] for language in LANGUAGES}
    return {language: some for language, some in grouped.items() if some}


def _food_look_ups(rows: Rows, kept: slice) -> dict[str, LookUp]:
    """Evenly spaced names of foods that have an English name too."""
    rows = [row for row in rows if row["kind"] == "name"]
    english: list[Entry] = [(row["name"], {row["id"]}) for row in rows if row["lang"] == "en"]
    english_ids = {row["id"] for row in rows if row["lang"] == "en"}
    look_ups = {}
    for language, named in _by_language([row for row in rows if row["id"] in english_ids]).items():
        count = min(len(named), _FOODS)
        spaced = [named[place * len(named) // count] for place in range(count)]
        look_ups[language] = LookUp(english, [(row["name"], {row["id"]}) for row in spaced[kept]])
    return look_ups


def _sentence_look_ups(rows: Rows, kept: slice) -> dict[str, LookUp]:
    look_ups = {}
    for language, pairs in _by_language(rows).items():
        english = [(pair["en"], {pair["en"]}) for pair in pairs]
        translations = [(pair["translation"], {pair["en"]}) for pair in pairs]
        look_ups[language] = LookUp(english, translations[kept])
    return look_ups
