#include "world/grid.h"

#include <stdlib.h>
#include <string.h>

// The cells reach this far past the bounds, so that a walk clipped to the bounds never steps out of them.
#define RIM 1e-3

enum {
    MAX_GRIDS = 4,
    CACHE_LINE = 64,
    FEW_ITEMS = 64, // too few to be worth parting
    SAMPLES = 64,
    TRIMMED = 4, // of the samples, at each end of each axis
};

double hit_grid_size_for(const hit_grid *grid, double cell_count) {
    // An axis shorter than a cell has one all the same, so the longer axes share the count.
    hit_vec3 extent = hit_sub(grid->bounds.high, grid->bounds.low);
    double longest = hit_largest(extent), shortest = -hit_largest(hit_negate(extent));
    double volume = extent.x * extent.y * extent.z;
    return hit_max(longest / cell_count, hit_max(sqrt(volume / shortest / cell_count), cbrt(volume / cell_count)));
}

static bool reserve(void **memory, size_t *capacity, size_t bytes) {
    if (bytes <= *capacity) return true;
    // A grid that is rebuilt has wobbling needs. One that is built once gets what it asks for.
    if (*capacity > 0) bytes += bytes / 8;
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    free(*memory);
    *memory = aligned_alloc(CACHE_LINE, bytes);
    *capacity = *memory ? bytes : 0;
    return *memory != NULL;
}

bool hit_grid_divide(hit_grid *grid, double cell_size) {
    hit_bounds outer = hit_bounds_grow(grid->bounds, RIM);
    hit_vec3 extent = hit_sub(outer.high, outer.low);
    grid->corner = outer.low;
    cell_size = hit_max(cell_size, hit_largest(extent) / HIT_BOX_STEPS);
    do {
        for (int i = 0; i < 3; i++) {
            grid->cells[i] = (int)hit_max(extent.axis[i] / cell_size + 0.5, 1);
            grid->cell_size.axis[i] = extent.axis[i] / grid->cells[i];
            grid->cells_per_metre.axis[i] = grid->cells[i] / extent.axis[i];
        }
        cell_size *= 1.1;
    } while (hit_grid_cell_count(grid) > HIT_MAX_CELLS);

    size_t bytes = (hit_grid_cell_count(grid) + 1) * sizeof *grid->starts;
    void *starts = grid->starts;
    bool reserved = reserve(&starts, &grid->start_capacity, bytes);
    grid->starts = starts;
    if (reserved) memset(starts, 0, bytes);
    return reserved;
}

bool hit_grid_reserve_blocks(hit_grid *grid, size_t bytes) {
    return reserve(&grid->blocks, &grid->block_capacity, bytes);
}

static hit_bounds item_bounds(const hit_item *item) {
    return (hit_bounds){hit_vec(item->low[0], item->low[1], item->low[2]),
                        hit_vec(item->high[0], item->high[1], item->high[2])};
}

static hit_bounds bounds_of(const hit_item *items, size_t count) {
    hit_item all = items[0];
    for (size_t n = 1; n < count; n++) {
        for (int i = 0; i < 3; i++) {
            all.low[i] = all.low[i] < items[n].low[i] ? all.low[i] : items[n].low[i];
            all.high[i] = all.high[i] > items[n].high[i] ? all.high[i] : items[n].high[i];
        }
    }
    return item_bounds(&all);
}

// Keeps the least values that it has been given, in order.
static void keep_least(double least[TRIMMED], double value) {
    for (int i = 0; i < TRIMMED; i++) {
        double larger = hit_max(least[i], value);
        least[i] = hit_min(least[i], value);
        value = larger;
    }
}

// Bounds well clear of where most of the items are, judged from a sample.
static hit_bounds fence(const hit_item *items, size_t count) {
    hit_bounds core;
    for (int i = 0; i < 3; i++) {
        double lows[TRIMMED], highs[TRIMMED];
        for (int k = 0; k < TRIMMED; k++) lows[k] = highs[k] = INFINITY;
        for (size_t sample = 0; sample < SAMPLES; sample++) {
            const hit_item *item = &items[sample * count / SAMPLES];
            keep_least(lows, item->low[i]);
            keep_least(highs, -item->high[i]);
        }
        core.low.axis[i] = lows[TRIMMED - 1];
        core.high.axis[i] = -highs[TRIMMED - 1];
    }
    return hit_bounds_grow(core, hit_largest(hit_sub(core.high, core.low)));
}

// Moves the outliers to the end, and returns how many items are none.
static size_t part_outliers(hit_item *items, size_t count, hit_bounds all) {
    hit_bounds inside = fence(items, count);
    if (hit_bounds_hold(inside, all)) return count;
    size_t kept = 0;
    for (size_t n = 0; n < count; n++) {
        if (!hit_bounds_hold(inside, item_bounds(&items[n]))) continue;
        hit_item item = items[n];
        items[n] = items[kept];
        items[kept++] = item;
    }
    return kept > 0 ? kept : count;
}

bool hit_grid_build(hit_grid *grid, hit_item *items, size_t count, hit_grid_filler *fill, const void *context) {
    hit_grid *first = grid;
    for (int depth = 1; count > 0; depth++) {
        grid->bounds = bounds_of(items, count);
        size_t kept = count > FEW_ITEMS && depth < MAX_GRIDS ? part_outliers(items, count, grid->bounds) : count;
        if (kept < count) {
            grid->bounds = bounds_of(items, kept);
            if (!grid->outliers) grid->outliers = calloc(1, sizeof *grid);
        }
        if ((kept < count && !grid->outliers) || !fill(grid, items, kept, context)) {
            first->item_count = 0;
            return false;
        }
        grid->item_count = kept;
        items += kept;
        count -= kept;
        grid = grid->outliers;
    }
    if (grid) grid->item_count = 0;
    return true;
}

void hit_grid_free(hit_grid *grid) {
    for (hit_grid *link = grid, *next; link; link = next) {
        next = link->outliers;
        free(link->starts);
        free(link->blocks);
        if (link != grid) free(link);
    }
    *grid = (hit_grid){0};
}
