"""Adapting ECO vectors to a domain: the user's words are placed among the teacher's own.

The teacher is not asked anything, and its tables are kept. The words that it shares with the
user's trained model show how that model's space translates into the teacher's.
"""

import itertools
from collections import Counter
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np
from scipy import sparse

from .._kernels.words import spelling_vectors
from ..composition import composition_named
from ..export_format import Export
from ..expressions.rows import rows_from_contexts
from ..layout import Layout
from ..tables import Table, row_ranges
from ..text_rules import TextRules
from ..training.corpus import UNKNOWN, Corpus
from ..training.pieces import StoredIds, stored_ids
from ..vectors import EcoKeyedVectors
from .abbreviations import Definition
from .fitting import linear_map, unit
from .joining import Spellings, joined_grammar, joined_terms
from .neighbours import read_neighbours

# All were chosen on the dev data of the diseases job, and on known words under made-up names.
HALF_TRUSTED_COUNT = 3  # a word seen this often moves half as far as a frequent one
KNOWN_SHARE = 0.8  # how far the text can move a word of the teacher's
NEW_SHARE = 3  # and a new word, for which the teacher has only a guess from its letters
NEIGHBOURS_SHARE = 1.3  # of a new word's neighbours, whose topic it takes on
DEFINITION_WEIGHT = 4  # of one definition of an abbreviation, against the rest that is known of it
ESTABLISHED_COUNT = 300  # in the teacher's text; far commoner words, as "all" is, stay put
TERM_SHARE = 0.5  # of the row that an expression would have in an untaught model

LEAST_SHARED = 0.1  # of the text; with fewer words in common, nothing places the rest
_INHERITED_META = ("lang", "languages", "license")
_ABSENT = -1


def can_be_adapted(teacher: object) -> TypeGuard[EcoKeyedVectors]:
    """Whether the teacher's rows compose as a student's would, so that they can be kept."""
    return isinstance(teacher, EcoKeyedVectors) and teacher.layout.spelling_size > 0


def check_same_language(
    teacher: EcoKeyedVectors, words: list[Any], counts: np.ndarray, rules: TextRules
) -> None:
    """Refuse a text of which the teacher knows too little. Marks and numbers don't count."""
    has_letters = np.array([any(map(str.isalpha, str(word))) for word in words], bool)
    is_shared = _rows(teacher, words) != _ABSENT
    shared = counts[has_letters & is_shared].sum() / max(counts[has_letters].sum(), 1)
    if shared < LEAST_SHARED or rules.spaces != teacher.text_rules.spaces:
        raise ValueError(
            "The teacher seems to be for another language than the text. "
            "Give one for this language, such as a multilingual transformer."
        )


def adapted_contents(wv: EcoKeyedVectors, teacher: EcoKeyedVectors, corpus: Corpus) -> Export:
    """The contents of vectors with the words of both, and the text's abbreviations and terms."""
    check_same_language(teacher, wv.index_to_key, wv.counts(), wv.text_rules)
    corpus_counts = corpus.count().words
    if wv.key_to_index.keys().isdisjoint(corpus_counts):
        raise ValueError(
            "The sentences hold none of the model's words. Give the text that it was trained on, "
            "cased and split in the same way."
        )
    rare_words = [word for word in corpus_counts if word not in wv.key_to_index]

    # The teacher's view of a word is its row, or else what its pieces or its letters give.
    pieces = [_pieces(teacher, key) for key in wv.index_to_key]
    guesses = teacher.encode(pieces, _weighing_composition(teacher))

    words = wv.index_to_key + rare_words
    with stored_ids(corpus.ids({word: place for place, word in enumerate(words)})) as ids:
        reading = read_neighbours(ids, words, wv.counts(), guesses[:, teacher.layout.topic])
        placed = _placed_words(teacher, wv, guesses, reading.contexts)
        is_kept = np.array([not _is_known_ending(teacher, key) for key in wv.index_to_key])
        kept_keys = list(itertools.compress(wv.index_to_key, is_kept))
        contents = _with_words(teacher, kept_keys, wv.counts()[is_kept], placed[is_kept])
        if reading.definitions:
            merged = EcoKeyedVectors.from_contents(contents)
            shorts, vectors = _placed_abbreviations(teacher, merged, reading.definitions)
            counts = np.array([corpus_counts[short] for short in shorts])
            contents = _with_words(merged, shorts, counts, vectors)
        if _is_headed(teacher) or _is_headed(wv):
            contents = _with_terms_and_grammar(contents, teacher, wv.index_to_key, placed, ids)
    return contents


