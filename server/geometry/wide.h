// The wide float: as many lanes as the instruction set that this file is compiled for, named by HIT_WIDE_*.
// Its results may differ in the last bit between sets, so it serves only filters that err towards yes.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(HIT_WIDE_AVX2) || defined(HIT_WIDE_AVX512)
#include <immintrin.h>

#ifdef HIT_WIDE_AVX512 // for its further registers and instructions: sixteen lanes gain nothing
#define HIT_WIDE(name) name##_avx512
#else
#define HIT_WIDE(name) name##_avx2
#endif
enum { W_LANES = 8 };
typedef __m256 wfloat;
typedef __m256 wmask;

static inline wfloat w_splat(float value) { return _mm256_set1_ps(value); }
static inline wfloat w_load(const void *floats) { return _mm256_loadu_ps(floats); }
static inline wfloat w_widen(const uint16_t *values) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)values)));
}
static inline wfloat w_load_bfloats(const uint16_t *values) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)values)), 16));
}
static inline wfloat w_mul_add(wfloat a, wfloat b, wfloat c) { return _mm256_fmadd_ps(a, b, c); }
static inline wfloat w_min(wfloat a, wfloat b) { return _mm256_min_ps(a, b); }
static inline wfloat w_max(wfloat a, wfloat b) { return _mm256_max_ps(a, b); }
static inline wmask w_le(wfloat a, wfloat b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
static inline wmask w_and(wmask a, wmask b) { return _mm256_and_ps(a, b); }
static inline unsigned w_bits(wmask mask) { return (unsigned)_mm256_movemask_ps(mask); }
static inline unsigned w_signs(wfloat a) { return w_bits(a); }

#elif defined(HIT_WIDE_SSE2)
#include <emmintrin.h>

#define HIT_WIDE(name) name##_sse2
enum { W_LANES = 4 };
typedef __m128 wfloat;
typedef __m128 wmask;

static inline wfloat w_splat(float value) { return _mm_set1_ps(value); }
static inline wfloat w_load(const void *floats) { return _mm_loadu_ps(floats); }
static inline wfloat w_widen(const uint16_t *values) {
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_loadl_epi64((const void *)values), _mm_setzero_si128()));
}
static inline wfloat w_load_bfloats(const uint16_t *values) {
    return _mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadl_epi64((const void *)values)));
}
static inline wfloat w_mul_add(wfloat a, wfloat b, wfloat c) { return a * b + c; }
static inline wfloat w_min(wfloat a, wfloat b) { return _mm_min_ps(a, b); }
static inline wfloat w_max(wfloat a, wfloat b) { return _mm_max_ps(a, b); }
static inline wmask w_le(wfloat a, wfloat b) { return _mm_cmple_ps(a, b); }
static inline wmask w_and(wmask a, wmask b) { return _mm_and_ps(a, b); }
static inline unsigned w_bits(wmask mask) { return (unsigned)_mm_movemask_ps(mask); }
static inline unsigned w_signs(wfloat a) { return w_bits(a); }

#elif defined(HIT_WIDE_NEON)
#include <arm_neon.h>

#define HIT_WIDE(name) name##_neon
enum { W_LANES = 4 };
typedef float32x4_t wfloat;
typedef uint32x4_t wmask;

static inline wfloat w_splat(float value) { return vdupq_n_f32(value); }
static inline wfloat w_load(const void *floats) { return vreinterpretq_f32_u8(vld1q_u8(floats)); }
static inline wfloat w_widen(const uint16_t *values) { return vcvtq_f32_u32(vmovl_u16(vld1_u16(values))); }
static inline wfloat w_load_bfloats(const uint16_t *values) {
    return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(values), 16));
}
static inline wfloat w_mul_add(wfloat a, wfloat b, wfloat c) { return vfmaq_f32(c, a, b); }
static inline wfloat w_min(wfloat a, wfloat b) { return vminq_f32(a, b); }
static inline wfloat w_max(wfloat a, wfloat b) { return vmaxq_f32(a, b); }
static inline wmask w_le(wfloat a, wfloat b) { return vcleq_f32(a, b); }
static inline wmask w_and(wmask a, wmask b) { return vandq_u32(a, b); }
static inline unsigned w_bits(wmask mask) { return vaddvq_u32(vandq_u32(mask, (wmask){1, 2, 4, 8})); }
static inline unsigned w_signs(wfloat a) { return w_bits(vcltzq_s32(vreinterpretq_s32_f32(a))); }

#else

#define HIT_WIDE(name) name##_scalar
enum { W_LANES = 1 };
typedef float wfloat;
typedef bool wmask;

