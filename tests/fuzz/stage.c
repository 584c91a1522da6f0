#include "stage.h"

#include "api/record/playback.h"
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "replay/comparison.h"
#include "support/puppet.h"

#include <endian.h>
#include <stdio.h>

// A job that takes more turns is cut off, so that no input takes long.
enum { MOST_TURNS = 4, DATAGRAM_SIZE = 1200 };

static void load_level(void *context, hit_level_job *job) {
    stage *self = context;
    job->next = self->jobs;
    self->jobs = job;
}

static void wake(void *context, void *link) { (void)context, (void)link; }
static void log_line(void *context, const char *line) { (void)context, (void)line; }

static hit_record_queue *open_recording(void *context, const char *world) {
    (void)world;
    stage *self = context;
    if (self->queue_count == STAGE_QUEUES) return NULL;
    self->queues[self->queue_count] = (hit_record_queue){.backlog = &self->backlog};
    return &self->queues[self->queue_count++];
}

static const hit_buffer *room(void) {
    static hit_buffer map;
    if (map.size == 0) fuzz_pack_json(&map, stage_room);
    return &map;
}

void stage_open(stage *self, const hit_buffer *level, const hit_buffer *rules) {
    *self = (stage){.backlog.limit = STAGE_QUEUES << 16};
    hit_server_def def = {{self, load_level, wake, log_line, .open_recording = open_recording},
                          .level = level ? level : room(),
                          .level_name = "level",
                          .rules = rules,
                          .rules_name = "rules"};
    hit_error error;
    self->server = hit_server_create(&def, 0, &error);
    REQUIRE_OK(self->server, &error);
}

static bool is_text(hit_value value, const char *text) {
    return value.kind == HIT_VALUE_STRING && fuzz_same_bytes((hit_bytes){value.bytes, value.size}, fuzz_text(text));
}

// Only what a client gave to be passed on may hold a number that is not finite.
static void check_numbers(hit_bytes message) {
    for (hit_reader reader = fuzz_reader(message); reader.at < reader.end;) {
        hit_value value = hit_reader_next(&reader);
        if (is_text(value, "data") || is_text(value, "state")) hit_reader_skip(&reader);
        REQUIRE(value.kind != HIT_VALUE_REAL || isfinite(value.real));
    }
}

static void check_response(stage *self, stage_seat *seat, hit_reader *reader) {
    REQUIRE(hit_value_integer(hit_reader_next(reader), &seat->answered));
    seat->answers++;
    hit_value refusal = hit_reader_next(reader);
    if (refusal.kind == HIT_VALUE_NIL) {
        REQUIRE(hit_reader_next(reader).kind == HIT_VALUE_MAP);
        return;
    }
    hit_value code = hit_reader_next(reader), text = hit_reader_next(reader);
    REQUIRE(refusal.size == 2 && code.kind == HIT_VALUE_INTEGER && text.kind == HIT_VALUE_STRING);
    REQUIRE(text.size < HIT_ERROR_TEXT_SIZE && hit_reader_next(reader).kind == HIT_VALUE_NIL);
    hit_error error = {(int)code.integer};
    memcpy(error.text, text.bytes, text.size);
    fuzz_refused_with_subject(&error);
    self->has_refused = true;
}

static void check_messages(stage *self, stage_seat *seat, hit_bytes messages) {
    while (messages.size > 0) {
        hit_frame frame = {0};
        REQUIRE(hit_frame_scan(&frame, messages.bytes, messages.size, SIZE_MAX / 2) == HIT_FRAME_WHOLE);
        hit_bytes message = fuzz_take_value(&messages);
        check_numbers(message);
        hit_reader reader = fuzz_reader(message);
        size_t parts = hit_reader_next(&reader).size;
        REQUIRE(hit_value_number(hit_reader_next(&reader)) == (parts == 4 ? HIT_RESPONSE : HIT_NOTIFICATION));
        if (parts == 4) check_response(self, seat, &reader);
    }
}

static void listen_at(stage *self, stage_seat *seat) {
    for (hit_output output; (output = hit_client_output(seat->client)).size > 0;) {
        if (output.unreliable) {
            check_messages(self, seat, (hit_bytes){output.bytes, output.size});
        } else {
            hit_buffer_append(&seat->heard, output.bytes, output.size);
        }
        hit_client_sent(seat->client, output.size);
    }
    if (seat->heard.size > seat->checked)
        check_messages(self, seat, fuzz_after(fuzz_bytes(&seat->heard), seat->checked));
    seat->checked = seat->heard.size;
}

static void hang_up(stage *self, stage_seat *seat) {
    if (seat->client) hit_client_close(seat->client, self->now);
    seat->client = NULL;
}

static void finish_levels(stage *self) {
    for (hit_level_job *job; (job = self->jobs);) {
        self->jobs = job->next;
        if (job->is_model) {
            fuzz_pack_json(&job->map, PUPPET_MODEL);
        } else if (job->file) {
            hit_buffer_append(&job->map, room()->bytes, room()->size);
        }
        hit_level_job_run(job);
        hit_server_level_done(self->server, job, self->now);
    }
}

static void settle(stage *self) {
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        finish_levels(self);
        if (hit_server_deadline(self->server) > self->now) break;
        hit_server_advance(self->server, self->now);
    }
    for (stage_seat *seat = self->seats; seat < self->seats + STAGE_SEATS; seat++) {
        if (seat->client) listen_at(self, seat);
    }
}

