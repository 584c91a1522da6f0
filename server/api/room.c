#include "api/room.h"

#include "api/record/recorder.h"
#include "api/turns/output_queue.h"
#include "base/hash.h"
#include "base/random.h"
#include "match/movement/posture.h"
#include "match/replication/events.h"
#include "match/replication/journal.h"

#include <assert.h>
#include <stdio.h>

static size_t bucket_of(const char *name) { return hit_hash(name, strlen(name)) % HIT_ROOM_BUCKETS; }

hit_room *hit_room_find(const hit_server *server, const char *name) {
    hit_room *room = server->rooms_by_name[bucket_of(name)];
    while (room && strcmp(room->name, name) != 0) room = room->next_by_name;
    return room;
}

bool hit_room_may_open(const hit_server *server, const char *name, hit_error *error) {
    if (hit_room_find(server, name)) return hit_fail(error, HIT_CONFLICT, "world: \"%s\" is taken", name);
    if (server->is_draining) return hit_fail(error, HIT_FULL, "world: the server is draining, and takes no new ones");
    return server->rooms.count < HIT_MAX_WORLDS ||
           hit_fail(error, HIT_FULL, "world: the server is at its limit of %d worlds", HIT_MAX_WORLDS);
}

static void gather_warnings(const hit_server *server, hit_room *room) {
    const hit_list *given = &room->level->report.warnings;
    for (; room->warning_count < given->count; room->warning_count++)
        room->warnings[room->warning_count] = ((const char *const *)given->items)[room->warning_count];
    hit_check_spawn_room(&room->match, room->misfit, sizeof room->misfit);
    if (!*room->misfit) return;
    room->warnings[room->warning_count++] = room->misfit;
    hit_server_log(server, "world \"%s\": warning: %s", room->name, room->misfit);
}

static bool start_match(hit_match *match, const hit_match_def *def, hit_error *error) {
    if (!hit_match_init(match, def, error)) return false;
    if (hit_actors_spawn_level(match, error)) return true;
    match->rules = NULL; // they are still the caller's
    hit_match_free(match);
    return false;
}

hit_room *hit_room_create(hit_server *server, const char *name, const hit_room_settings *settings,
                          hit_cached_level *level, hit_rules *rules, hit_error *error) {
    hit_room *room = calloc(1, sizeof *room);
    if (!room) {
        hit_fail_no_memory(error);
        return NULL;
    }
    snprintf(room->name, sizeof room->name, "%s", name);
    hit_match_def def = {
        .name = room->name,
        .world = {level->level, server->simd, &server->history, settings->tick_rate, settings->history, settings->tick},
        .rules = rules,
        .sink = &hit_seat_sink,
        .real_time = settings->clock == HIT_REAL_TIME,
    };
    if (!start_match(&room->match, &def, error)) {
        free(room);
        return NULL;
    }

    room->server = server;
    room->level = level;
    room->idle_timeout = hit_room_is_default(room) ? 0 : settings->idle_timeout;
    TAILQ_INIT(&room->seats);
    return room;
}

void hit_room_discard(hit_room *room) {
    if (room) hit_match_free(&room->match);
    free(room);
}

bool hit_room_open(hit_room *room, hit_error *error) {
    hit_server *server = room->server;
    if (!hit_room_may_open(server, room->name, error) ||
        !(hit_pointers_reserve(&server->rooms, 1) || hit_fail_no_memory(error))) {
        hit_room_discard(room);
        return false;
    }
    room->match.random = hit_random_bits(&server->random);
    room->level->refcount++;
    gather_warnings(server, room);
    room->now = room->created_at = room->idle_since = server->now;
    room->first_tick_at = server->now - (double)room->match.tick / room->match.tick_rate;
    hit_room **bucket = &server->rooms_by_name[bucket_of(room->name)];
    room->next_by_name = *bucket;
    *bucket = room;
    hit_pointers_add(&server->rooms, room);
    hit_record_start(room);
    return true;
}

