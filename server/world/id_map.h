// From an entity's id to its slot.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed, it is empty.
typedef struct hit_id_map {
    struct hit_id_entry *entries;
    size_t count;
    int bits; // there are 2^bits entries
} hit_id_map;

// Makes room for one more.
bool hit_id_map_reserve(hit_id_map *map);

// `id` is not 0 and not in the map, and room has been made.
void hit_id_map_add(hit_id_map *map, int32_t id, int32_t slot);

// The slot, or -1.
int32_t hit_id_map_find(const hit_id_map *map, int32_t id);

// `id` is in the map.
void hit_id_map_remove(hit_id_map *map, int32_t id);

void hit_id_map_free(hit_id_map *map);
