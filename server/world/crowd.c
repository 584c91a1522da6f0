// Bounds each entity's way through a scene by a pillar.
#include "world/world_parts.h"

#include "geometry/inlining.h"

// A body that reaches no farther from its own vertical, in metres, gains too little from exact bounds to pay for them.
#define SLIM 0.5F

enum { FETCHED_AHEAD = 12 }; // slots

_Static_assert(HIT_MAX_ENTITIES - 1 <= UINT16_MAX, "A pillar keeps its slot in 16 bits.");

// A turning hitbox passes outside both of its poses. Leaning moves none of it farther from where it would be upright
// than the chord of the lean; and it never leaves the sphere about its pivot.
HIT_SELDOM static hit_pillar turning_pillar(hit_motion motion) {
    const hit_kept_body *kept = motion.from->kept;
    const float *from = motion.from->rotation, *to = motion.to->rotation;
    float tilt = sqrtf(from[0] * from[0] + from[2] * from[2]) + sqrtf(to[0] * to[0] + to[2] * to[2]);
    float lean = 2 * tilt * (float)kept->reach;
    hit_pillar upright = kept->pillar;
    if (upright.radius + lean > kept->reach)
        return hit_pillar_make(hit_splat(0), kept->reach, kept->reach, kept->reach);
    return (hit_pillar){upright.center, upright.radius + lean, upright.half_height + lean};
}

HIT_SELDOM static hit_pillar fixed_pillar(const hit_state *state) {
    hit_bounds bounds = {q_vec(state->kept->low), q_vec(state->kept->high)};
    bounds = hit_bounds_rotate(bounds, hit_quat_refine(hit_state_rotation(state)));
    hit_vec3 half = hit_scale(hit_sub(bounds.high, bounds.low), 0.5);
    return hit_pillar_make(hit_add(bounds.low, half), sqrt(half.x * half.x + half.z * half.z), half.y,
                           state->kept->reach);
}

// It holds an entity's hitboxes all the way.
static inline void sweep_pillar(hit_pillar *pillar, hit_motion motion) {
    const hit_pillar *own = &motion.from->kept->pillar;
    if (hit_motion_leans(motion) || own->radius >= SLIM) {
        *pillar = hit_motion_turns(motion) ? turning_pillar(motion) : fixed_pillar(motion.from);
        own = pillar;
    }
    hit_quad start = q_of(motion.from->position), way = q_of(motion.to->position) - start;
    hit_quad spread = q_abs(way) * (0.5F + HIT_PILLAR_ROUNDING), squares = spread * spread;
    pillar->center = start + 0.5F * way + own->center;
    pillar->radius = own->radius + sqrtf(squares[0] + squares[2]);
    pillar->half_height = own->half_height + spread[1];
}

void hit_crowd_build(hit_crowd *crowd, const hit_scene *scene, hit_pillar *items, bool many_probes) {
    const hit_roster earlier = *scene->earlier, later = *scene->later; // Copies stay in registers.
    const hit_scene rosters = {.earlier = &earlier, .later = &later, .stepping = scene->stepping};
    uint32_t count = 0;
    for (int32_t slot = 0, end = scene->stepping ? later.count : earlier.count; slot < end; slot++) {
        const hit_state *soon = hit_roster_state(&later, slot + FETCHED_AHEAD);
        if (soon) __builtin_prefetch(&soon->kept->pillar);
        hit_motion motion = hit_scene_motion(&rosters, slot);
        if (!motion.from) continue;
        sweep_pillar(&items[count], motion);
        items[count++].slot = (uint32_t)slot;
    }
    crowd->built = hit_pillars_build(&crowd->pillars, items, count, many_probes);
}
