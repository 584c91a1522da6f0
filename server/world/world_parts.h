// A world as the engine's own files see it.
#pragma once

#include "world/broadphase/resting.h"
#include "world/history_frame.h"
#include "world/id_map.h"
#include "world/query/query.h"

// Where entities are on their way from one history frame to another.
typedef struct hit_broadphase {
    hit_cylinders cylinders;
    bool built;     // if memory ran out it is not, and queries try every slot
    int64_t until;  // for a recorded tick's: the tick that it reaches to
    int32_t *moved; // for the present's: slots that were written to after it was built
    int32_t moved_count;
    const hit_resting *resting; // those that it leaves out; or NULL if it has all
} hit_broadphase;

// `items` is scratch, one for each slot. With few probes to come, it is not worth sorting.
// It takes the `count` slots that are listed; with no list, all below that.
void hit_broadphase_build(hit_broadphase *broadphase, const hit_scene *scene, const int32_t *slots, int32_t count,
                          hit_cylinder *items, bool many_probes);
// The same, of those alone that a filter admits.
void hit_broadphase_build_filtered(hit_broadphase *broadphase, const hit_scene *scene, const int32_t *slots,
                                   int32_t count, const hit_filter *filter, hit_cylinder *items);

enum { HIT_PAIRS_KEPT = 4 };

typedef struct hit_history_entry {
    hit_history_frame frame;
    // From it to the next tick, and to some later ones. Each is made when first asked for, and used again.
    hit_broadphase *broadphases[1 + HIT_PAIRS_KEPT];
    int oldest_pair;
    hit_kept_body *retired; // the bodies that no later tick has
} hit_history_entry;

// What locked projectiles follow, so that they need not look until they land. It lasts until a death or a teleport.
typedef struct hit_lock_on {
    size_t refcount;
    int32_t id, slot;    // the slot is HIT_NO_SLOT from then on
    hit_vec3 last_place; // of its first hitbox
} hit_lock_on;

typedef struct hit_slot {
    hit_lock_on *lock_on;     // or NULL
    hit_kept_body *alternate; // or NULL
    hit_kept_body *spare;     // or NULL: memory for its next bones
    int32_t next_free;
    bool moved; // it is in the present broadphase's list
} hit_slot;

struct hit_world {
    hit_world_def def;
    int64_t tick;
    hit_history_entry *entries; // a ring, by tick
    int32_t entry_count, latest_entry;
    size_t charged; // its part of the budget

    hit_history_frame present;
    hit_history_index index;
    int32_t *row_slots, row_count; // the slots that do not rest
    int64_t *row_writes;           // the latest tick when each was last written to
    hit_resting resting;
    int32_t layer_counts[32]; // of the present entities on each layer
    uint64_t *bodies;         // a bit for each slot whose entity is on layer 2
    hit_slot *slots;
    int32_t slot_capacity, first_free_slot;
    hit_id_map ids;
    int64_t next_id;
    uint64_t last_serial;
    uint32_t last_generation;
    int64_t last_jump; // the first tick after the latest teleport

    hit_broadphase present_broadphase, step_broadphase;
    size_t moved_visits;       // what the list of moved slots has cost queries since the present broadphase was built
    hit_cylinder *items;       // scratch for building broadphases, one for each slot
    hit_neighbour *neighbours; // one for each slot, for a splash that has no other memory
};

// `tick` is one that the ring holds.
static inline hit_history_entry *hit_world_history_at(const hit_world *world, int64_t tick) {
    int64_t index = world->latest_entry - (world->tick - tick);
    return &world->entries[index < 0 ? index + world->entry_count : index];
}

// Takes from the budget, or names the limit.
bool hit_world_charge(hit_world *world, size_t bytes, hit_error *error);
void hit_world_refund(hit_world *world, size_t bytes);

// Adds an empty slot to the present and its free list, with room for it in every record.
bool hit_world_add_slot(hit_world *world, hit_error *error);

// Makes room for animations in the present and in every record, unless there is some.
bool hit_world_keep_animations(hit_world *world, hit_error *error);

// Lets go of a body that the present no longer has, once no record has it either.
void hit_world_retire(hit_world *world, hit_kept_body *kept);
// Lets go of those that waited for this record to be overwritten.
void hit_world_release_retired(hit_world *world, hit_history_entry *entry);

// The present state of a slot, to be changed. If it rested, it comes back into the history.
hit_state *hit_world_write(hit_world *world, int32_t slot);

// Puts a new entity into an empty slot.
void hit_world_place(hit_world *world, int32_t slot, const hit_state *state);

// Copies those that do not rest into a record, and lets those rest that have not changed since the oldest.
void hit_world_fill_history(hit_world *world, hit_history_entry *entry);

// The broadphases from that tick must be built again.
static inline void hit_history_entry_drop_broadphases(hit_history_entry *entry) {
    for (int i = 0; i <= HIT_PAIRS_KEPT; i++)
        if (entry->broadphases[i]) entry->broadphases[i]->built = false;
}

// From the latest tick to the present, as projectiles see it. It lasts while entities are only killed.
// About so many probes will use it.
hit_scene hit_world_step_scene(hit_world *world, size_t probes);

// Lets go of all that the entity in a slot holds, and leaves its state as it is.
void hit_entity_let_go(hit_world *world, int32_t slot);

// A hold on the lock-on handle of a living entity. NULL for want of memory.
hit_lock_on *hit_entity_lock_on(hit_world *world, int32_t slot);
void hit_lock_on_release(hit_lock_on *lock_on);

// How the living entity in a slot moves through a scene; `from` is NULL if there is none.
static inline hit_motion hit_scene_motion(const hit_scene *scene, int32_t slot) {
    const hit_state *from = hit_frame_state(scene->earlier, slot);
    if (scene->stepping) {
        // What is dead or gone by now is not there, and what is new already stands where it is.
        const hit_state *now = hit_frame_state(scene->later, slot);
        if (!hit_state_lives_on(from, now)) from = now;
    }
    return from && !from->dead ? hit_motion_towards(from, scene->later, slot) : (hit_motion){0};
}
