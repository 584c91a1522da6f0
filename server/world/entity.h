// Entities as the engine knows them: a pose, hitboxes, and whether they are alive. Health and teams are a match's.
#pragma once

#include "world/animation/rig.h"
#include "world/world.h"

enum {
    HIT_MAX_ENTITIES = 1 << 16,
    HIT_MAX_GIVEN_BONES = 1024,
    HIT_FIRST_SERVER_ID = 1 << 30, // hosts pick the ids below
    HIT_NO_SLOT = -1,
};

// What an entity is, apart from where. The world copies all of it.
typedef struct hit_body_def {
    const char *name; // or NULL
    const hit_hitbox *hitboxes;
    size_t hitbox_count; // from 1 to HIT_MAX_HITBOXES
    uint32_t layers;
    bool has_eye;
    hit_vec3 eye;                // in its own space
    uint32_t stance;             // hitboxes are interpolated only within one
    hit_rig *rig;                // or NULL; then its hitboxes are the rig's
    const hit_bone_frame *bones; // that a host has given, for hitboxes with `has_bone`
    size_t bone_count;
} hit_body_def;

// Whether it has clips, or a pitch.
static inline bool hit_body_is_animated(const hit_body_def *def) { return def->rig || def->has_eye; }

// An entity as it was for a run of ticks. A pointer to one lasts until that entity is next updated or removed,
// or a tick is recorded.
typedef struct hit_body {
    hit_body_def def;
    int32_t id;
    int32_t slot;         // small and dense, for arrays kept beside the world; it passes on once the entity is removed
    uint64_t serial;      // tells entities apart where an id or slot is used again; never 0
    uint32_t layers;      // of all its hitboxes together
    const hit_simd *simd; // its world's, for hitboxes that are meshes
} hit_body;

static inline uint32_t hit_hitbox_layers(const hit_body *body, size_t hitbox) {
    return body->def.hitboxes[hitbox].has_layers ? body->def.hitboxes[hitbox].layers : body->def.layers;
}

// How far its hitboxes can be from its position.
double hit_body_reach(const hit_body *body);

// An entity at one moment. world/posing.h gives its hitboxes then.
typedef struct hit_entity {
    const hit_body *body; // NULL if it is not there
    hit_pose pose;
    uint32_t life; // goes up each time it comes back from the dead
    bool dead;     // nothing hits or sees it
    hit_phase phase;
    const hit_body *next; // or NULL: its hitboxes and bones are `fraction` of the way to this one's
    double fraction;
} hit_entity;

// With `id` 0 the world picks one. Returns the slot; or HIT_NO_SLOT, with "id" in use or a limit reached.
int32_t hit_entity_spawn(hit_world *world, int32_t id, const hit_body_def *def, const hit_pose *pose, hit_error *error);

// The slot of the present entity with that id, or HIT_NO_SLOT.
int32_t hit_entity_find(const hit_world *world, int32_t id);

// Every slot in use is below this.
int32_t hit_entity_slots(const hit_world *world);

// The first slot from `from` on whose entity is on layer 2, dead or alive; or HIT_NO_SLOT.
int32_t hit_entity_next_body(const hit_world *world, int32_t from);

// Of all the present entities together, dead or alive.
uint32_t hit_entity_layers(const hit_world *world);

// What is in a slot now; dead entities too.
hit_entity hit_entity_in(const hit_world *world, int32_t slot);

// The entity that had `id` at that moment, dead or alive, even if it has been removed since.
hit_entity hit_entity_at(const hit_world *world, int32_t id, hit_moment at);

// Metres a second, over the tick that leads up to `at`; zero across a teleport. `body` is from that moment.
hit_vec3 hit_entity_velocity(const hit_world *world, const hit_body *body, hit_moment at);

// With `rotation` NULL it keeps the one that it has.
void hit_entity_move(hit_world *world, int32_t slot, hit_vec3 position, const hit_quat *rotation);

// Replaces what the entity is, and drops its alternate body. `def` may point into its present one. It fails only for
// want of memory.
bool hit_entity_update(hit_world *world, int32_t slot, const hit_body_def *def, hit_error *error);

typedef struct hit_bone_update {
    int32_t slot;
    const hit_bone_frame *bones;
    size_t count;
    struct hit_kept_body *body; // the call's own
} hit_bone_update;

// Gives entities the bones that a host has posed. It fails only for want of memory, and then changes none of them. Once
// the history has come round, it uses the memory of the bones that have left it.
bool hit_entities_set_bones(hit_world *world, hit_bone_update *updates, size_t count, hit_error *error);

// The present clips and pitch of one that is animated, to read or to change. Changes should start at the next tick.
hit_animation *hit_entity_animation(const hit_world *world, int32_t slot);

// An entity may keep an alternate body, for ticks that must record another than the present's. With `def` NULL it has
// none. It fails only for want of memory, and then keeps the one that it had.
bool hit_entity_set_alternate(hit_world *world, int32_t slot, const hit_body_def *def, hit_error *error);
// Exchanges its body and its alternate. False if it has none. It allocates nothing.
bool hit_entity_swap_bodies(hit_world *world, int32_t slot);

// Makes whatever move it has made since the latest tick, or makes before the next, a jump that leaves no trail.
void hit_entity_teleport(hit_world *world, int32_t slot);

// Kills it, or starts its next life.
void hit_entity_set_dead(hit_world *world, int32_t slot, bool dead);

void hit_entity_remove(hit_world *world, int32_t slot);