static void take_seat(stage *self, size_t index) {
    static const char *const roles[STAGE_SEATS] = {"host", "player", "player", "spectator"};
    static hit_buffer greetings[STAGE_SEATS];
    stage_seat *seat = &self->seats[index];
    hit_client_def def = {seat, "stage", index == STAGE_RIVAL ? DATAGRAM_SIZE : 0};
    hit_error error;
    seat->client = hit_client_open(self->server, &def, self->now, &error);
    REQUIRE_OK(seat->client, &error);
    if (!roles[index]) return;
    if (greetings[index].size == 0) {
        char json[128];
        snprintf(json, sizeof json, "[['hello', {'protocol': 1, 'role': '%s'}], ['world.join', {}]]", roles[index]);
        stage_pack_script(&greetings[index], json);
    }
    hit_client_receive(seat->client, greetings[index].bytes, greetings[index].size, self->now);
    settle(self);
}

void stage_send(stage *self, size_t seat, hit_bytes bytes) {
    if (!self->seats[seat].client) take_seat(self, seat);
    char *copy = fuzz_copy(bytes);
    hit_client_receive(self->seats[seat].client, copy, bytes.size, self->now);
    free(copy);
    settle(self);
}

// A request gets one answer, with its id, and a notification gets none.
static void call(stage *self, size_t index, hit_bytes message) {
    stage_seat *seat = &self->seats[index];
    if (!seat->client) take_seat(self, index);
    size_t before = seat->answers;
    stage_send(self, index, message);
    hit_reader reader = fuzz_reader(message), whole = reader;
    if (!hit_client_wants_input(seat->client) || !hit_reader_skip(&whole)) {
        self->has_refused = true;
        hang_up(self, seat);
        return;
    }
    bool is_request = hit_reader_next(&reader).size == 4;
    REQUIRE(seat->answers == before + is_request);
    hit_reader_next(&reader);
    REQUIRE(!is_request || hit_value_number(hit_reader_next(&reader)) == (double)seat->answered);
}

void stage_play(stage *self, hit_bytes replay) {
    for (size_t speaker = STAGE_HOST; replay.size > 0;) {
        hit_bytes line = fuzz_take_value(&replay);
        hit_value value = hit_reader_peek(fuzz_reader(line));
        if (value.kind == HIT_VALUE_INTEGER) {
            speaker = (size_t)value.integer % STAGE_SEATS;
        } else if (value.kind == HIT_VALUE_BOOL) {
            self->now += 0.05;
            settle(self);
        } else if (value.kind == HIT_VALUE_NIL) {
            hang_up(self, &self->seats[speaker]);
        } else {
            call(self, speaker, line);
        }
    }
}

void stage_pack_script(hit_buffer *replay, const char *json) {
    hit_buffer packed = {0};
    fuzz_pack_json(&packed, json);
    hit_reader reader = fuzz_reader(fuzz_bytes(&packed));
    for (size_t left = hit_reader_next(&reader).size; left > 0; left--) {
        if (hit_reader_peek(reader).kind == HIT_VALUE_ARRAY) {
            hit_reader_next(&reader);
            hit_value method = hit_reader_next(&reader);
            char name[64];
            snprintf(name, sizeof name, "%.*s", (int)method.size, method.bytes);
            hit_pack_request(replay, (int64_t)left, name);
        }
        const char *start = reader.at;
        hit_reader_skip(&reader);
        hit_buffer_append(replay, start, (size_t)(reader.at - start));
    }
    hit_buffer_free(&packed);
}

void stage_play_json(stage *self, const char *json) {
    hit_buffer replay = {0};
    stage_pack_script(&replay, json);
    stage_play(self, fuzz_bytes(&replay));
    hit_buffer_free(&replay);
}

static void replay_record(hit_playback *playback, hit_bytes record, hit_buffer *recording) {
    hit_played played;
    hit_error error;
    REQUIRE_OK(hit_playback_play(playback, record, &played, &error), &error);
    REQUIRE_OK(hit_outcomes_match(&(hit_comparison){60}, played.recorded, played.replayed, &error), &error);
    if (recording) stage_pack_record(recording, record);
}

// On scalar code, which holds the instruction sets to the same verdicts too.
static void replay(const hit_record_queue *queue, hit_buffer *recording) {
    hit_error error;
    hit_playback *playback = hit_playback_create(hit_simd_named("scalar"), &error);
    REQUIRE_OK(playback, &error);
    for (size_t at = 0; at < queue->records.size;) {
        if (queue->level && at == queue->level_offset) {
            hit_buffer level = {0};
            hit_buffer_append(&level, HIT_LEVEL_RECORD_START, sizeof HIT_LEVEL_RECORD_START);
            hit_buffer_append(&level, queue->level->bytes.bytes, queue->level->bytes.size);
            replay_record(playback, fuzz_bytes(&level), recording);
            hit_buffer_free(&level);
        }
        hit_record_head head;
        memcpy(&head, queue->records.bytes + at, sizeof head);
        replay_record(playback, (hit_bytes){queue->records.bytes + at + sizeof head, le32toh(head.size)}, recording);
        at += sizeof head + le32toh(head.size);
    }
    hit_playback_destroy(playback);
}

void stage_pack_record(hit_buffer *out, hit_bytes record) {
    size_t parts = 0;
    for (hit_bytes rest = record; rest.size > 0; parts++) fuzz_take_value(&rest);
    hit_pack_array(out, parts);
    hit_buffer_append(out, record.bytes, record.size);
}

bool stage_close(stage *self) {
    for (stage_seat *seat = self->seats; seat < self->seats + STAGE_SEATS; seat++) {
        hang_up(self, seat);
        hit_buffer_free(&seat->heard);
    }
    finish_levels(self);
    hit_server_destroy(self->server);
    for (size_t i = 0; i < self->queue_count; i++) {
        replay(&self->queues[i], i + 1 == self->queue_count ? self->recording : NULL);
        hit_buffer_free(&self->queues[i].records);
        hit_blob_release(self->queues[i].level);
    }
    return !self->has_refused;
}
