// Where an eye could soon get to, as a sample of the places at the edge of that; and whether two could see each other
// from there.
#pragma once

#include "world/occlusion/bundle.h"

enum { HIT_MOST_DIRECTIONS = HIT_MOST_ENDS - 1 };

typedef struct hit_reach_def {
    hit_vec3 origin;
    double travel;           // metres along any one way
    double horizontal, rise; // the most of that sideways, and upward
    size_t directions;       // how many ways are tried
} hit_reach_def;

// Each way goes straight, and then along whatever of layer 8 stops it.
typedef struct hit_reach {
    hit_reach_def def;
    hit_quad bends[HIT_MOST_DIRECTIONS], ends[HIT_MOST_DIRECTIONS]; // from the origin
    hit_quad walls[HIT_MOST_DIRECTIONS]; // the normal of what blocks sight right by each end, or zero
    uint64_t tried, barred;              // ways, for a head's width
} hit_reach;

void hit_reach_find(hit_reach *reach, const hit_scene *scene, hit_reach_def def);

// Whether a line of sight joins a place of the one to a place of the other.
bool hit_reaches_see(hit_occlusion_query *query, hit_reach *near, hit_reach *far);
