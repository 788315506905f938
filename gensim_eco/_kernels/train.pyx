"""The training loop: each word of a batch is predicted from the words around it.

A `Trainer` goes through its batch a piece at a time. It down-samples the piece, draws the
negatives, and then for each target gathers the input rows and hands them to the gradient step in
`step.h`. Every random choice is a hash of the seed and a token's place in the corpus, so a table
comes out the same whichever thread or machine trains it.

Whether a word is kept is random, so a branch on it would often be mispredicted. The loops write
an item in any case, and then move on by `one_if(it counts)`. They join tests with & for the same
reason, since `and` is a branch.
"""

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
    PIECE = 4096  # places prepared at a time: their draws share the alias table's cache lines
    AHEAD = 3  # targets between a row's prefetch and its use

LANES = ECO_LANES


def simd_paths():
    """The paths that this CPU can run, fastest first."""
    return ["avx2", "portable"] if eco_has_avx2() else ["portable"]


cdef inline int one_if(bint condition) noexcept nogil:
    """1 or 0, without a branch."""
    return condition != 0


cdef inline uint64_t draw(uint64_t seed, uint64_t counter) noexcept nogil:
    """The counter-th number of the SplitMix64 sequence."""
    cdef uint64_t z = seed + counter * 0x9E3779B97F4A7C15ULL
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


def alias_table(const double[::1] weights):
    """Walker's table, which draws a row in proportion to its weight in constant time.

    A draw picks a row evenly. Column 0 is the chance in 2^32 to keep it, and column 1 its stand-in.
    """
    cdef Py_ssize_t size = weights.shape[0]
    cdef double[::1] mass = np.asarray(weights) * (size / np.sum(weights))
    result = np.empty((size, 2), np.uint32)
    cdef uint32_t[:, ::1] table = result

    # Two stacks in one array: rows below the mean mass from its start, and the others from its end.
    cdef int64_t[::1] stacks = np.empty(size, np.int64)
    cdef Py_ssize_t light_end = 0
    cdef Py_ssize_t heavy_start = size
    cdef Py_ssize_t row, light, heavy
    for row in range(size):
        table[row, 0] = 0xFFFFFFFFU
        table[row, 1] = row
        if mass[row] < 1:
            stacks[light_end] = row
            light_end += 1
        else:
            heavy_start -= 1
            stacks[heavy_start] = row

    # A heavy row fills up a light one, and may become light by that.
    while light_end > 0 and heavy_start < size:
        light_end -= 1
        light = stacks[light_end]
        heavy = stacks[heavy_start]
        table[light, 0] = <uint32_t>(mass[light] * 4294967295.0)
        table[light, 1] = heavy
        mass[heavy] -= 1 - mass[light]
        if mass[heavy] < 1:
            stacks[light_end] = heavy
            light_end += 1
            heavy_start += 1
    return result


