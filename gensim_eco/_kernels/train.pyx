"""The context loop. Every random choice is a hash of the seed and a token's place in the corpus,
so a table comes out the same whichever thread or machine trains it."""

from libc.math cimport log
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np


cdef extern from "simd.h" nogil:
    enum:
        ECO_LANES
        ECO_ROWS

    ctypedef struct eco_step:
        float **inputs
        int *columns
        float *locks
        float *gradients
        int count
        int chunks
        float *rows[6]
        float signs[8]
        float alpha
        int wants_loss
        double likelihood
        double loss

    ctypedef enum eco_way:
        ECO_APART
        ECO_IN_TURN
        ECO_TOGETHER

    ctypedef void (*eco_stepper)(eco_step *) noexcept nogil
    eco_stepper portable_stepper(int chunks, eco_way way)
    eco_stepper avx2_stepper(int chunks, eco_way way)
    bint eco_has_avx2()
    void eco_prefetch(const void *start, size_t size)


cdef enum:
    SENTENCE_END = -2
    PIECE = 1024  # places prepared at a time: few enough for the scratch arrays to stay in cache
    AHEAD = 3  # targets between a row's prefetch and its use

LANES = ECO_LANES


def simd_paths():
    """The paths that this CPU can run, fastest first."""
    return ["avx2", "portable"] if eco_has_avx2() else ["portable"]


cdef inline uint64_t draw(uint64_t seed, uint64_t counter) noexcept nogil:
    """The counter-th number of the SplitMix64 sequence."""
    cdef uint64_t z = seed + counter * 0x9E3779B97F4A7C15ULL
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


def alias_table(const double[::1] weights):
    """Walker's table: column 0 is the chance in 2^32 to keep a row, column 1 its stand-in."""
    cdef Py_ssize_t size = weights.shape[0], small = 0, large = size, i, low, high
    cdef double[::1] mass = np.asarray(weights) * (size / np.sum(weights))
    cdef int64_t[::1] queue = np.empty(size, np.int64)
    result = np.empty((size, 2), np.uint32)
    cdef uint32_t[:, ::1] table = result
    for i in range(size):
        table[i, 0], table[i, 1] = 0xFFFFFFFFU, i
        if mass[i] < 1:
            queue[small] = i
            small += 1
        else:
            large -= 1
            queue[large] = i
    while small > 0 and large < size:
        small -= 1
        low, high = queue[small], queue[large]
        table[low, 0], table[low, 1] = <uint32_t>(mass[low] * 4294967295.0), high
        mass[high] -= 1 - mass[low]
        if mass[high] < 1:
            queue[small] = high
            small += 1
            large += 1
    return result


