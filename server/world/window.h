// The window through which an eye would see a box: a lattice of points just in front of it, so fine that a gap of
// 20 cm shows one. Screens close the points that they cover. All places are from the screens' origin.
#pragma once

#include "world/entity.h"
#include "world/screen.h"
#include "world/shaft.h"

enum { HIT_WINDOW_POINTS = 28, HIT_KEPT_SHADOWS = 8 };

// The points (x, y) of a window, from (-1, -1) to (1, 1), at which `base + per_x x + per_y y` is 0 or more in every
// lane: one for each edge of a screen.
typedef struct hit_shadow {
    hit_quad base, per_x, per_y;
} hit_shadow;

typedef struct hit_window {
    hit_quad eye;
    hit_quad ahead, right, up; // from the eye to its middle, and from there to its sides
    hit_shaft shaft;           // from the eye to it
    int columns, rows;
    hit_int_quad open[HIT_WINDOW_POINTS / 4]; // a lane for each column, and a bit for each row
    hit_shadow shadows[HIT_KEPT_SHADOWS];     // of screens that are wholly before it
    size_t shadow_count;
} hit_window;

typedef enum hit_cover { HIT_COVERS_NOTHING, HIT_COVERS_SOME, HIT_COVERS_THE_REST, HIT_COVERS_ALL } hit_cover;

// False if the eye is so near the box that the window cannot be in front of all of it.
bool hit_window_open(hit_window *window, hit_vec3 eye, hit_vec3 center, hit_vec3 half);

hit_cover hit_window_draw(hit_window *window, const hit_screen *screen);

// Closes an open point, if there is one, and gives its place.
bool hit_window_take(hit_window *window, hit_vec3 *point);

// A bit for each hitbox of a body in the box whose centre no screen drawn is known to hide.
uint64_t hit_window_open_centers(const hit_window *window, const hit_body *body, const hit_pose *pose);
