"""Finding names by keys, for what neither spelling nor vectors bring near.

A name is found by its letters without its legal form and brackets, by its initials, and by any
sense that it has as a whole. An acronym is found by the initials of a query.
"""

import numpy as np

from .._kernels.pairing import Role
from .hashing import find_sorted, places_within
from .names import NOT_MAIN, Names

MOST_FOUND = 8  # for one query
_BASE = np.uint64(0x9E3779B97F4A7C15)  # of the polynomial that hashes letters
# These tell a name's letters, as an acronym to be found, from its initials.
_AS_ACRONYM = np.uint64(1 << 62)
_AS_INITIALS = np.uint64(1 << 63)


class KeyIndex:
    """The keys of a list's names."""

    def __init__(self, names: Names) -> None:
        rows, keys = _keys(names, of_letters=_AS_ACRONYM, of_initials=_AS_INITIALS)
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._rows = rows[order].astype(np.int32)

    def find(self, queries: Names) -> np.ndarray:
        """For each query the names that share a key with it, padded with -1."""
        rows, keys = _keys(queries, of_letters=_AS_INITIALS, of_initials=_AS_ACRONYM)
        by_query = np.argsort(rows, kind="stable")
        asked, places = find_sorted(self._keys, keys[by_query], MOST_FOUND)
        askers = rows[by_query][asked]
        columns = places_within(np.bincount(askers, minlength=len(queries)))

        found = np.full((len(queries), MOST_FOUND), -1, np.int32)
        fits = columns < MOST_FOUND
        found[askers[fits], columns[fits]] = self._rows[places[fits]]
        return found


def _keys(
    names: Names, of_letters: np.uint64, of_initials: np.uint64
) -> tuple[np.ndarray, np.ndarray]:
    """Names' rows, each with one of its keys. The surer kinds of key come first."""
    owners = np.repeat(np.arange(len(names)), np.diff(names.starts))
    is_main = (names.parts & NOT_MAIN) == 0
    is_small = np.isin(names.roles[names.words], (Role.SMALL, Role.MARKER))

    sizes = np.diff(names.latin_starts)
    spelling_hashes = _hash_runs(names.latin.astype(np.uint64), places_within(sizes), sizes)
    first_letters = names.latin[names.latin_starts[:-1]].astype(np.uint64)

    def joined(chosen: np.ndarray, hashes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """For each name, the hash of its chosen words' letters, run together."""
        words = names.words[chosen]
        counts = np.bincount(owners[chosen], minlength=len(names))
        offsets = lengths[words].cumsum() - lengths[words]
        first_words = np.arange(len(words)) - places_within(counts)
        return _hash_runs(hashes[words], offsets - offsets[first_words], counts)

    ones = np.ones_like(sizes)
    letters = joined(is_main, spelling_hashes, sizes)
    initials = joined(is_main & ~is_small, first_letters, ones)
    all_initials = joined(is_main, first_letters, ones)  # "DoD"
    with_legal_form = joined(~is_small, first_letters, ones)  # "BBC"

    rows = np.arange(len(names))
    is_one_word = np.bincount(owners[is_main], minlength=len(names)) == 1
    has_initials = np.diff(names.starts) > 1
    sense_rows, senses = names.whole_senses
    kinds = [
        (rows, letters),
        (sense_rows, senses.astype(np.uint64)),
        (rows[is_one_word], letters[is_one_word] ^ of_letters),
        (rows[has_initials], initials[has_initials] ^ of_initials),
    ]
    for other in (all_initials, with_legal_form):
        is_new = has_initials & (other != initials)
        kinds.append((rows[is_new], other[is_new] ^ of_initials))
    all_rows, all_keys = (np.concatenate(arrays) for arrays in zip(*kinds, strict=True))
    return all_rows[all_keys != 0], all_keys[all_keys != 0]


def _hash_runs(items: np.ndarray, powers: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For runs of items laid end to end, the sum of each item times the base to its power."""
    sums = np.append(np.uint64(0), (items * _BASE ** powers.astype(np.uint64)).cumsum())
    ends = sizes.cumsum()
    return sums[ends] - sums[ends - sizes]
