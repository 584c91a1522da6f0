// The work on a level job that needs the disk. It blocks, and may run on any thread. A failure is left in the job.
#pragma once

#include "api/server.h"
#include "system/settings.h"

// What an error about it starts with.
static inline const char *hit_level_job_subject(const hit_level_job *job) { return job->is_model ? "model" : "level"; }

// For one that has `cached`: sets `is_current`. Returns whether it must still be loaded.
bool hit_level_job_check(hit_level_job *job, const hit_settings *settings);

// Imports its file, if it has one, and runs it.
void hit_level_job_load(hit_level_job *job, const hit_settings *settings);
