"""Turning text and token lists into word ids. -1 is an unknown word and -2 ends a sentence.

A `Scanner` reads raw UTF-8 without the GIL, and numbers the words as it meets them. `look_up` reads
Python's lists of tokens, against a vocabulary that exists.
"""

from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

import numpy as np


cdef extern from "hints.h" nogil:
    void eco_prefetch(const void *start, size_t size)


cdef enum:
    UNKNOWN = -1
    SENTENCE_END = -2
    QUEUE = 256  # words found before any is looked up, so that their cache misses overlap
    SPACE = 0x20
    NEWLINE = 0x0A

# A place in the hash table.
cdef struct Slot:
    uint64_t head  # the first eight bytes, which for most words is all of them
    uint32_t length  # 0 if the slot is free
    int32_t word

# A word of the text that waits to be looked up.
cdef struct Found:
    uint64_t head
    uint64_t code  # its hash
    Py_ssize_t start
    Py_ssize_t length  # 0 for a line end

cdef uint8_t[256] SUSPECT  # true for the first bytes of what may be white space
for _byte in range(256):
    SUSPECT[_byte] = _byte <= SPACE or _byte in (0xC2, 0xE1, 0xE2, 0xE3, 0xEF)


cdef inline int space_length(const uint8_t *text) noexcept nogil:
    """The bytes taken by the white space that starts here: what str.split knows, and a BOM."""
    if text[0] <= SPACE:
        if 9 <= text[0] <= 13 or text[0] >= 0x1C:
            return 1
        return 0
    if text[0] == 0xC2:
        if text[1] == 0x85 or text[1] == 0xA0:  # "next line" and the no-break space
            return 2
        return 0
    cdef uint32_t three = text[0] << 16 | text[1] << 8 | text[2]
    if 0xE28080 <= three <= 0xE2808A:  # the typographers' spaces
        return 3
    if three in (0xE19A80, 0xE280A8, 0xE280A9, 0xE280AF, 0xE2819F, 0xE38080, 0xEFBBBF):
        return 3
    return 0


cdef inline Py_ssize_t word_end(const uint8_t *text, Py_ssize_t at, int *space) noexcept nogil:
    """The place of the next white space, whose length goes into `space`."""
    while True:
        while not SUSPECT[text[at]]:
            at += 1
        space[0] = 1 if text[at] == SPACE else space_length(text + at)
        if space[0]:
            return at
        at += 1


cdef inline uint64_t first_bytes(const uint8_t *text, Py_ssize_t length) noexcept nogil:
    """Up to eight bytes as one number, whatever the machine's byte order."""
    cdef uint64_t head, mask
    cdef const char *ones = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"
    memcpy(&head, text, 8)
    memcpy(&mask, ones + 8 - min(length, 8), 8)
    return head & mask


cdef inline uint64_t hash_word(
    const uint8_t *text, Py_ssize_t length, uint64_t head
) noexcept nogil:
    cdef uint64_t code = head * 0x9E3779B97F4A7C15ULL
    cdef Py_ssize_t at = 8
    while at < length:
        code = ((code ^ (code >> 29)) + first_bytes(text + at, length - at)) * 0xBF58476D1CE4E5B9ULL
        at += 8
    code = (code ^ (code >> 32)) * 0x94D049BB133111EBULL
    return code ^ (code >> 32)


