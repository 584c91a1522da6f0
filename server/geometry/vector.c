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

// Angles come from the chord between two rotations, since the arc cosine of a dot product loses small turns.
static double chord_squared(hit_quat a, hit_quat b) {
    hit_quat chord = quat_mix(a, 1, b, quat_dot(a, b) < 0 ? 1 : -1);
    return quat_dot(chord, chord);
}

double hit_quat_angle(hit_quat a, hit_quat b) { return 4 * asin(sqrt(chord_squared(a, b)) / 2); }

// sin(t * arc) / arc, by its series.
static double small_sine(double t, double arc_squared) {
    double x2 = t * t * arc_squared;
    return t * (1 - x2 * (1.0 / 6) * (1 - x2 * (1.0 / 20)));
}

hit_quat hit_slerp(hit_quat a, hit_quat b, double t) {
    double side = quat_dot(a, b) < 0 ? -1 : 1;
    double chord2 = chord_squared(a, b);
    if (chord2 < 0.01) { // A usual tick's turn, for which the series are right to 1e-9.
        double arc2 = chord2 * (1 + chord2 * (1.0 / 12));
        return hit_quat_normalize(quat_mix(a, small_sine(1 - t, arc2), b, side * small_sine(t, arc2)));
    }
    double arc = hit_quat_angle(a, b) / 2;
    return hit_quat_normalize(quat_mix(a, sin((1 - t) * arc), b, side * sin(t * arc)));
}

hit_bounds hit_bounds_rotate(hit_bounds bounds, hit_quat rotation) {
    hit_vec3 half = hit_scale(hit_sub(bounds.high, bounds.low), 0.5);
    hit_vec3 reach = hit_abs(hit_rotate(rotation, hit_vec(half.x, 0, 0)));
    reach = hit_add(reach, hit_abs(hit_rotate(rotation, hit_vec(0, half.y, 0))));
    reach = hit_add(reach, hit_abs(hit_rotate(rotation, hit_vec(0, 0, half.z))));
    return hit_bounds_around(hit_rotate(rotation, hit_add(bounds.low, half)), reach);
}
