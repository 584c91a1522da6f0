// How one bot follows its orders.
#pragma once

#include "world/steering/avoidance.h"
#include "world/steering/bots.h"
#include "world/steering/gathering.h"

// What goes ahead at this share of a bot's speed is followed, not passed.
#define HIT_SAME_PACE 0.9

// Whether a bot is getting anywhere.
typedef struct hit_progress {
    double gain;     // metres nearer to its goal than it had ever been; negative while a detour leads away
    double strayed;  // metres gone since it last gained
    double waited;   // and seconds
    int stalls;      // since then
    int reversals;   // of a detour that led nowhere, since then
    hit_vec3 anchor; // where it has been
    double idle;     // for this many seconds
} hit_progress;

struct hit_agent {
    hit_steering_def def;
    hit_vec3 velocity; // horizontal
    double rise;       // metres a second, of one that walks
    hit_detour detour;
    hit_progress progress;
    hit_bot_news trouble; // why it is stuck, if it is
    bool is_jostled;      // by another body, since it set out for its waypoint
    hit_vec3 leg_start;   // from where it did
    hit_vec3 goal;        // of its latest step
    double beyond_goal;   // metres of its route
    struct {
        hit_vec3 start, through; // the way that it passed that leg's waypoint; zero if there was none
        double beyond_goal;
    } last_leg;
    double nearest;   // metres that were left to go, at the least of late
    bool is_settled;  // it has arrived; unlike the view's flag, this outlasts orders that are much the same
    double short_by;  // metres, if others stood in the way
    double away;      // seconds since it was last there
    bool overlaps;    // a neighbour, in its latest step
    bool is_piled;    // it overlaps too many others to heed them
    hit_vec3 scatter; // its velocity then, as a share of its top speed
    hit_intent intent;
    hit_orbit orbit;
    struct {
        hit_vec3 normal;
        double seconds_left;
    } wall; // that it last ran into, and makes way along
    struct {
        uint64_t random;
        hit_vec3 heading;
        double turn_rate, seconds_left;
    } wander;
    hit_steering_view view;
};

// What an agent is told of the world for one step.
typedef struct hit_agent_input {
    hit_vec3 offset;                  // from the entity's position to its ball
    bool target_lost;                 // it is dead or removed
    hit_vec3 target, target_velocity; // the orders' point, or where their entity is
    const hit_crowd *crowd;
    const hit_crowd_member *self;
} hit_agent_input;

// Orders much like the last do not interrupt a detour, so a host may send them at every tick.
void hit_agent_order(hit_agent *agent, const hit_steering_def *def, const hit_pose *pose);

// For one that has died: it starts again from rest, with the same orders.
void hit_agent_halt(hit_agent *agent);

// Whether it stands still, and will not make way.
static inline bool hit_agent_stands(const hit_agent *agent) {
    return (agent->def.behavior == HIT_STOP || agent->def.max_speed == 0) &&
           hit_same_point(agent->velocity, hit_splat(0));
}

// Moves the mover.
hit_bot_news hit_agent_step(hit_agent *agent, hit_ball_mover *mover, const hit_agent_input *input, double seconds);
