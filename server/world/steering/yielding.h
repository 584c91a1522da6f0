// How a bot goes among other bots: who has the right of way, and the velocity that gives it to them.
#pragma once

#include "world/steering/ball_mover.h"
#include "world/steering/crowd.h"

// Seconds in which a bot may close the gap to a neighbour.
#define HIT_TIME_GAP 0.08
// In its radii: how far short of a neighbour it halts, so that a queue has room to let someone through.
#define HIT_ELBOW_ROOM 0.3

// Tiers of priority, the first foremost. One that travels drops a tier each time that it stalls, until it gains ground.
enum { HIT_UNYIELDING, HIT_SCATTERING, HIT_TRAVELLING, HIT_RETURNING = 1 << 30, HIT_RESTING };

// Each field settles a tie in those before it, and the less goes first.
typedef struct hit_priority {
    int32_t tier;
    double distance; // that is left to go; for one that returns, less the longer it has been away
    int32_t id;
    int32_t hops; // from the bot whose priority it is, to one that inherits it by making way
} hit_priority;

// What its neighbours know of a bot's latest step.
typedef struct hit_intent {
    hit_vec3 preferred; // its velocity if it were alone
    hit_vec3 claimed;   // and if all gave way that should
    hit_priority priority;
    hit_vec3 passing; // the preferred velocity of the bot whose priority that is
} hit_intent;

typedef enum hit_hindrance { HIT_UNHINDERED, HIT_LEADING, HIT_QUEUEING } hit_hindrance;

// What a bot has around it in one step.
typedef struct hit_surroundings {
    const hit_crowd *crowd;
    const hit_crowd_member *self;
    hit_neighbourhood near;
} hit_surroundings;

// Completes the agent's intent, which has its preferred velocity and its own priority, and returns the velocity to
// take. It steps aside for those whom it would meet within `distance`.
hit_vec3 hit_give_way(hit_agent *agent, const hit_surroundings *around, const hit_ball_mover *mover, double distance,
                      hit_hindrance *hindrance);

// The nearest velocity that enters no neighbour in this time, nor goes deeper into one.
hit_vec3 hit_keep_apart(const hit_neighbourhood *near, hit_vec3 velocity, double seconds);

// The share of a horizontal displacement that does the same.
double hit_free_share(const hit_neighbourhood *near, hit_vec3 displacement);
