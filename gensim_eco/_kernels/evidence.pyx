"""What speaks for and against two names meaning the same, found by pairing off their words.

Words are paired in three rounds: equal words, then runs ("database" and "data base", or initials),
and last whatever is left, the most alike first. `Evidence` sums up what was paired and what was
lost. The matcher's weights were fitted to these very numbers: after any change, fit them again.
"""

cimport cython
from libc.math cimport log, sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

from .names cimport NameView, cosine

import numpy as np


cdef enum:
    MOST_LEFT = 24  # words of a name, among those not found in the other, that seek a partner
    MOST_LETTERS = 40  # of a word, for its edit distance
    SMALL_WORD = 3  # letters in one that initials may skip

cpdef enum:
    NEGATION = 1  # the value of "not" and its like. A number's is higher

# How a word is paired.
cdef enum Kind:
    ALONE  # with none
    SAME  # with itself, a word of its value, or its letters written apart
    INITIALS
    SPELT  # with a word that is spelt like it
    MEANT  # with any other word


cdef struct Word:
    int32_t number  # in the vocabulary of its `NameView`
    int32_t partner  # its place in the other name
    int32_t size
    const uint32_t *letters
    uint64_t hash
    uint64_t value  # of a number, a unit or a negation; otherwise 0
    float weight, rarity
    float strength  # how well its partner stands for it, from 0 to 1
    Kind kind
    bint aside  # it stands in brackets


cdef struct Name:
    Word *words
    Py_ssize_t size


# One word in the place of another.
cdef struct Swap:
    float spelt  # 1 less the edit distance over the length
    float one_edit
    float prefix  # the share of the shorter word that starts both
    float meant  # the cosine
    float lexicon  # above 0 if such a swap is known to keep the meaning, and below 0 if not
    float rarer, commoner  # the words' rarities
    float present  # 1, since all zeros say that there was no swap


# What became of one name's words.
cdef struct Side:
    float same, initials, spelt, meant, alone  # the shares of its weight, by kind of pair
    float implied  # the cosine of what was lost with the whole other name
    float aside  # the share of what was lost that stands in brackets
    float lost, most_lost  # the weight that no partner makes up for: in all, and of one word
    float changed, lone, numbers, single_letters  # counts of words without an equal
    float first, last  # the strengths of its outer words
    float words, weight
    float best_omission, worst_omission  # what the lexicon says of leaving out the lone words


cdef struct Evidence:
    float grams, vectors  # two cosines of the whole names
    float order  # how often the partners' order turns back
    float best_swap  # by the lexicon
    Swap worst  # the one that loses the most weight
    Side[2] sides  # the query's and the candidate's
    float negated  # only one of them has a negation


EVIDENCE = sizeof(Evidence) // sizeof(float)


def swap_keys(first, second):
    """The lexicon's keys for arrays of words' hashes. A word that is left out has the partner 0."""
    return ((first + second) >> np.uint64(32)).astype(np.uint32)


cdef inline bint starts_with_digit(const Word *word) noexcept nogil:
    return 0x30 <= word.letters[0] <= 0x39


cdef inline bint is_spelt_alike(const Swap *swap) noexcept nogil:
    """Whether the words look like a slip, an ending or a shortening of each other."""
    return swap.spelt >= 0.65 or swap.prefix == 1


cdef Py_ssize_t edit_distance(const Word *a, const Word *b) noexcept nogil:
    """How many letters must be added, dropped, changed or exchanged with their neighbours."""
    cdef Py_ssize_t a_size = min(a.size, MOST_LETTERS)
    cdef Py_ssize_t b_size = min(b.size, MOST_LETTERS)
    cdef const uint32_t *x = a.letters
    cdef const uint32_t *y = b.letters
    cdef Py_ssize_t i, j
    cdef int change
    # Only the last three rows of the usual table are kept.
    cdef uint8_t[3][MOST_LETTERS + 1] rows
    cdef uint8_t *row = rows[0]
    cdef uint8_t *above = rows[1]
    cdef uint8_t *two_above = rows[2]
    for j in range(b_size + 1):
        row[j] = j
    for i in range(a_size):
        row, above, two_above = two_above, row, above
        row[0] = i + 1
        for j in range(b_size):
            change = 0 if x[i] == y[j] else 1
            row[j + 1] = min(above[j] + change, above[j + 1] + 1, row[j] + 1)
            if i and j and x[i] == y[j - 1] and x[i - 1] == y[j]:
                row[j + 1] = min(row[j + 1], two_above[j - 1] + 1)
    cdef Py_ssize_t unread = max(a.size - a_size, b.size - b_size)
    return max(row[b_size] + unread, 1)


