#include "net/hub.h"

#include "net/clock.h"
#include "net/link.h"

#include <math.h>

enum { LONGEST_SLEEP_SECONDS = 3600 };

void hit_hub_wake(hit_link *link) {
    if (link->is_woken) return;
    link->is_woken = true;
    TAILQ_INSERT_TAIL(&link->hub->woken, link, woken);
    link->hub->woken_count++;
}

void hit_hub_forget(hit_link *link) {
    if (!link->is_woken) return;
    link->is_woken = false;
    TAILQ_REMOVE(&link->hub->woken, link, woken);
    link->hub->woken_count--;
}

static void on_deadline(uv_timer_t *timer) {
    hit_hub *hub = timer->data;
    hit_server_advance(hub->server, hit_now());
}

// A link that is woken meanwhile waits for the next turn, so that none can hold the loop.
static void serve_woken_links(hit_hub *hub) {
    if (hub->woken_count == 0) return;
    for (size_t left = hub->woken_count; left > 0 && hub->woken_count > 0; left--) {
        hit_link *link = TAILQ_FIRST(&hub->woken);
        hit_hub_forget(link);
        link->serve(link);
    }
    if (hub->flush) hub->flush(hub->flush_context);
}

// A repeating timer would drift, so each deadline gets a timer of its own.
static void arm_timer(hit_hub *hub) {
    double deadline = hub->woken_count > 0 ? 0 : hit_server_deadline(hub->server);
    if (deadline == hub->timer_deadline && uv_is_active((uv_handle_t *)&hub->timer)) return;
    hub->timer_deadline = deadline;
    uv_update_time(hub->loop);
    double seconds = fmin(fmax(deadline - hit_now(), 0), LONGEST_SLEEP_SECONDS);
    uv_timer_start(&hub->timer, on_deadline, (uint64_t)ceil(seconds * 1000), 0);
}

static void before_sleep(uv_prepare_t *handle) {
    hit_hub *hub = handle->data;
    hit_server_end_turn(hub->server);
    serve_woken_links(hub);
    arm_timer(hub);
}

void hit_hub_start(hit_hub *hub, uv_loop_t *loop, hit_server *server) {
    hub->loop = loop;
    hub->server = server;
    TAILQ_INIT(&hub->woken);
    uv_timer_init(loop, &hub->timer);
    uv_prepare_init(loop, &hub->before_sleep);
    hub->timer.data = hub->before_sleep.data = hub;
    uv_prepare_start(&hub->before_sleep, before_sleep);
}

void hit_handle_close(void *handle) {
    if (uv_handle_get_type(handle) != UV_UNKNOWN_HANDLE && !uv_is_closing(handle)) uv_close(handle, NULL);
}

void hit_hub_stop(hit_hub *hub) {
    hit_handle_close(&hub->timer);
    hit_handle_close(&hub->before_sleep);
}
