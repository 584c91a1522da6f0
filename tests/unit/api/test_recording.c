// What end-to-end tests cannot bring about: a disk that stalls, and a history that other worlds have used up.
#include "rig.h"

#include "api/record/playback.h"
#include "api/record/record_queue.h"
#include "api/state.h"
#include "replay/comparison.h"

#include <endian.h>

#define BALL "{'position': [0, 0, 0], 'hitboxes': [{'shape': 'sphere', 'radius': 1}]}"

typedef struct studio {
    rig *rig;
    rig_link *host;
    hit_backlog backlog;
    hit_record_queue queue; // nothing is ever taken from it
} studio;

static hit_record_queue *open_recording(void *context, const char *world) {
    (void)world;
    return &((studio *)((rig *)context)->context)->queue;
}

static int set_up(void **state) {
    void *made;
    assert_int_equal(rig_set_up(&made), 0);
    studio *self = *state = calloc(1, sizeof *self);
    *self = (studio){made, .backlog.limit = 8 << 10, .queue = {.backlog = &self->backlog}};
    self->rig->context = self;
    self->rig->server->callbacks.open_recording = open_recording;
    self->host = rig_connect(self->rig, "host", 0);
    return rig_call(self->host, "world.create", "{'world': 'w', 'clock': 'manual'}");
}

static int tear_down(void **state) {
    studio *self = *state;
    rig_tear_down(&(void *){self->rig});
    hit_buffer_free(&self->queue.records);
    hit_blob_release(self->queue.level);
    free(self);
    return 0;
}

static hit_played play(hit_playback *playback, hit_bytes record) {
    hit_played played;
    hit_error error;
    if (!hit_playback_play(playback, record, &played, &error)) fail_msg("%s", error.text);
    if (!hit_outcomes_match(&(hit_comparison){60}, played.recorded, played.replayed, &error))
        fail_msg("%s", error.text);
    return played;
}

// Plays the whole tape, whose outcomes must come again. Returns its last record.
static hit_played play_back(const hit_record_queue *queue) {
    hit_error error;
    hit_playback *playback = hit_playback_create(NULL, &error);
    hit_buffer level = {0};
    hit_buffer_append(&level, HIT_LEVEL_RECORD_START, sizeof HIT_LEVEL_RECORD_START);
    hit_buffer_append(&level, queue->level->bytes.bytes, queue->level->bytes.size);
    hit_played played = {0};
    for (size_t at = 0; at < queue->records.size;) {
        if (at == queue->level_offset) play(playback, (hit_bytes){level.bytes, level.size});
        hit_record_head head;
        memcpy(&head, queue->records.bytes + at, sizeof head);
        played = play(playback, (hit_bytes){queue->records.bytes + at + sizeof head, le32toh(head.size)});
        at += sizeof head + le32toh(head.size);
    }
    hit_buffer_free(&level);
    hit_playback_destroy(playback);
    return played;
}

static void a_stalled_disk_stops_the_recording_and_not_the_game(void **state) {
    studio *self = *state;
    assert_int_equal(rig_call(self->host, "world.step", "{'ticks': 5000}"), 0);
    assert_int_equal(rig_call(self->host, "entity.spawn", BALL), 0);
    assert_true(self->queue.finished);
    assert_in_range(self->queue.records.size, 1, self->backlog.limit + 64);
    assert_string_equal(json_string_value(json_object_get(rig_latest(self->host, "unrecorded"), "reason")), "disk");
    hit_played last = play_back(&self->queue);
    assert_int_equal(last.kind, HIT_INPUT_END);
    assert_memory_equal(last.text.bytes, "disk", 4);
}

static void a_call_that_found_the_server_full_is_refused_again(void **state) {
    studio *self = *state;
    hit_budget *history = &self->rig->server->history;
    size_t others = history->limit - history->used;
    history->used += others;
    assert_int_equal(rig_call(self->host, "entity.spawn", BALL), HIT_FULL);
    history->used -= others;
    assert_int_equal(rig_call(self->host, "entity.spawn", BALL), 0);
    assert_int_equal(rig_call(self->host, "world.step", "{'ticks': 6}"), 0);
    assert_int_equal(play_back(&self->queue).kind, HIT_INPUT_STEP);
}

static void hits_that_nobody_hears_are_recorded(void **state) {
    studio *self = *state;
    assert_int_equal(rig_call(self->host, "entity.spawn", BALL), 0);
    assert_int_equal(rig_call(self->host, "world.leave", "{}"), 0);
    assert_int_equal(
        rig_call(self->host, "projectile.launch", "{'world': 'w', 'from': [2, 0, 0], 'to': [0, 0, 0], 'speed': 600}"),
        0);
    assert_int_equal(rig_call(self->host, "world.step", "{'world': 'w'}"), 0);
    hit_bytes outcomes = play_back(&self->queue).recorded;
    assert_true(outcomes.bytes && memmem(outcomes.bytes, outcomes.size, "\xa3hit", 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_stalled_disk_stops_the_recording_and_not_the_game, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_call_that_found_the_server_full_is_refused_again, set_up, tear_down),
        cmocka_unit_test_setup_teardown(hits_that_nobody_hears_are_recorded, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
