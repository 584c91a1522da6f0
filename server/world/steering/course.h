// How a bot follows its desired velocity, among obstacles and then among neighbours.
#pragma once

#include "world/steering/behavior.h"

#define HIT_AT_THE_POINT 0.02 // metres

typedef struct hit_steering_course {
    hit_vec3 velocity;
    bool swerves;       // it is the avoidance force that turns it
    bool at_taken_goal; // it touches what stands on its goal
    bool by_entity;     // which is no part of the level
    bool among_settled; // some near it have settled at its goal
    bool yields;        // its neighbours have changed it
    hit_hindrance hindrance;
} hit_steering_course;

static inline bool hit_avoids(const hit_agent *agent) { return agent->def.max_avoid > 0 && agent->def.look_ahead > 0; }

// Looks ahead, and goes round what it finds.
hit_steering_course hit_set_course(hit_agent *agent, const hit_ball_mover *mover, const hit_desired_velocity *want,
                                   double seconds);

// Adds the way out of the obstacle that it overlaps.
hit_vec3 hit_escape(const hit_agent *agent, const hit_ball_mover *mover, hit_vec3 velocity);

// Changes a course that suits the obstacles to suit the neighbours too. It steps aside for those whom it would meet
// within `passing` metres.
void hit_heed_neighbours(hit_agent *agent, const hit_ball_mover *mover, const hit_surroundings *around, double passing,
                         hit_steering_course *next);
