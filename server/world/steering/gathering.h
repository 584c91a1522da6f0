// How bots with one target come to rest round it. Without this, all but the first would push or circle for ever.
#pragma once

#include "world/steering/yielding.h"

// If each stopped at the first that it met, the crowd would grow back along their way, and block it. So a newcomer goes
// round the disc that the crowd would fill, until it finds room within that. Zeroed, it knows of no crowd.
typedef struct hit_orbit {
    double radius;
    double waited; // seconds among those who have settled, since it last gained
} hit_orbit;

typedef struct hit_gathering {
    hit_vec3 direction;
    double speed; // the most at which it may go on; infinite if nothing bars its way
    bool is_near; // to a bot that has settled on the same errand
    bool touches; // such a bot or its target, and can get no nearer
} hit_gathering;

// For an agent on its last leg, whose goal lies so far in a horizontal direction.
hit_gathering hit_join_gathering(hit_agent *agent, const hit_surroundings *around, const hit_ball_mover *mover,
                                 hit_vec3 direction, double distance, double seconds);
