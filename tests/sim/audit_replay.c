#include "audit.h"

#include "api/record/playback.h"

#include <endian.h>

static void play(sim *self, hit_playback *playback, hit_bytes record) {
    hit_played played;
    hit_error error;
    if (!hit_playback_play(playback, record, &played, &error)) sim_fail(self, "replay: %s", error.text);
    sim_note(self, SIM_REPLAYED);
    if (played.kind == HIT_INPUT_END ||
        (played.recorded.size == played.replayed.size &&
         memcmp(played.recorded.bytes, played.replayed.bytes, played.replayed.size) == 0)) {
        return;
    }
    printf("recorded:\n");
    print_values(played.recorded);
    printf("replayed:\n");
    print_values(played.replayed);
    const hit_match *match = hit_playback_match(playback);
    hit_bytes what = played.text.size > 0 ? played.text : (hit_bytes){"a step", strlen("a step")};
    sim_fail(self, "replay: world \"%s\" differs at tick %lld, in %.*s", match->name, (long long)match->tick,
             (int)what.size, what.bytes);
}

static void play_level(sim *self, hit_playback *playback, const hit_buffer *map) {
    hit_buffer record = {0};
    hit_buffer_append(&record, HIT_LEVEL_RECORD_START, sizeof HIT_LEVEL_RECORD_START);
    hit_buffer_append(&record, map->bytes, map->size);
    play(self, playback, (hit_bytes){record.bytes, record.size});
    hit_buffer_free(&record);
}

void replay_judge(sim *self, const hit_record_queue *queue) {
    if (!queue->finished) sim_fail(self, "replay: a recording was never finished");
    if (!queue->level) return;
    hit_error error;
    hit_playback *playback = hit_playback_create(NULL, &error);
    if (!playback) sim_fail(self, "replay: %s", error.text);
    for (size_t at = 0; at < queue->records.size;) {
        if (at == queue->level_offset) play_level(self, playback, &queue->level->bytes);
        hit_record_head head;
        memcpy(&head, queue->records.bytes + at, sizeof head);
        hit_bytes record = {queue->records.bytes + at + sizeof head, le32toh(head.size)};
        play(self, playback, record);
        at += sizeof head + record.size;
    }
    hit_playback_destroy(playback);
}