cdef class Scanner:
    """Splits UTF-8 text at white space and numbers its words in order of first appearance."""

    cdef Slot *slots
    cdef object slot_memory  # keeps them alive
    cdef Py_ssize_t mask  # the number of slots, less 1
    cdef uint8_t[::1] spellings  # each word, then a space
    cdef int64_t[::1] starts  # of each word in the spellings
    cdef int64_t[::1] tallies
    cdef Py_ssize_t size  # the number of different words
    cdef bint in_sentence  # a word has come since the last line end

    def __init__(self, bint in_sentence=False):
        self.in_sentence = in_sentence
        self.spellings = np.zeros(1 << 12, np.uint8)
        self.starts = np.zeros(1, np.int64)
        self.tallies = np.zeros(1, np.int64)
        self.grow_slots(1 << 10)

    def words(self):
        """The words seen so far, by number."""
        text = np.asarray(self.spellings[:self.starts[self.size]]).tobytes()
        return text.decode("utf-8", "surrogatepass").split(" ")[:self.size]

    def counts(self):
        """How often each of them was seen."""
        return np.array(self.tallies[:self.size])

    def scan(self, bytes data):
        """The ids of whole words and lines. A line without words gives nothing."""
        cdef Py_ssize_t end = len(data)
        # The tail ends the last word, and lets eight bytes be read from any place.
        cdef bytes padded = data + b"        "
        cdef const uint8_t *text = padded
        result = np.empty(end + 1, np.int32)
        cdef int32_t[::1] ids = result
        cdef Found[QUEUE] queue
        cdef Py_ssize_t at = 0
        cdef Py_ssize_t written = 0
        cdef Py_ssize_t queued, queue_start, start, i, letters
        cdef int space = 0
        while at < end:
            self.reserve(0)
            with nogil:
                while at < end and not self.needs_slots():
                    # Find a queue of words and line ends.
                    queued = 0
                    queue_start = at
                    while at < end and queued < QUEUE - 1:
                        start = at
                        at = word_end(text, start, &space)
                        if at > start:
                            self.note(&queue[queued], text, start, at - start)
                            queued += 1
                        if text[at] == NEWLINE:
                            queue[queued].length = 0
                            queued += 1
                        at += space

                    # All of them may be new.
                    letters = at - queue_start + 8
                    if self.starts[self.size] + letters > self.spellings.shape[0]:
                        with gil:
                            self.reserve(letters)

                    for i in range(queued):
                        if queue[i].length:
                            ids[written] = self.number(&queue[i], text)
                            written += 1
                        elif self.in_sentence:
                            ids[written] = SENTENCE_END
                            written += 1
                        self.in_sentence = queue[i].length > 0
        return result[:written]

    cdef inline bint needs_slots(self) noexcept nogil:
        """Whether a queue of new words would fill more than half of the slots."""
        return 2 * (self.size + QUEUE) > self.mask

    cdef inline void note(
        self, Found *found, const uint8_t *text, Py_ssize_t start, Py_ssize_t length
    ) noexcept nogil:
        """Hash a word, and start to fetch its slot."""
        found.start = start
        found.length = length
        found.head = first_bytes(text + start, length)
        found.code = hash_word(text + start, length, found.head)
        eco_prefetch(&self.slots[found.code & self.mask], 1)

    cdef inline int32_t number(self, Found *found, const uint8_t *text) noexcept nogil:
        """Count a word, and give its number. A new word gets the next one."""
        cdef const uint8_t *word = text + found.start
        cdef uint64_t at = found.code & self.mask
        cdef Slot *slot = &self.slots[at]
        while slot.length:
            if slot.head == found.head and slot.length == found.length and (
                found.length <= 8
                or memcmp(&self.spellings[self.starts[slot.word]], word, found.length) == 0
            ):
                self.tallies[slot.word] += 1
                return slot.word
            at = (at + 1) & self.mask
            slot = &self.slots[at]

        slot[0] = Slot(found.head, found.length, self.size)
        cdef Py_ssize_t end = self.starts[self.size] + found.length
        memcpy(&self.spellings[self.starts[self.size]], word, found.length)
        self.spellings[end] = SPACE
        self.tallies[self.size] = 1
        self.size += 1
        self.starts[self.size] = end + 1
        return slot.word

    cdef reserve(self, Py_ssize_t letters):
        """Make room for a queue of new words, and for this many bytes of them."""
        if self.starts[self.size] + letters > self.spellings.shape[0]:
            self.spellings = _grown(self.spellings, 2 * (self.starts[self.size] + letters))
        if self.needs_slots():
            self.grow_slots(2 * (self.mask + 1))

    cdef grow_slots(self, Py_ssize_t count):
        """Enter every word into a new table of `count` slots, which is a power of 2."""
        if count > 0x7FFFFFFF:
            raise MemoryError("The corpus has over 500 million distinct words. Set max_vocab_size.")
        self.starts = _grown(self.starts, count // 2)
        self.tallies = _grown(self.tallies, count // 2)
        self.slot_memory = np.zeros(count * sizeof(Slot), np.uint8)
        cdef uint8_t[::1] memory = self.slot_memory
        self.slots = <Slot *>&memory[0]
        self.mask = count - 1

        cdef Found found
        cdef Py_ssize_t word, length
        cdef uint64_t at
        for word in range(self.size):
            length = self.starts[word + 1] - self.starts[word] - 1
            self.note(&found, &self.spellings[0], self.starts[word], length)
            at = found.code & self.mask
            while self.slots[at].length:
                at = (at + 1) & self.mask
            self.slots[at] = Slot(found.head, found.length, word)


def _grown(array, size):
    old = np.asarray(array)
    new = np.zeros(size, old.dtype)
    new[:len(old)] = old
    return new


def look_up(sentences, dict key_to_index, as_list, Py_ssize_t wanted):
    """The ids of about `wanted` words from an iterator of sentences, and how many it gave.

    `as_list` converts, or refuses, a sentence that is not a list.
    """
    cdef int32_t[::1] ids = np.empty(wanted + 1024, np.int32)
    cdef Py_ssize_t written = 0
    cdef Py_ssize_t taken = 0
    cdef PyObject *index
    cdef list words
    for sentence in sentences:
        taken += 1
        words = sentence if type(sentence) is list else as_list(sentence)
        for word in words:
            if written + 2 > ids.shape[0]:
                ids = _grown(ids, 2 * written)
            index = PyDict_GetItemWithError(key_to_index, word)
            ids[written] = <object>index if index else UNKNOWN
            written += 1
        if words:
            ids[written] = SENTENCE_END
            written += 1
        if written >= wanted:
            break
    return np.asarray(ids[:written]), taken
