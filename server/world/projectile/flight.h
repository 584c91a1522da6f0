// Where a free flight first touches something.
#pragma once

#include "world/projectile/projectile.h"

// A ball, or a point, on a path.
typedef struct hit_swept_path {
    hit_path path;
    double radius;
    bool sliding;   // it was launched within HIT_SLACK of touching something
    bool continues; // it follows on from another path, so starting on a triangle is no excuse
} hit_swept_path;

typedef struct hit_impact {
    double t;
    hit_contact contact; // its distance is straight from the path's start
} hit_impact;

// The part of a flight that falls between a scene's two history frames.
typedef struct hit_tick_span {
    double t[2];                // of the path, at the span's start and end
    double fraction[2];         // of the way between the history frames, then
    const uint32_t *candidates; // the slots of all the entities that it may touch; NULL if they are yet to be found
    size_t candidate_count;
} hit_tick_span;

static inline double hit_tick_span_fraction(const hit_tick_span *span, double t) {
    double along = span->t[1] > span->t[0] ? (t - span->t[0]) / (span->t[1] - span->t[0]) : 0;
    return span->fraction[0] + along * (span->fraction[1] - span->fraction[0]);
}

// A ballistic flight, as of the start of the leg that it is on.
typedef struct hit_trajectory {
    hit_ballistic flight;
    hit_ballistic_leg leg;
} hit_trajectory;

static inline hit_trajectory hit_trajectory_start(const hit_ballistic *flight) {
    return (hit_trajectory){*flight, hit_ballistic_plan(flight)};
}

// Goes on to the next leg: from a rebound if there is an impact, and else from this one's end. False if the flight ends
// there, and then the trajectory is as it was.
bool hit_trajectory_turn(hit_trajectory *trajectory, const hit_impact *impact);

// The level never moves, so this is asked once for a whole flight.
bool hit_flight_meets_level(const hit_scene *scene, const hit_swept_path *swept, uint32_t mask, hit_impact *impact);

// Entities move as the span is flown, whatever the scene's own fraction. At the same moment, the lower id is hit.
bool hit_flight_meets_entity(const hit_scene *scene, const hit_swept_path *swept, const hit_tick_span *span,
                             const hit_filter *filter, hit_impact *impact);
