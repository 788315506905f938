"""How alike two runs of letters are."""

from libc.stdint cimport uint8_t, uint32_t


cdef enum:
    MOST_LETTERS = 32  # that an edit distance reads
    # The costs of `sound_distance`.
    FULL_COST = 5
    SLIGHT_COST = 2


cdef struct Letters:
    const uint32_t *codes
    Py_ssize_t size


cdef inline Py_ssize_t edit_distance(Letters a, Letters b) noexcept nogil:
    """How many letters must be added, dropped, changed or exchanged with their neighbours."""
    cdef Py_ssize_t a_size = min(a.size, MOST_LETTERS)
    cdef Py_ssize_t b_size = min(b.size, MOST_LETTERS)
    cdef const uint32_t *x = a.codes
    cdef const uint32_t *y = b.codes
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
    return row[b_size] + max(a.size - a_size, b.size - b_size)


cdef inline uint32_t sound_of(uint32_t code) noexcept nogil:
    """Letters that stand for each other in transliterations get one letter: all vowels get "a"."""
    cdef const char *sounds = b"abstafkhaaklmmabkrstaffsas"  # for a to z
    if 0x61 <= code <= 0x7A:
        return sounds[code - 0x61]
    return code


cdef inline int cost_of_dropping(Letters word, Py_ssize_t place) noexcept nogil:
    """A vowel, an "h" and a letter that repeats the sound before it are often not written."""
    cdef uint32_t sound = sound_of(word.codes[place])
    if sound == 0x61 or sound == 0x68:
        return SLIGHT_COST
    if place > 0 and sound == sound_of(word.codes[place - 1]):
        return SLIGHT_COST
    return FULL_COST


cdef inline float sound_distance(Letters a, Letters b) noexcept nogil:
    """An edit distance in which "mohammed" is near "muhamad". The letters must be Latin."""
    cdef Py_ssize_t a_size = min(a.size, MOST_LETTERS)
    cdef Py_ssize_t b_size = min(b.size, MOST_LETTERS)
    cdef int[MOST_LETTERS + 1] row
    cdef int[MOST_LETTERS] b_drops
    cdef uint32_t[MOST_LETTERS] b_sounds
    cdef Py_ssize_t i, j
    cdef int a_drop, change, diagonal
    cdef uint32_t a_sound
    row[0] = 0
    for j in range(b_size):
        b_sounds[j] = sound_of(b.codes[j])
        b_drops[j] = cost_of_dropping(b, j)
        row[j + 1] = row[j] + b_drops[j]
    for i in range(a_size):
        a_sound = sound_of(a.codes[i])
        a_drop = cost_of_dropping(a, i)
        diagonal = row[0]
        row[0] += a_drop
        for j in range(b_size):
            change = SLIGHT_COST if a_sound == b_sounds[j] else FULL_COST
            if a.codes[i] == b.codes[j]:
                change = 0
            change += diagonal
            diagonal = row[j + 1]
            row[j + 1] = min(change, diagonal + a_drop, row[j] + b_drops[j])
    return row[b_size] / <float>FULL_COST + max(a.size - a_size, b.size - b_size)


cdef inline Py_ssize_t shared_start(Letters a, Letters b) noexcept nogil:
    cdef Py_ssize_t size = 0
    while size < min(a.size, b.size) and a.codes[size] == b.codes[size]:
        size += 1
    return size


cdef inline Py_ssize_t shared_end(Letters a, Letters b) noexcept nogil:
    cdef Py_ssize_t size = 0
    while size < min(a.size, b.size) and a.codes[a.size - 1 - size] == b.codes[b.size - 1 - size]:
        size += 1
    return size


cdef inline bint is_contraction(Letters a, Letters b) noexcept nogil:
    """Whether the shorter is the longer's first letter and some more of them, in order: "mgr"."""
    cdef Letters part = a if a.size < b.size else b
    cdef Letters whole = b if a.size < b.size else a
    cdef Py_ssize_t found = 0
    cdef Py_ssize_t place
    if part.size == 0 or part.codes[0] != whole.codes[0]:
        return False
    for place in range(whole.size):
        if found < part.size and whole.codes[place] == part.codes[found]:
            found += 1
    return found == part.size
