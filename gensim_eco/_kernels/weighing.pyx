"""How much each token of a phrase counts in each part of the phrase's vector.

A word's count gives its weights. A grammar then says which token is the head, and what role
each has. docs/phrases.md gives the formulas.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport expf, log, sqrt
from libc.stdint cimport int64_t

from .plumbing cimport eco_prefetch
from .tokenizer cimport Vocabulary

import numpy as np


# Stored models depend on these.
cdef double RAREST = 1e-7  # words with less of the text than this count the same
cdef double HALF_STEP = 3e-3  # a word with this much of the text is half a step wide
cdef double MARK_WEIGHT = 0.2
cdef float NEGLIGIBLE = 1e-6  # a smaller chance is none: subnormal numbers are very slow
cdef float SUREST = 20  # log odds beyond this are cut, so that no product overflows


cdef Weights weights_by_share(double share, Py_ssize_t letters) noexcept nogil:
    """The weights of a word with this share of the training text. A mark has no letters."""
    cdef double full = 1 if letters else MARK_WEIGHT
    cdef double rarity = full
    if share:
        rarity *= max(log(share + RAREST) / log(RAREST), 0.01)
    cdef double step = full * HALF_STEP / (HALF_STEP + share)
    return Weights(step, rarity, rarity, rarity * sqrt(sqrt(max(letters, 1))))


cdef inline float odds(float log_odds) noexcept nogil:
    return expf(min(max(log_odds, -SUREST), SUREST))


cdef inline float unless_negligible(float chance) noexcept nogil:
    return chance if chance > NEGLIGIBLE else 0


def rarities(const int64_t[::1] counts):
    """The weights of words with these counts, before any teacher."""
    cdef double total = max(np.sum(counts), 1)
    cdef float[::1] weights = np.empty(counts.shape[0], np.float32)
    cdef Py_ssize_t row
    for row in range(counts.shape[0]):
        weights[row] = weights_by_share(max(counts[row], 0) / total, 1).meaning
    return np.asarray(weights)


@cython.final
cdef class Weigher:
    """The weights of a vocabulary's words. `taught` has their topic weights, or 0 for none."""

    def __init__(
        self, Vocabulary vocabulary not None, const int64_t[::1] counts, const float[::1] taught
    ):
        self.word_count = min(counts.shape[0], taught.shape[0])
        self.weights = <Weights *>PyMem_Malloc(self.word_count * sizeof(Weights))
        if not self.weights:
            raise MemoryError()

        cdef double total = max(np.sum(counts), 1)
        cdef Py_ssize_t key, row
        for key in range(vocabulary.rows.shape[0]):
            row = vocabulary.rows[key]
            if not 0 <= row < self.word_count:
                raise ValueError(
                    f"The key {vocabulary.keys[key]!r} has no row in `vectors`. "
                    "Add it with add_vectors."
                )
            self.weights[row] = weights_by_share(max(counts[row], 0) / total, vocabulary.sizes[key])
            if taught[row] > 0:
                self.weights[row].topic = taught[row]

    def __dealloc__(self):
        PyMem_Free(self.weights)
        PyMem_Free(self.traits)

    def set_grammar(
        self, table, roles, const float[:, ::1] role_gains, float reach, bint spells_codes
    ):
        """Take the arrays of a `gensim_eco.grammar.Grammar`, once and before any encoding.

        `table` and `roles` have a row for each word, then for an unseen word and an unseen mark.
        """
        if table.shape != (self.word_count + 2, 5) or roles.shape != (self.word_count + 2,):
            raise ValueError("The grammar must have a row for each word.")
        if roles.max() >= role_gains.shape[0]:
            raise ValueError("The grammar has a role without gains.")
        self.role_gains = role_gains
        self.reach = reach
        self.spells_codes = spells_codes
        self.learn_grammar(table, roles)

    cdef int learn_grammar(
        self, const float[:, ::1] table, const int32_t[::1] roles
    ) except -1:
        if self.traits:
            raise RuntimeError("This weigher has a grammar already.")
        self.traits = <Traits *>PyMem_Malloc(table.shape[0] * sizeof(Traits))
        if not self.traits:
            raise MemoryError()
        cdef Py_ssize_t row
        for row in range(table.shape[0]):
            self.traits[row] = Traits(
                closes=odds(table[row, 0]),
                closes_previous=odds(table[row, 1]),
                head=table[row, 2],
                slots=table[row, 3],
                step=max(table[row, 4], 0),
                role=roles[row],
            )
        return 0

    cdef void expect(self, int32_t row, bint with_grammar) noexcept nogil:
        """Start to fetch a word's numbers from memory."""
        eco_prefetch(self.weights + row, 1)
        if with_grammar:
            eco_prefetch(self.traits + row, sizeof(Traits))

    cdef void weigh(self, const Token *tokens, Py_ssize_t count, Share *shares) noexcept nogil:
        """Give each token of a phrase the weights of its word."""
        cdef Weights word
        cdef Py_ssize_t at
        for at in range(count):
            if tokens[at].row >= 0:
                word = self.weights[tokens[at].row]
            elif tokens[at].is_mark:
                word = weights_by_share(0, 0)
            else:
                word = weights_by_share(0, tokens[at].spelt - tokens[at].folded)
                if tokens[at].word >= 0:
                    word.topic = tokens[at].borrowed_weight
            shares[at] = Share(
                step=word.step,
                meaning=word.meaning,
                topic=word.topic,
                spelling=word.spelling,
                slots=word.meaning,
                head=0,
                role_strength=0,
                role=-1,
            )

    cdef void parse(self, const Token *tokens, Py_ssize_t count, Share *shares) noexcept nogil:
        """Add the grammar's view to weighed tokens, from left to right.

        The head is the first token that ends a noun phrase. A role lasts from its marker to the
        next such token. Both are chances, so that a doubtful phrase gets some of each reading.
        """
        cdef float headless = 1  # the chance that no earlier token was the head
        cdef float role_strength = 0
        cdef int32_t role = -1
        cdef float closing_odds, goes_on
        cdef const Traits *word
        cdef Py_ssize_t at
        for at in range(count):
            word = self.traits_of(tokens + at)
            goes_on = 0
            if at + 1 < count:
                closing_odds = word.closes * self.traits_of(tokens + at + 1).closes_previous
                goes_on = 1 / (1 + closing_odds)

            shares[at].step = word.step
            shares[at].slots = word.slots
            shares[at].head = word.head * unless_negligible(headless * (1 - goes_on))
            headless = unless_negligible(headless * goes_on)

            if word.role >= 0:
                role = word.role
                role_strength = 1
            else:
                shares[at].role = role
                shares[at].role_strength = role_strength
                role_strength = unless_negligible(role_strength * goes_on)

    cdef inline const Traits *traits_of(self, const Token *token) noexcept nogil:
        if token.word >= 0:
            return self.traits + token.word
        if token.is_mark:
            return self.traits + self.word_count + 1
        return self.traits + self.word_count
