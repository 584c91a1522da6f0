#include "world/projectile/free_flight.h"

#include "base/prefetch.h"
#include "geometry/inlining.h"
#include "world/projectile/aim.h"

#include <stdlib.h>

hit_projectiles *hit_projectiles_create(hit_world *world) {
    hit_projectiles *projectiles = calloc(1, sizeof *projectiles);
    if (projectiles) *projectiles = (hit_projectiles){world, .leader = HIT_NO_SLOT};
    return projectiles;
}

void hit_projectiles_destroy(hit_projectiles *projectiles) {
    if (!projectiles) return;
    hit_store_free(&projectiles->store);
    hit_cylinders_free(&projectiles->covers.cylinders);
    free(projectiles);
}

size_t hit_projectiles_count(const hit_projectiles *projectiles) { return (size_t)projectiles->store.count; }

// Whether a target has teleported between a late launch and its arrival, and from where.
static bool loses_target(const hit_world *world, int32_t slot, const hit_projectile *projectile, hit_vec3 *last_place) {
    const hit_state *now = &world->present.states[slot];
    for (int64_t tick = (int64_t)projectile->departure; tick <= world->tick && (double)tick < projectile->arrival;
         tick++) {
        const hit_state *then = hit_frame_state(&hit_world_history_at(world, tick)->frame, slot);
        if (!hit_state_lives_on(then, now) || then->generation == now->generation) return false;
        const hit_history_frame *next =
            tick < world->tick ? &hit_world_history_at(world, tick + 1)->frame : &world->present;
        if (hit_frame_state(next, slot)->generation == then->generation) continue;
        *last_place = hit_aim_point(hit_target_at(world, slot, (double)tick));
        return true;
    }
    return false;
}

static hit_lock_on *lock_on_to(hit_world *world, const hit_launch_def *def, int32_t slot,
                               const hit_projectile *projectile) {
    hit_vec3 last_place;
    if (!def->at.past || !loses_target(world, slot, projectile, &last_place)) return hit_entity_lock_on(world, slot);
    hit_lock_on *lost = malloc(sizeof *lost);
    if (lost) *lost = (hit_lock_on){1, def->target, HIT_NO_SLOT, last_place};
    return lost;
}

static void start_locked(hit_projectiles *projectiles, int32_t slot) {
    const hit_projectile *projectile = &projectiles->store.projectiles[slot];
    int64_t latest = projectiles->world->tick, step = hit_moment_of(projectile->arrival).later;
    hit_due due = {projectile->arrival, (uint32_t)projectile->id, slot};
    if (step <= latest && projectile->departure < (double)latest)
        hit_timer_wheel_push(&projectiles->store.wheel, due);
    else
        hit_timer_wheel_defer(&projectiles->store.wheel, due, step > latest ? step : latest + 1);
}

static hit_flight flight_of(const hit_projectile_store *store, int32_t slot, hit_vec3 locked_to) {
    const hit_projectile *projectile = &store->projectiles[slot];
    const hit_free_part *part = &store->free_parts[slot];
    hit_flight flight = {projectile->id,
                         slot,
                         {projectile->from, locked_to, projectile->bulge},
                         {projectile->departure, projectile->arrival},
                         projectile->lock_on ? projectile->lock_on->id : 0,
                         projectile->departure,
                         projectile->arrival,
                         projectile->duration};
    if (projectile->lock_on) return flight;
    flight.path = part->swept.path;
    flight.leg[0] = part->departure;
    flight.leg[1] = part->departure + part->ticks;
    return flight;
}

HIT_FLATTEN HIT_SELDOM bool hit_projectile_launch(hit_projectiles *projectiles, const hit_launch_def *def,
                                                  hit_flight *flight, hit_error *error) {
    hit_world *world = projectiles->world;
    projectiles->has_step = false;
    hit_aim aim;
    if (!hit_launch_aim(world, def, &aim, error)) return false;
    hit_projectile projectile = {.from = aim.path.from, .bulge = aim.path.bulge, .duration = aim.duration};
    projectile.departure = hit_launch_departure(world, def);
    projectile.arrival = hit_max(hit_snap_to_tick(projectile.departure + projectile.duration * world->def.tick_rate),
                                 projectile.departure);

    if (!hit_store_reserve(&projectiles->store, error)) return false;
    int32_t *ignored = NULL;
    if (def->target) {
        projectile.lock_on = lock_on_to(world, def, aim.target, &projectile);
        if (!projectile.lock_on) return hit_fail_no_memory(error);
    } else if (def->ignore_count > 0) {
        ignored = malloc(def->ignore_count * sizeof *ignored);
        if (!ignored) return hit_fail_no_memory(error);
    }
    int32_t slot = hit_store_add(&projectiles->store, &projectile);
    if (def->target)
        start_locked(projectiles, slot);
    else
        hit_free_flight_start(projectiles, slot, def, ignored);
    *flight = flight_of(&projectiles->store, slot, aim.path.to);
    return true;
}

