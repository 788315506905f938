"""Moving tables between gensim's layout and the threads' blocks without holding both in memory."""

from libc.string cimport memcpy


cdef extern from "hints.h" nogil:
    void eco_release(void *start, size_t size)


cdef enum:
    PIECE_BYTES = 4 << 20  # of a source that are copied before they are given back


def move_columns(list groups):
    """Copy columns between tables that have the same rows. The sources' content is lost.

    A move is (source, its first column, width, target, its first column), and each group is a list
    of moves. A group's sources are given back to the system as they are read.
    """
    cdef float[:, ::1] source
    cdef Py_ssize_t rows, rows_at_once, first, last
    for moves in groups:
        source = moves[0][0]
        rows = source.shape[0]
        rows_at_once = max(PIECE_BYTES // (4 * source.shape[1]), 1)
        for move in moves:
            check_fits(move, rows)
        first = 0
        while first < rows:
            last = min(first + rows_at_once, rows)
            for move in moves:
                copy_rows(move, first, last)
            # Only now, since several moves may read one source.
            for move in moves:
                source = move[0]
                eco_release(&source[first, 0], (last - first) * source.shape[1] * sizeof(float))
            first = last


cdef check_fits(move, Py_ssize_t rows):
    cdef float[:, ::1] source, target
    cdef Py_ssize_t source_column, width, target_column
    source, source_column, width, target, target_column = move
    if (
        source.shape[0] != rows
        or target.shape[0] != rows
        or not 0 <= source_column <= source_column + width <= source.shape[1]
        or not 0 <= target_column <= target_column + width <= target.shape[1]
    ):
        raise ValueError("The tables' shapes disagree.")


cdef copy_rows(move, Py_ssize_t first, Py_ssize_t last):
    cdef float[:, ::1] source, target
    cdef Py_ssize_t source_column, width, target_column, row
    source, source_column, width, target, target_column = move
    with nogil:
        for row in range(first, last):
            memcpy(&target[row, target_column], &source[row, source_column], width * sizeof(float))
