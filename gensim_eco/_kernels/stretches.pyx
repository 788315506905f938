"""Cutting UTF-8 text into tokens and sentences, by what is known of each stretch between spaces.

A stretch is looked up by its shape, in which an ordinary word or number stands for all of its
kind: `(Turing's` and `(Lovelace's` are both `(Qqq's`.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

import numpy as np

cpdef enum Kind:
    WORD
    END  # of a sentence
    PUNCTUATION  # which stays with a sentence that has just ended
    BLANK  # white space other than one space

cdef enum:
    OTHER, LOWER, UPPER, DIGIT

cdef enum:
    SLOTS = 1 << 20
    RECENT = 1 << 12
    LONGEST_SHAPED = 60  # bytes; the rule for URLs counts to 63

cdef uint8_t[256] CLASS, LATIN_1_CLASS  # of a byte, and of one after 0xC3
for _byte in range(256):
    CLASS[_byte] = LATIN_1_CLASS[_byte] = OTHER
    _letter = chr(_byte if _byte < 0x80 else _byte + 0x40)
    _class = LOWER if _letter.islower() else UPPER if _letter.isupper() else OTHER
    if _byte < 0x80:
        CLASS[_byte] = DIGIT if _letter.isdigit() else _class
    elif _byte < 0xC0:
        LATIN_1_CLASS[_byte] = _class


cdef inline int class_at(const uint8_t *text) noexcept:
    return LATIN_1_CLASS[text[1]] if text[0] == 0xC3 else CLASS[text[0]]


cdef inline uint32_t slot_of(const uint8_t *text, Py_ssize_t size) noexcept:
    cdef uint32_t code = 2166136261U
    cdef Py_ssize_t at
    for at in range(size):
        code = (code ^ text[at]) * 16777619U
    return (code ^ code >> 15) % SLOTS


def longest_stretch(bytes data):
    """The most bytes between two spaces."""
    cdef Py_ssize_t longest = 0, size = 0
    cdef char byte
    for byte in data:
        size = (size + 1) * (byte != 0x20)
        longest = max(longest, size)
    return longest


cdef class Cutter:
    """`joints` tells, by the bytes around a space, that it does not end a stretch.

    `named` holds the runs of letters or of digits that stand only for themselves. With None, all
    do. `learn` takes a new shape, and gives int32 triples as bytes: each token's start, end and
    kind. They are kept in `known`.
    """

    cdef const uint8_t[:, ::1] joints
    cdef uint8_t[::1] is_named  # by hash: a false alarm only costs one more shape
    cdef bint has_shapes
    cdef uint8_t[LONGEST_SHAPED] shape
    cdef uint8_t[LONGEST_SHAPED + 1] origin  # for a place in the shape, that in the stretch
    cdef dict known
    cdef list recent  # by hash, the last (shape, tokens): it spares most look-ups a key

    def __init__(self, joints, named):
        self.joints, self.known = np.asarray(joints).view(np.uint8).reshape(256, 256), {}
        self.has_shapes, self.is_named = named is not None, np.zeros(SLOTS, np.uint8)
        self.recent = [None] * RECENT
        for run in map(str.encode, named or ()):
            self.is_named[slot_of(run, len(run))] = True

    def cut(self, bytes data, learn):
        """A sentence a line: with spaces between its tokens, and with its own spacing.

        A NUL byte ends a passage.
        """
        cdef const uint8_t *text = data
        cdef Py_ssize_t size = len(data), start = 0, stop, shaped, i, first, last
        cdef Py_ssize_t spaced_size = 0, written_size = 0, previous = 0
        # Room for a space or a line break after every byte.
        cdef bytearray spaced_lines = bytearray(2 * size + 1), written_lines = spaced_lines[:]
        cdef char *spaced = spaced_lines
        cdef char *written = written_lines
        cdef const int32_t *tokens
        cdef bytes found
        cdef char before = 0  # what goes before the next token
        cdef bint has_ended = False
        while start < size:
            stop = start
            while text[stop] and (
                text[stop] != 0x20 or stop > start and self.joints[text[stop - 1], text[stop + 1]]
            ):
                stop += 1
            shaped = self.shape_of(text + start, stop - start)
            if shaped:
                found = self.tokens_of(self.shape, shaped, learn)
            else:
                found = self.tokens_of(text + start, stop - start, learn)
            tokens = <const int32_t *><const char *>found
            for i in range(0, len(found) // 4, 3):
                if has_ended and tokens[i + 2] in (WORD, BLANK):
                    before, has_ended = b"\n", False
                if tokens[i + 2] == BLANK:
                    continue
                has_ended |= tokens[i + 2] == END
                first = start + (self.origin[tokens[i]] if shaped else tokens[i])
                last = start + (self.origin[tokens[i + 1]] if shaped else tokens[i + 1])
                spaced[spaced_size] = written[written_size] = before
                spaced_size += before != 0
                written_size += before == b"\n" or before == b" " and first > previous
                memcpy(spaced + spaced_size, text + first, last - first)
                memcpy(written + written_size, text + first, last - first)
                spaced_size, written_size = spaced_size + last - first, written_size + last - first
                before, previous = b" ", last
            if before and not text[stop]:
                before, has_ended = b"\n", False
            start = stop + 1
        spaced[spaced_size] = written[written_size] = b"\n"
        return spaced[:spaced_size + (before != 0)], written[:written_size + (before != 0)]

    cdef bytes tokens_of(self, const uint8_t *shape, Py_ssize_t size, learn):
        cdef uint32_t slot = slot_of(shape, size) % RECENT
        cdef tuple last = self.recent[slot]
        cdef bytes key
        if last is not None:
            key = last[0]
            if len(key) == size and not memcmp(<const char *>key, shape, size):
                return last[1]
        key = shape[:size]
        if key not in self.known:
            self.known[key] = learn(key or b" ")
        self.recent[slot] = key, self.known[key]
        return self.known[key]

    cdef Py_ssize_t shape_of(self, const uint8_t *text, Py_ssize_t size) noexcept:
        """Fill `shape` and `origin`, and give the length. 0 says that the stretch is its own."""
        cdef Py_ssize_t at = 0, length = 0, start, begun, letters, repeats, most, dots = 0
        cdef int kind, last
        cdef bint is_number
        if size > LONGEST_SHAPED or not self.has_shapes:
            return 0
        while at < size:
            start, begun, letters, repeats, last = at, length, 0, 0, OTHER
            kind = class_at(text + at)
            is_number = kind == DIGIT
            # No rule counts further, but that for a URL's port.
            most = 6 if is_number and at and text[at - 1] == b":" else 3 if is_number else 2
            while kind != OTHER and (kind == DIGIT) == is_number:
                repeats, last, letters = repeats + 1 if kind == last else 1, kind, letters + 1
                if repeats <= most:
                    self.shape[length], self.origin[length] = b" qQ7"[kind], at
                    length += 1
                at += 1 + (text[at] == 0xC3)
                kind = class_at(text + at) if at < size else OTHER
            if not letters:
                dots += text[at] == b"."
                at += 1
            elif letters > 1 and not (
                self.is_named[slot_of(text + start, at - start)]
                or self.is_named[slot_of(self.shape + begun, length - begun)]
            ):
                continue
            length = begun
            while start < at:
                self.shape[length], self.origin[length] = text[start], start
                length, start = length + 1, start + 1
        self.origin[length] = size
        return length if dots < 3 else 0  # the digits of an IP address are not all alike
