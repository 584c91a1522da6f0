// A world's memory: its budget, its arrays by slot, and the bodies that only its history still has.
#include "world/world_parts.h"

#include "base/resize.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A state, and its usual share of the tick's broadphases.
enum { HISTORY_BYTES_PER_STATE = sizeof(hit_state) + 32, FEWEST_SLOTS = 16, SMALL_WORLD_BYTES = 8 << 20 };

bool hit_world_charge(hit_world *world, size_t bytes, hit_error *error) {
    hit_budget *budget = world->def.budget;
    if (!budget) return true;
    size_t own = world->charged + bytes;
    if (own > budget->world_limit)
        return hit_fail(error, HIT_FULL, "history: the world is at its limit of %zu MiB of history",
                        budget->world_limit >> 20);
    size_t limit = own > SMALL_WORLD_BYTES ? budget->limit - budget->limit / 8 : budget->limit;
    if (atomic_fetch_add(&budget->used, bytes) + bytes > limit) {
        budget->used -= bytes;
        return hit_fail(error, HIT_FULL, "history: the server is at its limit of %zu MiB of history", limit >> 20);
    }
    world->charged += bytes;
    return true;
}

void hit_world_refund(hit_world *world, size_t bytes) {
    if (!world->def.budget) return;
    world->def.budget->used -= bytes;
    world->charged -= bytes;
}

static void release_body(hit_world *world, hit_kept_body *kept) {
    hit_world_refund(world, kept->bytes);
    hit_slot *slot = &world->slots[kept->body.slot];
    hit_kept_body *spare = hit_body_recycle(kept);
    if (!spare) return;
    free(slot->spare);
    slot->spare = spare;
}

void hit_world_release_retired(hit_world *world, hit_history_entry *entry) {
    while (entry->retired) {
        hit_kept_body *kept = entry->retired;
        entry->retired = kept->retired;
        release_body(world, kept);
    }
}

void hit_world_retire(hit_world *world, hit_kept_body *kept) {
    if (kept->made_at == world->tick) {
        release_body(world, kept);
        return;
    }
    hit_history_entry *latest = hit_world_history_at(world, world->tick);
    kept->retired = latest->retired;
    latest->retired = kept;
}

// As hit_resized. There is room for every slot to wake, but the system gives memory only to rows that are touched, so
// no others are copied.
static void *more_rows(const hit_world *world, void *rows, int32_t capacity, size_t row_size, bool *ok) {
    void *larger = hit_resized(NULL, capacity, row_size, ok);
    if (!larger) return rows;
    if (rows) memcpy(larger, rows, (size_t)world->row_count * row_size);
    free(rows);
    return larger;
}

// The present's come last, since they are the sign that all have them.
static bool grow_animations(hit_world *world, int32_t capacity) {
    bool ok = true;
    for (hit_history_entry *entry = world->entries; entry < world->entries + world->entry_count; entry++)
        entry->frame.animations = more_rows(world, entry->frame.animations, capacity, sizeof(hit_animation), &ok);
    if (ok) world->present.animations = hit_resized(world->present.animations, capacity, sizeof(hit_animation), &ok);
    return ok;
}

bool hit_world_keep_animations(hit_world *world, hit_error *error) {
    if (world->present.animations) return true;
    size_t bytes = (size_t)world->entry_count * (size_t)world->present.count * sizeof(hit_animation);
    if (!hit_world_charge(world, bytes, error)) return false;
    if (grow_animations(world, world->slot_capacity)) return true;
    hit_world_refund(world, bytes);
    return hit_fail_no_memory(error);
}

static bool grow_slots(hit_world *world) {
    int32_t capacity = world->slot_capacity ? 2 * world->slot_capacity : FEWEST_SLOTS;
    bool ok = true;
    world->present.states = hit_resized(world->present.states, capacity, sizeof(hit_state), &ok);
    world->index.present = world->present.states;
    world->index.rows = hit_resized(world->index.rows, capacity, sizeof(int32_t), &ok);
    world->index.spawned = hit_resized(world->index.spawned, capacity, sizeof(int64_t), &ok);
    world->row_slots = hit_resized(world->row_slots, capacity, sizeof(int32_t), &ok);
    world->row_writes = hit_resized(world->row_writes, capacity, sizeof(int64_t), &ok);
    world->bodies = hit_resized(world->bodies, capacity / 64 + 1, sizeof(uint64_t), &ok);
    ok &= hit_resting_reserve(&world->resting, world->slot_capacity, capacity);
    world->present_broadphase.moved = hit_resized(world->present_broadphase.moved, capacity, sizeof(int32_t), &ok);
    world->slots = hit_resized(world->slots, capacity, sizeof(hit_slot), &ok);
    world->items = hit_resized(world->items, capacity, sizeof(hit_cylinder), &ok);
    world->neighbours = hit_resized(world->neighbours, capacity, sizeof(hit_neighbour), &ok);
    for (hit_history_entry *entry = world->entries; entry < world->entries + world->entry_count; entry++)
        entry->frame.states = more_rows(world, entry->frame.states, capacity, sizeof(hit_state), &ok);
    if (ok && world->present.animations) ok = grow_animations(world, capacity);
    if (ok) world->slot_capacity = capacity;
    return ok;
}

bool hit_world_add_slot(hit_world *world, hit_error *error) {
    int32_t slot = world->present.count;
    if (slot == HIT_MAX_ENTITIES)
        return hit_fail(error, HIT_FULL, "entities: the world is at its limit of %d entities", HIT_MAX_ENTITIES);
    size_t bytes = (size_t)world->entry_count *
                   (HISTORY_BYTES_PER_STATE + (world->present.animations ? sizeof(hit_animation) : 0));
    if (!hit_world_charge(world, bytes, error)) return false;
    if (slot == world->slot_capacity && !grow_slots(world)) {
        hit_world_refund(world, bytes);
        return hit_fail_no_memory(error);
    }
    world->present.states[slot] = (hit_state){0};
    world->index.rows[slot] = HIT_RESTS;
    world->index.spawned[slot] = 0;
    if (slot % 64 == 0) world->bodies[slot / 64] = 0;
    world->slots[slot] = (hit_slot){.next_free = world->first_free_slot};
    world->first_free_slot = slot;
    world->present.count++;
    return true;
}
