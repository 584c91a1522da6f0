// Writes worlds' recordings on a thread of its own, so that neither a slow disk nor a long import holds up the other.
#pragma once

#include "system/recordings.h"

#include <uv.h>

typedef struct hit_record_writer hit_record_writer;

hit_record_writer *hit_record_writer_start(uv_loop_t *loop, const hit_settings *settings,
                                           const hit_server_callbacks *callbacks, hit_error *error);

// NULL for want of memory.
hit_record_queue *hit_record_writer_open(hit_record_writer *self, const char *world);

// Before the loop's last run. `self` may be NULL, here and below.
void hit_record_writer_stop(hit_record_writer *self);

// Once the server is gone: writes what is left if `keep` says so, but waits only a few seconds for the disk.
void hit_record_writer_finish(hit_record_writer *self, bool keep);
