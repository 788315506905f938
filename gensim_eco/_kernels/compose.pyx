"""From tokens to phrase vectors, and from an unseen word's letters to its vector."""

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.dict cimport PyDict_GetItemWithError
from cpython.list cimport PyList_GET_ITEM
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc, PyMem_Realloc
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset

import numpy as np


cdef extern from "rows.h" nogil:
    void eco_add(float *total, const float *row, float weight, size_t size)
    void eco_decode_int8(float *out, const int8_t *row, float scale, size_t size)
    void eco_decode_half(float *out, const uint16_t *row, size_t size)
    void eco_prefetch(const void *start, size_t size)


cdef extern from "recent.h" nogil:
    enum:
        ECO_RECENT_BITS

    ctypedef struct eco_recent:
        pass

    Py_ssize_t eco_recent_find(const eco_recent *table, const uint8_t *text, Py_ssize_t size)
    void eco_recent_keep(eco_recent *table, const uint8_t *text, Py_ssize_t size, Py_ssize_t row)


# Stored models depend on the n-gram lengths and on the hash below.
cdef enum:
    SHORTEST_GRAM = 3
    LONGEST_GRAM = 6
    LONGEST_WORD = 100  # anything longer is not a word, and gets no n-grams
    MOST_GRAMS = (LONGEST_GRAM - SHORTEST_GRAM + 1) * LONGEST_WORD
    GROUP = 64  # phrases looked up before any is composed, so that their rows can be prefetched
    REMEMBERED = 30000  # matches of tokens that are not keys, and vectors of unseen words


cdef Py_ssize_t hash_grams(word, uint64_t *hashes) noexcept:
    """FNV-1a over the code points of each n-gram of <word>."""
    if not isinstance(word, str) or len(<str>word) > LONGEST_WORD:
        return 0
    cdef str text = <str>word
    cdef Py_ssize_t size = len(text) + 2, count = 0, start, at
    cdef uint64_t code
    cdef Py_UCS4 letter
    for start in range(size):
        code = 0xCBF29CE484222325ULL
        for at in range(start, min(start + LONGEST_GRAM, size)):
            letter = u"<" if at == 0 else u">" if at == size - 1 else text[at - 1]
            code = (code ^ <uint64_t>letter) * 0x100000001B3ULL
            if at - start + 1 >= SHORTEST_GRAM:
                hashes[count] = code
                count += 1
    return count


def gram_hashes(list words):
    """Every word's n-gram hashes in one array, and where each word's begin."""
    cdef uint64_t[MOST_GRAMS] scratch
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64)
    cdef Py_ssize_t i
    for i in range(len(words)):
        starts[i + 1] = starts[i] + hash_grams(words[i], scratch)
    cdef uint64_t[::1] hashes = np.empty(starts[len(words)] + 1, np.uint64)
    for i in range(len(words)):
        hash_grams(words[i], &hashes[starts[i]])
    return np.asarray(hashes[:starts[len(words)]]), np.asarray(starts)


@cython.final
cdef class TableView:
    """A table of float32, float16, or int8 with a scale for each row, read as float32."""

    cdef const uint8_t[:, ::1] data
    cdef const float[::1] scales
    cdef Py_ssize_t count, width, item_size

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

    cdef inline const float *read(self, Py_ssize_t row, float *scratch) noexcept:
        if self.item_size == 4:
            return <const float *>&self.data[row, 0]
        if self.item_size == 2:
            eco_decode_half(scratch, <const uint16_t *>&self.data[row, 0], self.width)
        else:
            eco_decode_int8(
                scratch, <const int8_t *>&self.data[row, 0], self.scales[row], self.width
            )
        return scratch


@cython.final
cdef class Grams:
    """Rows for character n-grams, found by their sorted hashes."""

    cdef const uint64_t[::1] hashes
    cdef TableView rows

    def __init__(self, hashes, TableView rows not None):
        if hashes.shape != (rows.count,):
            raise ValueError("The subword table needs one hash for each row.")
        self.hashes, self.rows = hashes, rows

    def vectors(self, list words):
        """One row a word: zeros where none of its n-grams is known."""
        cdef float[:, ::1] out = np.zeros((len(words) + 1, self.rows.width), np.float32)
        cdef Py_ssize_t i
        for i in range(len(words)):
            self.build(words[i], &out[i, 0], &out[len(words), 0])
        return np.asarray(out[:len(words)])

    cdef bint build(self, word, float *out, float *scratch) noexcept:
        cdef uint64_t[MOST_GRAMS] hashes
        cdef Py_ssize_t[MOST_GRAMS] found
        cdef Py_ssize_t count = hash_grams(word, hashes), known = 0, i, low, half, size
        for i in range(count if self.rows.count else 0):
            low, size = 0, self.rows.count
            while size > 1:
                half = size // 2
                low += half * (self.hashes[low + half] <= hashes[i])
                size -= half
            found[known] = low
            known += self.hashes[low] == hashes[i]
        memset(out, 0, self.rows.width * sizeof(float))
        for i in range(known):
            eco_add(out, self.rows.read(found[i], scratch), 1 / sqrt(known), self.rows.width)
        return known > 0


