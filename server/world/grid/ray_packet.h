// The walks of many rays through a grid of triangles, taken together.
//
// A lone walk spends its time on branches that cannot be foreseen, and on waiting for memory that it could not ask for
// sooner. Here each stage is a loop over tasks that do not depend on each other, and lists the next stage's tasks
// without a branch. A ray takes the boxes of a cell in no order, so it tests a little more than it would alone.
#pragma once

#include "base/prefetch.h"
#include "world/grid/walker.h"

typedef struct hit_packet_ray {
    hit_passage passage;
    hit_dda dda;
    hit_probe *probe;
} hit_packet_ray;

typedef struct hit_ray_packet {
    const hit_grid *grid;
    size_t count;
    hit_packet_ray rays[HIT_RAY_PACKET];
} hit_ray_packet;

// Each is a ray and a branch, leaf or triangle to test it against. There is room for all that a ray packet's worth
// finds.
typedef struct hit_tasks {
    uint32_t things[HIT_RAY_PACKET * HIT_BLOCK];
    uint8_t rays[HIT_RAY_PACKET * HIT_BLOCK];
} hit_tasks;

// Returns how many tasks there are now.
HIT_INLINE size_t hit_tasks_add(hit_tasks *tasks, size_t count, uint8_t ray, const uint32_t things[HIT_BLOCK],
                                unsigned lanes) {
    memset(tasks->rays + count, ray, HIT_BLOCK);
    return count + w_pick(tasks->things + count, things, lanes);
}

// Where a ray packet's worth of tasks ends.
HIT_INLINE size_t hit_tasks_end(size_t first, size_t count) {
    return count - first < HIT_RAY_PACKET ? count : first + HIT_RAY_PACKET;
}

HIT_INLINE void hit_ray_packet_test_leaves(hit_ray_packet *packet, const hit_tasks *leaves, size_t first, size_t end,
                                           hit_triangle_visit *visit) {
    const hit_grid *grid = packet->grid;
    for (size_t n = first; n < end; n++)
        hit_prefetch(&grid->triangles[leaves->things[n] & ~HIT_LEAF], sizeof(hit_triangle_block));
    hit_tasks triangles;
    size_t count = 0;
    for (size_t n = first; n < end; n++) {
        const hit_passage *passage = &packet->rays[leaves->rays[n]].passage;
        hit_wide_course course = hit_widen(&passage->course);
        uint32_t leaf = leaves->things[n] & ~HIT_LEAF, places[HIT_BLOCK];
        for (uint32_t lane = 0; lane < HIT_BLOCK; lane++) places[lane] = leaf * HIT_BLOCK + lane;
        unsigned lanes = hit_cull_triangles(&course, &grid->triangles[leaf], grid->error, passage->length);
        count = hit_tasks_add(&triangles, count, leaves->rays[n], places, lanes);
    }
    for (size_t n = 0; n < count; n++) {
        hit_packet_ray *ray = &packet->rays[triangles.rays[n]];
        visit(ray->probe, grid, triangles.things[n]);
        hit_passage_shorten(&ray->passage, ray->probe);
    }
}

// Tests the leaves of some branches, and lists the branches below them. Returns how many those are.
HIT_INLINE size_t hit_ray_packet_descend(hit_ray_packet *packet, const hit_tasks *branches, size_t first, size_t end,
                                         hit_tasks *below, hit_triangle_visit *visit) {
    const hit_grid *grid = packet->grid;
    for (size_t n = first; n < end; n++) hit_prefetch(&grid->branches[branches->things[n]], sizeof(hit_branch));
    hit_tasks leaves;
    size_t leaf_count = 0, below_count = 0;
    for (size_t n = first; n < end; n++) {
        uint8_t ray = branches->rays[n];
        const hit_passage *passage = &packet->rays[ray].passage;
        hit_wide_course course = hit_widen(&passage->course);
        const hit_branch *branch = &grid->branches[branches->things[n]];
        unsigned lanes = hit_cull_branch(&course, branch, passage->length), is_leaf = hit_leaf_lanes(branch);
        leaf_count = hit_tasks_add(&leaves, leaf_count, ray, branch->children, lanes & is_leaf);
        below_count = hit_tasks_add(below, below_count, ray, branch->children, lanes & ~is_leaf);
    }
    for (size_t n = 0; n < leaf_count; n += HIT_RAY_PACKET)
        hit_ray_packet_test_leaves(packet, &leaves, n, hit_tasks_end(n, leaf_count), visit);
    return below_count;
}

HIT_INLINE void hit_packet_ray_test_alone(hit_packet_ray *ray, const hit_grid *grid, uint32_t branch,
                                          hit_triangle_visit *visit) {
    hit_walker walker;
    hit_walker_start(&walker, ray->probe);
    walker.passage = ray->passage;
    hit_tree_filter filter = hit_tree_filter_for(&walker.passage);
    hit_test_tree(&walker, grid, &filter, branch, true, visit);
    ray->passage.length = walker.passage.length;
}

// Below two levels each ray goes alone, nearest box first, lest it test all that a crowded cell has in its way.
HIT_INLINE void hit_ray_packet_test_trees(hit_ray_packet *packet, const hit_tasks *roots, size_t root_count,
                                          hit_triangle_visit *visit) {
    hit_tasks forks, deeper;
    size_t fork_count = hit_ray_packet_descend(packet, roots, 0, root_count, &forks, visit);
    for (size_t first = 0; first < fork_count; first += HIT_RAY_PACKET) {
        size_t count = hit_ray_packet_descend(packet, &forks, first, hit_tasks_end(first, fork_count), &deeper, visit);
        for (size_t n = 0; n < count; n++)
            hit_packet_ray_test_alone(&packet->rays[deeper.rays[n]], packet->grid, deeper.things[n], visit);
    }
}

// In each round every ray that has not ended tests the cell that it is in, and steps to the next.
HIT_INLINE void hit_ray_packet_cross(hit_ray_packet *packet, hit_triangle_visit *visit) {
    const hit_grid *grid = packet->grid;
    uint8_t running[HIT_RAY_PACKET];
    size_t count = 0;
    for (size_t n = 0; n < packet->count; n++) {
        hit_packet_ray *ray = &packet->rays[n];
        if (!hit_passage_through(grid, ray->probe, true, &ray->passage)) continue;
        hit_ray_start(&ray->dda, grid, &ray->passage.course);
        running[count++] = (uint8_t)n;
    }
    while (count > 0) {
        hit_tasks roots;
        size_t root_count = 0, kept = 0;
        for (size_t n = 0; n < count; n++) {
            int cell = packet->rays[running[n]].dda.cell;
            hit_cell_range root = hit_cell_range_of(grid, cell, cell);
            roots.things[root_count] = root.begin;
            roots.rays[root_count] = running[n];
            root_count += root.end - root.begin;
        }
        hit_ray_packet_test_trees(packet, &roots, root_count, visit);
        for (size_t n = 0; n < count; n++) {
            hit_packet_ray *ray = &packet->rays[running[n]];
            running[kept] = running[n];
            kept += hit_ray_step(&ray->dda, ray->passage.length);
        }
        count = kept;
    }
}

// Set `count` and each ray's probe, which must be a ray.
HIT_INLINE void hit_walk_packet(const hit_grid *grid, hit_ray_packet *packet, hit_triangle_visit *visit) {
    for (; grid && grid->item_count > 0; grid = grid->outliers) {
        packet->grid = grid;
        hit_ray_packet_cross(packet, visit);
    }
}
