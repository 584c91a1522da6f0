// The region that an eye sees in a horizontal cut through a scene.
#pragma once

#include "world/query/query.h"

// A step is a thing looked at or a wall cut from it: some tens of nanoseconds.
typedef struct hit_visibility_limits {
    size_t points, steps;
} hit_visibility_limits;

enum {
    HIT_MAX_POLYGON_POINTS = 1 << 16,
    HIT_MAX_POLYGON_STEPS = 1 << 20,
    HIT_MAX_PLAYER_POLYGON_POINTS = 1 << 12,
    HIT_MAX_PLAYER_POLYGON_STEPS = 1 << 15,
};

#define HIT_VISIBILITY_LIMITS ((hit_visibility_limits){HIT_MAX_POLYGON_POINTS, HIT_MAX_POLYGON_STEPS})
#define HIT_PLAYER_VISIBILITY_LIMITS \
    ((hit_visibility_limits){HIT_MAX_PLAYER_POLYGON_POINTS, HIT_MAX_PLAYER_POLYGON_STEPS})

typedef struct hit_visibility_def {
    hit_vec3 origin;          // the cut is 1 mm above it
    double radius, tolerance; // both above 0
    hit_point2 facing;        // for a cone; not zero
    double fov;               // the cone's full angle; 2 pi for none
    hit_visibility_limits limits;
} hit_visibility_def;

typedef struct hit_region {
    const hit_point2 *points; // by growing atan2(z, x) about the origin; a cone's start with the origin
    const int32_t *entities;  // ids, ascending
    size_t point_count, entity_count;
    size_t steps; // that it took, even to fail
} hit_region;

// The filter's mask picks what blocks; entities of any layer are listed. Inside a solid the region is empty, and on
// one it is that from just outside. The lists are in `scratch`. Past a limit it fails, with the subject "radius" or
// "tolerance".
bool hit_visibility(const hit_scene *scene, const hit_visibility_def *def, const hit_filter *filter, hit_arena *scratch,
                    hit_region *region, hit_error *error);

// A fan that covers the region, as indices into the origin followed by its points; each triangle faces up.
// `indices` has room for three a point. Returns how many it wrote.
size_t hit_region_triangles(const hit_region *region, hit_vec3 origin, int64_t *indices);
