cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from .likeness cimport Letters
from .names cimport NameView


# How a word is paired. Stored lexicons hold these numbers, so new ones go at the end.
cpdef enum Relation:
    ALONE = 0
    SAME = 1
    INFLECTION = 2
    VALUE = 3  # "2" and "two"
    JOINED = 4  # "database" and "data base"
    REPEAT = 5  # the other name has it too, but less often
    INITIALS = 6
    SPELLING = 7
    SHORTENING = 8
    MEANING = 9  # with any other word, as well as their vectors agree
    CONFLICT = 10  # two numbers, units, signs or letters
    AMOUNT = 11  # "0.5 g" and "500 mg"
    # The lexicon knows these.
    ABBREVIATION = 12
    NICKNAME = 13
    VARIANT = 14  # another spelling of a word or a name
    SYNONYM = 15
    DERIVATION = 16  # "Mexico" and "Mexican"
    LEGAL_KIND = 17  # two countries' names for one legal form
    OTHER_NAME = 18  # of a country or a city
    TAUGHT = 19  # the user said so

cpdef enum Role:
    PLAIN = 0
    NUMBER = 1
    UNIT = 2
    NEGATION = 3
    SIGN = 4
    LETTER = 5
    SMALL = 6
    MARKER = 7  # a preposition

# Bits that say where a word stands.
cpdef enum Part:
    ASIDE = 1  # in brackets
    TAIL = 2  # after a comma or a dash
    AFTER_A_MARK = 4  # just after one of those
    LEGAL_FORM = 8

# Bits that say what a word can be.
cpdef enum Trait:
    ORDINARY = 1
    GIVEN_NAME = 2
    PERSON = 4  # any part of a person's name
    PLACE = 8
    TITLE = 16
    GENERIC = 32  # "group", "holdings"
    STATE = 64  # "republic", "kingdom"
    LISTED = 128  # another name of the user's list has it

cpdef enum:
    RELATION_SHIFT = 27  # a sense's number has its relation above so many bits


cdef struct Word:
    int32_t number  # in the vocabulary of its `NameView`
    int32_t partner  # its place in the other name
    Letters letters, latin
    uint64_t hash, identity
    float weight, rarity
    float strength  # how well its partner stands for it, from 0 to 1
    uint8_t relation, role, part, traits


cdef struct Name:
    Word *words
    Py_ssize_t size
    Py_ssize_t row  # in its `NameView`


# One word in the place of another. All zeros say that there was none.
cdef struct Swap:
    float present
    float spelling  # 1 less the edit distance over the length
    float sound  # the same by `sound_distance`
    float one_edit, two_edits
    float start, end  # the shares of the shorter word that start and end both
    float same_first_letter
    float contraction
    float shorter, longer  # the logs of their lengths
    float meaning  # the cosine
    float lexicon  # above 0 if such a swap is known to keep the meaning, and below 0 if not
    float sense  # how surely the two share a sense
    float rarer, commoner
    float both_ordinary, both_persons, both_given_names, both_places
    float query_listed
    float across_scripts


cdef struct Pairing:
    Name query, name
    Swap worst  # the one that loses the most weight
    float worst_loss
    float best_swap  # by the lexicon
    float weakest_sense  # or 0 if no sense paired any words


@cython.final
cdef class Pairer:
    cdef NameView names
    cdef const uint32_t[::1] swap_keys
    cdef const int8_t[::1] swaps
    cdef const int64_t[::1] sections
    cdef float[4] levels, scale

    cdef void pair_off(
        self, NameView queries, Py_ssize_t query, Py_ssize_t name, Word *room, Pairing *out
    ) noexcept nogil
    cdef void pair_senses(self, NameView queries, Pairing *pairing) noexcept nogil
    cdef void pair_others(self, NameView queries, Pairing *pairing) noexcept nogil
    cdef float weigh_swap(
        self, NameView queries, const Word *a, const Word *b, Swap *swap
    ) noexcept nogil
    cdef float scaled(self, float plain) noexcept nogil
    cdef float look_up(self, uint64_t hashes) noexcept nogil


cdef inline bint starts_with_digit(const Word *word) noexcept nogil:
    return 0x30 <= word.letters.codes[0] <= 0x39


cdef inline bint is_small(const Word *word) noexcept nogil:
    return word.role == SMALL or word.role == MARKER


cdef inline bint is_foreign(const Word *word) noexcept nogil:
    """Whether it is in another script than the Latin."""
    return word.letters.codes[0] >= 0x370 and word.role != SIGN
