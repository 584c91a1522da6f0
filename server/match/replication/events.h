// The events of a match, and who hears them.
#pragma once

#include "match/actors.h"
#include "match/fog/knowledge.h"
#include "match/replication/report.h"

typedef struct hit_event_kind {
    const char *name;
    hit_table table;
    const char *doc;
} hit_event_kind;

// Every event starts with this. Only the tick is the sender's to fill in.
typedef struct hit_event {
    double tick;
    const char *world;
    int64_t tag;
    int64_t serial; // 0 until it is in the journal
    bool has_tag, has_serial;
} hit_event;

static inline hit_event hit_event_now(const hit_match *match) { return (hit_event){(double)match->tick}; }

// Who dealt damage, and with what. Each part may be absent.
typedef struct hit_credit {
    int64_t projectile;
    const char *weapon;
    int32_t shooter;
} hit_credit;

typedef struct hit_fired_event {
    hit_event head;
    hit_credit credit;
    hit_vec3 origin;
    hit_list directions;
} hit_fired_event;

typedef struct hit_launched_event {
    hit_event head;
    hit_credit credit;
    hit_vec3 from, to, bend;
    double duration, arc;
    int32_t target;
    hit_vec3 velocity;
    double gravity, drag;
    bool is_ballistic, bounces;
} hit_launched_event;

// Fills in all that the event says of a ballistic flight.
void hit_launched_describe(hit_launched_event *event, const hit_ballistic *flight);

typedef struct hit_bounced_event {
    hit_event head;
    hit_credit credit;
    hit_vec3 point, normal, velocity, position;
} hit_bounced_event;

// `entered` and `exited`.
typedef struct hit_trigger_event {
    hit_event head;
    int32_t trigger, entity;
} hit_trigger_event;

typedef struct hit_hit_event {
    hit_event head;
    hit_credit credit;
    hit_strike strike;
    bool tells_distance;
} hit_hit_event;

// `splash`, `died`, `respawned` and `vanished`.
typedef struct hit_entity_event {
    hit_event head;
    hit_credit credit;
    hit_damage_result dealt;
    int32_t entity;
} hit_entity_event;

typedef struct hit_expired_event {
    hit_event head;
    hit_credit credit;
    hit_vec3 point;
} hit_expired_event;

// `arrived` and `stuck`.
typedef struct hit_steering_event {
    hit_event head;
    int32_t entity;
    const char *reason;
} hit_steering_event;

// `joined`, `left`, `appeared` and `changed`.
typedef struct hit_profile_event {
    hit_event head;
    const char *name, *sub, *kind, *stance, *model;
    hit_list hitboxes;
    hit_bytes state;
    hit_team team;
    int32_t entity;
} hit_profile_event;

typedef enum hit_correction_reason { HIT_TOO_FAST, HIT_THROUGH_WALL, HIT_PLACED, HIT_TOO_HIGH } hit_correction_reason;

typedef struct hit_correction_event {
    hit_event head;
    hit_vec3 position;
    int64_t epoch;
    int reason;
    int64_t seq;
    bool has_seq;
} hit_correction_event;

typedef struct hit_corrected_event {
    hit_event head;
    int32_t entity;
    int reason;
    hit_vec3 claimed;
} hit_corrected_event;

typedef struct hit_heard_event {
    hit_event head;
    const char *sound;
    hit_vec3 position;
} hit_heard_event;

typedef struct hit_pushed_event {
    hit_event head;
    hit_vec3 velocity;
} hit_pushed_event;

typedef struct hit_updated_event {
    hit_event head;
    hit_list loadout;
    hit_speeds speeds;
    double gravity;
    const char *stance;
    hit_list ammo; // of hit_rounds
} hit_updated_event;

typedef struct hit_message_event {
    hit_event head;
    hit_bytes data;
    int32_t from;
} hit_message_event;

typedef struct hit_detached_event {
    hit_event head;
    const char *reason, *message;
} hit_detached_event;

typedef struct hit_slipped_event {
    hit_event head;
    int64_t ticks;
} hit_slipped_event;

typedef struct hit_unrecorded_event {
    hit_event head;
    const char *reason;
} hit_unrecorded_event;

// A plain one's `entities` are not here: snapshot.c appends them.
typedef struct hit_snapshot_event {
    hit_event head;
    int64_t part, parts, seq, base;
    bool is_split, is_plain, is_compact, has_base;
    hit_bytes delta, animations, entities;
} hit_snapshot_event;

typedef struct hit_error_event {
    hit_event head;
    const char *method, *message;
    int64_t code;
} hit_error_event;

extern const hit_event_kind hit_on_fired, hit_on_launched, hit_on_bounced, hit_on_entered, hit_on_exited, hit_on_hit,
    hit_on_splash, hit_on_expired, hit_on_died, hit_on_respawned, hit_on_joined, hit_on_left, hit_on_snapshot,
    hit_on_appeared, hit_on_changed, hit_on_vanished, hit_on_arrived, hit_on_stuck, hit_on_correction, hit_on_corrected,
    hit_on_pushed, hit_on_heard, hit_on_updated, hit_on_message, hit_on_detached, hit_on_slipped, hit_on_unrecorded,
    hit_on_error;

// Ends with NULL.
extern const hit_event_kind *const hit_event_kinds[];

void hit_event_pack(hit_buffer *out, const hit_event_kind *kind, const hit_event *event);

// Gives an event that is for every host its serial, and keeps it for those who are away. Call it before telling anyone.
// `author` is the peer that is not to hear it, or 0.
void hit_keep_for_hosts(hit_match *match, const hit_event_kind *kind, hit_event *event, uint64_t author);

// To one member, who may be NULL.
void hit_tell(hit_member *member, const hit_event_kind *kind, hit_event *event);

// The same for news of others, which may wait for the member's next snapshot.
void hit_tell_soon(hit_member *member, const hit_event_kind *kind, hit_event *event);

void hit_tell_hosts(hit_match *match, const hit_event_kind *kind, hit_event *event);

// To every member who may hear of those places. With `disclosure` NULL, that is all.
void hit_announce(hit_match *match, const hit_event_kind *kind, hit_event *event, const hit_disclosure *disclosure);

// What can be said of the entity in a slot, but for a player's `sub`.
hit_profile_event hit_profile(const hit_match *match, int32_t slot);
