"""Adapting ECO vectors to a domain: the user's words are placed among the teacher's own."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._kernels.compose import rarities
from .._kernels.words import spelling_vectors
from ..export_format import Export
from ..layout import Layout
from ..tables import Table, row_ranges
from ..training.corpus import SENTENCE_END, Corpus
from ..vectors import EcoKeyedVectors
from .abbreviations import defined
from .fitting import linear_map, unit
from .questions import pieces

# All were chosen on the dev data of the diseases job, and on known words under made-up names.
WINDOW = 5
HALF_TRUSTED_COUNT = 3  # a word seen this often moves half as far as a frequent one
KNOWN_SHARE = 0.8  # how far the text can move a word of the teacher's
NEW_SHARE = 3  # and a new word, for which the teacher has only a guess from its letters
NEIGHBOURS_SHARE = 1.3  # of a new word's neighbours, whose topic it takes on
DEFINITION_WEIGHT = 4  # of one definition of an abbreviation, against the rest that is known of it
ESTABLISHED_COUNT = 300  # in the teacher's text; far commoner words, as "all" is, stay put

LEAST_SHARED = 0.1  # of the text; with fewer words in common, nothing places the rest

Definitions = Counter[tuple[Any, ...]]  # an abbreviation and then the words of its long form


def can_be_adapted(teacher: object) -> bool:
    """Whether the teacher's rows compose as a student's would, so that they can be kept."""
    return isinstance(teacher, EcoKeyedVectors) and teacher.layout.spelling_size > 0


def adapted(teacher: EcoKeyedVectors, wv: EcoKeyedVectors, corpus: Corpus) -> Export:
    """The contents of vectors with the words of both, and the text's own abbreviations."""
    seen = corpus.count().words
    uses = wv.counts() * [any(map(str.isalpha, str(key))) for key in wv.index_to_key]
    shared = uses[_rows(teacher, wv.index_to_key) >= 0].sum() / max(uses.sum(), 1)
    if shared < LEAST_SHARED or wv.text_rules.spaces != teacher.text_rules.spaces:
        raise ValueError(
            "The teacher seems to be for another language than the text. "
            "Give one for this language, such as a multilingual transformer."
        )
    if wv.key_to_index.keys().isdisjoint(seen):
        raise ValueError(
            "The sentences hold none of the model's words. Give the text that it was trained on, "
            "cased and split in the same way."
        )
    words = [*wv.index_to_key, *(word for word in seen if word not in wv.key_to_index)]
    # The teacher's own view of a word is its row, or else what its pieces or its letters give.
    guesses = teacher.encode([_pieces(teacher, key) for key in wv.index_to_key], "weighted")
    contexts, definitions = _read(corpus, words, wv.counts(), guesses[:, teacher.layout.topic])
    placed = _placed(teacher, wv, guesses, contexts)
    contents = _with_words(teacher, wv.index_to_key, wv.counts(), placed)
    if not definitions:
        return contents
    both = EcoKeyedVectors.from_contents(contents)
    shorts, expanded = _expanded(teacher, both, definitions)
    return _with_words(both, shorts, np.array([seen[short] for short in shorts]), expanded)


def _read(
    corpus: Corpus, words: list[Any], counts: np.ndarray, meanings: np.ndarray
) -> tuple[np.ndarray, Definitions]:
    """Where the neighbours of each word that has a meaning lie on average, and the definitions."""
    meanings, size = meanings * rarities(counts)[:, np.newaxis] ** 2, len(counts)
    numbers = {word: number for number, word in enumerate(words)}
    brackets = numbers.get("(", len(words)), numbers.get(")", len(words))
    sums, definitions = np.zeros_like(meanings), Definitions()
    for ids in pieces(corpus.ids(numbers)):
        definitions.update(defined(ids, words, brackets))
        sentence, meant, pairs = np.cumsum(ids == SENTENCE_END), (ids >= 0) & (ids < size), []
        for gap in range(1, WINDOW + 1):
            near = meant[:-gap] & meant[gap:] & (sentence[:-gap] == sentence[gap:])
            pairs.append([ids[:-gap][near], ids[gap:][near]])
        first, second = np.concatenate(pairs, axis=1)
        met = sparse.csr_array((np.ones(len(first), np.float32), (first, second)), (size, size))
        sums += (met + met.T) @ meanings
    return unit(unit(sums) - unit(sums).mean(axis=0)), definitions


