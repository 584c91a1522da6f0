// Seeded chance.
#pragma once

#include "geometry/vector.h"

#include <stddef.h>
#include <stdint.h>

typedef struct dice {
    uint64_t state;
} dice;

// SplitMix64.
static inline uint64_t dice_bits(dice *self) {
    uint64_t bits = self->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline double dice_between(dice *self, double low, double high) {
    return low + (high - low) * (double)(dice_bits(self) >> 11) * 0x1p-53;
}

static inline bool dice_chance(dice *self, double chance) { return dice_between(self, 0, 1) < chance; }
static inline size_t dice_below(dice *self, size_t count) { return dice_bits(self) % count; }
static inline double dice_angle(dice *self) { return dice_between(self, -M_PI, M_PI); }

static inline hit_vec3 dice_direction(dice *self) {
    double y = dice_between(self, -1, 1), angle = dice_angle(self), level = sqrt(1 - y * y);
    return hit_vec(level * sin(angle), y, level * cos(angle));
}
