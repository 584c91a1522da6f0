#include "api/record/playback.h"

#include "api/record/outcomes.h"
#include "api/routing.h"
#include "api/turns/clock.h"
#include "api/turns/settle.h"
#include "match/movement/muzzle.h"
#include "protocol/pack.h"

#include <stdio.h>

static const hit_range SECONDS = {0, 1e10};

struct hit_playback {
    hit_server *server;
    hit_room *room;
    hit_replay_state replay;
    hit_outcomes outcomes;
    hit_recorded_world world;
    hit_rules *rules;     // between the world's record and the level's
    hit_arena names;      // the world's
    hit_arena scratch;    // reset for each record
    hit_pointers clients; // by ascending serial
    hit_buffer message, replayed;
    bool ended;
};

static void ignore_wake(void *context, void *link) { (void)context, (void)link; }
static void ignore_log(void *context, const char *line) { (void)context, (void)line; }

hit_playback *hit_playback_create(const hit_simd *simd, hit_error *error) {
    hit_playback *self = calloc(1, sizeof *self);
    hit_buffer level = {0};
    hit_level_map_write(&level, &(hit_level_def){0});
    hit_server_def def = {{.wake = ignore_wake, .log = ignore_log}, simd, .level = &level};
    if (self && !level.failed) self->server = hit_server_create(&def, 0, error);
    hit_buffer_free(&level);
    if (!self || !self->server) {
        free(self);
        hit_fail_no_memory(error);
        return NULL;
    }
    hit_room *unused = self->server->rooms.items[0];
    hit_room_close(unused);
    hit_room_settle(unused);
    self->server->replay = &self->replay;
    return self;
}

void hit_playback_destroy(hit_playback *self) {
    if (!self) return;
    if (self->room) self->room->outcomes = NULL;
    for (size_t i = 0; i < self->clients.count; i++) hit_client_close(self->clients.items[i], self->server->now);
    if (self->room) hit_outcomes_stop(&self->outcomes);
    hit_server_destroy(self->server);
    hit_rules_destroy(self->rules);
    hit_arena_free(&self->names);
    hit_arena_free(&self->scratch);
    hit_pointers_free(&self->clients);
    hit_buffer_free(&self->message);
    hit_buffer_free(&self->replayed);
    free(self);
}

const hit_match *hit_playback_match(const hit_playback *self) { return self->room ? &self->room->match : NULL; }
const char *hit_playback_release(const hit_playback *self) { return self->world.release; }

static hit_bytes rest_of(const hit_reader *reader) {
    return (hit_bytes){reader->at, (size_t)(reader->end - reader->at)};
}

static bool read_text(hit_reader *input, const char *subject, hit_bytes *text) {
    hit_value value = hit_reader_next(input);
    if (value.kind != HIT_VALUE_STRING) return hit_fail(input->error, HIT_INVALID, "%s: must be text", subject);
    *text = (hit_bytes){value.bytes, value.size};
    return true;
}

static bool read_seconds(hit_reader *input, const char *subject, double *seconds) {
    return hit_read_number(input, SECONDS, seconds) || hit_fail_within(input->error, "%s", subject);
}

static bool play_world(hit_playback *self, hit_reader *input, hit_played *played) {
    input->arena = &self->names;
    if (!hit_read_fields(input, &hit_recorded_world_table, &self->world)) return false;
    self->rules = hit_rules_create(self->world.rules, input->error);
    played->is_refused = !self->rules;
    return self->rules || hit_fail_below(input->error, "rules");
}

