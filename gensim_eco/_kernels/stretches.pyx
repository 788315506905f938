"""Cutting UTF-8 text into tokens and sentences, by what is known of each stretch between spaces.

A slow tokenizer is asked about each stretch once, and its answer is kept. A stretch is looked up
by its *shape*, in which an ordinary word or number stands for all of its kind: `(Turing's` and
`(Lovelace's` are both `(Qqq's`. So few stretches are ever new.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

import numpy as np

cpdef enum Kind:
    WORD
    END  # of a sentence
    PUNCTUATION  # which stays with a sentence that has just ended
    BLANK  # white space other than one space

# The classes of a character.
cdef enum:
    OTHER, LOWER, UPPER, DIGIT

cdef enum:
    SLOTS = 1 << 20
    RECENT = 1 << 12
    LONGEST_SHAPED = 60  # bytes; the rule for URLs counts to 63
    SPACE = 0x20
    LATIN_1_LEAD = 0xC3  # the first of the two bytes of the letters from À to ÿ


# As `learn` gives it. The places are in the shape.
cdef struct Token:
    int32_t start, end, kind


cdef int class_of(str letter):
    if letter.islower():
        return LOWER
    if letter.isupper():
        return UPPER
    if letter.isdigit():
        return DIGIT
    return OTHER


cdef uint8_t[256] ASCII_CLASS  # by byte
cdef uint8_t[256] LATIN_1_CLASS  # by the byte after the lead
for _byte in range(256):
    ASCII_CLASS[_byte] = OTHER
    LATIN_1_CLASS[_byte] = OTHER
    if _byte < 0x80:
        ASCII_CLASS[_byte] = class_of(chr(_byte))
    elif _byte < 0xC0:
        LATIN_1_CLASS[_byte] = class_of(chr(_byte + 0x40))


cdef inline int class_at(const uint8_t *text) noexcept:
    if text[0] == LATIN_1_LEAD:
        return LATIN_1_CLASS[text[1]]
    return ASCII_CLASS[text[0]]


cdef inline uint32_t slot_of(const uint8_t *text, Py_ssize_t size) noexcept:
    """The FNV-1a hash, cut down to a slot."""
    cdef uint32_t code = 2166136261U
    cdef Py_ssize_t at
    for at in range(size):
        code = (code ^ text[at]) * 16777619U
    return (code ^ (code >> 15)) % SLOTS


cdef inline Py_ssize_t repeats_in_shape(const uint8_t *text, Py_ssize_t start) noexcept:
    """How many characters of one class in a row matter, for the run that starts here.

    No rule of the tokenizer counts further.
    """
    if class_at(text + start) != DIGIT:
        return 2
    if start > 0 and text[start - 1] == b":":
        return 6  # the port of a URL
    return 3


def longest_stretch(bytes data):
    """The most bytes between two spaces."""
    cdef Py_ssize_t longest = 0
    cdef Py_ssize_t size = 0
    cdef char byte
    for byte in data:
        size = 0 if byte == SPACE else size + 1
        longest = max(longest, size)
    return longest


# Text being written into a buffer that is known to be large enough.
cdef struct Lines:
    char *text
    Py_ssize_t size


cdef inline void write_byte(Lines *lines, char byte) noexcept:
    lines.text[lines.size] = byte
    lines.size += 1


cdef inline void write_bytes(Lines *lines, const uint8_t *text, Py_ssize_t size) noexcept:
    memcpy(lines.text + lines.size, text, size)
    lines.size += size


cdef class Cutter:
    """Cuts text, and remembers the tokens of every shape that it has met.

    `joints` tells, by the bytes around a space, that it does not end a stretch. `named` holds the
    runs of letters or of digits that stand only for themselves. With None, all do.
    """

    cdef const uint8_t[:, ::1] joints
    cdef uint8_t[::1] is_named  # by hash: a false alarm only costs one more shape
    cdef bint has_shapes
    cdef uint8_t[LONGEST_SHAPED] shape
    cdef uint8_t[LONGEST_SHAPED + 1] origin  # for a place in the shape, that in the stretch
    cdef dict known  # the tokens of each shape
    cdef list recent  # by hash, the last (shape, tokens): it spares most look-ups a key

    def __init__(self, joints, named):
        self.joints = np.asarray(joints).view(np.uint8).reshape(256, 256)
        self.known = {}
        self.recent = [None] * RECENT
        self.has_shapes = named is not None
        self.is_named = np.zeros(SLOTS, np.uint8)
        for run in map(str.encode, named or ()):
            self.is_named[slot_of(run, len(run))] = True

    def cut(self, bytes data, learn):
        """A sentence a line, twice: with spaces between its tokens, and with its own spacing.

        A NUL byte ends a passage. `learn` takes a new shape, and gives int32 triples as bytes:
        each token's start, end and kind.
        """
        cdef const uint8_t *text = data
        cdef Py_ssize_t size = len(data)
        # Room for a space or a line break after every byte.
        cdef bytearray spaced_buffer = bytearray(2 * size + 1)
        cdef bytearray written_buffer = bytearray(2 * size + 1)
        cdef Lines spaced = Lines(<char *>spaced_buffer, 0)
        cdef Lines written = Lines(<char *>written_buffer, 0)

        cdef char separator = 0  # what goes before the next token; nothing before the first
        cdef bint sentence_has_ended = False
        cdef Py_ssize_t start = 0
        cdef Py_ssize_t previous_end = 0
        cdef Py_ssize_t stop, shape_size, i, token_start, token_end
        cdef bytes tokens
        cdef const Token *token
        while start < size:
            stop = self.stretch_end(text, start)
            shape_size = self.shape_of(text + start, stop - start)
            if shape_size:
                tokens = self.tokens_of(self.shape, shape_size, learn)
            else:
                tokens = self.tokens_of(text + start, stop - start, learn)

            for i in range(len(tokens) // <Py_ssize_t>sizeof(Token)):
                token = <const Token *><const char *>tokens + i
                if sentence_has_ended and token.kind in (WORD, BLANK):
                    separator = b"\n"
                    sentence_has_ended = False
                if token.kind == BLANK:
                    continue
                if token.kind == END:
                    sentence_has_ended = True

                token_start = start + (self.origin[token.start] if shape_size else token.start)
                token_end = start + (self.origin[token.end] if shape_size else token.end)
                if separator:
                    write_byte(&spaced, separator)
                    if separator == b"\n" or token_start > previous_end:
                        write_byte(&written, separator)
                write_bytes(&spaced, text + token_start, token_end - token_start)
                write_bytes(&written, text + token_start, token_end - token_start)
                separator = b" "
                previous_end = token_end

            if separator and text[stop] == 0:
                separator = b"\n"
                sentence_has_ended = False
            start = stop + 1

        if separator:
            write_byte(&spaced, b"\n")
            write_byte(&written, b"\n")
        return spaced.text[:spaced.size], written.text[:written.size]

    cdef inline Py_ssize_t stretch_end(self, const uint8_t *text, Py_ssize_t start) noexcept:
        """The place of the next NUL, or of the next space that is no joint."""
        cdef Py_ssize_t stop = start
        while text[stop] != 0:
            if text[stop] == SPACE:
                if stop == start or not self.joints[text[stop - 1], text[stop + 1]]:
                    break
            stop += 1
        return stop

    cdef bytes tokens_of(self, const uint8_t *shape, Py_ssize_t size, learn):
        cdef uint32_t slot = slot_of(shape, size) % RECENT
        cdef tuple last = self.recent[slot]
        cdef bytes key
        if last is not None:
            key = last[0]
            if len(key) == size and memcmp(<const char *>key, shape, size) == 0:
                return last[1]
        key = shape[:size]
        if key not in self.known:
            # An empty stretch lies between two spaces, and the second is a token.
            self.known[key] = learn(key or b" ")
        self.recent[slot] = (key, self.known[key])
        return self.known[key]

    cdef Py_ssize_t shape_of(self, const uint8_t *text, Py_ssize_t size) noexcept:
        """Fill `shape` and `origin`, and give the length. 0 says that the stretch is its own."""
        if size > LONGEST_SHAPED or not self.has_shapes:
            return 0
        cdef Py_ssize_t at = 0
        cdef Py_ssize_t length = 0
        cdef Py_ssize_t dots = 0
        cdef Py_ssize_t run_start, run_shape_start, run_letters, repeats, most_repeats, place
        cdef int kind, previous_kind
        cdef bint is_number
        while at < size:
            # Write the shape of one run of letters, or of digits.
            run_start = at
            run_shape_start = length
            run_letters = 0
            repeats = 0
            most_repeats = repeats_in_shape(text, at)
            previous_kind = OTHER
            kind = class_at(text + at)
            is_number = kind == DIGIT
            while kind != OTHER and (kind == DIGIT) == is_number:
                run_letters += 1
                repeats = repeats + 1 if kind == previous_kind else 1
                if repeats <= most_repeats:
                    self.shape[length] = b" qQ7"[kind]
                    self.origin[length] = at
                    length += 1
                at += 2 if text[at] == LATIN_1_LEAD else 1
                previous_kind = kind
                kind = class_at(text + at) if at < size else OTHER

            if run_letters == 0:
                if text[at] == b".":
                    dots += 1
                at += 1
            elif run_letters > 1 and not (
                self.is_named[slot_of(text + run_start, at - run_start)]
                or self.is_named[slot_of(self.shape + run_shape_start, length - run_shape_start)]
            ):
                continue

            # A mark, a single letter or a named run stands for itself.
            length = run_shape_start
            for place in range(run_start, at):
                self.shape[length] = text[place]
                self.origin[length] = place
                length += 1
        self.origin[length] = size
        if dots >= 3:
            return 0  # the digits of an IP address are not all alike
        return length
