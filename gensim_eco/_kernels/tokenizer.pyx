"""From a phrase's atoms to the fewest keys of a vocabulary.

Spaces count only where no tokenizer would have put one. So a text and its tokens have the same
atoms, and end up as the same keys, whichever tokenizer made the tokens or the vocabulary.

A `Vocabulary` hashes each key's folded atoms, and every start of them. To cut a phrase, it goes
from the last atom to the first, and keeps for each the best way to cut the rest: a `Piece`.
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
    KEY = 1  # a key folds to it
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
    LONGEST_ABBREVIATION = 16  # atoms


cdef inline bint is_dash(Py_UCS4 letter) noexcept:
    return letter in u"-/–—"


cdef bint takes_a_link(Atoms atoms, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """Whether a key such as "pre-" or "-1" would take the dash from between two words."""
    cdef Atom *items = atoms.items
    cdef bint touches_a_word
    if is_dash(atoms.letter(start)) and items[start + 1].kind != MARK:
        touches_a_word = not items[start].spaced and items[start - 1].kind != MARK
        if touches_a_word or items[start + 1].spaced:
            return True
    if is_dash(atoms.letter(stop - 1)) and items[stop - 2].kind != MARK:
        touches_a_word = stop < atoms.size and not items[stop].spaced and items[stop].kind != MARK
        return touches_a_word or items[stop - 1].spaced
    return False


cdef inline int64_t cuts_a_unit(Atoms atoms, Py_ssize_t at) noexcept:
    """The cost of a cut before this atom, which makes "2000s" "." better than "2000" "s."."""
    if at < atoms.size and atoms.items[at - 1].kind == NUMBER:
        if atoms.items[at].kind == LETTERS and not atoms.apart(at):
            return INT32_MAX
    return 0


cdef inline bint is_initial(Atoms atoms, Py_ssize_t at) noexcept:
    return atoms.items[at].kind == LETTERS and 0 < atoms.items[at].last - atoms.items[at].first <= 2


cdef Py_ssize_t abbreviation(Atoms atoms, Py_ssize_t start, uint64_t *dotless) noexcept:
    """Where an abbreviation such as I.B.M. or Ph.D ends that starts at this atom, or 0.

    `dotless` gets the hash of its letters alone.
    """
    cdef Py_ssize_t stop = start + 1
    if not is_initial(atoms, start):
        return 0
    dotless[0] = atoms.items[start].hash
    while (
        stop + 1 < atoms.size
        and atoms.letter(stop) == u"."
        and is_initial(atoms, stop + 1)
        and not (atoms.items[stop].spaced or atoms.items[stop + 1].spaced)
        and stop - start < LONGEST_ABBREVIATION
    ):
        dotless[0] = atoms.extended(dotless[0], stop + 1)
        stop += 2
    if stop == start + 1:
        return 0
    if stop < atoms.size and atoms.letter(stop) == u".":
        return stop + 1
    return stop


cdef inline bint folds_to_lower(Atoms atoms, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """Whether these atoms are one word whose folded letters are just its lower case."""
    cdef Atom *atom = &atoms.items[start]
    cdef bint keeps_its_size = atom.last - atom.first == atom.end - atom.start
    return stop == start + 1 and atom.plain and atom.kind != MARK and keeps_its_size


cdef inline bint is_better(const Piece *new, const Piece *old) noexcept:
    """The better cut has less unknown text, or else fewer pieces, or else commoner keys."""
    if new.unknown != old.unknown:
        return new.unknown < old.unknown
    if new.pieces != old.pieces:
        return new.pieces < old.pieces
    return new.rank < old.rank


cdef inline void offer(
    Piece *best, Py_ssize_t start, Py_ssize_t stop, int32_t key, int32_t row, int64_t unknown,
    int64_t rank,
) noexcept:
    """Let these atoms be the first piece from `start` on, if that makes a better cut."""
    cdef Piece *rest = &best[stop]
    cdef Piece new = Piece(
        unknown=rest.unknown + unknown, pieces=rest.pieces + 1, rank=rest.rank + rank,
        stop=stop, key=key, row=row,
    )
    if is_better(&new, &best[start]):
        best[start] = new


cdef int32_t letters_outside_marks(Atoms atoms) noexcept:
    cdef int32_t count = 0
    cdef Py_ssize_t at
    for at in range(atoms.size):
        if atoms.items[at].kind != MARK:
            count += atoms.items[at].last - atoms.items[at].first
    return count


cdef bint has_spaces(Atoms atoms, str key) noexcept:
    """Whether a key with these atoms has white space before, between or after them."""
    cdef Py_ssize_t at
    for at in range(1, atoms.size):
        if atoms.items[at].spaced:
            return True
    return atoms.items[0].start > 0 or atoms.items[atoms.size - 1].end < len(key)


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
        self.size = 0
        self.letter_count = 0

    cdef int add_key(self, int32_t row) except -1:
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Token))
        self.items[self.size].row = row
        self.items[self.size].word = row
        self.items[self.size].has_meaning = True
        self.size += 1
        return 0

    cdef int add_unknown(self, word, Py_ssize_t start, Py_ssize_t stop) except -1:
        """Add a word that is no key, with its atoms' folded letters and then its own.

        `word` is None if those are the same.
        """
        cdef Atom *first = &self.atoms.items[start]
        cdef Py_ssize_t folded_size = self.atoms.items[stop - 1].last - first.first
        cdef Py_ssize_t folded_start = self.letter_count
        cdef Py_ssize_t spelt_start = folded_start + folded_size
        cdef str text = "" if first.kind == WHOLE else word
        cdef Py_ssize_t end = spelt_start + (folded_size if text is None else len(text))
        reserve(<void **>&self.letters, &self.letter_room, end, sizeof(uint32_t))
        if folded_size:
            memcpy(
                self.letters + folded_start,
                self.atoms.letters + first.first,
                folded_size * sizeof(uint32_t),
            )
        cdef Py_ssize_t at
        for at in range(end - spelt_start):
            if text is None:
                self.letters[spelt_start + at] = self.letters[folded_start + at]
            else:
                self.letters[spelt_start + at] = <Py_UCS4>text[at]
        self.letter_count = end

        self.add_key(UNKNOWN)
        cdef Token *token = &self.items[self.size - 1]
        token.is_mark = first.kind == MARK
        token.folded = folded_start
        token.spelt = spelt_start
        token.end = self.letter_count
        return 0


@cython.final
cdef class Vocabulary:
    """Keys, found by their folded text. `rules` is a `gensim_eco.text_rules.Spellings`.

    A key's *number* is its place in `keys`. `rows` has each key's row, and `sizes` how many of its
    letters are not marks. `whole` has the keys that are only found as they stand, such as numbers
    and texts with spaces. `alike` has those that fold alike, under the likeliest one's number.
    """

    def __init__(self, keys, rules):
        self.keys = list(keys)
        self.rows = np.fromiter(keys.values(), np.int32, len(keys))
        self.sizes = np.zeros(len(keys), np.int32)
        self.whole = {}
        self.alike = {}
        self.rules = rules
        self.punctuation = rules.punctuation
        self.spaces = rules.spaces
        self.turkic = rules.turkic
        self.folds_case = rules.casing != "mixed"
        self.lowers = rules.casing == "lower" and not rules.turkic
        if not eco_make_room(&self.table, len(keys)):
            raise MemoryError()

        # Every key as it is written, the commonest first.
        cdef Atoms atoms = Atoms.__new__(Atoms)
        cdef int32_t number
        cdef list dotted = []
        cdef list joined = []
        for number in np.argsort(self.rows, kind="stable").tolist():
            key = self.keys[number]
            atoms.clear()
            if isinstance(key, str):
                key = str.__str__(key)
                atoms.add_text(key, False)
            if not atoms.size:
                self.whole[key] = number
                self.sizes[number] = 1
                continue
            self.sizes[number] = letters_outside_marks(atoms)
            if has_spaces(atoms, <str>key):
                self.whole[key] = number
            self.enter_key(atoms, number)
            if atoms.size > 2 and atoms.letter(1) == u".":
                dotted.append(number)
            if "_" in <str>key and "_" in (<str>key).strip("_"):
                joined.append(number)

        # "new york" finds the key new_york.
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
        """Enter a key under these atoms, and mark each start of them as going on."""
        cdef uint64_t hash = atoms.items[0].hash
        cdef bint plain = atoms.items[0].plain
        cdef Py_ssize_t at
        for at in range(1, atoms.size):
            plain = plain and atoms.items[at].plain
            if atoms.apart(at):
                enter(&self.table, hash).flags |= GOES_ON_APART
                hash = eco_hash_step(hash, u" ")
            else:
                enter(&self.table, hash).flags |= GOES_ON
            hash = atoms.extended(hash, at)

        # Of keys that fold alike, the likeliest is the first in ASCII, or else the first.
        cdef eco_slot *slot = enter(&self.table, hash)
        cdef bint is_likeliest = not slot.flags & KEY or (plain and not slot.flags & PLAIN)
        if slot.flags & KEY:
            alike = self.alike.pop(slot.value, None) or {self.keys[slot.value]: slot.value}
            alike[self.keys[number]] = number
            self.alike[number if is_likeliest else slot.value] = alike
            slot.flags |= SHARED
            if plain and slot.flags & PLAIN:
                slot.flags |= SHARED_PLAIN
        if is_likeliest:
            slot.value = number
            slot.other = self.rows[number]
            slot.flags |= KEY
            if plain:
                slot.flags |= PLAIN
        return 0

    cdef int enter_dotless(self, Atoms atoms, int32_t number) except -1:
        """Let IBM find the key I.B.M., unless it has a key of its own."""
        cdef uint64_t hash
        cdef eco_slot *slot
        if abbreviation(atoms, 0, &hash) == atoms.size:
            slot = enter(&self.table, hash)
            if not slot.flags & KEY:
                slot.value = number
                slot.other = self.rows[number]
                slot.flags |= KEY
        return 0

    cdef int add_phrase(self, phrase, Tokens tokens) except -1:
        """Cut a string or a list of tokens, and append the result to `tokens`."""
        cdef Atoms atoms = tokens.atoms
        cdef Py_ssize_t at
        cdef Piece *piece
        atoms.clear()
        if isinstance(phrase, str):
            if type(phrase) is not str:
                phrase = str.__str__(phrase)
            self.add_word(phrase, atoms, False)
            if not self.spaces:
                self.rules.check_unspaced(phrase)
        else:
            # A copy, since the atoms borrow from it while other threads may run.
            if type(phrase) is list:
                phrase = (<list>phrase)[:]
            else:
                phrase = self.rules.token_list(phrase)
            for at in range(len(<list>phrase)):
                word = (<list>phrase)[at]
                if type(word) is not str:
                    word = self.rules.plain_token(word)
                    (<list>phrase)[at] = word
                self.add_word(word, atoms, True)

        # Asking for all the slots first lets their cache misses overlap.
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
                if atoms.items[at].kind == WHOLE:
                    word = <object>atoms.items[at].source
                elif self.lowers and tokens.names is None and folds_to_lower(atoms, at, piece.stop):
                    word = None  # lists of products are full of these, and a string is slow to make
                else:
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
        cdef int32_t key, row
        cdef Atom *atom
        best[atoms.size] = Piece(0, 0, 0, atoms.size, DROPPED, 0)
        for start in range(atoms.size - 1, -1, -1):
            atom = &atoms.items[start]
            best[start].unknown = INT64_MAX  # any cut is better
            size = atom.last - atom.first
            if atom.kind == WHOLE:
                key = self.whole.get(<object>atom.source, UNKNOWN)
                row = self.rows[key] if key >= 0 else 0
                offer(best, start, start + 1, key, row, unknown=0, rank=0)
                continue

            self.offer_keys(atoms, best, start)
            if not size or (atom.kind == MARK and not self.punctuation):
                offer(best, start, start + 1, DROPPED, row=0, unknown=0, rank=INT32_MAX)
            else:
                offer(best, start, start + 1, UNKNOWN, row=0, unknown=size, rank=0)
            # A vocabulary that cuts "isn't" at the apostrophe leaves the n with the word.
            if start + 1 < atoms.size and atom[1].kind == NEGATION and atom.kind != MARK:
                offer(best, start, start + 2, UNKNOWN, row=0, unknown=size + 1, rank=0)
        return 0

    cdef int offer_keys(self, Atoms atoms, Piece *best, Py_ssize_t start) except -1:
        """Offer every key that starts at this atom."""
        cdef uint64_t hash = atoms.items[start].hash
        cdef Py_ssize_t stop = start + 1
        cdef Py_ssize_t longest_stop = 0
        cdef const eco_slot *slot
        cdef int32_t key, row
        cdef int64_t rank
        cdef bint is_one_atom
        cdef bint spans_words = False
        while True:
            slot = eco_find(&self.table, hash)
            is_one_atom = stop == start + 1
            if slot.flags & KEY and (is_one_atom or not takes_a_link(atoms, start, stop)):
                key = self.choose(atoms, slot, start, stop) if slot.flags & SHARED else slot.value
                # The slot's own row spares a cache miss.
                row = slot.other if key == slot.value else self.rows[key]
                if is_one_atom or spans_words or not self.is_stray(atoms, best, start, stop, key):
                    if spans_words:
                        # gensim's Phrases joins from the left, so the earlier of two phrases wins.
                        rank = (start - atoms.size) * <int64_t>(1 << 24)
                    else:
                        rank = row + cuts_a_unit(atoms, stop)
                    offer(best, start, stop, key, row, unknown=0, rank=rank)
                    longest_stop = stop

            # Take one more atom, if a key may go on with it.
            if stop == atoms.size or atoms.items[stop].kind == WHOLE:
                break
            if not (slot.flags & (GOES_ON | GOES_ON_APART) or atoms.items[stop].kind == NEGATION):
                break
            if atoms.apart(stop):
                if not slot.flags & GOES_ON_APART:
                    break
                hash = eco_hash_step(hash, u" ")
                spans_words = True
            hash = atoms.extended(hash, stop)
            stop += 1

        # I.B.M. finds the key IBM, unless a key with the dots covers it.
        stop = abbreviation(atoms, start, &hash)
        if stop > longest_stop + 1:
            slot = eco_find(&self.table, hash)
            if slot.flags & KEY:
                key = self.choose(atoms, slot, start, stop) if slot.flags & SHARED else slot.value
                offer(best, start, stop, key, self.rows[key], unknown=0, rank=INT32_MAX)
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
        # The rival cut must be one word and one key after it, in a phrase that has more.
        cdef const Piece *word = &best[start]
        if word.unknown == INT64_MAX or best[word.stop].stop != stop or stop - start == atoms.size:
            return False
        cdef const Piece *ending = &best[word.stop]
        if ending.key < 0 or atoms.items[start].kind != LETTERS:
            return False

        # By Zipf's law, two words meet about as often as one word at the product of their ranks.
        cdef double rank = (word.row + 1.0) * (ending.row + 1.0)
        cdef bint ends_in_a_dot = atoms.letter(word.stop) == u"." and word.stop + 1 == stop
        cdef bint is_one_letter = atoms.letter(start) != 0
        if ends_in_a_dot and not is_one_letter:
            rank *= ABBREVIATING
        elif atoms.letter(stop - 2) != u"'":
            return False
        if self.rows[key] < NEVER_STRAY + rank:
            return False

        # A token that is given as it stands in the vocabulary is never cut.
        cdef Py_ssize_t at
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
