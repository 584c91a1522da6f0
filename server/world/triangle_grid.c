#include "world/triangle_grid.h"

#include "protocol/buffer.h"
#include "protocol/pages.h"
#include "world/raster.h"

#include <stdlib.h>

enum {
    ONE_CELL_TRIANGLES = 32,
    // Past these the cells are made larger, which bounds the memory that any level can take.
    LANES_PER_TRIANGLE = 3,
    SPARE_LANES = 1 << 18,
    CELLS_PER_TRIANGLE = 4,
    SPARE_CELLS = 1 << 19,
    // In a level of this many, the time to build counts for more than the few listings that clipping spares a small
    // one.
    MANY_TRIANGLES = 1 << 16,
    MOST_UNCLIPPED_CELLS = 8,
    SAMPLES = 4096,
    HUGE_AREA = 16, // times the mean
};

#define CELL_PER_EDGE 2.7
#define FILLED_SHARE 0.7 // of the lanes, that usually hold a triangle

// Most rays of a game are nearly level, so low cells keep them clear of floors and ceilings for few more steps.
#define CELL_SHAPE ((hit_quad){1, 0.5F, 1, 1})

static size_t most_lanes_for(size_t triangles) { return LANES_PER_TRIANGLE * triangles + SPARE_LANES; }

static hit_triangle in_grid_space(const hit_grid *grid, const hit_faces *faces, const hit_item *item) {
    hit_triangle triangle = hit_face_triangle(faces, item->id);
    return (hit_triangle){hit_sub(triangle.a, grid->center), hit_sub(triangle.b, grid->center),
                          hit_sub(triangle.c, grid->center)};
}

// The areas of its shadows along the three axes.
static hit_vec3 shadows_of(const hit_faces *faces, const hit_item *item) {
    hit_triangle triangle = hit_face_triangle(faces, item->id);
    return hit_scale(hit_abs(hit_triangle_normal(&triangle)), 0.5);
}

// A few times the edge of a usual triangle. The few huge ones of a backdrop count as no more than large.
static double best_width(const hit_item *items, size_t count, const hit_faces *faces) {
    double mean_area = INFINITY;
    size_t samples = count < SAMPLES ? count : SAMPLES;
    for (int pass = 0; pass < 3; pass++) {
        double sum = 0;
        for (size_t n = 0; n < samples; n++)
            sum += hit_min(hit_length(shadows_of(faces, &items[n * count / samples])), HUGE_AREA * mean_area);
        mean_area = sum / (double)samples;
    }
    return CELL_PER_EDGE * sqrt(mean_area);
}

// About how many lanes the triangles would fill in cells of that width.
static double estimate_lanes(const hit_item *items, size_t count, const hit_faces *faces, double width) {
    hit_vec3 per_metre = q_vec(1 / (CELL_SHAPE * (float)width));
    hit_vec3 edges_per_area = {per_metre.y * per_metre.z, per_metre.x * per_metre.z, per_metre.x * per_metre.y};
    size_t samples = count < SAMPLES ? count : SAMPLES;
    double cells = 0;
    for (size_t n = 0; n < samples; n++) {
        // One cell, one more for each border that it crosses, and one for each edge of a cell that pierces it.
        const hit_item *item = &items[n * count / samples];
        cells +=
            1 + hit_dot(q_vec(item->high - item->low), per_metre) + hit_dot(shadows_of(faces, item), edges_per_area);
    }
    return cells * (double)count / (double)samples;
}

static double choose_width(const hit_grid *grid, const hit_item *items, size_t count, const hit_faces *faces) {
    if (count <= ONE_CELL_TRIANGLES) return INFINITY;
    double most_cells = (double)(CELLS_PER_TRIANGLE * count + SPARE_CELLS);
    double width = hit_max(best_width(items, count, faces), hit_grid_size_for(grid, most_cells * CELL_SHAPE[1]));
    while (estimate_lanes(items, count, faces, width) > FILLED_SHARE * (double)most_lanes_for(count)) width *= 1.1;
    return width;
}

// Each item's cells, one item after another, with END_OF_ITEM after each.
typedef struct listing {
    hit_grid *grid;
    hit_buffer cells;
} listing;

static const uint32_t END_OF_ITEM = UINT32_MAX;

static inline void list_row(void *context, int first, int last) {
    listing *list = context;
    for (int cell = first; cell <= last; cell++) {
        list->grid->starts[cell]++;
        hit_buffer_append(&list->cells, &cell, sizeof cell);
    }
}

// Lists an item by its bounds, if they meet few cells.
static bool list_small(listing *list, const hit_item *item) {
    const hit_grid *grid = list->grid;
    hit_quad center = q_of(grid->center);
    hit_int_quad first = hit_grid_locate(grid, item->low - center - grid->error);
    hit_int_quad last = hit_grid_locate(grid, item->high - center + grid->error), across = last - first + 1;
    if ((int64_t)across[0] * across[1] * across[2] > MOST_UNCLIPPED_CELLS) return false;
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            list_row(list, hit_grid_cell(grid, first[0], y, z), hit_grid_cell(grid, last[0], y, z));
    return true;
}

