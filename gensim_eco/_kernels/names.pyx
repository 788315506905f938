"""Names as the matcher's kernels read them, and the search for those spelt like a query.

A name's spelling is a sparse vector of *grams*: its words, and their runs of three letters, hashed
into buckets and weighted by rarity. Two names are spelt alike if those vectors have a high cosine.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdlib cimport qsort

from .plumbing cimport ECO_HASH_START, eco_hash_step, eco_mix

import numpy as np


cdef enum:
    SHORTLIST = 3  # times as many names as are wanted get their exact cosine
    WORD_EDGE = 1  # stands for the letter before a word's first, and after its last


# One gram of a query, and how many names of the list hold it.
cdef struct Posting:
    int64_t size
    int32_t gram


def word_grams(const uint32_t[::1] letters, const int64_t[::1] starts, uint64_t buckets):
    """Each word's hash, and the buckets of its 3-grams and of itself: one more than its letters."""
    cdef Py_ssize_t count = starts.shape[0] - 1
    cdef uint64_t[::1] hashes = np.empty(count, np.uint64)
    cdef int32_t[::1] grams = np.empty(starts[count] + count, np.int32)
    cdef Py_ssize_t word, middle, place
    cdef uint64_t word_hash, gram_hash
    cdef bint is_inside
    for word in range(count):
        word_hash = ECO_HASH_START
        for middle in range(starts[word], starts[word + 1]):
            word_hash = eco_hash_step(word_hash, letters[middle])
            gram_hash = 0
            for place in range(middle - 1, middle + 2):
                is_inside = starts[word] <= place < starts[word + 1]
                gram_hash = eco_hash_step(gram_hash, letters[place] if is_inside else WORD_EDGE)
            grams[middle + word] = eco_mix(gram_hash) % buckets
        hashes[word] = eco_mix(word_hash)
        grams[starts[word + 1] + word] = hashes[word] % buckets
    return np.asarray(hashes), np.asarray(grams)


cdef inline bint beats(float score, int32_t name, float other_score, int32_t other) noexcept nogil:
    """Of equal scores, the earlier name wins."""
    return score > other_score or (score == other_score and name < other)


cdef inline void keep(
    float *scores, int32_t *names, Py_ssize_t size, float score, int32_t name
) noexcept nogil:
    """Insert a name into a sorted list of the best, if it belongs there."""
    cdef Py_ssize_t place = size
    while place > 0 and beats(score, name, scores[place - 1], names[place - 1]):
        place -= 1
        if place + 1 < size:
            scores[place + 1] = scores[place]
            names[place + 1] = names[place]
    if place < size:
        scores[place] = score
        names[place] = name


def keep_best(
    const float[:, ::1] products, const float[::1] scales, const int32_t[::1] names,
    const int64_t[::1] queries, float[:, ::1] best_scores, int32_t[:, ::1] best_names,
):
    """Merge some queries' products with some names, times the names' scales, into their best."""
    cdef Py_ssize_t size = best_scores.shape[1]
    cdef Py_ssize_t row, column
    cdef float *scores
    cdef float score
    with nogil:
        for row in range(queries.shape[0]):
            scores = &best_scores[queries[row], 0]
            for column in range(names.shape[0]):
                score = products[row, column] * scales[column]
                if score >= scores[size - 1] and score > 0:
                    keep(scores, &best_names[queries[row], 0], size, score, names[column])


cdef int rarest_first(const void *first, const void *second) noexcept nogil:
    """The order of postings, for qsort. Repeats of one gram end up side by side."""
    cdef const Posting *a = <const Posting *>first
    cdef const Posting *b = <const Posting *>second
    if a.size < b.size:
        return -1
    if a.size > b.size:
        return 1
    return a.gram - b.gram


cdef Py_ssize_t list_postings(
    NameView queries, Py_ssize_t query, const int64_t *starts, Posting *postings
) noexcept nogil:
    """Write a query's grams, the rarest first, and give their number."""
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t place, i
    cdef int32_t word, gram
    for place in range(queries.starts[query], queries.starts[query + 1]):
        word = queries.words[place]
        for i in range(queries.gram_starts[word], queries.gram_starts[word + 1]):
            gram = queries.grams[i]
            postings[count] = Posting(starts[gram + 1] - starts[gram], gram)
            count += 1
    qsort(postings, count, sizeof(Posting), rarest_first)
    return count


@cython.final
cdef class Directions:
    """Unit rows as int8. Their products are exact, so no result depends on a batch."""

    def __init__(self, table):
        self.rows = table.values
        self.scales = table.scales


