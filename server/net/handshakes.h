// Spreads TLS handshakes over the loop's turns. Each costs up to a millisecond, and anyone can begin a thousand at
// once.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct hit_handshake {
    struct hit_handshakes *all;
    struct lws *wsi;
    TAILQ_ENTRY(hit_handshake) place;
    bool waits;
    bool is_called; // it has come to the head of the queue
} hit_handshake;

typedef struct hit_handshakes {
    TAILQ_HEAD(, hit_handshake) queue;
    hit_handshake *latest; // in the queue, and its socket is still being polled; or NULL
    double turn_ends;      // 0 until a handshake has begun in this turn
    uv_idle_t turn;
} hit_handshakes;

// `all` starts zeroed. It need not have been started to be stopped.
void hit_handshakes_start(hit_handshakes *all, uv_loop_t *loop, SSL_CTX *context);
void hit_handshakes_stop(hit_handshakes *all);

// A connection of that context reads nothing until this is called. `self` starts zeroed.
void hit_handshake_begin(hit_handshake *self, hit_handshakes *all, struct lws *wsi);
// The connection has gone. It need not have begun.
void hit_handshake_forget(hit_handshake *self);