void hit_room_close(hit_room *room) {
    hit_record_end(room);
    const hit_pointers *members = &room->match.members;
    while (members->count > 0) hit_room_expel(members->items[members->count - 1], "destroyed", NULL);
    hit_match_free(&room->match);
    room->is_closed = true;
}

void hit_room_unlist(hit_room *room) {
    hit_server *server = room->server;
    assert(room->is_closed && hit_room_find(server, room->name) == room);
    if (room->has_timed_out)
        hit_server_log(server, "world \"%s\" ended: nobody was attached for %g s", room->name, room->idle_timeout);
    hit_room **link = &server->rooms_by_name[bucket_of(room->name)];
    while (*link != room) link = &(*link)->next_by_name;
    *link = room->next_by_name;
    hit_pointers_remove(&server->rooms, room);
    LIST_INSERT_HEAD(&server->closed_rooms, room, among_closed);
    server->counters.worlds_ended += !hit_room_is_default(room);
    hit_match_counts_add(&server->counters.ended, &room->match.counts);
    hit_level_cache_release(&server->levels, room->level, server->now);
    room->level = NULL;
    while (room->models.count > 0) hit_room_drop_model(room, room->models.items[0]);
}

void hit_room_free(hit_room *room) {
    assert(!room->level && !room->recorder && room->seat_count == 0);
    LIST_REMOVE(room, among_closed);
    if (room->is_ready) TAILQ_REMOVE(&room->server->ready_rooms, room, among_ready);
    hit_pointers_free(&room->models);
    hit_buffer_free(&room->output_queue);
    hit_arena_free(&room->scratch);
    free(room);
}

hit_cached_model *hit_room_model(const hit_room *room, const char *name) {
    // The latest comes first, since a playback keeps those that a refused call had loaded.
    for (size_t i = room->models.count; i-- > 0;) {
        hit_cached_model *model = room->models.items[i];
        if (strcmp(model->name, name) == 0) return model;
    }
    return NULL;
}

bool hit_room_add_model(hit_room *room, hit_cached_model *model, hit_error *error) {
    hit_player_rules *players = &room->match.rules->player;
    if (!hit_pointers_reserve(&room->models, 1)) return hit_fail_no_memory(error);
    if (players->model.file && strcmp(players->model.file, model->name) == 0 &&
        !hit_player_model_bind(&players->model, model->model, players->standing.eye, error))
        return false;
    hit_pointers_add(&room->models, model);
    model->refcount++;
    hit_record_model(room, model);
    return true;
}

void hit_room_drop_model(hit_room *room, hit_cached_model *model) {
    hit_pointers_remove(&room->models, model);
    hit_model_cache_release(&room->server->models, model);
}

static uint64_t account_of(const hit_identity *identity) {
    const char *name = identity->sub[0] ? identity->sub : identity->name;
    return name[0] ? hit_hash(name, strlen(name)) : 0;
}

bool hit_room_attach(hit_seat *seat) {
    hit_member *member = hit_match_attach(&seat->room->match, &seat->peer);
    if (!member) return false;
    if (seat->peer.role == HIT_HOST && !hit_journal_enrol(member, account_of(&seat->client->identity))) {
        hit_match_detach(member);
        return false;
    }
    seat->member = member;
    hit_record_membership(seat, HIT_INPUT_ATTACH);
    return true;
}

void hit_room_detach(hit_seat *seat) {
    hit_record_membership(seat, HIT_INPUT_DETACH);
    hit_match_detach(seat->member);
    seat->member = NULL;
    seat->room->idle_since = seat->room->now;
}

void hit_room_expel(hit_member *member, const char *reason, const char *message) {
    hit_detached_event event = {hit_event_now(member->match), reason, message};
    hit_tell(member, &hit_on_detached, &event.head);
    hit_room_of(member)->has_expelled = true;
    hit_room_detach(hit_seat_of(member->peer));
}

void hit_room_evict(hit_member *member, const char *reason, const char *message, const char *cause) {
    hit_seat *seat = hit_seat_of(member->peer);
    hit_room_expel(member, reason, message);
    seat->ending = cause;
}
