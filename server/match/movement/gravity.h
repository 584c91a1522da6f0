// Whether a player can be as high as it says, and where it falls if not.
#pragma once

#include "match/players.h"
#include "world/mover/mover.h"

// What holds a player up.
typedef struct hit_support {
    double height;        // from which it may jump
    const hit_body *body; // NULL for the level
    bool is_found;
    bool is_firm; // the feet rest on it, and are not merely near
} hit_support;

// A player's body at one moment.
typedef struct hit_move_context {
    const hit_match *match;
    const hit_player *player;
    hit_moment at;
    hit_mover mover;
} hit_move_context;

// `ground` is what hit_mover_ground found within HIT_FOOTING_REACH, or NULL.
hit_support hit_move_support(const hit_move_context *walker, const hit_contact *ground);
// The same, with a look at the ground of its own.
hit_support hit_move_find_support(const hit_move_context *walker);

// Starts the jump that the player could make from there.
void hit_move_stand(const hit_move_context *walker, const hit_support *support, hit_jump *jump);

// Follows the walker's move from `from`, which ends with that support. False if it ends too high.
bool hit_move_follow(const hit_move_context *walker, hit_vec3 from, const hit_support *support, hit_jump *jump);

// Where its feet come to rest if it falls; or with nothing below, some way down.
hit_vec3 hit_move_drop(const hit_move_context *walker);
