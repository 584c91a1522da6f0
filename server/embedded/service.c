#include "embedded/service.h"

#include "system/clock.h"
#include "system/inputs.h"
#include "system/level_job.h"

#include <errno.h>
#include <math.h>

static void queue_load(void *context, hit_level_job *job) {
    hit_local_service *self = context;
    job->next = self->loads;
    self->loads = job;
}

// Callers ask for their output, so nobody needs waking.
static void ignore_wake(void *context, void *link) { (void)context, (void)link; }

static void log_line(void *context, const char *line) {
    FILE *log = ((hit_local_service *)context)->log;
    if (!log) return;
    fprintf(log, "%s\n", line);
    fflush(log);
}

static hit_record_queue *open_recording(void *context, const char *world) {
    return hit_recordings_open(&((hit_local_service *)context)->recordings, world);
}

static bool open_log(hit_local_service *self, hit_error *error) {
    const char *path = self->settings.log;
    return !path || (self->log = fopen(path, "ae")) ||
           hit_fail(error, HIT_INVALID, "log: %s: %s", path, strerror(errno));
}

static bool create_server(hit_local_service *self, const hit_inputs *inputs, hit_error *error) {
    const hit_settings *settings = &self->settings.common;
    hit_server_callbacks callbacks = {self, queue_load, ignore_wake, log_line,
                                      .open_recording = settings->record ? open_recording : NULL};
    if (settings->record) {
        if (!hit_recordings_start(&self->recordings, settings, &callbacks, error))
            return hit_fail_within(error, "record: ");
        self->is_recording = true;
        self->flush_due = 0;
    }
    self->server = hit_inputs_create_server(settings, inputs, callbacks, error);
    return self->server != NULL;
}

bool hit_local_service_start(hit_local_service *self, const char *options, hit_error *error) {
    *self = (hit_local_service){.flush_due = INFINITY};
    const hit_settings *settings = &self->settings.common;
    hit_inputs inputs = {0};
    bool started = hit_local_settings_read(options, &self->settings, error) &&
                   hit_inputs_read(settings, &inputs, error) && hit_inputs_import(settings, &inputs, error) &&
                   open_log(self, error) && create_server(self, &inputs, error);
    hit_inputs_free(&inputs);
    if (!started) hit_local_service_stop(self);
    return started;
}

static void flush_recordings(hit_recordings *recordings) {
    hit_recordings_write(recordings, hit_recordings_take(recordings));
    hit_recordings_collect(recordings);
}

void hit_local_service_stop(hit_local_service *self) {
    bool has_served = self->server != NULL;
    hit_server_destroy(self->server);
    if (has_served) flush_recordings(&self->recordings);
    if (self->is_recording) hit_recordings_stop(&self->recordings);
    if (self->log) fclose(self->log);
    hit_local_settings_free(&self->settings);
}

static void run_load(hit_local_service *self, double now) {
    const hit_settings *settings = &self->settings.common;
    hit_level_job *job = self->loads;
    self->loads = job->next;
    if (!job->cached || hit_level_job_check(job, settings)) hit_level_job_load(job, settings);
    if (job->file && job->error.code) log_line(self, job->error.text);
    hit_server_level_done(self->server, job, now);
}

// The time stands still meanwhile, so that ticks which take too long cannot keep the caller for ever.
double hit_local_service_run(hit_local_service *self, double now) {
    double due;
    for (;;) {
        while (self->loads) run_load(self, now);
        due = hit_server_deadline(self->server);
        if (due > now) break;
        hit_server_set_unix_epoch(self->server, hit_unix_epoch());
        hit_server_advance(self->server, now);
    }
    if (self->flush_due <= now) {
        flush_recordings(&self->recordings);
        self->flush_due = now + HIT_RECORD_FLUSH_MILLISECONDS / 1e3;
    }
    return fmin(due, self->flush_due);
}
