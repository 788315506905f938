"""A student's tables: ECO's order part, a part fitted to a teacher's answers, and spelling."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._kernels.compose import rarities
from .._kernels.words import spelling_vectors
from ..encoder import Adapter
from ..export_format import Export
from ..layout import Layout
from ..subwords import Subwords, fit_subwords
from ..tables import Table, row_ranges
from ..training.corpus import Corpus
from ..vectors import EcoKeyedVectors
from .asking import ask
from .fitting import Meanings, bags, linear_map, unit
from .questions import choose_phrases

# All were chosen on the dev data of the job score and the phrase score.
SHARES = (0.15, 0.7, 0.15)
SPELLING_COLUMNS = 0.2
OWN_TOPIC = 0.3  # the length of ECO's topic part beside the teacher's answer
CENTRING = 0.5
WHITENING = 0.25  # each axis is divided by its variance to this power
_SAMPLE = 30_000  # answers whose principal axes are kept, and words that place the rest
_NARROWEST = 32


class Questions(Sequence[list[Any]]):
    """Words and then phrases, each spelt out as tokens only when it is read."""

    def __init__(self, keys: list[Any], words: np.ndarray, phrases: np.ndarray) -> None:
        self.keys, self.words, self.phrases = keys, words, phrases

    def __len__(self) -> int:
        return len(self.words) + len(self.phrases)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        ids = (
            self.words[at : at + 1] if at < len(self.words) else self.phrases[at - len(self.words)]
        )
        return [self.keys[word] for word in ids.tolist() if word >= 0]


def taught(
    wv: EcoKeyedVectors,
    teacher: Adapter,
    corpus: Corpus,
    wanted: int,
    seed: int,
    kept: Path | None,
    progress: Callable[[float], None],
) -> Export:
    """The contents of vectors with `wv`'s words, after `wanted` questions to the teacher."""
    layout, counts, table = _layout(wv.layout), wv.counts(), wv.contents().words
    words = np.argsort(-counts, kind="stable")[: (wanted + 1) // 2]
    phrases = choose_phrases(wv, corpus.ids(wv.key_to_index), wanted - len(words), seed)
    if not len(phrases):
        raise ValueError(
            "The sentences hold no phrase of the model's words. Give the text that it was trained "
            "on, cased and split in the same way."
        )
    questions = Questions(wv.index_to_key, words, phrases)
    answers = ask(teacher, questions, Adapter(wv).spelled, kept, progress)
    answered = np.asarray(answers.any(axis=1))
    if not answered[: len(words)].any():
        raise ValueError("The teacher gave zeros for every word. Give one that knows the language.")
    targets = _targets(wv, questions, answers, answered, layout.topic_size, seed)
    del answers

    # A word without an answer starts where its own ECO vector suggests.
    places = np.flatnonzero(answered[: len(words)])
    mapping = linear_map(unit(table.decode(words[places[:_SAMPLE]])), targets[places[:_SAMPLE]])
    directions = np.concatenate([unit(table.decode(r) @ mapping) for r in row_ranges(len(wv))])
    directions[words[places]] = targets[places]
    meanings = Meanings(directions, rarities(counts))
    useful = answered[len(words) :]
    meanings.fit(bags(phrases[useful], len(wv)), targets[len(words) :][useful], seed)

    vectors, lengths = np.empty((len(wv), layout.size), np.float32), layout.part_lengths
    for rows in row_ranges(len(wv)):
        order = unit(table.decode(rows)[:, : layout.positional_size]) * lengths[0]
        spelling = spelling_vectors(wv.index_to_key[rows], layout.spelling_size, lengths[2])
        vectors[rows] = np.hstack([order, meanings.directions[rows] * lengths[1], spelling])
    keys = list(wv.index_to_key)
    subwords = wv.subwords and subwords_of(keys, vectors, counts, layout)
    tables = keys, counts, meanings.weights, Table(vectors), subwords
    terms = {
        name: value for name, value in (teacher.offers.meta or {}).items() if name == "license"
    }
    return Export(*tables, layout, "weighted", wv.text_rules, terms)


def subwords_of(
    keys: list[Any],
    vectors: np.ndarray,
    counts: np.ndarray,
    layout: Layout,
    rows: int | None = None,
) -> Subwords:
    """N-gram rows for taught vectors. A teacher's rare words are nearly as good as the rest."""
    size = layout.trained_size
    as_they_are = np.zeros(size, np.float32), np.ones(size, np.float32)
    trusted = np.minimum(counts, 20) + 5
    grams = fit_subwords(
        keys, vectors[:, :size], trusted, *as_they_are, rows=rows, longest=layout.longest_gram
    )
    return replace(grams, table=grams.table.astype("int8"))


def _layout(own: Layout) -> Layout:
    """As wide as the model. One without a spelling part grows until its order part is a third."""
    size = max(own.size, 0 if own.spelling_size else 3 * own.positional_size, _NARROWEST)
    spelling = round(SPELLING_COLUMNS * size)
    topic = size - own.positional_size - spelling
    return Layout(size, own.window, own.width, topic, spelling, SHARES)


def _targets(
    wv: EcoKeyedVectors,
    questions: Questions,
    answers: np.ndarray,
    answered: np.ndarray,
    width: int,
    seed: int,
) -> np.ndarray:
    """The answers with ECO's own topic part beside them, on their principal axes."""

    def joined(places: np.ndarray) -> np.ndarray:
        own = wv.encode([questions[at] for at in places.tolist()], "weighted")[:, wv.layout.topic]
        return np.hstack([answers[places], OWN_TOPIC * unit(own)], dtype=np.float32)

    sample = joined(np.random.default_rng(seed).permutation(np.flatnonzero(answered))[:_SAMPLE])
    centre = CENTRING * sample.mean(axis=0)
    sample -= centre
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    variances, axes = variances[::-1][:width], axes[:, ::-1][:, :width]
    axes = axes / np.maximum(variances, 1e-3 * variances[0]) ** WHITENING
    axes = np.pad(axes, ((0, 0), (0, width - axes.shape[1]))).astype(np.float32)
    places = np.arange(len(answers))
    return np.concatenate(
        [unit((joined(places[r]) - centre) @ axes) for r in row_ranges(len(places))]
    )