@cython.final
cdef class Places:
    """The rows of some phrases' words. A word without one is ~(its index in `unknown`)."""

    cdef Py_ssize_t *rows
    cdef Py_ssize_t size, room
    cdef list unknown

    def __cinit__(self):
        self.unknown = []

    def __dealloc__(self):
        PyMem_Free(self.rows)

    cdef inline int add(self, Py_ssize_t row) except -1:
        cdef void *grown
        if self.size == self.room:
            grown = PyMem_Realloc(self.rows, (2 * self.room + 32) * sizeof(Py_ssize_t))
            if not grown:
                raise MemoryError()
            self.rows, self.room = <Py_ssize_t *>grown, 2 * self.room + 32
        self.rows[self.size] = row
        self.size += 1
        return 0


cdef inline bint is_apostrophe(Py_UCS4 letter) noexcept:
    return letter == 0x27 or letter == 0x2019


cdef bint needs_neighbours(token) noexcept:
    """True of every token that the matcher might glue to another, drop or take apart."""
    if type(token) is not str or not len(<str>token):
        return True
    cdef str text = <str>token
    cdef Py_ssize_t size = len(text)
    cdef Py_UCS4 letter
    for letter in text:
        if letter.isspace():
            return True
    return (
        is_apostrophe(text[0])
        or is_apostrophe(text[size - 1])
        or (size == 1 and text[0] == u"-")
        or (size == 3 and is_apostrophe(text[1]))
    )


cdef inline bint is_latin(token) noexcept:
    return type(token) is str and PyUnicode_KIND(token) == 1


cdef inline const uint8_t *letters(token) noexcept:
    return <const uint8_t *>PyUnicode_DATA(token)


cdef inline void prefetch_tokens(phrase) noexcept:
    cdef Py_ssize_t i
    if type(phrase) is list:
        for i in range(min(len(<list>phrase), 8)):
            eco_prefetch(PyList_GET_ITEM(phrase, i), 56)


