// Bodies that run about and turn as players do. Their paths are worked out beforehand, so both sides get the same.
#pragma once

#include "bench.h"

// A capsule that leans forward, so that turning moves it.
extern const hit_hitbox bench_hitbox;
extern const hit_body_def bench_body;
#define BENCH_EYE_HEIGHT 1.5

// Body `i` is the entity with the id `i + 1`.
typedef struct bench_crowd {
    size_t count, ticks;
    hit_pose *poses;
    int32_t *slots; // once spawned
} bench_crowd;

// Over a square with 100 square metres to a body.
bench_crowd bench_crowd_on_plain(size_t count, size_t ticks, test_random *random);
bench_crowd bench_crowd_on_map(const bench_map *map, size_t count, size_t ticks, test_random *random);
void bench_crowd_free(bench_crowd *crowd);

static inline const hit_pose *bench_crowd_poses(const bench_crowd *crowd, size_t tick) {
    return crowd->poses + tick * crowd->count;
}

void bench_crowd_spawn(bench_crowd *crowd, hit_world *world, const hit_body_def *body);
// Moves every body to where it is at the crowd's `tick`, and records nothing.
void bench_crowd_move(const bench_crowd *crowd, hit_world *world, size_t tick);

// A shot at the crowd as it was at a moment of its past.
typedef struct bench_shot {
    hit_ray ray;
    double tick; // fractional
} bench_shot;

// From 5 to 50 m off a body, at up to `rewind` ticks before `now`, and reaching 100 m. Half are aimed at that body,
// none too well; the rest go anywhere level.
bench_shot bench_crowd_shot(const bench_crowd *crowd, size_t now, double rewind, test_random *random);
