#include "net/ops/drain.h"

#include "api/operation.h"
#include "net/signals.h"
#include "system/clock.h"

#include <inttypes.h>
#include <signal.h>

enum { CHECK_MS = 100 };

static void end(hit_drain *self) {
    uv_timer_stop(&self->timer);
    if (!hit_agones_leave(self->agones)) uv_stop(self->loop->uv);
}

// It ends one check after the last match, so that those who were in it are told.
static void check(uv_timer_t *timer) {
    hit_drain *self = timer->data;
    int64_t matches = hit_server_stats(self->loop->server).matches;
    if (self->is_over && matches == 0) {
        hit_log_notice(&self->loop->log, "drain: no world is running");
        end(self);
    } else if (hit_now() >= self->deadline) {
        hit_log_notice(&self->loop->log, "drain: time is up; worlds cut short: %" PRId64, matches);
        end(self);
    }
    self->is_over = matches == 0;
}

static void begin(hit_drain *self, int seconds) {
    self->has_begun = true;
    hit_server_drain(self->loop->server);
    if (seconds == 0) {
        end(self);
        return;
    }
    hit_log_notice(&self->loop->log, "drain: waiting up to %d s; worlds running: %" PRId64, seconds,
                   hit_server_stats(self->loop->server).matches);
    self->deadline = hit_now() + seconds;
    uv_timer_start(&self->timer, check, 0, CHECK_MS);
}

static void on_signal(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    hit_drain *self = poll->data;
    int number = hit_signals_next(poll);
    if (number == 0) return;
    if (self->has_begun) {
        uv_stop(poll->loop);
    } else {
        begin(self, number == SIGTERM ? self->seconds : 0);
    }
}

bool hit_drain_start(hit_drain *drain, hit_loop *loop, hit_agones *agones, int seconds, int stop_signal,
                     hit_error *error) {
    *drain = (hit_drain){loop, agones, seconds, .signal.data = drain, .timer.data = drain};
    uv_timer_init(loop->uv, &drain->timer);
    return hit_signals_watch(loop->uv, &drain->signal, stop_signal, on_signal, error);
}

void hit_drain_stop(hit_drain *drain) {
    hit_handle_close(&drain->signal);
    hit_handle_close(&drain->timer);
}
