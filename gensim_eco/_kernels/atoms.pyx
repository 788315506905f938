"""Cutting text into atoms: the smallest pieces that a tokenizer might leave.

"Don't" is the atoms "Do", "n", "'" and "t". Each atom is also folded, which takes away what differs
between the spellings of one word: case, accents, ligatures, width, the shape of quotes, and
invisible characters. `tokenizer.pyx` then joins atoms into the keys of a vocabulary.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.string cimport memmove

from .plumbing cimport (
    ECO_HASH_START,
    eco_find,
    eco_hash_step,
    eco_make_room,
    eco_slot,
    eco_slots,
    enter,
    reserve,
)

import unicodedata

from ..folding import TYPOGRAPHY, fold, is_invisible

# The names that the Penn Treebank has for brackets.
TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}

# Words that tokenizers cut between two letters: each first half with each second half.
_FUSED = [
    ("can", "not"),
    ("gon wan", "na"),
    ("got", "ta"),
    ("y", "all"),
    ("i", "m ve d"),
    ("we", "ve d"),
    ("he she", "s"),
    ("he", "d"),
    ("it", "d ll"),
    ("you they these those", "d ll re ve"),
    ("that this who", "d ll s"),
    ("how there what when where why", "d ll re s ve"),
    ("ai are ca could dare did do does had has have is may might must need ought", "nt"),
    ("sha should was were wo would", "nt"),
    ("could might must should who would", "ve"),
]
# What they cut from a number.
_UNITS = (
    "am pm km km2 km3 m m2 m3 dm dm2 dm3 cm cm2 cm3 mm mm2 mm3 μm nm ha yd in ft kg g mg μg t "
    "lb oz kmh mph pa hpa mbar k kb mb gb tb км м дм см мм нм кг г мг кб мб гб тб"
)

cdef enum:
    FUSED = 1  # the flags of a word in `special`
    UNIT = 2
    LOWER_CASE = 0x20  # the bit that makes an ASCII letter small
    CLASS_SHIFT = 24  # a folded letter has its combining class above its code point


cdef struct Character:
    uint32_t first  # of its folded letters, in `folded`; 0 until it has been met
    uint8_t size
    uint8_t kind


# Unicode's size bounds these two, and the system gives only the pages that are touched.
cdef Character[0x110000] characters
cdef uint32_t *folded = NULL
cdef Py_ssize_t folded_count = 1
cdef Py_ssize_t folded_room = 0
# The fused words, whose value is the length of their second half, and the units.
cdef eco_slots special


cdef Kind kind_of(str letter):
    if letter.isdecimal():
        return NUMBER
    if letter.isspace():
        return BLANK
    # Asking for letters instead would cut Hindi at its vowel signs.
    if letter != "_" and unicodedata.category(letter)[0] in "PS":
        return MARK
    return LETTERS


cdef int learn(Py_UCS4 code) except -1:
    """Enter a character that has not been met into `characters`."""
    global folded_count
    letter = chr(code)
    cdef Kind kind = kind_of(letter)
    if is_invisible(letter):
        text = ""
    elif kind == MARK:
        # Taken apart, ≠ would lose its stroke.
        text = unicodedata.normalize("NFKC", letter).translate(TYPOGRAPHY).casefold()
    else:
        text = fold(letter)
    cdef list codes = [ord(part) | (unicodedata.combining(part) << CLASS_SHIFT) for part in text]
    cdef Character known = Character(0, len(codes), kind)
    # No Python runs from here on, so no other thread can come between.
    reserve(<void **>&folded, &folded_room, folded_count + known.size, sizeof(uint32_t))
    known.first = folded_count
    for value in codes:
        folded[folded_count] = value
        folded_count += 1
    characters[<uint32_t>code] = known
    return 0


cdef inline Character *character(Py_UCS4 code) except NULL:
    if not characters[<uint32_t>code].first:
        learn(code)
    return &characters[<uint32_t>code]


cdef inline Py_UCS4 read(str text, Py_ssize_t at) noexcept:
    return PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at)


cdef inline bint is_digit(str text, Py_ssize_t at) except -1:
    return at < len(text) and character(read(text, at)).kind == NUMBER


cdef inline object treebank_bracket(str text, Py_ssize_t at):
    """The bracket whose name starts here, or None."""
    if read(text, at) == u"-" and at + 5 <= len(text) and read(text, at + 4) == u"-":
        return TREEBANK.get(text[at:at + 5].lower())


cdef inline void insert_by_class(uint32_t *letters, Py_ssize_t size, uint32_t code) noexcept:
    """Append a folded letter. Vowel points come in any order, and Unicode sorts them by class."""
    cdef Py_ssize_t place = size
    while place > 0 and 0 < (code >> CLASS_SHIFT) < (letters[place - 1] >> CLASS_SHIFT):
        letters[place] = letters[place - 1]
        place -= 1
    letters[place] = code


cdef uint64_t hash_of(str word) noexcept:
    cdef uint64_t hash = ECO_HASH_START
    for letter in word:
        hash = eco_hash_step(hash, <uint32_t>letter)
    return hash


eco_make_room(&special, 1000)  # nearly empty, so that a miss is quick
for hosts, endings in _FUSED:
    for host in hosts.split():
        for ending in endings.split():
            enter(&special, hash_of(host + ending)).flags |= FUSED
            enter(&special, hash_of(host + ending)).value = len(ending)
for unit in _UNITS.split():
    enter(&special, hash_of(unit)).flags |= UNIT


@cython.final
cdef class Atoms:
    """The atoms of one phrase. The caller keeps their sources alive."""

    def __dealloc__(self):
        PyMem_Free(self.items)
        PyMem_Free(self.letters)

    cdef void clear(self) noexcept:
        self.size = 0
        self.letter_count = 0

    cdef int add_text(self, str text, bint listed) except -1:
        """Add the atoms of a string. `listed` says that it is a token of a list."""
        cdef Py_ssize_t size = len(text)
        cdef Py_ssize_t at = 0
        cdef Py_ssize_t end, first_new
        cdef bint spaced = True
        cdef uint8_t kind
        cdef Atom *mark
        while at < size:
            kind = character(read(text, at)).kind
            if kind == BLANK:
                at += 1
                spaced = True
                continue

            first_new = self.size
            bracket = treebank_bracket(text, at) if spaced else None
            if bracket is not None:
                # It folds to the bracket, but is written as its name.
                end = at + 5
                mark = self.add(MARK, bracket, 0, 1)
                mark.source = <PyObject *>text
                mark.start = at
                mark.end = end
                mark.plain = False
            elif kind == MARK or read(text, at) == u"_":
                # Invisible characters after a mark belong to it.
                end = at + 1
                while end < size and character(read(text, end)).size == 0:
                    end += 1
                self.add(MARK, text, at, end)
            else:
                end = self.add_plain_word(text, at)
                if end == at:
                    end = self.add_run(text, at)

            self.items[first_new].spaced = spaced
            self.items[first_new].listed = listed
            at = end
            spaced = False
            if self.size > 2 and self.letter(self.size - 1) == u"t":
                self.find_negation()
        return 0

    cdef int add_whole(self, token) except -1:
        """Add a token that is never cut or joined."""
        self.add(WHOLE, token, 0, 0).spaced = True
        return 0

    cdef Py_ssize_t add_plain_word(self, str text, Py_ssize_t start) except -1:
        """Add a word of ASCII letters alone, in one pass, if one starts here. Returns its end."""
        cdef Py_ssize_t size = len(text)
        cdef Py_ssize_t first = self.letter_count
        reserve(<void **>&self.letters, &self.letter_room, first + size - start, sizeof(uint32_t))
        cdef uint32_t *letters = self.letters + first - start  # indexed like the text
        cdef const void *data = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        cdef Py_ssize_t end = start
        cdef uint64_t hash = ECO_HASH_START
        cdef uint32_t code = 0
        cdef uint32_t small
        while end < size:
            code = PyUnicode_READ(width, <void *>data, end)
            small = code | LOWER_CASE
            if not 0x61 <= small <= 0x7A:  # a to z
                break
            letters[end] = small
            hash = eco_hash_step(hash, small)
            end += 1
        if end == start or (end < size and character(code).kind not in (MARK, BLANK)):
            return start

        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        self.letter_count = first + end - start
        self.items[self.size] = Atom(
            source=<PyObject *>text, start=start, end=end, first=first, last=self.letter_count,
            hash=hash, kind=LETTERS, spaced=False, listed=False, plain=True,
        )
        self.size += 1
        cdef const eco_slot *slot = eco_find(&special, hash)
        if slot.flags & FUSED:
            self.split(self.size - 1, slot.value)
        return end

    cdef Py_ssize_t add_run(self, str text, Py_ssize_t start) except -1:
        """Add a number, a word, or a number and its unit. Returns where they end."""
        cdef Py_ssize_t size = len(text)

        # The digits at the start, with any points and commas between them.
        cdef Py_ssize_t number_end = start
        cdef bint has_separator = False
        while is_digit(text, number_end):
            number_end += 1
            if number_end < size and read(text, number_end) in u".,":
                if is_digit(text, number_end + 1):
                    number_end += 1
                    has_separator = True

        # The rest, up to a mark or a space.
        cdef Py_ssize_t end = number_end
        cdef Py_ssize_t digits_end = 0  # of the last digit among the rest, if it has one
        cdef uint8_t kind
        while end < size:
            kind = character(read(text, end)).kind
            if kind == MARK or kind == BLANK:
                break
            end += 1
            if kind == NUMBER:
                digits_end = end
        while end > number_end and read(text, end - 1) == u"_":
            end -= 1

        # "10kg" starts with a number, but "2x4" is one word.
        if number_end > start and (has_separator or not digits_end):
            self.add(NUMBER, text, start, number_end)
            start = number_end
        if start == end or (start == number_end and read(text, start) == u"_"):
            return start
        cdef Atom *atom = self.add(LETTERS, text, start, end)
        if atom.plain and 0 < digits_end < end:
            if eco_find(&special, hash_of(text[digits_end:end].lower())).flags & UNIT:
                self.split(self.size - 1, end - digits_end)
        return end

    cdef Atom *add(self, Kind kind, source, Py_ssize_t start, Py_ssize_t end) except NULL:
        """Add a stretch of a string as one atom, and fold its letters."""
        cdef Py_ssize_t first = self.letter_count
        cdef Py_ssize_t last = first
        cdef Py_ssize_t at, i
        cdef uint32_t code
        cdef bint plain = True
        cdef Character *here
        for at in range(start, end):
            code = read(<str>source, at)
            if code >= 128:
                plain = False
            here = character(code)
            reserve(<void **>&self.letters, &self.letter_room, last + here.size, sizeof(uint32_t))
            for i in range(here.size):
                insert_by_class(self.letters + first, last - first, folded[here.first + i])
                last += 1

        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        cdef Atom *atom = &self.items[self.size]
        atom[0] = Atom(
            source=<PyObject *>source, start=start, end=end, first=first, last=last,
            hash=0, kind=kind, spaced=False, listed=False, plain=plain,
        )
        atom.hash = self.extended(ECO_HASH_START, self.size)
        self.size += 1
        self.letter_count = last
        return atom

    cdef int split(self, Py_ssize_t at, Py_ssize_t tail) except -1:
        """Make an atom's last `tail` letters, which are ASCII, an atom of their own."""
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        memmove(&self.items[at + 1], &self.items[at], (self.size - at) * sizeof(Atom))
        self.size += 1

        cdef Atom *left = &self.items[at]
        left.end -= tail
        left.last -= tail
        left.hash = self.extended(ECO_HASH_START, at)

        cdef Atom *right = left + 1
        right.start = left.end
        right.first = left.last
        right.spaced = False
        right.hash = self.extended(ECO_HASH_START, at + 1)
        return 0

    cdef int find_negation(self) except -1:
        """If the atoms end in n't, set the n apart: a tokenizer may give it to either side."""
        cdef Py_ssize_t at = self.size - 3
        cdef Atom *word = &self.items[at]
        if self.letter(at + 1) != u"'" or word.kind != LETTERS:
            return 0
        if read(<str>word.source, word.end - 1) in u"nN":
            if word.last - word.first > 1:
                self.split(at, 1)
            self.items[self.size - 3].kind = NEGATION
        return 0

    cdef uint32_t letter(self, Py_ssize_t at) noexcept:
        """An atom's one folded letter, or 0 if it has more."""
        cdef Atom *atom = &self.items[at]
        return self.letters[atom.first] if atom.last - atom.first == 1 else 0

    cdef uint64_t extended(self, uint64_t hash, Py_ssize_t at) noexcept:
        """The hash of some text, with this atom after it."""
        cdef Py_ssize_t i
        for i in range(self.items[at].first, self.items[at].last):
            hash = eco_hash_step(hash, self.letters[i])
        return hash

    cdef bint apart(self, Py_ssize_t at) noexcept:
        """Whether the space before this atom is one that no tokenizer would have put there."""
        cdef Atom *right = &self.items[at]
        cdef Atom *left = right - 1
        if not right.spaced or right.kind == MARK or right.kind == NEGATION:
            return False
        if left.kind == MARK:
            return self.letter(at - 1) == u"." or self.letter(at - 1) == u","
        if left.last > left.first and 0x30 <= self.letters[left.last - 1] <= 0x39:  # a digit
            return not eco_find(&special, right.hash).flags & UNIT
        cdef const eco_slot *joined = eco_find(&special, self.extended(left.hash, at))
        return not (joined.flags & FUSED and joined.value == right.last - right.first)

    cdef str text(self, Py_ssize_t start, Py_ssize_t stop):
        """Some atoms as they were written, with _ between those that stand apart."""
        cdef Atom *atom = &self.items[start]
        cdef str text = (<str>atom.source)[atom.start:atom.end]
        cdef Py_ssize_t at
        for at in range(start + 1, stop):
            atom = &self.items[at]
            if self.apart(at):
                text += "_"
            text += (<str>atom.source)[atom.start:atom.end]
        return text
