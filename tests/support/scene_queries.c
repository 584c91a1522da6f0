// Seeded points and rays, placed by what is in a scene.
#include "support/scenes.h"

// Answers are promised to this far from the origin.
static const double PROMISED_EXTENT = 4096;

// A place on a surface, and a way straight out of it.
typedef struct feature {
    hit_vec3 point, normal;
} feature;

// The nearest point to somewhere well outside a piece is often on an edge or a corner.
static feature random_feature(test_random *random, const scene_style *style, const oracle_scene *scene) {
    for (int attempt = 0; attempt < 8 && oracle_piece_count(scene); attempt++) {
        size_t first = scene->hitboxes.count && random_chance(random, 0.4) ? scene->level->count : 0;
        const oracle_piece *piece =
            oracle_piece_at(scene, first + random_below(random, oracle_piece_count(scene) - first));
        hit_vec3 outside = random_in_ball(random, piece->center, 1.5 * piece->reach + 0.01);
        if (oracle_distance(piece, outside) < 1e-3 || hit_largest(hit_abs(outside)) > PROMISED_EXTENT) continue;
        hit_vec3 point = oracle_nearest(piece, outside);
        return (feature){point, hit_unit_or(hit_sub(outside, point), hit_vec(0, 1, 0))};
    }
    return (feature){style->center, hit_vec(0, 1, 0)};
}

// None at all, or anything from a rounding error to a few millimetres, either way.
static double random_nudge(test_random *random) {
    if (random_chance(random, 0.4)) return 0;
    if (random_chance(random, 0.5)) return random_between(random, -2e-3, 2e-3);
    double size = random_scale(random, 1e-8, 3e-2);
    return random_chance(random, 0.5) ? size : -size;
}

static hit_vec3 random_tangent(test_random *random, hit_vec3 normal) {
    return hit_unit_or(hit_cross(normal, random_direction(random)), normal);
}

// Along an axis or a diagonal.
static hit_vec3 lattice_direction(test_random *random) {
    hit_vec3 direction = {0};
    for (int axis = 0; axis < 3; axis++) hit_set_axis(&direction, axis, round(random_between(random, -1, 1)));
    return hit_unit_or(direction, hit_vec(0, -1, 0));
}

hit_vec3 random_point(test_random *random, const scene_style *style, const oracle_scene *scene) {
    if (random_chance(random, 0.3)) return random_place(random, style);
    feature near = random_feature(random, style, scene);
    if (random_chance(random, 0.5)) return random_in_ball(random, near.point, random_scale(random, 0.05, 10));
    return hit_along(near.point, near.normal, random_nudge(random));
}

hit_ray random_ray(test_random *random, const scene_style *style, const oracle_scene *scene, double radius) {
    hit_ray ray = {.max_distance = 1000, .radius = radius};
    ray.direction =
        random_chance(random, style->aligned ? 0.6 : 0.1) ? lattice_direction(random) : random_direction(random);
    if (random_chance(random, 0.3))
        ray.max_distance = random_chance(random, 0.8) ? random_scale(random, 0.01, 100) : 1e6;
    if (random_chance(random, 0.25)) {
        ray.origin = random_place(random, style);
        return ray;
    }
    feature near = random_feature(random, style, scene);
    hit_vec3 touching = hit_along(near.point, near.normal, radius + random_nudge(random));
    if (random_chance(random, 0.4)) {
        hit_vec3 tangent = random_tangent(random, near.normal);
        ray.direction = hit_unit_or(hit_along(tangent, near.normal, random_nudge(random)), tangent);
    }
    double run_up = random_chance(random, 0.3) ? 0 : random_scale(random, 0.01, random_chance(random, 0.9) ? 30 : 4000);
    ray.origin = hit_along(touching, ray.direction, -run_up);
    if (random_chance(random, 0.1))
        ray.max_distance = fmax(run_up + random_nudge(random), 0);
    else if (run_up > ray.max_distance)
        ray.max_distance += run_up;
    return ray;
}
