#include "api/connection/repeats.h"

#include "base/hash.h"
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "protocol/reader.h"

static bool is_fire(const char *message, size_t size) {
    hit_reader reader = {message, message + size};
    hit_reader_next(&reader);
    if (hit_value_number(hit_reader_next(&reader)) == HIT_REQUEST) hit_reader_next(&reader);
    return hit_value_is(hit_reader_next(&reader), "fire");
}

// The reliable channel repeats nothing by itself, so the same bytes twice on it are two shots.
static bool is_repeat(hit_repeats *self, uint64_t hash, bool is_reliable) {
    size_t kept = self->count < HIT_REMEMBERED_SHOTS ? self->count : HIT_REMEMBERED_SHOTS;
    for (size_t i = 0; i < kept; i++) {
        if (self->hashes[i] != hash || (is_reliable && !self->awaits_original[i])) continue;
        if (is_reliable) self->awaits_original[i] = false;
        return true;
    }
    size_t next = self->count++ % HIT_REMEMBERED_SHOTS;
    self->hashes[next] = hash;
    self->awaits_original[next] = !is_reliable;
    return false;
}

size_t hit_repeats_filter(hit_repeats *repeats, const char *packet, size_t size, bool is_reliable, char *kept) {
    size_t kept_size = 0;
    for (const char *at = packet, *end = packet + size; at < end;) {
        hit_frame frame = {0};
        bool is_whole = hit_frame_scan(&frame, at, (size_t)(end - at), size) == HIT_FRAME_WHOLE;
        size_t taken = is_whole ? frame.size : (size_t)(end - at);
        if (!is_whole || !is_fire(at, taken) || !is_repeat(repeats, hit_hash(at, taken), is_reliable)) {
            memcpy(kept + kept_size, at, taken);
            kept_size += taken;
        }
        at += taken;
    }
    return kept_size;
}
