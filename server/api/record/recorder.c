#include "api/record/recorder.h"

#include "api/record/outcomes.h"
#include "api/record/record_queue.h"
#include "api/turns/clock.h"
#include "protocol/pack.h"

#include <endian.h>

// Entities that have changed are checked this often, and all of them less often.
static const double CHECK_SECONDS = 0.1;
enum { CHECKS_PER_FULL_CHECK = 600 };

enum { KEPT_RECORDS = 64 << 10 };

// What the latest check had in an entity's slot.
typedef struct checked {
    uint64_t serial;
    hit_pose pose;
    double health;
} checked;

typedef struct hit_recorder {
    hit_outcomes outcomes;
    hit_room *room;
    hit_record_queue *queue; // the loop's
    hit_buffer records;      // that are yet to go there
    size_t start;            // of the one being written
    hit_buffer checks, changed_ids;
    const char *reason, *cause; // why it has stopped, for the file and for the log; or NULL
    bool call_had_no_memory;    // it was refused for want of memory
} hit_recorder;

static hit_recorder *recorder_of(const hit_room *room) {
    return room->recorder && !room->recorder->reason ? room->recorder : NULL;
}

static hit_buffer *open_record(hit_recorder *self, hit_input_kind kind, size_t parts) {
    hit_buffer *out = &self->records;
    self->start = out->size;
    hit_buffer_append(out, &(hit_record_head){0}, sizeof(hit_record_head));
    hit_pack_array(out, 2 + parts);
    hit_pack_int(out, kind);
    hit_pack_double(out, self->room->now - self->room->created_at);
    return out;
}

static void keep_record(hit_recorder *self) {
    uint32_t length = htole32((uint32_t)(self->records.size - self->start - sizeof(hit_record_head)));
    memcpy(self->records.bytes + self->start, &length, sizeof length);
    self->start = self->records.size;
}

static void drop_record(hit_recorder *self) {
    self->records.size = self->start;
    self->records.failed = false;
}

static void stop(hit_recorder *self, const char *reason, const char *cause) {
    if (!self->reason) hit_outcomes_stop(&self->outcomes);
    self->reason = reason;
    self->cause = cause;
}

// Returns false if the recording had to stop instead.
static bool close_record(hit_recorder *self) {
    hit_outcomes_close(&self->outcomes);
    // A replay has memory to spare, so from here on it would differ.
    bool out_of_memory = self->call_had_no_memory || hit_match_ran_out_of_memory(&self->room->match);
    if (!self->records.failed && !out_of_memory) {
        keep_record(self);
        return true;
    }
    stop(self, "memory", self->records.failed ? "there is no memory for it" : "the world ran short of memory");
    drop_record(self);
    return false;
}

static bool move_to_queue(hit_recorder *self) {
    hit_buffer *records = &self->records, *queue = &self->queue->records;
    size_t size = records->size;
    if (queue->size == 0 && size > queue->capacity) {
        hit_buffer spare = *queue;
        *queue = *records;
        *records = spare;
    } else {
        hit_buffer_append(queue, records->bytes, size);
    }
    bool is_moved = !queue->failed;
    if (is_moved) self->queue->backlog->used += size;
    if (records->capacity > KEPT_RECORDS && size < records->capacity / 16) hit_buffer_free(records);
    queue->failed = false;
    self->start = records->size = 0;
    return is_moved;
}

static void finish(hit_recorder *self) {
    hit_room *room = self->room;
    hit_pack_text(open_record(self, HIT_INPUT_END, 1), self->reason);
    (self->records.failed ? drop_record : keep_record)(self);
    move_to_queue(self);
    self->queue->finished = true;
    room->recorder = NULL;
    if (self->cause) {
        hit_server_log(room->server, "world \"%s\": its recording stops at tick %lld: %s", room->name,
                       (long long)room->match.tick, self->cause);
    }
    room->server->counters.recordings_stopped += strcmp(self->reason, "closed") != 0;
    hit_unrecorded_event event = {hit_event_now(&room->match), self->reason};
    if (!room->is_closed) hit_tell_hosts(&room->match, &hit_on_unrecorded, &event.head);
    hit_buffer_free(&self->records);
    hit_buffer_free(&self->checks);
    hit_buffer_free(&self->changed_ids);
    free(self);
}

