// Firing a weapon, for players and for a host's bots alike.
#pragma once

#include "match/replication/report.h"
#include "match/rewind.h"
#include "match/weapons/guns.h"

// A shot whose muzzle and moment have been settled.
typedef struct hit_shot {
    int32_t slot;             // the shooter's
    const hit_player *viewer; // who is told the outcome; NULL if a host fires
    const hit_weapon *weapon;
    hit_gun *gun; // it has been checked
    hit_vec3 origin, direction;
    const hit_vec3 *eye;    // a player's, if `origin` is elsewhere
    double time;            // when the shooter was there, on the match's clock
    const hit_vec3 *camera; // if not NULL, `direction` is from here
    int32_t target;         // for a locked weapon
    hit_moment at;
    hit_at asked; // and why `at` is not that, for the shot log
    hit_clamp_reason clamp;
    hit_filter known; // its predicate passes the entities that the viewer knows
} hit_shot;

typedef struct hit_shot_result {
    hit_list hits;       // of hit_strike; `items` is NULL for a weapon that flies
    hit_list directions; // of hit_vec3; only where they are not as they were asked for
    int64_t projectile, ammo;
    bool has_ammo;
} hit_shot_result;

// Announces all that comes of it. The outcome's lists are in `scratch`. A shot that fails changes nothing. Its
// `origin` becomes the eye if that cannot see what the muzzle points at.
bool hit_shot_fire(hit_match *match, hit_shot *shot, hit_arena *scratch, hit_shot_result *outcome, hit_error *error);
