// Where a launch goes, and where a locked one finds its target.
#pragma once

#include "world/projectile/projectile.h"
#include "world/world_parts.h"

// What a launch settles before it leaves.
typedef struct hit_aim {
    hit_path path;   // a locked one's ends where its target is then; a ballistic one's has only its start
    double duration; // seconds
    int32_t target;  // its slot, or HIT_NO_SLOT
} hit_aim;

// It fails as hit_projectile_launch does, but for the limit.
bool hit_launch_aim(const hit_world *world, const hit_launch_def *def, hit_aim *aim, hit_error *error);

// How a locked flight strikes its target, at the end of its path.
hit_contact hit_locked_contact(const hit_path *path, const hit_entity *target);

static inline hit_moment hit_moment_of(double tick) {
    int64_t earlier = (int64_t)tick;
    double fraction = tick - (double)earlier;
    return (hit_moment){true, earlier, earlier + (fraction > 0), fraction};
}

static inline double hit_launch_departure(const hit_world *world, const hit_launch_def *def) {
    return def->at.past ? hit_moment_tick(def->at) : (double)world->tick;
}

// An entity that is alive now, as it was at such a moment; or as it is, if this life had not begun.
hit_entity hit_target_at(const hit_world *world, int32_t slot, double tick);

static inline hit_vec3 hit_aim_point(hit_entity target) { return hit_entity_center(&target, 0); }
