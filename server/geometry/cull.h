// Filters that rule out most of a block at once, in float32. Each allows for its own rounding, so none rules out
// a hit. Bit i of a result says that lane i may be hit.
#pragma once

#include "geometry/block.h"
#include "geometry/tolerance.h"
#include "geometry/vector.h"
#include "geometry/wide.h"

// The most that a filter's arithmetic moves a point, where no coordinate is larger than `magnitude`.
static inline double hit_cull_error(double magnitude) { return 1e-6 * magnitude + 4 * HIT_SKIN; }

// A moving box as the box filter sees it: on each axis, when it enters and leaves a slab is linear in the slab's face.
typedef struct hit_box_filter {
    wfloat per_step[3], enter[3], leave[3];
    int near_face[3];
} hit_box_filter;

// `origin` is from the corner at which steps start; `inverse` is one over the direction.
static inline hit_box_filter hit_box_filter_make(hit_vec3 origin, hit_vec3 inverse, hit_vec3 half, hit_vec3 step) {
    hit_box_filter filter;
    double error = hit_cull_error(hit_largest(step) * HIT_BOX_STEPS + hit_largest(half));
    for (int i = 0; i < 3; i++) {
        double lead = (half.axis[i] + error) * fabs(inverse.axis[i]), offset = -origin.axis[i] * inverse.axis[i];
        filter.per_step[i] = w_of(step.axis[i] * inverse.axis[i]);
        filter.enter[i] = w_of(offset - lead);
        filter.leave[i] = w_of(offset + lead);
        filter.near_face[i] = inverse.axis[i] < 0;
    }
    return filter;
}

static inline unsigned hit_cull_boxes(const hit_box_filter *filter, const hit_box_block *block, wfloat reach) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        wfloat enter = w_splat(0), leave = reach;
        for (int i = 0; i < 3; i++) {
            wfloat near = w_widen(block->faces[filter->near_face[i]][i] + lane);
            wfloat far = w_widen(block->faces[!filter->near_face[i]][i] + lane);
            enter = w_max(enter, w_mul_add(near, filter->per_step[i], filter->enter[i]));
            leave = w_min(leave, w_mul_add(far, filter->per_step[i], filter->leave[i]));
        }
        bits |= w_bits(w_le(enter, leave)) << lane;
    }
    return bits;
}

// A moving box as the triangle filters see it. Space is sheared so that it runs straight along its main axis, `w`,
// and then a triangle is in its way if it covers the point (0, 0) of the other two, `u` and `v`.
typedef struct hit_triangle_filter {
    int u, v, w;
    wfloat shear_u, shear_v, center_u, center_v;
    wfloat half_u, half_v;
    wfloat slack;         // times a triangle's size, the most by which an edge function is off
    wfloat low_w, high_w; // what it covers of the main axis
    double start_w, speed_w, half_w;
} hit_triangle_filter;

static inline void hit_triangle_filter_limit(hit_triangle_filter *filter, double reach) {
    double end_w = filter->start_w + reach * filter->speed_w;
    filter->low_w = w_of(hit_min(filter->start_w, end_w) - filter->half_w);
    filter->high_w = w_of(hit_max(filter->start_w, end_w) + filter->half_w);
}

