cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef enum Precision:
    FLOAT32
    FLOAT16
    INT8
    INT4


@cython.final
cdef class TableView:
    cdef const uint8_t[:, ::1] data
    cdef const float[::1] scales
    cdef Py_ssize_t count, width
    cdef Precision precision

    cdef void expect(self, Py_ssize_t row) noexcept nogil
    cdef const float *read(self, Py_ssize_t row, float *scratch) noexcept nogil
    cdef void add(self, Py_ssize_t row, float *out, float weight, float *scratch) noexcept nogil


@cython.final
cdef class Grams:
    cdef uint64_t[::1] slots
    cdef Py_ssize_t mask, longest
    cdef TableView rows

    cdef inline Py_ssize_t probe(self, uint64_t mixed) noexcept nogil
    cdef bint build(
        self, const uint32_t *letters, Py_ssize_t size, float *out, float *scratch
    ) noexcept nogil


cdef void spell(
    const uint32_t *letters, Py_ssize_t size, float *out, Py_ssize_t width, float length
) noexcept nogil