void hit_record_flush(hit_room *room) {
    hit_recorder *self = room->recorder;
    const hit_record_queue *queue = self->queue;
    // The last quarter is for those who have little waiting, so that the largest recording stops first.
    size_t limit = queue->backlog->limit;
    if (queue->records.size + self->records.size > limit / 16) limit -= limit / 4;
    if (queue->abandoned || queue->backlog->used + self->records.size > limit) {
        stop(self, "disk", queue->abandoned ? NULL : "the disk is too slow");
        self->records.size = 0;
    } else if (self->records.size > 0 && !move_to_queue(self)) {
        stop(self, "memory", "there is no memory for it");
    }
    if (self->reason) finish(self);
}

// The service writes this record, so that a large level is not copied.
static void add_level(hit_recorder *self) {
    hit_blob *map = self->room->level->map;
    if (map->bytes.size >= HIT_MAX_RECORD_SIZE - sizeof HIT_LEVEL_RECORD_START) {
        stop(self, "memory", "its level is larger than a record may be");
        return;
    }
    if (!move_to_queue(self)) {
        stop(self, "memory", "there is no memory for it");
        return;
    }
    self->queue->level = hit_blob_hold(map);
    self->queue->level_offset = self->queue->records.size;
}

void hit_record_start(hit_room *room) {
    hit_server *server = room->server;
    if (!server->callbacks.open_recording) return;
    hit_match *match = &room->match;
    hit_recorder *self = calloc(1, sizeof *self);
    hit_record_queue *queue = self ? server->callbacks.open_recording(server->callbacks.context, room->name) : NULL;
    if (!queue) {
        hit_server_log(server, "world \"%s\": is not recorded: there is no memory for it", room->name);
        server->counters.recordings_stopped++;
        free(self);
        return;
    }
    *self = (hit_recorder){.room = room, .queue = queue};
    hit_outcomes_start(&self->outcomes, room, &self->records);
    room->recorder = self;

    hit_buffer rules = {0};
    hit_write_fields(&rules, &hit_rules_table, match->rules);
    hit_recorded_world world = {room->name,
                                HITD_VERSION,
                                server->unix_epoch + server->now,
                                match->tick_rate,
                                hit_world_settings(match->world)->history,
                                (int64_t)match->random,
                                {rules.bytes, rules.size},
                                match->real_time,
                                match->tick};
    hit_write_fields(open_record(self, HIT_INPUT_WORLD, 1), &hit_recorded_world_table, &world);
    self->records.failed |= rules.failed;
    hit_buffer_free(&rules);
    if (close_record(self)) add_level(self);
}

void hit_record_end(hit_room *room) {
    if (recorder_of(room)) stop(room->recorder, "closed", NULL);
}

void hit_record_model(hit_room *room, const hit_cached_model *model) {
    if (!recorder_of(room)) return;
    hit_buffer *out = open_record(room->recorder, HIT_INPUT_MODEL, 2);
    hit_pack_text(out, model->name);
    hit_buffer_append(out, model->map->bytes.bytes, model->map->bytes.size);
    close_record(room->recorder);
}

static hit_buffer *open_record_of(const hit_seat *seat, hit_input_kind kind, size_t parts) {
    hit_buffer *out = open_record(seat->room->recorder, kind, 1 + parts);
    hit_pack_int(out, (int64_t)seat->peer.serial);
    return out;
}

static bool is_known(const hit_seat *seat) { return seat->is_recorded && recorder_of(seat->room); }

void hit_record_round_trip(hit_seat *seat) {
    if (!is_known(seat)) return;
    hit_pack_double(open_record_of(seat, HIT_INPUT_ROUND_TRIP, 1), seat->peer.round_trip);
    close_record(seat->room->recorder);
}

// The room's recorder, once it knows the client; or NULL.
static hit_recorder *meet(hit_seat *seat) {
    hit_recorder *self = recorder_of(seat->room);
    if (!self || seat->is_recorded) return self;
    const hit_identity *who = &seat->client->identity;
    hit_recorded_client fields = {(int)seat->peer.role,       hit_text_or_null(who->name),
                                  hit_text_or_null(who->sub), hit_text_or_null(who->world),
                                  who->team.number,           who->team.given,
                                  seat->peer.hears_events};
    hit_write_fields(open_record_of(seat, HIT_INPUT_CLIENT, 1), &hit_recorded_client_table, &fields);
    seat->is_recorded = close_record(self);
    if (seat->peer.measured) hit_record_round_trip(seat);
    return recorder_of(seat->room);
}

