/* A hash table from text to a number. The text itself is not kept: as in spaCy's string store,
   its hash stands for it, so a look-up reads one slot and needs no string object. */
#ifndef ECO_SLOTS_H
#define ECO_SLOTS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "hints.h"

#define ECO_HASH_START 0xCBF29CE484222325ULL
#define ECO_FLAG_BITS 8

/* FNV-1a, a code point at a time. Stored models depend on these two functions. */
static inline uint64_t eco_hash_step(uint64_t hash, uint32_t letter) {
    return (hash ^ letter) * 0x100000001B3ULL;
}

static inline uint64_t eco_mix(uint64_t hash) {
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL;
    return hash ^ hash >> 29;
}

typedef struct {
    uint64_t tag : 64 - ECO_FLAG_BITS;
    uint64_t flags : ECO_FLAG_BITS; /* none in a free slot */
    int32_t value, other;
} eco_slot;

typedef struct {
    eco_slot *slots;
    size_t mask, used;
} eco_slots;

static inline eco_slot *eco_probe(const eco_slots *table, uint64_t tag) {
    size_t at = tag & table->mask;
    while (table->slots[at].flags && table->slots[at].tag != tag) at = (at + 1) & table->mask;
    return &table->slots[at];
}

/* The hash's slot, which has no flags if it was never entered. */
static inline const eco_slot *eco_find(const eco_slots *table, uint64_t hash) {
    return eco_probe(table, eco_mix(hash) >> ECO_FLAG_BITS);
}

static inline void eco_expect(const eco_slots *table, uint64_t hash) {
    eco_prefetch(&table->slots[eco_mix(hash) >> ECO_FLAG_BITS & table->mask], 1);
}

/* Make room for `count` entries, at most half full. Returns 0 if there is no memory. */
static inline int eco_make_room(eco_slots *table, size_t count) {
    size_t size = 16;
    if (table->slots && 2 * count <= table->mask) return 1;
    while (size <= 2 * count + 1) size *= 2;
    eco_slots grown = {(eco_slot *)calloc(size, sizeof(eco_slot)), size - 1, table->used};
    if (!grown.slots) return 0;
    for (size_t i = 0; table->slots && i <= table->mask; i++)
        if (table->slots[i].flags) *eco_probe(&grown, table->slots[i].tag) = table->slots[i];
    free(table->slots);
    *table = grown;
    return 1;
}

/* The hash's slot, for the caller to give a flag. NULL if there is no memory. */
static inline eco_slot *eco_enter(eco_slots *table, uint64_t hash) {
    if (!eco_make_room(table, table->used + 1)) return NULL;
    uint64_t tag = eco_mix(hash) >> ECO_FLAG_BITS;
    eco_slot *slot = eco_probe(table, tag);
    table->used += !slot->flags;
    slot->tag = tag;
    return slot;
}

#endif
