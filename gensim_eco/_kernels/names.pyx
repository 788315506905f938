"""Names as the matcher's kernels read them, and the search for those spelt like a query."""

cimport cython
from libc.math cimport sqrt
from libc.stdlib cimport qsort

from .plumbing cimport ECO_HASH_START, eco_hash_step, eco_mix

import numpy as np


cdef enum:
    SHORTLIST = 3  # times as many names as are wanted get their exact cosine


cdef struct Posting:
    int64_t size
    int32_t gram


def word_grams(const uint32_t[::1] letters, const int64_t[::1] starts, uint64_t buckets):
    """Each word's hash, and the buckets of its 3-grams and of itself: one more than its letters."""
    cdef Py_ssize_t count = starts.shape[0] - 1, word, at, i
    cdef uint64_t[::1] hashes = np.empty(count, np.uint64)
    cdef int32_t[::1] grams = np.empty(starts[count] + count, np.int32)
    cdef uint64_t whole, hash
    cdef bint inside
    for word in range(count):
        whole = ECO_HASH_START
        for at in range(starts[word], starts[word + 1]):
            whole, hash = eco_hash_step(whole, letters[at]), 0
            for i in range(at - 1, at + 2):
                inside = starts[word] <= i < starts[word + 1]
                hash = eco_hash_step(hash, letters[i] if inside else 1)
            grams[at + word] = eco_mix(hash) % buckets
        hashes[word] = eco_mix(whole)
        grams[starts[word + 1] + word] = hashes[word] % buckets
    return np.asarray(hashes), np.asarray(grams)


cdef inline void keep(
    float *scores, int32_t *names, Py_ssize_t size, float score, int32_t name
) noexcept nogil:
    """Put a name into a list of the best, if it belongs there. Of equals, the earlier wins."""
    cdef Py_ssize_t at = size
    while at and (score > scores[at - 1] or (score == scores[at - 1] and name < names[at - 1])):
        at -= 1
        if at + 1 < size:
            scores[at + 1], names[at + 1] = scores[at], names[at]
    if at < size:
        scores[at], names[at] = score, name


def keep_best(
    const float[:, ::1] products, const float[::1] scales, const int32_t[::1] names,
    const int64_t[::1] queries, float[:, ::1] best_scores, int32_t[:, ::1] best_names,
):
    """Merge some queries' products with some names, times the names' scales, into their best."""
    cdef Py_ssize_t size = best_scores.shape[1], row, at
    cdef float *scores
    cdef float score
    with nogil:
        for row in range(queries.shape[0]):
            scores = &best_scores[queries[row], 0]
            for at in range(names.shape[0]):
                score = products[row, at] * scales[at]
                if score >= scores[size - 1] and score > 0:
                    keep(scores, &best_names[queries[row], 0], size, score, names[at])


cdef int rarest_first(const void *first, const void *second) noexcept nogil:
    cdef const Posting *a = <const Posting *>first
    cdef const Posting *b = <const Posting *>second
    return (a.size > b.size) - (a.size < b.size) or a.gram - b.gram


@cython.final
cdef class Directions:
    """Unit rows as int8. Their products are exact, so no result depends on a batch."""

    def __init__(self, table):
        self.rows, self.scales = table.values, table.scales


