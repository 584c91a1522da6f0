#include "system/level_job.h"

#include "schema/import_report.h"
#include "system/level_folder.h"

static bool fail(hit_level_job *job) { return hit_fail_within(&job->error, "%s: ", hit_level_job_subject(job)); }

bool hit_level_job_check(hit_level_job *job, const hit_settings *settings) {
    char path[PATH_MAX];
    if (!hit_level_folder_find(settings->levels, job->file, path, &job->error)) return fail(job);
    job->is_current = hit_import_report_is_current(job->cached, path);
    return !job->is_current;
}

void hit_level_job_load(hit_level_job *job, const hit_settings *settings) {
    char path[PATH_MAX];
    if (!job->file ||
        (hit_level_folder_find(settings->levels, job->file, path, &job->error) &&
         hit_import_file(&settings->importer, path, job->is_model, &job->map, &job->report, &job->error))) {
        hit_level_job_run(job);
    } else {
        fail(job);
    }
}
