"""The tables of a student: a model that has learned its meanings from a teacher's answers.

A student's vector has the trained model's order part, a topic part that is fitted to the answers,
and a spelling part. It keeps the trained model's grammar. The teacher is also asked about the
corpus's fixed expressions, and each gets the row that takes the sum of its words to the answer.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._kernels.weighing import rarities
from .._kernels.words import spelling_vectors
from ..composition import composition_named
from ..encoder import Adapter
from ..export_format import Export
from ..expressions.rows import as_terms
from ..grammar import Grammar
from ..layout import Layout
from ..subwords import Subwords, fit_subwords
from ..tables import Table, row_ranges
from ..training.corpus import Corpus
from ..training.word_order import role_gains
from ..vectors import EcoKeyedVectors
from .asking import NO_ANSWERS, ask
from .fitting import Meanings, bags, linear_map, unit
from .questions import Questions, as_phrases, choose_texts

# All were chosen on the dev data of the job score and the phrase score.
SHARES = (0.15, 0.7, 0.15)  # of a vector's squared length: order, topic and spelling
SPELLING_COLUMNS = 0.2  # as a share of all columns
TRAINED_TOPIC_LENGTH = 0.3  # of the trained model's topic part, beside the teacher's unit answer
CENTRING = 0.5  # the share of the answers' mean that is removed
WHITENING = 0.25  # each axis is divided by its variance to this power
TERM_SHARE = 0.8  # how far a term's row takes its words' sum toward the answer
ROLE_SHARE = 0.6  # of an untaught model's role gains, since the topic part counts for more here
_SAMPLE = 30_000  # answers whose principal axes are kept, and words that place the rest
_NARROWEST = 32


def student_contents(
    wv: EcoKeyedVectors,
    teacher: Adapter,
    corpus: Corpus,
    *,
    budget: int,
    seed: int,
    checkpoint: Path | None,
    progress: Callable[[float], None] | None,
) -> Export:
    """The contents of vectors with `wv`'s words, after up to `budget` questions to the teacher."""
    layout = _student_layout(wv.layout)
    counts = wv.counts()
    is_headed = composition_named(wv.composition).headed

    texts = choose_texts(wv, corpus.ids(wv.key_to_index), budget, seed, with_expressions=is_headed)
    words, phrases, expressions = texts
    rows = np.concatenate([as_phrases(words[:, np.newaxis]), phrases, as_phrases(expressions.rows)])
    questions = Questions(wv.index_to_key, rows)
    of_words = slice(len(words))
    of_expressions = slice(len(words) + len(phrases), None)

    answers = ask(teacher, questions, wv.text_rules, checkpoint, progress)
    is_answered = np.asarray(answers.any(axis=1))
    if not is_answered[of_words].any():
        raise ValueError(NO_ANSWERS)
    targets = _targets(wv, questions, answers, layout.topic_size, seed)
    del answers  # the largest array, and the steps below need the memory

    answered_words = np.flatnonzero(is_answered[of_words])
    directions = _first_directions(wv, words[answered_words], targets[answered_words])
    meanings = Meanings(directions, rarities(counts))
    # Most expressions mean what their words do, so the words learn from them too.
    answered_phrases = len(words) + np.flatnonzero(is_answered[len(words) :])
    meanings.fit(bags(rows[answered_phrases], len(wv)), targets[answered_phrases], seed)

    keys = list(wv.index_to_key)
    useful = is_answered[of_expressions]
    expressions = expressions.only(useful)
    term_rows = _corrections(meanings, expressions.rows, targets[of_expressions][useful])
    terms = as_terms(keys, expressions, term_rows * layout.part_lengths[1], layout)

    vectors = _word_vectors(wv, meanings.directions, layout)
    subwords = None
    if wv.subwords is not None:
        subwords = subwords_of(keys, vectors, counts, layout)
    return Export(
        keys=keys,
        counts=counts,
        weights=meanings.weights,
        words=Table(vectors),
        subwords=subwords,
        layout=layout,
        composition="headed" if is_headed else "weighted",
        text_rules=wv.text_rules,
        about=_licence_of(teacher),
        terms=terms,
        grammar=_student_grammar(wv, layout),
    )


def subwords_of(
    keys: list[Any],
    vectors: np.ndarray,
    counts: np.ndarray,
    layout: Layout,
    rows: int | None = None,
) -> Subwords:
    """Up to `rows` int8 rows of character n-grams, which give unseen words a taught vector."""
    size = layout.trained_size
    # A teacher knows rare words nearly as well as common ones, so their counts are levelled.
    levelled_counts = np.minimum(counts, 20) + 5
    grams = fit_subwords(
        keys,
        vectors[:, :size],
        levelled_counts,
        centre=np.zeros(size, np.float32),
        scale=np.ones(size, np.float32),
        rows=rows,
        longest=layout.longest_gram,
    )
    return replace(grams, table=grams.table.astype("int8"))


