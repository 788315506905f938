cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from .atoms cimport Atoms
from .plumbing cimport eco_slot, eco_slots


cdef enum:
    UNKNOWN = -1
    DROPPED = -2


cdef struct Token:
    int32_t row  # or UNKNOWN
    int32_t word  # its row, or that of its last stand-in, by which the grammar and terms know it
    float borrowed_weight  # the topic weight of its stand-ins, if it has any
    uint8_t has_meaning  # the composer clears it for a word without a known n-gram
    uint8_t is_mark  # only an unknown word has this and the rest
    Py_ssize_t folded, spelt, end  # in `letters`: its two spellings, one after the other


cdef struct Piece:
    # The cost of the best cut from an atom on, and that cut's first piece.
    int64_t unknown, pieces, rank
    Py_ssize_t stop
    int32_t key, row  # the key's number, or UNKNOWN, or DROPPED


@cython.final
cdef class Tokens:
    cdef Token *items
    cdef uint32_t *letters
    cdef Piece *pieces
    cdef Py_ssize_t size, room, letter_count, letter_room, piece_room
    cdef Atoms atoms
    cdef list names

    cdef void clear(self) noexcept
    cdef int add_key(self, int32_t row) except -1
    cdef int add_unknown(self, word, Py_ssize_t start, Py_ssize_t stop) except -1


@cython.final
cdef class Vocabulary:
    cdef eco_slots table
    cdef list keys
    cdef dict whole, alike
    cdef readonly int32_t[::1] rows, sizes
    cdef object rules
    cdef bint punctuation, spaces, turkic, folds_case, lowers

    cdef int enter_key(self, Atoms atoms, int32_t number) except -1
    cdef int enter_dotless(self, Atoms atoms, int32_t number) except -1
    cdef int add_phrase(self, phrase, Tokens tokens) except -1
    cdef int add_word(self, word, Atoms atoms, bint listed) except -1
    cdef int cut(self, Atoms atoms, Piece *best) except -1
    cdef int offer_keys(self, Atoms atoms, Piece *best, Py_ssize_t start) except -1
    cdef int32_t choose(
        self, Atoms atoms, const eco_slot *slot, Py_ssize_t start, Py_ssize_t stop
    ) except -1
    cdef bint is_stray(
        self, Atoms atoms, const Piece *best, Py_ssize_t start, Py_ssize_t stop, int32_t key
    ) except -1
    cdef str spelt(self, Atoms atoms, Py_ssize_t start, Py_ssize_t stop)
