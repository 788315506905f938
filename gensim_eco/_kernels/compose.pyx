"""From phrases to their vectors. docs/phrases.md gives the formulas.

A call works in turns. It cuts some thousands of phrases into tokens, which needs the GIL, and
then adds up their rows without it, so that other threads can cut theirs meanwhile.
"""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport exp2f, sqrtf
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .plumbing cimport (
    ECO_HASH_START,
    add_hashed,
    eco_add,
    eco_add_int8,
    eco_add_order,
    eco_add_scaled,
    eco_claim,
    eco_decode_int8,
    eco_hash_step,
    eco_mix,
    eco_prefetch,
    eco_set_length,
    reserve,
)
from .stand_ins cimport MOST_STAND_INS, StandInFinder
from .terms cimport Found, TermFinder
from .tokenizer cimport Token, Tokens, Vocabulary
from .weighing cimport Share, Weigher
from .words cimport INT8, Grams, TableView, spell

import numpy as np


cdef enum:
    # A turn ends when it has this many phrases or tokens.
    TURN_PHRASES = 2048
    TURN_TOKENS = 16384
    FEW_TOKENS = 1024  # these take less time than getting the GIL back might
    AHEAD = 4  # phrases, or tokens' rows, that are on their way from memory
    CLAIMED = 64  # rows of the result whose pages are asked for together
    RECENT_WORDS = 128  # unseen ones whose vectors a call keeps: lists repeat them close by
    CACHE_LINE = 64

# Where a vector's parts start, and where the last ends, are kept in an array in this order.
cdef enum:
    ORDER = 0
    TOPIC = 1
    SPELLING = 2
    END = 3

# These define "weighted" and "headed", so stored models depend on them.
cdef enum:
    PAIR_COLUMNS = 4
    WORD_IN_A_CODE = 5  # letters in a row, as in "iphone15"
cdef float INNER_SHARE = 0.3  # of a slot, for a word that is far from its edge
cdef float PAIR_WEIGHT = 0.2


cdef struct Rules:  # a `Composition`, as far as this model can follow it
    bint ordered
    bint edges_only
    bint weighted
    bint with_grammar
    bint with_terms
    float inner_weight
    Py_ssize_t size  # of a phrase's vector


cdef struct Scratch:  # the memory of one call
    float *row  # a decoded row of a table
    float *total  # the sum of the current phrase
    Share *shares  # of the current phrase's tokens
    Py_ssize_t share_room
    Found *terms  # the term that counts from each of those tokens on
    Py_ssize_t term_room
    bint spells_codes  # see `gensim_eco.grammar.Grammar`
    # The vectors of recent unseen words, each in the place that its hash picks.
    float *unseen
    Py_ssize_t unseen_places
    uint64_t[RECENT_WORDS] unseen_hashes
    uint8_t[RECENT_WORDS] unseen_has_meaning


