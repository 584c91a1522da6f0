// The order in which a probe meets a grid's cells: a 3D-DDA, for rays and for moving boxes.
#pragma once

#include "geometry/cull.h"
#include "geometry/inlining.h"
#include "world/grid/walk.h"

// A direction's part along an axis is taken to be this much at least, which keeps its inverse finite.
#define HIT_LEAST_SPEED 1e-18

// The part of a probe's way that lies among a grid's things.
typedef struct hit_passage {
    hit_course course;
    double enter; // how far the probe has gone where the course starts
    float length; // how far it goes from there; negative once the walk is over
} hit_passage;

// In doubles, since a probe may start far away. Infinity if it never gets there.
HIT_SELDOM static double hit_distance_to_grid(const hit_grid *grid, const hit_probe *probe) {
    double enter = 0, leave = probe->reach;
    for (int i = 0; i < 3; i++) {
        double speed = hit_axis(probe->line.direction, i), inverse = 1 / hit_max(fabs(speed), HIT_LEAST_SPEED);
        double center = hit_axis(grid->origin, i) + grid->center[i];
        double ahead = copysign(1, speed) * (center - hit_axis(probe->line.origin, i));
        double half = grid->half[i] + hit_axis(probe->half, i);
        enter = hit_max(enter, (ahead - half) * inverse);
        leave = hit_min(leave, (ahead + half) * inverse);
    }
    return enter <= leave ? enter : INFINITY;
}

HIT_INLINE void hit_passage_shorten(hit_passage *passage, const hit_probe *probe) {
    float left = (float)(probe->reach - passage->enter);
    passage->length = left < passage->length ? left : passage->length;
}

HIT_INLINE bool hit_passage_through(const hit_grid *grid, const hit_probe *probe, bool is_ray, hit_passage *passage) {
    hit_course *course = &passage->course;
    hit_vec3 from = hit_sub(probe->line.origin, grid->origin);
    hit_quad half = q_of(probe->half), extent = is_ray ? grid->half : grid->half + half;
    course->from = q_of(from);
    passage->enter = 0;
    hit_quad off_center = q_abs(course->from - grid->center);
    if (q_bits(off_center <= extent) != Q_ALL) {
        if (q_bits(off_center > 2 * (extent + (float)probe->reach))) return false;
        passage->enter = hit_distance_to_grid(grid, probe);
        if (passage->enter == INFINITY) return false;
        course->from = q_of(hit_along(from, probe->line.direction, passage->enter));
    }
    float own_error = HIT_WALK_ERROR * q_greatest(half)[0];
    course->half = is_ray ? q_splat(0) : half + own_error;
    course->error = is_ray ? grid->error : grid->error + own_error;
    course->is_ball = !is_ray && probe->is_ball;
    course->direction = q_of(probe->line.direction);
    course->inverse = 1 / q_signed(q_max(q_abs(course->direction), q_splat((float)HIT_LEAST_SPEED)), course->direction);
    hit_quad exit = grid->center + q_signed(extent + course->error, course->inverse);
    passage->length = q_least((exit - course->from) * course->inverse)[0];
    hit_passage_shorten(passage, probe);
    return passage->length >= 0;
}

// What some cells hold: lanes of boxes, or blocks of triangles.
typedef struct hit_cell_range {
    uint32_t begin, end;
} hit_cell_range;

typedef struct hit_dda {
    // When the probe's leading corner comes to each axis's next border. The times are worked out from the borders'
    // numbers, since sums of floats would drift.
    hit_quad next, border, step;
    hit_quad per_border, offset;
    // A ray is in one cell.
    int cell;
    hit_int_quad strides;
    // A box is in a block of cells at first, and then in each slab that a leading face comes to. It goes by rows.
    hit_int_quad leading, first, last;
    int y, z;
} hit_dda;

HIT_INLINE void hit_dda_aim(hit_dda *dda, const hit_grid *grid, const hit_course *course, hit_quad lead,
                            hit_int_quad cell) {
    dda->border = q_from_ints(cell - (course->inverse > 0));
    dda->step = q_signed(q_splat(1), course->inverse);
    dda->per_border = grid->cell_size * course->inverse;
    dda->offset = (grid->corner - lead) * course->inverse;
    dda->next = dda->border * dda->per_border + dda->offset;
}

// Crosses the borders of those axes, without a branch: which comes next cannot be foreseen.
HIT_INLINE void hit_dda_cross(hit_dda *dda, hit_int_quad axes) {
    hit_quad beyond = dda->border + dda->step;
    dda->next = q_select(axes, beyond * dda->per_border + dda->offset, dda->next);
    dda->border = q_select(axes, beyond, dda->border);
}

HIT_INLINE hit_cell_range hit_cell_range_of(const hit_grid *grid, int first, int last) {
    return (hit_cell_range){grid->starts[first], grid->starts[last + 1]};
}

