"""Cutting text into atoms: the smallest pieces that a tokenizer might leave.

Each atom is also folded, which takes away what differs between the spellings of one word: case,
accents, ligatures, width, the shape of quotes, and invisible characters.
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

TYPOGRAPHY = str.maketrans("’‘‐‑“”", "''--\"\"")
# Letters with a stroke, and the like, which Unicode does not take apart.
UNADORNED = str.maketrans(dict(zip("øłđħıæœ", [*"oldhi", "ae", "oe"])))
TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}

# Words that tokenizers cut between two letters.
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
    FUSED = 1
    UNIT = 2
    CLASS_SHIFT = 24  # a folded letter has its combining class above its code point


cdef struct Character:
    uint32_t first  # of its folded letters, in `folded`; 0 until it has been met
    uint8_t size
    uint8_t kind


# Unicode's size bounds these two, and the system gives only the pages that are touched.
cdef Character[0x110000] characters
cdef uint32_t *folded = NULL
cdef Py_ssize_t folded_count = 1, folded_room = 0
cdef eco_slots special


def is_invisible(str letter):
    """Soft hyphens, zero-width spaces, direction marks and variation selectors."""
    return unicodedata.category(letter) == "Cf" or "\ufe00" <= letter <= "\ufe0f"


cdef int learn(Py_UCS4 code) except -1:
    global folded_count
    letter = chr(code)
    # Asking for letters instead would cut Hindi at its vowel signs.
    is_mark = letter != "_" and unicodedata.category(letter)[0] in "PS"
    kind = BLANK if letter.isspace() else MARK if is_mark else LETTERS
    if is_invisible(letter):
        text = ""
    elif is_mark:
        text = unicodedata.normalize("NFKC", letter).translate(TYPOGRAPHY).casefold()
    else:
        text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", letter).casefold())
        text = "".join([c for c in text if not "\u0300" <= c <= "\u036f"]).translate(UNADORNED)
    cdef list codes = [ord(c) | unicodedata.combining(c) << CLASS_SHIFT for c in text]
    cdef Character known = Character(0, len(codes), NUMBER if letter.isdecimal() else kind)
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
    if read(text, at) == u"-" and at + 5 <= len(text) and read(text, at + 4) == u"-":
        return TREEBANK.get(text[at:at + 5].lower())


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
        self.size = self.letter_count = 0

    cdef int add_text(self, str text, bint listed) except -1:
        cdef Py_ssize_t at = 0, end, first, size = len(text)
        cdef bint spaced = True
        cdef Character *here
        cdef Atom *mark
        while at < size:
            here, first = character(read(text, at)), self.size
            if here.kind == BLANK:
                at, spaced = at + 1, True
                continue
            end = at + 1
            if spaced and (bracket := treebank_bracket(text, at)) is not None:
                mark, end = self.add(MARK, bracket, 0, 1), at + 5
                mark.source, mark.start, mark.end, mark.plain = <PyObject *>text, at, end, False
            elif here.kind == MARK or read(text, at) == u"_":
                while end < size and not character(read(text, end)).size:
                    end += 1
                self.add(MARK, text, at, end)
            elif (end := self.add_plain_word(text, at)) == at:
                end = self.add_run(text, at)
            self.items[first].spaced, self.items[first].listed = spaced, listed
            at, spaced = end, False
            if self.size > 2 and self.letter(self.size - 1) == u"t":
                self.find_negation()
        return 0

    cdef int add_whole(self, token) except -1:
        self.add(WHOLE, token, 0, 0).spaced = True
        return 0

    cdef Py_ssize_t add_plain_word(self, str text, Py_ssize_t start) except -1:
        """Add a word of ASCII letters alone, in one pass, if one starts here. Returns its end."""
        cdef Py_ssize_t size = len(text), end = start, first = self.letter_count
        cdef uint64_t hash = ECO_HASH_START
        cdef uint32_t code = 0
        reserve(<void **>&self.letters, &self.letter_room, first + size - start, sizeof(uint32_t))
        cdef uint32_t *letters = self.letters + first - start
        cdef const void *data = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        while end < size:
            code = PyUnicode_READ(width, <void *>data, end)
            if <uint32_t>((code | 0x20) - 0x61) >= 26:
                break
            letters[end], hash, end = code | 0x20, eco_hash_step(hash, code | 0x20), end + 1
        if end == start or (end < size and character(code).kind not in (MARK, BLANK)):
            return start
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        self.letter_count = first + end - start
        self.items[self.size] = Atom(
            <PyObject *>text, start, end, first, self.letter_count, hash, LETTERS, 0, 0, True
        )
        self.size += 1
        if eco_find(&special, hash).flags & FUSED:
            self.split(self.size - 1, eco_find(&special, hash).value)
        return end

    cdef Py_ssize_t add_run(self, str text, Py_ssize_t start) except -1:
        """Add a number, a word, or a number and its unit. Returns where they end."""
        cdef Py_ssize_t size = len(text), number = start, end, digits = 0
        cdef bint grouped = False
        cdef uint8_t kind
        while is_digit(text, number):
            number += 1
            if number < size and read(text, number) in u".," and is_digit(text, number + 1):
                number, grouped = number + 1, True
        end = number
        while end < size:
            kind = character(read(text, end)).kind
            if kind == MARK or kind == BLANK:
                break
            end += 1
            digits = end if kind == NUMBER else digits
        while end > number and read(text, end - 1) == u"_":
            end -= 1
        if number > start and (grouped or not digits):
            self.add(NUMBER, text, start, number)
            start = number
        if start == end or (start == number and read(text, start) == u"_"):
            return start
        cdef Atom *atom = self.add(LETTERS, text, start, end)
        if atom.plain and 0 < digits < end:
            if eco_find(&special, hash_of(text[digits:end].lower())).flags & UNIT:
                self.split(self.size - 1, end - digits)
        return end

    cdef Atom *add(self, Kind kind, source, Py_ssize_t start, Py_ssize_t end) except NULL:
        cdef Py_ssize_t first = self.letter_count, last = first, at, to, i
        cdef uint32_t bits = 0, code
        cdef Character *here
        for at in range(start, end):
            code = read(<str>source, at)
            here, bits = character(code), bits | code
            reserve(<void **>&self.letters, &self.letter_room, last + here.size, sizeof(uint32_t))
            for i in range(here.size):
                code, to = folded[here.first + i], last
                # Vowel points come in any order, and Unicode sorts them by their class.
                while to > first and 0 < code >> CLASS_SHIFT < self.letters[to - 1] >> CLASS_SHIFT:
                    self.letters[to] = self.letters[to - 1]
                    to -= 1
                self.letters[to] = code
                last += 1
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        cdef Atom *atom = &self.items[self.size]
        atom[0] = Atom(<PyObject *>source, start, end, first, last, 0, kind, 0, 0, bits < 128)
        atom.hash = self.extended(ECO_HASH_START, self.size)
        self.size, self.letter_count = self.size + 1, last
        return atom

    cdef int split(self, Py_ssize_t at, Py_ssize_t tail) except -1:
        """Make an atom's last `tail` letters, which are ASCII, an atom of their own."""
        reserve(<void **>&self.items, &self.room, self.size + 1, sizeof(Atom))
        memmove(&self.items[at + 1], &self.items[at], (self.size - at) * sizeof(Atom))
        self.size += 1
        cdef Atom *left = &self.items[at]
        cdef Atom *right = left + 1
        left.end, left.last = left.end - tail, left.last - tail
        right.start, right.first, right.spaced = left.end, left.last, False
        left.hash = self.extended(ECO_HASH_START, at)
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
        if left.last > left.first and 0x30 <= self.letters[left.last - 1] <= 0x39:
            return not eco_find(&special, right.hash).flags & UNIT
        cdef const eco_slot *joined = eco_find(&special, self.extended(left.hash, at))
        return not (joined.flags & FUSED and joined.value == right.last - right.first)

    cdef str text(self, Py_ssize_t start, Py_ssize_t stop):
        """Some atoms as they were written, with _ between those that stand apart."""
        cdef Atom *atom = &self.items[start]
        cdef str text = (<str>atom.source)[atom.start:atom.end]
        for start in range(start + 1, stop):
            atom = &self.items[start]
            text += ("_" if self.apart(start) else "") + (<str>atom.source)[atom.start:atom.end]
        return text
