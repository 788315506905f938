"""Pairing off the words of two names.

There are four rounds: equal words; words written apart; phrases that share a sense, and initials;
and last whatever is left, the most alike first. Each takes time in step with the names' length.
"""

cimport cython
from libc.math cimport logf, sqrtf
from libc.string cimport memcmp, memset

from .likeness cimport edit_distance, is_contraction, shared_end, shared_start, sound_distance
from .names cimport cosine

import numpy as np


cdef enum:
    MOST_LEFT = 16  # words of a name, among those not found in the other, that seek a partner
    MOST_SENSES = 32  # that two names share and that are tried
    MOST_REPEATS = 4  # of one word, among which its very spelling is looked for
    SHORTEST_CODE = 5  # digits. "010-10231" is "01010231", but "1 2" is not "12"

cdef float LEGAL_FORM_WEIGHT = 0.1
cdef float INITIALS_STRENGTH = 0.8
cdef float REPEAT_STRENGTH = 0.8
cdef float CONFLICT_PRIORITY = 0.5  # two numbers face each other before two unlike words do
cdef float NEVER = -1  # the priority of two words that can't be paired


# Runs of words, one of each name, that share a sense.
cdef struct SharedSense:
    int32_t query_start, query_end, name_start, name_end
    uint8_t relation
    float share


def swap_keys(first, second):
    """The lexicon's keys for arrays of words' hashes. A word that is left out has the partner 0."""
    return ((first + second) >> np.uint64(32)).astype(np.uint32)


cdef Name read(NameView names, Py_ssize_t row, Word *words) noexcept nogil:
    """One name's words, all unpaired, in the room that `words` points to."""
    cdef Py_ssize_t start = names.starts[row]
    cdef Name name = Name(words, names.starts[row + 1] - start, row)
    cdef Py_ssize_t place
    cdef int32_t number
    for place in range(name.size):
        number = names.words[start + place]
        words[place] = Word(
            number=number,
            partner=-1,
            letters=names.letters_of(number),
            latin=names.latin_of(number),
            hash=names.hashes[number],
            identity=names.identities[number],
            weight=names.weights[number],
            rarity=names.rarities[number],
            strength=0,
            relation=ALONE,
            role=names.roles[number],
            part=names.parts[start + place],
            traits=names.traits[number],
        )
        if words[place].part & LEGAL_FORM:
            words[place].weight *= LEGAL_FORM_WEIGHT
    return name


cdef inline void set_partner(
    Word *word, int32_t partner, uint8_t relation, float strength
) noexcept nogil:
    word.partner = partner
    word.relation = relation
    word.strength = strength


cdef inline void pair(
    Name a, int32_t i, Name b, int32_t j, uint8_t relation, float strength
) noexcept nogil:
    """Pair word i of one name with word j of the other."""
    set_partner(&a.words[i], j, relation, strength)
    set_partner(&b.words[j], i, relation, strength)


cdef inline Py_ssize_t count_repeats(
    Name name, const int32_t *places, Py_ssize_t left
) noexcept nogil:
    """How many of the `left` words at these places have the identity of the first."""
    cdef Py_ssize_t count = 1
    while count < left and name.words[places[count]].identity == name.words[places[0]].identity:
        count += 1
    return count


cdef void pair_equals(
    Name a, const int32_t *a_order, Name b, const int32_t *b_order
) noexcept nogil:
    """Pair words of one identity, by walking through both names in the order of those."""
    cdef Py_ssize_t i = 0
    cdef Py_ssize_t j = 0
    cdef Py_ssize_t a_count, b_count
    while i < a.size and j < b.size:
        if a.words[a_order[i]].identity < b.words[b_order[j]].identity:
            i += 1
        elif a.words[a_order[i]].identity > b.words[b_order[j]].identity:
            j += 1
        else:
            a_count = count_repeats(a, a_order + i, a.size - i)
            b_count = count_repeats(b, b_order + j, b.size - j)
            pair_repeats(a, a_order + i, a_count, b, b_order + j, b_count)
            i += a_count
            j += b_count


