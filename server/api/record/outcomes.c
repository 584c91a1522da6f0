#include "api/record/outcomes.h"

#include "api/turns/output_queue.h"
#include "base/container.h"
#include "protocol/pack.h"

static const hit_match *match_of(const hit_outcomes *self) { return self->event_tap.match; }

void hit_outcomes_close(hit_outcomes *self) {
    if (self->event_size == 0) return;
    hit_pack_array(self->out, self->listener_count);
    hit_buffer_append(self->out, self->listeners.bytes, self->listeners.size);
    if (self->is_broadcast) hit_pack_bool(self->out, true);
    self->out->failed |= self->listeners.failed;
    hit_buffer_clear(&self->listeners);
    self->listener_count = self->event_size = 0;
}

// In a playback, moves on by one recorded outcome. Returns a reader of it.
static hit_reader take_recorded(hit_replay_state *replay) {
    hit_reader recorded = hit_reader_of(replay->pending), rest = recorded;
    if (!hit_reader_skip(&rest)) rest.at = rest.end;
    replay->pending = (hit_bytes){rest.at, (size_t)(rest.end - rest.at)};
    return recorded;
}

static void begin(hit_outcomes *self, hit_outcome_kind kind, size_t parts) {
    hit_outcomes_close(self);
    hit_pack_array(self->out, 1 + parts);
    hit_pack_int(self->out, kind);
    if (self->room->server->replay) take_recorded(self->room->server->replay);
}

// An event that goes to many in a row is kept once.
static void keep_event(hit_outcomes *self, const hit_peer *listener, hit_bytes message) {
    hit_buffer *out = self->out;
    out->failed |= message.size == 0;
    if (out->failed) return;
    if (!listener || message.size != self->event_size ||
        memcmp(out->bytes + self->event_start, message.bytes, message.size) != 0) {
        begin(self, HIT_OUTCOME_EVENT, listener ? 2 : 3);
        self->is_broadcast = !listener;
        self->event_start = out->size;
        self->event_size = message.size;
        hit_buffer_append(out, message.bytes, message.size);
    }
    if (!listener) return;
    hit_pack_int(&self->listeners, (int64_t)listener->serial);
    self->listener_count++;
}

// Returns whether the message must go on to a client.
static bool record_event(hit_peer *peer, hit_bytes message) {
    if (peer->serial == UINT64_MAX) {
        hit_outcomes *self = HIT_CONTAINER_OF(peer, hit_outcomes, tap_peer);
        if (self->room->outcomes == self) keep_event(self, NULL, message);
        return false;
    }
    const hit_room *room = hit_seat_of(peer)->room;
    if (room->outcomes) keep_event(room->outcomes, peer, message);
    return !room->server->replay;
}

static void post_event(hit_peer *peer, hit_bytes message) {
    if (record_event(peer, message)) hit_seat_sink.event(peer, message);
}

static void post_deferred(hit_peer *peer, hit_bytes message) {
    if (record_event(peer, message)) hit_seat_sink.deferred(peer, message);
}

// A snapshot says nothing that the entities' rows, `appeared` and `vanished` do not.
static void post_snapshot(hit_peer *peer, hit_bytes message, size_t part) {
    if (!hit_seat_of(peer)->room->server->replay) hit_seat_sink.snapshot(peer, message, part);
}

static bool was_behind(hit_replay_state replay, const hit_peer *peer) {
    hit_reader recorded = take_recorded(&replay);
    return hit_reader_next(&recorded).kind == HIT_VALUE_ARRAY &&
           hit_value_number(hit_reader_next(&recorded)) == HIT_OUTCOME_BEHIND &&
           hit_value_number(hit_reader_next(&recorded)) == (double)peer->serial;
}

// How fast a client reads is an input, though it is asked for in the midst of outcomes.
static bool is_behind(const hit_peer *peer) {
    const hit_room *room = ((const hit_seat *)peer)->room;
    const hit_replay_state *replay = room->server->replay;
    bool behind = replay ? was_behind(*replay, peer) : hit_seat_sink.is_behind(peer);
    if (behind && room->outcomes) {
        begin(room->outcomes, HIT_OUTCOME_BEHIND, 1);
        hit_pack_int(room->outcomes->out, (int64_t)peer->serial);
    }
    return behind;
}

void hit_outcomes_start(hit_outcomes *self, hit_room *room, hit_buffer *out) {
    hit_match *match = &room->match;
    static const hit_message_sink sink = {post_event, post_snapshot, is_behind, post_deferred};
    *self = (hit_outcomes){{match, &self->tap_peer}, {UINT64_MAX, HIT_SPECTATOR, true}, room, out};
    match->sink = &sink;
    match->event_tap = &self->event_tap;
}

void hit_outcomes_stop(hit_outcomes *self) {
    self->event_tap.match->sink = &hit_seat_sink;
    self->event_tap.match->event_tap = NULL;
    hit_buffer_free(&self->listeners);
}

void hit_outcomes_answer(hit_outcomes *self, const hit_call *call, bool succeeded) {
    const hit_method *method = call->ticket.method;
    if (!succeeded) {
        begin(self, HIT_OUTCOME_REFUSAL, 2);
        hit_pack_int(self->out, call->error->code);
        hit_pack_text(self->out, call->error->text);
    } else if (method->result) {
        begin(self, HIT_OUTCOME_RESULT, 1);
        hit_write_fields(self->out, method->recorded_result ? method->recorded_result : method->result, call->result);
    }
}

static void pack_row(hit_buffer *out, const hit_match *match, int32_t id) {
    int32_t slot = hit_entity_find(match->world, id);
    hit_pack_array(out, slot == HIT_NO_SLOT ? 1 : 4);
    hit_pack_int(out, id);
    if (slot == HIT_NO_SLOT) return;
    hit_pose pose = hit_entity_in(match->world, slot).pose;
    const hit_actor *actor = hit_actor_in(match, slot);
    hit_pack_doubles(out, HIT_XYZ(pose.position), 3);
    const double rotation[] = {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
    hit_pack_array(out, 4);
    for (size_t i = 0; i < 4; i++) hit_pack_float(out, (float)rotation[i]);
    if (actor->has_health) {
        hit_pack_double(out, actor->health);
    } else {
        hit_pack_nil(out);
    }
}

void hit_outcomes_entities(hit_outcomes *self, const int32_t *ids, size_t count) {
    const hit_match *match = match_of(self);
    int64_t total = 0;
    for (int32_t slot = hit_entity_slots(match->world); slot-- > 0;)
        total += hit_entity_in(match->world, slot).body != NULL;
    begin(self, HIT_OUTCOME_ENTITIES, 2);
    hit_pack_int(self->out, total);
    hit_pack_array(self->out, count);
    for (size_t i = 0; i < count; i++) pack_row(self->out, match, ids[i]);
}
