"""What speaks for and against two names meaning the same, once their words are paired off.

Each field of `Evidence` is a feature, and a scorer asks for them by name. Stored scorers were
fitted to these very numbers. So add a feature rather than change one.
"""

from libc.math cimport logf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .likeness cimport MOST_LETTERS, Letters, edit_distance, is_contraction, sound_distance
from .names cimport NameView, cosine
from .pairing cimport (
    AFTER_A_MARK, ALONE, ASIDE, CONFLICT, GENERIC, GIVEN_NAME, INITIALS, JOINED, LEGAL_FORM, LETTER,
    MARKER, NEGATION, NUMBER, ORDINARY, OTHER_NAME, PERSON, PLACE, PLAIN, REPEAT, SAME, SIGN,
    SPELLING, STATE, TAIL, TITLE, UNIT, VALUE, Name, Pairer, Pairing, Swap, Word, is_foreign,
    is_small, starts_with_digit,
)

import numpy as np


# The shares of a name's weight, by how its words were paired, in the order of `Relation`.
cdef struct Shares:
    float alone, same, inflection, value, joined, repeat, initials, spelling, shortening, meaning
    float conflict, amount, abbreviation, nickname, variant, synonym, derivation, legal_kind
    float other_name, taught


# The weight of a name's words that no partner makes up for. Each is flattened by a square root.
cdef struct Lost:
    float main, aside, tail  # by the part of the name
    float before, within, after  # of lone words, by where they stand among the paired ones
    float titles, generic, state, persons, places, unknown  # by what the words can be


# How many of some words have no equal in the other name, up to 2.
cdef struct Unmatched:
    float numbers, units, negations, signs, letters, legal_form


# What became of one name's words.
cdef struct Side:
    Shares share
    Lost lost
    Unmatched unmatched
    float kept  # the share of its weight that partners make up for
    float most_lost  # of one word
    float implied  # the cosine of what was lost with the whole other name
    float changed, lone  # the square roots of counts of words
    float first, last, head  # the strengths of these words
    float best_omission, worst_omission  # what the lexicon says of leaving out the lone words
    # The rest is about the name itself.
    float words, weight  # logs
    float persons, ordinary, foreign  # shares of its words
    float has_given_name, has_legal_form, has_aside, has_tail
    float is_known, is_place  # the lexicon has it as a whole


# The unequal words of each name, run together. They may be one thing, broken in other places.
cdef struct Rest:
    float spelling, sound, contraction


cdef struct Evidence:
    float grams, vectors  # two cosines of the whole names
    float main_vectors  # of the query without its brackets and tail, and the whole name
    float head_vectors  # of their heads
    float turns  # how often the partners' order turns back
    float heads_swapped, roles_swapped
    float conflicting_numbers, conflicting_others  # counts, up to 2
    float shared_digits  # those of the longest number that both have, from 0 for none to 1 for 6
    float rarest_shared  # the weight of a word that both have
    float initials_size, initials_ordinary  # of an acronym
    float best_swap, weakest_sense
    Swap worst
    Rest rest
    Side query, name


def feature_names():
    """The name of each column of `compare`, such as "query.lost.aside"."""
    cdef Evidence evidence
    memset(&evidence, 0, sizeof(Evidence))
    return list(_names_of_fields(evidence))  # Cython turns a struct into a dict


def _names_of_fields(dict fields):
    for name, value in fields.items():
        if isinstance(value, dict):
            for inner in _names_of_fields(value):
                yield f"{name}.{inner}"
        else:
            yield name


