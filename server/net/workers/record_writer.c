// The loop and the thread take turns: the loop hands over a batch, and leaves it alone until the thread is idle.
#include "net/workers/record_writer.h"

enum { PATIENCE_SECONDS = 5 };

struct hit_record_writer {
    hit_recordings recordings;
    uv_timer_t timer;
    uv_thread_t thread;
    uv_mutex_t lock;      // guards the two below
    hit_recording *batch; // NULL while the thread is idle
    bool quits;
    uv_cond_t changed;
};

static void write_batches(void *context) {
    hit_record_writer *self = context;
    uv_mutex_lock(&self->lock);
    while (!self->quits) {
        hit_recording *batch = self->batch;
        if (!batch) {
            uv_cond_wait(&self->changed, &self->lock);
            continue;
        }
        uv_mutex_unlock(&self->lock);
        hit_recordings_write(&self->recordings, batch);
        uv_mutex_lock(&self->lock);
        self->batch = NULL;
        uv_cond_broadcast(&self->changed);
    }
    uv_mutex_unlock(&self->lock);
}

// With the lock held, and the thread idle.
static void hand_over(hit_record_writer *self) {
    hit_recordings_collect(&self->recordings);
    self->batch = hit_recordings_take(&self->recordings);
    uv_cond_broadcast(&self->changed);
}

static void on_timer(uv_timer_t *timer) {
    hit_record_writer *self = timer->data;
    uv_mutex_lock(&self->lock);
    if (!self->batch) hand_over(self);
    uv_mutex_unlock(&self->lock);
}

static bool start_thread(hit_record_writer *self) {
    if (uv_mutex_init(&self->lock) != 0) return false;
    if (uv_cond_init(&self->changed) == 0) {
        if (uv_thread_create(&self->thread, write_batches, self) == 0) return true;
        uv_cond_destroy(&self->changed);
    }
    uv_mutex_destroy(&self->lock);
    return false;
}

hit_record_writer *hit_record_writer_start(uv_loop_t *loop, const hit_settings *settings,
                                           const hit_server_callbacks *callbacks, hit_error *error) {
    hit_recordings recordings;
    if (!hit_recordings_start(&recordings, settings, callbacks, error)) return NULL;
    hit_record_writer *self = malloc(sizeof *self);
    if (self) *self = (hit_record_writer){recordings};
    if (!self || !start_thread(self)) {
        hit_fail(error, HIT_FULL, "cannot start a thread");
        hit_recordings_stop(&recordings);
        free(self);
        return NULL;
    }
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    uv_timer_start(&self->timer, on_timer, HIT_RECORD_FLUSH_MILLISECONDS, HIT_RECORD_FLUSH_MILLISECONDS);
    return self;
}

hit_record_queue *hit_record_writer_open(hit_record_writer *self, const char *world) {
    return hit_recordings_open(&self->recordings, world);
}

void hit_record_writer_stop(hit_record_writer *self) {
    if (self) uv_close((uv_handle_t *)&self->timer, NULL);
}

// With the lock held.
static bool await_thread(hit_record_writer *self, uint64_t deadline) {
    for (uint64_t now; self->batch && (now = uv_hrtime()) < deadline;)
        uv_cond_timedwait(&self->changed, &self->lock, deadline - now);
    return !self->batch;
}

void hit_record_writer_finish(hit_record_writer *self, bool keep) {
    if (!self) return;
    uint64_t deadline = uv_hrtime() + PATIENCE_SECONDS * UINT64_C(1000000000);
    uv_mutex_lock(&self->lock);
    if (await_thread(self, deadline) && keep) hand_over(self);
    bool is_idle = await_thread(self, deadline);
    self->quits = true;
    uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
    if (!is_idle) {
        char line[HIT_ERROR_TEXT_SIZE];
        snprintf(line, sizeof line, "record: the disk has not answered for %d s, so recordings are cut short",
                 PATIENCE_SECONDS);
        self->recordings.log(self->recordings.context, line);
        return; // the thread keeps all that it may still touch
    }
    uv_thread_join(&self->thread);
    hit_recordings_stop(&self->recordings);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self);
}
