// A walk through a grid: the DDA picks cells, the filters pick lanes, and a visit judges what is left.
// It is all inline, so that a caller with a fixed visit gets one piece of code.
#pragma once

#include "world/dda.h"

enum { HIT_RECENT_IDS = 16 };

typedef struct hit_walker {
    hit_probe *probe;
    hit_passage passage;
    uint32_t recent[HIT_RECENT_IDS]; // a thing lies in several cells, and these spare it most second visits
} hit_walker;

HIT_INLINE void hit_walker_start(hit_walker *walker, hit_probe *probe) {
    walker->probe = probe;
    memset(walker->recent, 0xff, sizeof walker->recent);
}

// False once the walk is over.
HIT_INLINE bool hit_visit_lanes(hit_walker *walker, unsigned lanes, const uint32_t *ids, uint32_t id_mask,
                                hit_visit *visit) {
    for (; lanes && walker->probe->reach >= 0; lanes &= lanes - 1) {
        uint32_t id = ids[__builtin_ctz(lanes)] & id_mask;
        if (walker->recent[id % HIT_RECENT_IDS] == id) continue;
        walker->recent[id % HIT_RECENT_IDS] = id;
        visit(walker->probe, id);
    }
    hit_passage_shorten(&walker->passage, walker->probe);
    return walker->probe->reach >= 0;
}

HIT_INLINE void hit_test_boxes(hit_walker *walker, const hit_grid *grid, const hit_box_filter *filter, hit_span cells,
                               hit_visit *visit) {
    unsigned ours = ~0U << cells.begin % HIT_BLOCK;
    for (uint32_t lane = cells.begin - cells.begin % HIT_BLOCK; lane < cells.end; lane += HIT_BLOCK, ours = ~0U) {
        const hit_box_block *block = &grid->boxes[lane / HIT_BLOCK];
        unsigned lanes = hit_cull_boxes(filter, block, w_splat(walker->passage.length)) & ours;
        if (!lanes) continue;
        if (cells.end - lane < HIT_BLOCK) lanes &= (1U << (cells.end - lane)) - 1;
        if (!hit_visit_lanes(walker, lanes, block->ids, UINT32_MAX, visit)) return;
    }
}

HIT_INLINE void hit_test_triangles(hit_walker *walker, const hit_grid *grid, hit_triangle_filter *filter,
                                   hit_span cells, bool is_ray, hit_visit *visit) {
    for (const hit_triangle_block *block = grid->triangles + cells.begin, *end = grid->triangles + cells.end;
         block < end; block++) {
        unsigned lanes = is_ray ? hit_cull_triangles(filter, block) : hit_cull_triangles_thickly(filter, block);
        if (!lanes) continue;
        if (!hit_visit_lanes(walker, lanes, block->tags, HIT_TAG_ID_MASK, visit)) return;
        hit_triangle_filter_limit(filter, walker->passage.length);
    }
}

// `is_ray` says that the probe has no size, and should be a constant.
HIT_INLINE void hit_walk_boxes(const hit_grid *grid, hit_probe *probe, bool is_ray, hit_visit *visit) {
    hit_walker walker;
    hit_walker_start(&walker, probe);
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        if (!hit_passage_through(grid, probe, is_ray, &walker.passage)) continue;
        hit_box_filter filter;
        hit_box_filter_start(&filter, &walker.passage.course, grid->corner, grid->box_step);
        hit_dda dda;
        for (hit_span cells = hit_dda_first(&dda, grid, &walker.passage, is_ray); cells.begin < cells.end;
             cells = hit_dda_next(&dda, grid, &walker.passage, is_ray))
            hit_test_boxes(&walker, grid, &filter, cells, visit);
    }
}

HIT_INLINE void hit_walk_triangles(const hit_grid *grid, hit_probe *probe, bool is_ray, hit_visit *visit) {
    hit_walker walker;
    hit_walker_start(&walker, probe);
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        if (!hit_passage_through(grid, probe, is_ray, &walker.passage)) continue;
        hit_triangle_filter filter;
        hit_triangle_filter_start(&filter, &walker.passage.course);
        hit_triangle_filter_limit(&filter, walker.passage.length);
        hit_dda dda;
        for (hit_span cells = hit_dda_first(&dda, grid, &walker.passage, is_ray); cells.begin < cells.end;
             cells = hit_dda_next(&dda, grid, &walker.passage, is_ray))
            hit_test_triangles(&walker, grid, &filter, cells, is_ray, visit);
    }
}