cdef class Trainer:
    """Trains one block of tables: some offsets side by side, or the topic table.

    The caller checks that the arrays agree; see `training.blocks` and `training.sampling`.
    """

    cdef float[:, ::1] inputs, outputs, nodes
    cdef const float[::1] lockf  # scales each word's updates
    cdef const uint32_t[::1] keep  # each word's chance in 2^32 to outlast down-sampling
    cdef const uint32_t[:, ::1] alias
    # Each word's path through the tree of hierarchical softmax.
    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] path_nodes
    cdef const int8_t[::1] path_signs
    cdef const int32_t[::1] offsets
    cdef const uint8_t[::1] cancelled
    cdef int negative, width, topic_window, reach
    cdef bint hs, shrink, locked

    # Scratch for one piece. By place: the word, or -1 if it is not kept, and its sentence's number.
    cdef int32_t[::1] word_at, sentence_at
    # By kept word: its place, its word, how far its topic window reaches, and its negatives.
    cdef int32_t[::1] places, words, spans
    cdef int32_t[:, ::1] negatives
    # By input of one target: what `step` points to.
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
        if block.offsets:
            self.way = ECO_APART
            self.topic_window = 0
            self.keep = sampling.keep
        else:
            self.way = ECO_TOGETHER if block.grouped else ECO_IN_TURN
            self.topic_window = sampling.topic_window
            self.keep = sampling.keep_topic
        self.shrink = sampling.shrink_windows
        self.reach = sampling.reach
        self.locked = sampling.lockf is not None
        if self.locked:
            self.lockf = sampling.lockf
        self.negative = sampling.negative
        if self.negative:
            self.outputs = block.arrays["outputs"]
            self.alias = sampling.alias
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
        if not 0 <= start <= stop <= ids.shape[0] or (
            stop > start and np.max(ids) >= self.inputs.shape[0]
        ):
            raise IndexError("A batch of word ids does not fit the tables.")
        self.pairs = 0
        self.step.likelihood = 1
        self.step.loss = 0

        cdef double slope = (end_alpha - start_alpha) / max(stop - start, 1)
        cdef Py_ssize_t first = start
        cdef Py_ssize_t last, low, high, kept, target, place
        cdef int64_t origin
        cdef int64_t trained = 0
        with nogil:
            while first < stop and not self.cancelled[0]:
                # The piece's targets are ids[first:last], and with their context it is low to high.
                last = min(first + PIECE, stop)
                low = max(first - self.reach, 0)
                high = min(last + self.reach, ids.shape[0])
                origin = position + low - start  # the place of ids[low] in the corpus
                kept = self.sample(ids, low, high, origin, seed)
                self.draw_negatives(kept, origin, draw(seed, 0))
                for target in range(kept):
                    place = low + self.places[target]
                    if not first <= place < last or self.cancelled[0]:
                        continue
                    trained += 1
                    if target + AHEAD < kept:
                        self.prefetch(target + AHEAD, kept, high - low)
                    self.step.alpha = start_alpha + slope * (place - start)
                    if self.topic_window:
                        self.gather_window(target, kept)
                    else:
                        self.gather_offsets(self.places[target], high - low)
                    if self.step.count:
                        self.predict(target)
                first = last
        return trained, self.pairs, self.step.loss - log(self.step.likelihood)

    cdef Py_ssize_t sample(
        self, const int32_t[::1] ids, Py_ssize_t low, Py_ssize_t high, int64_t origin, uint64_t seed
    ) noexcept nogil:
        """Down-sample frequent words, and give how many are left. The others keep their places."""
        cdef Py_ssize_t kept = 0
        cdef int32_t sentence = 0
        cdef Py_ssize_t place
        cdef int32_t word
        cdef uint64_t random
        cdef bint is_kept
        for place in range(high - low):
            word = ids[low + place]
            # The low half of the number decides on the word, and the high half on its window.
            random = draw(seed, origin + place + 1)
            is_kept = (word >= 0) & (<uint32_t>random <= self.keep[max(word, 0)])
            sentence += one_if(word == SENTENCE_END)
            self.word_at[place] = word | (one_if(is_kept) - 1)  # the word, or all ones
            self.sentence_at[place] = sentence
            self.places[kept] = place
            self.words[kept] = word
            self.spans[kept] = 1 + (((random >> 32) * self.topic_window) >> 32)
            kept += one_if(is_kept)
        return kept

    cdef void draw_negatives(self, Py_ssize_t kept, int64_t origin, uint64_t seed) noexcept nogil:
        """Draw each kept word's negatives from the alias table."""
        cdef uint64_t size = self.inputs.shape[0]
        cdef Py_ssize_t target, n
        cdef uint64_t random, row, counter
        cdef uint32_t stays  # all ones if the row does, and zeros if its stand-in is taken
        for target in range(kept):
            counter = (origin + self.places[target]) * self.negative
            for n in range(self.negative):
                random = draw(seed, counter + n)
                row = ((random >> 32) * size) >> 32
                stays = -<uint32_t>one_if(<uint32_t>random <= self.alias[row, 0])
                self.negatives[target, n] = (row & stays) | (self.alias[row, 1] & ~stays)

    cdef inline void prefetch(
        self, Py_ssize_t target, Py_ssize_t kept, Py_ssize_t size
    ) noexcept nogil:
        """Start to fetch the rows that a later target will need."""
        cdef Py_ssize_t next_input = min(target + self.topic_window + 2, kept - 1)
        eco_prefetch(&self.inputs[self.words[next_input], 0], self.inputs.shape[1] * sizeof(float))
        if not self.negative:
            return
        if self.topic_window:
            self.prefetch_outputs(target, 0)
            return

        # About a third of the offsets have no word, and their columns are not read.
        cdef Py_ssize_t place = self.places[target]
        cdef Py_ssize_t table, source
        for table in range(self.offsets.shape[0]):
            source = place - self.offsets[table]
            if 0 <= source < size and self.is_context(source, place):
                self.prefetch_outputs(target, table * self.width)

    cdef inline void prefetch_outputs(self, Py_ssize_t target, Py_ssize_t column) noexcept nogil:
        """Start to fetch one table's part of the rows of a target and its negatives."""
        cdef size_t size = self.width * sizeof(float)
        cdef Py_ssize_t n
        eco_prefetch(&self.outputs[self.words[target], column], size)
        for n in range(self.negative):
            eco_prefetch(&self.outputs[self.negatives[target, n], column], size)

    cdef inline bint is_context(self, Py_ssize_t source, Py_ssize_t place) noexcept nogil:
        """Whether the word at `source` is kept, and in the sentence of that at `place`."""
        return (self.word_at[source] >= 0) & (self.sentence_at[source] == self.sentence_at[place])

    cdef inline void gather_offsets(self, Py_ssize_t place, Py_ssize_t size) noexcept nogil:
        """Set the inputs: that of offset i is the word that has the target i places from it."""
        cdef Py_ssize_t count = 0
        cdef Py_ssize_t table, source
        cdef int32_t word
        for table in range(self.offsets.shape[0]):
            source = place - self.offsets[table]
            if 0 <= source < size:
                word = max(self.word_at[source], 0)
                self.input_rows[count] = <size_t>&self.inputs[word, table * self.width]
                self.columns[count] = table * self.width
                if self.locked:
                    self.locks[count] = self.lockf[word]
                count += one_if(self.is_context(source, place))
        self.step.count = count

    cdef inline void gather_window(self, Py_ssize_t target, Py_ssize_t kept) noexcept nogil:
        """Set the topic table's inputs. It ignores position, so its window skips dropped words."""
        cdef Py_ssize_t span = self.spans[target] if self.shrink else self.topic_window
        cdef Py_ssize_t place = self.places[target]
        cdef Py_ssize_t count = 0
        cdef Py_ssize_t other
        for other in range(max(target - span, 0), min(target + span + 1, kept)):
            self.input_rows[count] = <size_t>&self.inputs[self.words[other], 0]
            if self.locked:
                self.locks[count] = self.lockf[self.words[other]]
            count += one_if(
                (other != target)
                & (self.sentence_at[self.places[other]] == self.sentence_at[place])
                & (-self.reach <= self.places[other] - place)
                & (self.places[other] - place <= self.reach)
            )
        self.step.count = count

    cdef inline void predict(self, Py_ssize_t target) noexcept nogil:
        """Step the gathered inputs against the target's output rows, a few rows at a time."""
        cdef int32_t word = self.words[target]
        cdef int32_t negative
        cdef Py_ssize_t n
        cdef float *row
        cdef int used = 0  # rows that wait for the next step
        self.pairs += self.step.count
        if self.hs:
            for n in range(self.path_starts[word], self.path_starts[word + 1]):
                used = self.add_row(used, &self.nodes[self.path_nodes[n], 0], self.path_signs[n])
            used = self.flush(used)
        if self.negative:
            used = self.add_row(used, &self.outputs[word, 0], 1)
            for n in range(self.negative):
                negative = self.negatives[target, n]
                if negative == word:
                    continue
                row = &self.outputs[negative, 0]
                # A group's step holds its rows in registers, so none may come twice.
                if self.way == ECO_TOGETHER and self.is_waiting(used, row):
                    used = self.flush(used)
                used = self.add_row(used, row, -1)
            self.flush(used)

    cdef inline bint is_waiting(self, int used, float *row) noexcept nogil:
        cdef bint found = False
        cdef int n
        for n in range(used):
            found |= self.step.rows[n] == row
        return found

    cdef inline int add_row(self, int used, float *row, float sign) noexcept nogil:
        """Queue an output row, and step if the queue is full. Returns how many wait then."""
        self.step.rows[used] = row
        self.step.signs[used] = sign
        if used + 1 < ECO_ROWS:
            return used + 1
        return self.flush(ECO_ROWS)

    cdef inline int flush(self, int used) noexcept nogil:
        """Step the rows that wait, padded with rows that change nothing. Returns 0, as none do."""
        cdef int n
        if used:
            for n in range(used, ECO_ROWS):
                self.step.rows[n] = &self.unused_row[0]
                self.step.signs[n] = 0
            self.stepper(&self.step)
        return 0
