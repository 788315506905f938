cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from .likeness cimport Letters


cdef extern from "dot.h" nogil:
    int32_t eco_dot_int8(const int8_t *a, const int8_t *b, size_t size)


@cython.final
cdef class Directions:
    cdef const int8_t[:, ::1] rows
    cdef const float[::1] scales


@cython.final
cdef class NameView:
    cdef const int64_t[::1] starts, letter_starts, latin_starts, gram_starts, span_starts
    cdef const int32_t[::1] words, by_identity, grams, span_places
    cdef const uint8_t[::1] parts, roles, traits, known, span_sizes, shares
    cdef const uint32_t[::1] letters, latin, senses
    cdef const uint64_t[::1] hashes, identities
    cdef const float[::1] weights, rarities, gram_weights
    cdef readonly float[::1] lengths  # of each name's weighted grams
    cdef Directions vectors, main_vectors, word_vectors
    cdef Py_ssize_t count, most_words

    cdef Letters letters_of(self, Py_ssize_t word) noexcept nogil
    cdef Letters latin_of(self, Py_ssize_t word) noexcept nogil
    cdef void add_grams(self, Py_ssize_t name, float *table) noexcept nogil
    cdef void clear_grams(self, Py_ssize_t name, float *table) noexcept nogil
    cdef float overlap(self, Py_ssize_t name, const float *table) noexcept nogil


cdef inline float cosine(Directions a, Py_ssize_t i, Directions b, Py_ssize_t j) noexcept nogil:
    return a.scales[i] * b.scales[j] * eco_dot_int8(&a.rows[i, 0], &b.rows[j, 0], a.rows.shape[1])
