#include "world/occlusion/bundle.h"

#include "world/grid/walk.h"

#include <assert.h>

enum { WIDEST_LANES = 8 };

void hit_occlusion_start(hit_occlusion_query *query, const hit_scene *scene, const hit_filter *filter, hit_vec3 origin,
                         const hit_occluder_memory *memory) {
    query->scene = scene;
    query->filter = filter;
    query->origin = origin;
    query->rays = 0;
    size_t count = 0;
    for (; count < HIT_REMEMBERED_OCCLUDERS && memory->ids[count]; count++) {
        query->ids[count] = memory->ids[count];
        query->occluders[count] = hit_level_occluder(scene->level, memory->ids[count], origin);
        query->closed[count] = 0;
    }
    query->count = count;
}

void hit_occlusion_remember(const hit_occlusion_query *query, hit_occluder_memory *memory) {
    int closed[HIT_REMEMBERED_OCCLUDERS] = {0};
    *memory = (hit_occluder_memory){0};
    for (size_t i = 0; i < query->count; i++) {
        size_t place = HIT_REMEMBERED_OCCLUDERS;
        for (; query->ids[i] && place > 0 && closed[place - 1] < query->closed[i]; place--) {
            if (place == HIT_REMEMBERED_OCCLUDERS) continue;
            closed[place] = closed[place - 1];
            memory->ids[place] = memory->ids[place - 1];
        }
        if (place == HIT_REMEMBERED_OCCLUDERS) continue;
        closed[place] = query->closed[i];
        memory->ids[place] = query->ids[i];
    }
}

// Returns how many there are.
static int open_lines(hit_bundle *bundle) {
    assert(bundle->near_count > 0);
    uint64_t all = bundle->far_count > 0 ? UINT64_MAX >> (HIT_MOST_ENDS - bundle->far_count) : 0;
    for (size_t i = 0; i < bundle->near_count; i++) bundle->open[i] = all;
    bundle->rows = UINT64_MAX >> (HIT_MOST_ENDS - bundle->near_count);
    // Whole vectors are read.
    for (size_t i = bundle->far_count; i % WIDEST_LANES; i++) hit_bundle_set_far(bundle, i, q_splat(0));
    return (int)(bundle->near_count * bundle->far_count);
}

bool hit_bundle_has_cover(hit_bundle *bundle, const hit_occlusion_query *query) {
    for (size_t i = 0; i < query->count; i++) {
        int count = open_lines(bundle);
        if (query->scene->simd->cast_shadow(bundle, &query->occluders[i]) == count) return true;
    }
    return false;
}

void hit_bundle_open(hit_bundle *bundle, hit_occlusion_query *query) {
    int left = open_lines(bundle);
    for (size_t i = 0; i < query->count && left > 0; i++) {
        int closed = query->scene->simd->cast_shadow(bundle, &query->occluders[i]);
        query->closed[i] += closed;
        left -= closed;
    }
}

static bool is_blocked(hit_occlusion_query *query, hit_vec3 from, hit_vec3 to, hit_blocker *blocker) {
    query->rays++;
    return hit_find_blocker(query->scene, from, to, query->filter, query->origin, blocker);
}

bool hit_occlusion_is_clear(hit_occlusion_query *query, hit_vec3 from, hit_vec3 to) {
    return !is_blocked(query, from, to, &(hit_blocker){0});
}

bool hit_bundle_take(hit_bundle *bundle, hit_occlusion_query *query, size_t *near, size_t *far) {
    for (*near = 0; *near < bundle->near_count; ++*near) {
        for (uint64_t *open = &bundle->open[*near]; *open;) {
            *far = (size_t)__builtin_ctzll(*open);
            *open &= *open - 1;
            hit_blocker blocker;
            if (!is_blocked(query, hit_add(query->origin, q_vec(bundle->near[*near])),
                            hit_add(query->origin, hit_bundle_far(bundle, *far)), &blocker))
                return true;
            if (blocker.buried) *open = 0;
            if (!blocker.has_occluder) continue;
            int closed = 1 + query->scene->simd->cast_shadow(bundle, &blocker.occluder);
            if (query->count == HIT_MOST_OCCLUDERS) continue;
            query->occluders[query->count] = blocker.occluder;
            query->ids[query->count] = blocker.id;
            query->closed[query->count++] = closed;
        }
    }
    return false;
}
