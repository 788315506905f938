/* Arithmetic on rows, and reading those of a table stored as float16, int8 or int4. */
#ifndef ECO_ROWS_H
#define ECO_ROWS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "hints.h"

/* Without contraction both clones give the same bytes, so a stored vector is right anywhere. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__GLIBC__)
#define ECO_CLONES __attribute__((target_clones("avx2", "default"), unused))
#else
#define ECO_CLONES
#endif

/* The parts of a row are short, and a compiler's own vector loop is slow to start. */
#if defined(__GNUC__)
#define ECO_INLINE static inline __attribute__((always_inline))
typedef float eco_eight __attribute__((vector_size(32), aligned(4), may_alias));
#define ECO_AT(row) (*(eco_eight *)((row) + i))
#define ECO_BY_EIGHTS(statement) _Pragma("GCC unroll 2") for (; i < size / 8 * 8; i += 8) statement
#else
#define ECO_INLINE static inline
#define ECO_BY_EIGHTS(statement)
#endif

ECO_INLINE void eco_add_part(float *sum, const float *row, float weight, size_t size) {
    size_t i = 0;
    ECO_BY_EIGHTS(ECO_AT(sum) += weight * ECO_AT(row));
    for (; i < size; i++) sum[i] += weight * row[i];
}

ECO_INLINE void eco_scale_part(float *out, const float *row, float factor, size_t size) {
    size_t i = 0;
    ECO_BY_EIGHTS(ECO_AT(out) = factor * ECO_AT(row));
    for (; i < size; i++) out[i] = factor * row[i];
}

/* The eight sums are spelt out, as a compiler may not reorder one sum to vectorise it. */
ECO_INLINE float eco_part_length(const float *row, size_t size) {
    size_t i = 0;
#if defined(__GNUC__)
    eco_eight sums = {0};
    ECO_BY_EIGHTS(sums += ECO_AT(row) * ECO_AT(row));
#else
    float sums[8] = {0};
    for (; i < size / 8 * 8; i++) sums[i % 8] += row[i] * row[i];
#endif
    float rest = 0;
    for (; i < size; i++) rest += row[i] * row[i];
    float low = (sums[0] + sums[4]) + (sums[1] + sums[5]);
    return sqrtf(low + ((sums[2] + sums[6]) + (sums[3] + sums[7])) + rest);
}

ECO_CLONES static void eco_add(float *sum, const float *row, float weight, size_t size) {
    eco_add_part(sum, row, weight, size);
}

/* Add a row whose columns are each multiplied by a gain of their own. */
ECO_CLONES static void eco_add_scaled(float *sum, const float *row, const float *gains,
                                      float weight, size_t size) {
    size_t i = 0;
    ECO_BY_EIGHTS(ECO_AT(sum) += weight * (ECO_AT(gains) * ECO_AT(row)));
    for (; i < size; i++) sum[i] += weight * (gains[i] * row[i]);
}

/* Write a row at this length, unless it is zeros. `out` may be the row itself. */
ECO_CLONES static void eco_set_length(float *out, const float *row, float length, size_t size) {
    float now = eco_part_length(row, size);
    eco_scale_part(out, row, now > 0 ? length / now : 0, size);
}

/* Add a word to the slots of one side, which run from `edge` in steps of `step` columns. Each slot
   takes the word's part for its distance, which may lie between two whole ones. */
ECO_INLINE void eco_add_side(float *sum, const float *word, ptrdiff_t edge, ptrdiff_t step,
                             ptrdiff_t window, size_t width, float distance, float weight) {
    ptrdiff_t whole = (ptrdiff_t)distance;
    for (ptrdiff_t slot = 0; slot < window; slot++) {
        float *out = sum + edge + slot * step;
        if (slot + whole < window - 1) {
            const float *part = word + edge + (slot + whole) * step;
            eco_add_part(out, part, weight * (1 - (distance - whole)), width);
            eco_add_part(out, part + step, weight * (distance - whole), width);
        } else {
            eco_add_part(out, word + edge + (window - 1) * step, weight, width);
        }
    }
}

ECO_INLINE void eco_add_slots(float *sum, const float *word, ptrdiff_t window, ptrdiff_t width,
                              float before, float after, float left, float right, float head) {
    eco_add_side(sum, word, (window - 1) * width, -width, window, width, before, left);
    eco_add_side(sum, word, window * width, width, window, width, after, right);
    if (head != 0) eco_add_part(sum, word, head, 2 * window * width);
}