@cython.final
cdef class NameView:
    """The arrays of a `gensim_eco.matching.names.Names`, with what depends on the list.

    That is a weight for each gram, and a weight and the traits of each word.
    """

    def __init__(self, names, gram_weights, weights, traits):
        self.count = len(names)
        self.most_words = np.diff(names.starts).max(initial=0)
        self.starts = names.starts
        self.words = names.words
        self.parts = names.parts
        self.by_identity = names.by_identity
        self.known = names.known
        self.span_starts = names.span_starts
        self.span_places, self.span_sizes, self.senses, self.shares = names.spans
        self.latin_starts = names.latin_starts
        self.latin = names.latin
        self.letter_starts = names.letter_starts
        self.letters = names.letters
        self.gram_starts = names.gram_starts
        self.grams = names.grams
        self.hashes = names.hashes
        self.identities = names.identities
        self.roles = names.roles
        self.traits = traits
        self.rarities = names.rarities
        self.vectors = Directions(names.vectors)
        self.main_vectors = Directions(names.main_vectors)
        self.word_vectors = Directions(names.word_vectors)
        self.gram_weights = gram_weights
        self.weights = weights

        self.lengths = np.empty(self.count, np.float32)
        cdef float[::1] table = np.zeros(gram_weights.shape[0], np.float32)
        cdef Py_ssize_t name
        for name in range(self.count):
            self.add_grams(name, &table[0])
            self.lengths[name] = max(sqrt(self.overlap(name, &table[0])), 1e-9)
            self.clear_grams(name, &table[0])

    cdef Letters letters_of(self, Py_ssize_t word) noexcept nogil:
        cdef Py_ssize_t start = self.letter_starts[word]
        return Letters(&self.letters[start], self.letter_starts[word + 1] - start)

    cdef Letters latin_of(self, Py_ssize_t word) noexcept nogil:
        cdef Py_ssize_t start = self.latin_starts[word]
        return Letters(&self.latin[start], self.latin_starts[word + 1] - start)

    cdef void add_grams(self, Py_ssize_t name, float *table) noexcept nogil:
        """Write a name's grams into a table with a place for each bucket.

        The weights are squared, so that `overlap` needs none for the other name.
        """
        cdef Py_ssize_t place, word, i, gram
        for place in range(self.starts[name], self.starts[name + 1]):
            word = self.words[place]
            for i in range(self.gram_starts[word], self.gram_starts[word + 1]):
                gram = self.grams[i]
                table[gram] = table[gram] + self.gram_weights[gram] ** 2

    cdef void clear_grams(self, Py_ssize_t name, float *table) noexcept nogil:
        """Undo `add_grams`, which is far quicker than clearing the whole table."""
        cdef Py_ssize_t place, word, i
        for place in range(self.starts[name], self.starts[name + 1]):
            word = self.words[place]
            for i in range(self.gram_starts[word], self.gram_starts[word + 1]):
                table[self.grams[i]] = 0

    cdef float overlap(self, Py_ssize_t name, const float *table) noexcept nogil:
        """The dot product of a name's grams with those in the table."""
        cdef Py_ssize_t place, word, i
        cdef float total = 0
        for place in range(self.starts[name], self.starts[name + 1]):
            word = self.words[place]
            for i in range(self.gram_starts[word], self.gram_starts[word + 1]):
                total += table[self.grams[i]]
        return total

    def nearest(
        self, NameView queries, const int64_t[::1] starts, const int32_t[::1] holders,
        Py_ssize_t wanted, Py_ssize_t budget,
    ):
        """For each query, the names with the most alike grams, padded with -1.

        `holders` has each gram's names, from its place in `starts`. A query reads those of its
        rarest grams until it has met `budget` names. The best of them get their exact cosine.
        """
        cdef int32_t[:, ::1] found = np.full((queries.count, wanted), -1, np.int32)
        cdef float[::1] query_grams = np.zeros(self.gram_weights.shape[0], np.float32)
        # For each name the overlap so far, and the names that have any.
        cdef float[::1] overlaps = np.zeros(self.count, np.float32)
        cdef int32_t[::1] met = np.empty(self.count + 1, np.int32)
        cdef Py_ssize_t shortlist_size = SHORTLIST * wanted
        cdef int32_t[::1] shortlist = np.empty(shortlist_size, np.int32)
        cdef float[::1] scores = np.empty(shortlist_size, np.float32)
        most_grams = queries.most_words * np.diff(queries.gram_starts).max(initial=0) + 1
        cdef uint8_t[::1] room = np.empty(most_grams * sizeof(Posting), np.uint8)
        cdef Posting *postings = <Posting *>&room[0]
        cdef Py_ssize_t query, place, i, gram_count, met_count, budget_left
        cdef int32_t gram, name
        cdef float score
        with nogil:
            for query in range(queries.count):
                queries.add_grams(query, &query_grams[0])
                gram_count = list_postings(queries, query, &starts[0], postings)

                # Meet the names that hold the rarest grams.
                met_count = 0
                budget_left = budget
                for place in range(gram_count):
                    gram = postings[place].gram
                    if budget_left < 0:
                        break
                    if place > 0 and gram == postings[place - 1].gram:
                        continue
                    for i in range(starts[gram], starts[gram + 1]):
                        name = holders[i]
                        # Written even if it was met before: that spares an unpredictable branch.
                        met[met_count] = name
                        met_count += 1 if overlaps[name] == 0 else 0
                        overlaps[name] += query_grams[gram]
                    budget_left -= postings[place].size

                # Shortlist them by those grams alone.
                scores[:] = 0
                shortlist[:] = -1
                for place in range(met_count):
                    name = met[place]
                    score = overlaps[name] / self.lengths[name]
                    overlaps[name] = 0
                    if score >= scores[shortlist_size - 1]:
                        keep(&scores[0], &shortlist[0], shortlist_size, score, name)

                # Rank the shortlist by all the grams.
                scores[:] = 0
                for place in range(min(met_count, shortlist_size)):
                    name = shortlist[place]
                    score = self.overlap(name, &query_grams[0]) / self.lengths[name]
                    keep(&scores[0], &found[query, 0], wanted, score, name)
                queries.clear_grams(query, &query_grams[0])
        return np.asarray(found)
