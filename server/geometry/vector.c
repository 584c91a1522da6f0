#include "geometry/vector.h"

static double quat_dot(hit_quat a, hit_quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

static hit_quat quat_mix(hit_quat a, double of_a, hit_quat b, double of_b) {
    return (hit_quat){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b,
                      a.w * of_a + b.w * of_b};
}

hit_quat hit_quat_multiply(hit_quat a, hit_quat b) {
    return (hit_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

hit_quat hit_quat_normalize(hit_quat q) {
    double inverse = 1 / sqrt(quat_dot(q, q));
    return (hit_quat){q.x * inverse, q.y * inverse, q.z * inverse, q.w * inverse};
}

double hit_quat_angle(hit_quat a, hit_quat b) {
    // From the chord, since the arc cosine of a dot product loses small turns.
    hit_quat chord = quat_mix(a, 1, b, quat_dot(a, b) < 0 ? 1 : -1);
    return 4 * asin(sqrt(quat_dot(chord, chord)) / 2);
}

hit_quat hit_slerp(hit_quat a, hit_quat b, double t) {
    double side = quat_dot(a, b) < 0 ? -1 : 1;
    double arc = hit_quat_angle(a, b) / 2;
    if (arc < 1e-4) return hit_quat_normalize(quat_mix(a, 1 - t, b, side * t));
    return hit_quat_normalize(quat_mix(a, sin((1 - t) * arc), b, side * sin(t * arc)));
}

hit_bounds hit_bounds_rotate(hit_bounds bounds, hit_quat rotation) {
    hit_vec3 half = hit_scale(hit_sub(bounds.high, bounds.low), 0.5);
    hit_vec3 reach = hit_abs(hit_rotate(rotation, hit_vec(half.x, 0, 0)));
    reach = hit_add(reach, hit_abs(hit_rotate(rotation, hit_vec(0, half.y, 0))));
    reach = hit_add(reach, hit_abs(hit_rotate(rotation, hit_vec(0, 0, half.z))));
    return hit_bounds_around(hit_rotate(rotation, hit_add(bounds.low, half)), reach);
}