// `origin` is from the centre of a grid that reaches `extent` from it. Give it a limit before use.
static inline hit_triangle_filter hit_triangle_filter_make(hit_vec3 origin, hit_vec3 direction, hit_vec3 inverse,
                                                           hit_vec3 half, double extent) {
    hit_vec3 speed = hit_abs(direction);
    int w = (speed.y > speed.x) & (speed.y >= speed.z);
    w |= ((speed.z > speed.x) & (speed.z > speed.y)) << 1;
    int u = (w + 1) % 3, v = (w + 2) % 3;
    double shear_u = -direction.axis[u] * inverse.axis[w], shear_v = -direction.axis[v] * inverse.axis[w];
    double error = hit_cull_error(extent + hit_largest(half));
    return (hit_triangle_filter){
        .u = u,
        .v = v,
        .w = w,
        .shear_u = w_of(shear_u),
        .shear_v = w_of(shear_v),
        .center_u = w_of(origin.axis[u] + shear_u * origin.axis[w]),
        .center_v = w_of(origin.axis[v] + shear_v * origin.axis[w]),
        .half_u = w_of(half.axis[u] + fabs(shear_u) * half.axis[w] + error),
        .half_v = w_of(half.axis[v] + fabs(shear_v) * half.axis[w] + error),
        .slack = w_of(12 * error),
        .start_w = origin.axis[w],
        .speed_w = direction.axis[w],
        .half_w = half.axis[w] + error,
    };
}

typedef struct hit_sheared {
    wfloat u[3], v[3]; // by corner
    wfloat edge[3];    // twice the signed area between (0, 0) and the edge from each corner to the next
    wmask in_reach;
} hit_sheared;

static inline hit_sheared hit_shear(const hit_triangle_filter *filter, const hit_triangle_block *block, int lane) {
    hit_sheared s;
    wfloat w[3];
    for (int i = 0; i < 3; i++) {
        w[i] = w_load(block->corners[filter->w][i] + lane);
        s.u[i] = w_mul_add(w[i], filter->shear_u, w_load(block->corners[filter->u][i] + lane)) - filter->center_u;
        s.v[i] = w_mul_add(w[i], filter->shear_v, w_load(block->corners[filter->v][i] + lane)) - filter->center_v;
    }
    for (int i = 0; i < 3; i++) s.edge[i] = w_mul_add(s.u[i], s.v[(i + 1) % 3], -(s.v[i] * s.u[(i + 1) % 3]));
    s.in_reach = w_and(w_le(w_min3(w[0], w[1], w[2]), filter->high_w), w_le(filter->low_w, w_max3(w[0], w[1], w[2])));
    return s;
}

// For a ray: the three edge functions have one sign.
static inline unsigned hit_cull_triangles(const hit_triangle_filter *filter, const hit_triangle_block *block) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        hit_sheared s = hit_shear(filter, block, lane);
        wfloat outside = w_min(-w_min3(s.edge[0], s.edge[1], s.edge[2]), w_max3(s.edge[0], s.edge[1], s.edge[2]));
        bits |= w_bits(w_and(s.in_reach, w_le(outside, filter->slack * w_load(block->tags + lane)))) << lane;
    }
    return bits;
}

// For a box: neither its own sides nor a triangle's edges part the two.
static inline unsigned hit_cull_triangles_thickly(const hit_triangle_filter *filter, const hit_triangle_block *block) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        hit_sheared s = hit_shear(filter, block, lane);
        wfloat slack = filter->slack * (w_load(block->tags + lane) + filter->half_u + filter->half_v);
        wfloat below[3], above[3];
        for (int i = 0; i < 3; i++) {
            wfloat width = w_mul_add(filter->half_u, w_abs(s.v[(i + 1) % 3] - s.v[i]),
                                     filter->half_v * w_abs(s.u[(i + 1) % 3] - s.u[i]));
            below[i] = -s.edge[i] - width;
            above[i] = s.edge[i] - width;
        }
        wfloat outside = w_min(w_max3(below[0], below[1], below[2]), w_max3(above[0], above[1], above[2]));
        wfloat off_u = w_max(w_min3(s.u[0], s.u[1], s.u[2]), -w_max3(s.u[0], s.u[1], s.u[2]));
        wfloat off_v = w_max(w_min3(s.v[0], s.v[1], s.v[2]), -w_max3(s.v[0], s.v[1], s.v[2]));
        wmask beside = w_and(w_le(off_u, filter->half_u), w_le(off_v, filter->half_v));
        bits |= w_bits(w_and(w_and(s.in_reach, beside), w_le(outside, slack))) << lane;
    }
    return bits;
}
