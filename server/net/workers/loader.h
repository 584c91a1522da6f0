// Imports and builds levels on libuv's thread pool, while worlds go on ticking.
#pragma once

#include "net/loop.h"
#include "system/settings.h"

enum { HIT_LOADS_AT_ONCE = 2, HIT_LOADER_THREADS = 3 * HIT_LOADS_AT_ONCE }; // in each of three queues

// Each kind of work waits apart, so that importers that hang hold up no inline level, and no level that is in use.
typedef struct hit_load_queue {
    hit_level_job *first, *last;
    struct hit_load {
        uv_work_t work;
        struct hit_loader *loader;
        struct hit_load_queue *queue;
        hit_level_job *job; // NULL while it is idle
    } loads[HIT_LOADS_AT_ONCE];
} hit_load_queue;

typedef struct hit_loader {
    hit_loop *loop;
    hit_settings settings;
    hit_load_queue checks, files, inline_levels; // `checks` asks whether a cached level's files have changed
    bool is_stopping;
} hit_loader;

// `loader` starts zeroed. Stop it even if this fails, and finish it once the loop has ended.
bool hit_loader_start(hit_loader *loader, hit_loop *loop, const hit_settings *settings, hit_error *error);
// Hands the job back to the server in a later turn, whatever becomes of it.
void hit_loader_load(hit_loader *loader, hit_level_job *job);
// Ends the imports. The loop runs on until every job has been handed back.
void hit_loader_stop(hit_loader *loader);
void hit_loader_finish(hit_loader *loader);
