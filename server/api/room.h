// A world as the server keeps it: a match with a name, a clock, and a time to live. While its turn is out it is
// *running*, and the loop touches only the part that is marked as its own.
#pragma once

#include "api/level_cache.h"
#include "api/model_cache.h"
#include "api/state.h"

#define HIT_DEFAULT_WORLD "default"

typedef struct hit_room_settings {
    double tick_rate, history, idle_timeout;
    int clock;
    int64_t tick; // the first
} hit_room_settings;

enum { HIT_REAL_TIME, HIT_MANUAL };
enum { HIT_MAX_MODELS = 256 }; // in one world

// clang-format off
#define HIT_DEFAULT_ROOM_SETTINGS {.tick_rate = 60, .history = 1, .idle_timeout = 300, .clock = HIT_REAL_TIME}
// clang-format on

// What the loop may know of a world at any time.
typedef struct hit_room_status {
    int64_t tick, players;
    double seconds; // by the match's clock
    hit_match_counts counts;
} hit_room_status;

// What a world has to add to the server's counters.
typedef struct hit_room_tally {
    int64_t refusals[HIT_REFUSAL_CODES];
    int64_t slipped_ticks;
    size_t step_count; // of real-time steps
    struct {
        double seconds, delay;
    } steps[HIT_MAX_CATCH_UP];
} hit_room_tally;

// Ticks that a real-time world has lost, by taking too long over others.
typedef struct hit_slip {
    int late_steps; // in a row
    int64_t untold;
    double latest_at, told_at;
} hit_slip;

// What a world's turns have cost.
typedef struct hit_room_load {
    double share, updated_at; // of a core, over the last few seconds
    double step_seconds;      // of its latest step
    double overrun;           // seconds of long turns, which wear off
    double left_at;           // when the present turn went out
    double backoff_until;     // before which no call is served on the loop
    double backoff_seconds;   // for how long that last was
} hit_room_load;

struct hit_room {
    hit_match match;               // first, so that a member's match is its room
    hit_pointers models;           // of hit_cached_model: all that it has used
    struct hit_recorder *recorder; // or NULL
    struct hit_outcomes *outcomes; // of the input that is being recorded or played back; or NULL
    double now;
    hit_grace grace;      // for its own stalls
    double server_grace;  // and for the loop's
    double first_tick_at; // when tick 0 would have been, had the clock never slipped
    double idle_since;
    hit_slip slip;
    hit_room_tally tally;
    size_t work, step_work;  // in the present turn, and in the latest step; in rays
    hit_seat *serving;       // those with calls for the present turn
    hit_buffer output_queue; // for clients, while it is running
    hit_arena scratch;       // reset after each call
    bool is_closed, has_timed_out;
    bool has_expelled; // so a seat has changed that made no call

    // These never change while it is running.
    hit_server *server;
    hit_cached_level *level; // NULL once it is closed and unlisted
    double created_at, idle_timeout;
    bool is_running;
    char name[HIT_MAX_NAME + 1];
    char misfit[HIT_ERROR_TEXT_SIZE];             // a warning that players do not fit its spawns, or empty
    const char *warnings[HIT_MAX_KEPT_NOTES + 2]; // the level's, and that one
    size_t warning_count;

    // The loop's.
    hit_turn turn;
    hit_room_status status;
    hit_room_load load;
    size_t recent_output;         // bytes
    TAILQ_HEAD(, hit_seat) seats; // those who have waited longest first
    size_t seat_count;
    hit_room *next_by_name;
    LIST_ENTRY(hit_room) among_closed;
    TAILQ_ENTRY(hit_room) among_ready;
    bool is_ready;
};

static inline hit_list hit_room_warnings(const hit_room *room) {
    return (hit_list){room->warnings, room->warning_count};
}

static inline hit_room *hit_room_of(const hit_member *member) { return (hit_room *)member->match; }

static inline bool hit_room_is_default(const hit_room *room) { return strcmp(room->name, HIT_DEFAULT_WORLD) == 0; }

// On the loop.
static inline void hit_room_request_turn(hit_room *room) {
    if (room->is_ready || room->is_running) return; // settling it will ask again
    room->is_ready = true;
    TAILQ_INSERT_TAIL(&room->server->ready_rooms, room, among_ready);
}

hit_room *hit_room_find(const hit_server *server, const char *name);

// Fails with 409 if the name is taken, or 503 if the server is full or draining.
bool hit_room_may_open(const hit_server *server, const char *name, hit_error *error);

// On any thread, while the caller holds the level. If it succeeds, it takes the rules.
hit_room *hit_room_create(hit_server *server, const char *name, const hit_room_settings *settings,
                          hit_cached_level *level, hit_rules *rules, hit_error *error);
// For one that was never opened, or NULL.
void hit_room_discard(hit_room *room);
// Lists it, with a hold of its own on the level; or else discards it. Settle it next.
bool hit_room_open(hit_room *room, hit_error *error);
// Ends the match. Calls that still wait for it are refused.
void hit_room_close(hit_room *room);
// On the loop, once it is closed: frees its name and its level.
void hit_room_unlist(hit_room *room);
// Once that is done, and it has no seats.
void hit_room_free(hit_room *room);

// NULL if it has none of that name.
hit_cached_model *hit_room_model(const hit_room *room, const char *name);
// Takes a hold of its own, and records the model. If it is the players', it fails unless the rules suit it.
bool hit_room_add_model(hit_room *room, hit_cached_model *model, hit_error *error);
// No entity may have it. Off the loop, the caller must have a hold of its own.
void hit_room_drop_model(hit_room *room, hit_cached_model *model);

// False for want of memory.
bool hit_room_attach(hit_seat *seat);
void hit_room_detach(hit_seat *seat);
// Detaches one who did not ask for it, and tells it why. `message` may be NULL.
void hit_room_expel(hit_member *member, const char *reason, const char *message);
// The same, and its connection then ends, with that cause in the log.
void hit_room_evict(hit_member *member, const char *reason, const char *message, const char *cause);