@cython.final
cdef class NameView:
    """The arrays of a `gensim_eco.matching.names.Names`."""

    def __init__(self, names, const float[::1] gram_weights, const float[::1] weights):
        self.starts, self.words, self.asides = names.starts, names.words, names.asides
        self.letter_starts, self.letters = names.letter_starts, names.letters
        self.gram_starts, self.grams = names.gram_starts, names.grams
        self.hashes, self.numbers, self.rarities = names.hashes, names.numbers, names.rarities
        self.vectors, self.word_vectors = Directions(names.vectors), Directions(names.word_vectors)
        self.gram_weights, self.weights = gram_weights, weights
        self.count, self.most_words = len(names), np.diff(names.starts).max(initial=0)
        self.lengths = np.empty(self.count, np.float32)
        cdef float[::1] table = np.zeros(gram_weights.shape[0], np.float32)
        cdef Py_ssize_t name
        for name in range(self.count):
            self.scatter(name, &table[0], False)
            self.lengths[name] = max(sqrt(self.overlap(name, &table[0])), 1e-9)
            self.scatter(name, &table[0], True)

    cdef void scatter(self, Py_ssize_t name, float *table, bint clear) noexcept nogil:
        """Write a name's weighted grams into a table with a place for each, or clear them."""
        cdef Py_ssize_t at, i, gram
        for at in range(self.starts[name], self.starts[name + 1]):
            for i in range(self.gram_starts[self.words[at]], self.gram_starts[self.words[at] + 1]):
                gram = self.grams[i]
                table[gram] = 0 if clear else table[gram] + self.gram_weights[gram] ** 2

    cdef float overlap(self, Py_ssize_t name, const float *table) noexcept nogil:
        """The dot product of a name's grams with those in the table."""
        cdef Py_ssize_t at, i
        cdef float total = 0
        for at in range(self.starts[name], self.starts[name + 1]):
            for i in range(self.gram_starts[self.words[at]], self.gram_starts[self.words[at] + 1]):
                total += table[self.grams[i]]
        return total

    def nearest(
        self, NameView queries, const int64_t[::1] starts, const int32_t[::1] holders,
        Py_ssize_t wanted, Py_ssize_t budget,
    ):
        """For each query, the names with the most alike grams, padded with -1.

        `holders` has each gram's names. A query reads those of its rarest grams, up to the budget.
        """
        cdef Py_ssize_t size = SHORTLIST * wanted, query, at, i, count, seen, left
        cdef int32_t[:, ::1] found = np.full((queries.count, wanted), -1, np.int32)
        cdef float[::1] table = np.zeros(self.gram_weights.shape[0], np.float32)
        cdef float[::1] sums = np.zeros(self.count, np.float32)
        cdef int32_t[::1] touched = np.empty(self.count + 1, np.int32)
        cdef float[::1] scores = np.empty(size, np.float32)
        cdef int32_t[::1] short = np.empty(size, np.int32)
        most = queries.most_words * np.diff(queries.gram_starts).max(initial=0) + 1
        cdef uint8_t[::1] memory = np.empty(most * sizeof(Posting), np.uint8)
        cdef Posting *postings = <Posting *>&memory[0]
        cdef int32_t gram, name, word
        cdef float score
        with nogil:
            for query in range(queries.count):
                queries.scatter(query, &table[0], False)
                count, seen, left = 0, 0, budget
                for at in range(queries.starts[query], queries.starts[query + 1]):
                    word = queries.words[at]
                    for i in range(queries.gram_starts[word], queries.gram_starts[word + 1]):
                        gram = queries.grams[i]
                        postings[count] = Posting(starts[gram + 1] - starts[gram], gram)
                        count += 1
                qsort(postings, count, sizeof(Posting), rarest_first)
                for at in range(count):
                    gram = postings[at].gram
                    if left < 0:
                        break
                    if at and gram == postings[at - 1].gram:
                        continue
                    for i in range(starts[gram], starts[gram + 1]):
                        name = touched[seen] = holders[i]
                        seen += sums[name] == 0
                        sums[name] += table[gram]
                    left -= postings[at].size
                scores[:] = 0
                short[:] = -1
                for at in range(seen):
                    name = touched[at]
                    score, sums[name] = sums[name] / self.lengths[name], 0
                    if score >= scores[size - 1]:
                        keep(&scores[0], &short[0], size, score, name)
                scores[:] = 0
                for at in range(min(seen, size)):
                    score = self.overlap(short[at], &table[0]) / self.lengths[short[at]]
                    keep(&scores[0], &found[query, 0], wanted, score, short[at])
                queries.scatter(query, &table[0], True)
        return np.asarray(found)
