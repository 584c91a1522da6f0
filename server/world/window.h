// The window through which an eye would see a box: a lattice of points just in front of it, so fine that a gap of
// 20 cm shows one. Screens close the points that they cover.
#pragma once

#include "world/screen.h"

enum { HIT_WINDOW_POINTS = 32, HIT_SHADOW_SIDES = 5, HIT_KEPT_SHADOWS = 8 };

// The points (x, y) of a window, from (-1, -1) to (1, 1), at which every `base + per_x x + per_y y` is 0 or more.
typedef struct hit_shadow {
    double base[HIT_SHADOW_SIDES], per_x[HIT_SHADOW_SIDES], per_y[HIT_SHADOW_SIDES];
} hit_shadow;

typedef struct hit_window {
    hit_vec3 eye;
    hit_vec3 ahead, right, up; // from the eye to its middle, and from there to its sides
    int columns, rows;
    uint32_t open[HIT_WINDOW_POINTS]; // by column, a bit for each row
    hit_shadow shadows[HIT_KEPT_SHADOWS];
    size_t shadow_count;
} hit_window;

typedef enum hit_cover { HIT_COVERS_NOTHING, HIT_COVERS_SOME, HIT_COVERS_THE_REST, HIT_COVERS_ALL } hit_cover;

// False if the eye is so near the box that the window cannot be in front of all of it.
bool hit_window_open(hit_window *window, hit_vec3 eye, hit_vec3 center, hit_vec3 half);

hit_cover hit_window_draw(hit_window *window, const hit_screen *screen);

// Closes an open point, if there is one, and gives its place.
bool hit_window_take(hit_window *window, hit_vec3 *point);

// Whether a screen that has been drawn is known to hide a point of the box.
bool hit_window_hides(const hit_window *window, hit_vec3 point);