// It is nearly always 0, which takes one byte as an integer.
static void pack_grace(hit_recorder *self) {
    hit_type_amount.write(&self->records, NULL, &(double){hit_room_grace(self->room)});
}

void hit_record_conclude(hit_room *room) {
    if (!recorder_of(room)) return;
    room->outcomes = NULL;
    close_record(room->recorder);
}

void hit_record_call(const hit_call *call) {
    hit_recorder *self = hit_is_recorded(call->traits) ? meet(call->seat) : NULL;
    if (!self) return;
    hit_buffer *out = open_record_of(call->seat, HIT_INPUT_CALL, 3);
    pack_grace(self);
    hit_pack_text(out, call->ticket.method->name);
    hit_buffer_append(out, call->params.bytes, call->params.size);
    call->room->outcomes = &self->outcomes;
}

void hit_record_answer(const hit_call *call, bool succeeded) {
    hit_room *room = call->seat->room;
    if (!room->outcomes) return;
    // A player's `send` may be large, and one that is refused has changed nothing.
    if (!succeeded && room->recorder && call->player && call->traits & HIT_COSTLY) {
        room->outcomes = NULL;
        drop_record(room->recorder);
        return;
    }
    hit_outcomes_answer(room->outcomes, call, succeeded);
    if (room->recorder) room->recorder->call_had_no_memory = !succeeded && call->error->is_no_memory;
    hit_record_conclude(room);
}

void hit_record_look(hit_seat *seat) {
    if (!is_known(seat)) return;
    open_record_of(seat, HIT_INPUT_LOOK, 1);
    pack_grace(seat->room->recorder);
    close_record(seat->room->recorder);
}

void hit_record_step(hit_room *room) {
    if (!recorder_of(room)) return;
    open_record(room->recorder, HIT_INPUT_STEP, 1);
    pack_grace(room->recorder);
    room->outcomes = &room->recorder->outcomes;
}

void hit_record_slip(hit_room *room, int64_t ticks) {
    if (!recorder_of(room)) return;
    hit_pack_int(open_record(room->recorder, HIT_INPUT_SLIP, 1), ticks);
    room->outcomes = &room->recorder->outcomes;
}

static bool is_same(const checked *a, const checked *b) {
    const hit_quat *p = &a->pose.rotation, *q = &b->pose.rotation;
    return a->serial == b->serial && a->health == b->health && hit_distance(a->pose.position, b->pose.position) == 0 &&
           p->x == q->x && p->y == q->y && p->z == q->z && p->w == q->w;
}

static void check_entities(hit_recorder *self, bool all) {
    const hit_match *match = &self->room->match;
    int32_t slots = hit_entity_slots(match->world);
    if (slots == 0) return;
    hit_buffer_clear(&self->changed_ids);
    for (int32_t slot = 0; slot < slots; slot++) {
        hit_entity entity = hit_entity_in(match->world, slot);
        checked *last = entity.body ? hit_array_reach(&self->checks, (size_t)slot, sizeof *last) : NULL;
        if (!last) continue;
        checked now = {entity.body->serial, entity.pose, hit_actor_in(match, slot)->health};
        if (all || !is_same(last, &now)) hit_buffer_append(&self->changed_ids, &entity.body->id, sizeof(int32_t));
        *last = now;
    }
    self->records.failed |= self->checks.failed || self->changed_ids.failed;
    hit_outcomes_entities(&self->outcomes, (const int32_t *)self->changed_ids.bytes,
                          self->changed_ids.size / sizeof(int32_t));
}

void hit_record_stepped(hit_room *room) {
    if (!recorder_of(room)) return;
    int64_t tick = room->match.tick, interval = hit_match_ticks(&room->match, CHECK_SECONDS);
    if (tick % interval == 0) check_entities(room->recorder, tick / interval % CHECKS_PER_FULL_CHECK == 0);
    hit_record_conclude(room);
}

void hit_record_membership(hit_seat *seat, hit_input_kind kind) {
    if (seat->room->outcomes || !meet(seat)) return;
    open_record_of(seat, kind, 0);
    close_record(seat->room->recorder);
}

void hit_record_gone(hit_seat *seat) {
    if (!is_known(seat)) return;
    open_record_of(seat, HIT_INPUT_GONE, 0);
    close_record(seat->room->recorder);
}
