// A server's recordings on their way to the disk: take what the server has added, write that, and collect.
// Only writing may be done on another thread, and the server may go on meanwhile.
#pragma once

#include "api/server.h"
#include "system/record_file.h"
#include "system/settings.h"

typedef struct hit_recording hit_recording;

typedef struct hit_recordings {
    hit_record_folder folder; // the writer's
    void (*log)(void *context, const char *line);
    void *context;
    uint64_t opened;
    hit_backlog backlog;
    hit_recording *all; // new ones go in front, so that they do not disturb a batch
} hit_recordings;

// Makes the folder if it is not there. An error does not name the setting, and leaves nothing to stop.
bool hit_recordings_start(hit_recordings *self, const hit_settings *settings, const hit_server_callbacks *callbacks,
                          hit_error *error);
// Once the server is gone. What has not been written is lost.
void hit_recordings_stop(hit_recordings *self);

// NULL for want of memory.
hit_record_queue *hit_recordings_open(hit_recordings *self, const char *world);

// Returns the batch to write, or NULL if there is no recording.
hit_recording *hit_recordings_take(hit_recordings *self);
void hit_recordings_write(hit_recordings *self, hit_recording *batch);
// Tells the server which have failed, and frees those that have finished.
void hit_recordings_collect(hit_recordings *self);