def _is_known_ending(teacher: EcoKeyedVectors, key: Any) -> bool:
    """Whether it is such as "'re", which the teacher has learned to read in pieces.

    A row of its own would replace that knowledge, and hide the teacher's terms that hold it.
    """
    if not isinstance(key, str) or not key.startswith("'") or key in teacher.key_to_index:
        return False
    return "'" in teacher.key_to_index and key[1:] in teacher.key_to_index


def _is_headed(wv: EcoKeyedVectors) -> bool:
    return composition_named(wv.composition).headed


def _weighing_composition(wv: EcoKeyedVectors) -> str:
    """The composition nearest to `wv`'s that gives each part of a vector a fixed length."""
    return "headed" if _is_headed(wv) else "weighted"


def _with_terms_and_grammar(
    contents: Export, teacher: EcoKeyedVectors, keys: list[Any], placed: np.ndarray, ids: StoredIds
) -> Export:
    """Add the teacher's and the text's. `placed` has the vectors of `keys`, the first of `ids`."""
    new_keys = contents.keys[len(teacher) :]
    spellings: Spellings = {}
    for key, row in zip(new_keys, _rows(teacher, new_keys).tolist(), strict=True):
        if row != _ABSENT:
            spellings[key] = teacher.index_to_key[row]
        elif stand_ins := teacher.find_stand_ins([key]):
            spellings[key] = stand_ins[-1]  # as the kernel read it before it had a row

    without_rare_words = (
        np.where(piece < len(keys), piece, UNKNOWN) for piece in ids.sentence_pieces()
    )
    topics = placed[:, teacher.layout.topic]
    expressions, rows = rows_from_contexts(keys, topics, without_rare_words)
    terms = joined_terms(teacher, keys, spellings, expressions, TERM_SHARE * rows)

    grammar = None
    if teacher.grammar is not None:
        grammar = joined_grammar(teacher.grammar, contents.keys, spellings)
    return replace(contents, composition="headed", terms=terms, grammar=grammar)


