"""Each term's row: what must be added to its words to reach its teachers and its definitions."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from gensim_eco import EcoKeyedVectors
from gensim_eco.export_format import Export
from gensim_eco.lengths import unit_rows
from gensim_eco.tables import Table
from gensim_eco.teaching.fitting import linear_map
from gensim_eco.terms import Terms

from .inflections import pronoun_bases, with_any_possessor
from .pairs import Pair
from .vocabulary import as_term

# How much a partner from each source says of a term's topic, and of its kind.
SAY_OF_SOURCE = {
    "wordnet definitions": (1.0, 1.0),
    "wiktionary definitions": (1.0, 1.0),
    "hypernyms": (0.4, 1.0),
    "wordnet synonyms": (0.7, 1.0),
    "wiktionary synonyms": (0.7, 1.0),
    "translations": (0.7, 1.0),
    "as one word": (1.0, 1.0),
}
BOTH_WAYS = ("wordnet synonyms", "wiktionary synonyms", "translations")
ROUNDS = 2  # in the second, the terms within the partners count too


@dataclass(frozen=True)
class TermSettings:
    """All were chosen on the dev splits. Each is a length, with a word's part as the unit."""

    teachers: float = 0.7
    partners: float = 1.8
    topic_removed: float = 0.9  # of what the words say by themselves
    kind: float = 1.0  # of the partners
    guessed_kind: float = 1.3  # from the teachers
    kind_removed: float = 0.5
    lasting: float = 0.0


@dataclass
class Partners:
    """Texts that explain the terms, and a matrix of each one's say for each term."""

    texts: list[str]
    topic_say: sparse.csr_array
    kind_say: sparse.csr_array


def partners_of(terms: list[str], pairs: dict[str, list[Pair]]) -> Partners:
    """The definitions, synonyms and hypernyms of these terms."""
    row_of_term = {term: row for row, term in enumerate(terms)}
    texts = []
    rows = []
    says = []
    for source, say in SAY_OF_SOURCE.items():
        directed = list(pairs[source])
        if source in BOTH_WAYS:
            directed += [Pair(pair.second, pair.first, pair.weight) for pair in pairs[source]]
        for term, partner, weight in directed:
            row = None if term.isalpha() else row_of_term.get(as_term(term))
            if row is not None:
                texts.append(partner)
                rows.append(row)
                says.append([weight * part for part in say])

    places = (rows, range(len(texts)))
    shape = (len(terms), len(texts))
    topic_say, kind_say = np.array(says, np.float32).T
    return Partners(
        texts=texts,
        topic_say=sparse.csr_array((topic_say, places), shape),
        kind_say=sparse.csr_array((kind_say, places), shape),
    )


def map_to_kinds(word_targets: np.ndarray, word_kinds: np.ndarray) -> np.ndarray:
    """The matrix that guesses a kind from the teachers' target, as the words show it."""
    return linear_map(word_targets.astype(np.float32), word_kinds)


def with_terms(
    model: Export,
    terms: list[str],
    targets: np.ndarray,
    to_kind: np.ndarray,
    partners: Partners,
    bases: dict[str, str],
    settings: TermSettings,
) -> Export:
    """The model with a row for each of `terms`, whose `targets` are the teachers'."""
    layout = model.layout
    expressions = [term.split() for term in terms]
    variants = [
        (variant, row)
        for row, variant in enumerate(map(with_any_possessor, expressions))
        if variant != expressions[row] and len(variant) > 1
    ]

    def unit_parts(export: Export, phrases: list) -> tuple[np.ndarray, np.ndarray]:
        vectors = EcoKeyedVectors.from_contents(export).encode(phrases)
        return unit_rows(vectors[:, : layout.positional_size]), unit_rows(vectors[:, layout.topic])

    literal_kinds, literal_topics = unit_parts(model, expressions)
    guessed_kinds = unit_rows(targets.astype(np.float32) @ to_kind)
    for _ in range(ROUNDS):
        partner_kinds, partner_topics = unit_parts(model, partners.texts)
        meant_kinds = unit_rows(partners.kind_say @ partner_kinds)
        kinds = settings.kind * meant_kinds + settings.guessed_kind * guessed_kinds
        kinds -= settings.kind_removed * literal_kinds

        topics = settings.teachers * unit_rows(targets[:, : layout.topic_size].astype(np.float32))
        topics += settings.partners * unit_rows(partners.topic_say @ partner_topics)
        topics -= settings.topic_removed * literal_topics

        order_length, topic_length, _ = layout.part_lengths
        table = Table.of_int4(np.hstack([order_length * kinds, topic_length * topics]))
        built = Terms.build(expressions, table, settings.lasting, bases | pronoun_bases(), variants)
        model = replace(model, terms=built.over(model.keys))
    return model
