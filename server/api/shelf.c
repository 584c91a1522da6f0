#include "api/shelf.h"

#include "protocol/pages.h"

#include <stdio.h>

static void destroy(hit_shelved *level) {
    if (level->level) hit_level_release(level->level);
    hit_blob_release(level->map);
    free(level);
}

static bool fill(hit_shelved *built, hit_bytes map, size_t max_triangles, hit_error *error) {
    built->level = hit_level_map_build(map, max_triangles, error);
    if (!built->level) return false;
    built->map = hit_blob_create();
    if (built->map && hit_buffer_reserve(&built->map->bytes, map.size)) {
        hit_prefer_huge_pages(built->map->bytes.bytes, map.size);
        hit_level_map_write(&built->map->bytes, hit_level_contents(built->level));
    }
    return (built->map && !built->map->bytes.failed) || hit_fail_no_memory(error);
}

hit_shelved *hit_shelved_build(hit_bytes map, size_t max_triangles, hit_error *error) {
    hit_shelved *built = calloc(1, sizeof *built);
    if (!built) {
        hit_fail_no_memory(error);
        return NULL;
    }
    built->holders = 1;
    if (fill(built, map, max_triangles, error)) return built;
    destroy(built);
    return NULL;
}

static hit_shelved *find_twin(const hit_pointers *shelf, const hit_buffer *map) {
    for (size_t i = 0; i < shelf->count; i++) {
        hit_shelved *level = shelf->items[i];
        const hit_buffer *other = &level->map->bytes;
        if (other->size == map->size && memcmp(other->bytes, map->bytes, map->size) == 0) return level;
    }
    return NULL;
}

hit_shelved *hit_shelf_add(hit_pointers *shelf, hit_shelved *built, const char *file) {
    hit_shelved *level = find_twin(shelf, &built->map->bytes);
    if (level) {
        destroy(built);
        level->holders++;
    } else {
        level = built;
        hit_pointers_add(shelf, level); // if that fails, it is only not shared
    }
    if (file) snprintf(level->file, sizeof level->file, "%s", file);
    return level;
}

hit_shelved *hit_shelf_take(const hit_pointers *shelf, const char *file) {
    for (size_t i = 0; i < shelf->count; i++) {
        hit_shelved *level = shelf->items[i];
        if (strcmp(level->file, file) != 0) continue;
        level->holders++;
        return level;
    }
    return NULL;
}

void hit_shelf_release(hit_pointers *shelf, hit_shelved *level) {
    if (!level || --level->holders > 0) return;
    hit_pointers_remove(shelf, level);
    destroy(level);
}
