// A match's latest shots, each with what it takes to explain it once the history has moved on.
#pragma once

#include "match/forensics/approach.h"
#include "match/rewind.h"
#include "match/weapons/damage.h"

enum {
    HIT_KEPT_SHOTS = 256,
    HIT_MAX_BYSTANDERS = 8, // kept for one shot
    HIT_NEAR_METRES = 2,    // from a shot, within which a body is a bystander
    HIT_FAR_METRES = 32,    // the same, for a shot that has nobody nearer ahead of it
};

// In telling whom a shot was meant for, a metre beyond its end counts as this many metres off its line.
#define HIT_PER_METRE_BEYOND 0.1

// A body near a shot, at each moment that bears on the verdict. Where it was not there, `body` is NULL.
typedef struct hit_bystander {
    int32_t id;
    hit_entity rewound, present, asked;
} hit_bystander;

typedef struct hit_pellet {
    hit_vec3 direction;
    double length; // as far as it got
} hit_pellet;

typedef struct hit_logged_hit {
    hit_contact contact; // of a splash, only the body
    hit_damage_result dealt;
    bool is_splash;
} hit_logged_hit;

// What had become of a locked projectile's target when it arrived.
typedef enum hit_target_loss {
    HIT_TARGET_KEPT,
    HIT_TARGET_DEAD,
    HIT_TARGET_REMOVED,
    HIT_TARGET_ELSEWHERE
} hit_target_loss;

typedef struct hit_logged_leg {
    hit_path path;
    double start, end; // ticks
} hit_logged_leg;

// A projectile, and the body that it has come nearest to.
typedef struct hit_logged_flight {
    hit_flight flight;
    hit_buffer legs;        // those after the first
    double followed, ended; // ticks; it has not ended while that is infinity
    hit_entity passed;
    hit_approach approach;
    double passed_at;
    int32_t aimed_at; // a body that is measured as the flight passes it, however far off; or 0
    bool is_past_aim, has_rebounded, cancelled;
    hit_target_loss loss;
} hit_logged_flight;

// How a shot left.
typedef struct hit_shot_params {
    const char *weapon;      // it outlives the match's shots
    const hit_body *shooter; // or NULL
    hit_vec3 origin;
    double range, radius;
    hit_at asked;
    hit_moment at;
    hit_clamp_reason clamp;
} hit_shot_params;

typedef struct hit_logged_shot {
    int64_t id, tick, tag;
    hit_shot_params fired;
    double round_trip;
    bool has_tag, has_round_trip;
    hit_logged_flight flown;                     // its id is 0 for a weapon that does not fly
    hit_buffer pellets, logged_hits, bystanders; // arrays of the above
    hit_buffer ignored;                          // the ids of those whom it could not hit, ascending
} hit_logged_shot;

typedef struct hit_shot_entry {
    hit_shot_params fired;
    const hit_player *viewer; // or NULL
    hit_list directions;
    const double *lengths; // one for each of those; or else NULL, and there is a flight
    const hit_flight *flight;
    hit_list ignore; // ids, ascending
    double spread;   // of its pellets
} hit_shot_entry;

// Keeps a shot that has gone off, before any of its hits, under the match's next number. For want of memory, it may
// not be kept, or be dropped later.
void hit_shot_log_add(hit_match *match, const hit_shot_entry *entry);

// These do nothing if the attack is no shot, or one that is no longer kept.
void hit_shot_log_hit(hit_match *match, const hit_attack *attack, const hit_logged_hit *logged);
void hit_shot_log_leg(hit_match *match, const hit_attack *attack, const hit_ending *ending);
void hit_shot_log_ending(hit_match *match, const hit_attack *attack, const hit_ending *ending);

// Follows the projectiles up to the tick just recorded.
void hit_shot_log_step(hit_match *match);

// NULL if it is not kept.
hit_logged_shot *hit_shot_log_find(const hit_match *match, int64_t id);

// Whether any hitbox's centre is in front of the muzzle. Nobody misses what is behind them.
bool hit_is_ahead_of_shot(const hit_logged_shot *shot, const hit_entity *entity);

// Where a projectile is at a tick of its flight.
hit_vec3 hit_flight_point(const hit_logged_flight *flown, double tick);

void hit_shot_log_free(hit_match *match);