def _student_layout(trained: Layout) -> Layout:
    """As wide as the trained model, if that leaves room for a topic and a spelling part."""
    size = max(trained.size, _NARROWEST)
    if not trained.spelling_size:
        size = max(size, 3 * trained.positional_size)
    spelling_size = round(SPELLING_COLUMNS * size)
    topic_size = size - trained.positional_size - spelling_size
    return Layout(size, trained.window, trained.width, topic_size, spelling_size, SHARES)


def _targets(
    wv: EcoKeyedVectors, questions: Questions, answers: np.ndarray, width: int, seed: int
) -> np.ndarray:
    """The unit topic part, `width` wide, that the student should give for each question.

    It is the answer with the trained model's topic part beside it, on their principal axes.
    """

    def with_trained_topic(places: np.ndarray) -> np.ndarray:
        texts = [questions[place] for place in places.tolist()]
        topics = unit(wv.encode(texts, "weighted")[:, wv.layout.topic])
        return np.hstack([answers[places], TRAINED_TOPIC_LENGTH * topics], dtype=np.float32)

    answered = np.flatnonzero(answers.any(axis=1))
    sample = with_trained_topic(np.random.default_rng(seed).permutation(answered)[:_SAMPLE])
    centre = CENTRING * sample.mean(axis=0)
    sample -= centre
    axes = _principal_axes(sample, width)

    every_place = np.arange(len(answers))
    targets = np.empty((len(answers), width), np.float32)
    for rows in row_ranges(len(answers)):
        targets[rows] = unit((with_trained_topic(every_place[rows]) - centre) @ axes)
    return targets


def _principal_axes(sample: np.ndarray, count: int) -> np.ndarray:
    """`count` partly whitened axes as columns, with zeros for those that the sample lacks."""
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    # `eigh` gives the largest last.
    variances = variances[::-1][:count]
    axes = axes[:, ::-1][:, :count]
    axes = axes / np.maximum(variances, 1e-3 * variances[0]) ** WHITENING
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1]))).astype(np.float32)


def _first_directions(wv: EcoKeyedVectors, answered: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Where each word starts: at its target, or else where its trained vector suggests."""
    table = wv.contents().words
    to_target = linear_map(unit(table.decode(answered[:_SAMPLE])), targets[:_SAMPLE])
    directions = np.empty((len(wv), targets.shape[1]), np.float32)
    for rows in row_ranges(len(wv)):
        directions[rows] = unit(table.decode(rows) @ to_target)
    directions[answered] = targets
    return directions


def _corrections(meanings: Meanings, expressions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each expression, the row that turns the sum of its words toward its target."""
    bag = bags(expressions, len(meanings.weights))
    sums = bag @ (meanings.directions * meanings.weights[:, np.newaxis])
    wanted = targets * np.linalg.norm(sums, axis=1, keepdims=True)
    # The kernel multiplies a row by the root of its words' squared weights.
    kernel_weights = np.sqrt(bag @ meanings.weights**2)
    return TERM_SHARE * (wanted - sums) / kernel_weights[:, np.newaxis]


def _student_grammar(wv: EcoKeyedVectors, layout: Layout) -> Grammar | None:
    """The trained model's grammar, with roles for the student's topic part."""
    if wv.grammar is None:
        return None
    gains = np.float32(ROLE_SHARE) * role_gains(wv, wv.grammar.markers, layout.topic_size)
    return replace(wv.grammar, role_gains=gains)


def _word_vectors(wv: EcoKeyedVectors, directions: np.ndarray, layout: Layout) -> np.ndarray:
    table = wv.contents().words
    order_length, topic_length, spelling_length = layout.part_lengths
    vectors = np.empty((len(wv), layout.size), np.float32)
    for rows in row_ranges(len(wv)):
        order = unit(table.decode(rows)[:, : layout.positional_size]) * order_length
        topic = directions[rows] * topic_length
        spelling = spelling_vectors(wv.index_to_key[rows], layout.spelling_size, spelling_length)
        vectors[rows] = np.hstack([order, topic, spelling])
    return vectors


def _licence_of(teacher: Adapter) -> dict[str, Any]:
    """The entry of the teacher's `meta` that a student must carry on."""
    meta = teacher.offers.meta or {}
    if "license" in meta:
        return {"license": meta["license"]}
    return {}
