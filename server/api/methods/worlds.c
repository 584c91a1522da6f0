#include "api/methods/world_create.h"
#include "api/record/recorder.h"
#include "api/turns/clock.h"
#include "api/turns/settle.h"
#include "match/bans.h"
#include "match/replication/journal.h"
#include "match/updates.h"

typedef struct join_fields {
    const char *world;
    hit_team team;
    int64_t since;
    bool snapshots, has_snapshots, has_since, compact;
} join_fields;

typedef struct join_result {
    const char *world;
    int64_t tick;
    double tick_rate;
    hit_rules rules;
    int32_t entity;
    hit_list warnings;
    int64_t serial, snapshot_seq;
    bool has_serial, is_compact;
} join_result;

// Takes a player back from wherever it is. Only a token with a new team changes that, or else joining again
// would undo a host's choice.
static void reclaim(hit_call *call, hit_member *member, hit_player *player) {
    if (player->member && player->member != member)
        hit_room_evict(player->member, "replaced", NULL, "its player joined from another connection");
    hit_team team = call->client->identity.team;
    if (!team.given || hit_teammates(team, player->granted_team)) return;
    player->granted_team = team;
    hit_actor_update(member->match, player->slot, &(hit_actor_def){.team = team}, call->error);
}

static bool check_since(hit_call *call, const hit_match *match, int64_t since) {
    if (call->client->peer.role != HIT_HOST) return hit_fail(call->error, HIT_FORBIDDEN, "since: is for hosts alone");
    return hit_journal_check(match, since, call->error);
}

static bool join(hit_call *call, void *given) {
    const join_fields *fields = given;
    hit_seat *seat = call->seat;
    const hit_identity *identity = &call->client->identity;
    if (!hit_call_enter(call, fields->world ? fields->world : hit_usual_world(call->client))) return false;
    hit_room *room = call->room;
    hit_match *match = call->match;
    hit_record_call(call);
    if (fields->has_since && !check_since(call, match, fields->since)) return false;
    if (seat->peer.role == HIT_PLAYER && !hit_check_not_banned(match, hit_text_or_null(identity->sub), call->error))
        return false;
    bool is_newcomer = !seat->member;
    if (is_newcomer && !hit_room_attach(seat)) return hit_fail_no_memory(call->error);
    hit_member *member = seat->member;

    hit_player *resumed = NULL, *player = NULL;
    if (seat->peer.role == HIT_PLAYER) {
        hit_player_def def = {hit_text_or_null(identity->sub), hit_text_or_null(identity->name),
                              identity->sub[0] ? identity->team : fields->team};
        resumed = hit_player_find(match, &seat->peer, def.sub);
        player = resumed ? resumed : hit_player_create(match, &seat->peer, &def, call->error);
        if (!player) {
            double idle_since = room->idle_since;
            hit_room_detach(seat);
            room->idle_since = idle_since;
            return false;
        }
        if (resumed) reclaim(call, member, player);
    }

    member->wants_snapshots = fields->has_snapshots ? fields->snapshots : seat->peer.role != HIT_HOST;
    member->wants_compact = fields->compact;
    member->sent.acknowledged = 0;
    memset(member->sent.seqs, 0, sizeof member->sent.seqs); // the client may forget those from before a join
    if (!member->wants_snapshots) hit_buffer_clear(&member->introduced); // it would miss what changes meanwhile
    if (fields->has_since) {
        hit_journal_replay(member, fields->since);
        *call->work += match->journal.entries.size / 4096;
    } else if (is_newcomer) {
        hit_players_introduce(member);
    }
    if (player) hit_player_possess(member, player);
    if (resumed || (player && player->is_updated)) hit_player_brief(match, player);
    hit_list warnings = player ? (hit_list){0} : hit_room_warnings(room);
    *(join_result *)call->result = (join_result){room->name,
                                                 match->tick,
                                                 match->tick_rate,
                                                 *match->rules,
                                                 player ? player->id : 0,
                                                 warnings.count > 0 ? warnings : (hit_list){0},
                                                 match->journal.serial,
                                                 seat->peer.snapshot_seq,
                                                 seat->peer.role == HIT_HOST,
                                                 fields->compact};
    return true;
}

