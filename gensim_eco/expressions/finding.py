"""Finding a corpus's fixed expressions: words that stand together far more often than by chance.

An expression is two or three words in a row, or two with two links between them, as in "state of
the art". A link is a very common word. The counts are exact and spill to a temporary file, so
memory does not grow with the corpus, and nothing is left to chance.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..counting import DiskCounter, hash_runs
from ..training.pieces import StoredIds, stored_ids
from .inflection import find_bases

MIN_COUNT = 5
# Association is normalised pointwise mutual information: 0 is chance, and 1 is never apart.
LEAST_ASSOCIATION = 0.3
LEAST_ASSOCIATION_WITH_A_LINK = 0.55  # at an edge: "of the" has less, and "according to" more
LINK_SHARE = 0.002  # a word that makes up more of the text is a link
PADDING = -1
_LONGEST = 4
_HYPHEN = "-"
# One form of an expression may be rarer and looser than all of them together.
_MIN_COUNT_OF_A_FORM = 2
_SLACK_OF_A_FORM = 0.1
_MOST_FORMS = 1_000_000
_LENGTH_BITS = 3  # the lowest of a counted place. The rest is where in the corpus the run starts


@dataclass(frozen=True)
class Expressions:
    """The expressions of a corpus, the commonest first.

    Attributes:
        rows: each expression's word ids in its commonest form, padded with `PADDING`.
        counts: how often each occurs, in all of its forms.
        bases: for each word id, that of its base form, which is mostly itself.
    """

    rows: np.ndarray
    counts: np.ndarray
    bases: np.ndarray

    @classmethod
    def none(cls) -> "Expressions":
        """No expressions."""
        nothing = np.zeros(0, np.int64)
        return cls(np.zeros((0, _LONGEST), np.int32), counts=nothing, bases=nothing)

    def __len__(self) -> int:
        return len(self.rows)

    def in_base_forms(self) -> "Expressions":
        """The same expressions with every word in its base form."""
        return replace(self, rows=base_ids(self.rows, self.bases))

    def spelled(self, keys: list[Any]) -> list[list[Any]]:
        """Each expression's words."""
        return [[keys[word] for word in unpadded(row)] for row in self.rows.tolist()]

    def base_forms(self, keys: list[Any]) -> dict[Any, Any]:
        """The base of each word that is not its own."""
        pairs = enumerate(self.bases.tolist())
        return {keys[word]: keys[base] for word, base in pairs if word != base}

    def only(self, chosen: np.ndarray | slice) -> "Expressions":
        """Some of the expressions."""
        return Expressions(self.rows[chosen], self.counts[chosen], self.bases)


def searchable_ids(
    keys: list[Any], corpus: Iterable[np.ndarray]
) -> AbstractContextManager[StoredIds]:
    """A corpus's ids without its hyphens, which the kernel passes over when it finds a term."""
    if _HYPHEN not in keys:
        return stored_ids(corpus)
    hyphen = keys.index(_HYPHEN)
    return stored_ids(ids[ids != hyphen] for ids in corpus)


def find_expressions(keys: list[Any], ids: StoredIds, limit: int) -> Expressions:
    """Up to `limit` expressions in `searchable_ids`, which are places in `keys`."""
    word_counts = ids.word_counts(len(keys))
    is_word = np.array([any(map(str.isalpha, str(key))) for key in keys])
    is_link = is_word & (word_counts > LINK_SHARE * len(ids))

    forms, form_counts = _count_runs(ids, is_word, is_link)
    margins = _margins(forms, form_counts, word_counts, is_link, len(ids))
    could_be_fixed = margins >= -_SLACK_OF_A_FORM
    forms = forms[could_be_fixed]
    form_counts = form_counts[could_be_fixed]

    bases = find_bases(keys, word_counts, map(unpadded, forms.tolist()))
    found = _joined(forms, form_counts, bases)
    base_counts = np.bincount(bases, word_counts, minlength=len(keys))
    margins = _margins(found.in_base_forms().rows, found.counts, base_counts, is_link, len(ids))
    is_fixed = (found.counts >= MIN_COUNT) & (margins >= 0)
    return found.only(is_fixed).only(slice(limit))


def base_ids(ids: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """Each word id's base. Negative ids stay as they are."""
    return np.where(ids >= 0, bases[np.maximum(ids, 0)], ids)


def lengths_of(rows: np.ndarray) -> np.ndarray:
    """The number of words in each padded row."""
    return np.count_nonzero(rows != PADDING, axis=1)


def unpadded(row: list[int]) -> tuple[int, ...]:
    """A row's word ids."""
    return tuple(word for word in row if word != PADDING)


def _margins(
    rows: np.ndarray, counts: np.ndarray, word_counts: np.ndarray, is_link: np.ndarray, tokens: int
) -> np.ndarray:
    """By how much the association of each row's first and last word exceeds what it needs."""
    first = rows[:, 0]
    last = rows[np.arange(len(rows)), lengths_of(rows) - 1]
    by_chance = word_counts[first] / tokens * word_counts[last]
    association = np.log(counts / by_chance) / np.log(tokens / counts)
    has_link = is_link[first] | is_link[last]
    return association - np.where(has_link, LEAST_ASSOCIATION_WITH_A_LINK, LEAST_ASSOCIATION)


def _joined(forms: np.ndarray, counts: np.ndarray, bases: np.ndarray) -> Expressions:
    """One expression for all forms that have the same bases. `forms` has the commonest first."""
    _, firsts, groups = np.unique(
        base_ids(forms, bases), axis=0, return_index=True, return_inverse=True
    )
    totals = np.bincount(groups.ravel(), counts).astype(np.int64)
    order = np.lexsort((firsts, -totals))
    return Expressions(forms[firsts[order]], totals[order], bases)


def _count_runs(
    ids: StoredIds, is_word: np.ndarray, is_link: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The commonest runs of words that have an expression's shape as rows, and their counts."""
    with tempfile.TemporaryFile() as file:
        counter = DiskCounter(file)
        offset = 0
        for piece in ids.sentence_pieces():
            for length, starts in _runs(piece, is_word, is_link):
                places = ((offset + starts) << _LENGTH_BITS) | length
                counter.add(hash_runs(piece, starts, length), places)
            offset += len(piece)
        records = counter.most_common(_MOST_FORMS, _MIN_COUNT_OF_A_FORM)
    starts, lengths = np.divmod(records["place"].astype(np.int64), 1 << _LENGTH_BITS)
    return _read_runs(ids, starts, lengths), records["count"]


def _read_runs(ids: StoredIds, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The runs at these places of the corpus, as rows. Only their hashes were counted."""
    rows = np.full((len(starts), _LONGEST), PADDING, np.int32)
    offset = 0
    for piece in ids.sentence_pieces():
        here = np.flatnonzero((starts >= offset) & (starts < offset + len(piece)))
        for step in range(_LONGEST):
            long_enough = here[lengths[here] > step]
            rows[long_enough, step] = piece[starts[long_enough] - offset + step]
        offset += len(piece)
    return rows


def _runs(
    piece: np.ndarray, is_word: np.ndarray, is_link: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Each length, with the places in the piece at which such a candidate starts."""
    # The ids -1 and -2, for an unknown word and a sentence's end, read the two added places.
    word = np.append(is_word, [False, False])[piece]
    link = np.append(is_link, [False, False])[piece]
    content = word & ~link
    yield 2, np.flatnonzero(word[:-1] & word[1:])
    yield 3, np.flatnonzero(content[:-2] & word[1:-1] & content[2:])
    yield 4, np.flatnonzero(content[:-3] & link[1:-2] & link[2:-1] & content[3:])
