"""What kind of thing each of WordNet's names and definitions is, as a vector of its ancestors."""

from __future__ import annotations

import functools
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from gensim_eco.lengths import unit_rows

from ..leaks import Leaks
from .dictionaries import Dictionaries, Synset
from .pairs import allowed_synsets, sense_weights

LEAST_DESCENDANTS = 20  # an ancestor with fewer is too narrow to be called a kind


class Kinds(NamedTuple):
    """Texts, each with the row of its kind in `vectors` and the weight of that sense."""

    texts: list[str]
    rows: np.ndarray
    weights: np.ndarray
    vectors: np.ndarray


def wordnet_kinds(dictionaries: Dictionaries, leaks: Leaks, width: int) -> Kinds:
    """The kinds of the members and definitions of the synsets that hold no benchmark's pair."""
    allowed = allowed_synsets(dictionaries, leaks)
    weight_of = sense_weights(dictionaries)
    texts = []
    rows = []
    weights = []
    for row, synset in enumerate(allowed):
        texts += [*synset.members, synset.definition]
        rows += [row] * (len(synset.members) + 1)
        weights += [weight_of[member, synset.id] ** 2 for member in synset.members] + [1]
    vectors = _on_principal_axes(_ancestry(dictionaries.synsets, allowed), width)
    return Kinds(texts, np.array(rows), np.array(weights, np.float32), vectors)


def _ancestry(synsets: dict[str, Synset], allowed: list[Synset]) -> sparse.csr_array:
    """A row for each synset, with a column for each ancestor. A rarer one weighs more."""

    @functools.cache
    def lineage(key: str) -> frozenset[str]:
        parents = [parent for parent in synsets[key].hypernyms if parent in synsets]
        return frozenset([key]).union(*map(lineage, parents))

    features = [lineage(synset.id) | {synset.category} for synset in allowed]
    descendants = Counter(feature for row in features for feature in row)
    kinds = sorted(kind for kind, count in descendants.items() if count >= LEAST_DESCENDANTS)
    column_of = {kind: column for column, kind in enumerate(kinds)}

    matrix = sparse.lil_array((len(allowed), len(kinds)), dtype=np.float32)
    for row, row_features in enumerate(features):
        for kind in row_features & column_of.keys():
            matrix[row, column_of[kind]] = np.log(len(allowed) / descendants[kind])
    return matrix.tocsr()


def _on_principal_axes(matrix: sparse.csr_array, width: int) -> np.ndarray:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix = sparse.diags_array(1 / np.maximum(lengths, 1e-6)) @ matrix
    _, _, axes = svds(matrix, width, random_state=0)
    # Mixing the axes spreads each kind over all of the order part's slots.
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))
    return unit_rows(matrix @ axes.T @ rotation).astype(np.float32)