bool hit_projectile_get(const hit_projectiles *projectiles, int64_t id, hit_flight *flight, double *t) {
    int32_t slot = hit_store_find(&projectiles->store, id);
    if (slot == HIT_NO_SLOT) return false;
    const hit_projectile *projectile = &projectiles->store.projectiles[slot];
    const hit_lock_on *lock_on = projectile->lock_on;
    hit_vec3 to = !lock_on                       ? hit_splat(0)
                  : lock_on->slot == HIT_NO_SLOT ? lock_on->last_place
                                                 : hit_aim_point(hit_entity_in(projectiles->world, lock_on->slot));
    *flight = flight_of(&projectiles->store, slot, to);
    double ticks = flight->leg[1] - flight->leg[0];
    *t = ticks > 0 ? hit_clamp(((double)projectiles->world->tick - flight->leg[0]) / ticks, 0, 1) : 1;
    return true;
}

bool hit_projectile_ballistic(const hit_projectiles *projectiles, int32_t slot, double t, hit_ballistic *rest) {
    const hit_projectile_store *store = &projectiles->store;
    if (store->projectiles[slot].lock_on || !store->free_parts[slot].is_ballistic) return false;
    *rest = hit_ballistic_at(&store->trajectories[slot].flight, &store->trajectories[slot].leg, t);
    return true;
}

bool hit_projectile_cancel(hit_projectiles *projectiles, int64_t id, hit_ending *ending) {
    hit_flight flight;
    double t;
    if (!hit_projectile_get(projectiles, id, &flight, &t)) return false;
    *ending = (hit_ending){id, flight.slot, (double)projectiles->world->tick, .point = hit_path_point(&flight.path, t)};
    if (hit_projectile_ballistic(projectiles, flight.slot, t, &projectiles->ended))
        ending->ballistic = &projectiles->ended;
    if (flight.target) hit_timer_wheel_cancel(&projectiles->store.wheel, flight.slot);
    hit_store_remove(&projectiles->store, flight.slot);
    return true;
}

void hit_projectiles_fly(hit_projectiles *projectiles) {
    hit_projectile_store *store = &projectiles->store;
    int64_t tick = projectiles->world->tick;
    projectiles->has_step = false;
    projectiles->world->present.seconds = hit_world_seconds(projectiles->world, tick + 1);
    hit_timer_wheel_open(&store->wheel, tick + 1);
    projectiles->is_stepping = true;
    if (store->flying_count > 0) hit_free_flights_step(projectiles);
}

static void land(const hit_world *world, const hit_projectile *projectile, hit_ending *ending) {
    const hit_lock_on *lock_on = projectile->lock_on;
    ending->struck = ending->splashes = lock_on->slot != HIT_NO_SLOT;
    if (!ending->struck) {
        ending->point = lock_on->last_place;
        return;
    }
    hit_entity target = hit_target_at(world, lock_on->slot, ending->tick);
    hit_path path = {projectile->from, hit_aim_point(target), projectile->bulge};
    ending->point = path.to;
    ending->contact = hit_locked_contact(&path, &target);
    ending->heading = hit_negate(ending->contact.normal);
}

static void prefetch_free(const hit_projectile_store *store, int32_t slot) {
    hit_prefetch(&store->projectiles[slot], sizeof(hit_projectile));
    hit_prefetch(&store->free_parts[slot], sizeof(hit_free_part));
    hit_prefetch(&store->trajectories[slot], sizeof(hit_trajectory));
}

HIT_FLATTEN bool hit_projectiles_next_ending(hit_projectiles *projectiles, hit_ending *ending) {
    hit_projectile_store *store = &projectiles->store;
    for (hit_due due; hit_timer_wheel_pop(&store->wheel, &due);) {
        const hit_projectile *projectile = &store->projectiles[due.slot];
        if (!projectile->lock_on) prefetch_free(store, hit_timer_wheel_peek(&store->wheel));
        if (!projectile->lock_on && hit_free_flight_passes_on(projectiles, due)) continue;
        *ending = (hit_ending){projectile->id, due.slot, due.tick};
        if (projectile->lock_on)
            land(projectiles->world, projectile, ending);
        else
            hit_free_flight_end_leg(projectiles, ending);
        if (!ending->goes_on) hit_store_remove(store, due.slot);
        return true;
    }
    projectiles->is_stepping = false;
    return false;
}
