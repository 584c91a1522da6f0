// libuv's loop, joined to the server: it keeps the server's deadlines, and has each woken link served once a turn, so
// that all the answers to one read leave in one write.
#pragma once

#include "api/server.h"
#include "net/log.h"
#include "net/transport/admission.h"
#include "net/transport/link_counts.h"

#include <sys/queue.h>
#include <uv.h>

typedef struct hit_loop {
    uv_loop_t *uv;
    hit_server *server;
    hit_log log;
    hit_link_counts links;
    hit_admission admission;
    struct ssl_ctx_st *tls;   // for TCP and ENet; NULL if there is neither a secret nor a certificate
    double handshake_seconds; // spent in this turn
    TAILQ_HEAD(, hit_link) woken;
    size_t woken_count;
    // For a transport that sends for all its links at once: called after each turn in which links were served.
    void (*flush)(void *context);
    void *flush_context;
    uv_prepare_t before_sleep;
    uv_timer_t timer;
    double timer_deadline;
} hit_loop;

void hit_loop_start(hit_loop *loop, uv_loop_t *uv, hit_server *server);

// Has the link served before the loop next sleeps.
void hit_loop_wake(hit_link *link);
void hit_loop_forget(hit_link *link);

// Closes a handle that lives until the loop has ended. One that is still zeroed is left alone.
void hit_handle_close(void *handle);

void hit_loop_stop(hit_loop *loop);