cdef void pair_repeats(
    Name a, const int32_t *a_places, Py_ssize_t a_count,
    Name b, const int32_t *b_places, Py_ssize_t b_count,
) noexcept nogil:
    """Pair the uses of one identity in two names, those that are spelt the same first."""
    cdef Py_ssize_t i, j
    cdef Word *word
    for i in range(min(a_count, MOST_REPEATS)):
        word = &a.words[a_places[i]]
        for j in range(min(b_count, MOST_REPEATS)):
            if b.words[b_places[j]].relation == ALONE and word.hash == b.words[b_places[j]].hash:
                pair(a, a_places[i], b, b_places[j], SAME, 1)
                break

    j = 0
    for i in range(a_count):
        word = &a.words[a_places[i]]
        while j < b_count and b.words[b_places[j]].relation != ALONE:
            j += 1
        if word.relation != ALONE or j == b_count:
            continue
        if word.hash == b.words[b_places[j]].hash:
            pair(a, a_places[i], b, b_places[j], SAME, 1)
        elif word.role == PLAIN:
            pair(a, a_places[i], b, b_places[j], INFLECTION, 1)
        else:
            pair(a, a_places[i], b, b_places[j], VALUE, 1)


cdef void mark_swapped_numbers(Name a, Name b) noexcept nogil:
    """If only numbers have changed places, as in "flight 12 gate 7", they are in conflict."""
    cdef Py_ssize_t place
    if a.size != b.size:
        return
    for place in range(a.size):
        if a.words[place].partner == place:
            continue
        if a.words[place].role != NUMBER or b.words[place].role != NUMBER:
            return
    for place in range(a.size):
        if a.words[place].partner != place:
            pair(a, place, b, place, CONFLICT, 0)


cdef void mark_repeats(Name name, const int32_t *order) noexcept nogil:
    """Give a lone word the partner of an earlier use of it, if that has one."""
    cdef Py_ssize_t place
    cdef Word *word
    cdef const Word *before
    for place in range(1, name.size):
        word = &name.words[order[place]]
        before = &name.words[order[place - 1]]
        if word.relation != ALONE or word.identity != before.identity or word.role == SIGN:
            continue
        if before.strength > 0:
            set_partner(word, before.partner, REPEAT, min(before.strength, REPEAT_STRENGTH))


cdef Py_ssize_t left_over(Name name, int32_t *places) noexcept nogil:
    """Write the places of the first words that have no partner, and give their number."""
    cdef Py_ssize_t place
    cdef Py_ssize_t count = 0
    for place in range(name.size):
        if name.words[place].relation == ALONE and count < MOST_LEFT:
            places[count] = place
            count += 1
    return count


cdef Py_ssize_t run_end(
    const Word *word, Name name, Py_ssize_t start, uint8_t relation
) noexcept nogil:
    """Where the words from `start` on end that spell this one, joined or as initials, or 0."""
    cdef Py_ssize_t place, size
    cdef Py_ssize_t spelt = 0
    cdef const Word *part
    for place in range(start, min(name.size, start + MOST_LEFT)):
        part = &name.words[place]
        size = part.latin.size if relation == JOINED else 1
        if (
            part.relation == ALONE
            and spelt + size <= word.latin.size
            and memcmp(word.latin.codes + spelt, part.latin.codes, size * sizeof(uint32_t)) == 0
        ):
            spelt += size
        elif relation == JOINED or spelt == 0 or not (is_small(part) or part.latin.size <= 2):
            return 0  # only initials may skip a word, and only a small one
        if spelt == word.latin.size:
            return place + 1 if place > start else 0
    return 0


cdef void pair_runs(Name a, Name b, uint8_t relation) noexcept nogil:
    """Pair "database" with "data base", or "usa" with "united states of america"."""
    cdef float strength = 1 if relation == JOINED else INITIALS_STRENGTH
    cdef int32_t[MOST_LEFT] a_places, b_places
    cdef Py_ssize_t a_count = left_over(a, a_places)
    cdef Py_ssize_t b_count = left_over(b, b_places)
    cdef Py_ssize_t i, j, start, place
    cdef const Word *word
    for i in range(a_count):
        word = &a.words[a_places[i]]
        if starts_with_digit(word) and (relation == INITIALS or word.latin.size < SHORTEST_CODE):
            continue
        if relation == INITIALS and (is_small(word) or is_foreign(word) and word.letters.size == 1):
            continue
        for j in range(b_count):
            start = b_places[j]
            if word.relation != ALONE or word.latin.codes[0] != b.words[start].latin.codes[0]:
                continue
            # Backwards, so that the word's partner is the first of the run.
            for place in range(run_end(word, b, start, relation) - 1, start - 1, -1):
                if b.words[place].relation == ALONE:
                    pair(a, a_places[i], b, place, relation, strength)


cdef Py_ssize_t count_lone_words(
    Name name, int32_t start, int32_t end, int32_t other_start, int32_t other_end
) noexcept nogil:
    """The words of a run that have no partner, or -1 if any has one outside the other run."""
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t place
    cdef const Word *word
    for place in range(start, end):
        word = &name.words[place]
        if word.relation == ALONE:
            count += 1
        elif not is_small(word) and not other_start <= word.partner < other_end:
            return -1
    return count


