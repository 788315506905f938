/* Eight-float primitives, written twice: in plain C that compilers vectorise for any CPU, and
   with AVX2 and FMA. step.h is compiled once over each, and the choice is made at run time. */
#ifndef ECO_SIMD_H
#define ECO_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "hints.h"

#define ECO_LANES 8 /* floats in a vector; rows are padded to a multiple of it */
#define ECO_ROWS 6  /* output rows in one step: a target and five negatives */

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
    int one_table;         /* whether they all belong to the same table */
    int chunks;            /* vectors in a row of one table */
    float *rows[ECO_ROWS]; /* output rows */
    float signs[ECO_LANES]; /* 1 raises a row's score, -1 lowers it, 0 leaves the row out */
    float alpha;
    int wants_loss;
    double likelihood; /* a running product, folded into loss before it can underflow */
    double loss;
} eco_step;

typedef void (*eco_stepper)(eco_step *);

/* 2^f on [-1/2, 1/2] by its Taylor series, good to 4e-6. */
#define ECO_EXP2_1 0.69314718f
#define ECO_EXP2_2 0.24022651f
#define ECO_EXP2_3 0.05550411f
#define ECO_EXP2_4 0.00961813f
#define ECO_EXP2_5 0.00133336f
#define ECO_LOG2_E 1.44269504f
#define ECO_MAX_LOG2 40.0f

typedef struct { float at[ECO_LANES]; } portable_vec;
#define ECO_EACH(value) \
    portable_vec out; \
    for (int i = 0; i < ECO_LANES; i++) out.at[i] = (value); \
    return out

ECO_INLINE portable_vec portable_splat(float x) { ECO_EACH(x); }
ECO_INLINE portable_vec portable_load(const float *p) { ECO_EACH(p[i]); }
ECO_INLINE void portable_store(float *p, portable_vec a) {
    for (int i = 0; i < ECO_LANES; i++) p[i] = a.at[i];
}
ECO_INLINE portable_vec portable_mul(portable_vec a, portable_vec b) { ECO_EACH(a.at[i] * b.at[i]); }
ECO_INLINE portable_vec portable_fma(portable_vec a, portable_vec b, portable_vec c) {
    ECO_EACH(a.at[i] * b.at[i] + c.at[i]);
}
ECO_INLINE float portable_sum(portable_vec a) {
    return ((a.at[0] + a.at[4]) + (a.at[2] + a.at[6])) + ((a.at[1] + a.at[5]) + (a.at[3] + a.at[7]));
}
ECO_INLINE portable_vec portable_sums(const portable_vec *a) {
    ECO_EACH(i < ECO_ROWS ? portable_sum(a[i]) : 0.0f);
}
ECO_INLINE float portable_miss_one(float score) {
    float y = score * ECO_LOG2_E;
    y = y < ECO_MAX_LOG2 ? y : ECO_MAX_LOG2; /* in this order NaN is clamped too */
    y = y > -ECO_MAX_LOG2 ? y : -ECO_MAX_LOG2;
    int32_t exponent = (int32_t)(y + 127.5f), bits = exponent << 23;
    float f = y - (float)(exponent - 127), scale;
    memcpy(&scale, &bits, sizeof scale);
    float series = ECO_EXP2_3 + f * (ECO_EXP2_4 + f * ECO_EXP2_5);
    series = 1.0f + f * (ECO_EXP2_1 + f * (ECO_EXP2_2 + f * series));
    return 1.0f / (1.0f + scale * series);
}
/* 1 - sigmoid(score) */
ECO_INLINE portable_vec portable_miss(portable_vec a) { ECO_EACH(portable_miss_one(a.at[i])); }

#define V(name) portable_##name
#define ECO_TARGET
#include "step.h"
#undef V
#undef ECO_TARGET

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#define ECO_TARGET __attribute__((target("avx2,fma")))
typedef __m256 avx2_vec;
#define avx2_splat _mm256_set1_ps
#define avx2_load _mm256_loadu_ps
#define avx2_store _mm256_storeu_ps
#define avx2_mul _mm256_mul_ps
#define avx2_fma _mm256_fmadd_ps

/* Transposing while adding gives all six sums for about the price of two. */
ECO_TARGET ECO_INLINE __m256 avx2_fold(__m256 a, __m256 b) {
    return _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
}
ECO_TARGET ECO_INLINE __m256 avx2_sums(const __m256 *a) {
    __m256 ab = avx2_fold(a[0], a[1]), cd = avx2_fold(a[2], a[3]), ef = avx2_fold(a[4], a[5]);
    __m256 low = _mm256_add_ps(_mm256_shuffle_ps(ab, cd, 0x44), _mm256_shuffle_ps(ab, cd, 0xee));
    __m256 high = _mm256_add_ps(ef, _mm256_shuffle_ps(ef, ef, 0x4e));
    return _mm256_add_ps(_mm256_blend_ps(low, high, 0xf0), _mm256_permute2f128_ps(low, high, 0x21));
}
ECO_TARGET ECO_INLINE __m256 avx2_miss(__m256 score) {
    __m256 one = avx2_splat(1.0f), y = avx2_mul(score, avx2_splat(ECO_LOG2_E));
    y = _mm256_max_ps(_mm256_min_ps(y, avx2_splat(ECO_MAX_LOG2)), avx2_splat(-ECO_MAX_LOG2));
    __m256i whole = _mm256_cvtps_epi32(y);
    __m256 f = _mm256_sub_ps(y, _mm256_cvtepi32_ps(whole)), squared = avx2_mul(f, f);
    __m256 low = avx2_fma(f, avx2_splat(ECO_EXP2_1), one);
    __m256 middle = avx2_fma(f, avx2_splat(ECO_EXP2_3), avx2_splat(ECO_EXP2_2));
    __m256 high = avx2_fma(f, avx2_splat(ECO_EXP2_5), avx2_splat(ECO_EXP2_4));
    __m256 series = avx2_fma(avx2_fma(high, squared, middle), squared, low);
    __m256i scale = _mm256_add_epi32(_mm256_slli_epi32(whole, 23), _mm256_castps_si256(one));
    return _mm256_div_ps(one, avx2_fma(_mm256_castsi256_ps(scale), series, one));
}

#define V(name) avx2_##name
#include "step.h"
#undef V
#undef ECO_TARGET

static int eco_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#else
#define avx2_stepper portable_stepper
static int eco_has_avx2(void) { return 0; }
#endif

#endif