static bool play_level(hit_playback *self, const hit_reader *input, hit_played *played) {
    const hit_recorded_world *world = &self->world;
    hit_server *server = self->server;
    hit_cached_level *level =
        hit_cached_level_build(rest_of(input), (hit_bytes){0}, HIT_MAX_FILE_TRIANGLES, input->error);
    played->is_refused = !level;
    if (!level) return hit_fail_below(input->error, "level");
    hit_room_settings settings = {world->tick_rate, world->history, 0, world->real_time ? HIT_REAL_TIME : HIT_MANUAL,
                                  world->tick};
    server->now = 0;
    hit_room *room = hit_room_create(server, world->world, &settings, level, self->rules, input->error);
    if (room) self->rules = NULL;
    if (room && hit_room_open(room, input->error)) self->room = room;
    hit_level_cache_release(&server->levels, level, server->now);
    played->is_refused = !self->room;
    if (!self->room) return false;
    self->room->match.random = (uint64_t)world->seed;
    hit_outcomes_start(&self->outcomes, self->room, &self->replayed);
    self->room->outcomes = &self->outcomes;
    return true;
}

static bool play_model(hit_playback *self, hit_reader *input, hit_played *played) {
    const char *name;
    if (!hit_type_text.read(input, &(hit_field){0}, (void *)&name)) return hit_fail_within(input->error, "name");
    hit_cached_model *model = hit_cached_model_build(name, rest_of(input), (hit_bytes){0}, input->error);
    played->is_refused = !model || !hit_room_add_model(self->room, model, input->error);
    hit_model_cache_release(&self->server->models, model);
    return !played->is_refused || hit_fail_within(input->error, "model: %s: ", name);
}

// Where that client is in the list, or would be.
static size_t place_of(const hit_playback *self, int64_t serial) {
    size_t low = 0, high = self->clients.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (((const hit_client *)self->clients.items[middle])->peer.serial < (uint64_t)serial) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void copy_name(char name[HIT_MAX_NAME + 1], const char *text) {
    snprintf(name, HIT_MAX_NAME + 1, "%s", text ? text : "");
}

// Stands in for `hello`, whose token was never kept.
static bool play_client(hit_playback *self, hit_reader *input, int64_t serial) {
    hit_recorded_client who;
    hit_pointers *clients = &self->clients;
    if (!hit_read_fields(input, &hit_recorded_client_table, &who)) return false;
    if (!hit_pointers_reserve(clients, 1)) return hit_fail_no_memory(input->error);
    hit_client *client =
        hit_client_open(self->server, &(hit_client_def){.address = ""}, self->server->now, input->error);
    if (!client) return false;
    hit_pointers_remove(&self->server->unauthenticated, client);
    client->greeted = true;
    client->peer = (hit_peer){(uint64_t)serial, (hit_role)who.role, who.events};
    client->identity.team = (hit_team){who.team, who.has_team};
    copy_name(client->identity.name, who.name);
    copy_name(client->identity.sub, who.sub);
    copy_name(client->identity.world, who.world);

    size_t place = place_of(self, serial);
    memmove(clients->items + place + 1, clients->items + place, (clients->count++ - place) * sizeof *clients->items);
    clients->items[place] = client;
    return true;
}

// Finds a recorded outcome of that kind, and gives a reader of its parts.
static bool find_outcome(hit_bytes outcomes, hit_outcome_kind kind, hit_reader *parts) {
    for (hit_reader next = hit_reader_of(outcomes); next.at < next.end;) {
        *parts = next;
        if (hit_reader_next(parts).kind == HIT_VALUE_ARRAY && hit_value_number(hit_reader_next(parts)) == kind)
            return true;
        if (!hit_reader_skip(&next)) break;
    }
    return false;
}

// Reports on the entities that the recording reports on.
static bool check_entities(hit_playback *self, hit_bytes recorded, hit_error *error) {
    hit_reader parts;
    if (!find_outcome(recorded, HIT_OUTCOME_ENTITIES, &parts)) return true;
    parts.error = error;
    size_t count;
    hit_reader_skip(&parts);
    if (!hit_read_count(&parts, (hit_range){0, HIT_MAX_ENTITIES}, &count)) return hit_fail_within(error, "entities");
    int32_t *ids = hit_arena_take(&self->scratch, count + 1, sizeof *ids);
    if (!ids) return hit_fail_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        hit_reader row = parts;
        int64_t id;
        hit_reader_next(&row);
        if (!hit_read_integer(&row, (hit_range){1, INT32_MAX}, &id)) return hit_fail_within(error, "entities[%zu]", i);
        ids[i] = (int32_t)id;
        hit_reader_skip(&parts);
    }
    hit_outcomes_entities(&self->outcomes, ids, count);
    return true;
}

