"""Builds the English model: `python -m recipes.en DATA`. A build that was stopped resumes."""

from __future__ import annotations

import argparse
import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.export_format import Export
from gensim_eco.layout import Layout
from gensim_eco.lengths import unit_rows
from gensim_eco.named_models import BUNDLED

from .. import sources
from ..leaks import Leaks
from ..shipping import ship
from ..teachers import Teacher
from ..work import Work
from . import assembly, heads, licence, term_rows, training
from .corpus import train_untaught, write_corpus
from .dictionaries import Dictionaries
from .inflections import base_forms
from .kinds import wordnet_kinds
from .lessons import Lessons
from .pairs import Pair, closed_compounds, collect_pairs
from .questions import choose_questions
from .targets import Opinions, joint_targets
from .texts import Numbering
from .vocabulary import choose_terms, choose_words

SHARES = (0.22, 0.66, 0.12)  # of the order, topic and spelling parts in a cosine
LAYOUT = Layout(336, window=2, width=16, topic_size=192, spelling_size=80, shares=SHARES)
# With these, the model just fits into 55 MB.
WORDS = 106_000
TERMS = 70_000
GRAMS = 32_000

PHRASES = 100_000  # that the teachers are asked about

SLOW_TEACHER = "sentence-transformers/all-mpnet-base-v2"
# It takes five times as long as the others, so it is asked only about the first of each.
SLOW_WORDS = 60_000
SLOW_TERMS = 60_000
SLOW_PHRASES = 25_000


class Build:
    """Each property is a step, whose result is kept in the work folder."""

    def __init__(self, data: Path, work: Work) -> None:
        self.dictionaries = Dictionaries(data)
        self.work = work

    @cached_property
    def leaks(self) -> Leaks:
        return Leaks.read(self.dictionaries.data)

    @cached_property
    def corpus(self) -> Path:
        return self.work.file("corpus.txt", lambda path: write_corpus(self.dictionaries, path))

    @cached_property
    def counts(self) -> dict[str, int]:
        return self.work.result("words", lambda: choose_words(self.dictionaries, self.corpus))

    @cached_property
    def terms(self) -> list[str]:
        return self.work.result(
            "terms", lambda: choose_terms(self.dictionaries, self.counts, self.corpus)
        )

    @cached_property
    def bases(self) -> dict[str, str]:
        return self.work.result("bases", lambda: base_forms(self.dictionaries, self.counts))

    @cached_property
    def pairs(self) -> dict[str, list[Pair]]:
        return self.work.result("pairs", lambda: collect_pairs(self.dictionaries, self.leaks))

    @cached_property
    def untaught(self) -> EcoKeyedVectors:
        def write(path: Path) -> None:
            train_untaught(self.corpus, self.counts).export(path)

        return load_vectors(self.work.file("untaught", write))

    @cached_property
    def phrases(self) -> list[str]:
        def choose() -> list[str]:
            return choose_questions(self.dictionaries, self.untaught, self.corpus)

        return self.work.result("questions", choose)[:PHRASES]

    @cached_property
    def texts(self) -> list[str]:
        """All that the teachers are asked about."""
        return [*self.counts, *self.terms, *self.phrases]

    @cached_property
    def targets(self) -> np.ndarray:
        """A row for each of `texts`."""

        def join() -> np.ndarray:
            return joint_targets(self._opinions(), self.untaught, list(self.counts))

        return self.work.result("targets", join)

    @cached_property
    def trained(self) -> assembly.Trained:
        return self.work.result("trained", self._train)

    def model(self) -> Export:
        """The trained words, cut to size, with rows for n-grams and terms."""
        rows = assembly.word_rows(self.trained, list(self.counts), LAYOUT)
        grams = assembly.gram_rows(rows, self.counts, LAYOUT, GRAMS)
        reach = training.Settings.reach
        model = assembly.without_terms(self.trained, rows, grams, self.counts, LAYOUT, WORDS, reach)

        keys = set(model.keys)
        places = [place for place, term in enumerate(self.terms) if keys.issuperset(term.split())]
        terms = [self.terms[place] for place in places[:TERMS]]
        as_one_word = {"as one word": closed_compounds(terms, keys, self.leaks)}
        word_targets, other_targets = np.split(self.targets, [len(self.counts)])
        model = term_rows.with_terms(
            model,
            terms,
            targets=other_targets[places[:TERMS]],
            to_kind=term_rows.map_to_kinds(word_targets, self.trained.order),
            partners=term_rows.partners_of(terms, self.pairs | as_one_word),
            bases=self.bases,
            settings=term_rows.TermSettings(),
        )
        return replace(model, about=licence.about())

    def _opinions(self) -> Opinions:
        teachers = {
            source.name: Teacher(source.name, source.version, self.work.folder / "answers")
            for source in sources.listed("teachers")
        }
        slow = teachers.pop(SLOW_TEACHER)
        first_term = len(self.counts)
        first_phrase = first_term + len(self.terms)
        asked = [
            *range(SLOW_WORDS),
            *range(first_term, first_term + SLOW_TERMS),
            *range(first_phrase, first_phrase + SLOW_PHRASES),
        ]
        return Opinions(
            texts=self.texts,
            quick=[teacher.answers(self.texts) for teacher in teachers.values()],
            slow=slow.answers([self.texts[place] for place in asked]),
            asked=np.array(asked),
        )

    def _train(self) -> assembly.Trained:
        dictionaries = self.dictionaries
        headed = self.work.result(
            "heads", lambda: heads.headed_phrases(dictionaries, self.counts, self.bases)
        )
        clues = self.work.result(
            "clues", lambda: heads.grammatical_clues(dictionaries, self.counts, self.bases)
        )
        kinds = self.work.result(
            "kinds", lambda: wordnet_kinds(dictionaries, self.leaks, LAYOUT.positional_size)
        )
        targets = unit_rows(self.targets[:, : LAYOUT.topic_size].astype(np.float32))
        lessons = Lessons(Numbering(self.counts), self.texts, targets, self.pairs, headed, kinds)

        word_targets = targets[: len(self.counts)]
        student = assembly.new_student(
            self.counts, word_targets, self.untaught, clues, LAYOUT.positional_size
        )
        training.train(student, lessons, training.Settings())
        return assembly.results_of(student)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the files of sources.yaml")
    parser.add_argument("--work", type=Path, default=Path(".cache/en"), help="for finished steps")
    parser.add_argument("--out", type=Path, default=BUNDLED / "en", help="for the model")
    arguments = parser.parse_args()

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)
    torch.set_flush_denormal(True)  # subnormal numbers are very slow
    sources.check_files([*sources.data_of("en"), *sources.data_of("leaks")], arguments.data)
    sources.check_packages("en")

    model = Build(arguments.data, Work(arguments.work)).model()
    ship(model, licence.licence_text(), arguments.out)


if __name__ == "__main__":
    main()
