// Filters that rule out most of a block at once, in float32. Each allows for its own rounding, so none rules out
// a hit. Bit i of a result says that lane i may be hit.
#pragma once

#include "geometry/block.h"
#include "geometry/quad.h"
#include "geometry/wide.h"

// A moving box from where it enters a grid, in that grid's space.
typedef struct hit_course {
    hit_quad from, direction;
    hit_quad inverse; // one over the direction, and finite
    hit_quad half;
    float error;  // the most that float32 moves a point of this grid, or of the box
    bool is_ball; // only the ball inside the box counts
} hit_course;

// A course as the box filter sees it: on each axis, when it enters and leaves a slab is linear in the slab's face.
typedef struct hit_box_filter {
    wfloat per_step[3], enter[3], leave[3];
    unsigned near_face[3];
} hit_box_filter;

// A block's faces are counted in `step`s from `corner`.
static inline void hit_box_filter_start(hit_box_filter *filter, const hit_course *course, hit_quad corner,
                                        hit_quad step) {
    hit_quad offset = (corner - course->from) * course->inverse;
    hit_quad lead = (course->half + course->error) * q_abs(course->inverse);
    hit_quad per_step = step * course->inverse, enter = offset - lead, leave = offset + lead;
    unsigned backwards = q_bits(course->inverse < 0);
    for (int i = 0; i < 3; i++) {
        filter->per_step[i] = w_splat(per_step[i]);
        filter->enter[i] = w_splat(enter[i]);
        filter->leave[i] = w_splat(leave[i]);
        filter->near_face[i] = backwards >> i & 1;
    }
}

static inline unsigned hit_cull_boxes(const hit_box_filter *filter, const hit_box_block *block, wfloat reach) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        wfloat enter = w_splat(0), leave = reach;
        for (int i = 0; i < 3; i++) {
            wfloat near = w_widen(block->faces[filter->near_face[i]][i] + lane);
            wfloat far = w_widen(block->faces[filter->near_face[i] ^ 1][i] + lane);
            enter = w_max(enter, w_mul_add(near, filter->per_step[i], filter->enter[i]));
            leave = w_min(leave, w_mul_add(far, filter->per_step[i], filter->leave[i]));
        }
        bits |= w_bits(w_le(enter, leave)) << lane;
    }
    return bits;
}

// A course with each of its numbers in every lane.
typedef struct hit_wide_course {
    wvec3 from, direction, inverse, slowness, half; // `slowness` is the inverse without its sign
} hit_wide_course;

static inline wvec3 w3_splat(hit_quad q) { return (wvec3){w_splat(q[0]), w_splat(q[1]), w_splat(q[2])}; }

static inline hit_wide_course hit_widen(const hit_course *course) {
    return (hit_wide_course){w3_splat(course->from), w3_splat(course->direction), w3_splat(course->inverse),
                             w3_splat(q_abs(course->inverse)), w3_splat(course->half)};
}

// When a course comes to each of a branch's boxes: a float's bits, but for the lowest, which hold the lane.
typedef struct hit_arrivals {
    wint times[HIT_BLOCK / W_LANES];
} hit_arrivals;

enum { HIT_NEVER = INT32_MAX, HIT_LANE_BITS = HIT_BLOCK - 1 };

// With no fused multiply-add, so that every instruction set takes the same boxes in the same order.
static inline hit_arrivals hit_arrivals_at(const hit_wide_course *course, const hit_branch *branch, bool is_ray) {
    static const int32_t lanes[HIT_BLOCK] = {0, 1, 2, 3, 4, 5, 6, 7};
    hit_arrivals arrivals;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        wvec3 half = w3_load(branch->half, lane);
        wvec3 middle = w3_mul(w3_sub(w3_load(branch->center, lane), course->from), course->inverse);
        wvec3 within = w3_mul(is_ray ? half : w3_add(half, course->half), course->slowness);
        wvec3 enter = w3_sub(middle, within), leave = w3_add(middle, within);
        wint in = wi_max(wi_max(w_as_int(enter.x), (wint){0}), wi_max(w_as_int(enter.y), w_as_int(enter.z)));
        wint missed = in > wi_min(w_as_int(leave.x), wi_min(w_as_int(leave.y), w_as_int(leave.z)));
        arrivals.times[lane / W_LANES] = (in & ~HIT_LANE_BITS) | w_as_int(w_load(lanes + lane)) | (missed & HIT_NEVER);
    }
    return arrivals;
}

// Takes out the soonest and gives its lane; or -1 if it is after `limit`.
static inline int hit_arrivals_take(hit_arrivals *arrivals, float limit) {
    wint soonest = arrivals->times[0];
    for (int i = 1; i < HIT_BLOCK / W_LANES; i++) soonest = wi_min(soonest, arrivals->times[i]);
    soonest = wi_least(soonest);
    for (int i = 0; i < HIT_BLOCK / W_LANES; i++) arrivals->times[i] |= (arrivals->times[i] == soonest) & HIT_NEVER;
    return soonest[0] <= (w_as_int(w_splat(limit))[0] | HIT_LANE_BITS) ? soonest[0] & HIT_LANE_BITS : -1;
}

