// Where a flight first touches an entity whose hitboxes move within it.
#pragma once

#include "world/history_frame.h"
#include "world/projectile/flight.h"

typedef struct hit_limb_sweep {
    const hit_scene *scene;
    const hit_swept_path *swept;
    const hit_tick_span *span;
    hit_motion motion;
    uint32_t mask;
    double bend; // in the entity's space, a stride of `t` sags by this times its square
} hit_limb_sweep;

// From `from_t` to `to_t` of the path. The contact's point and normal are in the entity's space.
bool hit_sweep_limbs(const hit_limb_sweep *sweep, double from_t, double to_t, hit_impact *impact);
