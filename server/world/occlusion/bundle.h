// Whether any of a bundle of lines of sight is open. A ray is cast along one; the occluder that stops it closes all the
// others that it covers; and so on, until one gets through or none is left. So a wall costs one ray, and not hundreds.
#pragma once

#include "world/occlusion/occluder.h"

enum { HIT_MOST_ENDS = 64, HIT_REMEMBERED_OCCLUDERS = 5, HIT_MOST_OCCLUDERS = 32 };

// What lately hid two things from each other, the most useful first. It only saves work. Zeroed, it is empty.
typedef struct hit_occluder_memory {
    hit_occluder_id ids[HIT_REMEMBERED_OCCLUDERS];
} hit_occluder_memory;

// One look between two places, which may try several bundles, and keeps the occluders that it finds.
typedef struct hit_occlusion_query {
    const hit_scene *scene;
    const hit_filter *filter; // NULL if only the level blocks sight
    hit_vec3 origin;          // of the bundles' points
    size_t rays;              // that it has cast
    size_t count;
    hit_occluder occluders[HIT_MOST_OCCLUDERS];
    hit_occluder_id ids[HIT_MOST_OCCLUDERS];
    int closed[HIT_MOST_OCCLUDERS]; // lines, by each
} hit_occlusion_query;

void hit_occlusion_start(hit_occlusion_query *query, const hit_scene *scene, const hit_filter *filter, hit_vec3 origin,
                         const hit_occluder_memory *memory);
void hit_occlusion_remember(const hit_occlusion_query *query, hit_occluder_memory *memory);

// The lines from each of some points to each of some others.
typedef struct hit_bundle {
    size_t near_count, far_count;
    hit_quad near[HIT_MOST_ENDS];
    float far_x[HIT_MOST_ENDS], far_y[HIT_MOST_ENDS], far_z[HIT_MOST_ENDS];
    uint64_t rows;                // a bit for each near point that may still have an open line
    uint64_t open[HIT_MOST_ENDS]; // for each near point, a bit for each far one
} hit_bundle;

static inline void hit_bundle_set_far(hit_bundle *bundle, size_t index, hit_quad point) {
    bundle->far_x[index] = point[0];
    bundle->far_y[index] = point[1];
    bundle->far_z[index] = point[2];
}

static inline hit_vec3 hit_bundle_far(const hit_bundle *bundle, size_t index) {
    return hit_vec(bundle->far_x[index], bundle->far_y[index], bundle->far_z[index]);
}

// Opens every line, but for those that the look's occluders cover.
void hit_bundle_open(hit_bundle *bundle, hit_occlusion_query *query);

// Whether any one of the look's occluders covers every line.
bool hit_bundle_has_cover(hit_bundle *bundle, const hit_occlusion_query *query);

// Finds a line that nothing blocks, and takes it out of the bundle. False if there is none.
bool hit_bundle_take(hit_bundle *bundle, hit_occlusion_query *query, size_t *near, size_t *far);

// One line, in the world's space.
bool hit_occlusion_is_clear(hit_occlusion_query *query, hit_vec3 from, hit_vec3 to);
