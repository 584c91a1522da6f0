// A world's projectiles. They yield endings; what an ending does to anyone's health is the match's to say.
//
// One step of a world is:
//     hit_projectiles_fly(projectiles);
//     while (hit_projectiles_next_ending(projectiles, &ending)) ...;   // which may kill
//     hit_world_record(world);
#pragma once

#include "world/projectile/ballistics.h"
#include "world/query/query.h"

enum { HIT_MAX_PROJECTILES = 1 << 18, HIT_MAX_PROJECTILE_IGNORES = 256 };

// Says which bodies a projectile passes through, for reasons that the engine does not know.
typedef struct hit_pass_filter {
    bool (*passes)(const struct hit_pass_filter *pass_filter, const hit_body *body); // or NULL
    const void *context;
    int64_t team;
} hit_pass_filter;

typedef struct hit_launch_def {
    hit_path path;          // `to` is unused with a target
    int32_t target;         // the id of the entity to lock on, or 0 to fly free
    double speed, duration; // metres a second, or else (speed 0) seconds
    double radius;
    uint32_t mask;
    const int32_t *ignore; // entity ids, at most HIT_MAX_PROJECTILE_IGNORES
    size_t ignore_count;
    int32_t shooter;                // an id, or 0; never hit
    hit_moment at;                  // the present means the latest tick
    const hit_ballistic *ballistic; // or NULL; it stands for the path and the duration
    hit_pass_filter pass_filter;
} hit_launch_def;

typedef struct hit_flight {
    int64_t id;    // from 1, never used again in a world
    int32_t slot;  // small and dense, for arrays kept beside the projectiles; it passes on after the ending
    hit_path path; // of its present leg; only a ballistic flight has more than one
    double leg[2]; // the fractional ticks at which that starts, and would end
    int32_t target;
    double departure, arrival; // fractional ticks
    double duration;           // seconds
} hit_flight;

typedef struct hit_ending {
    int64_t id;
    int32_t slot;
    double tick;                    // fractional
    bool struck;                    // else it expired
    bool splashes;                  // false for a locked projectile that lost its target
    hit_vec3 point;                 // where the projectile was
    hit_vec3 heading;               // if it struck: the way that it flew, of unit length
    hit_contact contact;            // if it struck; the entity, if any, is alive now, in `contact.body->slot`
    bool goes_on;                   // only a leg has ended: in a rebound if it struck
    const hit_ballistic *ballistic; // or NULL: the flight from here on, until the next ending is taken
} hit_ending;

typedef struct hit_projectiles hit_projectiles;

// Destroy them before their world. NULL for want of memory.
hit_projectiles *hit_projectiles_create(hit_world *world);
void hit_projectiles_destroy(hit_projectiles *projectiles);

size_t hit_projectiles_count(const hit_projectiles *projectiles);

// One launched in the past flies up to the latest tick at once, so take any ending afterwards.
// It fails with the subject "target" (unknown, or dead) or "speed" (too slow ever to arrive), or at a limit.
bool hit_projectile_launch(hit_projectiles *projectiles, const hit_launch_def *def, hit_flight *flight,
                           hit_error *error);

// The flight as it stands (a locked one's `to` follows its target), and its path's `t` at the latest tick.
// False if it has ended, or never was.
bool hit_projectile_get(const hit_projectiles *projectiles, int64_t id, hit_flight *flight, double *t);

// A ballistic flight from `t` of its present leg on. False for any other.
bool hit_projectile_ballistic(const hit_projectiles *projectiles, int32_t slot, double t, hit_ballistic *rest);

// Ends it where it is at the latest tick, without splash. False if it has ended, or never was.
bool hit_projectile_cancel(hit_projectiles *projectiles, int64_t id, hit_ending *ending);

// Flies everything from the latest tick to the next, while entities go from their recorded poses to their present.
void hit_projectiles_fly(hit_projectiles *projectiles);

// Takes the earliest ending that is due. Between calls, entities may be killed but not otherwise written to:
// whatever would have struck them later flies on.
bool hit_projectiles_next_ending(hit_projectiles *projectiles, hit_ending *ending);

// The living bodies that the splash of the ending just taken reaches, by ascending id, each with the distance to its
// nearest part that layer 4 does not cover. `shooter` is NULL, or is met as it is given. The list lasts as long as
// hit_overlap's.
hit_neighbours hit_projectiles_splash(hit_projectiles *projectiles, const hit_ending *ending, double radius,
                                      const hit_entity *shooter, hit_arena *scratch);
