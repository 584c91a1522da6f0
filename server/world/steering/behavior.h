// Where a bot's orders would take it.
#pragma once

#include "world/steering/agent.h"

// Where a behaviour would go if nothing were in the way.
typedef struct hit_desired_velocity {
    hit_vec3 direction; // horizontal; unit length
    double distance;    // infinite if it has no goal to reach
    double speed;
} hit_desired_velocity;

static inline bool hit_flees(const hit_agent *agent) {
    return agent->def.behavior == HIT_FLEE || agent->def.behavior == HIT_EVADE;
}

// The fastest from which steps of this length can brake to a halt within the distance.
double hit_stopping_speed(double distance, double braking, double seconds);

// The same at the rate that an arrival counts on, behind something that recedes at a speed.
double hit_arrival_speed(const hit_agent *agent, double distance, double receding, double seconds);

hit_desired_velocity hit_find_desired_velocity(hit_agent *agent, const hit_agent_input *input, hit_vec3 position,
                                               double seconds);
