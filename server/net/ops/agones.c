#include "net/ops/agones.h"

#include "api/operation.h"
#include "system/clock.h"

#include <inttypes.h>
#include <stdlib.h>

#define COUNTER "worlds"
#define LABEL "retiring"

enum { POLL_MS = 500, HEALTH_SECONDS = 1, LABEL_SECONDS = 3, OK = 200, UNAVAILABLE = 503 };

static const hit_sidecar_request READY = {"POST", "/ready", "{}"};
static const hit_sidecar_request HEALTH = {"POST", "/health", "{}"};
static const hit_sidecar_request SHUTDOWN = {"POST", "/shutdown", "{}"};
static const hit_sidecar_request GET_STATE = {"GET", "/gameserver", ""};
static const hit_sidecar_request SET_LABEL = {"PUT", "/metadata/label", "{\"key\":\"" LABEL "\",\"value\":\"true\"}"};
static const hit_sidecar_request LOWER_COUNTER = {"PATCH", "/v1beta1/counters/" COUNTER, "{\"countDiff\":\"-1\"}"};

static void call_next(hit_agones *self);

static bool is_worth_repeating(const hit_sidecar_answer *answer) {
    return !answer->was_sent || answer->status == UNAVAILABLE;
}

static const json_t *nested(const json_t *object, const char *outer, const char *inner) {
    return json_object_get(json_object_get(object, outer), inner);
}

// Integers come as strings.
static void read_counter(hit_agones *self, const json_t *counter) {
    if (!counter) return;
    const char *count = json_string_value(json_object_get(counter, "count"));
    self->taken = count ? (int32_t)strtol(count, NULL, 10) : 0;
}

static int64_t places_owed(const hit_agones *self, const hit_stats *stats) {
    return stats->counters->worlds_ended + self->abandoned - self->returned;
}

static void on_health(void *context, const hit_sidecar_answer *answer) {
    if (answer->status == OK) ((hit_agones *)context)->next_health = hit_now() + HEALTH_SECONDS;
}

static void on_shutdown(void *context, const hit_sidecar_answer *answer) {
    (void)answer;
    uv_stop(((hit_agones *)context)->loop->uv);
}

// A second /ready would undo an allocation, so after a lost reply the state is read first.
static void on_ready(void *context, const hit_sidecar_answer *answer) {
    hit_agones *self = context;
    if (answer->status == OK) {
        self->readiness = HIT_READY;
        hit_log_notice(&self->loop->log, "agones: ready");
    } else if (answer->status == 0 && answer->was_sent) {
        self->readiness = HIT_PERHAPS_READY;
    }
}

// A lost reply is not retried, since that could lower the counter twice. If it was not lowered, the place times out.
static void on_lowered(void *context, const hit_sidecar_answer *answer) {
    hit_agones *self = context;
    if (is_worth_repeating(answer)) return;
    self->returned++;
    if (self->taken > 0) self->taken--;
    if (answer->status == OK) read_counter(self, answer->body);
    call_next(self);
}

static void on_labelled(void *context, const hit_sidecar_answer *answer) {
    hit_agones *self = context;
    if (is_worth_repeating(answer)) return;
    self->retirement = HIT_LABELLED;
    self->label_deadline = hit_now() + (answer->status == OK ? LABEL_SECONDS : 0);
    call_next(self);
}

static void note_allocations(hit_agones *self, bool is_allocated) {
    if (is_allocated && !self->is_allocated) hit_log_notice(&self->loop->log, "agones: allocated");
    if (!is_allocated) self->returned_early = self->returned;
    if (!self->is_allocated || self->taken + self->returned > self->ever_taken) self->allocated_at = hit_now();
    self->ever_taken = self->taken + self->returned;
    self->is_allocated = is_allocated;
}

static void abandon_places(hit_agones *self, int64_t count) {
    hit_log_notice(&self->loop->log, "agones: giving back places for which no world came in %d s: %" PRId64,
                   self->allocation_timeout, count);
    self->abandoned += count;
    self->allocated_at = hit_now();
}

