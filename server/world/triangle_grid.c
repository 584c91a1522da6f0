#include "world/triangle_grid.h"

#include "protocol/buffer.h"

#include <stdlib.h>

enum { ONE_CELL_TRIANGLES = 32, MOST_CLIPPED_CORNERS = 8 };

// Blocks may take this many lanes for each triangle, and this many more; past that the cells are made larger.
enum { LANES_PER_TRIANGLE = 3, SPARE_LANES = 1 << 18 };
enum { CELLS_PER_TRIANGLE = 4, SPARE_CELLS = 1 << 19 };

// In a level this large, the time to build counts for more than the last few listings.
enum { MANY_TRIANGLES = 1 << 16, MOST_UNCLIPPED_CELLS = 4 };

enum { AREA_SAMPLES = 4096, HUGE_AREA = 16 };
#define CELL_PER_EDGE 2.7
#define FILLED_SHARE 0.7 // of the lanes, that usually hold a triangle

// Most rays of a game are nearly level, so low cells keep them clear of floors and ceilings for few more steps.
#define CELL_SHAPE ((hit_quad){1, 0.5F, 1, 1})

static size_t most_lanes_for(size_t triangles) { return LANES_PER_TRIANGLE * triangles + SPARE_LANES; }

typedef struct listing {
    uint32_t cell, face;
} listing;

// What is left of a triangle after it is cut to a slab or two.
typedef struct piece {
    hit_vec3 corners[MOST_CLIPPED_CORNERS];
    int count;
} piece;

// The part of `whole` on one side of a plane: above `limit` on that axis if `side` is 1, below if it is -1.
static void clip(const piece *whole, int axis, double side, double limit, piece *part) {
    part->count = 0;
    for (int i = 0, before = whole->count - 1; i < whole->count; before = i++) {
        hit_vec3 a = whole->corners[before], b = whole->corners[i];
        double over_a = side * (hit_axis(a, axis) - limit), over_b = side * (hit_axis(b, axis) - limit);
        if ((over_a < 0) != (over_b < 0) && part->count < MOST_CLIPPED_CORNERS)
            part->corners[part->count++] = hit_lerp(a, b, over_a / (over_a - over_b));
        if (over_b >= 0 && part->count < MOST_CLIPPED_CORNERS) part->corners[part->count++] = b;
    }
}

typedef struct cell_run {
    int first, last;
} cell_run;

static double margin_of(const hit_grid *grid) { return HIT_BOUNDS_MARGIN + grid->error; }

static cell_run cells_along(const hit_grid *grid, const piece *shape, int axis) {
    if (shape->count == 0) return (cell_run){0, -1};
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < shape->count; i++) {
        low = hit_min(low, hit_axis(shape->corners[i], axis));
        high = hit_max(high, hit_axis(shape->corners[i], axis));
    }
    return (cell_run){hit_grid_locate(grid, q_splat((float)(low - margin_of(grid))))[axis],
                      hit_grid_locate(grid, q_splat((float)(high + margin_of(grid))))[axis]};
}

// The part of `whole` in one of the slabs of cells that it spans: `whole` itself, or else `part`.
static const piece *slab(const hit_grid *grid, const piece *whole, int axis, cell_run run, int cell, piece *part) {
    if (run.first == run.last) return whole;
    double low = grid->corner[axis] + cell * (double)grid->cell_size[axis];
    piece upper;
    clip(whole, axis, 1, low - margin_of(grid), &upper);
    clip(&upper, axis, -1, low + grid->cell_size[axis] + margin_of(grid), part);
    return part;
}

static void list_row(hit_grid *grid, cell_run row, int y, int z, uint32_t face, hit_buffer *listings) {
    for (int x = row.first; x <= row.last; x++) {
        listing entry = {(uint32_t)hit_grid_cell(grid, x, y, z), face};
        grid->starts[entry.cell]++;
        hit_buffer_append(listings, &entry, sizeof entry);
    }
}