static const hit_field join_table[] = {
    {HIT_FIELD(join_fields, world, text), .optional = true, .range = {1, HIT_MAX_NAME},
     .doc = "If left out, the token's, or else `\"" HIT_DEFAULT_WORLD "\"`."},
    {HIT_FIELD_AT("team", join_fields, team.number, integer), HIT_GIVEN(join_fields, team.given),
     .doc = "A new player's team; ignored if the server has a secret."},
    {HIT_FIELD(join_fields, snapshots, flag), HIT_GIVEN(join_fields, has_snapshots),
     .doc = "Whether to send them. If left out, players and spectators get them, and hosts do not."},
    {HIT_FIELD(join_fields, compact, flag),
     .doc = "Whether snapshots are [compact](compact-snapshots.md): quantised, and only what has changed."},
    {HIT_FIELD(join_fields, since, integer), HIT_GIVEN(join_fields, has_since), .range = {0, 0x1p53},
     .doc = "For a host that [comes back](#catching-up): the last `serial` that it heard. The events after that come "
            "first; 409 if they are no longer kept."},
    {0},
};

// A recording leaves out the first two. The one goes on from a player's former world, and the other is the importer's.
static const hit_field joined_table[] = {
    {HIT_FIELD(join_result, snapshot_seq, integer), HIT_GIVEN(join_result, is_compact),
     .doc = "With `compact`: a snapshot whose `seq` is not above this is from before the join."},
    {HIT_FIELD(join_result, warnings, list), .item = &hit_warning_item, .optional = true,
     .doc = "For hosts and spectators: what looks wrong in the level, if anything."},
    {HIT_FIELD(join_result, world, text), .doc = "Its name."},
    {HIT_FIELD(join_result, tick, integer), .doc = "The latest."},
    {HIT_FIELD(join_result, tick_rate, amount), .doc = "Ticks a second."},
    {HIT_FIELD(join_result, rules, record), .table = &hit_rules_table, .doc = "With their defaults filled in."},
    {HIT_FIELD(join_result, entity, id), .optional = true, .doc = "A player's own."},
    {HIT_FIELD(join_result, serial, integer), HIT_GIVEN(join_result, has_serial), .doc = "For hosts: the latest."},
    {0},
};

static bool leave(hit_call *call, void *fields) {
    (void)fields;
    if (!call->seat->member) return hit_fail(call->error, HIT_CONFLICT, "world: has not been joined");
    hit_room_detach(call->seat);
    return true;
}

typedef struct ack_fields {
    int64_t seq;
} ack_fields;

// It may be late, and come from one who has left, so it is never refused.
static bool acknowledge(hit_call *call, void *fields) {
    const hit_pointers *seats = &call->client->attached;
    for (size_t i = seats->count; i-- > 0;) {
        hit_seat *seat = seats->items[i];
        if (call->world && strcmp(call->world, seat->room->name) != 0) continue;
        seat->acknowledged = ((const ack_fields *)fields)->seq;
        hit_seat_update(seat);
    }
    return true;
}

static const hit_field ack_table[] = {
    {HIT_FIELD(ack_fields, seq, integer), .required = true, .range = {0, 0x1p53},
     .doc = "The snapshot's. One that was not lately sent is ignored."},
    {0},
};

typedef struct destroy_fields {
    const char *world;
} destroy_fields;

static bool destroy(hit_call *call, void *fields) {
    if (!hit_call_enter(call, ((const destroy_fields *)fields)->world)) return false;
    if (call->seat->member) hit_room_detach(call->seat);
    hit_room_close(call->room);
    return true;
}

static const hit_field destroy_table[] = {
    {HIT_FIELD(destroy_fields, world, text), .required = true, .range = {1, HIT_MAX_NAME}, .doc = "Its name."},
    {0},
};

typedef struct summary {
    const char *world;
    int64_t tick, players;
} summary;

typedef struct list_result {
    hit_list worlds;
} list_result;

static bool list(hit_call *call, void *fields) {
    (void)fields;
    const hit_pointers *rooms = &call->server->rooms;
    const char *only = hit_text_or_null(call->client->identity.world);
    summary *worlds = hit_arena_take(call->scratch, rooms->count, sizeof *worlds);
    if (!worlds) return hit_fail_no_memory(call->error);
    size_t count = 0;
    for (size_t i = 0; i < rooms->count; i++) {
        const hit_room *room = rooms->items[i];
        if (only && strcmp(only, room->name) != 0) continue;
        worlds[count++] = (summary){room->name, room->status.tick, room->status.players};
    }
    *call->work += count;
    ((list_result *)call->result)->worlds = (hit_list){worlds, count};
    return true;
}

