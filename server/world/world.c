#include "world/world_parts.h"

#include <stdlib.h>

// Ticks are counted in doubles on the way in: `history` times the rate should not lose one to rounding.
#define TICK_ROUNDING 1e-9

hit_world *hit_world_create(const hit_world_def *def, hit_error *error) {
    // The oldest moment lies between two ticks, and its velocity looks one further back.
    int32_t entry_count = (int32_t)ceil(def->history * def->tick_rate - TICK_ROUNDING) + 2;
    hit_world *world = malloc(sizeof *world);
    hit_history_entry *entries = calloc(entry_count, sizeof *entries);
    if (!world || !entries) {
        free(world);
        free(entries);
        hit_fail_no_memory(error);
        return NULL;
    }
    *world = (hit_world){.def = *def,
                         .tick = def->first_tick,
                         .entries = entries,
                         .entry_count = entry_count,
                         .first_free_slot = HIT_NO_SLOT,
                         .next_id = HIT_FIRST_SERVER_ID};
    for (int32_t i = 0; i < entry_count; i++) entries[i].frame.index = &world->index;
    entries->frame.tick = def->first_tick;
    hit_level_hold(def->level);
    if (!def->simd) world->def.simd = hit_simd_best();
    if (hit_world_charge(world, entry_count * sizeof *entries, error)) return world;
    hit_world_destroy(world);
    return NULL;
}

static void free_broadphase(hit_broadphase *broadphase) {
    if (broadphase) hit_cylinders_free(&broadphase->cylinders);
    free(broadphase);
}

void hit_world_destroy(hit_world *world) {
    if (!world) return;
    for (int32_t slot = 0; slot < world->present.count; slot++)
        if (world->present.states[slot].kept) hit_entity_let_go(world, slot);
    for (hit_history_entry *entry = world->entries; entry < world->entries + world->entry_count; entry++) {
        hit_world_release_retired(world, entry);
        for (int i = 0; i <= HIT_PAIRS_KEPT; i++) free_broadphase(entry->broadphases[i]);
        free(entry->frame.states);
        free(entry->frame.animations);
    }
    for (int32_t slot = 0; slot < world->present.count; slot++) free(world->slots[slot].spare);
    hit_world_refund(world, world->charged);
    hit_cylinders_free(&world->present_broadphase.cylinders);
    hit_cylinders_free(&world->step_broadphase.cylinders);
    hit_id_map_free(&world->ids);
    hit_level_release(world->def.level);
    free(world->present_broadphase.moved);
    free(world->present.states);
    free(world->present.animations);
    hit_resting_free(&world->resting);
    free(world->index.rows);
    free(world->index.spawned);
    free(world->row_slots);
    free(world->row_writes);
    free(world->bodies);
    free(world->slots);
    free(world->items);
    free(world->neighbours);
    free(world->entries);
    free(world);
}

const hit_world_def *hit_world_settings(const hit_world *world) { return &world->def; }

int64_t hit_world_tick(const hit_world *world) { return world->tick; }

size_t hit_world_awake(const hit_world *world) { return (size_t)world->row_count; }

double hit_world_seconds(const hit_world *world, int64_t tick) {
    return (double)(tick - world->def.first_tick) / world->def.tick_rate;
}

double hit_world_oldest(const hit_world *world) {
    double kept = hit_min(world->def.history * world->def.tick_rate, world->entry_count - 2);
    return hit_max((double)world->tick - kept, (double)world->def.first_tick);
}

void hit_world_record(hit_world *world) {
    world->latest_entry = (world->latest_entry + 1) % world->entry_count;
    hit_history_entry *entry = hit_world_history_at(world, ++world->tick);
    hit_world_release_retired(world, entry);
    hit_world_fill_history(world, entry);
    entry->frame.seconds = world->present.seconds = hit_world_seconds(world, world->tick);
    hit_history_entry_drop_broadphases(entry);
}

static hit_moment whole_tick(int64_t tick) { return (hit_moment){true, tick, tick, 0}; }

static bool fail_too_old(const hit_world *world, double tick, hit_error *error) {
    return hit_fail(error, HIT_INVALID, "at: tick %.15g is older than the history, which starts at %.15g", tick,
                    hit_world_oldest(world));
}

static bool fail_too_late(const hit_world *world, double tick, hit_error *error) {
    return hit_fail(error, HIT_INVALID, "at: tick %.15g has not come yet; the latest is %lld", tick,
                    (long long)world->tick);
}

bool hit_world_moment(const hit_world *world, double tick, hit_moment *moment, hit_error *error) {
    double oldest = hit_world_oldest(world), latest = (double)world->tick;
    if (tick >= latest + 1) return fail_too_late(world, tick, error);
    if (tick < oldest - TICK_ROUNDING) return fail_too_old(world, tick, error);
    tick = hit_clamp(tick, oldest, latest);
    int64_t earlier = (int64_t)tick;
    double fraction = tick - (double)earlier;
    *moment = fraction > 0 ? (hit_moment){true, earlier, earlier + 1, fraction} : whole_tick(earlier);
    return true;
}

bool hit_world_moment_between(const hit_world *world, int64_t earlier, int64_t later, double fraction,
                              hit_moment *moment, hit_error *error) {
    if (later < earlier) return hit_fail(error, HIT_INVALID, "at: the first tick must not be after the second");
    if (!(fraction >= 0 && fraction <= 1)) return hit_fail(error, HIT_INVALID, "at: the fraction must be from 0 to 1");
    double tick = (double)earlier + fraction * ((double)later - (double)earlier);
    bool one_tick = earlier == later || fraction == 0 || fraction == 1;
    if (one_tick || tick >= (double)world->tick) return hit_world_moment(world, tick, moment, error);
    if (later > world->tick) return fail_too_late(world, (double)later, error);
    double oldest = hit_world_oldest(world);
    if ((double)earlier < floor(oldest) || tick < oldest - TICK_ROUNDING)
        return fail_too_old(world, (double)earlier, error);
    *moment = (hit_moment){true, earlier, later, fraction};
    return true;
}
