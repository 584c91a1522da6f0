#include "net/workers/loader.h"

#include "system/clock.h"
#include "system/level_job.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

// On a thread of the pool.
static void run_load(uv_work_t *work) {
    const struct hit_load *load = work->data;
    const hit_loader *loader = load->loader;
    hit_level_job *job = load->job;
    if (job->error.code) return;
    if (load->queue == &loader->checks) {
        hit_level_job_check(job, &loader->settings);
    } else {
        hit_level_job_load(job, &loader->settings);
    }
}

static void start_waiting_loads(hit_loader *loader, hit_load_queue *queue);

static void enqueue(hit_loader *loader, hit_load_queue *queue, hit_level_job *job) {
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    start_waiting_loads(loader, queue);
}

static void finish_load(uv_work_t *work, int status) {
    (void)status;
    struct hit_load *load = work->data;
    hit_loader *loader = load->loader;
    hit_level_job *job = load->job;
    bool is_stale = load->queue == &loader->checks && !job->is_current && !job->error.code;
    load->job = NULL;
    if (job->file && job->error.code) hit_log_line(&loader->loop->log, "%s", job->error.text);
    start_waiting_loads(loader, load->queue);
    if (is_stale)
        enqueue(loader, &loader->files, job);
    else
        hit_server_level_done(loader->loop->server, job, hit_now());
}

static void start_waiting_loads(hit_loader *loader, hit_load_queue *queue) {
    for (struct hit_load *load = queue->loads; queue->first && load < queue->loads + HIT_LOADS_AT_ONCE; load++) {
        if (load->job) continue;
        *load = (struct hit_load){{.data = load}, loader, queue, queue->first};
        queue->first = queue->first->next;
        if (loader->is_stopping)
            hit_fail(&load->job->error, HIT_FULL, "%s: the server is stopping", hit_level_job_subject(load->job));
        uv_queue_work(loader->loop->uv, &load->work, run_load, finish_load);
    }
}

void hit_loader_load(hit_loader *loader, hit_level_job *job) {
    enqueue(loader, job->cached ? &loader->checks : job->file ? &loader->files : &loader->inline_levels, job);
}

bool hit_loader_start(hit_loader *loader, hit_loop *loop, const hit_settings *settings, hit_error *error) {
    int cancel = eventfd(0, EFD_CLOEXEC);
    if (cancel < 0) return hit_fail(error, HIT_FULL, "cannot start loading levels: %s", strerror(errno));
    *loader = (hit_loader){loop, *settings};
    loader->settings.importer.cancel = cancel;
    return true;
}

void hit_loader_stop(hit_loader *loader) {
    loader->is_stopping = true;
    if (loader->loop) eventfd_write(loader->settings.importer.cancel, 1);
}

void hit_loader_finish(hit_loader *loader) {
    if (loader->loop) close(loader->settings.importer.cancel);
}