static const hit_field summary_fields[] = {
    {HIT_FIELD(summary, world, text), .doc = "Its name."},
    {HIT_FIELD(summary, tick, integer), .doc = "The latest."},
    {HIT_FIELD(summary, players, integer), .doc = "Those who linger too."},
    {0},
};
static const hit_table summary_table = {"world", summary_fields, sizeof(summary)};

static const hit_field list_table[] = {
    {HIT_FIELD(list_result, worlds, list), HIT_LIST_OF(record, .table = &summary_table), .doc = "Oldest first."},
    {0},
};

typedef struct step_fields {
    int64_t ticks;
} step_fields;

typedef struct step_result {
    int64_t tick;
} step_result;

typedef struct stepping {
    hit_job job;
    int64_t left;
} stepping;

static bool resume_steps(hit_job *job, hit_call *call) {
    stepping *self = (stepping *)job;
    if (!hit_call_has_world(call)) return false;
    for (size_t end = *call->work + HIT_SLICE; self->left > 0 && *call->work < end; self->left--)
        hit_room_step(call->room);
    call->unfinished = self->left > 0;
    ((step_result *)call->result)->tick = call->match->tick;
    return true;
}

static void destroy_steps(hit_job *job) { free(job); }

static bool step(hit_call *call, void *fields) {
    if (call->match->real_time) return hit_fail(call->error, HIT_CONFLICT, "clock: this world runs in real time");
    if (((const step_fields *)fields)->ticks == 1) { // a mirror's every tick, which needs no job and so no memory
        hit_room_step(call->room);
        ((step_result *)call->result)->tick = call->match->tick;
        return true;
    }
    stepping *self = malloc(sizeof *self);
    if (!self) return hit_fail_no_memory(call->error);
    *self = (stepping){{resume_steps, destroy_steps}, ((const step_fields *)fields)->ticks};
    return hit_call_start(call, &self->job);
}

static const hit_field step_table[] = {
    {HIT_FIELD(step_fields, ticks, integer), .range = {1, HIT_MAX_STEP_TICKS}, .doc = "How many."},
    {0},
};
static const hit_field stepped_table[] = {{HIT_FIELD(step_result, tick, integer), .doc = "The latest."}, {0}};

const hit_method hit_world_methods[] = {
    {"world.create", HIT_FOR_HOSTS, 0, hit_create_world, &hit_create_table, &hit_created_table,
     "Makes a world, and attaches the connection to it."},
    {"world.join", HIT_FOR_ALL, HIT_JOINS | HIT_REROUTES | HIT_COSTLY, join, HIT_TABLE(join_table, join_fields),
     HIT_TABLE(joined_table, join_result),
     "Attaches the connection. A player or spectator leaves the world that it was in. A player gets an entity, or "
     "resumes its own.",
     HIT_TABLE(joined_table + 2, join_result)},
    {"world.leave", HIT_FOR_ALL, HIT_IN_WORLD | HIT_REROUTES, leave, NULL, NULL,
     "Detaches the connection. A player's entity lingers, as after a lost connection."},
    {"snapshot.ack", HIT_FOR_ALL, HIT_UNRECORDED, acknowledge, HIT_TABLE(ack_table, ack_fields), NULL,
     "Says that a compact snapshot has come whole, so that later ones may build on it."},
    {"world.destroy", HIT_FOR_HOSTS, HIT_ENDS_WORLD | HIT_REROUTES, destroy, HIT_TABLE(destroy_table, destroy_fields),
     NULL, "Ends a world. All others in it get `detached`."},
    {"world.list", HIT_FOR_TRUSTED, 0, list, NULL, HIT_TABLE(list_table, list_result),
     "The worlds that the caller may use."},
    {"world.step", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_UNRECORDED, step,
     HIT_TABLE(step_table, step_fields, &(const step_fields){1}), HIT_TABLE(stepped_table, step_result),
     "Advances a manual world; 409 in a real-time one."},
    {0},
};
