cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef enum Kind:
    LETTERS  # with any digits among them
    NUMBER
    MARK  # one character of punctuation, or a symbol
    NEGATION  # the n of n't
    WHOLE  # a token that is never cut or joined
    BLANK  # white space, which makes no atom


cdef struct Atom:
    PyObject *source  # the string that it is a stretch of, or a WHOLE token
    Py_ssize_t start, end  # in the source
    Py_ssize_t first, last  # in the folded letters
    uint64_t hash  # of those
    Kind kind
    uint8_t spaced  # it starts a word or a token
    uint8_t listed  # its word came as a token of a list
    uint8_t plain  # it is ASCII


@cython.final
cdef class Atoms:
    cdef Atom *items
    cdef uint32_t *letters
    cdef Py_ssize_t size, room, letter_count, letter_room

    cdef void clear(self) noexcept
    cdef int add_text(self, str text, bint listed) except -1
    cdef int add_whole(self, token) except -1
    cdef Atom *add(self, Kind kind, source, Py_ssize_t start, Py_ssize_t end) except NULL
    cdef Py_ssize_t add_plain_word(self, str text, Py_ssize_t start) except -1
    cdef Py_ssize_t add_run(self, str text, Py_ssize_t start) except -1
    cdef int split(self, Py_ssize_t at, Py_ssize_t tail) except -1
    cdef int find_negation(self) except -1
    cdef uint32_t letter(self, Py_ssize_t at) noexcept
    cdef uint64_t extended(self, uint64_t hash, Py_ssize_t at) noexcept
    cdef bint apart(self, Py_ssize_t at) noexcept
    cdef str text(self, Py_ssize_t start, Py_ssize_t stop)
