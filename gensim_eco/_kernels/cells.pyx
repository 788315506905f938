"""How alike two cells are spelt, and which rows share the rarest keys with a row.

A cell is a run of words, and its letters are stored without the spaces between them.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from .plumbing cimport ECO_HASH_START, eco_hash_step, eco_mix

import numpy as np


cdef enum:
    MOST_EDITS = 2  # more are counted as one more than this
    MOST_WORDS = 64  # of a cell that are aligned with the other's
    SHORTEST_WITH_A_TYPO = 4
    SHORTEST_WITH_TWO = 7

# What a word counts for beside the same word with a typo, two typos, or cut short.
cdef float ONE_TYPO = 0.9
cdef float TWO_TYPOS = 0.75
cdef float SHORTENED = 0.8


cdef struct Text:
    const uint32_t *letters
    Py_ssize_t size


# One key of a row, and how many rows hold it.
cdef struct Posting:
    int64_t size
    int32_t key


def span_hashes(const uint32_t[::1] letters, const int64_t[::1] starts, const int64_t[::1] ends):
    """A hash of the letters from each start to its end."""
    cdef uint64_t[::1] hashes = np.empty(starts.shape[0], np.uint64)
    cdef Py_ssize_t span, place
    cdef uint64_t state
    with nogil:
        for span in range(starts.shape[0]):
            state = ECO_HASH_START
            for place in range(starts[span], ends[span]):
                state = eco_hash_step(state, letters[place])
            hashes[span] = eco_mix(state)
    return np.asarray(hashes)


cdef inline Text after(Text text, Py_ssize_t skipped) noexcept nogil:
    return Text(text.letters + skipped, text.size - skipped)


cdef inline bint is_number(Text word) noexcept nogil:
    return ord("0") <= word.letters[0] <= ord("9")


cdef inline Py_ssize_t shared_start(Text a, Text b) noexcept nogil:
    cdef Py_ssize_t count = 0
    while count < min(a.size, b.size) and a.letters[count] == b.letters[count]:
        count += 1
    return count


cdef inline Py_ssize_t shared_end(Text a, Text b) noexcept nogil:
    cdef Py_ssize_t count = 0
    while count < min(a.size, b.size):
        if a.letters[a.size - 1 - count] != b.letters[b.size - 1 - count]:
            break
        count += 1
    return count


cdef Py_ssize_t edits(Text a, Text b, Py_ssize_t most) noexcept nogil:
    """How many letters are added, dropped, changed or swapped, or `most` + 1 if it takes more."""
    if a.size - b.size > most or b.size - a.size > most:
        return most + 1
    cdef Py_ssize_t same = shared_start(a, b)
    a = after(a, same)
    b = after(b, same)
    if a.size == 0 or b.size == 0:
        return a.size + b.size
    if most == 0:
        return 1

    cdef Py_ssize_t rest = edits(after(a, 1), after(b, 1), most - 1)
    rest = min(rest, edits(after(a, 1), b, most - 1))
    rest = min(rest, edits(a, after(b, 1), most - 1))
    if a.size > 1 and b.size > 1 and a.letters[0] == b.letters[1] and a.letters[1] == b.letters[0]:
        rest = min(rest, edits(after(a, 2), after(b, 2), most - 1))
    return rest + 1


cdef bint abbreviates(Text brief, Text word) noexcept nogil:
    """Whether it is the word's start, as in "ave", or keeps both of its ends, as in "blvd"."""
    cdef Py_ssize_t found = shared_start(brief, word)
    if found == brief.size:
        return True
    if found == 0 or brief.size > 4 or shared_end(brief, word) == 0:
        return False
    cdef Py_ssize_t place
    for place in range(found, word.size):
        if found < brief.size and word.letters[place] == brief.letters[found]:
            found += 1
    return found == brief.size


cdef float word_likeness(Text a, Text b) noexcept nogil:
    """1 for the same word, and 0 for two that have nothing to do with each other."""
    if a.size > b.size:
        a, b = b, a
    if a.size == b.size and shared_start(a, b) == a.size:
        return 1
    if is_number(a):
        return 0  # another number is another thing

    cdef Py_ssize_t allowed = 0
    if b.size >= SHORTEST_WITH_TWO:
        allowed = 2
    elif b.size >= SHORTEST_WITH_A_TYPO:
        allowed = 1
    cdef Py_ssize_t needed = edits(a, b, allowed)
    if needed == 1 and allowed >= 1:
        return ONE_TYPO
    if abbreviates(a, b):
        return SHORTENED
    if needed <= allowed:
        return TWO_TYPOS
    return 0


