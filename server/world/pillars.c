#include "world/pillars.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_PILLARS = 192, // up to here, a scan of all costs less than sorting them
    PILLARS_PER_CELL = 3,
    CELLS_PER_SQUARE = 2, // a row is this many cells wide
    SAMPLES = 48,
    TRIMMED = 3, // of the samples, at each end
};

static bool reserve(hit_pillars *pillars, uint32_t count) {
    if (pillars->blocks && count <= pillars->capacity) return true;
    uint32_t capacity = pillars->blocks ? count + count / 8 : count;
    size_t block_count = (capacity + HIT_PILLAR_STRIDE) / HIT_BLOCK + 1, lanes = block_count * HIT_BLOCK;
    size_t more_bytes = lanes * (sizeof(float) + sizeof(hit_pillar_rest)) + lanes / PILLARS_PER_CELL * sizeof(uint32_t);
    size_t line = sizeof(hit_pillar_block);
    hit_pillars_free(pillars);
    pillars->blocks = aligned_alloc(line, (block_count + more_bytes / line + 1) * line);
    if (!pillars->blocks) return false;
    pillars->radii = (float *)(pillars->blocks + block_count);
    pillars->rests = (hit_pillar_rest *)(pillars->radii + lanes);
    pillars->starts = (uint32_t *)(pillars->rests + lanes);
    pillars->capacity = capacity;
    return true;
}

// Lays the cells over where most of a sample is. Returns the greatest radius that the rows should take.
static float lay_out(hit_pillars *pillars, const hit_pillar *items, uint32_t count) {
    hit_quad lows[TRIMMED], highs[TRIMMED];
    for (int i = 0; i < TRIMMED; i++) lows[i] = highs[i] = q_splat(INFINITY);
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        const hit_pillar *item = &items[sample * count / SAMPLES];
        hit_quad measures = {item->center[0], item->radius, item->center[2]};
        q_keep_least(lows, TRIMMED, measures);
        q_keep_least(highs, TRIMMED, -measures);
    }
    hit_quad low = lows[TRIMMED - 1], high = -highs[TRIMMED - 1];
    double radius = hit_max(high[1], 0.01), width = high[0] - low[0] + radius, depth = high[2] - low[2] + radius;

    // Cells much smaller than the pillars would only be more to step through.
    uint32_t cells = count / PILLARS_PER_CELL;
    double rows = hit_min(sqrt(cells * depth / (width * CELLS_PER_SQUARE)), depth / (4 * radius));
    pillars->rows = (int32_t)hit_clamp(rows, 1, cells);
    pillars->columns = (int32_t)(cells / (uint32_t)pillars->rows);
    pillars->corner = low;
    pillars->cells_per_metre = q_of(hit_vec(pillars->columns / width, 0, pillars->rows / depth));
    pillars->last_cell = q_of(hit_vec(pillars->columns - 1, 0, pillars->rows - 1));
    return (float)hit_max(2 * radius, depth / pillars->rows / 8);
}

static inline void put(const hit_pillars *pillars, uint32_t at, const hit_pillar *item) {
    hit_pillar_block *block = &pillars->blocks[at / HIT_BLOCK];
    block->x[at % HIT_BLOCK] = item->center[0];
    block->z[at % HIT_BLOCK] = item->center[2];
    pillars->radii[at] = item->radius;
    pillars->rests[at] = hit_pillar_rest_of(item);
}

// A counting sort, in which the loose ones are a cell past the last.
static void sort_into_rows(hit_pillars *pillars, hit_pillar *items, uint32_t count) {
    float most_radius = lay_out(pillars, items, count), widest = 0;
    const hit_pillars layout = *pillars; // A copy stays in registers.
    uint32_t *starts = layout.starts, loose = (uint32_t)(layout.rows * layout.columns);
    memset(starts, 0, (loose + 1) * sizeof *starts);
    for (hit_pillar *item = items; item < items + count; item++) {
        hit_int_quad cell = hit_pillars_cell(&layout, item->center);
        bool fits = item->radius <= most_radius;
        item->cell = fits ? (uint32_t)(cell[2] * layout.columns + cell[0]) : loose;
        if (fits) widest = item->radius > widest ? item->radius : widest;
        starts[item->cell]++;
    }
    for (uint32_t cell = 0, end = 0; cell <= loose; cell++) starts[cell] = end += starts[cell];
    for (uint32_t n = count; n-- > 0;) put(&layout, --starts[items[n].cell], &items[n]);
    pillars->in_rows = starts[loose];
    pillars->widest = widest;
}

bool hit_pillars_build(hit_pillars *pillars, hit_pillar *items, uint32_t count, bool many_probes) {
    if (!reserve(pillars, count)) return false;
    const hit_pillars arrays = *pillars;
    pillars->count = count;
    pillars->in_rows = 0;
    if (count > FEW_PILLARS && many_probes)
        sort_into_rows(pillars, items, count);
    else
        for (uint32_t n = 0; n < count; n++) put(&arrays, n, &items[n]);
    // Nothing is within any distance of what is not a number.
    for (uint32_t n = 0; n < HIT_PILLAR_STRIDE; n++) put(&arrays, count + n, &(hit_pillar){q_splat(NAN)});
    return true;
}

void hit_pillars_free(hit_pillars *pillars) {
    free(pillars->blocks);
    *pillars = (hit_pillars){0};
}