// Lists a triangle by its bounds, if they meet so few cells that clipping would spare next to none.
static bool list_small(hit_grid *grid, const hit_item *item, hit_buffer *listings) {
    hit_quad center = q_of(grid->center);
    hit_int_quad first = hit_grid_locate(grid, item->low - center - grid->error);
    hit_int_quad last = hit_grid_locate(grid, item->high - center + grid->error), across = last - first + 1;
    if ((int64_t)across[0] * across[1] * across[2] > MOST_UNCLIPPED_CELLS) return false;
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            list_row(grid, (cell_run){first[0], last[0]}, y, z, item->id, listings);
    return true;
}

static void list_clipped(hit_grid *grid, hit_triangle triangle, uint32_t face, hit_buffer *listings) {
    piece whole, layer_part, row_part;
    whole.corners[0] = hit_sub(triangle.a, grid->center);
    whole.corners[1] = hit_sub(triangle.b, grid->center);
    whole.corners[2] = hit_sub(triangle.c, grid->center);
    whole.count = 3;
    cell_run layers = cells_along(grid, &whole, 2);
    for (int z = layers.first; z <= layers.last; z++) {
        const piece *layer = slab(grid, &whole, 2, layers, z, &layer_part);
        cell_run rows = cells_along(grid, layer, 1);
        for (int y = rows.first; y <= rows.last; y++)
            list_row(grid, cells_along(grid, slab(grid, layer, 1, rows, y, &row_part), 0), y, z, face, listings);
    }
}

// Lists the triangles, and leaves in `starts` each cell's first lane. False if that takes too many lanes.
static bool list_all(hit_grid *grid, const hit_item *items, size_t count, const hit_faces *faces,
                     hit_buffer *listings) {
    size_t most_lanes = most_lanes_for(count), lanes = 0;
    listings->size = 0;
    for (size_t n = 0; n < count; n++) {
        if (count < MANY_TRIANGLES || !list_small(grid, &items[n], listings))
            list_clipped(grid, hit_face_triangle(faces, items[n].id), items[n].id, listings);
        if (listings->size > most_lanes * sizeof(listing)) return false;
    }
    for (size_t cell = 0, cell_count = grid->cell_count; cell <= cell_count; cell++) {
        size_t listed = grid->starts[cell];
        grid->starts[cell] = (uint32_t)lanes;
        lanes += (listed + HIT_BLOCK - 1) / HIT_BLOCK * HIT_BLOCK;
    }
    return lanes <= most_lanes;
}

static uint32_t tag_for(uint32_t face, double size) {
    float rounded_up = (float)(2 * size);
    uint32_t bits;
    memcpy(&bits, &rounded_up, sizeof bits);
    return (bits & ~(uint32_t)HIT_TAG_ID_MASK) | face;
}

static void put(hit_grid *grid, uint32_t lane, const hit_vec3 corners[3], uint32_t tag) {
    hit_triangle_block *block = &grid->triangles[lane / HIT_BLOCK];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) block->corners[axis][i][lane % HIT_BLOCK] = (float)hit_axis(corners[i], axis);
    block->tags[lane % HIT_BLOCK] = tag;
}

static bool pack(hit_grid *grid, const hit_faces *faces, const listing *listings, size_t count) {
    size_t cell_count = grid->cell_count;
    if (!hit_grid_reserve_blocks(grid, grid->starts[cell_count] / HIT_BLOCK * sizeof(hit_triangle_block))) return false;

    hit_vec3 center = grid->center;
    // The filter's allowance counts on no triangle being smaller than its own rounding.
    double least_size = margin_of(grid);
    for (size_t n = 0; n < count; n++) {
        hit_triangle triangle = hit_face_triangle(faces, listings[n].face);
        hit_vec3 corners[3] = {hit_sub(triangle.a, center), hit_sub(triangle.b, center), hit_sub(triangle.c, center)};
        hit_bounds bounds = hit_bounds_add(hit_bounds_between(triangle.a, triangle.b), triangle.c);
        double size = hit_max(hit_largest(hit_sub(bounds.high, bounds.low)), least_size);
        put(grid, grid->starts[listings[n].cell]++, corners, tag_for(listings[n].face, size));
    }

    // Each start has moved to the end of its cell's triangles. Pad from there, and turn lanes into blocks.
    const hit_vec3 nowhere[3] = {hit_splat(HIT_NOWHERE), hit_splat(HIT_NOWHERE), hit_splat(HIT_NOWHERE)};
    uint32_t block = 0;
    for (size_t cell = 0; cell <= cell_count; cell++) {
        uint32_t lane = grid->starts[cell];
        while (lane % HIT_BLOCK != 0) put(grid, lane++, nowhere, tag_for(0, 1));
        grid->starts[cell] = block;
        block = lane / HIT_BLOCK;
    }
    return true;
}

