// Screens: flat, convex pieces of what blocks sight. One that covers a view proves it blocked, with no more rays.
#pragma once

#include "world/query.h"

typedef struct hit_screen {
    hit_vec3 corners[4]; // in order round it; a triangle has its last twice
} hit_screen;

// Names a screen that is part of the level, and so lasts. 0 names none.
typedef uint32_t hit_screen_id;

typedef struct hit_blocker {
    hit_screen screen; // where the line is blocked
    hit_screen_id id;
    bool has_screen;
    bool buried; // the line starts inside it
} hit_blocker;

// As hit_sees_point, the other way about, and saying what blocks.
bool hit_find_blocker(const hit_scene *scene, hit_vec3 from, hit_vec3 to, const hit_filter *filter,
                      hit_blocker *blocker);

hit_screen hit_level_screen(const hit_level *level, hit_screen_id id);
