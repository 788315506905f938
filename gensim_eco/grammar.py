"""A few numbers for each word, by which the composition "headed" reads a phrase's structure.

The *head* is the word that says what kind of thing a phrase is: "milk" in "chocolate milk", and
"glass" in "a glass of milk". It is the first word that ends a noun phrase. The chance that a word
does so is the logistic function of its own `closes` plus the next word's `closes_previous`, and
is 1 for the last word. The head's order part is added to the phrase's.

A *role* is what a marker such as "from" or "to" gives to the words after it, until one of them
ends a noun phrase. It multiplies each of their topic columns by 1 plus a gain.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ._kernels.weighing import Weigher
from .layout import Layout
from .store.storage import Store
from .tables import check_finite, places_among

# The columns of a grammar's table.
CLOSES = 0  # log odds that the word ends a noun phrase
CLOSES_PREVIOUS = 1  # what it adds to those log odds of the word before it
HEAD = 2  # the weight of its order part when it is the head
SLOTS = 3  # its weight in the slots at the phrase's edges
STEP = 4  # how many places it moves its neighbours away from an edge
COLUMNS = 5

# After a row for each word, the table has these two.
UNSEEN_WORD = -2
UNSEEN_MARK = -1


@dataclass(frozen=True, eq=False)
class Grammar:
    """A model's grammar. It lists its own words, so the vectors' keys may be sorted or added to.

    Attributes:
        words: the words that have a row in `table`. Any other is read as an unseen word.
        table: float16, with `COLUMNS` columns and two more rows than there are words.
        markers: the words that give a role.
        role_gains: float32, with a row for each marker and a column for each of the topic part.
        reach: in a phrase of more steps than this, the order part shrinks in proportion.
        spells_codes: whether an unseen code, such as "kdl46v3" or "90210", has only its spelling
            part. Its n-grams would suggest a meaning by chance, and are slow to add up.
    """

    words: list[Any] = field(repr=False)
    table: np.ndarray = field(repr=False)
    markers: list[str]
    role_gains: np.ndarray = field(repr=False)
    reach: float
    spells_codes: bool = False

    def __post_init__(self) -> None:
        if not (
            self.table.shape == (len(self.words) + 2, COLUMNS)
            and self.role_gains.ndim == 2
            and len(self.role_gains) == len(self.markers)
            and self.reach > 0
        ):
            raise ValueError("the grammar's tables do not fit its words")

    def over(self, keys: list[Any]) -> Grammar:
        """The same grammar with `keys` as its words."""
        if self.words == keys:
            return self
        rows = places_among(self.words, keys)
        rows[rows < 0] = UNSEEN_WORD
        table = self.table[np.append(rows, [UNSEEN_WORD, UNSEEN_MARK])]
        return replace(self, words=list(keys), table=table)

    def give_to(self, weigher: Weigher, keys: list[Any], row_of: dict[Any, int]) -> None:
        """Hand it to the kernel of vectors with these keys."""
        table = self.over(keys).table.astype(np.float32)
        roles = np.full(len(table), -1, np.int32)
        for role, marker in enumerate(self.markers):
            if marker in row_of:
                roles[row_of[marker]] = role
        gains = np.ascontiguousarray(self.role_gains, np.float32)
        weigher.set_grammar(table, roles, gains, self.reach, self.spells_codes)

    def description(self) -> dict[str, Any]:
        """What a manifest says of it."""
        return {
            "markers": self.markers,
            "reach": float(self.reach),
            "spells_codes": self.spells_codes,
        }

    def tables(self, keys: list[Any]) -> dict[str, np.ndarray]:
        """The arrays to store beside these keys."""
        tables: dict[str, np.ndarray] = {
            "grammar": self.over(keys).table.astype(np.float16, copy=False),
            "role_gains": self.role_gains.astype(np.float32, copy=False),
        }
        for table in tables.values():
            check_finite(table)
        return tables

    @classmethod
    def read(cls, store: Store, keys: list[Any], layout: Layout) -> Grammar:
        """The grammar in a store, over its own memory."""
        described = store.meta["grammar"]
        markers = list(described["markers"])
        return cls(
            words=list(keys),
            table=store.table("grammar", "float16", len(keys) + 2, COLUMNS),
            markers=markers,
            role_gains=store.table("role_gains", "float32", len(markers), layout.topic_size),
            reach=described["reach"],
            spells_codes=bool(described.get("spells_codes")),
        )
