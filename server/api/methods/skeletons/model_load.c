#include "api/methods/skeletons/model_load.h"

#include "api/turns/settle.h"

#include <stdio.h>

static void build(hit_level_job *job) {
    hit_model_load *self = (hit_model_load *)job;
    self->model =
        hit_cached_model_build(self->name, hit_buffer_bytes(&job->map), hit_buffer_bytes(&job->report), &job->error);
    if (!self->model) hit_fail_within(&job->error, "model: %s: ", self->name);
}

static void take_back(hit_level_job *job) {
    hit_model_load *self = (hit_model_load *)job;
    self->is_out = false;
    if (!self->job) {
        hit_model_load_end(self);
        return;
    }
    if (self->model) {
        hit_model_cache_add(&self->server->models, self->model);
        hit_server_log_warnings(self->server, self->name, self->model->report.warnings);
    } else if (job->is_current) {
        self->model = self->last_read;
        self->last_read = NULL;
    } else if (!job->error.code) {
        hit_fail(&job->error, HIT_FULL, "model: was not built");
    }
    hit_job_wake(self->job);
}

hit_model_load *hit_model_load_create(hit_server *server, hit_job *job, const char *name) {
    hit_model_load *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (hit_model_load){{self->name, .is_model = true, build, take_back}, server, job};
    snprintf(self->name, sizeof self->name, "%s", name);
    job->waits = true;
    return self;
}

void hit_model_load_start(hit_model_load *load) {
    hit_server *server = load->server;
    load->last_read = hit_model_cache_take(&server->models, load->name);
    load->loading.cached = load->last_read ? &load->last_read->report : NULL;
    load->is_out = true;
    server->callbacks.load_level(server->callbacks.context, &load->loading);
}

void hit_model_load_end(hit_model_load *load) {
    if (!load) return;
    if (load->job && load->is_out) load->job->waits = false;
    load->job = NULL;
    if (load->is_out) return; // until the service hands it back
    hit_model_cache_release(&load->server->models, load->model);
    hit_model_cache_release(&load->server->models, load->last_read);
    hit_buffer_free(&load->loading.map);
    hit_buffer_free(&load->loading.report);
    free(load);
}
