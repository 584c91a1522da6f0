// A uniform grid over things, and the chain of grids that makes an index.
#pragma once

#include "geometry/block.h"
#include "geometry/shape.h"

// A thing is listed in every cell that it comes this near, so that a walk may round either way at a border.
#define HIT_CELL_MARGIN 1e-4

enum { HIT_MAX_CELLS = 1 << 24 };

// A thing to be indexed, with bounds that already hold the margin.
typedef struct hit_item {
    float low[3], high[3];
    uint32_t id;
} hit_item;

// Zeroed, it is an empty index. Things far from the rest (a sky box, a ball 60 km off) would make every cell huge,
// so they go in a further grid of their own.
typedef struct hit_grid {
    size_t item_count;
    hit_bounds bounds; // of its things; the cells reach a little farther
    hit_vec3 corner, cell_size, cells_per_metre;
    int cells[3];
    uint32_t *starts; // by cell, and one more: its first lane of boxes, or its first block of triangles
    union {
        void *blocks;
        hit_box_block *boxes;
        hit_triangle_block *triangles;
    };
    struct hit_grid *outliers;
    size_t start_capacity, block_capacity; // in bytes; kept from one build to the next
} hit_grid;

// Inclusive, by axis.
typedef struct hit_cell_range {
    int first[3], last[3];
} hit_cell_range;

static inline hit_item hit_item_make(hit_bounds bounds, uint32_t id) {
    hit_item item = {.id = id};
    for (int i = 0; i < 3; i++) { // The relative part outweighs rounding to float.
        item.low[i] = (float)(bounds.low.axis[i] - (HIT_CELL_MARGIN + 1e-7 * fabs(bounds.low.axis[i])));
        item.high[i] = (float)(bounds.high.axis[i] + (HIT_CELL_MARGIN + 1e-7 * fabs(bounds.high.axis[i])));
    }
    return item;
}

static inline size_t hit_grid_cell_count(const hit_grid *grid) {
    return (size_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
}

static inline int hit_grid_cell(const hit_grid *grid, int x, int y, int z) {
    return (z * grid->cells[1] + y) * grid->cells[0] + x;
}

// The cell along one axis that holds a coordinate, or else the nearest.
static inline int hit_grid_locate(const hit_grid *grid, int axis, double coordinate) {
    double cells = (coordinate - grid->corner.axis[axis]) * grid->cells_per_metre.axis[axis];
    return (int)hit_clamp(cells, 0, grid->cells[axis] - 1);
}

// The length of one step of a box block's faces, which start at `corner`.
static inline hit_vec3 hit_grid_box_step(const hit_grid *grid) {
    return hit_scale(hit_sub(grid->bounds.high, grid->corner), 1.0 / (HIT_BOX_STEPS - 2));
}

static inline hit_vec3 hit_grid_center(const hit_grid *grid) {
    return hit_lerp(grid->bounds.low, grid->bounds.high, 0.5);
}

// The edge of the cubes of which about `cell_count` fill the grid's bounds.
double hit_grid_size_for(const hit_grid *grid, double cell_count);

// Cuts the bounds into cells of about that edge, or larger where there would be too many, and zeroes `starts`.
bool hit_grid_divide(hit_grid *grid, double cell_size);

bool hit_grid_reserve_blocks(hit_grid *grid, size_t bytes);

// Makes the cells of one grid, whose `bounds` are set, and puts the items in them.
typedef bool hit_grid_filler(hit_grid *grid, const hit_item *items, size_t count, const void *context);

// Builds an index in place of what `grid` held. It reorders the items. Without memory it fails, and leaves it empty.
bool hit_grid_build(hit_grid *grid, hit_item *items, size_t count, hit_grid_filler *fill, const void *context);

void hit_grid_free(hit_grid *grid);
