// The order in which a probe meets a grid's cells: a 3D-DDA, for rays and for moving boxes.
#pragma once

#include "world/walk.h"

#define HIT_INLINE static inline __attribute__((always_inline))

// The part of a probe's way that lies in a grid's bounds.
typedef struct hit_passage {
    hit_vec3 inverse; // one over the direction, and finite
    hit_vec3 start;   // where it is at `enter`
    double enter, leave;
} hit_passage;

HIT_INLINE hit_vec3 hit_inverse_direction(hit_vec3 direction) {
    hit_vec3 inverse;
    for (int i = 0; i < 3; i++)
        inverse.axis[i] = 1 / copysign(hit_max(fabs(direction.axis[i]), 1e-18), direction.axis[i]);
    return inverse;
}

HIT_INLINE bool hit_passage_through(const hit_grid *grid, const hit_probe *probe, hit_passage *passage) {
    double enter = 0, leave = probe->reach;
    for (int i = 0; i < 3; i++) {
        double from = probe->line.origin.axis[i], half = probe->half.axis[i];
        double to_low = (grid->bounds.low.axis[i] - half - from) * passage->inverse.axis[i];
        double to_high = (grid->bounds.high.axis[i] + half - from) * passage->inverse.axis[i];
        enter = hit_max(enter, hit_min(to_low, to_high));
        leave = hit_min(leave, hit_max(to_low, to_high));
    }
    passage->enter = enter;
    passage->leave = leave;
    passage->start = hit_along(probe->line.origin, probe->line.direction, enter);
    return enter <= leave;
}

// The cell of the probe's leading corner, and when that corner comes to the next on each axis.
typedef struct hit_dda {
    int cell[3], step[3];
    double next[3], pace[3];
} hit_dda;

HIT_INLINE hit_dda hit_dda_start(const hit_grid *grid, const hit_passage *passage, hit_vec3 half) {
    hit_dda dda;
    for (int i = 0; i < 3; i++) {
        double inverse = passage->inverse.axis[i], lead = passage->start.axis[i] + copysign(half.axis[i], inverse);
        int forwards = inverse > 0;
        dda.cell[i] = hit_grid_locate(grid, i, lead);
        dda.step[i] = 2 * forwards - 1;
        double border = grid->corner.axis[i] + (dda.cell[i] + forwards) * grid->cell_size.axis[i];
        dda.next[i] = passage->enter + (border - lead) * inverse;
        dda.pace[i] = grid->cell_size.axis[i] * fabs(inverse);
    }
    return dda;
}

// Without branches, since which axis comes next cannot be foreseen.
HIT_INLINE int hit_dda_axis(const hit_dda *dda) {
    int axis = dda->next[1] < dda->next[0];
    int last = dda->next[2] < hit_min(dda->next[0], dda->next[1]);
    return (axis & ~last) | last << 1;
}

// Tests the cells from `first` to `last`, which are neighbours along X.
typedef void hit_cell_test(void *walker, int first, int last);

HIT_INLINE void hit_walk_ray(const hit_grid *grid, const hit_probe *probe, const hit_passage *passage,
                             hit_cell_test *test, void *walker) {
    hit_dda dda = hit_dda_start(grid, passage, hit_splat(0));
    int cell = hit_grid_cell(grid, dda.cell[0], dda.cell[1], dda.cell[2]);
    int stride[3] = {dda.step[0], dda.step[1] * grid->cells[0], dda.step[2] * grid->cells[0] * grid->cells[1]};
    for (;;) {
        test(walker, cell, cell);
        int axis = hit_dda_axis(&dda);
        if (dda.next[axis] >= hit_min(probe->reach, passage->leave) || probe->reach < 0) return;
        cell += stride[axis];
        dda.next[axis] += dda.pace[axis];
    }
}

// Tests the cells that the box starts in, and then each slab of cells that a leading face comes to.
HIT_INLINE void hit_walk_box(const hit_grid *grid, const hit_probe *probe, const hit_passage *passage,
                             hit_cell_test *test, void *walker) {
    hit_dda dda = hit_dda_start(grid, passage, probe->half);
    double now = passage->enter;
    for (int axis = -1;;) {
        hit_cell_range cells;
        for (int i = 0; i < 3; i++) {
            double tail =
                probe->line.origin.axis[i] + now * probe->line.direction.axis[i] - dda.step[i] * probe->half.axis[i];
            int trailing = i == axis ? dda.cell[i] : hit_grid_locate(grid, i, tail);
            cells.first[i] = trailing < dda.cell[i] ? trailing : dda.cell[i];
            cells.last[i] = trailing < dda.cell[i] ? dda.cell[i] : trailing;
        }
        for (int z = cells.first[2]; z <= cells.last[2]; z++)
            for (int y = cells.first[1]; y <= cells.last[1] && probe->reach >= 0; y++)
                test(walker, hit_grid_cell(grid, cells.first[0], y, z), hit_grid_cell(grid, cells.last[0], y, z));

        for (;;) {
            axis = hit_dda_axis(&dda);
            if (dda.next[axis] >= hit_min(probe->reach, passage->leave) || probe->reach < 0) return;
            int ahead = dda.cell[axis] + dda.step[axis];
            if (ahead >= 0 && ahead < grid->cells[axis]) break;
            dda.next[axis] = INFINITY; // That face has left the grid.
        }
        now = hit_max(now, dda.next[axis]);
        dda.cell[axis] += dda.step[axis];
        dda.next[axis] += dda.pace[axis];
    }
}
