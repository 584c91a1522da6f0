#include "net/casters.h"

#include "net/clock.h"
#include "net/loader.h"

#include <stdio.h>
#include <stdlib.h>

enum { PARTS_A_TURN = 8 }; // a few milliseconds, beside which the trip through the loop costs little

// On a thread of the pool. A job that is alone keeps it to the end, so that it never waits for a busy loop.
static void take_turn(uv_work_t *work) {
    struct hit_caster *caster = work->data;
    do {
        for (int i = 0; i < PARTS_A_TURN && !caster->ran_out; i++) caster->ran_out = !hit_ray_job_run(caster->job);
    } while (!caster->ran_out && !caster->all->must_share);
}

static void give_turns(hit_casters *all);

static void end_turn(uv_work_t *work, int status) {
    (void)status;
    struct hit_caster *caster = work->data;
    hit_casters *all = caster->all;
    hit_ray_job *job = caster->job;
    caster->job = NULL;
    if (caster->ran_out && job->is_queued) {
        TAILQ_REMOVE(&all->jobs, job, queued);
        job->is_queued = false;
    }
    if (--job->threads == 0 && !job->is_queued) hit_server_rays_done(all->hub->server, job, hit_now());
    give_turns(all);
}

static void give_turns(hit_casters *all) {
    if (TAILQ_EMPTY(&all->jobs)) return;
    all->must_share = TAILQ_NEXT(TAILQ_FIRST(&all->jobs), queued) != NULL;
    for (struct hit_caster *caster = all->casters; caster < all->casters + all->count; caster++) {
        if (caster->job) continue;
        hit_ray_job *job = TAILQ_FIRST(&all->jobs);
        TAILQ_REMOVE(&all->jobs, job, queued);
        TAILQ_INSERT_TAIL(&all->jobs, job, queued);
        job->threads++;
        *caster = (struct hit_caster){{.data = caster}, all, job};
        uv_queue_work(all->hub->loop, &caster->work, take_turn, end_turn);
    }
}

void hit_casters_cast(hit_casters *casters, hit_ray_job *job) {
    job->is_queued = true;
    TAILQ_INSERT_TAIL(&casters->jobs, job, queued);
    give_turns(casters);
}

bool hit_casters_start(hit_casters *casters, hit_hub *hub, int count, hit_error *error) {
    casters->hub = hub;
    casters->count = count;
    TAILQ_INIT(&casters->jobs);
    char size[16];
    snprintf(size, sizeof size, "%d", HIT_LOADER_THREADS + count);
    return setenv("UV_THREADPOOL_SIZE", size, true) == 0 || hit_fail_no_memory(error); // libuv has no call for it
}
