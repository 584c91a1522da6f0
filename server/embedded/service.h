// One embedded server, with what net/ gives a server that listens. All its work is done on the calling thread.
#pragma once

#include "embedded/settings.h"
#include "system/recordings.h"

#include <stdio.h>

typedef struct hit_local_service {
    hit_server *server;
    hit_local_settings settings;
    hit_level_job *loads; // that wait to be run
    hit_recordings recordings;
    bool is_recording;
    double flush_due; // for the recordings; infinite if there are none
    FILE *log;        // or NULL
} hit_local_service;

// `options` are as hit_local_settings_read takes them. If it fails, there is nothing to stop.
bool hit_local_service_start(hit_local_service *self, const char *options, hit_error *error);
// Close every client first.
void hit_local_service_stop(hit_local_service *self);

// Does all that is due by `now`, and finishes the calls that have begun. Returns when more is due.
double hit_local_service_run(hit_local_service *self, double now);
