// A world: a level, the entities on it, and their recorded past.
#pragma once

#include "world/level/level.h"
#include "world/simd.h"

enum { HIT_MAX_TICK_RATE = 256, HIT_MAX_HISTORY_SECONDS = 10 };
enum { HIT_MAX_FIRST_TICK = INT32_MAX }; // a double then tells fractions of a tick apart to a millionth

// Bytes of history that several worlds share, on any threads. A write that would pass a limit is refused. The last
// eighth is for worlds that have little, so that a few large ones cannot keep all others from their players.
typedef struct hit_budget {
    _Atomic size_t used;
    size_t limit, world_limit;
} hit_budget;

typedef struct hit_world_def {
    hit_level *level;     // the world takes a hold of its own
    const hit_simd *simd; // NULL for the best
    hit_budget *budget;   // outlives the world; NULL for no limit
    double tick_rate;     // ticks a second
    double history;       // seconds
    int64_t first_tick;
} hit_world_def;

// A moment to look at: `fraction` of the way from tick `earlier` to tick `later`. Zeroed, it is the present.
typedef struct hit_moment {
    bool past;
    int64_t earlier, later;
    double fraction;
} hit_moment;

#define HIT_PRESENT ((hit_moment){0})

typedef struct hit_world hit_world;

// Its first tick is empty.
hit_world *hit_world_create(const hit_world_def *def, hit_error *error);
void hit_world_destroy(hit_world *world);

const hit_world_def *hit_world_settings(const hit_world *world);
// The latest recorded tick.
int64_t hit_world_tick(const hit_world *world);
// The time from the first tick to that one, by which clips run.
double hit_world_seconds(const hit_world *world, int64_t tick);
// The oldest moment that may be asked for, as a fractional tick.
double hit_world_oldest(const hit_world *world);

// How many entities are not at rest, and so cost a tick something.
size_t hit_world_awake(const hit_world *world);

// Records the present as the next tick. It allocates nothing.
void hit_world_record(hit_world *world);

// The two forms of `at`. They fail, with the subject "at", outside the history. Every moment given to the world
// must come from one of them, since its latest tick.
bool hit_world_moment(const hit_world *world, double tick, hit_moment *moment, hit_error *error);
bool hit_world_moment_between(const hit_world *world, int64_t earlier, int64_t later, double fraction,
                              hit_moment *moment, hit_error *error);

// A past moment as a fractional tick.
static inline double hit_moment_tick(hit_moment moment) {
    return (double)moment.earlier + moment.fraction * (double)(moment.later - moment.earlier);
}
