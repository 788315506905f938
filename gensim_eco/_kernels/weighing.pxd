cimport cython
from libc.stdint cimport int32_t

from .tokenizer cimport Token


cdef struct Weights:  # of a word, wherever it stands
    float step  # how far it moves its neighbours from an edge
    float meaning  # its weight in the slots, and its share of the phrase's meaning
    float topic
    float spelling


cdef struct Traits:  # what a grammar says of a word
    float closes  # the odds that it ends its noun phrase,
    float closes_previous  # and the factor that it gives to those odds of the word before it
    float head
    float slots
    float step
    int32_t role  # the role that it gives to the words after it, or -1


cdef struct Share:  # of one token in its phrase
    float step
    float meaning
    float topic
    float spelling
    float slots
    float head
    float role_strength
    int32_t role


@cython.final
cdef class Weigher:
    cdef Weights *weights
    cdef Traits *traits
    cdef Py_ssize_t word_count
    cdef const float[:, ::1] role_gains
    cdef float reach
    cdef bint spells_codes

    cdef int learn_grammar(
        self, const float[:, ::1] table, const int32_t[::1] roles
    ) except -1
    cdef void expect(self, int32_t row, bint with_grammar) noexcept nogil
    cdef void weigh(self, const Token *tokens, Py_ssize_t count, Share *shares) noexcept nogil
    cdef void parse(self, const Token *tokens, Py_ssize_t count, Share *shares) noexcept nogil
    cdef inline const Traits *traits_of(self, const Token *token) noexcept nogil
