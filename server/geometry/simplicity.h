// Whether a polygon is simple enough to have a clear inside, by one sweep in O(n log n).
#pragma once

#include "geometry/shape.h"

typedef enum hit_flaw_kind {
    HIT_NO_FLAW, // edges may touch, and run along each other
    HIT_CROSSED,
    HIT_TANGLED, // it passes through itself at a corner, or along a shared stretch
} hit_flaw_kind;

typedef struct hit_flaw {
    hit_flaw_kind kind;
    size_t edges[2];  // that cross, each as the index of its first point
    hit_point2 place; // of a tangle: the outline goes round it twice, or the wrong way
} hit_flaw;

// A crossing is told before a tangle. False for want of memory.
bool hit_polygon_flaw(const hit_point2 *points, size_t count, hit_flaw *flaw);