static bool read_grace(hit_playback *self, hit_reader *input) {
    if (!read_seconds(input, "grace", &self->server->grace.seconds)) return false;
    hit_room_take_time(self->room);
    return true;
}

static bool play_slip(hit_playback *self, hit_reader *input) {
    int64_t ticks;
    if (!hit_read_integer(input, (hit_range){1, 0x1p53}, &ticks)) return hit_fail_within(input->error, "ticks");
    hit_room_tell_slip(self->room, ticks);
    return true;
}

static bool play_look(hit_playback *self, hit_reader *input, const hit_seat *seat) {
    if (!read_grace(self, input)) return false;
    hit_player *player = seat && seat->member ? seat->member->player : NULL;
    if (!player) return true;
    hit_viewpoint viewpoint = hit_present_viewpoint(&self->room->match, player);
    hit_player_expose(&self->room->match, player, &viewpoint);
    return true;
}

static bool play_attach(hit_playback *self, hit_client *client, hit_seat *seat, hit_error *error) {
    if (client->peer.role != HIT_HOST) return hit_fail(error, HIT_INVALID, "client: must be a host");
    if (!seat) seat = hit_seat_open(self->room, client);
    return (seat && (seat->member || hit_room_attach(seat))) || hit_fail_no_memory(error);
}

static bool play_step(hit_playback *self, hit_reader *input, const hit_played *played) {
    if (!read_grace(self, input)) return false;
    hit_match_step(&self->room->match);
    return check_entities(self, played->recorded, input->error);
}

static bool serve(hit_playback *self, hit_reader *input, hit_client *client, hit_played *played) {
    if (!read_text(input, "method", &played->text)) return false;
    hit_buffer *message = &self->message;
    hit_buffer_clear(message);
    hit_pack_array(message, 3);
    hit_pack_int(message, HIT_NOTIFICATION);
    hit_pack_str(message, played->text.bytes, played->text.size);
    hit_buffer_append(message, input->at, rest_of(input).size);
    if (message->failed) return hit_fail_no_memory(input->error);
    hit_client_route(client, (hit_bytes){message->bytes, message->size});
    return true;
}

static bool play_call(hit_playback *self, hit_reader *input, hit_client *client, hit_played *played) {
    if (!read_grace(self, input)) return false;
    // Other worlds may have used up the history that all share.
    hit_budget *history = &self->server->history;
    size_t limit = history->limit;
    hit_reader parts;
    if (find_outcome(played->recorded, HIT_OUTCOME_REFUSAL, &parts) &&
        hit_value_number(hit_reader_next(&parts)) == HIT_FULL) {
        history->limit = history->used;
    }
    bool served = serve(self, input, client, played);
    history->limit = limit;
    hit_buffer_clear(&client->outbox.stream); // at most an `error` event
    return served;
}

static bool play_for_client(hit_playback *self, hit_reader *input, hit_played *played) {
    size_t place = place_of(self, played->client);
    hit_client *client = place < self->clients.count ? self->clients.items[place] : NULL;
    bool is_known = client && client->peer.serial == (uint64_t)played->client;
    if (played->kind == HIT_INPUT_CLIENT && !is_known) return play_client(self, input, played->client);
    if (played->kind == HIT_INPUT_CLIENT || !is_known) {
        return hit_fail(input->error, HIT_INVALID, "client: %lld %s", (long long)played->client,
                        is_known ? "is there already" : "is not there");
    }
    hit_seat *seat = hit_seat_find(self->room, client);
    double seconds;
    switch (played->kind) {
    case HIT_INPUT_ROUND_TRIP:
        if (!read_seconds(input, "round trip", &seconds)) return false;
        hit_client_set_round_trip(client, seconds);
        return true;
    case HIT_INPUT_ATTACH: return play_attach(self, client, seat, input->error);
    case HIT_INPUT_DETACH:
        if (seat && seat->member) hit_room_detach(seat);
        return true;
    case HIT_INPUT_LOOK: return play_look(self, input, seat);
    case HIT_INPUT_RESUME: return self->replay.is_skipped = true; // only a query ever paused
    case HIT_INPUT_GONE:
        hit_pointers_remove(&self->clients, client);
        hit_client_close(client, self->server->now);
        return true;
    default: return play_call(self, input, client, played);
    }
}