cdef float *address(array) except? NULL:
    """Where a new array's data is. A memoryview would cost as much as encoding a phrase."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef float *data = <float *>view.buf
    PyBuffer_Release(&view)
    return data


cdef int remember(dict cache, key, value) except -1:
    if len(cache) >= REMEMBERED:
        cache.clear()
    cache[key] = value
    return 0


@cython.final
cdef class Composer:
    """Encodes phrases. Plain tokens are looked up here; the rest go to the matcher."""

    cdef TableView words
    cdef Grams grams
    cdef dict keys, matched, spelt
    cdef object match
    cdef bint spaces
    cdef Py_ssize_t window, width
    cdef eco_recent *recent  # only of tokens that mean one row, whatever their neighbours

    def __cinit__(self):
        self.recent = <eco_recent *>PyMem_Calloc(1 << ECO_RECENT_BITS, sizeof(eco_recent))
        if not self.recent:
            raise MemoryError()

    def __dealloc__(self):
        PyMem_Free(self.recent)

    def __init__(self, TableView words not None, Grams grams, layout, matcher):
        if words.width != layout.size or (grams is not None and grams.rows.width != layout.size):
            raise ValueError(f"The tables are not {layout.size} wide, as the model's layout says.")
        self.words, self.grams = words, grams
        self.window, self.width = layout.window, layout.width
        self.keys, self.match, self.spaces = matcher.keys, matcher.tokens, matcher.rules.spaces
        self.matched, self.spelt = {}, {}

    def encode(self, list phrases not None, composition):
        """One row a phrase. See `gensim_eco.composition.Composition`."""
        cdef bint ordered = composition.ordered, edges_only = composition.edges_only
        cdef float inner = composition.inner_weight
        cdef Py_ssize_t size = 2 * self.width if edges_only else self.words.width
        cdef Py_ssize_t total = len(phrases), first = 0, count, i, at
        cdef Py_ssize_t[GROUP + 2] starts
        cdef Places places = Places.__new__(Places)
        result = np.zeros((total, size), np.float32)
        cdef float *out = address(result)
        cdef float *scratch = <float *>PyMem_Malloc(2 * self.words.width * sizeof(float))
        if not scratch:
            raise MemoryError()
        try:
            while first < total:
                count = min(GROUP, total - first)
                places.size = starts[0] = 0
                places.unknown.clear()
                for i in range(count):
                    prefetch_tokens(phrases[first + i])
                for i in range(count):
                    self.look_up(phrases[first + i], places)
                    starts[i + 1] = starts[i + 2] = places.size
                for i in range(count):
                    for at in range(starts[i + 1], min(starts[i + 2], starts[i + 1] + 8)):
                        if places.rows[at] >= 0:
                            eco_prefetch(
                                &self.words.data[places.rows[at], 0], self.words.data.shape[1]
                            )
                    self.compose(
                        places, starts[i], starts[i + 1], ordered, edges_only, inner,
                        out + (first + i) * size, size, scratch,
                    )
                first += count
        finally:
            PyMem_Free(scratch)
        return result

    cdef int look_up(self, phrase, Places places) except -1:
        cdef list tokens
        if type(phrase) is list:
            tokens = phrase
        elif type(phrase) is str and self.spaces and phrase not in self.keys:
            if self.add_recent_words(<str>phrase, places):
                return 0
            tokens = (<str>phrase).split()
        else:
            return self.add_matched(self.match(phrase), places)
        cdef Py_ssize_t at = 0, end, previous = places.size, here, row
        while at < len(tokens):
            token, here, end = tokens[at], places.size, at + 1
            row = -1
            if is_latin(token):
                row = eco_recent_find(self.recent, letters(token), len(<str>token))
            if row >= 0:
                places.add(row)
            elif needs_neighbours(token):
                # Match the run that may be one word, starting over at the token before.
                while end < len(tokens) and (
                    needs_neighbours(tokens[end - 1]) or needs_neighbours(tokens[end])
                ):
                    end += 1
                at, places.size = max(at - 1, 0), previous
                self.add_matched(self.match_run(tuple(tokens[at:end])), places)
            else:
                if not self.add_key(token, places):
                    self.add_matched(self.match_run((token,)), places)
                if places.size == here + 1 and places.rows[here] >= 0 and is_latin(token):
                    eco_recent_keep(self.recent, letters(token), len(<str>token), places.rows[here])
            at, previous = end, here
        return 0

    cdef bint add_recent_words(self, str phrase, Places places) except -1:
        """Add a string of recent words with single spaces between, or else nothing."""
        if not is_latin(phrase):
            return False
        cdef const uint8_t *text = letters(phrase)
        cdef Py_ssize_t size = len(phrase), first = places.size, start = 0, end, row
        for end in range(size + 1):
            if end == size or text[end] == 0x20:
                row = eco_recent_find(self.recent, text + start, end - start)
                if row < 0:
                    places.size = first
                    return False
                places.add(row)
                start = end + 1
        return True

    cdef list match_run(self, tuple run):
        tokens = self.matched.get(run)
        if tokens is None:
            tokens = self.match(run)
            if all([type(token) is str for token in run]):  # never keep other objects alive
                remember(self.matched, run, tokens)
        return tokens

    cdef bytes spell(self, word, float *scratch):
        """The vector of a word's n-grams; empty if it has none."""
        vector = b"" if self.grams is None else self.spelt.get(word)
        if vector is None:
            found = self.grams.build(word, scratch, scratch + self.words.width)
            vector = (<char *>scratch)[:found * self.words.width * sizeof(float)]
            remember(self.spelt, word, vector)
        return vector

    cdef inline bint add_key(self, token, Places places) except -1:
        cdef PyObject *found = PyDict_GetItemWithError(self.keys, token)
        if not found:
            return False
        cdef Py_ssize_t row = <object>found
        if not 0 <= row < self.words.count:
            raise ValueError(f"The key {token!r} has no row in `vectors`. Add it with add_vectors.")
        places.add(row)
        return True

    cdef int add_matched(self, list tokens, Places places) except -1:
        for token in tokens:
            if not self.add_key(token, places):
                places.add(~len(places.unknown))
                places.unknown.append(token)
        return 0

    cdef int compose(
        self, Places places, Py_ssize_t start, Py_ssize_t stop, bint ordered, bint edges_only,
        float inner, float *out, Py_ssize_t size, float *scratch,
    ) except -1:
        cdef Py_ssize_t c = self.window, k = self.width, known = 0, at, row, slot
        cdef Py_ssize_t before, after, positional = 2 * c * k if ordered else 0
        cdef Py_ssize_t slots = 0 if not ordered else 1 if edges_only else c
        cdef const float *word
        cdef bytes spelt
        for at in range(start, stop):
            row = places.rows[at]
            known += row >= 0 or len(self.spell(places.unknown[~row], scratch)) > 0
        for at in range(start, stop):
            row = places.rows[at]
            if row >= 0:
                word = self.words.read(row, scratch)
            else:
                spelt = self.spell(places.unknown[~row], scratch)
                if not spelt:
                    continue
                word = <const float *><const char *>spelt
            before, after = at - start, stop - 1 - at
            for slot in range(slots):
                eco_add(
                    out + (slots - 1 - slot) * k, word + (c - 1 - min(before + slot, c - 1)) * k,
                    (inner if before else 1) / known, k,
                )
                eco_add(
                    out + (slots + slot) * k, word + (c + min(after + slot, c - 1)) * k,
                    (inner if after else 1) / known, k,
                )
            if not edges_only:
                eco_add(out + positional, word + positional, 1.0 / known, size - positional)
        return 0
