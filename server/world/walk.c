#include "world/walk.h"

#include "geometry/cull.h"
#include "world/dda.h"

enum { RECENT_IDS = 16 };

// What every walk keeps. A thing lies in several cells, and the ids last visited spare most second visits.
typedef struct walker {
    const hit_grid *grid;
    hit_probe *probe;
    hit_visit *visit;
    hit_passage passage;
    uint32_t recent[RECENT_IDS];
} walker;

HIT_INLINE void walker_start(walker *walk, hit_probe *probe, hit_visit *visit) {
    walk->probe = probe;
    walk->visit = visit;
    walk->passage.inverse = hit_inverse_direction(probe->line.direction);
    memset(walk->recent, 0xff, sizeof walk->recent);
}

// False once the walk is over.
HIT_INLINE bool visit_lanes(walker *walk, unsigned lanes, const uint32_t *ids, uint32_t id_mask) {
    for (; lanes; lanes &= lanes - 1) {
        uint32_t id = ids[__builtin_ctz(lanes)] & id_mask;
        if (walk->recent[id % RECENT_IDS] == id) continue;
        walk->recent[id % RECENT_IDS] = id;
        walk->visit(walk->probe, id);
        if (walk->probe->reach < 0) return false;
    }
    return true;
}

HIT_INLINE double reach_in_grid(const walker *walk) {
    return hit_min(walk->probe->reach, walk->passage.leave) - walk->passage.enter;
}

typedef struct box_walker {
    walker walk;
    hit_box_filter filter;
} box_walker;

HIT_INLINE void test_boxes(void *context, int first, int last) {
    box_walker *boxes = context;
    const hit_grid *grid = boxes->walk.grid;
    uint32_t begin = grid->starts[first], end = grid->starts[last + 1];
    if (begin == end) return;
    wfloat reach = w_of(reach_in_grid(&boxes->walk));
    unsigned ours = ~0U << begin % HIT_BLOCK;
    for (uint32_t lane = begin - begin % HIT_BLOCK; lane < end; lane += HIT_BLOCK, ours = ~0U) {
        const hit_box_block *block = &grid->boxes[lane / HIT_BLOCK];
        unsigned lanes = hit_cull_boxes(&boxes->filter, block, reach) & ours;
        if (!lanes) continue;
        if (end - lane < HIT_BLOCK) lanes &= (1U << (end - lane)) - 1;
        if (!visit_lanes(&boxes->walk, lanes, block->ids, UINT32_MAX)) return;
        reach = w_of(reach_in_grid(&boxes->walk));
    }
}

static void walk_boxes(const hit_grid *grid, hit_probe *probe, hit_visit *visit) {
    box_walker boxes;
    hit_passage *passage = &boxes.walk.passage;
    walker_start(&boxes.walk, probe, visit);
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        if (!hit_passage_through(grid, probe, passage)) continue;
        boxes.walk.grid = grid;
        boxes.filter = hit_box_filter_make(hit_sub(passage->start, grid->corner), passage->inverse, probe->half,
                                           hit_grid_box_step(grid));
        if (hit_grid_cell_count(grid) == 1)
            test_boxes(&boxes, 0, 0);
        else if (hit_largest(probe->half) == 0)
            hit_walk_ray(grid, probe, passage, test_boxes, &boxes);
        else
            hit_walk_box(grid, probe, passage, test_boxes, &boxes);
    }
}

typedef struct triangle_walker {
    walker walk;
    hit_triangle_filter filter;
} triangle_walker;

typedef unsigned triangle_cull(const hit_triangle_filter *filter, const hit_triangle_block *block);

HIT_INLINE void test_triangles(triangle_walker *triangles, int first, int last, triangle_cull *cull) {
    const hit_grid *grid = triangles->walk.grid;
    const hit_triangle_block *end = grid->triangles + grid->starts[last + 1];
    for (const hit_triangle_block *block = grid->triangles + grid->starts[first]; block < end; block++) {
        unsigned lanes = cull(&triangles->filter, block);
        if (!lanes) continue;
        if (!visit_lanes(&triangles->walk, lanes, block->tags, HIT_TAG_ID_MASK)) return;
        hit_triangle_filter_limit(&triangles->filter, reach_in_grid(&triangles->walk));
    }
}

HIT_INLINE void test_triangles_by_ray(void *triangles, int first, int last) {
    test_triangles(triangles, first, last, hit_cull_triangles);
}

HIT_INLINE void test_triangles_by_box(void *triangles, int first, int last) {
    test_triangles(triangles, first, last, hit_cull_triangles_thickly);
}

static void walk_triangles(const hit_grid *grid, hit_probe *probe, hit_visit *visit) {
    triangle_walker triangles;
    hit_passage *passage = &triangles.walk.passage;
    walker_start(&triangles.walk, probe, visit);
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        if (!hit_passage_through(grid, probe, passage)) continue;
        hit_vec3 center = hit_grid_center(grid);
        triangles.walk.grid = grid;
        triangles.filter =
            hit_triangle_filter_make(hit_sub(passage->start, center), probe->line.direction, passage->inverse,
                                     probe->half, hit_largest(hit_sub(grid->bounds.high, center)));
        hit_triangle_filter_limit(&triangles.filter, reach_in_grid(&triangles.walk));
        if (hit_largest(probe->half) == 0)
            hit_walk_ray(grid, probe, passage, test_triangles_by_ray, &triangles);
        else
            hit_walk_box(grid, probe, passage, test_triangles_by_box, &triangles);
    }
}

const hit_simd HIT_WIDE(hit_simd) = {HIT_WIDE_NAME, walk_boxes, walk_triangles};
