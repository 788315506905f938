"""Moving tables between gensim's layout and the threads' blocks without holding both in memory."""

from libc.string cimport memcpy


cdef extern from "hints.h" nogil:
    void eco_release(void *start, size_t size)


cdef enum:
    PIECE_BYTES = 4 << 20


def move_columns(list moves):
    """For each (source, column, width, target, column): copy those columns of every row.

    Moves are grouped in lists. A group's sources are given back to the system as they are read,
    so their content is lost.
    """
    cdef float[:, ::1] source, target
    cdef Py_ssize_t rows, step, first, last, row, start, width, to
    for group in moves:
        source = group[0][0]
        rows, step = source.shape[0], max(PIECE_BYTES // (4 * source.shape[1]), 1)
        for source, start, width, target, to in group:
            if (
                source.shape[0] != rows
                or target.shape[0] != rows
                or not 0 <= start <= start + width <= source.shape[1]
                or not 0 <= to <= to + width <= target.shape[1]
            ):
                raise ValueError("The tables' shapes disagree.")
        first = 0
        while first < rows:
            last = min(first + step, rows)
            for source, start, width, target, to in group:
                with nogil:
                    for row in range(first, last):
                        memcpy(&target[row, to], &source[row, start], width * sizeof(float))
            for move in group:
                source = move[0]
                eco_release(&source[first, 0], (last - first) * source.shape[1] * sizeof(float))
            first = last
