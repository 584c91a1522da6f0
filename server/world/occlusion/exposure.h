// How near a blast gets to a body: to the nearest part of it that no cover hides.
#pragma once

#include "world/query/query.h"

typedef struct hit_blast {
    const hit_scene *scene;
    hit_filter cover;
    hit_vec3 center;    // from which distances are measured
    hit_vec3 viewpoint; // from which a part must be in sight
    double radius;
} hit_blast;

// More than the radius if all of the body within it is hidden. A part that is under 10 cm across may be missed.
double hit_exposed_distance(const hit_blast *blast, const hit_entity *entity);
