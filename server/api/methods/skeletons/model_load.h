// A model's file on its way in, for a job that waits for it.
#pragma once

#include "api/call.h"

typedef struct hit_model_load {
    hit_level_job loading; // its error, if `model` is NULL once the job no longer waits
    hit_server *server;
    hit_job *job; // NULL once that has ended
    hit_cached_model *model, *last_read;
    bool is_out; // with the service
    char name[HIT_MAX_NAME + 1];
} hit_model_load;

// On any thread: has `job` wait for the model of that name. NULL for want of memory.
hit_model_load *hit_model_load_create(hit_server *server, hit_job *job, const char *name);
// The rest are for the loop.
void hit_model_load_start(hit_model_load *load);
// The job is done with it, whether or not it has come. `load` may be NULL.
void hit_model_load_end(hit_model_load *load);
