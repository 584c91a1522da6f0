#include "world/grid/ray_cells.h"

#include "world/grid/dda.h"
#include "world/level/level_parts.h"

// The steps are those of hit_ray_next, which does not stop at empty cells.
static size_t walk(const hit_grid *grid, const hit_probe *probe, hit_ray_cell *cells, size_t room) {
    hit_passage passage;
    if (!hit_passage_through(grid, probe, true, &passage)) return 0;
    hit_int_quad cell = hit_grid_locate(grid, passage.course.from);
    hit_dda dda;
    hit_dda_aim(&dda, grid, &passage.course, passage.course.from, cell);
    size_t count = 0;
    while (count < room) {
        int index = q_sum(cell * grid->strides);
        hit_cell_range span = hit_cell_range_of(grid, index, index);
        hit_vec3 center = q_vec(grid->corner + (q_from_ints(cell) + 0.5F) * grid->cell_size);
        cells[count++] =
            (hit_ray_cell){hit_add(grid->origin, center), q_vec(grid->cell_size), .occupied = span.begin < span.end};
        hit_quad soonest = q_least(dda.next);
        if (soonest[0] >= passage.length) break;
        hit_int_quad axes = dda.next == soonest;
        cell += q_truncate(dda.step) & axes;
        hit_dda_cross(&dda, axes);
    }
    return count;
}

static size_t walk_index(const hit_grid *grid, const hit_probe *probe, hit_ray_cell *cells, size_t count) {
    for (; grid && grid->item_count > 0; grid = grid->outliers)
        count += walk(grid, probe, cells + count, HIT_MAX_RAY_CELLS - count);
    return count;
}

size_t hit_ray_cells(const hit_level *level, const hit_ray *ray, hit_ray_cell *cells) {
    hit_probe probe = {{ray->origin, ray->direction}, .reach = ray->max_distance};
    size_t solids = walk_index(&level->solid_grid, &probe, cells, 0);
    size_t count = walk_index(&level->triangle_grid, &probe, cells, solids);
    for (size_t i = solids; i < count; i++) cells[i].of_triangles = true;
    return count;
}
