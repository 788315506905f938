"""What speaks for and against two names meaning the same, found by pairing off their words.

The matcher's weights were fitted to these very numbers: after any change, fit them again.
"""

cimport cython
from libc.math cimport log, sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

from .names cimport NameView, cosine

import numpy as np


cdef enum:
    MOST_LEFT = 24  # words of a name, among those not found in the other, that seek a partner
    MOST_LETTERS = 40  # of a word, for its edit distance
    SMALL_WORD = 3  # letters in one that initials may skip

cpdef enum:
    NEGATION = 1  # the value of "not" and its like. A number's is higher

cdef enum Kind:
    ALONE, SAME, INITIALS, SPELT, MEANT


cdef struct Word:
    int32_t number, partner, size
    const uint32_t *letters
    uint64_t hash, value
    float weight, rarity, strength
    Kind kind
    bint aside


cdef struct Swap:  # one word in the place of another
    float spelt, one_edit, prefix, meant, lexicon, rarer, commoner, present


cdef struct Side:  # shares are of the name's weight
    float same, initials, spelt, meant, alone, implied, aside
    float lost, most_lost, changed, lone, numbers, single_letters
    float first, last, words, weight, best_omission, worst_omission


cdef struct Evidence:
    float grams, vectors, order, best_swap
    Swap worst
    Side[2] sides
    float negated


EVIDENCE = sizeof(Evidence) // sizeof(float)


def swap_keys(first, second):
    """The lexicon's keys for arrays of words' hashes. A word that is left out has the partner 0."""
    return (first + second >> np.uint64(32)).astype(np.uint32)


cdef Py_ssize_t edits(const Word *a, const Word *b) noexcept nogil:
    """How many letters must be added, dropped, changed or exchanged with their neighbours."""
    cdef uint8_t[3][MOST_LETTERS + 1] rows
    cdef Py_ssize_t m = min(a.size, MOST_LETTERS), n = min(b.size, MOST_LETTERS), i, j
    cdef const uint32_t *x = a.letters
    cdef const uint32_t *y = b.letters
    cdef uint8_t *row = rows[0]
    cdef uint8_t *above = rows[1]
    cdef uint8_t *earlier = rows[2]
    for j in range(n + 1):
        row[j] = j
    for i in range(m):
        row, above, earlier = earlier, row, above
        row[0] = i + 1
        for j in range(n):
            row[j + 1] = min(above[j] + (x[i] != y[j]), above[j + 1] + 1, row[j] + 1)
            if i and j and x[i] == y[j - 1] and x[i - 1] == y[j]:
                row[j + 1] = min(row[j + 1], earlier[j - 1] + 1)
    return max(row[n] + max(a.size - m, b.size - n), 1)


cdef inline void join(Word *a, int32_t i, Word *b, int32_t j, Kind kind, float to) noexcept nogil:
    a[i].kind, a[i].partner, a[i].strength = kind, j, to
    b[j].kind, b[j].partner, b[j].strength = kind, i, to