// The state that shows the label also shows every allocation that got in before it.
static void retire(hit_agones *self, bool shows_label) {
    if (self->retirement == HIT_OPEN) {
        self->retirement = HIT_TO_BE_LABELLED;
        call_next(self);
    } else if (self->retirement == HIT_LABELLED && (shows_label || hit_now() >= self->label_deadline)) {
        hit_log_notice(&self->loop->log, "agones: no world is running or expected");
        hit_agones_leave(self);
    }
}

static void on_state(void *context, const hit_sidecar_answer *answer) {
    hit_agones *self = context;
    const char *state = json_string_value(nested(answer->body, "status", "state"));
    if (answer->status != OK || !state || self->is_leaving) return;
    read_counter(self, nested(json_object_get(answer->body, "status"), "counters", COUNTER));
    note_allocations(self, strcmp(state, "Allocated") == 0);
    if (self->readiness == HIT_PERHAPS_READY) {
        bool was_heard = self->is_allocated || strcmp(state, "Ready") == 0 || strcmp(state, "RequestReady") == 0;
        self->readiness = was_heard ? HIT_READY : HIT_UNREADY;
    }

    hit_stats stats = hit_server_stats(self->loop->server);
    if (!self->is_allocated || places_owed(self, &stats) > 0) return;
    bool is_overdue = hit_now() > self->allocated_at + self->allocation_timeout;
    if (self->taken > stats.matches) {
        if (is_overdue) abandon_places(self, self->taken - stats.matches);
    } else if (stats.matches == 0 && (self->returned > self->returned_early || is_overdue)) {
        retire(self, json_object_get(nested(answer->body, "object_meta", "labels"), "agones.dev/sdk-" LABEL) != NULL);
    }
}

// Makes the most pressing call.
static void call_next(hit_agones *self) {
    if (self->is_leaving) return;
    hit_stats stats = hit_server_stats(self->loop->server);
    if (stats.is_draining && self->retirement == HIT_OPEN) self->retirement = HIT_TO_BE_LABELLED;
    if (self->retirement == HIT_TO_BE_LABELLED) {
        hit_sidecar_call(&self->state, SET_LABEL, on_labelled);
    } else if (self->readiness == HIT_UNREADY) {
        hit_sidecar_call(&self->state, READY, on_ready);
    } else if (places_owed(self, &stats) > 0) {
        hit_sidecar_call(&self->state, LOWER_COUNTER, on_lowered);
    } else {
        hit_sidecar_call(&self->state, GET_STATE, on_state);
    }
}

static void on_poll(uv_timer_t *timer) {
    hit_agones *self = timer->data;
    call_next(self);
    if (hit_now() >= self->next_health) hit_sidecar_call(&self->health, HEALTH, on_health);
}

bool hit_agones_leave(hit_agones *agones) {
    if (!agones->loop) return false;
    agones->is_leaving = true;
    hit_server_drain(agones->loop->server);
    hit_sidecar_call(&agones->shutdown, SHUTDOWN, on_shutdown);
    return true;
}

bool hit_agones_start(hit_agones *agones, hit_loop *loop, struct lws_context *http, int port, int allocation_timeout,
                      hit_error *error) {
    struct lws_vhost *vhost = hit_sidecar_vhost_create(http);
    if (!vhost) return hit_fail_no_memory(error);
    *agones = (hit_agones){loop, allocation_timeout, .timer.data = agones};
    hit_sidecar_start(&agones->health, loop, vhost, port, agones);
    hit_sidecar_start(&agones->state, loop, vhost, port, agones);
    hit_sidecar_start(&agones->shutdown, loop, vhost, port, agones);
    uv_timer_init(loop->uv, &agones->timer);
    uv_timer_start(&agones->timer, on_poll, 0, POLL_MS);
    return true;
}

void hit_agones_stop(hit_agones *agones) {
    hit_handle_close(&agones->timer);
    hit_sidecar_stop(&agones->health);
    hit_sidecar_stop(&agones->state);
    hit_sidecar_stop(&agones->shutdown);
}