cdef class Trainer:
    """Trains one block of tables: some offsets side by side, or the topic table.

    The caller checks that the arrays agree; see `training.blocks` and `training.sampling`.
    """

    cdef float[:, ::1] inputs, outputs, nodes
    cdef const float[::1] lockf
    cdef const uint32_t[::1] keep
    cdef const uint32_t[:, ::1] alias
    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] path_nodes
    cdef const int8_t[::1] path_signs
    cdef const int32_t[::1] offsets
    cdef const uint8_t[::1] cancelled
    cdef int negative, width, topic_window, reach
    cdef bint hs, shrink, locked

    # Scratch for one piece. By place: the word if it is kept, and its sentence's number.
    cdef int32_t[::1] word_at, sentence_at
    # By kept word: its place, its word, how far its topic window reaches, and its negatives.
    cdef int32_t[::1] places, words, spans
    cdef int32_t[:, ::1] negatives
    cdef size_t[::1] input_rows
    cdef int[::1] columns
    cdef float[::1] locks, gradients, unused_row

    cdef eco_step step
    cdef eco_way way
    cdef eco_stepper stepper
    cdef int64_t pairs

    def __init__(self, block, sampling, str simd, bint wants_loss, cancelled):
        if simd not in simd_paths():
            raise ValueError(f"This CPU can't run the {simd!r} path. Use one of {simd_paths()}.")
        self.inputs = block.arrays["inputs"]
        self.offsets = np.array(block.offsets, np.int32)
        self.width = block.padded_width
        self.topic_window = 0 if block.offsets else sampling.topic_window
        self.shrink = sampling.shrink_windows
        self.reach = sampling.reach
        self.keep = sampling.keep if block.offsets else sampling.keep_topic
        self.locked = sampling.lockf is not None
        if self.locked:
            self.lockf = sampling.lockf
        self.negative = sampling.negative
        if self.negative:
            self.outputs, self.alias = block.arrays["outputs"], sampling.alias
        self.hs = sampling.paths is not None
        if self.hs:
            self.nodes = block.arrays["nodes"]
            self.path_starts, self.path_nodes, self.path_signs = sampling.paths
        self.cancelled = cancelled

        room = PIECE + 2 * self.reach + 1
        self.word_at, self.sentence_at, self.places, self.words, self.spans = np.zeros(
            (5, room), np.int32
        )
        self.negatives = np.zeros((room, max(self.negative, 1)), np.int32)
        # Spare room keeps two threads' scratch arrays off one cache line.
        room = max(len(block.offsets), 2 * self.topic_window) + 32
        self.input_rows = np.zeros(room, np.uintp)
        self.columns = np.zeros(room, np.intc)
        self.locks = np.ones(room, np.float32)
        self.gradients = np.zeros(room * ECO_LANES, np.float32)
        self.unused_row = np.zeros(self.inputs.shape[1] + 32, np.float32)

        self.step.inputs = <float **>&self.input_rows[0]
        self.step.columns = &self.columns[0]
        self.step.locks = &self.locks[0]
        self.step.gradients = &self.gradients[0]
        self.step.chunks = self.width // ECO_LANES
        self.step.wants_loss = wants_loss
        self.way = ECO_APART if block.offsets else ECO_TOGETHER if block.grouped else ECO_IN_TURN
        if simd == "avx2":
            self.stepper = avx2_stepper(self.step.chunks, self.way)
        else:
            self.stepper = portable_stepper(self.step.chunks, self.way)

    def train(
        self,
        const int32_t[::1] ids,
        Py_ssize_t start,
        Py_ssize_t stop,
        int64_t position,
        uint64_t seed,
        double start_alpha,
        double end_alpha,
    ):
        """Predict each word of ids[start:stop]; the rest of `ids` is context.

        `position` is the place of ids[start] in the corpus. Returns the number of words that
        sampling kept, the number of pairs, and their summed loss.
        """
        cdef Py_ssize_t first = start, last, low, high, kept, j
        cdef int64_t origin, trained = 0
        cdef double slope = (end_alpha - start_alpha) / max(stop - start, 1)
        if not 0 <= start <= stop <= ids.shape[0] or (
            stop > start and np.max(ids) >= self.inputs.shape[0]
        ):
            raise IndexError("A batch of word ids does not fit the tables.")
        self.pairs, self.step.likelihood, self.step.loss = 0, 1, 0
        with nogil:
            while first < stop and not self.cancelled[0]:
                last = min(first + PIECE, stop)
                low, high = max(first - self.reach, 0), min(last + self.reach, ids.shape[0])
                origin = position + low - start
                kept = self.sample(ids, low, high, origin, seed)
                self.draw_negatives(kept, origin, draw(seed, 0))
                for j in range(kept):
                    if first <= low + self.places[j] < last and not self.cancelled[0]:
                        trained += 1
                        if j + AHEAD < kept:
                            self.prefetch(j + AHEAD, kept)
                        self.step.alpha = start_alpha + slope * (low + self.places[j] - start)
                        if self.topic_window:
                            self.gather_window(j, kept)
                        else:
                            self.gather_offsets(self.places[j], high - low)
                        if self.step.count:
                            self.predict(j)
                first = last
        return trained, self.pairs, self.step.loss - log(self.step.likelihood)

    cdef Py_ssize_t sample(
        self, const int32_t[::1] ids, Py_ssize_t low, Py_ssize_t high, int64_t origin, uint64_t seed
    ) noexcept nogil:
        """Down-sample frequent words. A dropped or unknown word keeps its place."""
        cdef Py_ssize_t place, kept = 0
        cdef int32_t word, sentence = 0
        cdef uint64_t random
        cdef bint keeps
        for place in range(high - low):
            word = ids[low + place]
            random = draw(seed, origin + place + 1)
            keeps = (word >= 0) & (<uint32_t>random <= self.keep[max(word, 0)])
            sentence += word == SENTENCE_END
            self.word_at[place] = word | (<int32_t>keeps - 1)
            self.sentence_at[place] = sentence
            self.places[kept], self.words[kept] = place, word
            self.spans[kept] = 1 + (((random >> 32) * self.topic_window) >> 32)
            kept += keeps
        return kept

    cdef void draw_negatives(self, Py_ssize_t kept, int64_t origin, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t j, n
        cdef uint64_t random, row, counter, size = self.inputs.shape[0]
        cdef uint32_t mask
        for j in range(kept):
            counter = (origin + self.places[j]) * self.negative
            for n in range(self.negative):
                random = draw(seed, counter + n)
                row = ((random >> 32) * size) >> 32
                mask = -<uint32_t>(<uint32_t>random <= self.alias[row, 0])
                self.negatives[j, n] = (row & mask) | (self.alias[row, 1] & ~mask)

    cdef inline void prefetch(self, Py_ssize_t j, Py_ssize_t kept) noexcept nogil:
        cdef size_t size = self.inputs.shape[1] * sizeof(float)
        cdef Py_ssize_t n
        eco_prefetch(&self.inputs[self.words[min(j + self.topic_window + 2, kept - 1)], 0], size)
        if self.negative:
            eco_prefetch(&self.outputs[self.words[j], 0], size)
            for n in range(self.negative):
                eco_prefetch(&self.outputs[self.negatives[j, n], 0], size)

    cdef inline void gather_offsets(self, Py_ssize_t place, Py_ssize_t size) noexcept nogil:
        """Offset i's input is the word that has the target exactly i places from it."""
        cdef Py_ssize_t table, source, count = 0
        cdef int32_t word
        for table in range(self.offsets.shape[0]):
            source = place - self.offsets[table]
            if 0 <= source < size:
                # Written whether or not there is a pair: a branch here is unpredictable.
                word = max(self.word_at[source], 0)
                self.input_rows[count] = <size_t>&self.inputs[word, table * self.width]
                self.columns[count] = table * self.width
                if self.locked:
                    self.locks[count] = self.lockf[word]
                count += (self.word_at[source] >= 0) & (
                    self.sentence_at[source] == self.sentence_at[place]
                )
        self.step.count = count

    cdef inline void gather_window(self, Py_ssize_t j, Py_ssize_t kept) noexcept nogil:
        """The topic table ignores position, so its window closes up over dropped words."""
        cdef Py_ssize_t span = self.spans[j] if self.shrink else self.topic_window
        cdef Py_ssize_t place = self.places[j], other, count = 0
        for other in range(max(j - span, 0), min(j + span + 1, kept)):
            self.input_rows[count] = <size_t>&self.inputs[self.words[other], 0]
            if self.locked:
                self.locks[count] = self.lockf[self.words[other]]
            count += (
                (other != j)
                & (self.sentence_at[self.places[other]] == self.sentence_at[place])
                & (-self.reach <= self.places[other] - place)
                & (self.places[other] - place <= self.reach)
            )
        self.step.count = count

    cdef inline void predict(self, Py_ssize_t j) noexcept nogil:
        cdef int32_t target = self.words[j], other
        cdef Py_ssize_t n
        cdef int used = 0
        self.pairs += self.step.count
        if self.hs:
            for n in range(self.path_starts[target], self.path_starts[target + 1]):
                used = self.add_row(used, &self.nodes[self.path_nodes[n], 0], self.path_signs[n])
            used = self.flush(used)
        if self.negative:
            used = self.add_row(used, &self.outputs[target, 0], 1)
            for n in range(self.negative):
                other = self.negatives[j, n]
                if other != target:
                    if self.way == ECO_TOGETHER and self.is_waiting(used, &self.outputs[other, 0]):
                        used = self.flush(used)
                    used = self.add_row(used, &self.outputs[other, 0], -1)
            self.flush(used)

    cdef inline bint is_waiting(self, int used, float *row) noexcept nogil:
        """A group's step holds its rows in registers, so none may come twice."""
        cdef bint found = False
        cdef int n
        for n in range(used):
            found |= self.step.rows[n] == row
        return found

    cdef inline int add_row(self, int used, float *row, float sign) noexcept nogil:
        self.step.rows[used], self.step.signs[used] = row, sign
        return used + 1 if used + 1 < ECO_ROWS else self.flush(ECO_ROWS)

    cdef inline int flush(self, int used) noexcept nogil:
        cdef int n
        if used:
            for n in range(used, ECO_ROWS):
                self.step.rows[n], self.step.signs[n] = &self.unused_row[0], 0
            self.stepper(&self.step)
        return 0
