// Seeded levels, bodies and queries, made to reach the awkward cases often.
#pragma once

#include "support/oracle.h"
#include "support/random.h"

typedef struct scene_style {
    const char *name;
    hit_vec3 center, half;    // of the space where most things are
    double smallest, largest; // colliders' sizes
    size_t colliders, entities;
    bool aligned;  // on a lattice and unturned, so that things touch, tie, and lie on the borders of cells
    bool outliers; // some things are far off, or huge
} scene_style;

// Seeds take the styles in turn.
enum { SCENE_STYLES = 8 };
const scene_style *scene_style_of(uint64_t seed);

// What these point to is in `arena`.
hit_shape random_shape(test_random *random, hit_shape_kind kind, hit_vec3 center, double size, bool aligned,
                       hit_arena *arena);
hit_level_def random_level(test_random *random, const scene_style *style, hit_arena *arena);
hit_body_def random_body(test_random *random, const scene_style *style, hit_arena *arena);
hit_filter random_filter(test_random *random, const oracle_scene *scene, hit_arena *arena);

hit_vec3 random_place(test_random *random, const scene_style *style);
hit_pose random_pose(test_random *random, const scene_style *style);

// In the open, inside something, on its surface, or about a millimetre off it.
hit_vec3 random_point(test_random *random, const scene_style *style, const oracle_scene *scene);

// Many are aimed at edges and corners, graze something, or start touching it.
hit_ray random_ray(test_random *random, const scene_style *style, const oracle_scene *scene, double radius);