// A few times the edge of a usual triangle. The few huge ones of a backdrop count as no more than large.
static double choose_cell_size(const hit_grid *grid, const hit_item *items, size_t count, const hit_faces *faces) {
    if (count <= ONE_CELL_TRIANGLES) return INFINITY;
    double mean_area = INFINITY;
    size_t samples = count < AREA_SAMPLES ? count : AREA_SAMPLES;
    for (int pass = 0; pass < 3; pass++) {
        double sum = 0;
        for (size_t n = 0; n < samples; n++) {
            hit_triangle triangle = hit_face_triangle(faces, items[n * count / samples].id);
            sum += hit_min(hit_length(hit_triangle_normal(&triangle)) / 2, HUGE_AREA * mean_area);
        }
        mean_area = sum / (double)samples;
    }
    double most_cells = (double)(CELLS_PER_TRIANGLE * count + SPARE_CELLS);
    return hit_max(CELL_PER_EDGE * sqrt(mean_area), hit_grid_size_for(grid, most_cells * CELL_SHAPE[1]));
}

// About how many lanes the triangles would take in cells of that width, padding aside.
static double estimate_lanes(const hit_item *items, size_t count, const hit_faces *faces, double width) {
    hit_vec3 per_metre = q_vec(1 / (CELL_SHAPE * (float)width));
    size_t samples = count < AREA_SAMPLES ? count : AREA_SAMPLES;
    double cells = 0;
    for (size_t n = 0; n < samples; n++) {
        // One cell, one more for each border that it crosses, and one for each edge of a cell that pierces it.
        const hit_item *item = &items[n * count / samples];
        hit_triangle triangle = hit_face_triangle(faces, item->id);
        hit_vec3 edges_per_area = {per_metre.y * per_metre.z, per_metre.x * per_metre.z, per_metre.x * per_metre.y};
        cells += 1 + hit_dot(q_vec(item->high - item->low), per_metre) +
                 hit_dot(hit_abs(hit_triangle_normal(&triangle)), edges_per_area) / 2;
    }
    return cells * (double)count / (double)samples;
}

static bool fill(hit_grid *grid, const hit_item *items, size_t count, const void *faces) {
    hit_buffer listings = {0};
    double cell_size = choose_cell_size(grid, items, count, faces);
    while (estimate_lanes(items, count, faces, cell_size) > FILLED_SHARE * (double)most_lanes_for(count))
        cell_size *= 1.1;
    bool divided;
    do {
        divided = hit_grid_divide(grid, CELL_SHAPE * (float)cell_size);
        cell_size *= 1.4;
    } while (divided && !list_all(grid, items, count, faces, &listings));
    bool packed = divided && !listings.failed &&
                  pack(grid, faces, (const listing *)listings.bytes, listings.size / sizeof(listing));
    hit_buffer_free(&listings);
    return packed;
}

bool hit_triangle_grid_build(hit_grid *grid, const hit_faces *faces) {
    if (faces->count == 0) return true;
    hit_item *items = malloc(faces->count * sizeof *items);
    if (!items) return false;
    for (uint32_t id = 0; id < faces->count; id++) {
        hit_triangle triangle = hit_face_triangle(faces, id);
        items[id] = hit_item_make(hit_bounds_add(hit_bounds_between(triangle.a, triangle.b), triangle.c), id);
    }
    bool built = hit_grid_build(grid, items, faces->count, fill, faces);
    free(items);
    return built;
}
