// Flies free projectiles, leg by leg and tick by tick.
#pragma once

#include "world/projectile/store.h"

// A moment this near a whole tick is at that tick, though a duration times a rate may not quite say so.
#define HIT_TICK_ROUNDING 1e-9

struct hit_projectiles {
    hit_world *world;
    hit_projectile_store store;
    hit_scene step;        // from the latest tick to the present
    bool has_step;         // it is built when a step first needs it
    bool is_stepping;      // until the step's last ending is taken
    int32_t leader;        // the slot that last flew on past a kill, while it is due; else HIT_NO_SLOT
    hit_ballistic ended;   // what the latest ending points to
    hit_broadphase covers; // for a blast in a crowd
};

static inline double hit_snap_to_tick(double tick) {
    double whole = (double)(int64_t)(tick + 0.5);
    return fabs(tick - whole) < HIT_TICK_ROUNDING ? whole : tick;
}

// What a projectile sees at a moment of the past, or of the step being made.
hit_scene hit_projectiles_scene(hit_projectiles *projectiles, double tick);

// Whether a body of that scene is still alive, in the same life.
bool hit_body_lives_on(const hit_world *world, const hit_scene *scene, const hit_body *body);

// It flies up to the latest tick at once. Takes `ignored`, which has room for the def's list.
void hit_free_flight_start(hit_projectiles *projectiles, int32_t slot, const hit_launch_def *def, int32_t *ignored);

// Flies them all from the latest tick to the next.
void hit_free_flights_step(hit_projectiles *projectiles);

// For one that is due. If an earlier ending of this step has killed what it was to strike, it flies on.
bool hit_free_flight_passes_on(hit_projectiles *projectiles, hit_due due);

// Completes the ending of one that is due, and starts its next leg if it has one.
void hit_free_flight_end_leg(hit_projectiles *projectiles, hit_ending *ending);
