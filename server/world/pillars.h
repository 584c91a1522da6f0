// The entities of one moment, each bounded by an upright cylinder, which turning about Y does not change.
//
// A pillar is listed once, in the cell of the ground under its middle. Cells are short and lie in wide rows, and a
// row's pillars are contiguous, so a probe meets one run of them in each row that it crosses. The outer cells reach
// to infinity, so an entity far from the rest costs nothing.
#pragma once

#include "geometry/block.h"
#include "geometry/quad.h"

typedef struct hit_pillar {
    hit_quad center;
    float radius, half_height;
    uint32_t slot;
    uint32_t cell; // the build's own
} hit_pillar;

// The most that float32 moves a pillar or a probe, for each metre of their sizes and coordinates. A probe allows for
// its own coordinates, which bound those of any place that it touches, and a pillar for the way from there to its
// pivot.
#define HIT_PILLAR_ROUNDING 2e-6F

// For a body that reaches so far from its pivot.
static inline hit_pillar hit_pillar_make(hit_vec3 center, double radius, double half_height, double reach) {
    double margin = 2 * HIT_PILLAR_ROUNDING * reach;
    return (hit_pillar){q_of(center), (float)(radius + margin), (float)(half_height + margin)};
}

// What a walk reads of most pillars is one cache line for eight.
typedef struct hit_pillar_block {
    float x[HIT_BLOCK], z[HIT_BLOCK];
} hit_pillar_block;

typedef struct hit_pillar_rest {
    float y;
    uint16_t half_height; // the upper half of a float's bits
    uint16_t slot;
} hit_pillar_rest;

// Its height is rounded up, by less than a hundredth.
static inline hit_pillar_rest hit_pillar_rest_of(const hit_pillar *pillar) {
    uint32_t bits;
    memcpy(&bits, &pillar->half_height, sizeof bits);
    return (hit_pillar_rest){pillar->center[1], (uint16_t)((bits >> 16) + 1), (uint16_t)pillar->slot};
}

static inline float hit_rest_half_height(const hit_pillar_rest *rest) {
    uint32_t bits = (uint32_t)rest->half_height << 16;
    float half_height;
    memcpy(&half_height, &bits, sizeof half_height);
    return half_height;
}

// A walk reads this many at once, from the start of a block. So many follow the last, and are nowhere.
enum { HIT_PILLAR_STRIDE = 2 * HIT_BLOCK };

// Zeroed, it is empty.
typedef struct hit_pillars {
    uint32_t count;
    uint32_t in_rows; // the rest are loose, and every probe tries them: the widest, or all if they are few
    hit_pillar_block *blocks;
    float *radii;
    hit_pillar_rest *rests;
    uint32_t *starts; // by cell, and one more: its first pillar
    int32_t rows, columns;
    hit_quad corner, cells_per_metre, last_cell; // X counts columns, and Z rows
    float widest;                                // the greatest radius in the rows
    uint32_t capacity;                           // kept from one build to the next
} hit_pillars;

// Where a point is, in cells from the corner.
static inline hit_quad hit_pillars_locate(const hit_pillars *pillars, hit_quad point) {
    return (point - pillars->corner) * pillars->cells_per_metre;
}

static inline hit_quad hit_pillars_clamp(const hit_pillars *pillars, hit_quad cells) {
    return q_min(q_max(cells, q_splat(0)), pillars->last_cell);
}

// The cell that holds a point.
static inline hit_int_quad hit_pillars_cell(const hit_pillars *pillars, hit_quad point) {
    return q_truncate(hit_pillars_clamp(pillars, hit_pillars_locate(pillars, point)));
}

// Replaces what it held. Sorting them into rows pays only for many probes. Without memory it fails, and is left empty.
bool hit_pillars_build(hit_pillars *pillars, hit_pillar *items, uint32_t count, bool many_probes);
void hit_pillars_free(hit_pillars *pillars);
