// A level: geometry that never changes, shared by the worlds that stand on it.
#pragma once

#include "base/error.h"
#include "world/hitbox.h"

enum {
    HIT_LAYER_SIGHT = 1,
    HIT_LAYER_BODY = 2,
    HIT_LAYER_SHOTS = 4,
    HIT_LAYER_MOVEMENT = 8,
    HIT_COLLIDER_LAYERS = HIT_LAYER_SIGHT | HIT_LAYER_SHOTS | HIT_LAYER_MOVEMENT,
};
#define HIT_ALL_LAYERS UINT32_MAX

enum { HIT_MAX_PRISM_POINTS = 1 << 16, HIT_MAX_HULL_TRIANGLES = 1 << 13 };

// The material of a mesh's triangles from one of them on.
typedef struct hit_material_run {
    int64_t from;
    const char *material; // or NULL
} hit_material_run;

typedef struct hit_collider {
    hit_shape shape;
    const char *name; // or NULL
    uint32_t layers;
    const char *material;         // or NULL
    const hit_material_run *runs; // of a mesh, ascending; `material` is that of the triangles before the first
    size_t run_count;
} hit_collider;

// One of a level's `shapes`. Its collider has no name or layers.
typedef struct hit_named_shape {
    const char *name;
    hit_collider collider;
} hit_named_shape;

// An entity that every world on the level starts with.
typedef struct hit_level_entity {
    const char *name, *kind; // or NULL
    hit_pose pose;
    const hit_hitbox *hitboxes; // on no bone
    size_t hitbox_count;
    uint32_t layers;
    bool has_health;
    double health;
} hit_level_entity;

typedef struct hit_level_def {
    const hit_collider *colliders;
    const hit_vec3 *spawns;
    size_t collider_count, spawn_count;
    const hit_named_shape *shapes;
    size_t shape_count;
    const hit_level_entity *entities;
    size_t entity_count;
} hit_level_def;

typedef struct hit_level hit_level;

// Copies `def`, whose numbers must be finite and in range. What only geometry can tell (an index past the vertices,
// a prism that crosses itself, a hull that is open or dented) fails with a subject such as "colliders[3].points".
// It touches nothing shared, so it may run on any thread.
hit_level *hit_level_create(const hit_level_def *def, hit_error *error);

// A new level has one owner, and is freed when its last lets go. They may be on any threads.
hit_level *hit_level_hold(hit_level *level);
void hit_level_release(hit_level *level);

// Looks up what an instance is of, which then lasts as long as the level. It does nothing to any other shape. It fails
// with the subject "of" or "scale".
bool hit_level_resolve(const hit_level *level, hit_shape *shape, hit_error *error);

// Which of its mesh's triangles a face of the level is.
size_t hit_level_triangle(const hit_level *level, uint32_t face);

// The level's own copy of what it was made from.
const hit_level_def *hit_level_contents(const hit_level *level);