def compare(Pairer pairer, NameView queries, const int32_t[::1] rows, const int32_t[::1] names):
    """A row of evidence for each of the queries' `rows` and each of the list's `names`.

    It is quickest if the pairs of one query follow each other.
    """
    result = np.zeros((rows.shape[0], sizeof(Evidence) // sizeof(float)), np.float32)
    cdef float[:, ::1] out = result
    cdef NameView listed = pairer.names
    cdef float[::1] query_grams = np.zeros(queries.gram_weights.shape[0], np.float32)
    cdef Py_ssize_t most_words = queries.most_words + listed.most_words + 1
    cdef uint8_t[::1] room = np.empty(most_words * sizeof(Word), np.uint8)
    cdef Py_ssize_t number
    cdef int32_t query, name
    cdef Evidence *evidence
    cdef Pairing pairing
    with nogil:
        for number in range(rows.shape[0]):
            query = rows[number]
            name = names[number]
            if number == 0 or query != rows[number - 1]:
                if number > 0:
                    queries.clear_grams(rows[number - 1], &query_grams[0])
                queries.add_grams(query, &query_grams[0])

            evidence = <Evidence *>&out[number, 0]
            evidence.grams = listed.overlap(name, &query_grams[0]) / (
                queries.lengths[query] * listed.lengths[name]
            )
            evidence.vectors = pairer.scaled(cosine(queries.vectors, query, listed.vectors, name))
            pairer.pair_off(queries, query, name, <Word *>&room[0], &pairing)
            compare_main_parts(pairer, queries, &pairing, evidence)
            sum_up_pair(&pairing, evidence)
            sum_up_side(pairer, queries, pairing.query, listed, name, &evidence.query)
            sum_up_side(pairer, listed, pairing.name, queries, query, &evidence.name)
    return result


cdef inline bint is_well_paired(const Word *word) noexcept nogil:
    """Whether it is a word of substance, with a partner that can stand for it."""
    if word.strength <= 0.5 or word.relation == REPEAT:
        return False
    return not is_small(word) and not word.part & LEGAL_FORM


cdef void compare_main_parts(
    Pairer pairer, NameView queries, const Pairing *pairing, Evidence *out
) noexcept nogil:
    cdef Name query = pairing.query
    cdef Name name = pairing.name
    if query.size == 0 or name.size == 0:
        return
    out.main_vectors = pairer.scaled(
        cosine(queries.main_vectors, query.row, pairer.names.vectors, name.row)
    )
    cdef int32_t query_head = query.words[head_of(query)].number
    cdef int32_t name_head = name.words[head_of(name)].number
    out.head_vectors = pairer.scaled(
        cosine(queries.word_vectors, query_head, pairer.names.word_vectors, name_head)
    )


cdef void sum_up_pair(const Pairing *pairing, Evidence *out) noexcept nogil:
    """Fill in what is not about one side."""
    cdef Name query = pairing.query
    out.worst = pairing.worst
    out.best_swap = pairing.best_swap
    out.weakest_sense = pairing.weakest_sense
    out.turns = turns_of(query)
    out.heads_swapped = 1 if out.turns and are_heads_swapped(query, pairing.name) else 0
    out.roles_swapped = 1 if out.turns and are_roles_swapped(query, pairing.name) else 0
    compare_rests(query, pairing.name, out)

    cdef Py_ssize_t place
    cdef const Word *word
    cdef const Word *partner
    for place in range(query.size):
        word = &query.words[place]
        if word.relation == ALONE:
            continue
        partner = &pairing.name.words[word.partner]
        if word.relation == CONFLICT and word.role == NUMBER:
            out.conflicting_numbers = min(out.conflicting_numbers + 1, 2)
        elif word.relation == CONFLICT:
            out.conflicting_others = min(out.conflicting_others + 1, 2)
        elif word.relation == INITIALS:
            note_initials(word if word.latin.size < partner.latin.size else partner, out)
        elif word.relation == SAME or word.relation == VALUE or word.relation == JOINED:
            out.rarest_shared = max(out.rarest_shared, word.weight)
            if starts_with_digit(word):
                out.shared_digits = max(out.shared_digits, min(word.letters.size, 6) / 6.0)
    if out.initials_size:
        out.initials_size = min(count_initials(query) + count_initials(pairing.name) - 1, 6) / 6.0


cdef inline void note_initials(const Word *acronym, Evidence *out) noexcept nogil:
    out.initials_size = 1
    if acronym.traits & ORDINARY and acronym.rarity < 0.8:
        out.initials_ordinary = 1


cdef Py_ssize_t count_initials(Name name) noexcept nogil:
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t place
    for place in range(name.size):
        if name.words[place].relation == INITIALS:
            count += 1
    return count


cdef float turns_of(Name name) noexcept nogil:
    """The share of the steps from one well-paired word to the next that go back in the other."""
    cdef Py_ssize_t place
    cdef Py_ssize_t paired = 0
    cdef Py_ssize_t turns = 0
    cdef Py_ssize_t last_partner = -1
    for place in range(name.size):
        if is_well_paired(&name.words[place]):
            paired += 1
            if name.words[place].partner < last_partner:
                turns += 1
            last_partner = name.words[place].partner
    return turns / <float>max(paired - 1, 1)


cdef Py_ssize_t head_of(Name name) noexcept nogil:
    """The place of the last plain word before any preposition or mark: "cancer" in "cancer of the
    lung", "cancer, lung" and "lung cancer"."""
    cdef Py_ssize_t head = -1
    cdef Py_ssize_t place
    cdef const Word *word
    for place in range(name.size):
        word = &name.words[place]
        if head >= 0 and (word.role == MARKER or word.part & AFTER_A_MARK):
            break
        if word.role == PLAIN and not word.part & LEGAL_FORM:
            head = place
    return max(head, 0)


cdef bint are_heads_swapped(Name query, Name name) noexcept nogil:
    """Whether each one's head is in the other too, but is not its head: "milk chocolate"."""
    if query.size == 0 or name.size == 0:
        return False
    cdef Py_ssize_t query_head = head_of(query)
    cdef Py_ssize_t name_head = head_of(name)
    cdef const Word *a = &query.words[query_head]
    cdef const Word *b = &name.words[name_head]
    if not (is_well_paired(a) and is_well_paired(b)):
        return False
    # Their order must have turned, or they are only parts of one run.
    if a.partner == name_head or b.partner == query_head:
        return False
    return (query_head < b.partner) != (a.partner < name_head)


cdef uint64_t marker_before(Name name, Py_ssize_t place) noexcept nogil:
    """The identity of the preposition that governs a word, or 0."""
    cdef Py_ssize_t before
    for before in range(place - 1, max(place - 6, -1), -1):
        if name.words[before].role == MARKER:
            return name.words[before].identity
    return 0


cdef bint are_roles_swapped(Name query, Name name) noexcept nogil:
    """Whether two words have exchanged their prepositions: "from London to Paris"."""
    cdef uint64_t first_in_query = 0
    cdef uint64_t first_in_name = 0
    cdef uint64_t in_query, in_name
    cdef Py_ssize_t place
    for place in range(query.size):
        if not is_well_paired(&query.words[place]):
            continue
        in_query = marker_before(query, place)
        in_name = marker_before(name, query.words[place].partner)
        if in_query == in_name:
            continue
        if first_in_query == first_in_name:  # this is the first that changed
            first_in_query = in_query
            first_in_name = in_name
        elif in_query == first_in_name and in_name == first_in_query:
            return True
    return False


cdef Letters rest_of(Name name, uint32_t *room) noexcept nogil:
    """The Latin letters of the words that have no equal, or none if they are too many."""
    cdef Py_ssize_t size = 0
    cdef Py_ssize_t place
    cdef const Word *word
    for place in range(name.size):
        word = &name.words[place]
        if SAME <= word.relation <= JOINED or word.part & (LEGAL_FORM | ASIDE):
            continue
        if size + word.latin.size > 2 * MOST_LETTERS:
            return Letters(room, 0)
        memcpy(room + size, word.latin.codes, word.latin.size * sizeof(uint32_t))
        size += word.latin.size
    return Letters(room, size)


cdef void compare_rests(Name query, Name name, Evidence *out) noexcept nogil:
    cdef uint32_t[2 * MOST_LETTERS] query_room, name_room
    cdef Letters a = rest_of(query, query_room)
    cdef Letters b = rest_of(name, name_room)
    cdef Py_ssize_t shorter = min(a.size, b.size)
    cdef Py_ssize_t longer = max(a.size, b.size)
    if shorter == 0:
        return
    out.rest.contraction = min(shorter, 8) / 8.0 if is_contraction(a, b) else 0

    # The distances are slow, and tell nothing of names that are plainly unlike.
    cdef bint may_be_alike = out.grams > 0.25 or is_foreign(query.words) != is_foreign(name.words)
    if not may_be_alike or longer > MOST_LETTERS or 3 * shorter < 2 * longer:
        return
    out.rest.spelling = 1 - edit_distance(a, b) / <float>longer
    out.rest.sound = out.rest.spelling
    if out.rest.spelling >= 0.3:
        out.rest.sound = max(1 - sound_distance(a, b) / longer, out.rest.spelling)


cdef void sum_up_side(
    Pairer pairer, NameView view, Name name, NameView other_view, Py_ssize_t other_row, Side *side
) noexcept nogil:
    """Fill in `side`, which starts as zeros, for a name whose words have been paired."""
    if name.size == 0:
        return
    cdef float *shares = <float *>&side.share
    cdef float total = 1e-9
    cdef float all_lost = 0
    cdef float lost, omission
    cdef const Word *word
    cdef Py_ssize_t place
    for place in range(name.size):
        word = &name.words[place]
        total += word.weight
        if word.relation == ALONE or word.relation == CONFLICT:
            shares[word.relation] += word.weight
        else:
            shares[word.relation] += word.weight * word.strength
        if word.strength == 1:
            continue

        lost = word.weight * (1 - word.strength)
        all_lost += lost
        side.most_lost = max(side.most_lost, lost)
        side.implied += lost * pairer.scaled(
            cosine(view.word_vectors, word.number, other_view.vectors, other_row)
        )
        count_unmatched(word, &side.unmatched)
        if word.part & LEGAL_FORM:
            continue
        add_lost(word, lost, &side.lost)
        if is_small(word):
            continue
        side.changed += 1
        if word.relation == ALONE:
            omission = pairer.look_up(word.identity)
            side.lone += 1
            side.best_omission = max(side.best_omission, omission)
            side.worst_omission = min(side.worst_omission, omission)
    add_lone_words(name, &side.lost)

    for place in range(<Py_ssize_t>(sizeof(Shares) // sizeof(float))):
        shares[place] /= total
    side.kept = 1 - all_lost / total
    side.implied /= max(all_lost, 1e-9)
    # Sums are flattened, so that a long name stays in the range that the network has seen.
    for place in range(<Py_ssize_t>(sizeof(Lost) // sizeof(float))):
        (<float *>&side.lost)[place] = sqrtf((<float *>&side.lost)[place])
    side.changed = sqrtf(side.changed)
    side.lone = sqrtf(side.lone)
    side.weight = logf(1 + total)
    side.is_known = 1 if view.known[name.row] else 0
    side.is_place = 1 if view.known[name.row] == OTHER_NAME else 0
    describe(name, side)


cdef void count_unmatched(const Word *word, Unmatched *out) noexcept nogil:
    """Count a word if it is of a kind that matters, and has no partner that makes up for it."""
    if word.part & LEGAL_FORM:
        if word.relation == ALONE:
            out.legal_form = 1
        return
    if word.role == NEGATION and word.relation != SPELLING:
        out.negations = 1
    if word.relation != ALONE and word.relation != CONFLICT:
        return
    if word.role == NUMBER:
        out.numbers = min(out.numbers + 1, 2)
    elif word.role == UNIT:
        out.units = min(out.units + 1, 2)
    elif word.role == SIGN:
        out.signs = 1
    elif word.role == LETTER:
        out.letters = min(out.letters + 1, 2)


cdef void add_lost(const Word *word, float lost, Lost *out) noexcept nogil:
    if word.part & ASIDE:
        out.aside += lost
    elif word.part & TAIL:
        out.tail += lost
    else:
        out.main += lost

    if word.traits & TITLE:
        out.titles += lost
    if word.traits & GENERIC:
        out.generic += lost
    if word.traits & STATE:
        out.state += lost
    if word.traits & PLACE:
        out.places += lost
    if word.traits & PERSON and not word.traits & ORDINARY:
        out.persons += lost
    if word.role == PLAIN and not word.traits & (ORDINARY | PERSON | PLACE):
        out.unknown += lost


cdef void add_lone_words(Name name, Lost *out) noexcept nogil:
    """Sum the lone words of the name's main part by where they stand."""
    cdef bint has_met_a_pair = False
    cdef float since_a_pair = 0
    cdef Py_ssize_t place
    cdef const Word *word
    for place in range(name.size):
        word = &name.words[place]
        if word.part & (ASIDE | TAIL | LEGAL_FORM) or is_small(word):
            continue
        if word.relation == ALONE:
            since_a_pair += word.weight
            continue
        if has_met_a_pair:
            out.within += since_a_pair
        else:
            out.before += since_a_pair
        has_met_a_pair = True
        since_a_pair = 0
    out.after += since_a_pair


cdef void describe(Name name, Side *side) noexcept nogil:
    """Fill in what the name is like, and how its outer words and its head fared."""
    cdef float counted = 0
    cdef Py_ssize_t place
    cdef const Word *word
    for place in range(name.size):
        word = &name.words[place]
        if word.part & ASIDE:
            side.has_aside = 1
        if word.part & LEGAL_FORM:
            side.has_legal_form = 1
        elif word.part & TAIL:
            side.has_tail = 1
        if word.part & (ASIDE | LEGAL_FORM) or is_small(word):
            continue

        if counted == 0:
            side.first = word.strength
        side.last = word.strength
        counted += 1
        if word.traits & GIVEN_NAME:
            side.has_given_name = 1
        if word.traits & PERSON:
            side.persons += 1
        if word.traits & ORDINARY:
            side.ordinary += 1
        if is_foreign(word):
            side.foreign += 1
    side.persons /= max(counted, 1)
    side.ordinary /= max(counted, 1)
    side.foreign /= max(counted, 1)
    side.words = logf(max(counted, 1))
    side.head = name.words[head_of(name)].strength
