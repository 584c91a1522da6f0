// Vectors in the XZ plane.
#pragma once

#include "geometry/shape.h"

static inline hit_point2 hit_sub2(hit_point2 a, hit_point2 b) { return (hit_point2){a.x - b.x, a.z - b.z}; }
static inline hit_point2 hit_scale2(hit_point2 v, double by) { return (hit_point2){v.x * by, v.z * by}; }
static inline double hit_dot2(hit_point2 a, hit_point2 b) { return a.x * b.x + a.z * b.z; }
static inline double hit_length2(hit_point2 v) { return sqrt(hit_dot2(v, v)); }

// Positive where `b` lies less than half a turn on from `a`, by growing atan2(z, x).
static inline double hit_cross2(hit_point2 a, hit_point2 b) { return a.x * b.z - a.z * b.x; }

// A quarter turn on.
static inline hit_point2 hit_turn2(hit_point2 v) { return (hit_point2){-v.z, v.x}; }

static inline hit_point2 hit_along2(hit_point2 from, hit_point2 direction, double distance) {
    return (hit_point2){from.x + direction.x * distance, from.z + direction.z * distance};
}

static inline hit_point2 hit_flatten(hit_vec3 v) { return (hit_point2){v.x, v.z}; }
