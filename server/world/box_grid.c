#include "world/box_grid.h"

#include <string.h>

enum {
    ONE_CELL_ITEMS = 256, // up to here, a scan beats any walk
    ITEMS_PER_CELL = 6,
    MOST_CELLS_PER_ITEM = 4, // on average; past it the cells are made larger
};

// An item in steps across its grid, which is all that the rest of the build needs.
typedef struct stepped_item {
    uint16_t faces[2][3];
    hit_cell_range cells;
} stepped_item;

typedef struct ruler {
    hit_vec3 corner, steps_per_metre, cells_per_metre;
} ruler;

static ruler ruler_of(const hit_grid *grid) {
    hit_vec3 step = hit_grid_box_step(grid);
    return (ruler){grid->corner, hit_vec(1 / step.x, 1 / step.y, 1 / step.z), grid->cells_per_metre};
}

// The item is within the grid's bounds, so nothing needs clamping.
static inline stepped_item measure(const ruler *by, const hit_item *item) {
    stepped_item stepped;
    for (int i = 0; i < 3; i++) {
        double low = item->low[i] - by->corner.axis[i], high = item->high[i] - by->corner.axis[i];
        stepped.faces[0][i] = (uint16_t)(low * by->steps_per_metre.axis[i]);
        stepped.faces[1][i] = (uint16_t)(high * by->steps_per_metre.axis[i] + 1);
        stepped.cells.first[i] = (int)(low * by->cells_per_metre.axis[i]);
        stepped.cells.last[i] = (int)(high * by->cells_per_metre.axis[i]);
    }
    return stepped;
}

// Leaves in `starts` where each cell's lanes end. False if the items are too large for these cells.
static bool count_lanes(hit_grid *grid, const hit_item *items, size_t count) {
    size_t cell_count = hit_grid_cell_count(grid), lanes = 0;
    ruler by = ruler_of(grid);
    if (cell_count == 1) grid->starts[0] = (uint32_t)count;
    for (size_t n = 0; n < count && cell_count > 1; n++) {
        hit_cell_range cells = measure(&by, &items[n]).cells;
        for (int z = cells.first[2]; z <= cells.last[2]; z++)
            for (int y = cells.first[1]; y <= cells.last[1]; y++)
                for (int x = cells.first[0]; x <= cells.last[0]; x++, lanes++)
                    grid->starts[hit_grid_cell(grid, x, y, z)]++;
        if (lanes > MOST_CELLS_PER_ITEM * count) return false;
    }
    for (size_t cell = 1; cell <= cell_count; cell++) grid->starts[cell] += grid->starts[cell - 1];
    return true;
}

static inline void put(hit_grid *grid, int cell, const stepped_item *stepped, uint32_t id) {
    uint32_t lane = --grid->starts[cell];
    hit_box_block *block = &grid->boxes[lane / HIT_BLOCK];
    for (int i = 0; i < 3; i++) {
        block->faces[0][i][lane % HIT_BLOCK] = stepped->faces[0][i];
        block->faces[1][i][lane % HIT_BLOCK] = stepped->faces[1][i];
    }
    block->ids[lane % HIT_BLOCK] = id;
}

// A counting sort. Neighbouring cells share blocks, so that a grid a tick wastes no memory on padding.
static bool fill(hit_grid *grid, const hit_item *items, size_t count, const void *context) {
    (void)context;
    double cell_size = count > ONE_CELL_ITEMS ? hit_grid_size_for(grid, (double)count / ITEMS_PER_CELL) : INFINITY;
    do {
        if (!hit_grid_divide(grid, cell_size)) return false;
        cell_size *= 1.5;
    } while (!count_lanes(grid, items, count));

    size_t block_count = (grid->starts[hit_grid_cell_count(grid)] + HIT_BLOCK - 1) / HIT_BLOCK;
    if (!hit_grid_reserve_blocks(grid, block_count * sizeof(hit_box_block))) return false;
    memset(&grid->boxes[block_count - 1], 0, sizeof(hit_box_block));
    ruler by = ruler_of(grid);
    for (size_t n = count; n-- > 0;) {
        stepped_item stepped = measure(&by, &items[n]);
        hit_cell_range cells = stepped.cells;
        for (int z = cells.first[2]; z <= cells.last[2]; z++)
            for (int y = cells.first[1]; y <= cells.last[1]; y++)
                for (int x = cells.first[0]; x <= cells.last[0]; x++)
                    put(grid, hit_grid_cell(grid, x, y, z), &stepped, items[n].id);
    }
    return true;
}

bool hit_box_grid_build(hit_grid *grid, hit_item *items, size_t count) {
    return hit_grid_build(grid, items, count, fill, NULL);
}