@cython.final
cdef class Composer:
    """Encodes phrases. It keeps nothing from one call to the next, so threads may share it."""

    cdef TableView words
    cdef Grams grams
    cdef StandInFinder stand_ins
    cdef TermFinder terms
    cdef Weigher weigher
    cdef Vocabulary vocabulary
    cdef Py_ssize_t window, width
    cdef ptrdiff_t[4] parts
    cdef float[3] lengths  # of the parts of a word
    cdef bint has_spelling

    def __init__(
        self,
        TableView words not None,
        Grams grams,
        StandInFinder stand_ins,
        TermFinder terms,
        Weigher weigher not None,
        Vocabulary vocabulary not None,
        layout,
    ):
        self.words = words
        self.grams = grams
        self.stand_ins = stand_ins
        self.terms = terms
        self.weigher = weigher
        self.vocabulary = vocabulary
        self.window = layout.window
        self.width = layout.width
        self.parts = [0, layout.positional_size, layout.trained_size, layout.size]
        self.lengths = layout.part_lengths
        self.has_spelling = layout.spelling_size > 0
        self.check_tables()

    cdef int check_tables(self) except -1:
        """Refuse tables that would be read beyond their ends, as nothing checks that later."""
        cdef bint fits = self.words.width == self.parts[END]
        if self.grams is not None:
            fits = fits and self.grams.rows.width == self.parts[SPELLING]
        if self.stand_ins is not None:
            fits = fits and self.stand_ins.word_count <= self.weigher.word_count
            fits = fits and self.stand_ins.word_count <= self.words.count
        if self.terms is not None:
            fits = fits and self.terms.rows.width == self.parts[SPELLING]
            fits = fits and self.terms.bases.shape[0] >= self.weigher.word_count
        if self.weigher.traits:
            topic_size = self.parts[SPELLING] - self.parts[TOPIC]
            fits = fits and self.weigher.role_gains.shape[1] == topic_size
        if not fits:
            raise ValueError(
                f"The tables are not {self.parts[END]} wide, as the model's layout says."
            )

        cdef Py_ssize_t key
        for key in range(self.vocabulary.rows.shape[0]):
            if self.vocabulary.rows[key] >= self.words.count:
                raise ValueError(
                    f"The key {self.vocabulary.keys[key]!r} has no row in `vectors`. "
                    "Add it with add_vectors."
                )
        return 0

    def encode(self, list phrases not None, composition):
        """One row a phrase. See `gensim_eco.composition.Composition`."""
        cdef Rules rules = self.rules_of(composition)
        result = np.empty((len(phrases), rules.size), np.float32)
        cdef float *out = address(result, len(phrases) * rules.size)
        self.encode_turns(phrases, rules, out)
        return result

    def empty_result(self, Py_ssize_t count, composition):
        """A matrix whose rows several threads can fill with `encode_into`."""
        return np.empty((count, self.rules_of(composition).size), np.float32)

    def encode_into(self, result, list phrases not None, composition):
        """Write the phrases' vectors into `result`, which has a row for each."""
        cdef Rules rules = self.rules_of(composition)
        self.encode_turns(phrases, rules, address(result, len(phrases) * rules.size))

    def find_terms(self, phrase):
        """Each term of a phrase as its first token, the token after it, and its row."""
        cdef Tokens tokens = Tokens.__new__(Tokens)
        cdef Py_ssize_t start, covered = 0
        cdef Found term
        self.vocabulary.add_phrase(phrase, tokens)
        found = []
        if self.terms is None:
            return found
        self.note_stand_ins(tokens.items, tokens.size, tokens.letters)
        for start in range(tokens.size - 1):
            term = self.terms.longest(tokens.items, start, tokens.size)
            if term.stop > covered:
                covered = term.stop
                found.append((start, term.stop, term.row))
        return found

    def find_stand_ins(self, phrase):
        """For each token of a phrase, the rows that stand in for it. A key has none."""
        cdef Tokens tokens = Tokens.__new__(Tokens)
        cdef int32_t[MOST_STAND_INS] rows
        cdef Py_ssize_t at, count
        self.vocabulary.add_phrase(phrase, tokens)
        found = []
        for at in range(tokens.size):
            count = self.stand_ins_of(tokens.items + at, tokens.letters, rows)
            found.append([rows[place] for place in range(count)])
        return found

    cdef Rules rules_of(self, composition) except *:
        cdef bint headed = composition.headed
        cdef bint edges_only = composition.edges_only
        return Rules(
            ordered=composition.ordered,
            edges_only=edges_only,
            weighted=composition.weighted,
            with_grammar=headed and self.weigher.traits != NULL,
            with_terms=headed and self.terms is not None,
            inner_weight=composition.inner_weight,
            size=2 * self.width if edges_only else self.parts[END],
        )

    cdef int encode_turns(self, list phrases, Rules rules, float *out) except -1:
        cdef Py_ssize_t total = len(phrases), done = 0, count
        cdef Py_ssize_t size = self.parts[END]
        cdef Tokens tokens = Tokens.__new__(Tokens)
        cdef Py_ssize_t[TURN_PHRASES] ends

        cdef Scratch scratch
        scratch.shares = NULL
        scratch.share_room = 0
        scratch.terms = NULL
        scratch.term_room = 0
        scratch.spells_codes = rules.with_grammar and self.weigher.spells_codes
        scratch.unseen_places = RECENT_WORDS if total > RECENT_WORDS else 2
        memset(scratch.unseen_hashes, 0, scratch.unseen_places * sizeof(uint64_t))
        cdef Py_ssize_t rows = 2 + scratch.unseen_places
        cdef void *memory = PyMem_Malloc(CACHE_LINE + rows * size * sizeof(float))
        if not memory:
            raise MemoryError()
        scratch.total = <float *>((<size_t>memory + CACHE_LINE - 1) // CACHE_LINE * CACHE_LINE)
        scratch.row = scratch.total + size
        scratch.unseen = scratch.row + size

        try:
            while done < total:
                count = self.cut_turn(phrases, done, total, tokens, ends, &scratch)
                if tokens.size <= FEW_TOKENS:
                    self.compose_turn(tokens, ends, count, rules, out, &scratch)
                else:
                    with nogil:
                        self.compose_turn(tokens, ends, count, rules, out, &scratch)
                done += count
                out += count * rules.size
                PyErr_CheckSignals()
        finally:
            PyMem_Free(scratch.shares)
            PyMem_Free(scratch.terms)
            PyMem_Free(memory)
        return 0

    cdef Py_ssize_t cut_turn(
        self,
        list phrases,
        Py_ssize_t first,
        Py_ssize_t total,
        Tokens tokens,
        Py_ssize_t *ends,
        Scratch *scratch,
    ) except -1:
        """Cut a turn's phrases into `tokens`, noting where each ends. Returns how many it took."""
        cdef Py_ssize_t count = 0, start, longest = 0
        tokens.clear()
        while count < min(total - first, TURN_PHRASES) and tokens.size < TURN_TOKENS:
            if first + count >= len(phrases):
                raise RuntimeError("The list of phrases shrank while it was encoded.")
            if first + count + AHEAD < len(phrases):
                eco_prefetch(PyList_GET_ITEM(phrases, first + count + AHEAD), 2 * CACHE_LINE)
            start = tokens.size
            self.vocabulary.add_phrase(phrases[first + count], tokens)
            longest = max(longest, tokens.size - start)
            ends[count] = tokens.size
            count += 1
        reserve(<void **>&scratch.shares, &scratch.share_room, longest, sizeof(Share))
        reserve(<void **>&scratch.terms, &scratch.term_room, longest, sizeof(Found))
        return count

    cdef void compose_turn(
        self,
        Tokens tokens,
        const Py_ssize_t *ends,
        Py_ssize_t count,
        Rules rules,
        float *out,
        Scratch *scratch,
    ) noexcept nogil:
        cdef Py_ssize_t number, start = 0, fetched = 0
        cdef Token *phrase
        for number in range(count):
            if number % CLAIMED == 0 and count - number >= CLAIMED:
                eco_claim(out, CLAIMED * rules.size * sizeof(float))

            # Waiting for rows is most of the work, so those of the next tokens are asked for now.
            fetched = max(fetched, start)
            while fetched < min(ends[number] + AHEAD, start + 4 * AHEAD, tokens.size):
                if tokens.items[fetched].row >= 0:
                    self.weigher.expect(tokens.items[fetched].row, rules.with_grammar)
                    self.words.expect(tokens.items[fetched].row)
                    if rules.with_terms:
                        eco_prefetch(&self.terms.families[tokens.items[fetched].row], 1)
                fetched += 1

            eco_prefetch(out, rules.size * sizeof(float))

            phrase = tokens.items + start
            if rules.weighted:
                self.write_weighted(
                    phrase, ends[number] - start, tokens.letters, rules, out, scratch
                )
            else:
                self.write_mean(phrase, ends[number] - start, tokens.letters, rules, out, scratch)
            start = ends[number]
            out += rules.size

    cdef inline const float *vector(
        self, Token *token, const uint32_t *letters, Scratch *scratch
    ) noexcept nogil:
        """A token's vector, or NULL if it has none."""
        if token.row >= 0:
            return self.words.read(token.row, scratch.row)
        if self.grams is None and self.stand_ins is None:
            return NULL

        cdef uint64_t hash = eco_mix(hash_letters(letters, token.folded, token.end)) | 1
        cdef Py_ssize_t place = (hash >> 32) & (scratch.unseen_places - 1)
        cdef float *vector = scratch.unseen + place * self.parts[END]
        if scratch.unseen_hashes[place] != hash:
            scratch.unseen_hashes[place] = hash
            scratch.unseen_has_meaning[place] = self.build_unseen(token, letters, vector, scratch)
        token.has_meaning = scratch.unseen_has_meaning[place]

        cdef bint is_spelled = self.has_spelling and token.spelt > token.folded
        return vector if token.has_meaning or is_spelled else NULL

    cdef bint build_unseen(
        self, const Token *token, const uint32_t *letters, float *out, Scratch *scratch
    ) noexcept nogil:
        """Write an unseen word's vector. Returns whether stand-ins or n-grams give it meaning."""
        cdef const uint32_t *word = letters + token.spelt
        cdef Py_ssize_t size = token.end - token.spelt
        cdef int32_t[MOST_STAND_INS] rows
        cdef Py_ssize_t stand_in_count = self.stand_ins_of(token, letters, rows)
        cdef bint has_meaning = stand_in_count > 0
        if has_meaning:
            self.borrow_rows(rows, stand_in_count, out, scratch)
        elif self.grams is None or (scratch.spells_codes and is_code(word, size)):
            memset(out, 0, self.parts[SPELLING] * sizeof(float))
        else:
            has_meaning = self.grams.build(word, size, out, scratch.row)

        if self.has_spelling and has_meaning:
            self.write_part(out, out, ORDER, self.lengths[ORDER])
            self.write_part(out, out, TOPIC, self.lengths[TOPIC])
        if self.has_spelling:
            spell(
                letters + token.folded,
                token.spelt - token.folded,
                out + self.parts[SPELLING],
                self.size_of(SPELLING),
                self.lengths[SPELLING],
            )
        return has_meaning

    cdef inline Py_ssize_t stand_ins_of(
        self, const Token *token, const uint32_t *letters, int32_t *rows
    ) noexcept nogil:
        """Write the rows that stand in for a token, and return how many."""
        if self.stand_ins is None or token.row >= 0 or token.is_mark:
            return 0
        cdef const uint32_t *folded = letters + token.folded
        cdef Py_ssize_t size = token.spelt - token.folded
        return (
            self.stand_ins.of_word(letters + token.spelt, token.end - token.spelt, rows)
            or self.stand_ins.of_word(folded, size, rows)
            or self.stand_ins.of_compound(folded, size, rows)
        )

    cdef void note_stand_ins(
        self, Token *phrase, Py_ssize_t count, const uint32_t *letters
    ) noexcept nogil:
        """Let each token that has stand-ins be read as the last, and weigh as all of them do."""
        cdef int32_t[MOST_STAND_INS] rows
        cdef Py_ssize_t at, place, found
        cdef float squares
        for at in range(count):
            found = self.stand_ins_of(phrase + at, letters, rows)
            if not found:
                continue
            squares = 0
            for place in range(found):
                self.words.expect(rows[place])
                squares += self.weigher.weights[rows[place]].topic ** 2
            phrase[at].word = rows[found - 1]
            phrase[at].borrowed_weight = sqrtf(squares)

    cdef void borrow_rows(
        self, const int32_t *rows, Py_ssize_t count, float *out, Scratch *scratch
    ) noexcept nogil:
        """Write the weighted mean of these words' topic parts, and the last one's order part."""
        cdef Py_ssize_t place
        cdef float total_weight = 0
        for place in range(count):
            total_weight += self.weigher.weights[rows[place]].topic

        cdef ptrdiff_t topic = self.parts[TOPIC]
        cdef const float *row = NULL
        cdef float share
        memset(out, 0, self.parts[END] * sizeof(float))
        for place in range(count):
            row = self.words.read(rows[place], scratch.row)
            share = self.weigher.weights[rows[place]].topic / total_weight
            eco_add(out + topic, row + topic, share, self.size_of(TOPIC))
        memcpy(out, row, self.size_of(ORDER) * sizeof(float))

    cdef void write_mean(
        self,
        Token *phrase,
        Py_ssize_t count,
        const uint32_t *letters,
        Rules rules,
        float *out,
        Scratch *scratch,
    ) noexcept nogil:
        """The mean of the words, each of which is one step from the next."""
        cdef Py_ssize_t window = self.window, width = self.width
        cdef Py_ssize_t at, slot, before, after, left, right
        cdef const float *word

        cdef Py_ssize_t slots = 0  # on each side
        cdef Py_ssize_t unordered = 0  # the first column that is added as it is
        if rules.ordered:
            slots = 1 if rules.edges_only else window
            unordered = self.parts[TOPIC]

        cdef Py_ssize_t known = 0
        for at in range(count):
            if phrase[at].row >= 0 or self.vector(phrase + at, letters, scratch):
                known += 1

        memset(out, 0, rules.size * sizeof(float))
        for at in range(count):
            word = self.vector(phrase + at, letters, scratch)
            if not word:
                continue
            before = at
            after = count - 1 - at
            for slot in range(slots):
                # A slot takes the word's part for its distance from that slot.
                left = window - 1 - min(before + slot, window - 1)
                right = window + min(after + slot, window - 1)
                eco_add(
                    out + (slots - 1 - slot) * width,
                    word + left * width,
                    (rules.inner_weight if before else 1) / known,
                    width,
                )
                eco_add(
                    out + (slots + slot) * width,
                    word + right * width,
                    (rules.inner_weight if after else 1) / known,
                    width,
                )
            if not rules.edges_only:
                eco_add(out + unordered, word + unordered, 1.0 / known, rules.size - unordered)

    cdef void write_weighted(
        self,
        Token *phrase,
        Py_ssize_t count,
        const uint32_t *letters,
        Rules rules,
        float *out,
        Scratch *scratch,
    ) noexcept nogil:
        """The weighted sum of the words, with each part at the length that it has in a word."""
        cdef const float *word
        if count == 1:
            word = self.vector(phrase, letters, scratch)
            if word:
                memcpy(out, word, rules.size * sizeof(float))
                return

        if self.stand_ins is not None:
            self.note_stand_ins(phrase, count, letters)
        cdef bint has_terms = rules.with_terms and self.note_terms(phrase, count, scratch.terms)
        cdef Share *shares = scratch.shares
        self.weigher.weigh(phrase, count, shares)
        if rules.with_grammar:
            self.weigher.parse(phrase, count, shares)

        cdef Py_ssize_t at
        cdef double steps = 0
        for at in range(count):
            steps += shares[at].step

        cdef double before = 0, after = steps, before_previous = 0  # in steps
        cdef float present = 0  # the weight of the tokens that have a vector
        cdef float meant = 0  # and of those that have more than a spelling
        memset(scratch.total, 0, rules.size * sizeof(float))
        for at in range(count):
            after = max(after - shares[at].step, 0)
            if self.add_token(phrase + at, letters, shares + at, before, after, scratch):
                present += shares[at].meaning
                if phrase[at].has_meaning:
                    meant += shares[at].meaning
            if at > 0 and self.has_spelling and present > 0:
                self.add_pair(
                    scratch.total, phrase + at - 1, shares + at - 1, letters, before_previous, after
                )
            before_previous = before
            before += shares[at].step
        if has_terms:
            self.add_terms(count, scratch)

        if not (self.has_spelling and present):
            memset(out, 0, rules.size * sizeof(float))
            eco_add(out, scratch.total, 1 / present if present else 0, rules.size)
            return

        # One word says little of a long text, so there the order part shrinks.
        cdef float order_length = self.lengths[ORDER] * (meant / present)
        if rules.with_grammar and steps > self.weigher.reach:
            order_length *= self.weigher.reach / steps
        self.write_part(out, scratch.total, ORDER, order_length)
        self.write_part(out, scratch.total, TOPIC, self.lengths[TOPIC] * (meant / present))
        self.write_part(out, scratch.total, SPELLING, self.lengths[SPELLING])

    cdef inline bint add_token(
        self,
        Token *token,
        const uint32_t *letters,
        const Share *share,
        double before,
        double after,
        Scratch *scratch,
    ) noexcept nogil:
        """Add a token that has so many steps on either side. Returns whether it has a vector."""
        cdef float *total = scratch.total
        cdef ptrdiff_t topic = self.parts[TOPIC], spelling = self.parts[SPELLING]
        cdef const float *word = scratch.row
        cdef const int8_t *stored
        cdef float scale

        if token.row >= 0 and self.words.precision == INT8 and not share.role_strength:
            # The usual case. Two parts are read only once, so they are decoded on the way.
            stored = <const int8_t *>&self.words.data[token.row, 0]
            scale = self.words.scales[token.row]
            eco_decode_int8(scratch.row, stored, scale, self.size_of(ORDER))
            eco_add_int8(total + topic, stored + topic, scale, share.topic, self.size_of(TOPIC))
            eco_add_int8(
                total + spelling, stored + spelling, scale, share.spelling, self.size_of(SPELLING)
            )
        else:
            word = self.vector(token, letters, scratch)
            if not word:
                return False
            eco_add(total + spelling, word + spelling, share.spelling, self.size_of(SPELLING))
            if not token.has_meaning:
                return True  # its other parts are zeros
            self.add_topic(total, word, share.topic, share)

        eco_add_order(
            total,
            word,
            self.window,
            self.width,
            min(before, self.window),
            min(after, self.window),
            share.slots * slot_share(before),
            share.slots * slot_share(after),
            share.head,
        )
        return True

    cdef inline void add_topic(
        self, float *total, const float *row, float weight, const Share *share
    ) noexcept nogil:
        """Add the topic part of a word or a term, in the role that `share` has."""
        cdef ptrdiff_t start = self.parts[TOPIC], size = self.size_of(TOPIC)
        eco_add(total + start, row + start, weight, size)
        if share.role_strength and size:
            eco_add_scaled(
                total + start,
                row + start,
                &self.weigher.role_gains[share.role, 0],
                weight * share.role_strength,
                size,
            )

    cdef bint note_terms(self, const Token *phrase, Py_ssize_t count, Found *terms) noexcept nogil:
        """Note the longest term from each token on, unless it lies within an earlier one.

        Returns whether there is any. Their rows come from memory while the words are added.
        """
        cdef Py_ssize_t start, covered = 0
        for start in range(count - 1):
            terms[start] = self.terms.longest(phrase, start, count)
            if terms[start].stop > covered:
                covered = terms[start].stop
                self.terms.rows.expect(terms[start].row)
            else:
                terms[start].stop = 0
        return covered > 0

    cdef void add_terms(self, Py_ssize_t count, Scratch *scratch) noexcept nogil:
        """Add the terms that were noted."""
        cdef Py_ssize_t start
        cdef float whole_weight = 0
        for start in range(count):
            whole_weight += scratch.shares[start].topic
        for start in range(count - 1):
            if scratch.terms[start].stop:
                self.add_term(scratch.terms[start], start, whole_weight, scratch)

    cdef void add_term(
        self, Found term, Py_ssize_t start, float whole_weight, Scratch *scratch
    ) noexcept nogil:
        """Add a term's row, which weighs as much as its words do together."""
        cdef float weight = 0, squares = 0, head = 0
        cdef Py_ssize_t at
        for at in range(start, term.stop):
            weight += scratch.shares[at].topic
            squares += scratch.shares[at].topic * scratch.shares[at].topic
            head += scratch.shares[at].head

        # In a longer text the words may well be meant one by one, so the term fades.
        cdef float lasting = self.terms.lasting
        cdef float strength = lasting + (1 - lasting) * weight / whole_weight
        cdef const float *row = self.terms.rows.read(term.row, scratch.row)
        eco_add(scratch.total, row, head, self.size_of(ORDER))
        # The term has the role of its first word.
        self.add_topic(scratch.total, row, strength * sqrtf(squares), scratch.shares + start)

    cdef void add_pair(
        self,
        float *total,
        const Token *pair,
        const Share *shares,
        const uint32_t *letters,
        double before,
        double after,
    ) noexcept nogil:
        """Hash two neighbouring tokens into the spelling part.

        The slots tell little of the order of words with others around them, so pairs are added.
        A phrase of two content words gets none: against one word, they would only be noise.
        Words that are only spelled have no slots, so their pair always counts.
        """
        cdef float inside = 1
        if pair[0].has_meaning or pair[1].has_meaning:
            inside = min(before, 1) * min(after, 1)
        cdef float among = min(before + after, 1)
        cdef float need = max(inside, among * shares[0].step * shares[1].step)
        cdef float weight = PAIR_WEIGHT * max(shares[0].spelling, shares[1].spelling) * need
        if not weight > 0:
            return

        weight *= self.lengths[SPELLING]
        cdef uint64_t hash = eco_mix(identity(pair, letters)) * 31 + identity(pair + 1, letters)
        for _ in range(PAIR_COLUMNS):
            hash = eco_hash_step(eco_mix(hash), 1)
            add_hashed(total + self.parts[SPELLING], self.size_of(SPELLING), hash, weight)

    cdef inline void write_part(
        self, float *out, const float *total, Py_ssize_t part, float length
    ) noexcept nogil:
        eco_set_length(out + self.parts[part], total + self.parts[part], length, self.size_of(part))

    cdef inline Py_ssize_t size_of(self, Py_ssize_t part) noexcept nogil:
        return self.parts[part + 1] - self.parts[part]


cdef inline float slot_share(double distance) noexcept nogil:
    """How much a word counts in the slots of an edge that is so many steps away."""
    if distance == 0:
        return INNER_SHARE + (1 - INNER_SHARE)
    return INNER_SHARE + (1 - INNER_SHARE) * exp2f(-2 * min(distance, 12))


cdef inline bint is_code(const uint32_t *letters, Py_ssize_t size) noexcept nogil:
    """Whether a token has a digit, and too few letters in a row to hold a word."""
    cdef bint has_digit = False
    cdef Py_ssize_t at, run = 0
    for at in range(size):
        if ord("0") <= letters[at] <= ord("9"):
            has_digit = True
            run = 0
        else:
            run += 1
            if run == WORD_IN_A_CODE:
                return False
    return has_digit


cdef inline uint64_t identity(const Token *token, const uint32_t *letters) noexcept nogil:
    """A number that is the same for two tokens if they are the same word."""
    if token.row >= 0:
        return token.row + 1
    return hash_letters(letters, token.folded, token.spelt)


cdef inline uint64_t hash_letters(
    const uint32_t *letters, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef uint64_t hash = ECO_HASH_START
    cdef Py_ssize_t at
    for at in range(start, stop):
        hash = eco_hash_step(hash, letters[at])
    return hash


cdef float *address(array, Py_ssize_t floats) except? NULL:
    """Where an array's data is. A memoryview would cost as much as encoding a phrase."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE | PyBUF_C_CONTIGUOUS)
    cdef float *data = <float *>view.buf
    cdef bint fits = view.len == floats * <Py_ssize_t>sizeof(float)
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError("The result must have one row of float32 for each phrase.")
    return data
