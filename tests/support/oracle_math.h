// The oracle's own arithmetic. It takes the engine's types and none of its functions, so that a fault in those shows.
#pragma once

#include "geometry/vector.h"

static inline hit_vec3 xyz(double x, double y, double z) { return (hit_vec3){x, y, z}; }
static inline hit_vec3 times(hit_vec3 v, double by) { return xyz(by * v.x, by * v.y, by * v.z); }
static inline hit_vec3 plus(hit_vec3 a, hit_vec3 b) { return xyz(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline hit_vec3 minus(hit_vec3 a, hit_vec3 b) { return plus(a, times(b, -1)); }
static inline hit_vec3 ahead(hit_vec3 from, hit_vec3 way, double far) { return plus(from, times(way, far)); }
static inline hit_vec3 blend(hit_vec3 a, hit_vec3 b, double t) { return plus(times(a, 1 - t), times(b, t)); }
static inline double dot(hit_vec3 a, hit_vec3 b) { return a.z * b.z + a.y * b.y + a.x * b.x; }
static inline double norm(hit_vec3 v) { return sqrt(dot(v, v)); }
static inline double apart(hit_vec3 a, hit_vec3 b) { return norm(minus(a, b)); }
// Zero stays zero.
static inline hit_vec3 unit(hit_vec3 v) { return dot(v, v) > 0 ? times(v, 1 / norm(v)) : v; }

static inline hit_vec3 cross(hit_vec3 a, hit_vec3 b) {
    return minus(xyz(a.y * b.z, a.z * b.x, a.x * b.y), xyz(a.z * b.y, a.x * b.z, a.y * b.x));
}

static inline hit_quat inverse(hit_quat q) { return (hit_quat){-q.x, -q.y, -q.z, q.w}; }

// `b`, then `a`.
static inline hit_quat compose(hit_quat a, hit_quat b) {
    hit_vec3 u = xyz(a.x, a.y, a.z), v = xyz(b.x, b.y, b.z);
    hit_vec3 axis = plus(plus(times(v, a.w), times(u, b.w)), cross(u, v));
    return (hit_quat){axis.x, axis.y, axis.z, a.w * b.w - dot(u, v)};
}

static inline hit_vec3 turn(hit_quat q, hit_vec3 v) {
    hit_quat turned = compose(compose(q, (hit_quat){v.x, v.y, v.z, 0}), inverse(q));
    return xyz(turned.x, turned.y, turned.z);
}

// The shorter turn from `a` to `b`, as an axis whose length is the angle.
static inline hit_vec3 spin_between(hit_quat a, hit_quat b) {
    hit_quat change = compose(b, inverse(a));
    hit_vec3 axis = xyz(change.x, change.y, change.z);
    return times(unit(axis), copysign(2 * atan2(norm(axis), fabs(change.w)), change.w));
}

static inline hit_pose pose_between(const hit_pose *a, const hit_pose *b, double t) {
    hit_vec3 spin = times(spin_between(a->rotation, b->rotation), t), axis = times(unit(spin), sin(norm(spin) / 2));
    hit_quat change = {axis.x, axis.y, axis.z, cos(norm(spin) / 2)};
    return (hit_pose){blend(a->position, b->position, t), compose(change, a->rotation)};
}