// Lists the items, and leaves in `starts` each cell's first lane. False if that takes too many lanes.
static bool list_all(listing *list, const hit_item *items, size_t count, const hit_faces *faces) {
    hit_grid *grid = list->grid;
    size_t most_lanes = most_lanes_for(count), lanes = 0;
    list->cells.size = 0;
    for (size_t n = 0; n < count; n++) {
        if (count < MANY_TRIANGLES || !list_small(list, &items[n])) {
            hit_triangle triangle = in_grid_space(grid, faces, &items[n]);
            hit_raster_triangle(grid, &triangle, list_row, list);
        }
        hit_buffer_append(&list->cells, &END_OF_ITEM, sizeof END_OF_ITEM);
        if (list->cells.size > (most_lanes + n) * sizeof(uint32_t)) return false;
    }
    for (size_t cell = 0; cell <= grid->cell_count; cell++) {
        size_t listed = grid->starts[cell];
        grid->starts[cell] = (uint32_t)lanes;
        lanes += (listed + HIT_BLOCK - 1) / HIT_BLOCK * HIT_BLOCK;
    }
    return lanes <= most_lanes;
}

typedef struct lane_contents {
    hit_quad corners[3];
    uint32_t tag;
} lane_contents;

static uint32_t tag_for(uint32_t face, float size) {
    float rounded_up = 2 * size;
    uint32_t bits;
    memcpy(&bits, &rounded_up, sizeof bits);
    return (bits & ~(uint32_t)HIT_TAG_ID_MASK) | face;
}

static lane_contents contents_of(const hit_grid *grid, const hit_faces *faces, const hit_item *item) {
    // The filter's allowance counts on nothing being smaller than its own rounding.
    float size = q_greatest(item->high - item->low)[0] + grid->error;
    hit_triangle triangle = in_grid_space(grid, faces, item);
    return (lane_contents){{q_of(triangle.a), q_of(triangle.b), q_of(triangle.c)}, tag_for(item->id, size)};
}

static inline void put(hit_grid *grid, uint32_t lane, const lane_contents *contents) {
    hit_triangle_block *block = &grid->triangles[lane / HIT_BLOCK];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) block->corners[axis][i][lane % HIT_BLOCK] = contents->corners[i][axis];
    block->tags[lane % HIT_BLOCK] = contents->tag;
}

static bool pack(hit_grid *grid, const hit_item *items, size_t count, const hit_faces *faces, const uint32_t *cells) {
    if (!hit_grid_reserve_blocks(grid, grid->starts[grid->cell_count] / HIT_BLOCK * sizeof(hit_triangle_block)))
        return false;
    for (size_t n = 0; n < count; n++, cells++) {
        lane_contents contents = contents_of(grid, faces, &items[n]);
        for (; *cells != END_OF_ITEM; cells++) put(grid, grid->starts[*cells]++, &contents);
    }

    // Each start has moved to the end of its cell's triangles. Pad from there, and turn lanes into blocks.
    lane_contents nothing = {.tag = tag_for(0, 1)};
    for (int i = 0; i < 3; i++) nothing.corners[i] = q_splat(HIT_NOWHERE);
    uint32_t block = 0;
    for (size_t cell = 0; cell <= grid->cell_count; cell++) {
        uint32_t lane = grid->starts[cell];
        while (lane % HIT_BLOCK != 0) put(grid, lane++, &nothing);
        grid->starts[cell] = block;
        block = lane / HIT_BLOCK;
    }
    return true;
}

static bool fill(hit_grid *grid, const hit_item *items, size_t count, const void *faces) {
    listing list = {grid};
    double width = choose_width(grid, items, count, faces);
    bool divided;
    do {
        divided = hit_grid_divide(grid, CELL_SHAPE * (float)width);
        width *= 1.3;
    } while (divided && !list_all(&list, items, count, faces));
    const uint32_t *cells = list.cells.failed ? NULL : (const uint32_t *)list.cells.bytes;
    bool packed = divided && cells && pack(grid, items, count, faces, cells);
    hit_buffer_free(&list.cells);
    return packed;
}

bool hit_triangle_grid_build(hit_grid *grid, const hit_faces *faces) {
    if (faces->count == 0) return true;
    hit_item *items = malloc(faces->count * sizeof *items);
    if (!items) return false;
    hit_prefer_huge_pages(items, faces->count * sizeof *items);
    for (uint32_t id = 0; id < faces->count; id++) {
        hit_triangle triangle = hit_face_triangle(faces, id);
        items[id] = hit_item_make(hit_bounds_add(hit_bounds_between(triangle.a, triangle.b), triangle.c), id);
    }
    bool built = hit_grid_build(grid, items, faces->count, fill, faces);
    free(items);
    return built;
}
