// The insides of the server and its clients, for api/ alone. They are the loop's: a world's turn reads only what never
// changes, such as the service's clock and who a client is.
#pragma once

#include "api/bounds.h"
#include "api/connection/inbox.h"
#include "api/connection/outbox.h"
#include "api/connection/repeats.h"
#include "api/connection/spent_tokens.h"
#include "api/counters.h"
#include "api/grace.h"
#include "api/level_cache.h"
#include "match/actors.h"
#include "protocol/frame.h"

enum { HIT_ROOM_BUCKETS = 2 * HIT_MAX_WORLDS, HIT_METHOD_BUCKETS = 256 };

typedef struct hit_room hit_room;
typedef struct hit_seat hit_seat;
typedef struct hit_job hit_job;
typedef struct hit_method hit_method;

struct hit_server {
    hit_server_callbacks callbacks;
    const hit_simd *simd;
    hit_buffer secret; // empty if there is none
    hit_buffer previous_secret;
    double previous_secret_until;
    const char *audience; // or NULL
    hit_spent_tokens spent_tokens;
    bool is_draining;
    double unix_epoch;
    double now, next_due; // the latest time told, and when a tick or timeout is next
    hit_grace grace;
    uint64_t random, last_serial;
    size_t client_count;
    size_t work;        // done in the present turn, in rays
    size_t brief_work;  // of trusted clients' calls that the loop has served itself in this turn
    size_t excess_work; // caused in this turn of the loop by clients over their share, outside their own turns
    hit_level_cache levels;
    hit_pointers rooms, models;
    LIST_HEAD(, hit_room) closed_rooms; // that still have calls to answer
    TAILQ_HEAD(, hit_room) ready_rooms; // that want a turn
    hit_pointers unauthenticated;       // clients yet to say `hello`, oldest first
    hit_pointers busy;                  // hosts and spectators whose job or queued requests wait for a turn
    hit_pointers wait_queue;            // untrusted clients who wait for one, those over their share last
    hit_budget history;
    hit_counters counters;
    struct hit_replay_state *replay; // NULL but in a playback
    hit_arena scratch;               // reset after each call
    hit_room *rooms_by_name[HIT_ROOM_BUCKETS];
    const hit_method *methods_by_name[HIT_METHOD_BUCKETS];
};

// A rate limit that lets a second's worth come at once.
typedef struct hit_rate_limiter {
    double debt, time;
} hit_rate_limiter;

// Who a client is, from its `hello`. An empty text is absent.
typedef struct hit_identity {
    char name[HIT_MAX_NAME + 1], sub[HIT_MAX_NAME + 1];
    char world[HIT_MAX_NAME + 1]; // the only one that it may use
    hit_team team;
} hit_identity;

static inline const char *hit_text_or_null(const char *text) { return text[0] ? text : NULL; }

struct hit_client {
    hit_peer peer; // each of its seats has a copy
    hit_server *server;
    void *link;
    size_t refcount; // one for each seat, and one until it is retired
    bool greeted, is_exposed;
    bool awaits_turn; // it is in one of the fair queues
    bool woken;       // its transport has been woken, and has not yet looked
    bool is_awaited;  // its transport waits for its input to be served
    bool is_closed;   // its transport has let go of it
    bool is_retired;  // and its inbox has been served or dropped
    hit_outbox outbox;
    hit_inbox inbox;
    hit_frame frame;  // of the next message to serve
    bool is_whole;    // that message
    size_t unchecked; // bytes queued since a packet last ended
    hit_repeats repeats;
    hit_job *job; // one that is in no world

    hit_pointers seats, attached; // the latter are those that are members of their worlds
    size_t busy_seats;            // that have calls to serve
    size_t queued_bytes;          // of those calls
    size_t unanswered;            // requests among them, which are all at `asked`
    hit_seat *asked;
    hit_seat *barrier; // or NULL: a call there decides where later ones go, unless they name a world
    bool is_stalled;   // its next message must wait for a world

    hit_rate_limiter messages, queries, errors;
    double stepped;     // seconds by which manual worlds have moved on around it, which earn it messages too
    double world_time;  // its world's clock when that was last counted
    double paid_until;  // the time by which it will have earned the work that it has caused
    size_t queued_work; // of taking what came while it waited for a turn
    double opened_at;
    char closing[96]; // why it must end, or empty
    char address[64];
    hit_identity identity;
    hit_buffer proved_token; // by its handshake, until `hello`
};

static inline bool hit_is_trusted(const hit_client *client) { return client->peer.role != HIT_PLAYER; }

static inline bool hit_has_previous_secret(const hit_server *server) {
    return server->now < server->previous_secret_until;
}

// Notes the time, and any stall that it shows.
void hit_server_observe(hit_server *server, double now);

static inline void hit_server_expect(hit_server *server, double when) {
    server->next_due = hit_min(server->next_due, when);
}

__attribute__((format(printf, 2, 3))) void hit_server_log(const hit_server *server, const char *format, ...);
// `warnings` is a list of text, about the level of that name.
void hit_server_log_warnings(const hit_server *server, const char *level, hit_list warnings);

void hit_client_wake(hit_client *client);
// Follows every write to the outbox.
void hit_client_wrote(hit_client *client);
__attribute__((format(printf, 2, 3))) void hit_client_end(hit_client *client, const char *format, ...);

// Serves the queued messages that may be served in this turn.
void hit_client_serve_inbox(hit_client *client);

// For one that is closed: leaves its worlds, unless its inbox is still worth serving. It may free the client.
void hit_client_retire(hit_client *client);
void hit_client_release(hit_client *client);
