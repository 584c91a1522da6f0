// A walk through a grid: the DDA picks cells, the filters pick lanes, and a visit judges what is left.
// It is all inline, so that a caller with a fixed visit gets one piece of code.
#pragma once

#include "world/grid/cell_tree.h"
#include "world/grid/dda.h"
#include "world/grid/triangle_grid.h"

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

// Whether a thing is worth a visit: the walk goes on, and has not met it lately.
HIT_INLINE bool hit_walker_meets(hit_walker *walker, uint32_t id) {
    if (walker->probe->reach < 0 || walker->recent[id % HIT_RECENT_IDS] == id) return false;
    walker->recent[id % HIT_RECENT_IDS] = id;
    return true;
}

// Takes note of what visits have done to the probe. False once the walk is over.
HIT_INLINE bool hit_walker_goes_on(hit_walker *walker) {
    hit_passage_shorten(&walker->passage, walker->probe);
    return walker->probe->reach >= 0;
}

HIT_INLINE void hit_test_boxes(hit_walker *walker, const hit_grid *grid, const hit_box_filter *filter,
                               hit_cell_range cells, hit_visit *visit) {
    unsigned ours = ~0U << cells.begin % HIT_BLOCK;
    for (uint32_t lane = cells.begin - cells.begin % HIT_BLOCK; lane < cells.end; lane += HIT_BLOCK, ours = ~0U) {
        const hit_box_block *block = &grid->boxes[lane / HIT_BLOCK];
        unsigned lanes = hit_cull_boxes(filter, block, w_splat(walker->passage.length)) & ours;
        if (!lanes) continue;
        if (cells.end - lane < HIT_BLOCK) lanes &= (1U << (cells.end - lane)) - 1;
        for (; lanes; lanes &= lanes - 1) {
            uint32_t id = block->ids[__builtin_ctz(lanes)];
            if (hit_walker_meets(walker, id)) visit(walker->probe, id);
        }
        if (!hit_walker_goes_on(walker)) return;
    }
}

typedef struct hit_tree_filter {
    hit_wide_course course;
    hit_triangle_filter triangles;
} hit_tree_filter;

HIT_INLINE hit_tree_filter hit_tree_filter_for(const hit_passage *passage) {
    hit_tree_filter filter = {hit_widen(&passage->course)};
    hit_triangle_filter_start(&filter.triangles, &passage->course);
    hit_triangle_filter_limit(&filter.triangles, passage->length);
    return filter;
}

// Goes down a cell's tree, nearest box first.
HIT_INLINE void hit_test_tree(hit_walker *walker, const hit_grid *grid, hit_tree_filter *filter, uint32_t root,
                              bool is_ray, hit_triangle_visit *visit) {
    struct fork {
        hit_arrivals untried;
        const hit_branch *branch;
    } above[HIT_TREE_DEPTH],
        here = {hit_arrivals_at(&filter->course, &grid->branches[root], is_ray), &grid->branches[root]};
    for (struct fork *top = above;;) {
        int lane = hit_arrivals_take(&here.untried, walker->passage.length);
        if (lane < 0) {
            if (top == above) return;
            here = *--top;
            continue;
        }
        uint32_t child = here.branch->children[lane];
        if (!(child & HIT_LEAF)) {
            *top++ = here;
            here =
                (struct fork){hit_arrivals_at(&filter->course, &grid->branches[child], is_ray), &grid->branches[child]};
            continue;
        }
        uint32_t leaf = child & ~HIT_LEAF;
        const hit_triangle_block *block = &grid->triangles[leaf];
        unsigned lanes = is_ray ? hit_cull_triangles(&filter->course, block, grid->error, walker->passage.length)
                                : hit_cull_triangles_swept(&filter->triangles, block);
        if (!lanes) continue;
        for (; lanes; lanes &= lanes - 1) {
            uint32_t place = leaf * HIT_BLOCK + (uint32_t)__builtin_ctz(lanes);
            if (hit_walker_meets(walker, hit_listed_face(grid, place))) visit(walker->probe, grid, place);
        }
        if (!hit_walker_goes_on(walker)) return;
        hit_triangle_filter_limit(&filter->triangles, walker->passage.length);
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
        for (hit_cell_range cells = hit_dda_first(&dda, grid, &walker.passage, is_ray); cells.begin < cells.end;
             cells = hit_dda_next(&dda, grid, &walker.passage, is_ray))
            hit_test_boxes(&walker, grid, &filter, cells, visit);
    }
}

HIT_INLINE void hit_walk_triangles(const hit_grid *grid, hit_probe *probe, bool is_ray, hit_triangle_visit *visit) {
    hit_walker walker;
    hit_walker_start(&walker, probe);
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        if (!hit_passage_through(grid, probe, is_ray, &walker.passage)) continue;
        hit_tree_filter filter = hit_tree_filter_for(&walker.passage);
        hit_dda dda;
        for (hit_cell_range cells = hit_dda_first(&dda, grid, &walker.passage, is_ray); cells.begin < cells.end;
             cells = hit_dda_next(&dda, grid, &walker.passage, is_ray))
            for (uint32_t root = cells.begin; root < (is_ray ? cells.begin + 1 : cells.end); root++)
                hit_test_tree(&walker, grid, &filter, root, is_ray, visit);
    }
}

// The same, with a call for each visit.
void HIT_WIDE(hit_walk_box_grid)(const hit_grid *grid, hit_probe *probe, hit_visit *visit);
void HIT_WIDE(hit_walk_triangle_grid)(const hit_grid *grid, hit_probe *probe, hit_triangle_visit *visit);