def _placed(
    teacher: EcoKeyedVectors, wv: EcoKeyedVectors, guesses: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """The teacher's guesses, moved toward what the user's text suggests.

    The words that both know show how an ECO vector and a word's neighbours translate.
    """
    layout, counts, table = teacher.layout, wv.counts(), wv.contents().words
    rows = _rows(teacher, wv.index_to_key)
    known, trained = rows >= 0, guesses[:, : layout.trained_size]
    own = np.concatenate(
        [table.decode(r)[:, : wv.layout.trained_size] for r in row_ranges(len(wv))]
    )
    clues = np.hstack([unit(own), contexts])
    trust = (counts / (counts + HALF_TRUSTED_COUNT)).astype(np.float32)[:, np.newaxis]
    suggested = clues @ linear_map((clues * trust)[known], (trained * trust)[known])
    # A key whose pieces the teacher knows, as "new_york", is as well known as the rarest of them.
    theirs, rows_of = np.append(teacher.counts(), -1), teacher.key_to_index
    parts = (teacher.tokenize(_pieces(teacher, key)) for key in wv.index_to_key)
    met = np.array([min((theirs[rows_of.get(p, -1)] for p in own), default=-1) for own in parts])
    is_new = met < 0
    share = np.where(is_new, NEW_SHARE, KNOWN_SHARE * counts / (counts + np.maximum(met, 0) + 1))
    trained = trained + share[:, np.newaxis] * trust * suggested
    trained[is_new, layout.topic] += NEIGHBOURS_SHARE * (trust * contexts)[is_new]
    spelling = spelling_vectors(wv.index_to_key, layout.spelling_size, 1)
    spelling[~is_new] = guesses[~is_new, layout.trained_size :]
    return _at_lengths(np.hstack([trained, spelling]), layout)


def _expanded(
    teacher: EcoKeyedVectors, wv: EcoKeyedVectors, definitions: Definitions
) -> tuple[list[Any], np.ndarray]:
    """The abbreviations, and their vectors drawn toward their long forms. The usual one leads."""
    numbers: dict[Any, int] = {}
    owners = [numbers.setdefault(short, len(numbers)) for short, *_ in definitions]
    shorts, times = list(numbers), np.fromiter(definitions.values(), np.float32)
    votes = sparse.csr_array((times**2, (owners, np.arange(len(owners)))))
    long_forms = _at_lengths(votes @ wv.encode([long for _, *long in definitions]), wv.layout)
    rows = _rows(teacher, shorts)
    established = np.where(rows < 0, 0, teacher.counts()[rows]) / ESTABLISHED_COUNT
    pull = (DEFINITION_WEIGHT * np.bincount(owners, times) / (1 + established) ** 2)[:, np.newaxis]
    # It keeps half of its own spelling at least.
    most = np.where(np.arange(wv.vector_size) < wv.layout.trained_size, np.inf, 1)
    vectors = wv.encode([[short] for short in shorts]) + np.minimum(pull, most) * long_forms
    return shorts, _at_lengths(vectors, wv.layout)


def _with_words(
    wv: EcoKeyedVectors, keys: list[Any], counts: np.ndarray, vectors: np.ndarray
) -> Export:
    """`wv` with these rows. A word that it has, in any spelling, keeps its count and its weight."""
    old, rows = wv.contents(), _rows(wv, keys)
    is_new = np.array([key not in wv.key_to_index for key in keys])
    table = np.vstack([old.words.decode(), vectors[is_new]])
    table[rows[~is_new]] = vectors[~is_new]
    return replace(
        old,
        keys=[*old.keys, *(key for key in keys if key not in wv.key_to_index)],
        counts=np.append(old.counts, np.where(rows < 0, counts, old.counts[rows])[is_new]),
        weights=np.append(old.weights, (old.weights[rows] * (rows >= 0))[is_new]),
        words=Table(table),
        composition="weighted",
        about={name: value for name, value in old.about.items() if name in ("lang", "license")},
    )


def _pieces(teacher: EcoKeyedVectors, key: Any) -> list[Any]:
    """The key, or the words that gensim's `Phrases` joined into it."""
    is_joined = isinstance(key, str) and key not in teacher.key_to_index and key.strip("_")
    return key.split("_") if is_joined else [key]


def _rows(wv: EcoKeyedVectors, keys: list[Any]) -> np.ndarray:
    """The row of each key, or of its other spelling, or -1."""
    tokens = ([key] if key in wv.key_to_index else wv.tokenize([key]) for key in keys)
    return np.array([wv.key_to_index.get(own[0], -1) if len(own) == 1 else -1 for own in tokens])


def _at_lengths(rows: np.ndarray, layout: Layout) -> np.ndarray:
    parts = np.split(rows, [layout.positional_size, layout.trained_size], axis=1)
    return np.hstack([unit(p) * size for p, size in zip(parts, layout.part_lengths, strict=True)])