cdef inline void set_partner(Word *word, int32_t partner, Kind kind, float strength) noexcept nogil:
    word.partner = partner
    word.kind = kind
    word.strength = strength


cdef inline void pair(
    Name a, int32_t i, Name b, int32_t j, Kind kind, float strength
) noexcept nogil:
    """Pair word i of one name with word j of the other."""
    set_partner(&a.words[i], j, kind, strength)
    set_partner(&b.words[j], i, kind, strength)


cdef inline bint are_equal(const Word *a, const Word *b) noexcept nogil:
    return a.hash == b.hash or (a.value != 0 and a.value == b.value)


cdef void pair_equals(Name a, Name b) noexcept nogil:
    """Pair equal words. Each search starts after the last partner, so that repeats keep order."""
    cdef Py_ssize_t i, j, step
    cdef Py_ssize_t start = 0
    for i in range(a.size):
        for step in range(b.size):
            j = start + step
            if j >= b.size:
                j -= b.size
            if b.words[j].kind == ALONE and are_equal(&a.words[i], &b.words[j]):
                pair(a, i, b, j, SAME, 1)
                start = j + 1
                break


cdef Py_ssize_t run_end(const Word *word, Name name, Py_ssize_t start, Kind kind) noexcept nogil:
    """Where the words from `start` on end that spell this one, joined or as initials, or 0."""
    cdef Py_ssize_t place, size
    cdef Py_ssize_t spelt = 0
    cdef const Word *part
    for place in range(start, min(name.size, start + MOST_LEFT)):
        part = &name.words[place]
        size = part.size if kind == SAME else 1
        if (
            part.kind == ALONE
            and spelt + size <= word.size
            and memcmp(word.letters + spelt, part.letters, size * sizeof(uint32_t)) == 0
        ):
            spelt += size
        elif kind == SAME or spelt == 0 or part.size > SMALL_WORD:
            return 0
        if spelt == word.size:
            return place + 1
    return 0


cdef void pair_runs(Name a, Name b, Kind kind) noexcept nogil:
    """Pair "database" with "data base", or "usa" with "united states of america"."""
    cdef float strength = 1 if kind == SAME else 0.8
    cdef Py_ssize_t i, start, j
    cdef const Word *word
    for i in range(a.size):
        word = &a.words[i]
        if word.size <= 1 or word.value:
            continue
        for start in range(b.size - 1):
            if word.kind != ALONE or word.letters[0] != b.words[start].letters[0]:
                continue
            # Backwards, so that the word's partner is the first of the run.
            for j in range(run_end(word, b, start, kind) - 1, start - 1, -1):
                if b.words[j].kind == ALONE:
                    pair(a, i, b, j, kind, strength)


cdef Py_ssize_t left_over(Name name, int32_t *places) noexcept nogil:
    """Write the places of the first words that have no partner, and give their number."""
    cdef Py_ssize_t place
    cdef Py_ssize_t count = 0
    for place in range(name.size):
        if name.words[place].kind == ALONE and count < MOST_LEFT:
            places[count] = place
            count += 1
    return count


cdef Name read(NameView names, Py_ssize_t row, Word *words) noexcept nogil:
    """One name's words, all unpaired, in the room that `words` points to."""
    cdef Py_ssize_t start = names.starts[row]
    cdef Name name = Name(words, names.starts[row + 1] - start)
    cdef Py_ssize_t place, first_letter
    cdef int32_t number
    for place in range(name.size):
        number = names.words[start + place]
        first_letter = names.letter_starts[number]
        words[place] = Word(
            number=number,
            partner=-1,
            size=names.letter_starts[number + 1] - first_letter,
            letters=&names.letters[first_letter],
            hash=names.hashes[number],
            value=names.values[number],
            weight=names.weights[number],
            rarity=names.rarities[number],
            strength=0,
            kind=ALONE,
            aside=names.asides[start + place],
        )
    return name


cdef float disorder(Name name) noexcept nogil:
    """The share of the steps from one well-paired word to the next that go back in the other."""
    cdef Py_ssize_t place
    cdef Py_ssize_t paired = 0
    cdef Py_ssize_t turns = 0
    cdef Py_ssize_t last_partner = -1
    for place in range(name.size):
        if name.words[place].strength > 0.5:
            paired += 1
            if name.words[place].partner < last_partner:
                turns += 1
            last_partner = name.words[place].partner
    return turns / <float>max(paired - 1, 1)


cdef bint has_lone_negation(Name name) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(name.size):
        if name.words[place].value == NEGATION and name.words[place].kind not in (SAME, SPELT):
            return True
    return False


