// Keeping clear of what lies ahead: one force for a caller that steers for itself, and a way round for a bot.
#pragma once

#include "world/steering/ball_mover.h"

typedef struct hit_avoidance_def {
    hit_vec3 position, velocity;
    double radius, look_ahead; // metres
    double max_avoid;          // metres a second squared
} hit_avoidance_def;

// False, with no force, if the way is clear or the ball stands still.
bool hit_avoid(const hit_scene *scene, const hit_avoidance_def *def, const hit_filter *filter, hit_vec3 *force,
               hit_contact *contact);

// A bot that chose its side afresh at each step would dither in front of a wall, so it keeps to one, and follows the
// obstacle's outline. Zeroed, it has yet to choose.
typedef struct hit_detour {
    int side;       // 1 turns left, -1 right
    double angle;   // from the straight way; 0 while it takes that
    double feeler;  // metres; it only shortens, so that a bot that has come into a tight place sees its openings
    double receded; // metres that it has gone since it turned its back on the straight way
} hit_detour;

typedef struct hit_blocked_way {
    hit_vec3 direction; // horizontal, unit length
    double length;      // to the goal; may be infinite
    double look_ahead, pace;
    double widest_turn; // radians
    const hit_obstacle *obstacle;
} hit_blocked_way;

// The heading nearest to the straight way, on the detour's side, that is clear for a feeler's length. False if there
// is none.
bool hit_detour_heading(hit_detour *detour, const hit_ball_mover *mover, const hit_blocked_way *way, hit_vec3 *heading);

// If the ball only catches an edge, and a step aside would clear its way for `reach` beyond that, takes that side.
// With `by_sight`, a clear line is enough.
void hit_detour_turn_to_opening(hit_detour *detour, const hit_ball_mover *mover, const hit_blocked_way *way,
                                bool by_sight, double reach);

// A horizontal vector, turned to the left.
static inline hit_vec3 hit_turn_left(hit_vec3 v, double angle) {
    return hit_along(hit_scale(v, cos(angle)), hit_left_of(v), sin(angle));
}
