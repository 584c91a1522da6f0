#include "match/replication/snapshot.h"

#include "match/animation/animation_row.h"
#include "match/replication/compact.h"
#include "match/replication/events.h"
#include "protocol/pack.h"

enum {
    ENVELOPE_SIZE = 72,   // the most that a message takes besides its rows and its world's name
    ANIMATIONS_SIZE = 16, // more, if it has those
};

// One tick's rows, and sets of slots as bits. All of it is in the match's scratch.
typedef struct entity_index {
    size_t words;
    uint32_t *starts;           // the bytes of rows of both kinds before each slot's, and before one past the last
    uint32_t *animation_starts; // of each slot's row in `match->animation_rows`, likewise
    int32_t *former;            // the id that each slot had in the last snapshot
    uint64_t *living;
    uint64_t *replaced; // slots that hold another entity than they did
    uint64_t *changed;
    uint64_t *known; // by the member at hand
    size_t longest;  // bytes, of one slot's rows
    bool has_frame;  // for compact snapshots
} entity_index;

static void pack_row(hit_match *match, const hit_entity *entity, int64_t jumped) {
    bool tells_jump = jumped > 0;
    hit_quat rotation = entity->pose.rotation;
    hit_vec3 position = entity->pose.position;
    const double pose[] = {position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w};
    hit_pack_array(&match->rows, 8 + tells_jump);
    hit_pack_int(&match->rows, entity->body->id);
    for (size_t i = 0; i < 7; i++) hit_pack_float(&match->rows, (float)pose[i]);
    if (tells_jump) hit_pack_int(&match->rows, jumped);
}

static size_t packed_size(const hit_match *match) { return match->rows.size + match->animation_rows.size; }

static bool is_watching(const hit_member *member) { return member->wants_snapshots && member->peer->hears_events; }

static bool is_wanted(const hit_match *match, bool is_compact) {
    for (size_t i = 0; i < match->members.count; i++) {
        const hit_member *member = match->members.items[i];
        if (is_watching(member) && member->wants_compact == is_compact) return true;
    }
    return false;
}

static bool index_entities(hit_match *match, entity_index *all) {
    bool packs_rows = is_wanted(match, false);
    size_t slots = match->actors.size / sizeof(hit_actor), words = hit_snapshot_words(match);
    uint64_t *sets = hit_arena_take(&match->scratch, 4 * words, sizeof *sets);
    uint32_t *starts = hit_arena_take(&match->scratch, 2 * (slots + 1), sizeof *starts);
    int32_t *former = hit_arena_take(&match->scratch, slots, sizeof *former);
    if (!sets || !starts || !former) return false;
    memset(sets, 0, 4 * words * sizeof *sets);
    *all = (entity_index){words, starts,       starts + slots + 1, former,
                          sets,  sets + words, sets + 2 * words,   sets + 3 * words};

    hit_buffer_clear(&match->rows);
    hit_buffer_clear(&match->animation_rows);
    for (int32_t slot = 0, used = hit_entity_slots(match->world); (size_t)slot < slots; slot++) {
        hit_actor *actor = hit_actor_in(match, slot);
        hit_entity entity = slot < used ? hit_entity_in(match->world, slot) : (hit_entity){0};
        uint64_t bit = UINT64_C(1) << slot % 64;
        starts[slot] = (uint32_t)packed_size(match);
        all->animation_starts[slot] = (uint32_t)match->animation_rows.size;
        former[slot] = actor->shown_id;
        if (!entity.body || entity.dead) continue;
        if (packs_rows) {
            pack_row(match, &entity, hit_snapshot_jump(match, slot));
            hit_pack_animation_row(&match->animation_rows, match, entity.body);
        }
        if (packed_size(match) - starts[slot] > all->longest) all->longest = packed_size(match) - starts[slot];
        all->living[slot / 64] |= bit;
        if (actor->is_new) all->replaced[slot / 64] |= bit;
        if (actor->changed) all->changed[slot / 64] |= bit;
        actor->shown_id = entity.body->id;
        actor->is_new = actor->changed = false;
    }
    starts[slots] = (uint32_t)packed_size(match);
    all->animation_starts[slots] = (uint32_t)match->animation_rows.size;
    match->rows.failed |= match->animation_rows.failed;
    all->has_frame = is_wanted(match, true) && hit_compact_record(match);
    return true;
}

static int32_t lowest_slot(size_t word, uint64_t bits) { return (int32_t)(64 * word) + __builtin_ctzll(bits); }

static void tell_profile(hit_member *member, const hit_event_kind *kind, int32_t slot) {
    hit_profile_event event = hit_profile(member->match, slot);
    hit_tell(member, kind, &event.head);
}

// All that vanish go first, since an id may have passed from one slot to another.
static void introduce(hit_member *member, const entity_index *all) {
    uint64_t *introduced = (uint64_t *)member->introduced.bytes;
    for (size_t word = 0; word < all->words; word++) {
        uint64_t gone = introduced[word] & (~all->known[word] | all->replaced[word]);
        introduced[word] &= ~gone;
        for (; gone; gone &= gone - 1) {
            hit_entity_event event = {hit_event_now(member->match), .entity = all->former[lowest_slot(word, gone)]};
            hit_tell(member, &hit_on_vanished, &event.head);
        }
    }
    for (size_t word = 0; word < all->words; word++) {
        for (uint64_t bits = introduced[word] & all->changed[word]; bits; bits &= bits - 1) {
            tell_profile(member, &hit_on_changed, lowest_slot(word, bits));
        }
        // A newcomer to a crowded world would be told more at once than its output may hold.
        uint64_t bits = all->known[word] & ~introduced[word];
        for (; bits && !member->match->sink->is_behind(member->peer); bits &= bits - 1) {
            tell_profile(member, &hit_on_appeared, lowest_slot(word, bits));
            introduced[word] |= bits & -bits;
        }
    }
}

