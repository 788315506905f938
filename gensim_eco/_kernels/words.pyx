"""A word's vector: its row of a table, or what its letters give.

Letters give two things. The rows of a word's character n-grams stand in for the trained parts of
an unseen word. A hash of shorter n-grams is the spelling part of every word.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int64_t, uint8_t, uint16_t
from libc.string cimport memset

from .atoms cimport Atoms
from .plumbing cimport (
    ECO_HASH_START,
    add_hashed,
    eco_add,
    eco_add_int4,
    eco_add_int8,
    eco_decode_half,
    eco_decode_int4,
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
    LONGEST_SPELLING_GRAM = 4

PRECISIONS = {"float32": FLOAT32, "float16": FLOAT16, "int8": INT8, "uint8": INT4}


cdef inline uint32_t framed(const uint32_t *letters, Py_ssize_t size, Py_ssize_t at) noexcept nogil:
    """A letter of <word>. The brackets make an n-gram at either end differ from one within."""
    if at == 0:
        return ord("<")
    if at == size + 1:
        return ord(">")
    return letters[at - 1]


cdef Py_ssize_t hash_grams(
    const uint32_t *letters, Py_ssize_t size, Py_ssize_t longest, uint64_t *hashes
) noexcept nogil:
    """Write the hashes of a word's n-grams, and return how many there are."""
    cdef Py_ssize_t count = 0, start, at
    cdef uint64_t hash
    if size > LONGEST_WORD:
        return 0
    for start in range(size):
        hash = ECO_HASH_START
        for at in range(start, min(start + min(longest, LONGEST_GRAM), size + 2)):
            hash = eco_hash_step(hash, framed(letters, size, at))
            if at - start + 1 >= SHORTEST_GRAM:
                hashes[count] = hash
                count += 1
    return count


cdef Py_ssize_t copy_letters(word, uint32_t *letters) noexcept:
    """Write a word's code points, and return how many. A key that is no word has none."""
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
    cdef Py_ssize_t number, size

    # The first pass only counts, so that the result is allocated once.
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64)
    for number in range(len(words)):
        size = copy_letters(words[number], letters)
        starts[number + 1] = starts[number] + hash_grams(letters, size, longest, scratch)

    cdef Py_ssize_t total = starts[len(words)]
    cdef uint64_t[::1] hashes = np.empty(total + 1, np.uint64)
    for number in range(len(words)):
        size = copy_letters(words[number], letters)
        hash_grams(letters, size, longest, &hashes[starts[number]])
    return np.asarray(hashes[:total]), np.asarray(starts)


cdef void spell(
    const uint32_t *letters, Py_ssize_t size, float *out, Py_ssize_t width, float length
) noexcept nogil:
    """Hash the 2- to 4-grams of a folded word into signed columns.

    An n-gram weighs the root of its length. Words of one family share their start more than
    their end, so early n-grams count for more.
    """
    cdef float[LONGEST_SPELLING_GRAM] by_size = [0, 1.4142135, 1.7320508, 2]
    cdef Py_ssize_t start, at
    cdef uint64_t hash
    cdef float by_place
    memset(out, 0, width * sizeof(float))
    if not size:
        return
    for start in range(size + 1):
        hash = eco_hash_step(ECO_HASH_START, framed(letters, size, start))
        by_place = 1 + <float>2 / (1 + start)
        for at in range(start + 1, min(start + LONGEST_SPELLING_GRAM, size + 2)):
            hash = eco_hash_step(hash, framed(letters, size, at))
            add_hashed(out, width, hash, by_place * by_size[at - start])
    eco_set_length(out, out, length, width)


def spelling_vectors(list words, Py_ssize_t width, float length):
    """The spelling part of each word. A key that is no string is spelled as it is printed."""
    cdef float[:, ::1] out = np.zeros((len(words), width), np.float32)
    cdef Atoms atoms = Atoms.__new__(Atoms)
    cdef Py_ssize_t number
    if not width:
        return np.asarray(out)
    for number in range(len(words)):
        text = str(words[number])  # the atoms only borrow it
        atoms.clear()
        atoms.add_text(text, False)
        spell(atoms.letters, atoms.letter_count, &out[number, 0], width, length)
    return np.asarray(out)


