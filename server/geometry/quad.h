// Four floats in one register: a vector's x, y and z, and a lane that is never looked at.
// Like the wide float, it serves only what errs towards yes.
#pragma once

#include "geometry/vector.h"

#include <stdint.h>
#include <string.h>

typedef float hit_quad __attribute__((vector_size(16)));
typedef int32_t hit_int_quad __attribute__((vector_size(16))); // also what comparing quads gives: -1 where true

static inline hit_quad q_select(hit_int_quad where, hit_quad a, hit_quad b) {
    return (hit_quad)((where & (hit_int_quad)a) | (~where & (hit_int_quad)b));
}

#if defined(__SSE2__) && !defined(HIT_WIDE_SCALAR)
#include <emmintrin.h>

static inline hit_quad q_min(hit_quad a, hit_quad b) { return _mm_min_ps(a, b); }
static inline hit_quad q_max(hit_quad a, hit_quad b) { return _mm_max_ps(a, b); }
static inline unsigned q_lanes(hit_int_quad mask) { return (unsigned)_mm_movemask_ps((hit_quad)mask); }
#else
static inline hit_quad q_min(hit_quad a, hit_quad b) { return q_select(a < b, a, b); }
static inline hit_quad q_max(hit_quad a, hit_quad b) { return q_select(a > b, a, b); }
static inline unsigned q_lanes(hit_int_quad mask) {
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
}
#endif

enum { Q_ALL = 7 }; // q_bits, where all three axes are true

static inline unsigned q_bits(hit_int_quad mask) { return q_lanes(mask) & Q_ALL; }
static inline bool q_any(hit_int_quad mask) { return q_lanes(mask); } // of all four lanes

static inline hit_quad q_splat(float value) { return (hit_quad){value, value, value, value}; }
static inline hit_vec3 q_vec(hit_quad q) { return hit_vec(q[0], q[1], q[2]); }
static inline hit_quad q_from_ints(hit_int_quad q) { return __builtin_convertvector(q, hit_quad); }
static inline hit_int_quad q_truncate(hit_quad q) { return __builtin_convertvector(q, hit_int_quad); }
static inline hit_quad q_abs(hit_quad q) { return (hit_quad)((hit_int_quad)q & INT32_MAX); }

static inline float q_dot(hit_quad a, hit_quad b) {
    hit_quad products = a * b;
    return products[0] + products[1] + products[2];
}

// Four dot products with `v`, of vectors that have a lane each.
static inline hit_quad q_dot_each(hit_quad x, hit_quad y, hit_quad z, hit_quad v) {
    return x * v[0] + y * v[1] + z * v[2];
}

static inline hit_quad q_of(hit_vec3 v) {
#if defined(__SSE2__) && !defined(HIT_WIDE_SCALAR)
    return _mm_movelh_ps(_mm_cvtpd_ps(_mm_set_pd(v.y, v.x)), _mm_cvtpd_ps(_mm_set_sd(v.z)));
#else
    return (hit_quad){(float)v.x, (float)v.y, (float)v.z, 0};
#endif
}

static inline hit_quad q_load(const float values[4]) {
    hit_quad quad;
    memcpy(&quad, values, sizeof quad);
    return quad;
}

// `size`, which is not negative, with the signs of `signs`.
static inline hit_quad q_signed(hit_quad size, hit_quad signs) {
    return (hit_quad)((hit_int_quad)size | ((hit_int_quad)signs & INT32_MIN));
}

// The least, or the greatest, of the three axes, in each of them.
static inline hit_quad q_least(hit_quad q) {
    return q_min(q_min(q, __builtin_shufflevector(q, q, 1, 2, 0, 3)), __builtin_shufflevector(q, q, 2, 0, 1, 3));
}

static inline hit_quad q_greatest(hit_quad q) {
    return q_max(q_max(q, __builtin_shufflevector(q, q, 1, 2, 0, 3)), __builtin_shufflevector(q, q, 2, 0, 1, 3));
}

// Keeps, on each axis, the `count` least values that it has been given, in order.
static inline void q_keep_least(hit_quad *least, int count, hit_quad value) {
    for (int i = 0; i < count; i++) {
        hit_quad larger = q_max(least[i], value);
        least[i] = q_min(least[i], value);
        value = larger;
    }
}

// Of all four lanes.
static inline int32_t q_sum(hit_int_quad q) {
    q += __builtin_shufflevector(q, q, 2, 3, 0, 1);
    return (q + __builtin_shufflevector(q, q, 1, 0, 3, 2))[0];
}
