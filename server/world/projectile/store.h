// Where projectiles are kept, and how one is found by its id.
#pragma once

#include "world/projectile/flight.h"
#include "world/projectile/timer_wheel.h"
#include "world/world_parts.h"

typedef struct hit_projectile {
    int64_t id; // 0 in an empty slot
    hit_vec3 from, bulge;
    double departure, arrival, duration;
    hit_lock_on *lock_on; // NULL if it flies free
} hit_projectile;

// The rest of a free projectile. Locked ones never touch theirs.
typedef struct hit_free_part {
    hit_swept_path swept;
    double departure, ticks; // of its present leg, which takes `ticks` in all
    double last_tick;        // when it meets the level, or else arrives
    uint32_t mask;
    int32_t place;        // in the list of those flying
    uint64_t last_serial; // at its launch: an id that is used again later is a new entity
    int32_t shooter;
    int32_t *ignored;
    size_t ignored_count;
    int32_t follower, last_follower; // within a step: the slots of flights like it that wait behind it, or HIT_NO_SLOT
    hit_pass_filter pass_filter;
    bool is_ballistic, meets_level, meets_entity;
    hit_impact level_impact, entity_impact;
} hit_free_part;

// What a step reads of every free projectile: enough to tell, in floats, that most touch nothing.
typedef struct hit_hot_data {
    hit_quad from, way, curve;  // at `t` it is at from + t way + t t curve
    double departure, per_tick; // `t` grows by so much
    double last_tick;           // as its part's
    float radius;               // its own, how far it strays from a tick's chord, and rounding
    int32_t slot;
} hit_hot_data;

// Zeroed, it is empty.
typedef struct hit_projectile_store {
    hit_projectile *projectiles;  // by slot
    hit_free_part *free_parts;    // by slot
    hit_trajectory *trajectories; // by slot, for those that are ballistic
    hit_hot_data *flying;         // the free ones
    int32_t *spare;               // empty slots below `slot_count`
    int32_t *by_id;               // slot + 1, at the id modulo twice the capacity; ids that would collide are skipped
    int32_t count, flying_count, slot_count, capacity;
    int64_t last_id;
    hit_timer_wheel wheel;
} hit_projectile_store;

// Makes room for one more, or names the limit.
bool hit_store_reserve(hit_projectile_store *store, hit_error *error);

// Gives it an id, and returns its slot. The caller fills in a free one's part, all but `place`, and its hot data.
int32_t hit_store_add(hit_projectile_store *store, const hit_projectile *projectile);

// The slot, or HIT_NO_SLOT.
int32_t hit_store_find(const hit_projectile_store *store, int64_t id);

// Also lets go of its lock-on handle, or its list of the ignored.
void hit_store_remove(hit_projectile_store *store, int32_t slot);

void hit_store_free(hit_projectile_store *store);
