/* The training step, compiled over vectors of four floats and, on x86, over AVX2's eight with FMA.
   The choice is made at run time. */
#ifndef ECO_SIMD_H
#define ECO_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "hints.h"

#define ECO_LANES 8 /* floats in the widest vector; rows are padded to a multiple of it */
#define ECO_ROWS 6  /* output rows in one step: a target and five negatives */
/* Inputs of one table that are scored before any of them moves its rows. More could diverge. */
#define ECO_GROUP 5

#if defined(__GNUC__)
#define ECO_INLINE static inline __attribute__((always_inline))
#else
#define ECO_INLINE static __forceinline
#endif

/* One target word and the inputs that predict it. */
typedef struct {
    float **inputs;        /* input rows */
    int *columns;          /* where each input's table starts within an output row */
    float *locks;          /* how much of its update each input takes */
    float *gradients;      /* scratch, ECO_LANES for each input */
    int count;             /* of inputs */
    int chunks;            /* of ECO_LANES floats, in a row of one table */
    float *rows[ECO_ROWS]; /* output rows */
    float signs[ECO_LANES]; /* 1 raises a row's score, -1 lowers it, 0 leaves the row out */
    float alpha;
    int wants_loss;
    double likelihood; /* a running product, folded into loss before it can underflow */
    double loss;
} eco_step;

/* Whether the inputs are of different tables, or of one: then they take turns, or go in groups. */
typedef enum { ECO_APART, ECO_IN_TURN, ECO_TOGETHER } eco_way;
typedef void (*eco_stepper)(eco_step *);

/* 2^f on [-1/2, 1/2] by its Taylor series, good to 4e-6. */
#define ECO_EXP2_1 0.69314718f
#define ECO_EXP2_2 0.24022651f
#define ECO_EXP2_3 0.05550411f
#define ECO_EXP2_4 0.00961813f
#define ECO_EXP2_5 0.00133336f
#define ECO_LOG2_E 1.44269504f
#define ECO_MAX_LOG2 40.0f

#include "four.h"
#define V(name) portable_##name
#define ECO_WIDTH 4
#define ECO_TARGET
#include "step.h"

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#define V(name) avx2_##name
#define ECO_WIDTH 8
#define ECO_TARGET __attribute__((target("avx2,fma")))
typedef __m256 avx2_vec;
#define avx2_splat _mm256_set1_ps
#define avx2_load _mm256_loadu_ps
#define avx2_store _mm256_storeu_ps
#define avx2_sub _mm256_sub_ps
#define avx2_mul _mm256_mul_ps
#define avx2_div _mm256_div_ps
#define avx2_min _mm256_min_ps
#define avx2_max _mm256_max_ps
#define avx2_fma _mm256_fmadd_ps
#define avx2_round(a) _mm256_cvtepi32_ps(_mm256_cvtps_epi32(a))

ECO_TARGET ECO_INLINE __m256 avx2_two_to_rounded(__m256 a) {
    __m256i exponent = _mm256_add_epi32(_mm256_cvtps_epi32(a), _mm256_set1_epi32(127));
    return _mm256_castsi256_ps(_mm256_slli_epi32(exponent, 23));
}
/* Transposing while adding gives all six sums for about the price of two. */
ECO_TARGET ECO_INLINE __m256 avx2_fold(__m256 a, __m256 b) {
    return _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
}
ECO_TARGET ECO_INLINE void avx2_sums(const __m256 *a, __m256 *out) {
    __m256 ab = avx2_fold(a[0], a[1]), cd = avx2_fold(a[2], a[3]), ef = avx2_fold(a[4], a[5]);
    __m256 low = _mm256_add_ps(_mm256_shuffle_ps(ab, cd, 0x44), _mm256_shuffle_ps(ab, cd, 0xee));
    __m256 high = _mm256_add_ps(ef, _mm256_shuffle_ps(ef, ef, 0x4e));
    *out = _mm256_add_ps(_mm256_blend_ps(low, high, 0xf0), _mm256_permute2f128_ps(low, high, 0x21));
}
#include "step.h"

static int eco_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#else
#define avx2_stepper portable_stepper
static int eco_has_avx2(void) { return 0; }
#endif

#endif
