"""Builds the multilingual model: `python -m recipes.xx DATA`. A build that was stopped resumes."""

from __future__ import annotations

import argparse
import gc
import itertools
import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.evaluation.languages import LanguageBenchmarks
from gensim_eco.export_format import Export
from gensim_eco.stand_ins import StandIns

from .. import sources
from ..en.assembly import Trained, results_of
from ..leaks import Leaks
from ..shipping import ship
from ..teachers import Teacher
from ..work import Work
from . import assembly, first_guess, licence, training, transformer
from .compounds import compound_parts
from .groups import ENGLISH, Group, read_definitions, read_groups
from .lessons import Groups, NumberingWithStandIns, Targets, evened_chances
from .lexicon import Words, read_words
from .meanings import Meanings, english_meanings, spread_meanings, unit_parts
from .senses import Senses, collect_senses, meanings_of
from .stand_ins import Listing, keys_for_spellings, whole_words
from .vocabulary import choose_keys, words_in_terms

PACKAGE = Path(__file__).parents[2] / "models" / "xx" / "spacy_eco_xx"
# With these, the model just fits into 70 MB.
KEYS = 179_000
GRAMS = 55_000
ENGLISH_TERMS = 15_000
FOREIGN_TERMS = 38_000

# What the transformer is asked about, besides the foreign keys.
ASKED_WORDS = 40_000  # of wordfreq's, which no dictionary explains
ASKED_DEFINITIONS = 40_000
ASKED_SENTENCES = 20_000
TRANSFORMER_SAY = 0.25  # in a key's meaning, beside the dictionaries'
LEAST_FOR_GRAMS = 2e-7  # the frequency of a word without a row that the n-grams are fitted to


