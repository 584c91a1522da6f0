#include "world/broadphase/cylinders.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_CYLINDERS = 192, // up to here, a scan of all costs less than sorting them
    CYLINDERS_PER_CELL = 3,
    CELLS_PER_SQUARE = 2, // a row is this many cells wide
    SAMPLES = 48,
    TRIMMED = 3, // of the samples, at each end
};

static bool reserve(hit_cylinders *cylinders, uint32_t count) {
    if (cylinders->blocks && count <= cylinders->capacity) return true;
    uint32_t capacity = cylinders->blocks ? count + count / 8 : count;
    size_t block_count = (capacity + HIT_CYLINDER_STRIDE) / HIT_BLOCK + 1, lanes = block_count * HIT_BLOCK;
    size_t more_bytes =
        lanes * (sizeof(uint16_t) + sizeof(hit_cylinder_rest)) + lanes / CYLINDERS_PER_CELL * sizeof(uint32_t);
    size_t line = sizeof(hit_cylinder_block);
    hit_cylinders_free(cylinders);
    cylinders->blocks = aligned_alloc(line, (block_count + more_bytes / line + 1) * line);
    if (!cylinders->blocks) return false;
    cylinders->radii = (uint16_t *)(cylinders->blocks + block_count);
    cylinders->rests = (hit_cylinder_rest *)(cylinders->radii + lanes);
    cylinders->starts = (uint32_t *)(cylinders->rests + lanes);
    cylinders->capacity = capacity;
    return true;
}

// Lays the cells over where most of a sample is. Returns the greatest radius that the rows should take.
static float lay_out(hit_cylinders *cylinders, const hit_cylinder *items, uint32_t count) {
    hit_quad lows[TRIMMED], highs[TRIMMED];
    for (int i = 0; i < TRIMMED; i++) lows[i] = highs[i] = q_splat(INFINITY);
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        const hit_cylinder *item = &items[sample * count / SAMPLES];
        hit_quad measures = {item->center[0], item->radius, item->center[2]};
        q_keep_least(lows, TRIMMED, measures);
        q_keep_least(highs, TRIMMED, -measures);
    }
    hit_quad low = lows[TRIMMED - 1], high = -highs[TRIMMED - 1];
    double radius = hit_max(high[1], 0.01), width = high[0] - low[0] + radius, depth = high[2] - low[2] + radius;

    // Cells much smaller than the cylinders would only be more to step through.
    uint32_t cells = count / CYLINDERS_PER_CELL;
    double rows = hit_min(sqrt(cells * depth / (width * CELLS_PER_SQUARE)), depth / (4 * radius));
    cylinders->rows = (int32_t)hit_clamp(rows, 1, cells);
    cylinders->columns = (int32_t)(cells / (uint32_t)cylinders->rows);
    cylinders->corner = low;
    cylinders->cells_per_metre = q_of(hit_vec(cylinders->columns / width, 0, cylinders->rows / depth));
    cylinders->last_cell = q_of(hit_vec(cylinders->columns - 1, 0, cylinders->rows - 1));
    return (float)hit_max(2 * radius, depth / cylinders->rows / 8);
}

static inline void put(const hit_cylinders *cylinders, uint32_t at, const hit_cylinder *item) {
    hit_cylinder_block *block = &cylinders->blocks[at / HIT_BLOCK];
    block->x[at % HIT_BLOCK] = item->center[0];
    block->z[at % HIT_BLOCK] = item->center[2];
    cylinders->radii[at] = hit_bfloat_above(item->radius);
    cylinders->rests[at] =
        (hit_cylinder_rest){item->center[1], hit_bfloat_above(item->half_height), (uint16_t)item->slot};
}

// A counting sort, in which the loose ones are a cell past the last.
static void sort_into_rows(hit_cylinders *cylinders, hit_cylinder *items, uint32_t count) {
    float most_radius = lay_out(cylinders, items, count), widest = 0;
    const hit_cylinders layout = *cylinders; // A copy stays in registers.
    uint32_t *starts = layout.starts, loose = (uint32_t)(layout.rows * layout.columns);
    memset(starts, 0, (loose + 1) * sizeof *starts);
    for (hit_cylinder *item = items; item < items + count; item++) {
        hit_int_quad cell = hit_cylinders_cell(&layout, item->center);
        bool fits = item->radius <= most_radius;
        item->cell = fits ? (uint32_t)(cell[2] * layout.columns + cell[0]) : loose;
        if (fits) widest = item->radius > widest ? item->radius : widest;
        starts[item->cell]++;
    }
    for (uint32_t cell = 0, end = 0; cell <= loose; cell++) starts[cell] = end += starts[cell];
    for (uint32_t n = count; n-- > 0;) put(&layout, --starts[items[n].cell], &items[n]);
    cylinders->in_rows = starts[loose];
    cylinders->widest = widest;
}

bool hit_cylinders_build(hit_cylinders *cylinders, hit_cylinder *items, uint32_t count, bool many_probes) {
    if (!reserve(cylinders, count)) return false;
    const hit_cylinders arrays = *cylinders;
    cylinders->count = count;
    cylinders->in_rows = 0;
    if (count > FEW_CYLINDERS && many_probes)
        sort_into_rows(cylinders, items, count);
    else
        for (uint32_t n = 0; n < count; n++) put(&arrays, n, &items[n]);
    // Nothing is within any distance of what is not a number.
    for (uint32_t n = 0; n < HIT_CYLINDER_STRIDE; n++) put(&arrays, count + n, &(hit_cylinder){q_splat(NAN)});
    return true;
}

void hit_cylinders_free(hit_cylinders *cylinders) {
    free(cylinders->blocks);
    *cylinders = (hit_cylinders){0};
}