static bool play_input(hit_playback *self, hit_reader *input, hit_played *played) {
    if (self->ended) return hit_fail(input->error, HIT_INVALID, "it follows the last record");
    self->ended = played->kind == HIT_INPUT_END;
    if (self->ended) return true;
    hit_input_kind needed = self->rules ? HIT_INPUT_LEVEL : HIT_INPUT_WORLD;
    if (self->room ? played->kind <= HIT_INPUT_LEVEL : played->kind != needed)
        return hit_fail(input->error, HIT_INVALID, "a recording starts with its world and its level, once each");
    switch (played->kind) {
    case HIT_INPUT_WORLD: return play_world(self, input, played);
    case HIT_INPUT_LEVEL: return play_level(self, input, played);
    case HIT_INPUT_MODEL: return play_model(self, input, played);
    case HIT_INPUT_STEP: return play_step(self, input, played);
    case HIT_INPUT_SLIP: return play_slip(self, input);
    default: break;
    }
    bool is_played = play_for_client(self, input, played);
    if (played->kind == HIT_INPUT_ATTACH || played->kind == HIT_INPUT_DETACH) hit_room_settle(self->room);
    return is_played;
}

// Leaves `input` at the parts that only the engine needs.
static bool open_record(hit_bytes record, hit_reader *input, hit_played *played, hit_error *error) {
    hit_reader outcomes = *input = (hit_reader){record.bytes, record.bytes + record.size, .error = error};
    *played = (hit_played){0};
    if (!hit_reader_skip(&outcomes) || hit_reader_next(input).kind != HIT_VALUE_ARRAY)
        return hit_fail(error, HIT_INVALID, "it does not start with a MessagePack array");
    input->end = outcomes.at;
    int64_t kind;
    if (!hit_read_integer(input, (hit_range){0, HIT_INPUT_KINDS - 1}, &kind)) return hit_fail_within(error, "kind");
    played->kind = (hit_input_kind)kind;
    played->recorded = rest_of(&outcomes);
    played->input = (hit_bytes){record.bytes, record.size - played->recorded.size};
    if (!read_seconds(input, "time", &played->time)) return false;
    if (kind == HIT_INPUT_END) return read_text(input, "reason", &played->text);
    return kind < HIT_INPUT_CALL || kind == HIT_INPUT_MODEL || kind == HIT_INPUT_SLIP ||
           hit_read_integer(input, (hit_range){1, 0x1p53}, &played->client) || hit_fail_within(error, "client");
}

bool hit_record_open(hit_bytes record, hit_played *played, hit_error *error) {
    hit_reader input;
    return open_record(record, &input, played, error);
}

bool hit_playback_play(hit_playback *self, hit_bytes record, hit_played *played, hit_error *error) {
    hit_arena_reset(&self->scratch);
    hit_buffer_clear(&self->replayed);
    hit_reader input;
    if (!open_record(record, &input, played, error)) return false;
    input.arena = &self->scratch;
    if (played->time < self->server->now) return hit_fail(error, HIT_INVALID, "time: runs backwards");
    self->server->now = played->time;
    self->server->work = 0;
    self->replay = (hit_replay_state){played->recorded};
    if (self->room) hit_room_take_time(self->room);
    if (!play_input(self, &input, played)) return false;
    hit_outcomes_close(&self->outcomes);
    played->replayed = (hit_bytes){self->replayed.bytes ? self->replayed.bytes : "", self->replayed.size};
    if (self->replay.is_skipped) played->replayed = played->recorded;
    return !self->replayed.failed || hit_fail_no_memory(error);
}
