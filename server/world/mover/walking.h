// A mover that follows the ground: up stairs and ramps, and down drops.
#pragma once

#include "world/mover/mover.h"

// Walks a horizontal displacement straight on, over what ground there is; past an edge it keeps its height. False if it
// was stopped, and then the contact's distance is how far it went.
bool hit_mover_walk(hit_mover *mover, hit_vec3 displacement, hit_contact *contact);

// One step of a character controller: it walks at the velocity's horizontal part, sliding along walls, and rises or
// falls by the rest, under `gravity`. The velocity loses what was stopped. Returns whether it ends on the ground.
bool hit_mover_step(hit_mover *mover, hit_vec3 *velocity, double gravity, double seconds);
