"""From phrases to their vectors. docs/phrases.md gives the formulas."""

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport exp2f, log, sqrt
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .tokenizer cimport Token, Tokens, Vocabulary
from .plumbing cimport (
    ECO_HASH_START,
    add_hashed,
    eco_add,
    eco_add_word,
    eco_claim,
    eco_hash_step,
    eco_mix,
    eco_prefer_small,
    eco_prefetch,
    eco_set_length,
)
from .words cimport Grams, TableView, spell

import numpy as np


cdef enum:
    # Phrases are matched, and then composed without the GIL, in turns of at most this size.
    TURN_PHRASES = 8192
    TURN_TOKENS = 65536
    FEW_TOKENS = 1024  # these take less time than getting the GIL back might
    AHEAD = 4  # tokens whose rows are on their way from memory
    CLAIMED = 256  # rows of the result whose pages are asked for together
    RECENT_WORDS = 128  # unseen ones whose vectors a call keeps: lists repeat them close by
    PAIR_COLUMNS = 4

# These define "weighted", so stored models depend on them.
cdef double RAREST = 1e-7  # words with less of the text than this count the same
cdef double HALF_STEP = 3e-3  # a word with this much of the text is half a step wide
cdef double MARK_WEIGHT = 0.2
cdef float INNER_SHARE = 0.3  # of a slot, for a word that is far from its edge
cdef float PAIR_WEIGHT = 0.2


cdef struct Weights:
    float step  # how far the word moves its neighbours from an edge
    float meaning  # in the order part, and in the topic part unless a teacher gave another
    float topic
    float spelling


cdef struct Way:  # a `Composition`
    bint ordered, edges_only, weighted
    float inner
    Py_ssize_t size


cdef struct Work:  # the memory of one call
    float *row
    float *total
    float *unseen
    Py_ssize_t slots
    uint64_t[RECENT_WORDS] hashes
    uint8_t[RECENT_WORDS] has_meaning


cdef Weights weigh(double share, Py_ssize_t letters) noexcept nogil:
    """For a word with this share of the training text. A mark has no letters."""
    cdef double kind = 1 if letters else MARK_WEIGHT
    cdef double rarity = kind * max(log(share + RAREST) / log(RAREST), 0.01) if share else kind
    cdef double step = kind * HALF_STEP / (HALF_STEP + share)
    return Weights(step, rarity, rarity, rarity * sqrt(sqrt(max(letters, 1))))


def rarities(const int64_t[::1] counts):
    """The weights of words with these counts, before any teacher."""
    cdef double total = max(np.sum(counts), 1)
    cdef float[::1] weights = np.empty(counts.shape[0], np.float32)
    cdef Py_ssize_t row
    for row in range(counts.shape[0]):
        weights[row] = weigh(max(counts[row], 0) / total, 1).meaning
    return np.asarray(weights)


cdef inline float slot_share(double distance) noexcept nogil:
    return INNER_SHARE + (1 - INNER_SHARE) * exp2f(-2 * min(distance, 12))


cdef inline float pair_weight(
    Weights a, Weights b, double before, double after, bint only_spelt
) noexcept nogil:
    """The slots tell little of the order of words with others around them, so pairs are added.

    A phrase of two content words gets none: against one word, they would only be noise.
    Words that are only spelt have no slots, so their pair always counts.
    """
    cdef float inside = 1 if only_spelt else min(before, 1) * min(after, 1)
    cdef float among = min(before + after, 1)
    return PAIR_WEIGHT * max(a.spelling, b.spelling) * max(inside, among * a.step * b.step)


