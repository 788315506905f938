"""What the kernels for text share: the hash table, rows, and buffers that grow."""

from cpython.mem cimport PyMem_Realloc
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "slots.h" nogil:
    const uint64_t ECO_HASH_START

    ctypedef struct eco_slot:
        unsigned int flags
        int32_t value, other

    ctypedef struct eco_slots:
        eco_slot *slots

    uint64_t eco_hash_step(uint64_t hash, uint32_t letter)
    uint64_t eco_mix(uint64_t hash)
    const eco_slot *eco_find(const eco_slots *table, uint64_t hash)
    void eco_expect(const eco_slots *table, uint64_t hash)
    bint eco_make_room(eco_slots *table, size_t count)
    eco_slot *eco_enter(eco_slots *table, uint64_t hash)


cdef extern from "rows.h" nogil:
    void eco_add(float *total, const float *row, float weight, size_t size)
    void eco_add_scaled(
        float *total, const float *row, const float *gains, float weight, size_t size
    )
    void eco_add_int4(float *total, const uint8_t *row, float scale, float weight, size_t size)
    void eco_add_int8(float *total, const int8_t *row, float scale, float weight, size_t size)
    void eco_add_order(
        float *total, const float *word, ptrdiff_t window, ptrdiff_t width, float before,
        float after, float left, float right, float head,
    )
    void eco_set_length(float *out, const float *row, float length, size_t size)
    void eco_decode_int4(float *out, const uint8_t *row, float scale, size_t size)
    void eco_decode_int8(float *out, const int8_t *row, float scale, size_t size)
    void eco_decode_half(float *out, const uint16_t *row, size_t size)
    void eco_prefetch(const void *start, size_t size)
    void eco_prefetch_far(const void *start, size_t size)
    void eco_claim(void *start, size_t size)


cdef inline eco_slot *enter(eco_slots *table, uint64_t hash) except NULL:
    cdef eco_slot *slot = eco_enter(table, hash)
    if not slot:
        raise MemoryError()
    return slot


cdef inline void add_hashed(
    float *row, Py_ssize_t size, uint64_t hash, float weight
) noexcept nogil:
    """Add a weight to the column that a hash picks, with the sign that it picks."""
    hash = eco_mix(hash)
    row[(hash >> 32) * <uint64_t>size >> 32] += weight * (1 - <int>(hash >> 19 & 2))


cdef inline int reserve(void **items, Py_ssize_t *room, Py_ssize_t needed, size_t size) except -1:
    """Make a buffer hold at least `needed` items of this size."""
    if needed <= room[0]:
        return 0
    cdef void *grown = PyMem_Realloc(items[0], (2 * needed + 16) * size)
    if not grown:
        raise MemoryError()
    items[0], room[0] = grown, 2 * needed + 16
    return 0
