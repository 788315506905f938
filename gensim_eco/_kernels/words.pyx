"""A word's vector: its row of a table, or what its letters give."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int64_t, uint16_t
from libc.string cimport memset

from .atoms cimport Atoms
from .plumbing cimport (
    ECO_HASH_START,
    add_hashed,
    eco_add,
    eco_add_int8,
    eco_decode_half,
    eco_decode_int8,
    eco_hash_step,
    eco_mix,
    eco_prefetch,
    eco_prefetch_far,
    eco_set_length,
)

import numpy as np


# Stored models depend on these lengths, and on the weights in `spell`.
cdef enum:
    SHORTEST_GRAM = 3
    LONGEST_GRAM = 6
    LONGEST_WORD = 100  # anything longer is not a word, and gets no n-gram rows
    MOST_GRAMS = (LONGEST_GRAM - SHORTEST_GRAM + 1) * LONGEST_WORD
    LONGEST_SPELT = 4


cdef inline uint32_t framed(const uint32_t *letters, Py_ssize_t size, Py_ssize_t at) noexcept nogil:
    """A letter of <word>."""
    return 0x3C if at == 0 else 0x3E if at == size + 1 else letters[at - 1]


cdef Py_ssize_t hash_grams(
    const uint32_t *letters, Py_ssize_t size, Py_ssize_t longest, uint64_t *hashes
) noexcept nogil:
    cdef Py_ssize_t count = 0, start, at
    cdef uint64_t hash
    for start in range(size if size <= LONGEST_WORD else 0):
        hash = ECO_HASH_START
        for at in range(start, min(start + min(longest, LONGEST_GRAM), size + 2)):
            hash = eco_hash_step(hash, framed(letters, size, at))
            if at - start + 1 >= SHORTEST_GRAM:
                hashes[count] = hash
                count += 1
    return count


cdef Py_ssize_t copy_letters(word, uint32_t *letters) noexcept:
    if not isinstance(word, str) or len(<str>word) > LONGEST_WORD:
        return 0
    cdef Py_ssize_t at
    for at in range(len(<str>word)):
        letters[at] = <Py_UCS4>(<str>word)[at]
    return len(<str>word)


def gram_hashes(list words, Py_ssize_t longest):
    """Every word's n-gram hashes in one array, and where each word's begin."""
    cdef uint32_t[LONGEST_WORD] letters
    cdef uint64_t[MOST_GRAMS] scratch
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64)
    cdef Py_ssize_t i, size
    for i in range(len(words)):
        size = copy_letters(words[i], letters)
        starts[i + 1] = starts[i] + hash_grams(letters, size, longest, scratch)
    cdef uint64_t[::1] hashes = np.empty(starts[len(words)] + 1, np.uint64)
    for i in range(len(words)):
        hash_grams(letters, copy_letters(words[i], letters), longest, &hashes[starts[i]])
    return np.asarray(hashes[:starts[len(words)]]), np.asarray(starts)


cdef void spell(
    const uint32_t *letters, Py_ssize_t size, float *out, Py_ssize_t width, float length
) noexcept nogil:
    """Hash the 2- to 4-grams of a folded word into signed columns.

    Words of one family share their start more than their end, so early n-grams count for more.
    """
    cdef float[LONGEST_SPELT] by_size = [0, 1.4142135, 1.7320508, 2]
    cdef Py_ssize_t start, at
    cdef uint64_t hash
    cdef float early
    memset(out, 0, width * sizeof(float))
    for start in range(size + 1 if size else 0):
        hash = eco_hash_step(ECO_HASH_START, framed(letters, size, start))
        early = 1 + <float>2 / (1 + start)
        for at in range(start + 1, min(start + LONGEST_SPELT, size + 2)):
            hash = eco_hash_step(hash, framed(letters, size, at))
            add_hashed(out, width, hash, early * by_size[at - start])
    eco_set_length(out, out, length, width)


def spelling_vectors(list words, Py_ssize_t width, float length):
    """The spelling part of each word. A key that is no string is spelt as it is printed."""
    cdef float[:, ::1] out = np.zeros((len(words), width), np.float32)
    cdef Atoms atoms = Atoms.__new__(Atoms)
    cdef Py_ssize_t i
    for i in range(len(words) if width else 0):
        text = str(words[i])
        atoms.clear()
        atoms.add_text(text, False)
        spell(atoms.letters, atoms.letter_count, &out[i, 0], width, length)
    return np.asarray(out)


@cython.final
cdef class TableView:
    """A table of float32, float16, or int8 with a scale for each row, read as float32."""

    def __init__(self, values, scales=None):
        if values.ndim != 2 or values.dtype not in (np.float32, np.float16, np.int8):
            raise ValueError(f"Can't read a table of {values.dtype} {values.shape}. Use float32.")
        self.count, self.width = values.shape
        self.item_size = values.itemsize
        self.data = np.ascontiguousarray(values).view(np.uint8)
        if self.item_size == 1:
            if scales is None or scales.shape != (self.count,):
                raise ValueError("An int8 table needs one scale for each row.")
            self.scales = scales

    cdef void expect(self, Py_ssize_t row) noexcept nogil:
        eco_prefetch_far(&self.data[row, 0], self.data.shape[1])
        if self.item_size == 1:
            eco_prefetch(&self.scales[row], 1)

    cdef const float *read(self, Py_ssize_t row, float *scratch) noexcept nogil:
        if self.item_size == 4:
            return <const float *>&self.data[row, 0]
        if self.item_size == 2:
            eco_decode_half(scratch, <const uint16_t *>&self.data[row, 0], self.width)
        else:
            eco_decode_int8(
                scratch, <const int8_t *>&self.data[row, 0], self.scales[row], self.width
            )
        return scratch

    cdef void add(self, Py_ssize_t row, float *out, float weight, float *scratch) noexcept nogil:
        if self.item_size == 1:
            eco_add_int8(
                out, <const int8_t *>&self.data[row, 0], self.scales[row], weight, self.width
            )
        else:
            eco_add(out, self.read(row, scratch), weight, self.width)


@cython.final
cdef class Grams:
    """Rows for character n-grams of up to `longest` letters, found by their hashes."""

    def __init__(self, const uint64_t[::1] hashes, TableView rows not None, Py_ssize_t longest):
        if hashes.shape[0] != rows.count:
            raise ValueError("The subword table needs one hash for each row.")
        self.rows, self.longest = rows, longest
        # Half the size of the keys' slots, as a word reads dozens: a tag, and then the row plus 1.
        self.mask = (1 << int(2 * rows.count).bit_length()) - 1
        self.slots = np.zeros(self.mask + 1, np.uint64)
        cdef uint64_t mixed
        cdef Py_ssize_t row
        for row in range(rows.count):
            mixed = eco_mix(hashes[row])
            self.slots[self.probe(mixed)] = mixed >> 32 << 32 | <uint64_t>(row + 1)

    cdef inline Py_ssize_t probe(self, uint64_t mixed) noexcept nogil:
        cdef Py_ssize_t at = mixed & self.mask
        while self.slots[at] and (self.slots[at] ^ mixed) >> 32:
            at = (at + 1) & self.mask
        return at

    def vectors(self, list words):
        """One row a word: zeros where none of its n-grams is known."""
        cdef float[:, ::1] out = np.zeros((len(words) + 1, self.rows.width), np.float32)
        cdef uint32_t[LONGEST_WORD] letters
        cdef Py_ssize_t i
        for i in range(len(words)):
            self.build(letters, copy_letters(words[i], letters), &out[i, 0], &out[len(words), 0])
        return np.asarray(out[:len(words)])

    cdef bint build(
        self, const uint32_t *letters, Py_ssize_t size, float *out, float *scratch
    ) noexcept nogil:
        """A word's vector, and whether it has one. Each pass asks for what the next one reads."""
        cdef uint64_t[MOST_GRAMS] hashes
        cdef Py_ssize_t[MOST_GRAMS] found
        cdef Py_ssize_t count = hash_grams(letters, size, self.longest, hashes), known = 0, i
        for i in range(count):
            hashes[i] = eco_mix(hashes[i])
            eco_prefetch(&self.slots[hashes[i] & self.mask], 1)
        memset(out, 0, self.rows.width * sizeof(float))
        for i in range(count):
            found[known] = <Py_ssize_t><uint32_t>self.slots[self.probe(hashes[i])] - 1
            known += found[known] >= 0
        for i in range(known):
            self.rows.expect(found[i])
        cdef float weight = 1 / sqrt(max(known, 1))
        for i in range(known):
            self.rows.add(found[i], out, weight, scratch)
        return known > 0
