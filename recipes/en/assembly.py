"""From the words' facts to a student, and from the trained student to vectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch

from gensim_eco import EcoKeyedVectors
from gensim_eco import grammar as columns
from gensim_eco._kernels.weighing import rarities
from gensim_eco._kernels.words import spelling_vectors
from gensim_eco.export_format import Export
from gensim_eco.grammar import Grammar
from gensim_eco.layout import Layout
from gensim_eco.lengths import unit_rows
from gensim_eco.subwords import Subwords
from gensim_eco.tables import Table
from gensim_eco.teaching.student import subwords_of

from .student import MARKERS, Student, WordFacts
from .texts import RULES

HALF_STEP = 3e-3  # a word with this share of the text is half a step wide, as in the kernel
MARK_STEP = 0.02
MARK_WEIGHT = 0.2
# These two were chosen on the jobs' dev files.
SHARPENING = 1.2  # the power of the trained weights, which lets common words count for less
RARE_WEIGHT = 0.8  # of a typical rare word. The kernel weighs an unseen word 1
RARE = 2000  # the last words, whose numbers an unseen word or mark takes


@dataclass
class Trained:
    """What training gave for each word. The two parts have length 1."""

    order: np.ndarray
    topic: np.ndarray
    topic_weights: np.ndarray
    grammar_rows: np.ndarray
    role_gains: np.ndarray


def new_student(
    counts: dict[str, int],
    targets: np.ndarray,
    untaught: EcoKeyedVectors,
    clues: np.ndarray,
    order_size: int,
) -> Student:
    """A student whose words start at their `targets`."""
    words = list(counts)
    count_array = np.array(list(counts.values()))
    is_mark = np.array([not any(map(str.isalnum, word)) for word in words])
    steps = HALF_STEP / (HALF_STEP + count_array / count_array.sum())
    positional = untaught.encode([[word] for word in words])[:, : untaught.layout.positional_size]

    def with_unseen(rows: np.ndarray, value: float) -> np.ndarray:
        return np.concatenate([rows, np.full_like(rows[:1], value)]).astype(np.float32)

    facts = WordFacts(
        topics=with_unseen(unit_rows(targets.astype(np.float32)), 0.01),
        positional=with_unseen(unit_rows(positional), 0),
        clues=with_unseen(clues, 0),
        rarities=with_unseen(rarities(count_array) * np.where(is_mark, MARK_WEIGHT, 1), 1e-3),
        steps=with_unseen(np.where(is_mark, MARK_STEP, steps), 1),
    )
    torch.manual_seed(0)
    return Student(facts, order_size, [words.index(marker) for marker in MARKERS])


def results_of(student: Student) -> Trained:
    """The student's numbers, without those of its unseen word."""
    with torch.no_grad():
        order, topic, numbers = student.words(torch.arange(len(student.steps) - 1))
    grammar_rows = np.empty((len(order), columns.COLUMNS), np.float32)
    grammar_rows[:, columns.CLOSES] = numbers.closes
    grammar_rows[:, columns.CLOSES_PREVIOUS] = numbers.closes_previous
    grammar_rows[:, columns.HEAD] = numbers.head
    grammar_rows[:, columns.SLOTS] = numbers.slots
    grammar_rows[:, columns.STEP] = student.steps[:-1]
    role_gains = student.role_gains.detach().numpy()
    return Trained(order.numpy(), topic.numpy(), numbers.topic.numpy(), grammar_rows, role_gains)


def word_rows(trained: Trained, words: list[str], layout: Layout) -> np.ndarray:
    """Each word's three parts at their lengths."""
    order_length, topic_length, spelling_length = layout.part_lengths
    spelling = spelling_vectors(words, layout.spelling_size, spelling_length)
    return np.hstack([order_length * trained.order, topic_length * trained.topic, spelling])


def gram_rows(rows: np.ndarray, counts: dict[str, int], layout: Layout, kept: int) -> Subwords:
    """Rows for n-grams, fitted to all trained words, of which the model keeps only most."""
    grams = subwords_of(list(counts), rows, np.array(list(counts.values())), layout, kept)
    return Subwords(grams.hashes, Table.of_int4(grams.table.decode()), grams.longest)


def without_terms(
    trained: Trained,
    rows: np.ndarray,
    grams: Subwords,
    counts: dict[str, int],
    layout: Layout,
    word_count: int,
    reach: float,
) -> Export:
    """A model of the first `word_count` words, sorted by their counts as gensim's are."""
    words = list(counts)
    count_array = np.array(list(counts.values()))
    kept = np.argsort(-count_array[:word_count], kind="stable")
    keys = [words[row] for row in kept]

    is_rare_word = np.array([word.isalpha() for word in words[-RARE:]])
    is_mark = np.array([not any(map(str.isalnum, word)) for word in words])
    unseen_word = np.median(trained.grammar_rows[-RARE:][is_rare_word], axis=0)
    unseen_mark = np.median(trained.grammar_rows[is_mark], axis=0)
    grammar_table = np.vstack([trained.grammar_rows[kept], unseen_word, unseen_mark])
    grammar = Grammar(
        words=keys,
        table=grammar_table.astype(np.float16),
        markers=list(MARKERS),
        role_gains=trained.role_gains,
        reach=reach,
        spells_codes=True,
    )

    weights = trained.topic_weights**SHARPENING
    weights *= RARE_WEIGHT / np.median(weights[-RARE:][is_rare_word])
    return Export(
        keys=keys,
        counts=count_array[kept],
        weights=weights[kept],
        words=Table(rows[kept]).astype("int8"),
        subwords=grams,
        layout=layout,
        composition="headed",
        text_rules=RULES,
        about={},
        grammar=grammar,
    )
