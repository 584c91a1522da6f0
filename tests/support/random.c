#include "support/random.h"

// SplitMix64.
uint64_t random_bits(test_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

size_t random_below(test_random *random, size_t count) { return random_bits(random) % count; }

double random_between(test_random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_scale(test_random *random, double low, double high) {
    return exp(random_between(random, log(low), log(high)));
}

bool random_chance(test_random *random, double probability) { return random_between(random, 0, 1) < probability; }

double random_gaussian(test_random *random) {
    double length = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return length * cos(random_between(random, 0, 2 * M_PI));
}

static hit_vec3 gaussian_vector(test_random *random) {
    hit_vec3 vector = {0};
    for (int axis = 0; axis < 3; axis++) hit_set_axis(&vector, axis, random_gaussian(random));
    return vector;
}

hit_vec3 random_direction(test_random *random) { return hit_unit_or(gaussian_vector(random), hit_vec(0, 0, 1)); }

hit_vec3 random_level_direction(test_random *random) {
    hit_vec3 vector = gaussian_vector(random);
    vector.y *= 0.15;
    return hit_unit_or(vector, hit_vec(0, 0, 1));
}

hit_vec3 random_in_ball(test_random *random, hit_vec3 center, double radius) {
    hit_vec3 direction = random_direction(random);
    return hit_along(center, direction, radius * cbrt(random_between(random, 0, 1)));
}

hit_vec3 random_in_box(test_random *random, hit_vec3 center, hit_vec3 half) {
    for (int axis = 0; axis < 3; axis++)
        hit_set_axis(&center, axis, hit_axis(center, axis) + random_between(random, -1, 1) * hit_axis(half, axis));
    return center;
}

hit_quat random_rotation(test_random *random) {
    hit_vec3 axis = gaussian_vector(random);
    return hit_quat_normalize((hit_quat){axis.x, axis.y, axis.z, random_gaussian(random)});
}

hit_quat random_yaw(test_random *random) {
    double half_turn = random_between(random, -M_PI, M_PI);
    return (hit_quat){0, sin(half_turn), 0, cos(half_turn)};
}
