// How far a player may still move: by its own speeds, by pushes, and with what carries it.
#pragma once

#include "match/match.h"

enum { HIT_MOST_PUSHES = 8 };

// Metres by which a client's float32 may be off.
#define HIT_ROUNDING 1e-3

// Metres that may still be moved along one axis.
typedef struct hit_axis_allowance {
    double left;
    double speed;                      // at which it grows, at most
    double former_speed, former_until; // a higher speed holds until the player can have heard of the change
} hit_axis_allowance;

// A velocity that comes on top of a player's own, and the seconds of it that are unspent.
typedef struct hit_boost {
    hit_vec3 velocity;
    double horizontal_seconds, vertical_seconds;
} hit_boost;

typedef struct hit_push {
    hit_boost boost;
    double given, heard; // on the match's clock
} hit_push;

// What is spent by a move, so a copy may be tried and thrown away.
typedef struct hit_allowance {
    hit_axis_allowance horizontal, rise, fall;
    double pace;            // the share of `horizontal.speed` that its stance has
    double carried_seconds; // that a platform may still carry it
    double earned_until;
    size_t push_count;
    hit_push pushes[HIT_MOST_PUSHES];
} hit_allowance;

// Credits the time gone by. Call it before the others.
void hit_allowance_earn(hit_allowance *allowance, const hit_match *match);
void hit_allowance_fill(hit_allowance *allowance, const hit_match *match);

// `heard` is when the player can have heard of them.
void hit_allowance_set_speeds(hit_allowance *allowance, const hit_match *match, hit_speeds speeds, double heard);
void hit_allowance_set_stance(hit_allowance *allowance, const hit_match *match, const hit_stance *stance);

void hit_allowance_push(hit_allowance *allowance, const hit_match *match, hit_vec3 velocity, double heard);
// Ends the pushes that a player who was on its feet at `time` has no more use for.
void hit_allowance_end_pushes(hit_allowance *allowance, const hit_match *match, double time, bool has_landed);

// Pays for a step, and for `detour` more metres of horizontal way. `carriage` is how a platform has moved meanwhile,
// and may be zeroed. False if there is too little left.
bool hit_allowance_spend(hit_allowance *allowance, hit_vec3 step, double detour, hit_boost carriage);

// The fastest that the player may now go by itself or by pushes, along each axis. Its horizontal speed is in
// `direction`.
hit_speeds hit_allowance_speeds(const hit_allowance *allowance, const hit_match *match, hit_vec3 direction);
