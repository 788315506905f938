"""Finding a model's terms among the tokens of a phrase.

A term is a run of words, and each word is known by its row. A hash table holds every term and
every start of one, so a search reads on only while the tokens so far can still become a term.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free

from .plumbing cimport (
    ECO_HASH_START,
    eco_find,
    eco_make_room,
    eco_slot,
    enter,
)

import numpy as np


# What a slot says of a run of words. A term's slot has that term's row as its value.
cdef enum:
    IS_TERM = 1
    GOES_ON = 2  # a longer term starts with it

# Most runs start no term. A set of bits that is small enough to stay in the cache says so.
cdef enum:
    OPENING_HASH_BITS = 21


cdef inline uint64_t with_word(uint64_t prefix, int32_t word) noexcept nogil:
    """The hash of a run of words, with one more. Its high bits are the best mixed."""
    cdef uint64_t turned = prefix << 23 | prefix >> 41
    return (turned ^ <uint32_t>word) * 0x9E3779B97F4A7C15ULL


cdef inline Py_ssize_t byte_of(uint64_t prefix) noexcept nogil:
    return prefix >> (64 - OPENING_HASH_BITS + 3)


cdef inline uint8_t bit_of(uint64_t prefix) noexcept nogil:
    return 1 << (prefix >> (64 - OPENING_HASH_BITS)) % 8


cdef inline int32_t eldest(int32_t[::1] parents, int32_t word) noexcept:
    """The end of a word's chain of parents, which is shortened on the way."""
    while parents[word] != word:
        parents[word] = parents[parents[word]]
        word = parents[word]
    return word


cdef int32_t[::1] families_of(const int32_t[::1] bases):
    """For each word, one word that stands for all those that bases link it with."""
    cdef int32_t[::1] families = np.arange(bases.shape[0], dtype=np.int32)
    cdef int32_t word, of_word, of_base
    for word in range(bases.shape[0]):
        if bases[word] >= bases.shape[0]:
            raise ValueError("A word's base is no word.")
        if bases[word] >= 0:
            of_word = eldest(families, word)
            of_base = eldest(families, bases[word])
            families[of_word] = of_base
    for word in range(bases.shape[0]):
        of_word = eldest(families, word)
        families[word] = of_word
    return families


@cython.final
cdef class TermFinder:
    """The kernel's view of `gensim_eco.terms.Terms`, which describes the arguments.

    `words`, `bases` and `hyphen` are rows of the word vectors. The last two have -1 for none.
    """

    def __init__(
        self,
        const int32_t[::1] words,
        const int32_t[::1] ends,
        const int32_t[::1] term_rows,
        const int32_t[::1] bases,
        int32_t hyphen,
        TableView rows not None,
        float lasting,
    ):
        self.bases = bases
        self.families = families_of(bases)
        self.hyphen = hyphen
        self.rows = rows
        self.lasting = lasting
        self.openings = np.zeros((1 << OPENING_HASH_BITS) // 8, np.uint8)
        if not eco_make_room(&self.prefixes, ends.shape[0]):
            raise MemoryError()

        cdef Py_ssize_t number, start = 0
        for number in range(min(ends.shape[0], term_rows.shape[0])):
            if not start + 2 <= ends[number] <= words.shape[0]:
                raise ValueError("A term must have two words or more.")
            if not 0 <= term_rows[number] < rows.count:
                raise ValueError("A term has no row in the terms' table.")
            self.enter_expression(&words[start], ends[number] - start, term_rows[number])
            start = ends[number]

    def __dealloc__(self):
        free(self.prefixes.slots)

    cdef int enter_expression(self, const int32_t *words, Py_ssize_t size, int32_t row) except -1:
        if not (0 <= words[0] < self.bases.shape[0] and 0 <= words[1] < self.bases.shape[0]):
            raise ValueError("A term starts with a word that the model lacks.")
        cdef uint64_t opening = self.opening(words[0], words[1])
        self.openings[byte_of(opening)] |= bit_of(opening)

        cdef uint64_t prefix = with_word(ECO_HASH_START, words[0])
        cdef Py_ssize_t at
        cdef eco_slot *slot
        for at in range(1, size):
            prefix = with_word(prefix, words[at])
            self.openings[byte_of(prefix)] |= bit_of(prefix)
            slot = enter(&self.prefixes, prefix)
            if at < size - 1:
                slot.flags |= GOES_ON
            elif not slot.flags & IS_TERM:
                slot.flags |= IS_TERM
                slot.value = row
        return 0

    cdef Found longest(self, const Token *tokens, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """The longest term that starts at `start`, which is not the last token before `stop`."""
        cdef Found best = Found(0, 0)
        cdef int32_t word = tokens[start].word
        cdef int32_t following = tokens[start + 1].word
        if following == self.hyphen and following >= 0 and start + 2 < stop:
            following = tokens[start + 2].word
        if word < 0 or following < 0:
            return best

        cdef uint64_t opening = self.opening(word, following)
        if not self.openings[byte_of(opening)] & bit_of(opening):
            return best

        self.extend(tokens, start + 1, stop, with_word(ECO_HASH_START, word), &best)
        if self.bases[word] >= 0:
            self.extend(tokens, start + 1, stop, with_word(ECO_HASH_START, self.bases[word]), &best)
        return best

    cdef inline uint64_t opening(self, int32_t first, int32_t second) noexcept nogil:
        """A hash of two words that is the same for all their forms, so that one bit tests them."""
        return with_word(with_word(ECO_HASH_START, self.families[first]), self.families[second])

    cdef void extend(
        self, const Token *tokens, Py_ssize_t at, Py_ssize_t stop, uint64_t prefix, Found *best
    ) noexcept nogil:
        """Try the token at `at` as the next word of a term: as it stands, and then as its base."""
        if at < stop and self.hyphen >= 0 and tokens[at].word == self.hyphen:
            at += 1
        if at >= stop or tokens[at].word < 0:
            return

        cdef int32_t[2] forms = [tokens[at].word, self.bases[tokens[at].word]]
        cdef const eco_slot *slot
        cdef uint64_t longer
        cdef Py_ssize_t form
        for form in range(2):
            longer = with_word(prefix, forms[form])
            if forms[form] < 0 or not self.openings[byte_of(longer)] & bit_of(longer):
                continue
            slot = eco_find(&self.prefixes, longer)
            if slot.flags & IS_TERM and at + 1 > best.stop:
                best[0] = Found(at + 1, slot.value)
            if slot.flags & GOES_ON:
                self.extend(tokens, at + 1, stop, longer, best)
