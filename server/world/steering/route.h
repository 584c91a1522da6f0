// A bot's way through its waypoints. A crowd cannot all pass through one point, so it passes them side by side.
#pragma once

#include "world/steering/agent.h"

static inline bool hit_is_on_route(const hit_agent *agent) {
    return agent->view.waypoint < (int64_t)agent->def.waypoint_count;
}

// From its first waypoint to its end, but for the way to a target that is an entity.
double hit_route_length(const hit_steering_def *def);

void hit_route_advance(hit_agent *agent, const hit_agent_input *input);

// Takes up its last waypoint again if it has had to back off behind that, and the way on is blocked.
bool hit_route_retreat(hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input);

// Where others jostle it near its waypoint, the direction that takes it past in a lane of its own, if that is clear.
bool hit_route_lane(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input, hit_vec3 *lane);

// Whether it is still short of its waypoint, and would turn into something at once, such as a door's jamb, if it went
// on.
bool hit_route_is_hemmed_in(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input);

// Whether it has been jostled, has come abreast of its waypoint, and has a clear way on.
bool hit_route_is_abreast(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input);
