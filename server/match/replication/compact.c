#include "match/replication/compact.h"

#include "base/hash.h"
#include "match/animation/animation_row.h"
#include "match/replication/events.h"
#include "match/replication/snapshot.h"

#include <assert.h>

static_assert((int)HIT_MAX_ENTITIES <= (int)HIT_DELTA_ROWS, "a slot is a row's number");

enum {
    ENVELOPE_SIZE = 96, // the most that a message takes besides its changes and its world's name
    COARSEST_TURN = 1 << 12,
    FINEST_TURN = 1 << 29,
};
// Steps of a rotation for each metre that a body reaches. Rounding then moves no part of it over 0.4 mm, which with the
// position's 0.42 mm and the pitch's leaves it within 1 mm.
static const double TURN_STEPS_A_METRE = 4330;

typedef struct version {
    hit_row row;
    uint32_t previous; // where its frame has the version that it replaced
    int64_t frame;     // in which the row became this
    uint64_t extras_hash;
    uint32_t extras_at, extras_size; // these hold only for the latest frame
} version;

static int32_t round_to_steps(double steps) { return (int32_t)lrint(hit_clamp(steps, -INT32_MAX, INT32_MAX)); }

// The largest part becomes the full scale, which the client need not know, since it normalises. So a turn about one
// axis changes one number. The sign stays, since it decides which way a half turn is interpolated.
static void quantise_rotation(hit_row *row, hit_quat rotation, double reach) {
    double scale = COARSEST_TURN;
    while (scale < reach * TURN_STEPS_A_METRE && scale < FINEST_TURN) scale *= 2;
    scale /= hit_max(hit_max(fabs(rotation.x), fabs(rotation.y)), hit_max(fabs(rotation.z), fabs(rotation.w)));
    row->values[HIT_ROW_QX] = round_to_steps(rotation.x * scale);
    row->values[HIT_ROW_QY] = round_to_steps(rotation.y * scale);
    row->values[HIT_ROW_QZ] = round_to_steps(rotation.z * scale);
    row->values[HIT_ROW_QW] = round_to_steps(rotation.w * scale);
}

static version version_of(hit_match *match, int32_t slot) {
    hit_entity entity = hit_entity_in(match->world, slot);
    if (!entity.body || entity.dead) return (version){0};
    hit_buffer *extras = &match->row_history.extras;
    version made = {.extras_at = (uint32_t)extras->size};
    int32_t *values = made.row.values;
    values[HIT_ROW_ID] = entity.body->id;
    values[HIT_ROW_X] = round_to_steps(entity.pose.position.x * HIT_STEPS_A_METRE);
    values[HIT_ROW_Y] = round_to_steps(entity.pose.position.y * HIT_STEPS_A_METRE);
    values[HIT_ROW_Z] = round_to_steps(entity.pose.position.z * HIT_STEPS_A_METRE);
    quantise_rotation(&made.row, entity.pose.rotation, hit_body_reach(entity.body));
    if (hit_body_is_animated(&entity.body->def))
        values[HIT_ROW_PITCH] =
            round_to_steps((double)hit_entity_animation(match->world, slot)->pitch * HIT_STEPS_A_RADIAN);
    hit_pack_extras(extras, match, entity.body, hit_snapshot_jump(match, slot));
    made.extras_size = (uint32_t)extras->size - made.extras_at;
    if (made.extras_size > 0) made.extras_hash = hit_hash(extras->bytes + made.extras_at, made.extras_size);
    return made;
}

static uint64_t *word_in(const hit_buffer *sets, size_t word, int64_t which) {
    return HIT_ITEMS(uint64_t, *sets) + word * HIT_DELTA_WINDOW + which % HIT_DELTA_WINDOW;
}

static bool make_room(hit_buffer *array, size_t count, size_t item_size) {
    array->failed = false; // this time there may be memory
    return hit_array_reach(array, count - 1, item_size) != NULL;
}

static bool record_frame(hit_match *match, hit_row_history *history) {
    size_t words = hit_snapshot_words(match);
    hit_buffer *replaced = &history->replaced[history->frame % HIT_DELTA_WINDOW];
    hit_buffer_clear(replaced);
    hit_buffer_clear(&history->extras);
    if (!make_room(&history->rows, 64 * words, sizeof(version)) ||
        !make_room(&history->changed, words * HIT_DELTA_WINDOW, sizeof(uint64_t)))
        return false;
    for (size_t word = 0; word < words; word++) *word_in(&history->changed, word, history->frame) = 0;
    for (int32_t slot = 0, used = hit_entity_slots(match->world); (size_t)slot < 64 * words; slot++) {
        version *kept = HIT_ITEMS(version, history->rows) + slot,
                now = slot < used ? version_of(match, slot) : (version){0};
        if (now.extras_hash == kept->extras_hash && memcmp(&now.row, &kept->row, sizeof now.row) == 0) {
            kept->extras_at = now.extras_at;
            continue;
        }
        now.frame = history->frame;
        now.previous = (uint32_t)HIT_COUNT(version, *replaced);
        hit_buffer_append(replaced, kept, sizeof *kept);
        *kept = now;
        *word_in(&history->changed, (size_t)slot / 64, history->frame) |= UINT64_C(1) << slot % 64;
    }
    return !replaced->failed && !history->extras.failed;
}

bool hit_compact_record(hit_match *match) {
    hit_row_history *history = &match->row_history;
    history->frame++;
    if (record_frame(match, history)) return true;
    history->oldest = history->frame + 1;
    return false;
}

