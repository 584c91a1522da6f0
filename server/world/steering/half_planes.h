// Limits on a horizontal velocity, and the one nearest to the desired one that keeps within them.
#pragma once

#include "geometry/vector.h"

typedef struct hit_half_plane {
    hit_vec3 normal; // horizontal, unit length
    double most;     // of a velocity along it
} hit_half_plane;

// The earlier matter more. One that cannot be kept with those before it is eased to zero, if it is below, or else is
// given up.
hit_vec3 hit_nearest_within(hit_half_plane *planes, int count, hit_vec3 wanted);
