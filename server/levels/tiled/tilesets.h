// What a map draws on: tilesets and templates, in it or in files of their own.
#pragma once

#include "levels/tiled/outline.h"

// The flags above a tile's global id. The fourth is for hexagonal maps.
#define HIT_FLIPPED_ACROSS 0x80000000U
#define HIT_FLIPPED_DOWN 0x40000000U
#define HIT_FLIPPED_DIAGONALLY 0x20000000U
#define HIT_GLOBAL_ID 0x0fffffffU

typedef struct hit_tile_shape {
    hit_outline outline;
    const json_t *object;
} hit_tile_shape;

typedef struct hit_tile {
    uint32_t id;
    double width, height; // of its image
    const json_t *json;   // for its properties; may be NULL
    hit_tile_shape *shapes;
    size_t shape_count;
    bool has_collides, collides; // the property
    const char *nearly_collides; // the name of another that is true, or NULL
    bool is_spawn;               // by its class
} hit_tile;

typedef struct hit_tileset {
    const json_t *json;
    hit_tile plain;  // stands for every tile that the tileset says nothing of
    hit_tile *tiles; // by ascending id
    size_t tile_count;
    hit_vec3 offset; // pixels
    hit_vec3 anchor; // of a tile object, in parts of its size from its top left
    bool fits_grid, keeps_aspect;
} hit_tileset;

// A tileset as a map or template numbers it.
typedef struct hit_tileset_use {
    uint32_t first_id;
    const hit_tileset *tileset;
} hit_tileset_use;

// Zero all but the level builder. Each file is read once.
typedef struct hit_tileset_cache {
    hit_builder *builder;
    json_t *documents; // by path
    json_t *places;    // in `tilesets`, by path
    const hit_tileset **tilesets;
    size_t tileset_count;
} hit_tileset_cache;

// `entry` is from the list of tilesets of the file at `path`.
bool hit_tileset_cache_get(hit_tileset_cache *tileset_cache, const json_t *entry, const char *path,
                           hit_tileset_use *use);

// Gives one of the map's objects what it lacks of its template's. If that includes a tile, it sets `tileset` too.
bool hit_tileset_cache_complete(hit_tileset_cache *tileset_cache, json_t *object, hit_tileset_use *tileset);

void hit_tileset_cache_free(hit_tileset_cache *tileset_cache);

const hit_tile *hit_tileset_tile(const hit_tileset *tileset, uint32_t id);

// Takes the pixels of a tile's image to where Tiled draws it in a frame of `size`, whose top left is the origin.
hit_affine hit_tile_place(const hit_tileset *tileset, const hit_tile *tile, uint32_t flags, hit_vec3 size);
