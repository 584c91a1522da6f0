// The levels in use. However many worlds stand on the same level, it is held and packed once.
#pragma once

#include "api/blob.h"
#include "match/pointers.h"
#include "world/level_map.h"

typedef struct hit_shelved {
    hit_level *level;
    hit_blob *map; // the result of `level.get`
    size_t holders;
    char file[HIT_MAX_NAME + 1]; // its name in the folder of levels, or empty
} hit_shelved;

// Builds and packs a level, with one holder; or NULL. It touches nothing shared, so it may run on any thread.
hit_shelved *hit_shelved_build(hit_bytes map, size_t max_triangles, hit_error *error);

// Shelves what was built, unless the same level is there. Returns the one to use, to which the hold has passed.
hit_shelved *hit_shelf_add(hit_pointers *shelf, hit_shelved *built, const char *file);

// Takes a hold on the level from that file, if it is there.
hit_shelved *hit_shelf_take(const hit_pointers *shelf, const char *file);

// `level` may be NULL, or never have been shelved.
void hit_shelf_release(hit_pointers *shelf, hit_shelved *level);
