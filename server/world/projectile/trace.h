// The flight that a projectile would make, if nothing moved.
#pragma once

#include "world/projectile/flight.h"

// It is on one leg of the flight, which has been swept.
typedef struct hit_tracer {
    hit_scene scene;
    hit_filter filter;
    hit_vec3 origin;
    hit_swept_path swept;
    double start, duration; // of the leg, in seconds from the launch
    double first_t;         // entities before this are passed
    hit_impact end;         // `t` is 1 if it strikes nothing
    bool struck, is_ballistic;
    hit_trajectory trajectory;
} hit_tracer;

// It fails as a launch would. With `at`, entities stand as they did then. It borrows `def`, whose `ignore` is
// ascending.
bool hit_tracer_launch(hit_world *world, const hit_launch_def *def, hit_tracer *tracer, hit_error *error);

// The rest of the free flight whose ending was just taken, had no body been in its way.
hit_tracer hit_tracer_unhindered(hit_projectiles *projectiles, const hit_ending *ending);

void hit_tracer_sweep(hit_tracer *tracer);

// False if the flight ends with this leg.
bool hit_tracer_next_leg(hit_tracer *tracer);

// Seconds from the launch to the leg's end.
static inline double hit_tracer_seconds(const hit_tracer *tracer) {
    return tracer->start + tracer->end.t * tracer->duration;
}

// Takes it to the flight's end. Returns points on the way, whose chords keep within 1 cm of it, or NULL for want of
// memory. Within a leg they are at even steps of time.
hit_vec3 *hit_tracer_points(hit_tracer *tracer, hit_arena *scratch, size_t *count);