cdef bint is_of_use(const Pairing *pairing, const SharedSense *sense) noexcept nogil:
    """Whether it would pair some word, and contradicts no pair so far."""
    cdef Py_ssize_t in_query = count_lone_words(
        pairing.query, sense.query_start, sense.query_end, sense.name_start, sense.name_end
    )
    cdef Py_ssize_t in_name = count_lone_words(
        pairing.name, sense.name_start, sense.name_end, sense.query_start, sense.query_end
    )
    return in_query >= 0 and in_name >= 0 and in_query + in_name > 0


cdef inline float worth_of(const SharedSense *sense) noexcept nogil:
    """Longer runs come first, and then surer senses."""
    return sense.query_end - sense.query_start + sense.name_end - sense.name_start + sense.share


cdef Py_ssize_t find_shared_senses(
    NameView queries, NameView names, const Pairing *pairing, SharedSense *found
) noexcept nogil:
    """Write those that are of use, the worthiest first, and give their number."""
    cdef Py_ssize_t i = queries.span_starts[pairing.query.row]
    cdef Py_ssize_t i_end = queries.span_starts[pairing.query.row + 1]
    cdef Py_ssize_t j = names.span_starts[pairing.name.row]
    cdef Py_ssize_t j_end = names.span_starts[pairing.name.row + 1]
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t k, place
    cdef SharedSense sense
    while i < i_end and j < j_end and count < MOST_SENSES:
        if names.senses[j] < queries.senses[i]:
            j += 1
            continue
        # A name can have a sense more than once, as "Kingdom of Spain" and its "Spain" do.
        for k in range(j, min(j + MOST_REPEATS, j_end)):
            if names.senses[k] != queries.senses[i] or count == MOST_SENSES:
                break
            sense = SharedSense(
                query_start=queries.span_places[i],
                query_end=queries.span_places[i] + queries.span_sizes[i],
                name_start=names.span_places[k],
                name_end=names.span_places[k] + names.span_sizes[k],
                relation=names.senses[k] >> RELATION_SHIFT,
                share=sqrtf(<float>queries.shares[i] * names.shares[k]) / 255,
            )
            if not is_of_use(pairing, &sense):
                continue
            place = count
            while place > 0 and worth_of(&found[place - 1]) < worth_of(&sense):
                found[place] = found[place - 1]
                place -= 1
            found[place] = sense
            count += 1
        i += 1
    return count


cdef void pair_lone_words(
    Name name, int32_t start, int32_t end, int32_t partner, uint8_t relation, float strength
) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(start, end):
        if name.words[place].relation == ALONE:
            set_partner(&name.words[place], partner, relation, strength)


cdef void note_swap(
    Pairing *pairing, const Word *a, const Word *b, const Swap *swap
) noexcept nogil:
    """Keep the swap of two paired words, if it is the worst so far."""
    cdef float loss = (1 - a.strength) * (a.weight + b.weight)
    if loss > pairing.worst_loss:
        pairing.worst_loss = loss
        pairing.worst = swap[0]
    pairing.best_swap = max(pairing.best_swap, swap.lexicon)


cdef inline bint are_in_conflict(const Word *a, const Word *b) noexcept nogil:
    """Whether the two are of a kind whose members differ however alike they look."""
    return a.role == b.role and (NUMBER <= a.role <= LETTER)


cdef inline uint8_t relation_of(const Swap *swap) noexcept nogil:
    """Whether the words look like a slip or a shortening of each other, or like neither."""
    if swap.spelling >= 0.65 or swap.sound >= 0.7:
        return SPELLING
    if swap.start == 1 or (swap.contraction and not swap.both_ordinary):
        return SHORTENING
    return MEANING


cdef inline float both_have(const Word *a, const Word *b, uint8_t trait) noexcept nogil:
    return 1 if a.traits & b.traits & trait else 0


