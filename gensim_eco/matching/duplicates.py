"""The groups of duplicates among a list's names."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from .batches import in_threads
from .entries import Entries
from .features import Evidence
from .grouping import average_linkage
from .scorer import Scorer
from .search import NameSearch, Queries
from .verdicts import Label

_NAMES_AT_ONCE = 2048
_LEAST_CHANCE = 0.02  # of a pair that is worth keeping in memory
# In place of a chance, so that "Mercury" can't draw the planet and the element into one group.
_VETO = -0.5


def duplicate_chances(
    search: NameSearch, scorer: Scorer, workers: int, progress: Callable[[float], None] | None
) -> sparse.csr_array:
    """A symmetric matrix with the chance of two forms being duplicates, where it matters."""
    size = len(search.texts)
    blocks = [sparse.csr_array((0, size))]
    if size == 0:
        return blocks[0]
    profile = search.profile

    def block_of(queries: Queries) -> sparse.csr_array:
        evidence = search.evidence(queries).with_columns(profile)
        chances = scorer.duplicate_chances(evidence, size)
        is_vetoed = (chances < 0.5) & _are_rivals(evidence)
        chances[is_vetoed] = _VETO
        kept = (chances >= _LEAST_CHANCE) | is_vetoed
        places = (evidence.queries[kept], evidence.names[kept])
        return sparse.csr_array((chances[kept], places), (len(queries.names), size))

    batches = np.array_split(np.arange(size), -(-size // _NAMES_AT_ONCE))
    for block in in_threads(block_of, map(search.read_rows, batches), len(batches), workers):
        blocks.append(block)
        if progress:
            progress((len(blocks) - 1) / len(batches))
    chances = sparse.vstack(blocks, "csr")
    # Only one name of a pair may have had the other among its candidates.
    return chances.maximum(chances.T)


def _are_rivals(evidence: Evidence) -> np.ndarray:
    """Whether two names agree but for a number, a sign or their qualifiers."""
    has_conflict = evidence.features(["conflicting_numbers", "conflicting_others"]).any(axis=1)
    asides_differ = evidence.features(["query.lost.aside", "name.lost.aside"]).all(axis=1)
    changes = evidence.features(["query.changed", "name.changed"]).max(axis=1)
    rest_agrees = ~evidence.features(["query.lost.main", "name.lost.main"]).any(axis=1)
    return (has_conflict & (changes <= 1)) | (asides_differ & rest_agrees)


def group_numbers(
    entries: Entries, chances: sparse.csr_array, threshold: float, labels: list[Label]
) -> list[int]:
    """A number for each entry, from 0 in order. A missing name is a group of its own."""
    # The things to be grouped are the forms, and any name that a label parts from its own form.
    node_of_place = entries.forms.copy()
    size = chances.shape[0]
    for label in labels:
        is_one_form = entries.form_named(label.query) == entries.form_named(label.name)
        if is_one_form and not label.is_match and label.query != label.name:
            node_of_place[entries.places_of(label.query)] = size
            size += 1
    chances.resize((size, size))

    together: list[tuple[int, int]] = []
    apart: list[tuple[int, int]] = []
    for label in labels:
        nodes = [node_of_place[entries.places_of(text)[0]] for text in (label.query, label.name)]
        (together if label.is_match else apart).append((int(nodes[0]), int(nodes[1])))
    group_of_node = average_linkage(chances, threshold, together, apart)

    number_of_group: dict[tuple[str, int], int] = {}
    numbers = []
    for place, node in enumerate(node_of_place.tolist()):
        is_missing = not entries.names[place].strip()
        group = ("missing", place) if is_missing else ("linked", group_of_node[node])
        numbers.append(number_of_group.setdefault(group, len(number_of_group)))
    return numbers
