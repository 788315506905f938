/* Vectors of four floats for the portable path: SSE2, NEON, or plain C for any other CPU. */
#ifndef ECO_FOUR_H
#define ECO_FOUR_H

#if !defined(ECO_PLAIN_C) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>

typedef __m128 portable_vec;
#define portable_splat _mm_set1_ps
#define portable_load _mm_loadu_ps
#define portable_store _mm_storeu_ps
#define portable_sub _mm_sub_ps
#define portable_mul _mm_mul_ps
#define portable_div _mm_div_ps
#define portable_min _mm_min_ps
#define portable_max _mm_max_ps
#define portable_fma(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define portable_round(a) _mm_cvtepi32_ps(_mm_cvtps_epi32(a))

ECO_INLINE __m128 portable_two_to_rounded(__m128 a) {
    __m128i exponent = _mm_add_epi32(_mm_cvtps_epi32(a), _mm_set1_epi32(127));
    return _mm_castsi128_ps(_mm_slli_epi32(exponent, 23));
}
ECO_INLINE __m128 portable_pairs(__m128 a, __m128 b) {
    return _mm_add_ps(_mm_shuffle_ps(a, b, 0x88), _mm_shuffle_ps(a, b, 0xdd));
}

#elif !defined(ECO_PLAIN_C) && (defined(__aarch64__) || defined(_M_ARM64))
#include <arm_neon.h>

typedef float32x4_t portable_vec;
#define portable_splat vdupq_n_f32
#define portable_load vld1q_f32
#define portable_store vst1q_f32
#define portable_sub vsubq_f32
#define portable_mul vmulq_f32
#define portable_div vdivq_f32
#define portable_min vminnmq_f32
#define portable_max vmaxnmq_f32
#define portable_fma(a, b, c) vfmaq_f32(c, a, b)
#define portable_round vrndnq_f32
#define portable_pairs vpaddq_f32

ECO_INLINE float32x4_t portable_two_to_rounded(float32x4_t a) {
    return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(vcvtnq_s32_f32(a), vdupq_n_s32(127)), 23));
}

#else
typedef struct { float at[4]; } portable_vec;
#define ECO_EACH(name, value, ...) \
    ECO_INLINE portable_vec portable_##name(__VA_ARGS__) { \
        portable_vec out; \
        for (int i = 0; i < 4; i++) out.at[i] = (value); \
        return out; \
    }
#define ECO_OF_TWO(name, value) ECO_EACH(name, value, portable_vec a, portable_vec b)

ECO_EACH(splat, x, float x)
ECO_EACH(load, p[i], const float *p)
ECO_OF_TWO(sub, a.at[i] - b.at[i])
ECO_OF_TWO(mul, a.at[i] * b.at[i])
ECO_OF_TWO(div, a.at[i] / b.at[i])
ECO_OF_TWO(min, a.at[i] < b.at[i] ? a.at[i] : b.at[i])
ECO_OF_TWO(max, a.at[i] > b.at[i] ? a.at[i] : b.at[i])
ECO_OF_TWO(pairs, i < 2 ? a.at[2 * i] + a.at[2 * i + 1] : b.at[2 * i - 4] + b.at[2 * i - 3])
ECO_EACH(fma, a.at[i] * b.at[i] + c.at[i], portable_vec a, portable_vec b, portable_vec c)
ECO_EACH(round, rintf(a.at[i]), portable_vec a)
ECO_EACH(two_to_rounded, ldexpf(1.0f, (int)rintf(a.at[i])), portable_vec a)
ECO_INLINE void portable_store(float *p, portable_vec a) { memcpy(p, a.at, sizeof a.at); }
#endif

ECO_INLINE void portable_sums(const portable_vec *a, portable_vec *out) {
    portable_vec last = portable_pairs(a[4], a[5]);
    out[0] = portable_pairs(portable_pairs(a[0], a[1]), portable_pairs(a[2], a[3]));
    out[1] = portable_pairs(last, last);
}

#endif
