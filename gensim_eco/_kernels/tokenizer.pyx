"""From a phrase's atoms to the fewest keys of a vocabulary.

Spaces count only where no tokenizer would have put one. So a text and its tokens have the same
atoms, and end up as the same keys, whichever tokenizer made the tokens or the vocabulary.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport INT32_MAX, INT64_MAX
from libc.stdlib cimport free
from libc.string cimport memcpy

from .atoms cimport LETTERS, MARK, NEGATION, NUMBER, WHOLE, Atom
from .plumbing cimport (
    eco_expect,
    eco_find,
    eco_hash_step,
    eco_make_room,
    enter,
    reserve,
)

import numpy as np

# What a slot says of its folded text. Its value is the likeliest key's number, then that key's row.
cdef enum:
    KEY = 1
    GOES_ON = 2  # a longer key starts with it
    GOES_ON_APART = 4  # so does a key of several words
    PLAIN = 8  # the likeliest key is ASCII
    SHARED = 16  # several keys fold to it
    SHARED_PLAIN = 32  # several in ASCII

cdef enum:
    NEVER_STRAY = 100  # the commonest keys
    ABBREVIATING = 4  # how much rarer than chance a key with a full stop may be
    # Keys with _ are phrases if they are of words alone, or if one key in so many has it.
    PHRASED = 100


cdef inline bint is_dash(Py_UCS4 letter) noexcept:
    return letter in u"-/–—"


cdef bint takes_a_link(Atoms atoms, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """Whether a key such as "pre-" or "-1" would take the dash from between two words."""
    cdef Atom *items = atoms.items
    if is_dash(atoms.letter(start)) and items[start + 1].kind != MARK:
        if items[start + 1].spaced or not (items[start].spaced or items[start - 1].kind == MARK):
            return True
    if is_dash(atoms.letter(stop - 1)) and items[stop - 2].kind != MARK:
        return items[stop - 1].spaced or not (
            stop == atoms.size or items[stop].spaced or items[stop].kind == MARK
        )
    return False


cdef inline int64_t cuts_a_unit(Atoms atoms, Py_ssize_t at) noexcept:
    """What makes "2000s" and "." a better cut than "2000" and "s."."""
    cdef bint cuts = at < atoms.size and atoms.items[at - 1].kind == NUMBER
    return INT32_MAX if cuts and atoms.items[at].kind == LETTERS and not atoms.apart(at) else 0


cdef inline bint is_initial(Atoms atoms, Py_ssize_t at) noexcept:
    return atoms.items[at].kind == LETTERS and 0 < atoms.items[at].last - atoms.items[at].first <= 2


cdef Py_ssize_t abbreviation(Atoms atoms, Py_ssize_t start, uint64_t *dotless) noexcept:
    """Where an abbreviation such as I.B.M. or Ph.D ends that starts at this atom, or 0."""
    cdef Py_ssize_t stop = start + 1
    if not is_initial(atoms, start):
        return 0
    dotless[0] = atoms.items[start].hash
    while (
        stop + 1 < atoms.size and atoms.letter(stop) == u"." and is_initial(atoms, stop + 1)
        and not (atoms.items[stop].spaced or atoms.items[stop + 1].spaced)
        and stop - start < 16
    ):
        dotless[0] = atoms.extended(dotless[0], stop + 1)
        stop += 2
    return 0 if stop == start + 1 else stop + (stop < atoms.size and atoms.letter(stop) == u".")


cdef inline void offer(
    Piece *best, Py_ssize_t start, Py_ssize_t stop, int32_t key, int32_t row, int64_t unknown,
    int64_t rank,
) noexcept:
    """Keep the cut with the least unknown text, then the fewest pieces, then the commonest keys."""
    cdef Piece *rest = &best[stop]
    cdef Piece *old = &best[start]
    cdef Piece new = Piece(
        rest.unknown + unknown, rest.pieces + 1, rest.rank + rank, stop, key, row
    )
    if (
        new.unknown < old.unknown if new.unknown != old.unknown
        else new.pieces < old.pieces if new.pieces != old.pieces
        else new.rank < old.rank
    ):
        old[0] = new


@cython.final
cdef class Tokens:
    """The tokens of some phrases, in a form that needs no GIL. One thread uses it at a time."""

    def __cinit__(self):
        self.atoms = Atoms.__new__(Atoms)

    def __dealloc__(self):
        PyMem_Free(self.items)
        PyMem_Free(self.letters)
        PyMem_Free(self.pieces)

    cdef void clear(self) noexcept:
        self.size = self.letter_count = 0

    cdef int add_key(self, int32_t row) except -1:
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Token))
        self.items[self.size].row, self.items[self.size].has_meaning = row, True
        self.size += 1
        return 0

    cdef int add_unknown(self, word, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Atom *first = &self.atoms.items[start]
        cdef Py_ssize_t size = self.atoms.items[stop - 1].last - first.first, at = self.letter_count
        cdef str text = "" if first.kind == WHOLE else word
        reserve(<void **>&self.letters, &self.letter_room, at + size + len(text), sizeof(uint32_t))
        if size:
            memcpy(self.letters + at, self.atoms.letters + first.first, size * sizeof(uint32_t))
        self.letter_count += size
        for letter in text:
            self.letters[self.letter_count] = <uint32_t>letter
            self.letter_count += 1
        self.add_key(UNKNOWN)
        self.items[self.size - 1] = Token(
            UNKNOWN, True, first.kind == MARK, at, at + size, self.letter_count
        )
        return 0


@cython.final
cdef class Vocabulary:
    """Keys, found by their folded text. `rules` is a `gensim_eco.text_rules.Spellings`.

    `rows` has each key's row, and `sizes` how many of its letters are not marks.
    """

    def __init__(self, keys, rules):
        cdef Atoms atoms = Atoms.__new__(Atoms)
        cdef int32_t number
        cdef Py_ssize_t at
        cdef list dotted = [], joined = []
        self.keys, self.whole, self.alike = list(keys), {}, {}
        self.rows = np.fromiter(keys.values(), np.int32, len(keys))
        self.sizes = np.zeros(len(keys), np.int32)
        self.rules, self.punctuation, self.spaces = rules, rules.punctuation, rules.spaces
        self.turkic, self.folds_case = rules.turkic, rules.casing != "mixed"
        self.lowers = rules.casing == "lower" and not rules.turkic
        if not eco_make_room(&self.table, len(keys)):
            raise MemoryError()
        for number in np.argsort(self.rows, kind="stable").tolist():
            key = self.keys[number]
            atoms.clear()
            if isinstance(key, str):
                key = str.__str__(key)
                atoms.add_text(key, False)
            for at in range(atoms.size):
                if atoms.items[at].kind != MARK:
                    self.sizes[number] += atoms.items[at].last - atoms.items[at].first
                if at and atoms.items[at].spaced:
                    self.whole[key] = number
            if not atoms.size:
                self.whole[key], self.sizes[number] = number, 1
                continue
            if atoms.items[0].start or atoms.items[atoms.size - 1].end < len(<str>key):
                self.whole[key] = number
            self.enter_key(atoms, number)
            if atoms.size > 2 and atoms.letter(1) == u".":
                dotted.append(number)
            if "_" in <str>key and "_" in (<str>key).strip("_"):
                joined.append(number)
        for number in joined:
            words = self.keys[number].replace("_", " ")
            if PHRASED * len(joined) >= len(keys) or not any(map(str.isdigit, words.split())):
                atoms.clear()
                atoms.add_text(words, False)
                self.enter_key(atoms, number)
        for number in dotted:
            key = str.__str__(self.keys[number])
            atoms.clear()
            atoms.add_text(key, False)
            self.enter_dotless(atoms, number)

    def __dealloc__(self):
        free(self.table.slots)

    def tokens(self, phrase):
        """The phrase as keys and unknown words, in order."""
        cdef Tokens tokens = Tokens.__new__(Tokens)
        tokens.names = []
        self.add_phrase(phrase, tokens)
        return tokens.names

    cdef int enter_key(self, Atoms atoms, int32_t number) except -1:
        cdef uint64_t hash = atoms.items[0].hash
        cdef bint plain = atoms.items[0].plain, apart
        cdef Py_ssize_t at
        for at in range(1, atoms.size):
            apart, plain = atoms.apart(at), plain and atoms.items[at].plain
            enter(&self.table, hash).flags |= GOES_ON_APART if apart else GOES_ON
            hash = atoms.extended(eco_hash_step(hash, u" ") if apart else hash, at)
        cdef eco_slot *slot = enter(&self.table, hash)
        cdef bint likeliest = not slot.flags & KEY or (plain and not slot.flags & PLAIN)
        if slot.flags & KEY:
            alike = self.alike.pop(slot.value, None) or {self.keys[slot.value]: slot.value}
            alike[self.keys[number]] = number
            self.alike[number if likeliest else slot.value] = alike
            slot.flags |= SHARED | (SHARED_PLAIN if plain and slot.flags & PLAIN else 0)
        if likeliest:
            slot.value, slot.other = number, self.rows[number]
            slot.flags |= KEY | (PLAIN if plain else 0)
        return 0

    cdef int enter_dotless(self, Atoms atoms, int32_t number) except -1:
        """Let IBM find the key I.B.M., unless it has a key of its own."""
        cdef uint64_t hash
        cdef eco_slot *slot
        if abbreviation(atoms, 0, &hash) == atoms.size:
            slot = enter(&self.table, hash)
            if not slot.flags & KEY:
                slot.value, slot.other = number, self.rows[number]
                slot.flags |= KEY
        return 0

    cdef int add_phrase(self, phrase, Tokens tokens) except -1:
        cdef Atoms atoms = tokens.atoms
        cdef Py_ssize_t at = 0
        cdef Piece *piece
        atoms.clear()
        if isinstance(phrase, str):
            phrase = phrase if type(phrase) is str else str.__str__(phrase)
            self.add_word(phrase, atoms, False)
            if not self.spaces:
                self.rules.check_unspaced(phrase)
        else:
            # A copy, since the atoms borrow from it while other threads may run.
            phrase = (<list>phrase)[:] if type(phrase) is list else self.rules.token_list(phrase)
            for at in range(len(<list>phrase)):
                word = (<list>phrase)[at]
                if type(word) is not str:
                    word = (<list>phrase)[at] = self.rules.plain_token(word)
                self.add_word(word, atoms, True)
        for at in range(atoms.size):
            eco_expect(&self.table, atoms.items[at].hash)
        reserve(<void **>&tokens.pieces, &tokens.piece_room, atoms.size + 1, sizeof(Piece))
        self.cut(atoms, tokens.pieces)
        at = 0
        while at < atoms.size:
            piece = &tokens.pieces[at]
            if piece.key >= 0:
                tokens.add_key(piece.row)
                if tokens.names is not None:
                    tokens.names.append(self.keys[piece.key])
            elif piece.key == UNKNOWN:
                word = <object>atoms.items[at].source
                if atoms.items[at].kind != WHOLE:
                    word = self.spelt(atoms, at, piece.stop)
                tokens.add_unknown(word, at, piece.stop)
                if tokens.names is not None:
                    tokens.names.append(word)
            at = piece.stop
        return 0

    cdef int add_word(self, word, Atoms atoms, bint listed) except -1:
        """Add a string, or a token of a list."""
        if type(word) is not str or (self.whole and word in self.whole):
            return atoms.add_whole(word)
        return atoms.add_text(<str>word, listed)

    cdef int cut(self, Atoms atoms, Piece *best) except -1:
        """Find the best cut from each atom on, starting with the last."""
        cdef Py_ssize_t start, size
        cdef int32_t key
        cdef Atom *atom
        best[atoms.size] = Piece(0, 0, 0, atoms.size, DROPPED, 0)
        for start in range(atoms.size - 1, -1, -1):
            atom, best[start].unknown = &atoms.items[start], INT64_MAX
            size = atom.last - atom.first
            if atom.kind == WHOLE:
                key = self.whole.get(<object>atom.source, UNKNOWN)
                offer(best, start, start + 1, key, self.rows[key] if key >= 0 else 0, 0, 0)
                continue
            self.offer_keys(atoms, best, start)
            if not size or (atom.kind == MARK and not self.punctuation):
                offer(best, start, start + 1, DROPPED, 0, 0, INT32_MAX)
            else:
                offer(best, start, start + 1, UNKNOWN, 0, size, 0)
            if start + 1 < atoms.size and atom[1].kind == NEGATION and atom.kind != MARK:
                offer(best, start, start + 2, UNKNOWN, 0, size + 1, 0)
        return 0

    cdef int offer_keys(self, Atoms atoms, Piece *best, Py_ssize_t start) except -1:
        """Offer every key that starts at this atom."""
        cdef uint64_t hash = atoms.items[start].hash
        cdef Py_ssize_t stop = start + 1, longest = 0
        cdef const eco_slot *slot
        cdef int32_t key, row
        cdef int64_t early = 0
        while True:
            slot = eco_find(&self.table, hash)
            if slot.flags & KEY and (stop == start + 1 or not takes_a_link(atoms, start, stop)):
                key = self.choose(atoms, slot, start, stop) if slot.flags & SHARED else slot.value
                row = slot.other if key == slot.value else self.rows[key]
                if stop == start + 1 or early or not self.is_stray(atoms, best, start, stop, key):
                    offer(best, start, stop, key, row, 0, early or row + cuts_a_unit(atoms, stop))
                    longest = stop
            if stop == atoms.size or atoms.items[stop].kind == WHOLE:
                break
            if not (slot.flags & (GOES_ON | GOES_ON_APART) or atoms.items[stop].kind == NEGATION):
                break
            if atoms.apart(stop):
                if not slot.flags & GOES_ON_APART:
                    break
                # gensim's Phrases joins from the left, so the earlier of two phrases wins.
                hash, early = eco_hash_step(hash, u" "), (start - atoms.size) * <int64_t>(1 << 24)
            hash, stop = atoms.extended(hash, stop), stop + 1
        stop = abbreviation(atoms, start, &hash)
        if stop > longest + 1:
            slot = eco_find(&self.table, hash)
            if slot.flags & KEY:
                key = self.choose(atoms, slot, start, stop) if slot.flags & SHARED else slot.value
                offer(best, start, stop, key, self.rows[key], 0, INT32_MAX)
        return 0

    cdef int32_t choose(
        self, Atoms atoms, const eco_slot *slot, Py_ssize_t start, Py_ssize_t stop
    ) except -1:
        """Of the keys that fold alike, the one that is spelt most like these atoms."""
        cdef bint plain = slot.flags & PLAIN and not self.turkic
        cdef Py_ssize_t at
        for at in range(start, stop):
            plain = plain and atoms.items[at].plain
        if plain and not slot.flags & SHARED_PLAIN:
            return slot.value
        cdef dict alike = self.alike[slot.value]
        text = atoms.text(start, stop)
        if text in alike:
            return alike[text]
        if plain and stop == start + 1 and not self.folds_case:
            return slot.value
        return alike[self.rules.nearest(text, alike)]

    cdef bint is_stray(
        self, Atoms atoms, const Piece *best, Py_ssize_t start, Py_ssize_t stop, int32_t key
    ) except -1:
        """Whether a key such as "mass." or "i'm" is far rarer than its word and its ending.

        Such a key comes from a rare reading, or from a slip of the tokenizer.
        """
        cdef const Piece *word = &best[start]
        if word.unknown == INT64_MAX or best[word.stop].stop != stop or stop - start == atoms.size:
            return False
        cdef const Piece *ending = &best[word.stop]
        if ending.key < 0 or atoms.items[start].kind != LETTERS:
            return False
        # By Zipf's law, two words meet about as often as one word at the product of their ranks.
        cdef double rank = (word.row + 1.0) * (ending.row + 1.0)
        if atoms.letter(word.stop) == u"." and word.stop + 1 == stop and not atoms.letter(start):
            rank *= ABBREVIATING
        elif atoms.letter(stop - 2) != u"'":
            return False
        if self.rows[key] < NEVER_STRAY + rank:
            return False
        # A token that is given as it stands in the vocabulary is never cut.
        for at in range(start + 1, stop):
            if atoms.items[at].spaced:
                return True
        return not (atoms.items[start].listed and atoms.text(start, stop) == self.keys[key])

    cdef str spelt(self, Atoms atoms, Py_ssize_t start, Py_ssize_t stop):
        """An unknown word as the training text would have had it."""
        cdef str text = atoms.text(start, stop)
        if stop == start + 1 and atoms.items[start].plain:
            if self.lowers:
                return text.lower()
            if not self.folds_case:
                return text
        return self.rules.spelt(text)
