#include "world/grid/triangle_grid.h"

#include "base/buffer.h"
#include "base/pages.h"
#include "world/grid/cell_tree.h"
#include "world/grid/raster.h"

#include <stdlib.h>
#include <string.h>

enum {
    ONE_CELL_TRIANGLES = 32,
    // Past these the cells are made larger, which bounds the memory that any level can take.
    LANES_PER_TRIANGLE = 3,
    SPARE_LANES = 1 << 18,
    CELLS_PER_TRIANGLE = 4,
    SPARE_CELLS = 1 << 19,
    SAMPLES = 4096,
    HUGE_AREA = 16, // times the mean
};

#define CELL_PER_EDGE 6
#define FILLED_SHARE 0.7 // of the lanes, that usually hold a triangle

// Most rays of a game are nearly horizontal, so low cells keep them clear of floors and ceilings for few more steps.
#define CELL_SHAPE ((hit_quad){1, 0.3F, 1, 1})

static size_t most_lanes_for(size_t triangles) { return LANES_PER_TRIANGLE * triangles + SPARE_LANES; }

static hit_triangle in_grid_space(const hit_grid *grid, const hit_faces *faces, const hit_item *item) {
    hit_triangle triangle = hit_face_triangle(faces, item->id);
    return (hit_triangle){hit_sub(triangle.a, grid->origin), hit_sub(triangle.b, grid->origin),
                          hit_sub(triangle.c, grid->origin)};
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

// Its bounds in the grid's space.
static hit_item placed(const hit_grid *grid, const hit_item *item) {
    hit_quad origin = q_of(grid->origin);
    return (hit_item){item->low - origin - 2 * grid->error, item->high - origin + 2 * grid->error, item->id};
}

// Lists an item by its bounds, if those are a single row of cells, where clipping would spare none.
static bool list_small(listing *list, const hit_item *item) {
    const hit_grid *grid = list->grid;
    hit_item bounds = placed(grid, item);
    hit_int_quad first = hit_grid_locate(grid, bounds.low), last = hit_grid_locate(grid, bounds.high);
    if (__builtin_popcount(q_bits(first != last)) > 1) return false;
    for (int z = first[2]; z <= last[2]; z++)
        for (int y = first[1]; y <= last[1]; y++)
            list_row(list, hit_grid_cell(grid, first[0], y, z), hit_grid_cell(grid, last[0], y, z));
    return true;
}

// Lists the items, and leaves in `starts` how many each cell has. False if that takes too many listings.
static bool list_all(listing *list, const hit_item *items, size_t count, const hit_faces *faces) {
    list->cells.size = 0;
    for (size_t n = 0; n < count; n++) {
        if (!list_small(list, &items[n])) {
            hit_triangle triangle = in_grid_space(list->grid, faces, &items[n]);
            hit_raster_triangle(list->grid, &triangle, list_row, list);
        }
        hit_buffer_append(&list->cells, &END_OF_ITEM, sizeof END_OF_ITEM);
        if (list->cells.size > (most_lanes_for(count) + n) * sizeof(uint32_t)) return false;
    }
    return true;
}

// A counting sort, which gives each cell's items in turn, and leaves in `starts` where each cell's end.
static uint32_t *sort_by_cell(const listing *list, size_t count) {
    uint32_t *starts = list->grid->starts, total = 0;
    for (size_t cell = 0; cell < list->grid->cell_count; cell++) {
        uint32_t listed = starts[cell];
        starts[cell] = total;
        total += listed;
    }
    uint32_t *sorted = list->cells.failed ? NULL : calloc(total + 1, sizeof *sorted);
    const uint32_t *cells = (const uint32_t *)list->cells.bytes;
    for (uint32_t n = 0; sorted && n < count; n++, cells++)
        for (; *cells != END_OF_ITEM; cells++) sorted[starts[*cells]++] = n;
    return sorted;
}

static hit_item bounds_of_cell(const hit_grid *grid, size_t cell) {
    hit_int_quad place = (hit_int_quad){0} + (int32_t)cell;
    place = (hit_int_quad){place[0] % grid->cells[0], place[1] / grid->strides[1] % grid->cells[1],
                           place[2] / grid->strides[2]};
    hit_quad low = grid->corner + q_from_ints(place) * grid->cell_size;
    float margin = (float)HIT_BOUNDS_MARGIN + 2 * grid->error;
    return (hit_item){low - margin, low + grid->cell_size + margin};
}

// Gives each cell that holds something a tree, and leaves in `starts` their roots.
static bool plant(hit_grid *grid, const hit_item *items, const uint32_t *sorted, hit_tree_pool *trees) {
    uint32_t *starts = grid->starts, most = 0;
    for (size_t cell = 0, begin = 0; cell < grid->cell_count; begin = starts[cell++]) {
        if (starts[cell] - begin > most) most = (uint32_t)(starts[cell] - begin);
        if (starts[cell] > begin) hit_buffer_append(&trees->branches, &(hit_branch){0}, sizeof(hit_branch));
    }
    hit_item *pieces = malloc((most + 1) * sizeof *pieces);
    if (!pieces) return false;
    uint32_t root = 0;
    for (size_t cell = 0, begin = 0; cell < grid->cell_count; cell++) {
        size_t count = starts[cell] - begin;
        starts[cell] = root;
        if (count == 0) continue;
        hit_item room = bounds_of_cell(grid, cell);
        for (size_t n = 0; n < count; n++) {
            hit_item item = placed(grid, &items[sorted[begin++]]);
            pieces[n] = (hit_item){q_max(item.low, room.low), q_min(item.high, room.high), item.id};
        }
        hit_tree_build(trees, root++, pieces, count);
    }
    starts[grid->cell_count] = root;
    free(pieces);
    return !trees->branches.failed && !trees->leaves.failed;
}

static uint32_t tag_for(uint32_t face, float size) {
    float rounded_up = 2 * size;
    uint32_t bits;
    memcpy(&bits, &rounded_up, sizeof bits);
    return (bits & ~(uint32_t)HIT_TAG_ID_MASK) | face;
}

static void put(hit_grid *grid, const hit_faces *faces, uint32_t id, hit_triangle_block *block, int lane) {
    hit_quad corners[3] = {q_splat(HIT_NOWHERE), q_splat(HIT_NOWHERE), q_splat(HIT_NOWHERE)};
    block->tags[lane] = tag_for(0, -1);
    if (id != HIT_NO_FACE) {
        for (int i = 0; i < 3; i++) {
            hit_vec3 corner = faces->vertices[faces->items[id].corners[i]];
            corners[i] = q_of(hit_sub(corner, grid->origin));
            grid->holds_corners &= corners[i][0] == corner.x && corners[i][1] == corner.y && corners[i][2] == corner.z;
        }
        hit_quad extent =
            q_max(q_max(corners[0], corners[1]), corners[2]) - q_min(q_min(corners[0], corners[1]), corners[2]);
        // The filter's allowance counts on nothing being smaller than its own rounding.
        block->tags[lane] = tag_for(id, q_greatest(extent)[0] + 2 * ((float)HIT_BOUNDS_MARGIN + grid->error));
    }
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) block->corners[i][axis][lane] = corners[i][axis];
}

static bool pack(hit_grid *grid, const hit_tree_pool *trees, const hit_faces *faces) {
    const hit_leaf *leaves = (const hit_leaf *)trees->leaves.bytes;
    size_t count = trees->leaves.size / sizeof *leaves;
    if (!hit_grid_reserve_blocks(grid, count * sizeof(hit_triangle_block) + trees->branches.size)) return false;
    grid->holds_corners = true;
    for (size_t n = 0; n < count; n++)
        for (int lane = 0; lane < HIT_BLOCK; lane++) put(grid, faces, leaves[n].ids[lane], &grid->triangles[n], lane);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a grid has a triangle, and so a branch
    grid->branches = memcpy(grid->triangles + count, trees->branches.bytes, trees->branches.size);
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
    uint32_t *sorted = divided ? sort_by_cell(&list, count) : NULL;
    hit_buffer_free(&list.cells);
    hit_tree_pool trees = {0};
    bool planted = sorted && plant(grid, items, sorted, &trees);
    free(sorted);
    bool packed = planted && pack(grid, &trees, faces);
    hit_buffer_free(&trees.branches);
    hit_buffer_free(&trees.leaves);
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