cdef void pair_equals(Word *a, Py_ssize_t m, Word *b, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, j, step, after = 0
    for i in range(m):
        for step in range(n):
            j = after + step if after + step < n else after + step - n
            if b[j].kind == ALONE and (
                a[i].hash == b[j].hash or (a[i].value and a[i].value == b[j].value)
            ):
                join(a, i, b, j, SAME, 1)
                after = j + 1
                break


cdef Py_ssize_t run_end(
    const Word *word, const Word *b, Py_ssize_t j, Py_ssize_t n, Kind kind
) noexcept nogil:
    """Where the words from j on end that spell this one, joined or by their initials, or 0."""
    cdef Py_ssize_t at = 0, size
    for j in range(j, min(n, j + MOST_LEFT)):
        size = b[j].size if kind == SAME else 1
        if b[j].kind == ALONE and at + size <= word.size and not memcmp(
            word.letters + at, b[j].letters, size * sizeof(uint32_t)
        ):
            at += size
        elif kind == SAME or not at or b[j].size > SMALL_WORD:
            return 0
        if at == word.size:
            return j + 1
    return 0


cdef void pair_runs(Word *a, Py_ssize_t m, Word *b, Py_ssize_t n, Kind kind) noexcept nogil:
    """Pair "database" with "data base", or "usa" with "united states of america"."""
    cdef Py_ssize_t i, j, end
    for i in range(m):
        for j in range(n - 1 if a[i].size > 1 and not a[i].value else 0):
            if a[i].kind == ALONE and a[i].letters[0] == b[j].letters[0]:
                end = run_end(a + i, b, j, n, kind)
                while end > j:
                    end -= 1
                    if b[end].kind == ALONE:
                        join(a, i, b, end, kind, 1 if kind == SAME else 0.8)


cdef Py_ssize_t left_over(const Word *words, Py_ssize_t size, int32_t *places) noexcept nogil:
    cdef Py_ssize_t count = 0, at
    for at in range(size):
        if words[at].kind == ALONE and count < MOST_LEFT:
            places[count] = at
            count += 1
    return count


cdef Py_ssize_t read(NameView names, Py_ssize_t name, Word *words) noexcept nogil:
    cdef Py_ssize_t at, start = names.starts[name], first
    cdef int32_t n
    for at in range(start, names.starts[name + 1]):
        n = names.words[at]
        first = names.letter_starts[n]
        words[at - start] = Word(
            n, -1, names.letter_starts[n + 1] - first, &names.letters[first], names.hashes[n],
            names.numbers[n], names.weights[n], names.rarities[n], 0, ALONE, names.asides[at],
        )
    return names.starts[name + 1] - start


@cython.final
cdef class Comparer:
    """Compares queries with a list's names.

    `keys` is the sorted lexicon of swaps, and `values` is above 0 where a swap keeps the meaning.
    `floor` is the encoder's cosine of unrelated words.
    """

    cdef NameView names
    cdef const uint32_t[::1] keys
    cdef const int8_t[::1] values
    cdef int64_t[::1] sections
    cdef float floor

    def __init__(self, NameView names, keys, values, float floor):
        self.names, self.keys, self.values, self.floor = names, keys, values, floor
        self.sections = np.searchsorted(keys >> 16, np.arange(2**16 + 1)).astype(np.int64)

    def compare(self, NameView queries, const int32_t[:, ::1] candidates):
        """A row of evidence for each query and candidate, and zeros where that is -1."""
        result = np.zeros((queries.count, candidates.shape[1], EVIDENCE), np.float32)
        cdef float[:, :, ::1] out = result
        cdef float[::1] table = np.zeros(queries.gram_weights.shape[0], np.float32)
        cdef Py_ssize_t room = queries.most_words + self.names.most_words + 1, query, at
        cdef uint8_t[::1] memory = np.empty(room * sizeof(Word), np.uint8)
        cdef Evidence *evidence
        cdef int32_t name
        with nogil:
            for query in range(queries.count):
                queries.scatter(query, &table[0], False)
                for at in range(candidates.shape[1]):
                    name, evidence = candidates[query, at], <Evidence *>&out[query, at, 0]
                    if name < 0:
                        continue
                    evidence.grams = self.names.overlap(name, &table[0]) / (
                        queries.lengths[query] * self.names.lengths[name]
                    )
                    evidence.vectors = self.scaled(
                        cosine(queries.vectors, query, self.names.vectors, name)
                    )
                    self.align(queries, query, name, <Word *>&memory[0], evidence)
                queries.scatter(query, &table[0], True)
        return result

    cdef void align(
        self, NameView queries, Py_ssize_t query, Py_ssize_t name, Word *a, Evidence *out
    ) noexcept nogil:
        cdef Py_ssize_t m = read(queries, query, a), at, paired = 0, turns = 0, last = -1
        cdef Word *b = a + m
        cdef Py_ssize_t n = read(self.names, name, b)
        pair_equals(a, m, b, n)
        pair_runs(a, m, b, n, SAME)
        pair_runs(b, n, a, m, SAME)
        pair_runs(a, m, b, n, INITIALS)
        pair_runs(b, n, a, m, INITIALS)
        self.pair_others(queries, a, m, b, n, out)
        for at in range(m):
            if a[at].strength > 0.5:
                paired, turns, last = paired + 1, turns + (a[at].partner < last), a[at].partner
        for at in range(m + n):
            if a[at].value == NEGATION and a[at].kind != SAME and a[at].kind != SPELT:
                out.negated = 1
        out.order = turns / <float>max(paired - 1, 1)
        self.sum_up(queries, a, m, self.names, name, &out.sides[0])
        self.sum_up(self.names, b, n, queries, query, &out.sides[1])

    cdef void pair_others(
        self, NameView queries, Word *a, Py_ssize_t m, Word *b, Py_ssize_t n, Evidence *out
    ) noexcept nogil:
        """Pair off the words that are left, the most alike first."""
        cdef int32_t[MOST_LEFT] lefts, rights
        cdef Swap[MOST_LEFT * MOST_LEFT] swaps
        cdef float[MOST_LEFT * MOST_LEFT] strengths
        cdef Py_ssize_t rows = left_over(a, m, lefts), columns = left_over(b, n, rights)
        cdef Py_ssize_t i, j, best, at
        cdef float loss, worst = -1
        for at in range(rows * columns):
            i, j = lefts[at // columns], rights[at % columns]
            strengths[at] = self.weigh_swap(queries, a + i, b + j, &swaps[at])
        for _ in range(min(rows, columns)):
            best = 0
            for at in range(rows * columns):
                best = at if strengths[at] > strengths[best] else best
            i, j = lefts[best // columns], rights[best % columns]
            join(a, i, b, j, SPELT if is_spelt(&swaps[best]) else MEANT, strengths[best])
            loss = (1 - strengths[best]) * (a[i].weight + b[j].weight)
            if loss > worst:
                worst, out.worst = loss, swaps[best]
            out.best_swap = max(out.best_swap, swaps[best].lexicon)
            for at in range(columns):
                strengths[best - best % columns + at] = -1
            for at in range(rows):
                strengths[at * columns + best % columns] = -1

    cdef float weigh_swap(
        self, NameView queries, const Word *a, const Word *b, Swap *swap
    ) noexcept nogil:
        """How well one word stands for the other, from 0 to 1. No number stands for another."""
        cdef Py_ssize_t shorter = min(a.size, b.size), longer = max(a.size, b.size), shared = 0
        memset(swap, 0, sizeof(Swap))
        swap.present = 1
        swap.rarer, swap.commoner = max(a.rarity, b.rarity), min(a.rarity, b.rarity)
        if (a.value and b.value) or a.letters[0] - 0x30 < 10u or b.letters[0] - 0x30 < 10u:
            return 0
        while shared < shorter and a.letters[shared] == b.letters[shared]:
            shared += 1
        cdef Py_ssize_t distance = edits(a, b) if 2 * shorter >= longer else longer - shared
        swap.spelt, swap.one_edit = max(1 - distance / <float>longer, 0), distance == 1
        swap.prefix = shared / <float>shorter
        swap.meant = self.scaled(
            cosine(queries.word_vectors, a.number, self.names.word_vectors, b.number)
        )
        swap.lexicon = self.look_up(a.hash + b.hash)
        cdef float strength = max(swap.meant, 0)
        if is_spelt(swap):
            strength = max(strength, swap.spelt, 0.6)
        if swap.lexicon > 0:
            return strength + swap.lexicon * (1 - strength)
        return strength * (1 + swap.lexicon)

    cdef void sum_up(
        self, NameView own, const Word *words, Py_ssize_t size, NameView others, Py_ssize_t other,
        Side *side,
    ) noexcept nogil:
        cdef float[5] shares = [0, 0, 0, 0, 0]
        cdef float total = 1e-9, lost, omission
        cdef const Word *word
        cdef Py_ssize_t at
        for at in range(size):
            word = words + at
            total += word.weight
            shares[<int>word.kind] += word.weight * (1 if word.kind == ALONE else word.strength)
            if word.kind == SAME:
                continue
            lost = word.weight * (1 - word.strength)
            side.lost, side.most_lost = side.lost + lost, max(side.most_lost, lost)
            side.changed += 1
            side.aside += lost * word.aside
            side.numbers += word.value > NEGATION and word.strength == 0
            side.single_letters += word.size == 1 and word.kind != INITIALS and not word.value
            side.implied += lost * self.scaled(
                cosine(own.word_vectors, word.number, others.vectors, other)
            )
            if word.kind == ALONE:
                omission = self.look_up(word.hash)
                side.lone += 1
                side.best_omission = max(side.best_omission, omission)
                side.worst_omission = min(side.worst_omission, omission)
        side.same, side.initials = shares[<int>SAME] / total, shares[<int>INITIALS] / total
        side.spelt, side.meant = shares[<int>SPELT] / total, shares[<int>MEANT] / total
        side.alone, side.aside = shares[<int>ALONE] / total, side.aside / max(side.lost, 1e-9)
        side.implied, side.lost = side.implied / max(side.lost, 1e-9), sqrt(side.lost)
        side.changed, side.lone = sqrt(side.changed), sqrt(side.lone)
        side.numbers, side.single_letters = min(side.numbers, 2), min(side.single_letters, 2)
        side.words, side.weight = log(max(size, 1)), log(1 + total)
        if size:
            side.first, side.last = words[0].strength, words[size - 1].strength

    cdef inline float scaled(self, float plain) noexcept nogil:
        return min((plain - self.floor) / (1 - self.floor), 1)

    cdef float look_up(self, uint64_t hashes) noexcept nogil:
        cdef uint32_t key = hashes >> 32
        cdef Py_ssize_t at
        for at in range(self.sections[key >> 16], self.sections[(key >> 16) + 1]):
            if self.keys[at] == key:
                return self.values[at] / 127.0
        return 0


cdef inline bint is_spelt(const Swap *swap) noexcept nogil:
    """Whether the words look like a slip, an ending or a shortening of each other."""
    return swap.spelt >= 0.65 or swap.prefix == 1
