/* Reading rows of a table stored as float32, float16 or int8. */
#ifndef ECO_ROWS_H
#define ECO_ROWS_H

#include <stdint.h>
#include <string.h>

#include "hints.h"

/* Without contraction both clones give the same bytes, so a stored vector is right anywhere. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__GLIBC__)
#define ECO_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define ECO_CLONES
#endif

ECO_CLONES static void eco_add(float *__restrict sum, const float *__restrict row, float weight,
                               size_t size) {
    for (size_t i = 0; i < size; i++) sum[i] += weight * row[i];
}

ECO_CLONES static void eco_decode_int8(float *__restrict out, const int8_t *__restrict row,
                                       float scale, size_t size) {
    for (size_t i = 0; i < size; i++) out[i] = scale * (float)row[i];
}

/* Finite values only. Multiplying by 2^112 moves the exponent's bias, subnormals included. */
ECO_CLONES static void eco_decode_half(float *__restrict out, const uint16_t *__restrict row,
                                       size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint32_t bits = (uint32_t)(row[i] & 0x8000) << 16 | (uint32_t)(row[i] & 0x7fff) << 13;
        float value;
        memcpy(&value, &bits, sizeof value);
        out[i] = value * 5.192296858534828e33f;
    }
}

#endif
