#include "world/projectile/aim.h"

#define LONGEST_FLIGHT 1e9 // seconds; it keeps a tick of arrival within an integer

hit_entity hit_target_at(const hit_world *world, int32_t slot, double tick) {
    const hit_state *now = &world->present.states[slot];
    hit_moment at = hit_moment_of(tick);
    const hit_state *then =
        at.earlier > world->tick ? NULL : hit_frame_state(&hit_world_history_at(world, at.earlier)->frame, slot);
    if (!hit_state_lives_on(then, now)) return hit_entity_in(world, slot);
    const hit_history_frame *later =
        at.later > world->tick ? &world->present : &hit_world_history_at(world, at.later)->frame;
    return hit_frames_entity(&hit_world_history_at(world, at.earlier)->frame, later,
                             hit_motion_towards(then, later, slot), at.fraction);
}

bool hit_launch_aim(const hit_world *world, const hit_launch_def *def, hit_aim *aim, hit_error *error) {
    *aim = (hit_aim){def->path, def->duration, def->target ? hit_entity_find(world, def->target) : HIT_NO_SLOT};
    if (def->target) {
        if (aim->target == HIT_NO_SLOT)
            return hit_fail(error, HIT_UNKNOWN, "target: there is no entity %d", def->target);
        if (world->present.states[aim->target].dead)
            return hit_fail(error, HIT_CONFLICT, "target: entity %d is dead", def->target);
        aim->path.to = hit_aim_point(def->at.past ? hit_target_at(world, aim->target, hit_launch_departure(world, def))
                                                  : hit_entity_in(world, aim->target));
    }
    if (def->ballistic) *aim = (hit_aim){{def->ballistic->position}, def->ballistic->seconds, HIT_NO_SLOT};
    if (def->speed > 0) aim->duration = hit_distance(aim->path.from, aim->path.to) / def->speed;
    if (aim->duration <= LONGEST_FLIGHT) return true;
    return hit_fail(error, HIT_INVALID, "%s: a flight may last %g seconds at most",
                    def->speed > 0 ? "speed" : "duration", LONGEST_FLIGHT);
}

hit_contact hit_locked_contact(const hit_path *path, const hit_entity *target) {
    return (hit_contact){hit_distance(path->from, path->to),
                         path->to,
                         hit_negate(hit_path_direction(path, 1)),
                         -1,
                         0,
                         target->body,
                         target->life};
}
