"""Finding the keys that stand in for a word without a row. See `gensim_eco.stand_ins`.

An entry is one number. From its highest bits down, it has a hash of a spelling and its use, the
entry's place among those of that hash, and a key's row. Entries are sorted, so those of one
spelling are neighbours.
"""

cimport cython
from libc.math cimport INFINITY, logf

from .plumbing cimport ECO_HASH_START, eco_hash_step, eco_mix

import numpy as np


# Stored models depend on all of these.
cpdef enum Use:
    WORD = 1
    FIRST_PART = 2  # any part of a compound but the last, with its linking letters
    LAST_PART = 3

cdef enum:
    ROW_BITS = 24
    PLACE_BITS = 2
    HASH_SHIFT = ROW_BITS + PLACE_BITS
    SHORTEST_PART = 2
    SHORTEST_COMPOUND = 6
    LONGEST_COMPOUND = 48
cdef float PART_COST = 100  # more than any rarities add up to, so the fewest parts win

cdef enum:
    BUCKET_BITS = 18  # a hash's highest, which tell where among the entries to look
    NOT_FOUND = -1

ROW_MASK = (1 << ROW_BITS) - 1
MOST_KEYS_FOR_A_SPELLING = MOST_FOR_AN_ENTRY


cdef struct Cut:  # the best way to cut a word up to some letter
    float cost
    Py_ssize_t parts
    Py_ssize_t start  # of the last of those parts
    Py_ssize_t place  # of that part's first entry


cdef inline uint64_t hash_of_use(uint64_t hash_of_letters, uint32_t use) noexcept nogil:
    return eco_mix(eco_hash_step(hash_of_letters, use)) >> HASH_SHIFT


def entries_of(dict rows_by_spelling, Use use):
    """The entries, not yet sorted, that give each spelling its rows in this use."""
    cdef uint64_t hash, place, row
    cdef Py_UCS4 letter
    cdef str spelling
    entries = []
    for spelling, rows in rows_by_spelling.items():
        hash = ECO_HASH_START
        for letter in spelling:
            hash = eco_hash_step(hash, letter)
        hash = hash_of_use(hash, use)
        for place, row in enumerate(rows):
            entries.append(hash << HASH_SHIFT | place << ROW_BITS | row)
    return np.array(entries, np.uint64)


@cython.final
cdef class StandInFinder:
    """The kernel's view of sorted entries, whose rows are all below `word_count`."""

    def __init__(self, entries, Py_ssize_t word_count):
        self.entries = entries
        self.word_count = word_count
        cdef int32_t[::1] sizes = np.zeros((1 << BUCKET_BITS) + 1, np.int32)
        cdef Py_ssize_t place
        for place in range(self.entries.shape[0]):
            if self.row_at(place) >= word_count:
                raise ValueError("A stand-in is no word of the model.")
            sizes[(self.entries[place] >> (64 - BUCKET_BITS)) + 1] += 1
        self.bucket_starts = np.cumsum(sizes, dtype=np.int32)

    cdef inline Py_ssize_t place_of(self, uint64_t hash, uint32_t use) noexcept nogil:
        """The first entry for letters with this hash, or NOT_FOUND."""
        cdef uint64_t wanted = hash_of_use(hash, use)
        cdef Py_ssize_t bucket = wanted >> (64 - HASH_SHIFT - BUCKET_BITS)
        cdef Py_ssize_t place
        for place in range(self.bucket_starts[bucket], self.bucket_starts[bucket + 1]):
            if self.entries[place] >> HASH_SHIFT == wanted:
                return place
        return NOT_FOUND

    cdef inline int32_t row_at(self, Py_ssize_t place) noexcept nogil:
        return self.entries[place] & ((1 << ROW_BITS) - 1)

    cdef Py_ssize_t copy_rows(self, Py_ssize_t place, int32_t *rows) noexcept nogil:
        """Write the rows of the spelling whose first entry is here, and return how many."""
        cdef uint64_t hash = self.entries[place] >> HASH_SHIFT
        cdef Py_ssize_t most = min(MOST_FOR_AN_ENTRY, self.entries.shape[0] - place)
        cdef Py_ssize_t count = 0
        while count < most and self.entries[place + count] >> HASH_SHIFT == hash:
            rows[count] = self.row_at(place + count)
            count += 1
        return count

    cdef Py_ssize_t of_word(
        self, const uint32_t *letters, Py_ssize_t size, int32_t *rows
    ) noexcept nogil:
        """Write the rows that are listed for this very spelling, and return how many."""
        cdef uint64_t hash = ECO_HASH_START
        cdef Py_ssize_t at
        for at in range(size):
            hash = eco_hash_step(hash, letters[at])
        cdef Py_ssize_t place = self.place_of(hash, WORD)
        return 0 if place == NOT_FOUND else self.copy_rows(place, rows)

    cdef Py_ssize_t of_compound(
        self, const uint32_t *letters, Py_ssize_t size, int32_t *rows
    ) noexcept nogil:
        """The same for a word that can be cut into listed parts, from first to last.

        The cut with the fewest parts wins, and of those the one with the commonest keys.
        """
        if not SHORTEST_COMPOUND <= size <= LONGEST_COMPOUND:
            return 0
        cdef Cut[LONGEST_COMPOUND + 1] cuts
        cdef Py_ssize_t start, stop, place
        cdef uint64_t hash
        cdef float cost
        for stop in range(size + 1):
            cuts[stop].cost = INFINITY
        cuts[0] = Cut(0, 0, 0, NOT_FOUND)

        for start in range(size):
            if cuts[start].cost == INFINITY or cuts[start].parts == MOST_PARTS:
                continue
            hash = ECO_HASH_START
            for stop in range(start + 1, size + 1):
                hash = eco_hash_step(hash, letters[stop - 1])
                if stop - start < SHORTEST_PART or stop - start == size:
                    continue
                place = self.place_of(hash, LAST_PART if stop == size else FIRST_PART)
                if place == NOT_FOUND:
                    continue
                cost = cuts[start].cost + PART_COST + logf(self.row_at(place) + 1)
                if cost < cuts[stop].cost:
                    cuts[stop] = Cut(cost, cuts[start].parts + 1, start, place)
        if cuts[size].cost == INFINITY:
            return 0

        # The cuts lead from the last part back to the first.
        cdef Py_ssize_t[MOST_PARTS] places
        cdef Py_ssize_t part, count = 0
        stop = size
        for part in range(cuts[size].parts - 1, -1, -1):
            places[part] = cuts[stop].place
            stop = cuts[stop].start
        for part in range(cuts[size].parts):
            count += self.copy_rows(places[part], rows + count)
        return count
