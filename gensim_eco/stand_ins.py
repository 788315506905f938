"""Keys that stand in for words without a row: inflected forms, rare words and compounds.

Nine languages have millions of word forms, and a row takes some hundred bytes. An entry here takes
eight. It says that "гитарой" means what the key "гитара" does, or "Dinkelmehl" what "dinkel" and
"mehl" do together. Such a word keeps its own spelling part.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._kernels.stand_ins import MOST_KEYS_FOR_A_SPELLING, ROW_MASK, StandInFinder, Use, entries_of
from .store.storage import Store
from .tables import places_among

Listing = Mapping[str, Sequence[Any]]  # the keys that stand in for each spelling, its head last


@dataclass(frozen=True, eq=False)
class StandIns:
    """A model's stand-ins. Make them with `build`.

    Attributes:
        words: the keys that the entries refer to by their places. Being a list of its own, it
            stays right when the vectors' keys are sorted or added to.
        entries: sorted uint64, as `_kernels/stand_ins.pyx` describes them. They hold hashes, so
            the spellings can be looked up but not listed.
    """

    words: list[Any] = field(repr=False)
    entries: np.ndarray = field(repr=False)

    @classmethod
    def build(
        cls, keys: list[Any], whole_words: Listing, first_parts: Listing, last_parts: Listing
    ) -> StandIns:
        """Stand-ins among `keys`, for whole words and for the parts of compounds.

        A whole word is looked up as the model would spell it, and then as `fold` gives it. The
        parts are looked up only in that second way.
        """
        _check_size(keys)
        row_of = {key: row for row, key in enumerate(keys)}
        listings = {Use.WORD: whole_words, Use.FIRST_PART: first_parts, Use.LAST_PART: last_parts}
        entries = []
        for use, listing in listings.items():
            rows_by_spelling = {}
            for spelling, stand_ins in listing.items():
                if not 1 <= len(stand_ins) <= MOST_KEYS_FOR_A_SPELLING:
                    raise ValueError(f"{spelling!r} needs 1 to {MOST_KEYS_FOR_A_SPELLING} keys.")
                rows_by_spelling[spelling] = [row_of[key] for key in stand_ins]
            entries.append(entries_of(rows_by_spelling, use))
        return cls(list(keys), np.sort(np.concatenate(entries)))

    def __repr__(self) -> str:
        return f"<{len(self.entries):,} stand-ins>"

    def over(self, keys: list[Any]) -> StandIns:
        """The same with `keys` as their words. An entry whose key is gone is dropped."""
        if self.words == keys:
            return self
        _check_size(keys)
        old_rows = self.entries & np.uint64(ROW_MASK)
        new_rows = places_among(keys, self.words)[old_rows]
        is_kept = new_rows >= 0
        entries = (self.entries - old_rows)[is_kept] + new_rows[is_kept].astype(np.uint64)
        return StandIns(list(keys), np.sort(entries))

    def finder(self, keys: list[Any]) -> StandInFinder:
        """The kernel's view, for vectors with these keys."""
        return StandInFinder(self.over(keys).entries, len(keys))

    def tables(self, keys: list[Any]) -> dict[str, np.ndarray]:
        """The arrays to store beside these keys."""
        return {"stand_ins": self.over(keys).entries}

    @classmethod
    def read(cls, store: Store, keys: list[Any]) -> StandIns:
        """The stand-ins in a store, over its own memory, after checking every entry."""
        entries = store.table("stand_ins", "uint64", None)
        is_sorted = (entries[1:] >= entries[:-1]).all()
        if not is_sorted or ((entries & np.uint64(ROW_MASK)) >= len(keys)).any():
            raise store.damaged("its stand-ins do not fit its words")
        return cls(list(keys), entries)


def _check_size(keys: list[Any]) -> None:
    if len(keys) > ROW_MASK:
        raise ValueError(
            f"Vectors with stand-ins may have {ROW_MASK:,} keys, and these have {len(keys):,}. "
            "Raise `min_count`, or set `stand_ins` to None."
        )
