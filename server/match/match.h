// A match: a world with rules, the players in it, and the members who hear what happens there.
#pragma once

#include "base/array.h"
#include "base/pointers.h"
#include "match/rules.h"
#include "protocol/delta.h"
#include "world/projectile/projectile.h"
#include "world/steering/bots.h"

typedef enum hit_role { HIT_PLAYER, HIT_HOST, HIT_SPECTATOR } hit_role;
static const char *const hit_role_names[] = {"player", "host", "spectator", NULL};

// What a match knows of a connection.
typedef struct hit_peer {
    uint64_t serial; // never 0, and never used again
    hit_role role;
    bool hears_events;
    bool measured;        // whether `round_trip` is known
    double round_trip;    // seconds
    size_t datagram_size; // 0 on a stream
    int64_t snapshot_seq; // of the latest compact one
} hit_peer;

// How packed messages leave a match. No callback may call back into it.
typedef struct hit_message_sink {
    // An empty message is one that was lost for want of memory.
    void (*event)(hit_peer *peer, hit_bytes message);
    // A message that may be lost, or dropped for a later one. Each snapshot starts with its part 0.
    void (*snapshot)(hit_peer *peer, hit_bytes message, size_t part);
    // Whether news that can wait should.
    bool (*is_behind)(const hit_peer *peer);
    // As `event`, in its order, but it may wait to leave with the next message. Only a real-time match has any.
    void (*deferred)(hit_peer *peer, hit_bytes message);
} hit_message_sink;

typedef struct hit_match hit_match;
typedef struct hit_player hit_player;
typedef struct hit_fog hit_fog;

// The compact snapshots that a member has lately been sent, by their `seq`.
typedef struct hit_sent_snapshots {
    int64_t seqs[HIT_DELTA_WINDOW], frames[HIT_DELTA_WINDOW];
    hit_buffer known; // which slots each had: for each 64 slots, a word for each snapshot
    int64_t acknowledged;
} hit_sent_snapshots;

// The entities' compact rows, and what they were in the latest frames. A frame is the rows at one snapshot's tick.
typedef struct hit_row_history {
    int64_t frame, oldest;                 // the latest, and the first that can still be told from it
    hit_buffer rows;                       // by slot
    hit_buffer extras;                     // theirs
    hit_buffer replaced[HIT_DELTA_WINDOW]; // by frame: the rows that it changed, as they were
    hit_buffer changed;                    // the same as bits, laid out as `known` is
    hit_buffer delta, part_ends;           // of the snapshot being sent
} hit_row_history;

// A connection that is attached to a match.
typedef struct hit_member {
    hit_match *match;
    hit_peer *peer;
    hit_player *player; // NULL for those who are trusted with everything
    bool wants_snapshots, wants_compact;
    bool has_resumed;      // it is a host that joined with `since`
    hit_buffer introduced; // a bit for each slot whose entity it has had `appeared` for
    hit_sent_snapshots sent;
} hit_member;

// The call that events are now the outcome of, if it has a tag.
typedef struct hit_cause {
    uint64_t sender; // the serial of its peer; 0 if there is no tag
    int64_t tag;
} hit_cause;

// The time by which players' speeds and rates of fire are judged, in seconds.
typedef struct hit_clock {
    double now;
    double grace; // how long the server has lately stalled, which is how much more bunched honest messages may be
} hit_clock;

// What its players have done.
typedef struct hit_match_counts {
    int64_t shots, clamps, corrections;
} hit_match_counts;

typedef struct hit_triggers {
    hit_buffer slots;         // of the entities that are triggers
    hit_buffer visits, spare; // who was in which at the latest tick, and room for the next list
} hit_triggers;

typedef struct hit_journal {
    int64_t serial;     // of the latest event to any host
    int64_t dropped;    // the latest serial that is no longer kept
    hit_buffer entries; // oldest first, from `start` on
    size_t start;
    hit_buffer sessions; // of hosts' connections
    int64_t attachments;
} hit_journal;

typedef struct hit_match_def {
    const char *name; // outlives the match
    hit_world_def world;
    hit_rules *rules; // the match takes them, if it starts
    const hit_message_sink *sink;
    bool real_time; // then whoever runs it keeps `clock`; else each step does
} hit_match_def;

struct hit_match {
    const char *name;
    hit_world *world;
    hit_projectiles *projectiles;
    hit_bots *bots;
    hit_fog *fog; // NULL unless the rules have it
    hit_rules *rules;
    const hit_message_sink *sink;
    const hit_level_def *level;
    double tick_rate;
    int64_t snapshot_interval; // ticks
    int64_t tick;              // the latest; within a step, the one that it is making
    int64_t last_removal;      // the tick at which an entity was last removed
    uint64_t random;
    bool real_time;
    bool out_of_memory; // it has put off some news for want of memory
    hit_clock clock;
    hit_cause cause;
    hit_match_counts counts;
    hit_triggers triggers;
    hit_journal journal;
    hit_row_history row_history;
    struct hit_shot_log *shot_log; // NULL until the first shot
    int64_t last_shot;
    hit_pointers members, players;
    hit_buffer departed;   // players who have left, oldest first, with a death or an update to come back to
    hit_member *event_tap; // or NULL: it is no member, but hears all that is announced
    hit_buffer bans;
    hit_buffer actors;    // hit_actor, by entity slot
    hit_buffer payloads;  // by projectile slot
    hit_buffer audiences; // by projectile slot
    size_t open_audiences;
    hit_buffer postponed;        // endings that players are yet to be told
    hit_buffer spare_witnesses;  // room for a new audience whose slot has too little
    hit_buffer message;          // the one being packed
    hit_buffer rows;             // of the snapshot being sent
    hit_buffer animation_rows;   // the same
    hit_buffer known_animations; // those of them that the message being packed has
    hit_arena scratch;           // nothing in it outlasts the function that put it there
};

bool hit_match_init(hit_match *match, const hit_match_def *def, hit_error *error);
// Detach every member first.
void hit_match_free(hit_match *match);

// Returns roughly what it cost, in rays.
size_t hit_match_step(hit_match *match);

// Whether it has ever told anyone less, or later, than it would have with memory to spare.
bool hit_match_ran_out_of_memory(const hit_match *match);

// NULL for want of memory.
hit_member *hit_match_attach(hit_match *match, hit_peer *peer);
// Frees the member. Its player lingers.
void hit_match_detach(hit_member *member);

// Seconds by which an honest player's moves may now be held up.
static inline double hit_match_lag(const hit_match *match) { return match->rules->max_lag + match->clock.grace; }

// Rounding must not make a wait of 0.05 s take 4 ticks at 60 a second.
static inline int64_t hit_match_ticks(const hit_match *match, double seconds) {
    return (int64_t)ceil(seconds * match->tick_rate - 1e-6);
}