class Build:
    """Each property is a step, whose result is kept in the work folder."""

    def __init__(self, data: Path, work: Work) -> None:
        self.data = data
        self.work = work
        self.english = load_vectors("en")
        self.layout = self.english.layout

    @cached_property
    def leaks(self) -> Leaks:
        splits = [LanguageBenchmarks(self.data / "languages", split) for split in ("dev", "test")]
        return Leaks.read(self.data, itertools.chain(*(split.pairs() for split in splits)))

    @cached_property
    def groups(self) -> dict[str, list[Group]]:
        return self.work.result("groups", lambda: read_groups(self.data, self.leaks))

    @cached_property
    def definitions(self) -> list[Group]:
        return self.work.result("definitions", lambda: read_definitions(self.data, self.leaks))

    @cached_property
    def meanings(self) -> Meanings:
        return self.work.result("meanings", lambda: spread_meanings(self.groups, self.english))

    @cached_property
    def words(self) -> dict[str, Words]:
        def read() -> dict[str, Words]:
            groups = itertools.chain.from_iterable(self.groups.values())
            return read_words(self.meanings, dict.fromkeys(itertools.chain.from_iterable(groups)))

        return self.work.result("words", read)

    @cached_property
    def senses(self) -> Senses:
        return self.work.result(
            "senses", lambda: collect_senses(self.words, self.meanings, self.english)
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        def choose() -> dict[str, int]:
            return choose_keys(self.senses, KEYS, words_in_terms(self.groups["translations"]))

        return self.work.result("keys", choose)

    @cached_property
    def keys(self) -> list[str]:
        return list(self.counts)

    @cached_property
    def listing(self) -> Listing:
        return self.work.result(
            "listing",
            lambda: keys_for_spellings(self.keys, self.senses, self.meanings, self.english),
        )

    @cached_property
    def stand_ins(self) -> StandIns:
        def build() -> StandIns:
            parts = compound_parts(self.words, self.meanings, self.listing, self.layout)
            words = whole_words(self.listing, self.keys, self.senses)
            return StandIns.build(self.keys, words, *parts)

        return self.work.result("stand_ins", build)

    @cached_property
    def answers(self) -> dict[str, np.ndarray]:
        """What the transformer makes of words, definitions and sentences."""
        return self.work.result("carried_answers", self._ask)

    @cached_property
    def start(self) -> first_guess.Start:
        return self.work.result("start", self._guess)

    @cached_property
    def lessons(self) -> tuple[dict[str, Targets], dict[str, Groups]]:
        return self.work.result("lessons", self._number_lessons)

    @cached_property
    def trained(self) -> Trained:
        def train() -> Trained:
            student = first_guess.new_student(self.start, self.english)
            training.train(student, *self.lessons, training.Settings())
            return results_of(student)

        return self.work.result("trained", train)

    def model(self) -> Export:
        """The trained words and their stand-ins, with rows for n-grams and terms."""
        model = self.of_words(assembly.drawn_back(self.trained, self.start.meanings))
        common = [
            word for word in self.listing if self.senses[word][0].frequency >= LEAST_FOR_GRAMS
        ]
        only_asked = {word: self.answers[word] for word in self._unexplained_words()}
        model = assembly.with_grams(model, common, only_asked, GRAMS)
        return assembly.with_terms(
            model,
            self.groups,
            self.meanings,
            self.senses,
            self.english,
            ENGLISH_TERMS,
            FOREIGN_TERMS,
        )

    def of_words(self, trained: Trained) -> Export:
        markers = [self.keys[place] for place in self.start.markers]
        return assembly.of_words(
            trained, self.counts, markers, self.stand_ins, self.english, self.layout
        )

    def _unexplained_words(self) -> list[str]:
        """The commonest words that have neither a row nor a stand-in."""
        words = [word for word in self.senses if word not in self.listing]
        words = [word for word in words if self.senses[word][0].lang != ENGLISH]
        words.sort(key=lambda word: -self.senses[word][0].frequency)
        return words[:ASKED_WORDS]

    def _ask(self) -> dict[str, np.ndarray]:
        [source] = [one for one in sources.listed("encoders") if one.name == transformer.NAME]
        teacher = Teacher(source.name, source.version, self.work.folder / "answers")

        words = [key for key in self.keys if self.senses[key][0].lang != ENGLISH]
        words += self._unexplained_words()
        known = meanings_of(words, self.senses, self.meanings, self.english)
        known[[not self.senses[word][0].is_explained for word in words]] = 0
        of_words = transformer.carried_answers(teacher, words, known, self.layout)

        # Sentences show how the teacher's phrases are carried over, and the definitions follow.
        translated = _evenly_drawn(self.groups["sentences"], ASKED_SENTENCES)
        defined = _evenly_drawn(self.definitions, ASKED_DEFINITIONS)
        phrases = [foreign.text for _, foreign in translated + defined]
        known = english_meanings(self.english, [english.text for english, _ in translated])
        known = np.pad(known, ((0, len(defined)), (0, 0)))
        of_phrases = transformer.carried_answers(teacher, phrases, known, self.layout)

        rows = np.vstack([of_phrases, of_words]).astype(np.float16)
        return dict(zip(phrases + words, rows, strict=True))

    def _guess(self) -> first_guess.Start:
        listed = meanings_of(self.keys, self.senses, self.meanings, self.english)
        for place, key in enumerate(self.keys):
            if self.senses[key][0].lang != ENGLISH:
                listed[place] += TRANSFORMER_SAY * self.answers[key]
        translations = first_guess.best_translations(self.groups, self.english)
        meanings = unit_parts(listed, self.layout)
        return first_guess.start_of(self.keys, meanings, self.senses, translations, self.english)

    def _number_lessons(self) -> tuple[dict[str, Targets], dict[str, Groups]]:
        untrained = self.of_words(results_of(first_guess.new_student(self.start, self.english)))
        numbering = NumberingWithStandIns(EcoKeyedVectors.from_contents(untrained))

        phrases = [text for text in self.meanings.row_of if text.lang != ENGLISH]
        phrases = [text for text in phrases if not text.text.isalpha()]
        of_phrases = self.meanings.rows[[self.meanings.row_of[text] for text in phrases]]

        sentences = self.groups["sentences"]
        originals = [english.text for english, _ in sentences]
        english_texts = [text for lang, text in self.meanings.row_of if lang == ENGLISH]
        english_texts += dict.fromkeys(originals)
        definitions = [gloss.text for _, gloss in self.definitions if gloss.text in self.answers]

        targets = {
            "keys": Targets.of(numbering, self.keys, self.start.meanings),
            "English": Targets.of(
                numbering, english_texts, english_meanings(self.english, english_texts)
            ),
            "phrases": Targets.of(numbering, [text for _, text in phrases], of_phrases),
            "sentences": Targets.of(
                numbering,
                [foreign.text for _, foreign in sentences],
                english_meanings(self.english, originals),
                evened_chances(sentences),
            ),
            "definitions": Targets.of(
                numbering, definitions, np.stack([self.answers[text] for text in definitions])
            ),
        }
        every_source = self.groups | {"definitions": self.definitions}
        return targets, {name: Groups.of(numbering, some) for name, some in every_source.items()}


def _evenly_drawn(groups: list[Group], count: int) -> list[Group]:
    chances = evened_chances(groups)
    chance = np.random.default_rng(0)
    places = chance.choice(len(groups), count, replace=False, p=chances / chances.sum())
    return [groups[place] for place in places]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the files of sources.yaml")
    parser.add_argument("--work", type=Path, default=Path(".cache/xx"), help="for finished steps")
    parser.add_argument("--out", type=Path, default=PACKAGE, help="for the model")
    arguments = parser.parse_args()

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)
    torch.set_flush_denormal(True)  # subnormal numbers are very slow
    gc.disable()  # it would walk through millions of tuples again and again
    for use in ("xx", "leaks", "language leaks"):
        sources.check_files(sources.data_of(use), arguments.data)
    sources.check_packages("xx")

    build = Build(arguments.data, Work(arguments.work))
    model = replace(build.model(), about=licence.about(build.english.fingerprint))
    ship(model, licence.licence_text(), arguments.out)


if __name__ == "__main__":
    main()