HIT_INLINE void hit_ray_start(hit_dda *dda, const hit_grid *grid, const hit_course *course) {
    hit_int_quad start = q_truncate((course->from - grid->corner) * grid->cells_per_metre),
                 backwards = course->inverse < 0;
    hit_dda_aim(dda, grid, course, course->from, start);
    dda->strides = (grid->strides ^ backwards) - backwards;
    dda->cell = q_sum(start * grid->strides);
}

// Goes on to the next cell. False if the ray ends first, and then that cell may lie outside the grid.
HIT_INLINE bool hit_ray_step(hit_dda *dda, float length) {
    hit_quad soonest = q_least(dda->next);
    hit_int_quad axes = dda->next == soonest;
    dda->cell += q_sum(dda->strides & axes);
    hit_dda_cross(dda, axes);
    return (soonest[0] < length) & (length >= 0);
}

HIT_INLINE hit_cell_range hit_ray_next(hit_dda *dda, const hit_grid *grid, float length) {
    while (hit_ray_step(dda, length)) {
        hit_cell_range span = hit_cell_range_of(grid, dda->cell, dda->cell);
        if (span.begin < span.end) return span;
    }
    return (hit_cell_range){0};
}

HIT_INLINE hit_cell_range hit_ray_first(hit_dda *dda, const hit_grid *grid, const hit_passage *passage) {
    hit_ray_start(dda, grid, &passage->course);
    hit_cell_range span = hit_cell_range_of(grid, dda->cell, dda->cell);
    return span.begin < span.end ? span : hit_ray_next(dda, grid, passage->length);
}

// The cells that the box is in at `time`, or only the leading slab of those on the axis just `crossed`.
HIT_INLINE void hit_box_cover(hit_dda *dda, const hit_grid *grid, const hit_course *course, float time,
                              hit_int_quad crossed) {
    hit_quad tail = course->from + time * course->direction - q_signed(course->half, course->inverse);
    hit_quad to = q_from_ints(dda->leading), from = q_select(crossed, to, q_from_ints(hit_grid_locate(grid, tail)));
    dda->first = q_truncate(q_min(from, to));
    dda->last = q_truncate(q_max(from, to));
    dda->y = dda->first[1];
    dda->z = dda->first[2];
}

HIT_INLINE bool hit_box_advance(hit_dda *dda, const hit_grid *grid, const hit_passage *passage) {
    // A face that has left the grid comes to no more cells.
    hit_int_quad ahead = dda->leading + q_truncate(dda->step);
    hit_quad next = q_select((ahead >= 0) & (ahead < grid->cells), dda->next, q_splat(INFINITY)),
             soonest = q_least(next);
    if (soonest[0] >= passage->length) return false;
    unsigned axes = q_bits(next == soonest);
    hit_int_quad crossed = (hit_int_quad){1, 2, 4, 8} == (int32_t)(axes & -axes);
    dda->leading += (ahead - dda->leading) & crossed;
    hit_dda_cross(dda, crossed);
    hit_box_cover(dda, grid, &passage->course, q_max(soonest, q_splat(0))[0], crossed);
    return true;
}

HIT_INLINE hit_cell_range hit_box_next(hit_dda *dda, const hit_grid *grid, const hit_passage *passage) {
    while (passage->length >= 0 && (dda->z <= dda->last[2] || hit_box_advance(dda, grid, passage))) {
        int row = hit_grid_cell(grid, 0, dda->y, dda->z);
        bool last_row = dda->y == dda->last[1];
        dda->y = last_row ? dda->first[1] : dda->y + 1;
        dda->z += last_row;
        hit_cell_range span = hit_cell_range_of(grid, row + dda->first[0], row + dda->last[0]);
        if (span.begin < span.end) return span;
    }
    return (hit_cell_range){0};
}

HIT_INLINE hit_cell_range hit_box_first(hit_dda *dda, const hit_grid *grid, const hit_passage *passage) {
    const hit_course *course = &passage->course;
    hit_quad lead = course->from + q_signed(course->half, course->inverse);
    dda->leading = hit_grid_locate(grid, lead);
    hit_dda_aim(dda, grid, course, lead, dda->leading);
    hit_box_cover(dda, grid, course, 0, (hit_int_quad){0});
    return hit_box_next(dda, grid, passage);
}

// These give the cells on the passage that hold something, nearest first, and then an empty span.
HIT_INLINE hit_cell_range hit_dda_first(hit_dda *dda, const hit_grid *grid, const hit_passage *passage, bool is_ray) {
    return is_ray ? hit_ray_first(dda, grid, passage) : hit_box_first(dda, grid, passage);
}

HIT_INLINE hit_cell_range hit_dda_next(hit_dda *dda, const hit_grid *grid, const hit_passage *passage, bool is_ray) {
    return is_ray ? hit_ray_next(dda, grid, passage->length) : hit_box_next(dda, grid, passage);
}