@cython.final
cdef class Comparer:
    """Compares queries with a list's names.

    `keys` is the sorted lexicon of swaps, and `values` is above 0 where a swap keeps the meaning.
    `floor` is the encoder's cosine of unrelated words.
    """

    cdef NameView names
    cdef const uint32_t[::1] keys
    cdef const int8_t[::1] values
    cdef int64_t[::1] sections  # where the keys start, by their top 16 bits
    cdef float floor

    def __init__(self, NameView names, keys, values, float floor):
        self.names = names
        self.keys = keys
        self.values = values
        self.floor = floor
        self.sections = np.searchsorted(keys >> 16, np.arange(2**16 + 1)).astype(np.int64)

    def compare(self, NameView queries, const int32_t[:, ::1] candidates):
        """A row of evidence for each query and candidate, and zeros where that is -1."""
        result = np.zeros((queries.count, candidates.shape[1], EVIDENCE), np.float32)
        cdef float[:, :, ::1] out = result
        cdef float[::1] query_grams = np.zeros(queries.gram_weights.shape[0], np.float32)
        cdef Py_ssize_t most_words = queries.most_words + self.names.most_words + 1
        cdef uint8_t[::1] room = np.empty(most_words * sizeof(Word), np.uint8)
        cdef Py_ssize_t query, column
        cdef int32_t name
        cdef Evidence *evidence
        with nogil:
            for query in range(queries.count):
                queries.add_grams(query, &query_grams[0])
                for column in range(candidates.shape[1]):
                    name = candidates[query, column]
                    if name < 0:
                        continue
                    evidence = <Evidence *>&out[query, column, 0]
                    evidence.grams = self.names.overlap(name, &query_grams[0]) / (
                        queries.lengths[query] * self.names.lengths[name]
                    )
                    evidence.vectors = self.above_floor(
                        cosine(queries.vectors, query, self.names.vectors, name)
                    )
                    self.align(queries, query, name, <Word *>&room[0], evidence)
                queries.clear_grams(query, &query_grams[0])
        return result

    cdef void align(
        self, NameView queries, Py_ssize_t query_row, Py_ssize_t name_row, Word *room, Evidence *out
    ) noexcept nogil:
        """Pair off the words of a query and a name, and fill in what that shows."""
        cdef Name query = read(queries, query_row, room)
        cdef Name name = read(self.names, name_row, room + query.size)
        pair_equals(query, name)
        pair_runs(query, name, SAME)
        pair_runs(name, query, SAME)
        pair_runs(query, name, INITIALS)
        pair_runs(name, query, INITIALS)
        self.pair_others(queries, query, name, out)

        out.order = disorder(query)
        if has_lone_negation(query) or has_lone_negation(name):
            out.negated = 1
        self.sum_up(queries, query, self.names, name_row, &out.sides[0])
        self.sum_up(self.names, name, queries, query_row, &out.sides[1])

    cdef void pair_others(
        self, NameView queries, Name query, Name name, Evidence *out
    ) noexcept nogil:
        """Pair off the words that are left, the most alike first."""
        # A grid, with a row for each such word of the query and a column for each of the name.
        cdef int32_t[MOST_LEFT] query_places, name_places
        cdef Py_ssize_t rows = left_over(query, query_places)
        cdef Py_ssize_t columns = left_over(name, name_places)
        cdef Swap[MOST_LEFT * MOST_LEFT] swaps
        cdef float[MOST_LEFT * MOST_LEFT] strengths
        cdef Py_ssize_t cell, best, row, column, i, j
        cdef Kind kind
        cdef float loss
        cdef float worst_loss = -1
        for cell in range(rows * columns):
            i = query_places[cell // columns]
            j = name_places[cell % columns]
            strengths[cell] = self.weigh_swap(
                queries, &query.words[i], &name.words[j], &swaps[cell]
            )

        for _ in range(min(rows, columns)):
            best = 0
            for cell in range(rows * columns):
                if strengths[cell] > strengths[best]:
                    best = cell
            row = best // columns
            column = best % columns
            i = query_places[row]
            j = name_places[column]
            kind = SPELT if is_spelt_alike(&swaps[best]) else MEANT
            pair(query, i, name, j, kind, strengths[best])

            loss = (1 - strengths[best]) * (query.words[i].weight + name.words[j].weight)
            if loss > worst_loss:
                worst_loss = loss
                out.worst = swaps[best]
            out.best_swap = max(out.best_swap, swaps[best].lexicon)

            # Both words are taken.
            for cell in range(columns):
                strengths[row * columns + cell] = -1
            for cell in range(rows):
                strengths[cell * columns + column] = -1

    cdef float weigh_swap(
        self, NameView queries, const Word *a, const Word *b, Swap *swap
    ) noexcept nogil:
        """Fill in `swap`, and give how well one word stands for the other, from 0 to 1."""
        memset(swap, 0, sizeof(Swap))
        swap.present = 1
        swap.rarer = max(a.rarity, b.rarity)
        swap.commoner = min(a.rarity, b.rarity)
        if (a.value and b.value) or starts_with_digit(a) or starts_with_digit(b):
            return 0  # no number stands for another

        cdef Py_ssize_t shorter = min(a.size, b.size)
        cdef Py_ssize_t longer = max(a.size, b.size)
        cdef Py_ssize_t shared = 0
        while shared < shorter and a.letters[shared] == b.letters[shared]:
            shared += 1
        # For words of very different lengths, a rough distance will do.
        cdef Py_ssize_t distance = longer - shared
        if 2 * shorter >= longer:
            distance = edit_distance(a, b)
        swap.spelt = max(1 - distance / <float>longer, 0)
        if distance == 1:
            swap.one_edit = 1
        swap.prefix = shared / <float>shorter
        swap.meant = self.above_floor(
            cosine(queries.word_vectors, a.number, self.names.word_vectors, b.number)
        )
        swap.lexicon = self.look_up(a.hash + b.hash)

        cdef float strength = max(swap.meant, 0)
        if is_spelt_alike(swap):
            strength = max(strength, swap.spelt, 0.6)
        # The lexicon pulls it towards 1 or towards 0.
        if swap.lexicon > 0:
            return strength + swap.lexicon * (1 - strength)
        return strength * (1 + swap.lexicon)

    cdef void sum_up(
        self, NameView view, Name name, NameView other_view, Py_ssize_t other_row, Side *side
    ) noexcept nogil:
        """Fill in `side`, which starts as zeros, for a name whose words have been paired."""
        cdef float[5] weight_of_kind = [0, 0, 0, 0, 0]
        cdef float total = 1e-9
        cdef float lost, omission
        cdef const Word *word
        cdef Py_ssize_t place
        for place in range(name.size):
            word = &name.words[place]
            total += word.weight
            weight_of_kind[<int>word.kind] += word.weight * (
                1 if word.kind == ALONE else word.strength
            )
            if word.kind == SAME:
                continue

            lost = word.weight * (1 - word.strength)
            side.lost += lost
            side.most_lost = max(side.most_lost, lost)
            side.changed += 1
            if word.aside:
                side.aside += lost
            if word.value > NEGATION and word.strength == 0:
                side.numbers += 1
            if word.size == 1 and word.kind != INITIALS and not word.value:
                side.single_letters += 1
            side.implied += lost * self.above_floor(
                cosine(view.word_vectors, word.number, other_view.vectors, other_row)
            )
            if word.kind == ALONE:
                omission = self.look_up(word.hash)
                side.lone += 1
                side.best_omission = max(side.best_omission, omission)
                side.worst_omission = min(side.worst_omission, omission)

        # Sums become shares.
        side.same = weight_of_kind[<int>SAME] / total
        side.initials = weight_of_kind[<int>INITIALS] / total
        side.spelt = weight_of_kind[<int>SPELT] / total
        side.meant = weight_of_kind[<int>MEANT] / total
        side.alone = weight_of_kind[<int>ALONE] / total
        side.aside = side.aside / max(side.lost, 1e-9)
        side.implied = side.implied / max(side.lost, 1e-9)

        # Counts are flattened, so that a long name stays in the range that the network has seen.
        side.lost = sqrt(side.lost)
        side.changed = sqrt(side.changed)
        side.lone = sqrt(side.lone)
        side.numbers = min(side.numbers, 2)
        side.single_letters = min(side.single_letters, 2)
        side.words = log(max(name.size, 1))
        side.weight = log(1 + total)
        if name.size:
            side.first = name.words[0].strength
            side.last = name.words[name.size - 1].strength

    cdef inline float above_floor(self, float plain) noexcept nogil:
        """A cosine on a scale where unrelated words have 0."""
        return min((plain - self.floor) / (1 - self.floor), 1)

    cdef float look_up(self, uint64_t hashes) noexcept nogil:
        """The lexicon's value, from -1 to 1, for the sum of two words' hashes. 0 if it has none."""
        cdef uint32_t key = hashes >> 32
        cdef Py_ssize_t place
        for place in range(self.sections[key >> 16], self.sections[(key >> 16) + 1]):
            if self.keys[place] == key:
                return self.values[place] / 127.0
        return 0
