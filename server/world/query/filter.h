// Which of the ids that a walk turns up count for a filter.
#pragma once

#include "base/prefetch.h"
#include "world/grid/walk.h"
#include "world/level/level_parts.h"
#include "world/world_parts.h"

static inline bool hit_filter_passes_collider(const hit_scene *scene, const hit_filter *filter, int32_t collider) {
    return scene->level->contents.colliders[collider].layers & filter->mask;
}

static inline bool hit_ignores(const hit_filter *filter, int32_t id) {
    size_t low = 0, high = filter->ignore_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (filter->ignore[middle] == id) return true;
        if (filter->ignore[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return id == filter->ignored_ids[0] || id == filter->ignored_ids[1];
}

// `from` is NULL if the slot holds nothing that counts.
static inline hit_motion hit_filtered_motion(const hit_scene *scene, const hit_filter *filter, uint32_t slot) {
    hit_prefetch(hit_frame_slot(scene->later, (int32_t)slot), sizeof(hit_state));
    hit_prefetch(hit_frame_slot(scene->earlier, (int32_t)slot), sizeof(hit_state));
    hit_motion motion = hit_scene_motion(scene, (int32_t)slot);
    if (!motion.from) return motion;
    hit_prefetch(motion.from->kept, offsetof(hit_kept_body, reach));
    hit_prefetch(motion.from->kept + 1, sizeof(hit_sphere) + sizeof(hit_shape)); // Its first hitbox lies there.
    const hit_body *body = &motion.from->kept->body;
    bool counts = (body->layers & filter->mask) && !hit_ignores(filter, body->id) &&
                  (!filter->predicate || filter->predicate(filter->context, body));
    return counts ? motion : (hit_motion){0};
}

// Whether some entities are in no cylinder: those at rest, those moved since the present's was built, or all if memory
// ran out.
static inline bool hit_scene_has_unindexed(const hit_scene *scene) {
    const hit_broadphase *broadphase = scene->broadphase;
    return !broadphase->built || broadphase->moved_count > 0 || (broadphase->resting && broadphase->resting->is_used);
}

void hit_visit_unindexed(const hit_scene *scene, uint32_t mask, hit_probe *probe, hit_visit *visit);