cdef float *address(array) except? NULL:
    """Where a new array's data is. A memoryview would cost as much as encoding a phrase."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef float *data = <float *>view.buf
    PyBuffer_Release(&view)
    return data


@cython.final
cdef class Composer:
    """Encodes phrases. It keeps nothing from one call to the next, so threads may share it."""

    cdef TableView words
    cdef Grams grams
    cdef Vocabulary vocabulary
    cdef Weights *weights
    cdef Py_ssize_t window, width
    cdef ptrdiff_t[4] parts  # where the order, topic and spelling parts start, and their end
    cdef float[3] lengths

    def __init__(
        self, TableView words not None, Grams grams, layout, Vocabulary vocabulary not None,
        const int64_t[::1] counts, const float[::1] taught,
    ):
        if words.width != layout.size or (
            grams is not None and grams.rows.width != layout.trained_size
        ):
            raise ValueError(f"The tables are not {layout.size} wide, as the model's layout says.")
        self.words, self.grams, self.vocabulary = words, grams, vocabulary
        self.window, self.width = layout.window, layout.width
        self.parts = [0, layout.positional_size, layout.trained_size, layout.size]
        self.lengths = layout.part_lengths
        self.weights = <Weights *>PyMem_Malloc(words.count * sizeof(Weights))
        if not self.weights:
            raise MemoryError()
        cdef double total = max(np.sum(counts), 1)
        cdef Py_ssize_t key, row
        for key in range(vocabulary.rows.shape[0]):
            row = vocabulary.rows[key]
            if not 0 <= row < min(words.count, counts.shape[0], taught.shape[0]):
                raise ValueError(
                    f"The key {vocabulary.keys[key]!r} has no row in `vectors`. "
                    "Add it with add_vectors."
                )
            self.weights[row] = weigh(max(counts[row], 0) / total, vocabulary.sizes[key])
            if taught[row] > 0:
                self.weights[row].topic = taught[row]

    def __dealloc__(self):
        PyMem_Free(self.weights)

    def encode(self, list phrases not None, composition):
        """One row a phrase. See `gensim_eco.composition.Composition`."""
        cdef Way way = Way(
            composition.ordered, composition.edges_only, composition.weighted,
            composition.inner_weight, 2 * self.width if composition.edges_only else self.parts[3],
        )
        cdef Py_ssize_t total = len(phrases), first = 0, count
        cdef Tokens tokens = Tokens.__new__(Tokens)
        result = np.empty((total, way.size), np.float32)
        cdef float *out = address(result)
        eco_prefer_small(out, total * way.size * sizeof(float))
        cdef Py_ssize_t *ends = <Py_ssize_t *>PyMem_Malloc(min(total, TURN_PHRASES) * sizeof(total))
        cdef Work work
        work.slots = RECENT_WORDS if total > RECENT_WORDS else 2
        memset(work.hashes, 0, work.slots * sizeof(uint64_t))
        cdef void *memory = PyMem_Malloc(64 + (2 + work.slots) * self.parts[3] * sizeof(float))
        try:
            if not (ends and memory):
                raise MemoryError()
            work.total = <float *>((<size_t>memory + 63) // 64 * 64)  # on a cache line
            work.row, work.unseen = work.total + self.parts[3], work.total + 2 * self.parts[3]
            while first < total:
                tokens.clear()
                count = 0
                while count < min(total - first, TURN_PHRASES) and tokens.size < TURN_TOKENS:
                    if first + count >= len(phrases):
                        raise RuntimeError("The list of phrases shrank while it was encoded.")
                    self.vocabulary.add_phrase(phrases[first + count], tokens)
                    ends[count] = tokens.size
                    count += 1
                if tokens.size <= FEW_TOKENS:
                    self.compose(tokens, ends, count, way, out + first * way.size, &work)
                else:
                    with nogil:
                        self.compose(tokens, ends, count, way, out + first * way.size, &work)
                first += count
                PyErr_CheckSignals()
        finally:
            PyMem_Free(ends)
            PyMem_Free(memory)
        return result

    cdef void compose(
        self, Tokens tokens, const Py_ssize_t *ends, Py_ssize_t count, Way way, float *out,
        Work *work,
    ) noexcept nogil:
        cdef Py_ssize_t i, start = 0, asked = 0
        for i in range(count):
            if i % CLAIMED == 0 and count - i >= CLAIMED:
                eco_claim(out + i * way.size, CLAIMED * way.size * sizeof(float))
            asked = max(asked, start)
            while asked < min(ends[i] + AHEAD, start + 4 * AHEAD, tokens.size):
                if tokens.items[asked].row >= 0:
                    eco_prefetch(self.weights + tokens.items[asked].row, 1)
                    self.words.expect(tokens.items[asked].row)
                asked += 1
            if way.weighted:
                self.add_weighted(tokens, start, ends[i], out + i * way.size, work)
            else:
                self.add_evenly(tokens, start, ends[i], way, out + i * way.size, work)
            start = ends[i]

    cdef inline const float *vector(self, Tokens tokens, Py_ssize_t at, Work *work) noexcept nogil:
        """A token's vector, or NULL if it has none."""
        cdef Token *token = &tokens.items[at]
        if token.row >= 0:
            return self.words.read(token.row, work.row)
        if self.grams is None:
            return NULL
        cdef uint64_t hash = eco_mix(hash_letters(tokens, token.folded, token.end)) | 1
        cdef Py_ssize_t slot = (hash >> 32) & (work.slots - 1)
        cdef float *vector = work.unseen + slot * self.parts[3]
        if work.hashes[slot] != hash:
            work.hashes[slot] = hash
            work.has_meaning[slot] = self.build_unseen(tokens.letters, token, vector, work.row)
        token.has_meaning = work.has_meaning[slot]
        cdef bint is_spelt = self.parts[2] < self.parts[3] and token.spelt > token.folded
        return vector if token.has_meaning or is_spelt else NULL

    cdef bint build_unseen(
        self, const uint32_t *letters, const Token *token, float *out, float *scratch
    ) noexcept nogil:
        """An unseen word's vector, and whether any of its n-grams has a row."""
        cdef ptrdiff_t *parts = self.parts
        known = self.grams.build(letters + token.spelt, token.end - token.spelt, out, scratch)
        if parts[2] < parts[3]:
            eco_set_length(out, out, self.lengths[0], parts[1])
            eco_set_length(out + parts[1], out + parts[1], self.lengths[1], parts[2] - parts[1])
            spell(
                letters + token.folded, token.spelt - token.folded, out + parts[2],
                parts[3] - parts[2], self.lengths[2],
            )
        return known

    cdef void add_evenly(
        self, Tokens tokens, Py_ssize_t start, Py_ssize_t stop, Way way, float *out, Work *work
    ) noexcept nogil:
        """The mean of the words, each of which is one step from the next."""
        cdef Py_ssize_t c = self.window, k = self.width, known = 0, at, slot
        cdef Py_ssize_t before, after, positional = 2 * c * k if way.ordered else 0
        cdef Py_ssize_t slots = 0 if not way.ordered else 1 if way.edges_only else c
        cdef const float *word
        memset(out, 0, way.size * sizeof(float))
        for at in range(start, stop):
            known += tokens.items[at].row >= 0 or self.vector(tokens, at, work) != NULL
        for at in range(start, stop):
            word = self.vector(tokens, at, work)
            if not word:
                continue
            before, after = at - start, stop - 1 - at
            for slot in range(slots):
                eco_add(
                    out + (slots - 1 - slot) * k, word + (c - 1 - min(before + slot, c - 1)) * k,
                    (way.inner if before else 1) / known, k,
                )
                eco_add(
                    out + (slots + slot) * k, word + (c + min(after + slot, c - 1)) * k,
                    (way.inner if after else 1) / known, k,
                )
            if not way.edges_only:
                eco_add(out + positional, word + positional, 1.0 / known, way.size - positional)

    cdef void add_weighted(
        self, Tokens tokens, Py_ssize_t start, Py_ssize_t stop, float *out, Work *work
    ) noexcept nogil:
        """The weighted sum of the words, with each part at the length that it has in a word."""
        cdef ptrdiff_t *parts = self.parts
        cdef float *total = work.total
        cdef const float *word
        cdef Py_ssize_t at, part
        cdef double before = 0, after = 0, outside = 0
        cdef float weight, everything = 0, meant = 0
        cdef float[4] weights
        cdef bint is_meant
        cdef Weights own, previous = Weights(0, 0, 0, 0)
        if stop == start + 1:
            word = self.vector(tokens, start, work)
            if word:
                memcpy(out, word, parts[3] * sizeof(float))
                return
        memset(total, 0, parts[3] * sizeof(float))
        for at in range(start, stop):
            after += self.weights_of(tokens, at).step
        for at in range(start, stop):
            own, word = self.weights_of(tokens, at), self.vector(tokens, at, work)
            after = max(after - own.step, 0)
            if word:
                weights[0] = own.meaning * slot_share(before)
                weights[1] = own.meaning * slot_share(after)
                weights[2], weights[3] = own.topic, own.spelling
                eco_add_word(
                    total, word, parts, self.window, self.width, min(before, self.window),
                    min(after, self.window), weights,
                )
                everything += own.meaning
                meant += own.meaning if tokens.items[at].has_meaning else 0
            if at > start and parts[2] < parts[3] and everything > 0:
                is_meant = tokens.items[at - 1].has_meaning or tokens.items[at].has_meaning
                weight = pair_weight(previous, own, outside, after, not is_meant)
                if weight > 0:
                    self.add_pair(total, tokens, at, weight * self.lengths[2])
            previous, outside, before = own, before, before + own.step
        if parts[2] == parts[3] or not everything:
            memset(out, 0, parts[3] * sizeof(float))
            eco_add(out, total, 1 / everything if everything else 0, parts[3])
            return
        for part in range(3):
            weight = self.lengths[part] * (meant / everything if part < 2 else 1)
            eco_set_length(
                out + parts[part], total + parts[part], weight, parts[part + 1] - parts[part]
            )

    cdef inline Weights weights_of(self, Tokens tokens, Py_ssize_t at) noexcept nogil:
        cdef Token *token = &tokens.items[at]
        if token.row >= 0:
            return self.weights[token.row]
        return weigh(0, 0 if token.is_mark else token.spelt - token.folded)

    cdef void add_pair(self, float *out, Tokens tokens, Py_ssize_t at, float weight) noexcept nogil:
        """Hash this token and the one before it into the spelling part."""
        cdef uint64_t hash = eco_mix(identity(tokens, at - 1)) * 31 + identity(tokens, at)
        for _ in range(PAIR_COLUMNS):
            hash = eco_hash_step(eco_mix(hash), 1)
            add_hashed(out + self.parts[2], self.parts[3] - self.parts[2], hash, weight)


cdef inline uint64_t identity(Tokens tokens, Py_ssize_t at) noexcept nogil:
    cdef Token *token = &tokens.items[at]
    return token.row + 1 if token.row >= 0 else hash_letters(tokens, token.folded, token.spelt)


cdef inline uint64_t hash_letters(Tokens tokens, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef uint64_t hash = ECO_HASH_START
    for start in range(start, stop):
        hash = eco_hash_step(hash, tokens.letters[start])
    return hash