cdef void compare_letters(const Word *a, const Word *b, Swap *swap) noexcept nogil:
    """Fill in what the spelling of two words shows."""
    # Within one script its own letters tell more: two Chinese characters may sound the same.
    cdef bint across_scripts = is_foreign(a) != is_foreign(b)
    cdef Letters x = a.latin if across_scripts else a.letters
    cdef Letters y = b.latin if across_scripts else b.letters
    cdef Py_ssize_t shorter = min(x.size, y.size)
    cdef Py_ssize_t longer = max(x.size, y.size)
    cdef Py_ssize_t start = shared_start(x, y)
    swap.across_scripts = 1 if across_scripts else 0
    swap.shorter = logf(shorter)
    swap.longer = logf(longer)
    swap.start = start / <float>shorter
    swap.end = shared_end(x, y) / <float>shorter
    swap.same_first_letter = min(start, 1)
    swap.contraction = 1 if is_contraction(x, y) else 0

    # For words of very different lengths, a rough distance will do.
    cdef Py_ssize_t distance = longer - start
    if 2 * shorter >= longer:
        distance = edit_distance(x, y)
    if not across_scripts:
        distance = max(distance, 1)  # they may differ only after the letters that are read
    swap.spelling = max(1 - distance / <float>longer, 0)
    swap.one_edit = 1 if distance <= 1 else 0
    swap.two_edits = 1 if distance == 2 else 0
    swap.sound = swap.spelling
    if swap.spelling >= 0.25 and 2 * shorter >= longer:
        swap.sound = max(1 - sound_distance(x, y) / longer, swap.spelling)


