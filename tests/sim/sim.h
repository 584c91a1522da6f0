// One run of the simulator: a server with no sockets, the clients around it, and what the auditors know.
// Everything that happens follows from the seed.
#pragma once

#include "fields.h"
#include "stage.h"
#include "tally.h"

#include "api/record/record_queue.h"
#include "api/turns/seat.h"
#include "protocol/expander.h"
#include "schema/level_map.h"

enum { SIM_MOST_CLIENTS = 24, SIM_MOST_JOBS = 128, SIM_MOST_SEEN = 16, SIM_TRAIL_TICKS = 64, SIM_MOST_LOCKS = 256 };

// The auditors watch all but the last, which must be free to fall idle.
enum { SIM_DEFAULT_WORLD, SIM_LIVE_WORLD, SIM_MANUAL_WORLD, SIM_IDLE_WORLD, SIM_WORLDS };
extern const char *const sim_world_names[SIM_WORLDS];

// The witness is the auditors' own host. It has a perfect network, and only listens.
typedef enum sim_kind { SIM_WITNESS, SIM_HOST, SIM_SPECTATOR, SIM_PLAYER, SIM_CHEAT, SIM_VANDAL } sim_kind;

typedef struct sim_seen {
    int32_t id;
    hit_vec3 position;
} sim_seen;

// What the auditors must know of a call.
typedef struct sim_call {
    const char *method;
    bool is_notification;
    bool carries_move; // which is judged on its own, so it may be taken though the call is refused
    int32_t heals;     // the entity whose health it sets, or 0
    int32_t sought;    // the entity that a line of sight is asked to, or 0
    sim_seen placed;   // the entity that it puts somewhere, or 0
    int64_t id;
} sim_call;

// Bytes on their way to the server.
typedef struct sim_parcel {
    hit_buffer bytes;
    double due;
    int messages; // that end in it
    bool is_reliable, carries_move;
} sim_parcel;

// What a client believes.
typedef struct sim_mind {
    bool greeted, joined;
    bool has_looked; // it has sent a shot or a query
    int32_t entity;
    hit_vec3 position, goal;
    double epoch, seq, tick, moved_at;
    sim_seen seen[SIM_MOST_SEEN];
    size_t seen_count;
} sim_mind;

// What lasts for one connection.
typedef struct sim_link {
    hit_client *client; // NULL while there is none
    size_t datagram_size;
    double latency, loss, last_due, deaf_until;
    sim_parcel *parcels;
    sim_call *unanswered;
    size_t parcel_count, unanswered_count;
    int64_t last_id;
    int unserved;        // messages that the server has been given, and may not have served yet
    bool unserved_moves; // one of them carries a move
    bool garbled;        // so that nobody can say which messages it has sent
    bool has_backlog;    // some of its output is from before the latest entry
    hit_buffer received; // bytes that are not yet a whole message
    hit_expander expander;
    int64_t unacknowledged; // a compact snapshot's `seq`, or 0
    sim_mind mind;
} sim_link;

typedef struct sim_client {
    sim_kind kind;
    size_t world; // the one that it favours
    double acts_at;
    sim_link link;
    // A ring: where it was told that locked flights would end. Its player may resume on a later connection.
    hit_vec3 lock_ends[SIM_MOST_LOCKS];
    size_t lock_count;
} sim_client;

// A player's shot, until its record has had time to show the muzzle.
typedef struct sim_shot {
    hit_vec3 origin;
    int64_t tick, since; // when it was fired, and the first tick that may show it
    bool is_open;
} sim_shot;

// An entity, for as long as its world is watched.
typedef struct sim_entity {
    int32_t id;
    uint64_t serial;
    double health; // by the events; NaN if it has none
    bool dead, gone, is_player, is_body;
    hit_team team;
    int64_t scenery_until;                  // a tick from which it has been a body, if it was ever none; else 0
    int64_t turned_at;                      // the entry in which its team or layers last changed
    int64_t respawned_at, placed_at;        // entries too
    hit_bounds place;                       // of its feet and its camera
    hit_bounds trail[SIM_TRAIL_TICKS];      // a ring: all its places in each tick
    double excused_until[SIM_MOST_CLIENTS]; // the tick up to which each client is taken to see it

    // A player's record.
    hit_vec3 eyes[SIM_TRAIL_TICKS]; // a ring, by tick
    int64_t followed_since, may_leap_until;
    double top_speed; // that it has ever been allowed
    sim_shot shot;
} sim_entity;

typedef struct sim_flight {
    enum { SIM_UNHEARD_OF, SIM_FLYING, SIM_LANDED } state;
    double arrival;
    int32_t target;
} sim_flight;

// A world, from when the witness last joined it.
typedef struct sim_watch {
    hit_room *room;             // NULL while it is not watched
    int64_t tick, earlier_tick; // after the latest entry, and before it
    sim_entity *entities;
    sim_flight *flights; // by id
    size_t entity_count, flight_count;
    size_t older_flights; // launched before the watch began, and still flying
} sim_watch;

typedef struct sim_job {
    hit_level_job *level; // or one of the next two
    hit_ray_job *rays;
    hit_turn *turn;
    double due;
} sim_job;

typedef struct sim_options {
    uint64_t seed;
    bool is_repeat; // it has other garbage in new memory and another instruction set, and skips the costly audits
    bool traces;    // it prints every message
} sim_options;

typedef struct sim {
    sim_options options;
    sim_tally *tally;
    test_random random;
    uint64_t hash; // of all that the server has put out
    double now;
    int64_t entries; // into the server
    bool has_ghosts; // clients that have closed may still have calls served, which no auditor knows of
    bool is_calm;    // nothing more is made to go wrong

    // This seed's weather: the chance that memory fails in an entry of each kind.
    double call_faults, tick_faults;
    bool wants_crowd;
    sim_stage stage;
    hit_buffer secret; // or empty

    hit_server *server;
    sim_client clients[SIM_MOST_CLIENTS]; // the witness, then the hosts, then the rest
    sim_job jobs[SIM_MOST_JOBS];
    hit_record_queue **queues;
    size_t client_count, job_count, queue_count;
    hit_backlog backlog;
    sim_watch watches[SIM_IDLE_WORLD];
    int64_t news, refusals; // fresh messages from the latest entry, and how many of them refuse something
    sim_fields fields;      // of the call being written
    msgpack_zone zone;      // for the message being read
} sim;

// Returns the hash of all output. If an auditor objects, it does not return.
uint64_t sim_run(sim_options options, sim_tally *tally);

__attribute__((format(printf, 2, 3), noreturn)) void sim_fail(const sim *self, const char *format, ...);

static inline void sim_note(sim *self, sim_count what) { self->tally->counts[what]++; }
static inline bool sim_chance(sim *self, double chance) { return random_chance(&self->random, chance); }
static inline double sim_between(sim *self, double low, double high) {
    return random_between(&self->random, low, high);
}
static inline size_t sim_below(sim *self, size_t count) { return random_below(&self->random, count); }
static inline bool sim_is_player(const sim_client *client) { return client->kind >= SIM_PLAYER; }

static inline void sim_mix(uint64_t *hash, uint64_t word) {
    *hash = (*hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    *hash ^= *hash >> 29;
}

static inline void sim_mix_bytes(uint64_t *hash, const void *bytes, size_t size) {
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes = (const char *)bytes + sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sim_mix(hash, word);
    }
    if (size > 0) memcpy(&word, bytes, size);
    sim_mix(hash, word + size);
}
