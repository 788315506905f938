"""What each text of the dictionaries means, as a vector of the English model.

An English text has that model's vector. Any other has the mean of its groups' texts: at first of
the English ones, and then of all that have a meaning so far. So a word that has no English
translation gets one by way of a third language, and a sense that many sources agree on prevails.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gensim_eco import EcoKeyedVectors
from gensim_eco.layout import Layout
from gensim_eco.lengths import unit_rows
from gensim_eco.tables import row_ranges

from .groups import ENGLISH, Group, Text

# How much a group of each source says. All were chosen on the dev splits.
SAY_OF_SOURCE = {
    "translations": 1.0,
    "glosses in English": 1.0,
    "cross translations": 0.6,
    "wordnets": 0.8,
    "products": 1.5,
    "places": 1.0,
    "names": 1.5,
    "diseases": 1.0,
}
FOREIGN_SAY = 0.5  # of a group's other texts, beside its English ones
ROUNDS = 3


@dataclass
class Meanings:
    """A row of float16 for each text, with a unit order part and a unit topic part."""

    row_of: dict[Text, int]
    rows: np.ndarray

    def has(self, lang: str, text: str) -> bool:
        return (lang, text) in self.row_of


def unit_parts(vectors: np.ndarray, layout: Layout) -> np.ndarray:
    """The order and topic parts of some vectors, each at length 1."""
    vectors = vectors.astype(np.float32, copy=False)
    order = unit_rows(vectors[:, : layout.positional_size])
    return np.hstack([order, unit_rows(vectors[:, layout.topic])])


def english_meanings(english: EcoKeyedVectors, texts: list[str]) -> np.ndarray:
    """The `unit_parts` of English texts, as float16."""
    pieces = (english.encode(texts[rows]) for rows in row_ranges(len(texts)))
    return np.vstack([unit_parts(piece, english.layout).astype(np.float16) for piece in pieces])


def spread_meanings(groups: dict[str, list[Group]], english: EcoKeyedVectors) -> Meanings:
    """The meaning of every text that a chain of groups links with an English one."""
    every_group = (group for source in SAY_OF_SOURCE for group in groups[source])
    texts = list(dict.fromkeys(text for group in every_group for text in group))
    is_english = np.array([lang == ENGLISH for lang, _ in texts])
    say = _say_of_texts(groups, texts, is_english)

    rows = np.zeros((len(texts), english.layout.trained_size), np.float32)
    rows[is_english] = english_meanings(english, [text for lang, text in texts if lang == ENGLISH])
    for _ in range(ROUNDS):
        rows[~is_english] = unit_parts(say @ rows, english.layout)

    known = np.flatnonzero(rows.any(axis=1))
    row_of = {texts[place]: row for row, place in enumerate(known.tolist())}
    return Meanings(row_of, rows[known].astype(np.float16))


def _say_of_texts(
    groups: dict[str, list[Group]], texts: list[Text], is_english: np.ndarray
) -> sparse.csr_array:
    """For each foreign text, how much each other text says of its meaning."""
    place_of = {text: place for place, text in enumerate(texts)}
    members = []
    starts = [0]
    source_says = []
    for source, source_say in SAY_OF_SOURCE.items():
        for group in groups[source]:
            members += [place_of[text] for text in group]
            starts.append(len(members))
            source_says.append(source_say)
    membership = sparse.csr_array((np.ones(len(members), np.float32), members, starts))

    # A group's English texts share one say, and its other texts another.
    say_in_groups = sparse.csr_array(membership.shape, dtype=np.float32)
    for is_of_kind, share in ((is_english, 1.0), (~is_english, FOREIGN_SAY)):
        of_kind = membership * is_of_kind
        each = share * np.array(source_says) / np.maximum(of_kind.sum(axis=1), 1)
        say_in_groups += of_kind * each[:, np.newaxis].astype(np.float32)

    say = (membership.T @ say_in_groups).tocsr()
    say -= sparse.diags_array(say.diagonal())  # no text is evidence of itself
    return say[np.flatnonzero(~is_english)]
