// Which entities the recorded ticks keep. Those at rest cost a tick nothing.
#include "world/world_parts.h"

#include "geometry/inlining.h"

#include <assert.h>

enum {
    RESTLESS_SLOTS = 64, // a world of no more gains nothing by a second index
    MOST_TO_REST = 256,  // in one tick, since each moves a row in every record
};

static bool may_rest(int32_t slot, const hit_state *state) {
    return slot >= RESTLESS_SLOTS && !(state->kept && hit_body_is_animated(&state->kept->body.def));
}

HIT_SELDOM static int32_t wake(hit_world *world, int32_t slot) {
    int32_t row = world->row_count++;
    for (hit_history_entry *entry = world->entries; entry < world->entries + world->entry_count; entry++) {
        assert(entry->frame.states);
        const hit_state *then = hit_frame_slot(&entry->frame, slot);
        entry->frame.states[row] = then ? *then : (hit_state){0};
    }
    world->index.rows[slot] = row;
    world->row_slots[row] = slot;
    hit_resting_leave(&world->resting, slot);
    return row;
}

hit_state *hit_world_write(hit_world *world, int32_t slot) {
    int32_t row = world->index.rows[slot];
    world->row_writes[row == HIT_RESTS ? wake(world, slot) : row] = world->tick;
    if (!world->slots[slot].moved) {
        assert(world->present_broadphase.moved_count < world->slot_capacity); // no slot is listed twice
        world->slots[slot].moved = true;
        world->present_broadphase.moved[world->present_broadphase.moved_count++] = slot;
    }
    return &world->present.states[slot];
}

void hit_world_place(hit_world *world, int32_t slot, const hit_state *state) {
    if (world->index.rows[slot] != HIT_RESTS || !may_rest(slot, state)) {
        *hit_world_write(world, slot) = *state;
        return;
    }
    world->present.states[slot] = *state;
    world->index.spawned[slot] = world->tick + 1;
    hit_resting_enter(&world->resting, slot);
}

// The last row takes its place.
HIT_SELDOM static void rest(hit_world *world, int32_t row) {
    int32_t slot = world->row_slots[row], last = --world->row_count;
    for (hit_history_entry *entry = world->entries; row < last && entry < world->entries + world->entry_count;
         entry++) {
        entry->frame.states[row] = entry->frame.states[last];
        if (world->present.animations) entry->frame.animations[row] = entry->frame.animations[last];
    }
    world->row_slots[row] = world->row_slots[last];
    world->row_writes[row] = world->row_writes[last];
    world->index.rows[world->row_slots[row]] = row;
    world->index.rows[slot] = HIT_RESTS;
    world->index.spawned[slot] = 0;
    if (world->present.states[slot].kept) hit_resting_enter(&world->resting, slot);
}

void hit_world_fill_history(hit_world *world, hit_history_entry *entry) {
    const hit_history_frame *present = &world->present;
    const int32_t *slots = world->row_slots;
    hit_state *states = entry->frame.states;
    entry->frame.count = present->count;
    entry->frame.tick = world->tick;
    for (int32_t row = 0, count = world->row_count; row < count; row++) states[row] = present->states[slots[row]];
    for (int32_t row = 0; present->animations && row < world->row_count; row++)
        entry->frame.animations[row] = present->animations[slots[row]];
    int64_t oldest = world->tick - world->entry_count;
    for (int32_t row = world->row_count, left = MOST_TO_REST; row-- > 0 && left > 0;) {
        if (world->row_writes[row] > oldest || !may_rest(slots[row], &states[row])) continue;
        rest(world, row);
        left--;
    }
}