// The first slot from `slot` on that is in the set, or with `flip` all ones, that is not. It may be past the last.
static size_t next_slot(const entity_index *all, size_t slot, uint64_t flip) {
    size_t word = slot / 64;
    uint64_t bits = (all->known[word] ^ flip) & UINT64_MAX << slot % 64;
    while (!bits && ++word < all->words) bits = all->known[word] ^ flip;
    return bits ? (size_t)lowest_slot(word, bits) : 64 * all->words;
}

// Takes as many known rows from `*slot` on as fit in `room`, and appends them to `out` unless
// that is NULL. Neighbours go in one copy. Returns how many it took.
static size_t take_rows(const hit_match *match, const entity_index *all, size_t *slot, size_t room, hit_buffer *out) {
    size_t count = 0;
    while (*slot < 64 * all->words) {
        size_t first = *slot, run_end = next_slot(all, first, UINT64_MAX), end = run_end;
        if (all->starts[end] - all->starts[first] > room) {
            for (end = first; all->starts[end + 1] - all->starts[first] <= room;) end++;
        }
        size_t size = all->starts[end] - all->starts[first];
        size_t before = all->animation_starts[first], within = all->animation_starts[end] - before;
        if (out) hit_buffer_append(out, match->rows.bytes + all->starts[first] - before, size - within);
        count += end - first;
        *slot = next_slot(all, end, 0);
        if (end < run_end) break;
        room -= size;
    }
    return count;
}

// Those of the known slots from `first` up to `end`, as an array; or nothing if they have none.
static hit_bytes gather_animations(hit_match *match, const entity_index *all, size_t first, size_t end) {
    hit_buffer *out = &match->known_animations;
    hit_buffer_clear(out);
    if (match->animation_rows.size == 0) return (hit_bytes){0};
    const uint32_t *starts = all->animation_starts;
    size_t count = 0;
    for (size_t slot = first; slot < end; slot = next_slot(all, slot + 1, 0)) count += starts[slot + 1] > starts[slot];
    if (count == 0) return (hit_bytes){0};
    hit_pack_array(out, count);
    for (size_t slot = first; slot < end;) {
        size_t run_end = next_slot(all, slot, UINT64_MAX);
        if (run_end > end) run_end = end;
        hit_buffer_append(out, match->animation_rows.bytes + starts[slot], starts[run_end] - starts[slot]);
        slot = next_slot(all, run_end, 0);
    }
    return (hit_bytes){out->bytes, out->size};
}

static void send_snapshot(hit_member *member, const entity_index *all) {
    hit_match *match = member->match;
    hit_snapshot_event event = {hit_event_now(match), .is_plain = true};
    event.head.world = member->peer->role == HIT_HOST ? match->name : NULL;
    size_t envelope = ENVELOPE_SIZE + (event.head.world ? strlen(event.head.world) : 0);
    if (match->animation_rows.size > 0) envelope += ANIMATIONS_SIZE;
    size_t datagram = member->peer->datagram_size, room = SIZE_MAX;
    if (datagram > 0) room = datagram > envelope + all->longest ? datagram - envelope : all->longest;

    size_t first = next_slot(all, 0, 0), slot = first;
    do {
        take_rows(match, all, &slot, room, NULL);
        event.parts++;
    } while (slot < 64 * all->words);
    event.is_split = event.parts > 1;

    for (slot = first; event.part < event.parts; event.part++) {
        size_t ahead = slot, count = take_rows(match, all, &ahead, room, NULL);
        event.animations = gather_animations(match, all, slot, ahead);
        hit_buffer_clear(&match->message);
        hit_event_pack(&match->message, &hit_on_snapshot, &event.head);
        hit_pack_array(&match->message, count);
        take_rows(match, all, &slot, room, &match->message);
        if (match->message.failed || match->known_animations.failed) return;
        match->sink->snapshot(member->peer, (hit_bytes){match->message.bytes, match->message.size}, (size_t)event.part);
    }
}

// An index uses up the news of who is new or has changed, so none is made unless every member can be told it.
static bool make_room(const hit_match *match) {
    for (size_t i = 0; i < match->members.count; i++) {
        hit_member *member = match->members.items[i];
        if (is_watching(member) &&
            !hit_array_reach(&member->introduced, hit_snapshot_words(match) - 1, sizeof(uint64_t)))
            return false;
    }
    return true;
}

static void brief(hit_member *member, const entity_index *all) {
    memcpy(all->known, all->living, all->words * sizeof *all->known);
    bool is_certain = hit_keep_known(member->match, member->player, all->known);
    // Where fog cannot say, nobody appears, and no place is told.
    for (size_t word = 0; !is_certain && word < all->words; word++)
        all->known[word] &= ((const uint64_t *)member->introduced.bytes)[word] & ~all->replaced[word];
    introduce(member, all);
    if (!is_certain) return;
    if (!member->wants_compact && !member->match->rows.failed) send_snapshot(member, all);
    if (member->wants_compact && all->has_frame) hit_compact_send(member, all->known, all->words);
}

void hit_snapshots_send(hit_match *match) {
    entity_index all = {0};
    for (size_t i = 0; i < match->members.count; i++) {
        hit_member *member = match->members.items[i];
        if (!is_watching(member)) continue;
        if (!all.words && !(make_room(match) && index_entities(match, &all))) {
            match->out_of_memory = true;
            break;
        }
        brief(member, &all);
    }
    hit_arena_reset(&match->scratch);
}
