cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from .plumbing cimport eco_slots
from .tokenizer cimport Token
from .words cimport TableView


cdef struct Found:
    Py_ssize_t stop  # the token after the term, or 0 if there is no term
    int32_t row  # in the terms' table


@cython.final
cdef class TermFinder:
    cdef eco_slots prefixes
    cdef uint8_t[::1] openings
    cdef const int32_t[::1] bases
    cdef int32_t[::1] families
    cdef int32_t hyphen
    cdef TableView rows
    cdef float lasting

    cdef int enter_expression(self, const int32_t *words, Py_ssize_t size, int32_t row) except -1
    cdef Found longest(self, const Token *tokens, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef inline uint64_t opening(self, int32_t first, int32_t second) noexcept nogil
    cdef void extend(
        self, const Token *tokens, Py_ssize_t at, Py_ssize_t stop, uint64_t prefix, Found *best
    ) noexcept nogil