static inline wfloat w_splat(float value) { return value; }
static inline wfloat w_load(const void *floats) {
    float value;
    memcpy(&value, floats, sizeof value);
    return value;
}
static inline wfloat w_widen(const uint16_t *values) { return *values; }
static inline wfloat w_load_bfloats(const uint16_t *values) { return w_load(&(uint32_t){(uint32_t)*values << 16}); }
static inline wfloat w_mul_add(wfloat a, wfloat b, wfloat c) { return a * b + c; }
static inline wfloat w_min(wfloat a, wfloat b) { return a < b ? a : b; }
static inline wfloat w_max(wfloat a, wfloat b) { return a > b ? a : b; }
static inline wmask w_le(wfloat a, wfloat b) { return a <= b; }
static inline wmask w_and(wmask a, wmask b) { return a && b; }
static inline unsigned w_bits(wmask mask) { return mask; }
static inline unsigned w_signs(wfloat a) { return signbit(a) != 0; }

#endif

// GCC and Clang give every one of these types the operators +, - and *.
#ifdef __AVX2__
static inline wfloat w_abs(wfloat a) { return _mm256_andnot_ps(w_splat(-0.0F), a); }
#else
static inline wfloat w_abs(wfloat a) { return w_max(a, -a); }
#endif
static inline wfloat w_min3(wfloat a, wfloat b, wfloat c) { return w_min(w_min(a, b), c); }
static inline wfloat w_max3(wfloat a, wfloat b, wfloat c) { return w_max(w_max(a, b), c); }

typedef struct wvec3 {
    wfloat x, y, z;
} wvec3;

static inline wvec3 w3_load(const float axes[3][8], int lane) {
    return (wvec3){w_load(axes[0] + lane), w_load(axes[1] + lane), w_load(axes[2] + lane)};
}
static inline wvec3 w3_add(wvec3 a, wvec3 b) { return (wvec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline wvec3 w3_sub(wvec3 a, wvec3 b) { return (wvec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline wvec3 w3_mul(wvec3 a, wvec3 b) { return (wvec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline wfloat w3_dot(wvec3 a, wvec3 b) { return w_mul_add(a.x, b.x, w_mul_add(a.y, b.y, a.z * b.z)); }
static inline wvec3 w3_cross(wvec3 a, wvec3 b) {
    return (wvec3){w_mul_add(a.y, b.z, -(a.z * b.y)), w_mul_add(a.z, b.x, -(a.x * b.z)),
                   w_mul_add(a.x, b.y, -(a.y * b.x))};
}

// A float's bits. Floats that are not negative have the order of their bits, which compare in a quarter of the time.
typedef int32_t wint __attribute__((vector_size(sizeof(wfloat))));

static inline wint w_as_int(wfloat a) {
    wint bits;
    memcpy(&bits, &a, sizeof bits);
    return bits;
}

#ifdef __AVX2__
static inline wint wi_min(wint a, wint b) { return (wint)_mm256_min_epi32((__m256i)a, (__m256i)b); }
static inline wint wi_max(wint a, wint b) { return (wint)_mm256_max_epi32((__m256i)a, (__m256i)b); }

// The least lane, in every lane.
static inline wint wi_least(wint a) {
    a = wi_min(a, __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6));
    a = wi_min(a, __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return wi_min(a, __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
}
#else
static inline wint wi_min(wint a, wint b) { return b ^ ((a ^ b) & (a < b)); }
static inline wint wi_max(wint a, wint b) { return b ^ ((a ^ b) & (a > b)); }

static inline wint wi_least(wint a) {
    int32_t least = a[0];
    for (int lane = 1; lane < W_LANES; lane++) least = a[lane] < least ? a[lane] : least;
    return (wint){0} + least;
}
#endif

// Copies those of eight values whose bits are set, side by side, and says how many. It may write all eight places.
static inline size_t w_pick(uint32_t *to, const uint32_t from[8], unsigned bits) {
#if defined(HIT_WIDE_AVX512)
    __m256i values = _mm256_loadu_si256((const void *)from);
    _mm256_storeu_si256((void *)to, _mm256_maskz_compress_epi32((__mmask8)bits, values));
    return (size_t)__builtin_popcount(bits);
#elif defined(HIT_WIDE_AVX2)
    static const int32_t set_lanes[16][4] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                             {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                             {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    size_t count = 0;
    for (int lane = 0; lane < 8; lane += 4) {
        __m128i order = _mm_loadu_si128((const void *)set_lanes[bits >> lane & 15]);
        _mm_storeu_ps((void *)(to + count), _mm_permutevar_ps(_mm_loadu_ps((const void *)(from + lane)), order));
        count += (size_t)__builtin_popcount(bits >> lane & 15);
    }
    return count;
#else
    size_t count = 0;
    for (int lane = 0; lane < 8; lane++) {
        to[count] = from[lane];
        count += bits >> lane & 1;
    }
    return count;
#endif
}