@cython.final
cdef class CellView:
    """Some cells. Cell i has the words from `starts[i]` to `starts[i + 1]`, and so on down."""

    cdef const uint32_t[::1] letters
    cdef const int64_t[::1] letter_starts
    cdef const int64_t[::1] starts
    cdef const float[::1] weights

    def __init__(self, letters, letter_starts, starts, weights):
        self.letters = letters
        self.letter_starts = letter_starts
        self.starts = starts
        self.weights = weights

    cdef inline Text words(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        cdef Py_ssize_t start = self.letter_starts[first]
        return Text(&self.letters[0] + start, self.letter_starts[end] - start)

    cdef inline Text whole(self, Py_ssize_t cell) noexcept nogil:
        return self.words(self.starts[cell], self.starts[cell + 1])

    cdef float weighted_mean(
        self, Py_ssize_t first_word, Py_ssize_t count, const float *values
    ) noexcept nogil:
        cdef float total = 0
        cdef float weight = 0
        cdef Py_ssize_t i
        for i in range(count):
            total += self.weights[first_word + i] * values[i]
            weight += self.weights[first_word + i]
        return total / weight

    cdef bint has_lone_number(
        self, Py_ssize_t first_word, Py_ssize_t count, const float *likenesses
    ) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(count):
            if likenesses[i] == 0 and is_number(self.words(first_word + i, first_word + i + 1)):
                return True
        return False

    def spelling(self, CellView others, const int64_t[::1] cells, const int64_t[::1] other_cells):
        """For each pair of cells, a row: its edits, and the letters it shares at each end."""
        cdef int32_t[:, ::1] found = np.empty((cells.shape[0], 3), np.int32)
        cdef Py_ssize_t pair
        cdef Text a, b
        with nogil:
            for pair in range(cells.shape[0]):
                a = self.whole(cells[pair])
                b = others.whole(other_cells[pair])
                found[pair, 0] = edits(a, b, MOST_EDITS)
                found[pair, 1] = shared_start(a, b)
                found[pair, 2] = shared_end(a, b)
        return np.asarray(found)

    def covers(self, CellView others, const int64_t[::1] cells, const int64_t[::1] other_cells):
        """For each pair of filled cells: a row with how much of each one's weight the other has,
        and whether each has a number that the other lacks.
        """
        cdef float[:, ::1] found = np.empty((cells.shape[0], 2), np.float32)
        cdef uint8_t[::1] clashes = np.empty(cells.shape[0], np.uint8)
        cdef float best[MOST_WORDS]
        cdef float other_best[MOST_WORDS]
        cdef Py_ssize_t pair, start, other_start, count, other_count, i, j
        cdef float likeness
        with nogil:
            for pair in range(cells.shape[0]):
                start = self.starts[cells[pair]]
                other_start = others.starts[other_cells[pair]]
                count = min(self.starts[cells[pair] + 1] - start, MOST_WORDS)
                other_count = min(others.starts[other_cells[pair] + 1] - other_start, MOST_WORDS)
                memset(best, 0, count * sizeof(float))
                memset(other_best, 0, other_count * sizeof(float))
                for i in range(count):
                    for j in range(other_count):
                        likeness = word_likeness(
                            self.words(start + i, start + i + 1),
                            others.words(other_start + j, other_start + j + 1),
                        )
                        best[i] = max(best[i], likeness)
                        other_best[j] = max(other_best[j], likeness)
                found[pair, 0] = self.weighted_mean(start, count, best)
                found[pair, 1] = others.weighted_mean(other_start, other_count, other_best)
                clashes[pair] = (
                    self.has_lone_number(start, count, best)
                    and others.has_lone_number(other_start, other_count, other_best)
                )
        return np.asarray(found), np.asarray(clashes).view(bool)


cdef int rarest_first(const void *first, const void *second) noexcept nogil:
    cdef const Posting *a = <const Posting *>first
    cdef const Posting *b = <const Posting *>second
    if a.size != b.size:
        return 1 if a.size > b.size else -1
    return a.key - b.key


cdef inline void keep_heaviest(
    int32_t *rows, Py_ssize_t size, const int32_t *totals, int32_t row
) noexcept nogil:
    """Insert a row among the best, which are padded with -1. Of equals, the first met stays."""
    cdef Py_ssize_t place = size
    while place > 0 and (rows[place - 1] < 0 or totals[row] > totals[rows[place - 1]]):
        place -= 1
        if place + 1 < size:
            rows[place + 1] = rows[place]
    if place < size:
        rows[place] = row


def rows_sharing_keys(
    const int64_t[::1] key_starts,
    const int32_t[::1] keys,
    const int64_t[::1] holder_starts,
    const int32_t[::1] holders,
    const uint8_t[::1] key_weights,
    Py_ssize_t row_count,
    Py_ssize_t wanted,
    Py_ssize_t budget,
):
    """For each query, the `wanted` rows whose shared keys weigh most, padded with -1.

    A query reads the holders of its keys, the rarest key first, until it has met `budget` rows.
    Every weight is above 0.
    """
    cdef Py_ssize_t query_count = key_starts.shape[0] - 1
    cdef int32_t[:, ::1] best = np.full((query_count, wanted), -1, np.int32)
    cdef int32_t[::1] totals = np.zeros(row_count + 1, np.int32)
    cdef int32_t[::1] met = np.empty(budget, np.int32)
    most_keys = np.diff(key_starts).max(initial=1)
    cdef uint8_t[::1] room = np.empty(most_keys * sizeof(Posting), np.uint8)
    cdef Posting *postings = <Posting *>&room[0]
    cdef Py_ssize_t query, count, met_count, left, start, i, place
    cdef int32_t key, row
    with nogil:
        for query in range(query_count):
            count = key_starts[query + 1] - key_starts[query]
            for i in range(count):
                key = keys[key_starts[query] + i]
                postings[i] = Posting(holder_starts[key + 1] - holder_starts[key], key)
            qsort(postings, count, sizeof(Posting), rarest_first)

            met_count = 0
            left = budget
            for i in range(count):
                key = postings[i].key
                start = holder_starts[key]
                for place in range(start, start + min(postings[i].size, left)):
                    row = holders[place]
                    if totals[row] == 0:
                        met[met_count] = row
                        met_count += 1
                    totals[row] += key_weights[key]
                left -= min(postings[i].size, left)

            for i in range(met_count):
                keep_heaviest(&best[query, 0], wanted, &totals[0], met[i])
            for i in range(met_count):
                totals[met[i]] = 0
    return np.asarray(best)
