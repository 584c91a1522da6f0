// SplitMix64: the same seed gives the same run. It keeps no secrets.
#pragma once

#include <stdint.h>

static inline uint64_t hit_random_bits(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

// From 0 up to 1.
static inline double hit_random_fraction(uint64_t *state) { return (double)(hit_random_bits(state) >> 11) * 0x1p-53; }
