// Whether a bot has got there, or is stuck.
#pragma once

#include "world/steering/course.h"

// As if it were setting out for its goal.
void hit_start_afresh(hit_agent *agent);

// What a step that has taken it from `start` to the mover comes to.
hit_bot_news hit_review_step(hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input,
                             const hit_desired_velocity *want, const hit_steering_course *next, hit_vec3 start,
                             double seconds);
