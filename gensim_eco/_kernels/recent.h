/* The rows of recently met words. A look-up in a large dict follows four pointers, and needs a
   string object; this reads one entry, and works on a stretch of a longer string too. */
#ifndef ECO_RECENT_H
#define ECO_RECENT_H

#include <stddef.h>
#include <stdint.h>

#define ECO_RECENT_BITS 16
#define ECO_RECENT_LONGEST 12 /* Latin-1 characters in a word; none of them NUL */

typedef struct {
    uint64_t head;
    uint32_t tail;
    int32_t row;
} eco_recent;

/* Pack a word into an entry. Returns where it belongs in the table, or -1 if it does not fit. */
static inline ptrdiff_t eco_recent_pack(const uint8_t *text, ptrdiff_t size, eco_recent *word) {
    uint64_t head = 0, tail = 0;
    if (size < 1 || size > ECO_RECENT_LONGEST) return -1;
    for (ptrdiff_t i = 0; i < size; i++) {
        if (!text[i]) return -1;
        tail = tail << 8 | head >> 56;
        head = head << 8 | text[i];
    }
    word->head = head;
    word->tail = (uint32_t)tail;
    return (ptrdiff_t)(((head ^ tail << 29) * 0x9E3779B97F4A7C15ULL) >> (64 - ECO_RECENT_BITS));
}

/* The word's row, or -1. */
static inline ptrdiff_t eco_recent_find(const eco_recent *table, const uint8_t *text,
                                        ptrdiff_t size) {
    eco_recent word;
    ptrdiff_t at = eco_recent_pack(text, size, &word);
    if (at < 0 || table[at].head != word.head || table[at].tail != word.tail) return -1;
    return table[at].row;
}

static inline void eco_recent_keep(eco_recent *table, const uint8_t *text, ptrdiff_t size,
                                   ptrdiff_t row) {
    eco_recent word;
    ptrdiff_t at = eco_recent_pack(text, size, &word);
    if (at >= 0 && row <= INT32_MAX) {
        word.row = (int32_t)row;
        table[at] = word;
    }
}

#endif
