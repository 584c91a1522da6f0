// Seeded random numbers, for tests and benchmarks.
#pragma once

#include "geometry/vector.h"

#include <stddef.h>
#include <stdint.h>

// Any state is a good seed.
typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t random_bits(test_random *random);
size_t random_below(test_random *random, size_t count);
double random_between(test_random *random, double low, double high);
// As likely in one decade as in another.
double random_scale(test_random *random, double low, double high);
bool random_chance(test_random *random, double probability);
double random_gaussian(test_random *random);

hit_vec3 random_direction(test_random *random);
// A Gaussian vector with its height scaled by 0.15, at unit length.
hit_vec3 random_level_direction(test_random *random);
hit_vec3 random_in_ball(test_random *random, hit_vec3 center, double radius);
hit_vec3 random_in_box(test_random *random, hit_vec3 center, hit_vec3 half);
hit_quat random_rotation(test_random *random);
// About the vertical alone, as a player turns.
hit_quat random_yaw(test_random *random);
