cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef enum:
    MOST_FOR_AN_ENTRY = 4
    MOST_PARTS = 4  # of a compound
    MOST_STAND_INS = MOST_FOR_AN_ENTRY * MOST_PARTS


@cython.final
cdef class StandInFinder:
    cdef const uint64_t[::1] entries
    cdef const int32_t[::1] bucket_starts
    cdef Py_ssize_t word_count

    cdef inline Py_ssize_t place_of(self, uint64_t hash, uint32_t use) noexcept nogil
    cdef inline int32_t row_at(self, Py_ssize_t place) noexcept nogil
    cdef Py_ssize_t copy_rows(self, Py_ssize_t place, int32_t *rows) noexcept nogil
    cdef Py_ssize_t of_word(
        self, const uint32_t *letters, Py_ssize_t size, int32_t *rows
    ) noexcept nogil
    cdef Py_ssize_t of_compound(
        self, const uint32_t *letters, Py_ssize_t size, int32_t *rows
    ) noexcept nogil