def _placed_words(
    teacher: EcoKeyedVectors, wv: EcoKeyedVectors, guesses: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """The teacher's `guesses` for `wv`'s words, moved toward what the user's text suggests."""
    layout = teacher.layout
    counts = wv.counts()
    trust = (counts / (counts + HALF_TRUSTED_COUNT)).astype(np.float32)[:, np.newaxis]
    guessed = guesses[:, : layout.trained_size]

    # The shared words show how a trained vector and a word's neighbours translate.
    clues = np.hstack([_trained_directions(wv), contexts])
    is_shared = _rows(teacher, wv.index_to_key) != _ABSENT
    suggested = clues @ linear_map((clues * trust)[is_shared], (guessed * trust)[is_shared])

    # A known word moves farther, the commoner it is in this text than in the teacher's.
    teacher_counts = _counts_of_rarest_pieces(teacher, wv.index_to_key)
    is_new = teacher_counts == _ABSENT
    known_shares = KNOWN_SHARE * counts / (counts + np.maximum(teacher_counts, 0) + 1)
    shares = np.where(is_new, NEW_SHARE, known_shares)
    trained = guessed + shares[:, np.newaxis] * trust * suggested
    trained[is_new, layout.topic] += NEIGHBOURS_SHARE * (trust * contexts)[is_new]

    spelling = spelling_vectors(wv.index_to_key, layout.spelling_size, 1)
    spelling[~is_new] = guesses[~is_new, layout.trained_size :]
    return at_part_lengths(np.hstack([trained, spelling]), layout)


def _trained_directions(wv: EcoKeyedVectors) -> np.ndarray:
    """The words' vectors without their spelling, at length 1."""
    table = wv.contents().words
    size = wv.layout.trained_size
    return unit(np.concatenate([table.decode(rows)[:, :size] for rows in row_ranges(len(wv))]))


def _counts_of_rarest_pieces(teacher: EcoKeyedVectors, keys: list[Any]) -> np.ndarray:
    """How well the teacher knows each key: "new_york" as well as the rarer of its two words."""
    teacher_counts = teacher.counts()
    counts = np.full(len(keys), _ABSENT)
    for place, key in enumerate(keys):
        tokens = []
        for token in teacher.tokenize(_pieces(teacher, key)):
            tokens += teacher.find_stand_ins([token]) or [token]
        if tokens and all(token in teacher.key_to_index for token in tokens):
            counts[place] = min(teacher_counts[teacher.key_to_index[token]] for token in tokens)
    return counts


def _placed_abbreviations(
    teacher: EcoKeyedVectors, merged: EcoKeyedVectors, definitions: Counter[Definition]
) -> tuple[list[Any], np.ndarray]:
    """The abbreviations, and their vectors in `merged` drawn toward their long forms."""
    layout = merged.layout
    shorts = list(dict.fromkeys(definition.short for definition in definitions))
    places = {short: place for place, short in enumerate(shorts)}
    owners = [places[definition.short] for definition in definitions]
    times = np.fromiter(definitions.values(), np.float32)

    # With the counts squared, an abbreviation's usual long form outvotes its stray ones.
    votes = sparse.csr_array((times**2, (owners, np.arange(len(owners)))))
    long_forms = merged.encode([list(definition.long_form) for definition in definitions])
    meanings = at_part_lengths(votes @ long_forms, layout)

    rows = _rows(teacher, shorts)
    established = np.where(rows == _ABSENT, 0, teacher.counts()[rows]) / ESTABLISHED_COUNT
    pulls = DEFINITION_WEIGHT * np.bincount(owners, times) / (1 + established) ** 2
    # An abbreviation keeps at least half of its own spelling.
    strongest_pull = np.full(layout.size, np.inf)
    strongest_pull[layout.trained_size :] = 1
    pulls = np.minimum(pulls[:, np.newaxis], strongest_pull)

    vectors = merged.encode([[short] for short in shorts]) + pulls * meanings
    return shorts, at_part_lengths(vectors, layout)


def _with_words(
    wv: EcoKeyedVectors, keys: list[Any], counts: np.ndarray, vectors: np.ndarray
) -> Export:
    """`wv` with these rows. A word that it has, in any spelling, keeps its count and its weight."""
    old = wv.contents()
    rows = _rows(wv, keys)
    is_new_key = np.array([key not in wv.key_to_index for key in keys])
    table = np.vstack([old.words.decode(), vectors[is_new_key]])
    table[rows[~is_new_key]] = vectors[~is_new_key]
    counts = np.where(rows == _ABSENT, counts, old.counts[rows])
    # A weight of 0 leaves it to the word's count.
    weights = np.where(rows == _ABSENT, np.float32(0), old.weights[rows])
    return replace(
        old,
        keys=old.keys + [key for key in keys if key not in wv.key_to_index],
        counts=np.append(old.counts, counts[is_new_key]),
        weights=np.append(old.weights, weights[is_new_key]),
        words=Table(table),
        composition=_weighing_composition(wv),
        about={name: value for name, value in old.about.items() if name in _INHERITED_META},
    )


def _pieces(teacher: EcoKeyedVectors, key: Any) -> list[Any]:
    """The key, or the words that gensim's `Phrases` joined into it."""
    if isinstance(key, str) and key not in teacher.key_to_index and key.strip("_"):
        return key.split("_")
    return [key]


def _rows(wv: EcoKeyedVectors, keys: list[Any]) -> np.ndarray:
    """The row of each key, or of its other spelling, or `_ABSENT`."""
    rows = np.full(len(keys), _ABSENT)
    for place, key in enumerate(keys):
        tokens = [key] if key in wv.key_to_index else wv.tokenize([key])
        if len(tokens) == 1:
            rows[place] = wv.key_to_index.get(tokens[0], _ABSENT)
    return rows


def at_part_lengths(vectors: np.ndarray, layout: Layout) -> np.ndarray:
    """The vectors with their order, topic and spelling parts as long as a word's."""
    parts = np.split(vectors, [layout.positional_size, layout.trained_size], axis=1)
    lengths = layout.part_lengths
    return np.hstack([unit(part) * length for part, length in zip(parts, lengths, strict=True)])
