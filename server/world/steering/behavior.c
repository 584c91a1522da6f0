#include "world/steering/behavior.h"

#include "geometry/tolerance.h"
#include "world/steering/route.h"

#define LONGEST_LEAD 2.0  // seconds ahead of a target that a pursuer aims
#define BRAKING_SHARE 0.8 // of `max_force` that an arrival counts on; the rest corrects its course
#define WANDER_TURN 1.5   // radians a second, at most
#define WANDER_SPELL 0.5  // seconds between changes of mind

// From -1 to 1, by the top bits of Knuth's linear congruential generator.
static double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static hit_desired_velocity wander(hit_agent *agent, double seconds) {
    if (agent->wander.seconds_left <= 0) {
        agent->wander.turn_rate = WANDER_TURN * next_random(&agent->wander.random);
        agent->wander.seconds_left += WANDER_SPELL;
    }
    agent->wander.seconds_left -= seconds;
    agent->wander.heading = hit_turn_left(agent->wander.heading, agent->wander.turn_rate * seconds);
    return (hit_desired_velocity){agent->wander.heading, INFINITY, agent->def.max_speed};
}

double hit_stopping_speed(double distance, double braking, double seconds) {
    double half_step = braking * seconds / 2;
    return hit_min(sqrt(half_step * half_step + 2 * braking * distance) - half_step, distance / seconds);
}

double hit_arrival_speed(const hit_agent *agent, double distance, double receding, double seconds) {
    return hit_max(receding, 0) + hit_stopping_speed(distance, BRAKING_SHARE * agent->def.max_force, seconds);
}

// Where the target will be when the two could meet.
static hit_vec3 lead(const hit_agent *agent, const hit_agent_input *input, hit_vec3 position) {
    hit_vec3 apart = hit_horizontal(hit_sub(position, input->target));
    double approach = hit_dot(input->target_velocity, hit_unit_or(apart, hit_splat(0)));
    double closing = agent->def.max_speed + hit_max(approach, 0);
    double ahead = hit_min(hit_length(apart) / hit_max(closing, HIT_SKIN), LONGEST_LEAD);
    // Short of the meeting, so that an evader is never led to flee towards its pursuer.
    return hit_along(input->target, input->target_velocity, hit_flees(agent) ? ahead / 2 : ahead);
}

hit_desired_velocity hit_find_desired_velocity(hit_agent *agent, const hit_agent_input *input, hit_vec3 position,
                                               double seconds) {
    const hit_steering_def *def = &agent->def;
    hit_vec3 onward = hit_unit_or(agent->velocity, agent->wander.heading);
    if (def->behavior == HIT_WANDER) return wander(agent, seconds);
    if (def->behavior == HIT_STOP || (input->target_lost && !hit_is_on_route(agent)))
        return (hit_desired_velocity){onward, INFINITY, 0};

    bool leads = def->behavior == HIT_PURSUE || def->behavior == HIT_EVADE;
    agent->goal = hit_is_on_route(agent) ? def->waypoints[agent->view.waypoint]
                  : leads                ? lead(agent, input, position)
                                         : input->target;
    hit_vec3 way = hit_horizontal(hit_sub(agent->goal, position));
    if (hit_flees(agent)) return (hit_desired_velocity){hit_unit_or(hit_negate(way), onward), INFINITY, def->max_speed};

    hit_desired_velocity want = {hit_unit_or(way, onward), hit_length(way), def->max_speed};
    // A seeker runs through its target once, and then comes back to rest on it.
    if (!hit_is_on_route(agent) && (def->behavior == HIT_ARRIVE || agent->is_settled)) {
        double receding = hit_dot(input->target_velocity, want.direction);
        want.speed = hit_min(want.speed, hit_arrival_speed(agent, want.distance, receding, seconds));
    }
    return want;
}
