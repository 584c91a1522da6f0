#include "world/projectile/store.h"

#include "base/resize.h"
#include "geometry/inlining.h"

#include <assert.h>
#include <stdlib.h>

enum { FEWEST_SLOTS = 16 };

static int32_t *id_entry(const hit_projectile_store *store, int64_t id) {
    return &store->by_id[id & (2 * store->capacity - 1)];
}

HIT_SELDOM static bool grow(hit_projectile_store *store) {
    int32_t capacity = store->capacity ? 2 * store->capacity : FEWEST_SLOTS;
    bool ok = hit_timer_wheel_reserve(&store->wheel, capacity);
    store->projectiles = hit_resized(store->projectiles, capacity, sizeof(hit_projectile), &ok);
    store->free_parts = hit_resized(store->free_parts, capacity, sizeof(hit_free_part), &ok);
    store->trajectories = hit_resized(store->trajectories, capacity, sizeof(hit_trajectory), &ok);
    store->flying = hit_resized(store->flying, capacity, sizeof(hit_hot_data), &ok);
    store->spare = hit_resized(store->spare, capacity, sizeof(int32_t), &ok);
    int32_t *by_id = ok ? calloc(capacity, 2 * sizeof *by_id) : NULL;
    if (!by_id) return false;
    free(store->by_id);
    store->by_id = by_id;
    store->capacity = capacity;
    for (int32_t slot = 0; slot < store->slot_count; slot++) *id_entry(store, store->projectiles[slot].id) = slot + 1;
    return true;
}

bool hit_store_reserve(hit_projectile_store *store, hit_error *error) {
    if (store->count == HIT_MAX_PROJECTILES)
        return hit_fail(error, HIT_FULL, "projectiles: the world is at its limit of %d in flight", HIT_MAX_PROJECTILES);
    return store->count < store->capacity || grow(store) || hit_fail_no_memory(error);
}

int32_t hit_store_add(hit_projectile_store *store, const hit_projectile *projectile) {
    assert(store->count < store->capacity); // by hit_store_reserve
    int32_t spare_count = store->slot_count - store->count++;
    int32_t slot = spare_count > 0 ? store->spare[spare_count - 1] : store->slot_count++;
    do store->last_id++;
    while (*id_entry(store, store->last_id) != 0);
    *id_entry(store, store->last_id) = slot + 1;
    store->projectiles[slot] = *projectile;
    store->projectiles[slot].id = store->last_id;
    if (!projectile->lock_on) store->free_parts[slot].place = store->flying_count++;
    return slot;
}

int32_t hit_store_find(const hit_projectile_store *store, int64_t id) {
    int32_t slot = store->count > 0 ? *id_entry(store, id) - 1 : HIT_NO_SLOT;
    return slot != HIT_NO_SLOT && store->projectiles[slot].id == id ? slot : HIT_NO_SLOT;
}

void hit_store_remove(hit_projectile_store *store, int32_t slot) {
    hit_projectile *projectile = &store->projectiles[slot];
    assert(projectile->id != 0);
    if (projectile->lock_on) {
        hit_lock_on_release(projectile->lock_on);
    } else {
        hit_free_part *part = &store->free_parts[slot];
        assert(store->flying[part->place].slot == slot);
        store->flying[part->place] = store->flying[--store->flying_count];
        store->free_parts[store->flying[part->place].slot].place = part->place;
        free(part->ignored);
    }
    *id_entry(store, projectile->id) = 0;
    projectile->id = 0;
    store->spare[store->slot_count - store->count--] = slot;
}

void hit_store_free(hit_projectile_store *store) {
    for (int32_t slot = 0; slot < store->slot_count; slot++)
        if (store->projectiles[slot].id != 0) hit_store_remove(store, slot);
    hit_timer_wheel_free(&store->wheel);
    free(store->projectiles);
    free(store->free_parts);
    free(store->trajectories);
    free(store->flying);
    free(store->spare);
    free(store->by_id);
    *store = (hit_projectile_store){0};
}