static const version *version_at(const hit_row_history *history, size_t slot, int64_t frame) {
    const version *found = HIT_ITEMS(version, history->rows) + slot;
    while (found->frame > frame)
        found = HIT_ITEMS(version, history->replaced[found->frame % HIT_DELTA_WINDOW]) + found->previous;
    return found;
}

// The snapshot that the next may build on, or 0.
static int64_t find_base(const hit_member *member) {
    const hit_row_history *history = &member->match->row_history;
    int64_t seq = member->sent.acknowledged, frame = member->sent.frames[seq % HIT_DELTA_WINDOW];
    bool is_kept = member->peer->snapshot_seq + 1 - seq < HIT_DELTA_WINDOW && frame >= history->oldest &&
                   history->frame - frame < HIT_DELTA_WINDOW;
    return is_kept ? seq : 0;
}

typedef struct writer {
    hit_row_history *history;
    size_t room;       // for one part's changes
    size_t part_start; // in `delta`
    size_t next_row;   // after this part's last change
} writer;

static void end_part(writer *self) {
    self->part_start = self->history->delta.size;
    self->next_row = 0;
    hit_buffer_append(&self->history->part_ends, &self->part_start, sizeof self->part_start);
}

static void write_row(writer *self, size_t slot, const version *from, const version *to) {
    hit_buffer *delta = &self->history->delta;
    hit_change change = {slot - self->next_row, from->row, to->row, from->extras_hash != to->extras_hash};
    if (to->extras_size > 0) change.extras = (hit_bytes){self->history->extras.bytes + to->extras_at, to->extras_size};
    size_t start = delta->size;
    if (!hit_change_write(delta, &change)) return;
    if (delta->size - self->part_start > self->room && start > self->part_start) {
        delta->size = start;
        end_part(self);
        change.gap = slot;
        hit_change_write(delta, &change);
    }
    self->next_row = slot + 1;
}

static void write_changes(writer *self, const hit_member *member, int64_t base, const uint64_t *known, size_t words) {
    static const version absent = {0};
    const hit_row_history *history = self->history;
    int64_t base_frame = base ? member->sent.frames[base % HIT_DELTA_WINDOW] : history->frame;
    for (size_t word = 0; word < words; word++) {
        uint64_t had = base ? *word_in(&member->sent.known, word, base) : 0, changed = 0;
        for (int64_t frame = base_frame + 1; frame <= history->frame; frame++)
            changed |= *word_in(&history->changed, word, frame);
        for (uint64_t bits = (had ^ known[word]) | (had & changed); bits; bits &= bits - 1) {
            size_t slot = 64 * word + (size_t)__builtin_ctzll(bits);
            uint64_t bit = bits & -bits;
            write_row(self, slot, had & bit ? version_at(history, slot, base_frame) : &absent,
                      known[word] & bit ? version_at(history, slot, history->frame) : &absent);
        }
    }
    end_part(self);
}

static void remember(hit_member *member, int64_t seq, const uint64_t *known, size_t words) {
    member->sent.seqs[seq % HIT_DELTA_WINDOW] = seq;
    member->sent.frames[seq % HIT_DELTA_WINDOW] = member->match->row_history.frame;
    for (size_t word = 0; word < words; word++) *word_in(&member->sent.known, word, seq) = known[word];
}

void hit_compact_send(hit_member *member, const uint64_t *known, size_t words) {
    hit_match *match = member->match;
    hit_row_history *history = &match->row_history;
    hit_snapshot_event event = {hit_event_now(match), .base = find_base(member), .is_compact = true};
    event.has_base = event.base > 0;
    event.head.world = member->peer->role == HIT_HOST ? match->name : NULL;
    size_t envelope = ENVELOPE_SIZE + (event.head.world ? strlen(event.head.world) : 0),
           datagram = member->peer->datagram_size;
    writer changes = {history, datagram == 0 ? SIZE_MAX : datagram > envelope ? datagram - envelope : 0};
    hit_buffer_clear(&history->delta);
    hit_buffer_clear(&history->part_ends);
    if (!make_room(&member->sent.known, words * HIT_DELTA_WINDOW, sizeof(uint64_t)) ||
        !hit_buffer_reserve(&history->delta, 1))
        return;
    write_changes(&changes, member, event.base, known, words);
    if (history->delta.failed || history->part_ends.failed) return;

    event.seq = ++member->peer->snapshot_seq;
    remember(member, event.seq, known, words);
    event.parts = (int64_t)HIT_COUNT(size_t, history->part_ends);
    event.is_split = event.parts > 1;
    for (size_t start = 0; event.part < event.parts; event.part++) {
        size_t end = HIT_ITEMS(size_t, history->part_ends)[event.part];
        event.delta = (hit_bytes){history->delta.bytes + start, end - start};
        start = end;
        hit_buffer_clear(&match->message);
        hit_event_pack(&match->message, &hit_on_snapshot, &event.head);
        if (match->message.failed) return;
        match->sink->snapshot(member->peer, (hit_bytes){match->message.bytes, match->message.size}, (size_t)event.part);
    }
}

bool hit_compact_acknowledge(hit_member *member, int64_t seq) {
    hit_sent_snapshots *sent = &member->sent;
    if (seq <= sent->acknowledged || sent->seqs[seq % HIT_DELTA_WINDOW] != seq) return false;
    sent->acknowledged = seq;
    return true;
}

void hit_row_history_free(hit_row_history *history) {
    hit_buffer_free(&history->rows);
    hit_buffer_free(&history->extras);
    for (size_t i = 0; i < HIT_DELTA_WINDOW; i++) hit_buffer_free(&history->replaced[i]);
    hit_buffer_free(&history->changed);
    hit_buffer_free(&history->delta);
    hit_buffer_free(&history->part_ends);
}