@cython.final
cdef class TableView:
    """The kernel's view of a `gensim_eco.tables.Table`, whose rows it reads as float32."""

    def __init__(self, values, scales=None):
        if values.ndim != 2 or values.dtype.name not in PRECISIONS:
            raise ValueError(f"Can't read a table of {values.dtype} {values.shape}. Use float32.")
        self.precision = PRECISIONS[values.dtype.name]
        self.count, self.width = values.shape
        if self.precision == INT4:
            self.width *= 2
        self.data = np.ascontiguousarray(values).view(np.uint8)
        if self.precision in (INT8, INT4):
            if scales is None or scales.shape != (self.count,):
                raise ValueError("An int8 table needs one scale for each row.")
            self.scales = scales

    cdef void expect(self, Py_ssize_t row) noexcept nogil:
        """Start to fetch a row from memory."""
        eco_prefetch_far(&self.data[row, 0], self.data.shape[1])
        if self.precision in (INT8, INT4):
            eco_prefetch(&self.scales[row], 1)

    cdef const float *read(self, Py_ssize_t row, float *scratch) noexcept nogil:
        """A row where it lies, or decoded into `scratch`."""
        cdef const uint8_t *stored = &self.data[row, 0]
        if self.precision == FLOAT32:
            return <const float *>stored
        if self.precision == FLOAT16:
            eco_decode_half(scratch, <const uint16_t *>stored, self.width)
        elif self.precision == INT8:
            eco_decode_int8(scratch, <const int8_t *>stored, self.scales[row], self.width)
        else:
            eco_decode_int4(scratch, stored, self.scales[row], self.width)
        return scratch

    cdef void add(self, Py_ssize_t row, float *out, float weight, float *scratch) noexcept nogil:
        """Add a row to `out`. Integers are decoded on the way, which saves a pass."""
        cdef const uint8_t *stored = &self.data[row, 0]
        if self.precision == INT8:
            eco_add_int8(out, <const int8_t *>stored, self.scales[row], weight, self.width)
        elif self.precision == INT4:
            eco_add_int4(out, stored, self.scales[row], weight, self.width)
        else:
            eco_add(out, self.read(row, scratch), weight, self.width)


@cython.final
cdef class Grams:
    """Rows for character n-grams of up to `longest` letters, found by their hashes.

    A word reads dozens of slots, so they are half the size of the keys' slots. The high half of
    one is a tag from the n-gram's hash. The low half is its row plus 1, so a free slot is 0.
    """

    def __init__(self, const uint64_t[::1] hashes, TableView rows not None, Py_ssize_t longest):
        if hashes.shape[0] != rows.count:
            raise ValueError("The subword table needs one hash for each row.")
        self.rows = rows
        self.longest = longest
        self.mask = (1 << int(3 * rows.count).bit_length()) - 1
        self.slots = np.zeros(self.mask + 1, np.uint64)
        cdef uint64_t mixed, tag
        cdef Py_ssize_t row
        for row in range(rows.count):
            mixed = eco_mix(hashes[row])
            tag = mixed >> 32
            self.slots[self.probe(mixed)] = tag << 32 | <uint64_t>(row + 1)

    cdef inline Py_ssize_t probe(self, uint64_t mixed) noexcept nogil:
        """The slot with this hash's tag, or the free one where it would be."""
        cdef Py_ssize_t at = mixed & self.mask
        while self.slots[at] and (self.slots[at] ^ mixed) >> 32:
            at = (at + 1) & self.mask
        return at

    def vectors(self, list words):
        """One row a word: zeros where none of its n-grams is known."""
        cdef float[:, ::1] out = np.zeros((len(words) + 1, self.rows.width), np.float32)
        cdef float *scratch = &out[len(words), 0]
        cdef uint32_t[LONGEST_WORD] letters
        cdef Py_ssize_t number, size
        for number in range(len(words)):
            size = copy_letters(words[number], letters)
            self.build(letters, size, &out[number, 0], scratch)
        return np.asarray(out[:len(words)])

    cdef bint build(
        self, const uint32_t *letters, Py_ssize_t size, float *out, float *scratch
    ) noexcept nogil:
        """Write a word's vector, and return whether it has one.

        Each pass starts to fetch from memory what the next one reads.
        """
        cdef uint64_t[MOST_GRAMS] hashes
        cdef Py_ssize_t count = hash_grams(letters, size, self.longest, hashes)
        cdef Py_ssize_t at
        for at in range(count):
            hashes[at] = eco_mix(hashes[at])
            eco_prefetch(&self.slots[hashes[at] & self.mask], 1)
        memset(out, 0, self.rows.width * sizeof(float))

        # No branch could be predicted here, so each row is written, and kept only if it exists.
        cdef Py_ssize_t[MOST_GRAMS] found
        cdef Py_ssize_t known = 0
        for at in range(count):
            found[known] = <Py_ssize_t><uint32_t>self.slots[self.probe(hashes[at])] - 1
            known += 1 if found[known] >= 0 else 0
        for at in range(known):
            self.rows.expect(found[at])

        cdef float weight = 1 / sqrt(max(known, 1))
        for at in range(known):
            self.rows.add(found[at], out, weight, scratch)
        return known > 0
