// The entities of one moment, each bounded by an upright cylinder, which turning about Y does not change.
//
// A cylinder is listed once, in the cell of the ground under its middle. Cells are short and lie in wide rows, and a
// row's cylinders are contiguous, so a probe meets one run of them in each row that it crosses. The outer cells reach
// to infinity, so an entity far from the rest costs nothing.
#pragma once

#include "geometry/block.h"
#include "geometry/quad.h"

typedef struct hit_cylinder {
    hit_quad center;
    float radius, half_height;
    uint32_t slot;
    uint32_t cell; // the build's own
} hit_cylinder;

// The most that float32 moves a cylinder or a probe, for each metre of their sizes and coordinates. A probe allows for
// its own coordinates, which bound those of any place that it touches, and a cylinder for the way from there to its
// pivot.
#define HIT_CYLINDER_ROUNDING 2e-6F

// For a body that reaches so far from its pivot.
static inline hit_cylinder hit_cylinder_make(hit_vec3 center, double radius, double half_height, double reach) {
    double margin = 2 * HIT_CYLINDER_ROUNDING * reach;
    return (hit_cylinder){q_of(center), (float)(radius + margin), (float)(half_height + margin)};
}

// What a walk reads of most cylinders is one cache line for eight.
typedef struct hit_cylinder_block {
    float x[HIT_BLOCK], z[HIT_BLOCK];
} hit_cylinder_block;

// Sizes are kept as bfloat16, which is the upper half of a float. That rounds them up by less than a hundredth.
static inline uint16_t hit_bfloat_above(float size) {
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (uint16_t)((bits + UINT16_MAX) >> 16);
}

static inline float hit_bfloat_value(uint16_t size) {
    uint32_t bits = (uint32_t)size << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct hit_cylinder_rest {
    float y;
    uint16_t half_height, slot;
} hit_cylinder_rest;

// A walk reads this many at once, from the start of a block. So many follow the last, and are nowhere.
enum { HIT_CYLINDER_STRIDE = 2 * HIT_BLOCK };

// Zeroed, it is empty.
typedef struct hit_cylinders {
    uint32_t count;
    uint32_t in_rows; // the rest are loose, and every probe tries them: the widest, or all if they are few
    hit_cylinder_block *blocks;
    uint16_t *radii;
    hit_cylinder_rest *rests;
    uint32_t *starts; // by cell, and one more: its first cylinder
    int32_t rows, columns;
    hit_quad corner, cells_per_metre, last_cell; // X counts columns, and Z rows
    float widest;                                // the greatest radius in the rows
    uint32_t capacity;                           // kept from one build to the next
} hit_cylinders;

// Where a point is, in cells from the corner.
static inline hit_quad hit_cylinders_locate(const hit_cylinders *cylinders, hit_quad point) {
    return (point - cylinders->corner) * cylinders->cells_per_metre;
}

static inline hit_quad hit_cylinders_clamp(const hit_cylinders *cylinders, hit_quad cells) {
    return q_min(q_max(cells, q_splat(0)), cylinders->last_cell);
}

// The cell that holds a point.
static inline hit_int_quad hit_cylinders_cell(const hit_cylinders *cylinders, hit_quad point) {
    return q_truncate(hit_cylinders_clamp(cylinders, hit_cylinders_locate(cylinders, point)));
}

// Replaces what it held. Sorting them into rows pays only for many probes. Without memory it fails, and is left empty.
bool hit_cylinders_build(hit_cylinders *cylinders, hit_cylinder *items, uint32_t count, bool many_probes);
void hit_cylinders_free(hit_cylinders *cylinders);