// The boxes of a branch that a ray comes to within `reach`, in no order.
static inline unsigned hit_cull_branch(const hit_wide_course *course, const hit_branch *branch, float reach) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        wvec3 middle = w3_mul(w3_sub(w3_load(branch->center, lane), course->from), course->inverse);
        wvec3 within = w3_mul(w3_load(branch->half, lane), course->slowness);
        wvec3 enter = w3_sub(middle, within), leave = w3_add(middle, within);
        bits |= w_bits(w_le(w_max(w_max3(enter.x, enter.y, enter.z), w_splat(0)),
                            w_min(w_min3(leave.x, leave.y, leave.z), w_splat(reach))))
                << lane;
    }
    return bits;
}

static inline unsigned hit_leaf_lanes(const hit_branch *branch) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) bits |= w_signs(w_load(branch->children + lane)) << lane;
    return bits;
}

// A course as the triangle filters see it. Space is sheared so that it runs straight along its main axis, `w`, and
// then a triangle is in its way if it covers the point (0, 0) of the other two, `u` and `v`.
typedef struct hit_triangle_filter {
    size_t u, v, w;
    wfloat shear_u, shear_v, center_u, center_v;
    wfloat half_u, half_v;
    wfloat slack;         // times a triangle's size, the most by which an edge function is off
    wfloat low_w, high_w; // what it covers of the main axis
    float from_w, speed_w, half_w;
} hit_triangle_filter;

static inline void hit_triangle_filter_limit(hit_triangle_filter *filter, float reach) {
    wfloat from = w_splat(filter->from_w), to = w_splat(filter->from_w + reach * filter->speed_w);
    filter->low_w = w_min(from, to) - w_splat(filter->half_w);
    filter->high_w = w_max(from, to) + w_splat(filter->half_w);
}

// Give it a limit before use.
static inline void hit_triangle_filter_start(hit_triangle_filter *filter, const hit_course *course) {
    hit_quad speed = q_abs(course->direction);
    size_t w = (size_t)__builtin_ctz(q_bits(speed == q_greatest(speed))), u = w == 0, v = 2 - (w == 2);
    hit_quad shear = -course->direction * course->inverse[w];
    hit_quad center = course->from + shear * course->from[w];
    // Shearing widens a ball less than its box.
    hit_quad added = q_abs(shear) * course->half[w], squares = course->half * course->half + added * added;
    hit_quad ball = {sqrtf(squares[0]), sqrtf(squares[1]), sqrtf(squares[2])};
    hit_quad half = (course->is_ball ? ball : course->half + added) + course->error;
    filter->u = u;
    filter->v = v;
    filter->w = w;
    filter->shear_u = w_splat(shear[u]);
    filter->shear_v = w_splat(shear[v]);
    filter->center_u = w_splat(center[u]);
    filter->center_v = w_splat(center[v]);
    filter->half_u = w_splat(half[u]);
    filter->half_v = w_splat(half[v]);
    filter->slack = w_splat(12 * course->error);
    filter->from_w = course->from[w];
    filter->speed_w = course->direction[w];
    filter->half_w = course->half[w] + course->error;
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
        w[i] = w_load(block->corners[i][filter->w] + lane);
        s.u[i] = w_mul_add(w[i], filter->shear_u, w_load(block->corners[i][filter->u] + lane)) - filter->center_u;
        s.v[i] = w_mul_add(w[i], filter->shear_v, w_load(block->corners[i][filter->v] + lane)) - filter->center_v;
    }
    for (int i = 0; i < 3; i++) s.edge[i] = w_mul_add(s.u[i], s.v[(i + 1) % 3], -(s.v[i] * s.u[(i + 1) % 3]));
    s.in_reach = w_and(w_le(w_min3(w[0], w[1], w[2]), filter->high_w), w_le(filter->low_w, w_max3(w[0], w[1], w[2])));
    return s;
}

// For a ray: it passes on one side of all three edges, and meets the plane within `reach`. The allowance is `error`
// in metres for each of a triangle's sizes in a product.
static inline unsigned hit_cull_triangles(const hit_wide_course *course, const hit_triangle_block *block, float error,
                                          float reach) {
    unsigned bits = 0;
    for (int lane = 0; lane < HIT_BLOCK; lane += W_LANES) {
        wvec3 a = w3_load(block->corners[0], lane), from = w3_sub(course->from, a);
        wvec3 to_b = w3_sub(w3_load(block->corners[1], lane), a), to_c = w3_sub(w3_load(block->corners[2], lane), a);
        wvec3 turn = w3_cross(from, course->direction), normal = w3_cross(to_b, to_c);
        wfloat climb = w3_dot(normal, course->direction), height = w3_dot(normal, from);
        wfloat of_b = w3_dot(to_c, turn), of_c = -w3_dot(to_b, turn), of_a = -climb - of_b - of_c;
        wfloat size = w_load(block->tags + lane), slack = size * w_splat(4 * error);
        wfloat aside = w_min(-w_min3(of_a, of_b, of_c), w_max3(of_a, of_b, of_c));
        wfloat last_height = w_mul_add(climb, w_splat(reach), height);
        wfloat short_by = w_max(w_min(height, last_height), -w_max(height, last_height));
        bits |= w_bits(w_and(w_le(aside, slack), w_le(short_by, slack * size))) << lane;
    }
    return bits;
}

// For a box: neither its own sides nor a triangle's edges part the two.
static inline unsigned hit_cull_triangles_swept(const hit_triangle_filter *filter, const hit_triangle_block *block) {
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