@cython.final
cdef class Pairer:
    """Pairs off the words of queries and of a list's names.

    `levels` are four cosines of the encoder, and `scale` has what each of them becomes.
    """

    def __init__(self, NameView names, lexicon, levels, scale):
        self.names = names
        self.swap_keys = lexicon.swap_keys
        self.swaps = lexicon.swaps
        self.sections = lexicon.swap_sections
        self.levels = list(levels)
        self.scale = list(scale)

    def partners(self, NameView queries, Py_ssize_t query, Py_ssize_t name):
        """For the query and for the name: each word's partner, relation and strength."""
        cdef Py_ssize_t most_words = queries.most_words + self.names.most_words + 1
        cdef uint8_t[::1] room = np.empty(most_words * sizeof(Word), np.uint8)
        cdef Word *words = <Word *>&room[0]
        cdef Pairing pairing
        self.pair_off(queries, query, name, words, &pairing)
        found = []
        for place in range(pairing.query.size + pairing.name.size):
            found.append((words[place].partner, words[place].relation, words[place].strength))
        return found[: pairing.query.size], found[pairing.query.size :]

    cdef void pair_off(
        self, NameView queries, Py_ssize_t query, Py_ssize_t name, Word *room, Pairing *out
    ) noexcept nogil:
        """Fill in `out`. `room` takes the words of both."""
        memset(out, 0, sizeof(Pairing))
        out.worst_loss = -1
        out.query = read(queries, query, room)
        out.name = read(self.names, name, room + out.query.size)
        if out.query.size == 0 or out.name.size == 0:
            return
        cdef const int32_t *query_order = &queries.by_identity[queries.starts[query]]
        cdef const int32_t *name_order = &self.names.by_identity[self.names.starts[name]]

        pair_equals(out.query, query_order, out.name, name_order)
        pair_runs(out.query, out.name, JOINED)
        pair_runs(out.name, out.query, JOINED)
        self.pair_senses(queries, out)
        mark_swapped_numbers(out.query, out.name)
        pair_runs(out.query, out.name, INITIALS)
        pair_runs(out.name, out.query, INITIALS)
        self.pair_others(queries, out)
        mark_repeats(out.query, query_order)
        mark_repeats(out.name, name_order)

    cdef void pair_senses(self, NameView queries, Pairing *pairing) noexcept nogil:
        """Pair the runs of words that share a sense."""
        cdef SharedSense[MOST_SENSES] senses
        cdef Py_ssize_t count = find_shared_senses(queries, self.names, pairing, senses)
        cdef Py_ssize_t number
        cdef SharedSense sense
        cdef Word *a
        cdef Word *b
        cdef Swap swap
        cdef float strength
        cdef bint is_word_for_word
        for number in range(count):
            sense = senses[number]
            if not is_of_use(pairing, &sense):
                continue  # a worthier one has taken its words
            a = &pairing.query.words[sense.query_start]
            b = &pairing.name.words[sense.name_start]
            strength = (1 + 2 * sense.share) / 3
            is_word_for_word = (
                sense.query_end == sense.query_start + 1 and sense.name_end == sense.name_start + 1
            )
            if is_word_for_word:
                strength = max(strength, self.weigh_swap(queries, a, b, &swap))
                swap.sense = sense.share

            pair_lone_words(
                pairing.query, sense.query_start, sense.query_end, sense.name_start,
                sense.relation, strength,
            )
            pair_lone_words(
                pairing.name, sense.name_start, sense.name_end, sense.query_start,
                sense.relation, strength,
            )
            if is_word_for_word:
                note_swap(pairing, a, b, &swap)
            if pairing.weakest_sense == 0 or sense.share < pairing.weakest_sense:
                pairing.weakest_sense = sense.share

    cdef void pair_others(self, NameView queries, Pairing *pairing) noexcept nogil:
        """Pair off the words that are left, the most alike first."""
        # A grid, with a row for each such word of the query and a column for each of the name.
        cdef int32_t[MOST_LEFT] query_places, name_places
        cdef Py_ssize_t rows = left_over(pairing.query, query_places)
        cdef Py_ssize_t columns = left_over(pairing.name, name_places)
        cdef Swap[MOST_LEFT * MOST_LEFT] swaps
        cdef float[MOST_LEFT * MOST_LEFT] priorities
        cdef Py_ssize_t cell, best, row, column, i, j
        cdef Word *a
        cdef Word *b
        for cell in range(rows * columns):
            a = &pairing.query.words[query_places[cell // columns]]
            b = &pairing.name.words[name_places[cell % columns]]
            priorities[cell] = self.weigh_swap(queries, a, b, &swaps[cell])
            if are_in_conflict(a, b):
                priorities[cell] = CONFLICT_PRIORITY

        for _ in range(min(rows, columns)):
            best = 0
            for cell in range(rows * columns):
                if priorities[cell] > priorities[best]:
                    best = cell
            if priorities[best] == NEVER:
                break
            row = best // columns
            column = best % columns
            i = query_places[row]
            j = name_places[column]
            a = &pairing.query.words[i]
            b = &pairing.name.words[j]
            if are_in_conflict(a, b):
                pair(pairing.query, i, pairing.name, j, CONFLICT, 0)
            else:
                pair(pairing.query, i, pairing.name, j, relation_of(&swaps[best]), priorities[best])
                note_swap(pairing, a, b, &swaps[best])

            # Both words are taken.
            for cell in range(columns):
                priorities[row * columns + cell] = NEVER
            for cell in range(rows):
                priorities[cell * columns + column] = NEVER

    cdef float weigh_swap(
        self, NameView queries, const Word *a, const Word *b, Swap *swap
    ) noexcept nogil:
        """Fill in `swap`, and give how well one word stands for the other: up to 1, or NEVER."""
        memset(swap, 0, sizeof(Swap))
        if starts_with_digit(a) or starts_with_digit(b) or a.role == SIGN or b.role == SIGN:
            return NEVER
        swap.present = 1
        swap.rarer = max(a.rarity, b.rarity)
        swap.commoner = min(a.rarity, b.rarity)
        swap.both_ordinary = both_have(a, b, ORDINARY)
        swap.both_persons = both_have(a, b, PERSON)
        swap.both_given_names = both_have(a, b, GIVEN_NAME)
        swap.both_places = both_have(a, b, PLACE)
        swap.query_listed = 1 if a.traits & LISTED else 0
        compare_letters(a, b, swap)

        # A legal form or a small word takes the place of no other word, unless by a slip.
        cdef uint8_t relation = relation_of(swap)
        if relation != SPELLING and ((a.part | b.part) & LEGAL_FORM or is_small(a) != is_small(b)):
            return NEVER
        swap.meaning = self.scaled(
            cosine(queries.word_vectors, a.number, self.names.word_vectors, b.number)
        )
        swap.lexicon = self.look_up(a.identity + b.identity)

        cdef float strength = max(swap.meaning, 0)
        if relation == SPELLING:
            strength = max(strength, swap.sound)
        elif relation == SHORTENING:
            strength = max(strength, 0.6)
        # The lexicon pulls it towards 1 or towards 0.
        if swap.lexicon > 0:
            return strength + swap.lexicon * (1 - strength)
        return strength * (1 + swap.lexicon)

    cdef float scaled(self, float plain) noexcept nogil:
        """A cosine on the scale that all encoders share. It is straight between the levels."""
        cdef Py_ssize_t step = 0
        while step < 2 and plain > self.levels[step + 1]:
            step += 1
        cdef float way = (plain - self.levels[step]) / (self.levels[step + 1] - self.levels[step])
        return min(max(self.scale[step] + way * (self.scale[step + 1] - self.scale[step]), -0.3), 1)

    cdef float look_up(self, uint64_t hashes) noexcept nogil:
        """The lexicon's value, from -1 to 1, for the sum of two words' hashes. 0 if it has none."""
        cdef uint32_t key = hashes >> 32
        cdef Py_ssize_t place
        for place in range(self.sections[key >> 16], self.sections[(key >> 16) + 1]):
            if self.swap_keys[place] == key:
                return self.swaps[place] / 127.0
        return 0
