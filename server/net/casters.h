// Casts large batches of rays on libuv's thread pool, while worlds go on ticking.
#pragma once

#include "net/hub.h"

#include <stdatomic.h>

enum { HIT_MAX_CASTERS = 64 };

typedef struct hit_casters {
    hit_hub *hub;
    int count;
    TAILQ_HEAD(, hit_ray_job) jobs; // those that may have rays left, in the order of their turns
    atomic_bool must_share;         // there are several
    struct hit_caster {
        uv_work_t work;
        struct hit_casters *all;
        hit_ray_job *job; // NULL while it is idle
        bool ran_out;     // of that job's rays
    } casters[HIT_MAX_CASTERS];
} hit_casters;

// Sizes the pool so that `count` casters and every load of a level each have a thread. Call it before there are any
// threads. Nothing need be stopped: a job ends soon after its client, and the loop runs on until it is handed back.
bool hit_casters_start(hit_casters *casters, hit_hub *hub, int count, hit_error *error);
// Hands the job back to the server in a later turn.
void hit_casters_cast(hit_casters *casters, hit_ray_job *job);
