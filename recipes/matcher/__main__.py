"""Fits the matcher's scorer: `python -m recipes.matcher DATA`. A fit that was stopped resumes."""

from __future__ import annotations

import argparse
import logging
import random
from functools import cached_property
from pathlib import Path

from gensim_eco import load_vectors
from gensim_eco.matching import features, scorer
from gensim_eco.matching.lexicon import Lexicon
from gensim_eco.matching.scorer import Calibration, Scorer
from gensim_eco.matching.words import split
from gensim_eco.store.storage import write_store

from .. import sources
from ..work import Work
from . import licence, tasks, training
from .encoders import Readers
from .examples import Examples, Listed
from .kinds.stock import Stock
from .lexicon import build_lexicon
from .material import Material

# Chosen on the dev splits.
CALIBRATION = Calibration(
    rivalry=0.5,
    highest=0.98,
    likeness={"vectors": 5.0, "name.kept": 7.0, "grams": 4.0},
    meaning_weight=40.0,
    spelt_alike=0.6,
    sure_odds=5.0,
    long_list=200,
    long_cell=(20, 40),
    long_cell_share=0.75,
    long_cell_slope=16.0,
)
MOST_GROUPED = 600  # names of one list whose duplicates are learned from


class Fit:
    """Each property is a step, whose result is kept in the work folder."""

    def __init__(self, data: Path, work: Work) -> None:
        self.material = Material(data)
        self.work = work
        self.readers = Readers(work.folder / "answers")

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.work.result("lexicon", lambda: build_lexicon(self.material, False))

    @cached_property
    def partial_lexicon(self) -> Lexicon:
        return self.work.result("partial-lexicon", lambda: build_lexicon(self.material, True))

    @cached_property
    def stock(self) -> Stock:
        return Stock(self.material)

    def examples(self, families: dict[str, tasks.Family]) -> list[Examples]:
        """Those of all these families of tasks."""
        found = []
        for name, family in families.items():
            found += self.work.result(name, lambda family=family: self._read(family))
        return found

    def scorer(self) -> Scorer:
        of_a_match = features.OF_THE_PAIR + features.OF_THE_QUERY
        of_duplicates = of_a_match + features.OF_THE_LIST
        settings = training.Settings()
        return Scorer(
            matches=training.fit(self.examples(tasks.TO_MATCH), of_a_match, True, settings),
            duplicates=training.fit(self.examples(tasks.TO_GROUP), of_duplicates, False, settings),
            calibration=CALIBRATION,
            lexicon=self.lexicon,
            about=licence.about(load_vectors("en").fingerprint),
        )

    def _read(self, family: tasks.Family) -> list[Examples]:
        self.stock.chance.seed(family.__name__)
        chance = random.Random(0)
        found = []
        for task in family(self.stock):
            lexicon = self.lexicon if task.has_whole_lexicon else self.partial_lexicon
            if task.taught and task.encoder != "glossary":
                lexicon = lexicon.with_equals([list(map(split, pair)) for pair in task.taught])
            if not task.look_up.names:
                continue
            listed = Listed(task.look_up.names, self.readers.of(task.encoder, task.taught), lexicon)
            if task.look_up.queries:
                values, labels = listed.matches(task.look_up.queries)
            elif task.is_to_group:
                values, labels = listed.duplicates(MOST_GROUPED, chance)
            else:
                continue
            found.append(Examples(task.source, task.ranks_only, values, labels))
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the files of sources.yaml")
    parser.add_argument(
        "--work", type=Path, default=Path(".cache/matcher"), help="for finished steps"
    )
    parser.add_argument("--out", type=Path, default=scorer.FOLDER, help="for the scorer")
    arguments = parser.parse_args()

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)
    sources.check_files([*sources.data_of("matcher"), *sources.data_of("leaks")], arguments.data)
    sources.check_packages("matcher")

    fitted = Fit(arguments.data, Work(arguments.work)).scorer()
    write_store(arguments.out, scorer.KIND, *fitted.stored())
    (arguments.out / "LICENSE.txt").write_text(licence.licence_text(), "utf-8")


if __name__ == "__main__":
    main()