/* Add a word to a phrase's order part: to its left and right slots, and whole as its head.
   The shapes of "en" and of the default layout are named, so that their loops are unrolled. */
ECO_CLONES static void eco_add_order(float *__restrict sum, const float *__restrict word,
                                     ptrdiff_t window, ptrdiff_t width, float before, float after,
                                     float left, float right, float head) {
    if (window == 2 && width == 16)
        eco_add_slots(sum, word, 2, 16, before, after, left, right, head);
    else if (window == 2 && width == 24)
        eco_add_slots(sum, word, 2, 24, before, after, left, right, head);
    else
        eco_add_slots(sum, word, window, width, before, after, left, right, head);
}

/* Compilers widen bytes in several steps, where AVX2 needs one. The result is the same. */
#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define ECO_WIDENS __builtin_cpu_supports("avx2")
#define ECO_AVX2 __attribute__((target("avx2"), unused))
#define ECO_BYTES(row) _mm_loadl_epi64((const __m128i *)((row) + i))
#define ECO_WIDENED(row) ((eco_eight)_mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(ECO_BYTES(row))))

/* Each of these does whole eights of columns, and returns how many columns that was. */
ECO_AVX2 static size_t eco_add_eights(float *sum, const int8_t *row, float scale, float weight,
                                      size_t size) {
    size_t i = 0;
    ECO_BY_EIGHTS(ECO_AT(sum) += weight * (scale * ECO_WIDENED(row)));
    return i;
}

ECO_AVX2 static size_t eco_decode_eights(float *out, const int8_t *row, float scale, size_t size) {
    size_t i = 0;
    ECO_BY_EIGHTS(ECO_AT(out) = scale * ECO_WIDENED(row));
    return i;
}

ECO_AVX2 static size_t eco_add_int4_eights(float *sum, const uint8_t *row, float factor,
                                           size_t half) {
    size_t i = 0;
    for (; i + 8 <= half; i += 8) {
        __m256i both = _mm256_cvtepu8_epi32(ECO_BYTES(row));
        eco_eight low = (eco_eight)_mm256_cvtepi32_ps(_mm256_and_si256(both, _mm256_set1_epi32(15)));
        eco_eight high = (eco_eight)_mm256_cvtepi32_ps(_mm256_srli_epi32(both, 4));
        ECO_AT(sum) += factor * (low - 7.5f);
        ECO_AT(sum + half) += factor * (high - 7.5f);
    }
    return i;
}
#else
#define ECO_WIDENS 0
#define eco_add_eights(...) 0
#define eco_decode_eights(...) 0
#define eco_add_int4_eights(...) 0
#endif

static inline void eco_add_int8(float *__restrict sum, const int8_t *__restrict row, float scale,
                                float weight, size_t size) {
    size_t i = ECO_WIDENS ? eco_add_eights(sum, row, scale, weight, size) : 0;
    for (; i < size; i++) sum[i] += weight * (scale * (float)row[i]);
}

static inline void eco_decode_int8(float *__restrict out, const int8_t *__restrict row, float scale,
                                   size_t size) {
    size_t i = ECO_WIDENS ? eco_decode_eights(out, row, scale, size) : 0;
    for (; i < size; i++) out[i] = scale * (float)row[i];
}

/* A byte of an int4 row holds two values from -7.5 to 7.5. Its low bits belong to the first half
   of the columns, and its high bits to the second. `size` counts columns, and is even. */
static inline void eco_add_int4(float *__restrict sum, const uint8_t *__restrict row, float scale,
                                float weight, size_t size) {
    size_t half = size / 2;
    float factor = weight * scale;
    size_t done = ECO_WIDENS ? eco_add_int4_eights(sum, row, factor, half) : 0;
    for (size_t i = done; i < half; i++) sum[i] += factor * ((float)(row[i] & 15) - 7.5f);
    for (size_t i = done; i < half; i++) sum[half + i] += factor * ((float)(row[i] >> 4) - 7.5f);
}

ECO_CLONES static void eco_decode_int4(float *__restrict out, const uint8_t *__restrict row,
                                       float scale, size_t size) {
    size_t half = size / 2;
    for (size_t i = 0; i < half; i++) out[i] = scale * ((float)(row[i] & 15) - 7.5f);
    for (size_t i = 0; i < half; i++) out[half + i] = scale * ((float)(row[i] >> 4) - 7.5f);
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
