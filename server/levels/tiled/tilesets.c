#include "levels/tiled/tilesets.h"

#include "levels/source_file.h"
#include "levels/spawn_names.h"
#include "levels/tiled/cells.h"
#include "levels/tiled/conventions.h"

#include <stdlib.h>

// Takes over `value`, and keeps it for as long as the cache lasts.
static bool keep(json_t **cache, const char *key, json_t *value, hit_error *error) {
    if (!*cache) *cache = json_object();
    return json_object_set_new_nocheck(*cache, key, value) == 0 || hit_fail_no_memory(error);
}

static json_t *load(hit_tileset_cache *tileset_cache, const char *path) {
    hit_error *error = tileset_cache->builder->error;
    json_t *document = json_object_get(tileset_cache->documents, path);
    if (document) return document;
    hit_buffer file = {0};
    if (hit_source_read(path, &file, error)) document = hit_tiled_parse(&file, error);
    hit_buffer_free(&file);
    if (document) return keep(&tileset_cache->documents, path, document, error) ? document : NULL;
    hit_fail_within(error, "%s: ", path);
    return NULL;
}

// Gives `object` what it lacks of its template's, and returns that template.
static bool apply_template(hit_tileset_cache *tileset_cache, json_t *object, const char **path,
                           const json_t **template) {
    hit_error *error = tileset_cache->builder->error;
    *path = hit_source_resolve(tileset_cache->builder, *path, hit_json_text(object, "template"));
    *template = *path ? load(tileset_cache, *path) : NULL;
    if (!*template) return false;
    json_t *base = json_object_get(*template, "object");
    if (!json_is_object(base)) return hit_fail(error, HIT_INVALID, "%s: is no template", *path);

    json_t *own = json_object_get(object, "properties"), *inherited = json_object_get(base, "properties");
    for (size_t i = 0; json_is_array(own) && i < json_array_size(inherited); i++)
        if (json_array_insert(own, 0, json_array_get(inherited, i)) != 0) return hit_fail_no_memory(error);
    // Tiled can close a polyline, or open a polygon.
    bool opened = json_object_get(object, "polyline") && !json_object_get(object, "polygon");
    if (json_object_update_missing(object, base) != 0) return hit_fail_no_memory(error);
    if (opened) json_object_del(object, "polygon");
    return true;
}

static bool read_shapes(hit_tileset_cache *tileset_cache, const json_t *objects, const char *path, hit_tile *tile) {
    tile->shapes = hit_builder_take(tileset_cache->builder, json_array_size(objects), sizeof *tile->shapes);
    for (size_t i = 0; tile->shapes && i < json_array_size(objects); i++) {
        json_t *object = json_array_get(objects, i);
        const char *template_path = path;
        const json_t *template;
        hit_tile_shape *shape = &tile->shapes[tile->shape_count];
        shape->object = object;
        if ((*hit_json_text(object, "template") && !apply_template(tileset_cache, object, &template_path, &template)) ||
            !hit_outline_read(tileset_cache->builder, object, &shape->outline))
            return false;
        if (shape->outline.kind != HIT_OUTLINE_NONE) tile->shape_count++;
    }
    return tile->shapes != NULL;
}

static bool add_tile(hit_tileset_cache *tileset_cache, hit_tileset *tileset, double id, const json_t *json,
                     const char *path) {
    hit_tile *tile = &tileset->tiles[tileset->tile_count++];
    *tile = (hit_tile){
        .width = hit_json_number(json, "width", hit_json_number(json, "imagewidth", tileset->plain.width)),
        .height = hit_json_number(json, "height", hit_json_number(json, "imageheight", tileset->plain.height)),
        .json = json,
        .nearly_collides = hit_tiled_nearly_collides(json),
        .is_spawn = hit_says_only_spawn(hit_tiled_class(json, NULL))};
    tile->has_collides = hit_tiled_collides(json, &tile->collides);
    const json_t *objects = json_object_get(json_object_get(json, "objectgroup"), "objects");
    hit_error *error = tileset_cache->builder->error;
    bool added = hit_cell_from_number(id, &tile->id, error) && read_shapes(tileset_cache, objects, path, tile);
    if (added && tile->shape_count > 0 && !(tile->width > 0 && tile->height > 0))
        added = hit_fail(error, HIT_INVALID, "has collision shapes, but no size");
    return added || hit_fail_within(error, "tile %g: ", id);
}

static int compare_tiles(const void *a, const void *b) {
    uint32_t first = ((const hit_tile *)a)->id, second = ((const hit_tile *)b)->id;
    return (first > second) - (first < second);
}

// Before Tiled 1.2, JSON kept the tiles' properties apart from the tiles.
static bool adopt_old_properties(json_t *tileset, hit_error *error) {
    const char *id;
    json_t *properties;
    json_object_foreach(json_object_get(tileset, "tileproperties"), id, properties) {
        if (!json_object_get(tileset, "tiles")) json_object_set_new(tileset, "tiles", json_object());
        json_t *tiles = json_object_get(tileset, "tiles");
        if (tiles && !json_is_object(tiles)) break;
        if (!json_is_object(json_object_get(tiles, id))) json_object_set_new(tiles, id, json_object());
        if (json_object_set(json_object_get(tiles, id), "properties", properties) != 0)
            return hit_fail_no_memory(error);
    }
    return true;
}

static bool read_tiles(hit_tileset_cache *tileset_cache, hit_tileset *tileset, const char *path) {
    if (!adopt_old_properties((json_t *)tileset->json, tileset_cache->builder->error)) return false;
    json_t *tiles = json_object_get(tileset->json, "tiles"), *tile;
    tileset->tiles =
        hit_builder_take(tileset_cache->builder, json_array_size(tiles) + json_object_size(tiles), sizeof(hit_tile));
    if (!tileset->tiles) return false;
    size_t i;
    json_array_foreach(tiles, i, tile) {
        if (!add_tile(tileset_cache, tileset, hit_json_number(tile, "id", NAN), tile, path)) return false;
    }
    // Before Tiled 1.2 they were keyed by id.
    const char *id;
    json_object_foreach(tiles, id, tile) {
        if (!add_tile(tileset_cache, tileset, strtod(id, NULL), tile, path)) return false;
    }
    qsort(tileset->tiles, tileset->tile_count, sizeof(hit_tile), compare_tiles);
    return true;
}

static hit_vec3 read_anchor(const char *alignment) {
    if (!*alignment || strcmp(alignment, "unspecified") == 0) alignment = "bottomleft";
    double x = strstr(alignment, "left") ? 0 : strstr(alignment, "right") ? 1 : 0.5;
    double z = strstr(alignment, "top") ? 0 : strstr(alignment, "bottom") ? 1 : 0.5;
    return hit_vec(x, 0, z);
}

static const hit_tileset *read_tileset(hit_tileset_cache *tileset_cache, const json_t *json, const char *path) {
    hit_error *error = tileset_cache->builder->error;
    hit_tileset *tileset = hit_builder_take(tileset_cache->builder, 1, sizeof *tileset);
    if (!tileset) return NULL;
    const json_t *offset = json_object_get(json, "tileoffset");
    *tileset = (hit_tileset){
        .json = json,
        .plain = {.width = hit_json_number(json, "tilewidth", NAN), .height = hit_json_number(json, "tileheight", NAN)},
        .offset = hit_vec(hit_json_number(offset, "x", 0), 0, hit_json_number(offset, "y", 0)),
        .anchor = read_anchor(hit_json_text(json, "objectalignment")),
        .fits_grid = strcmp(hit_json_text(json, "tilerendersize"), "grid") == 0,
        .keeps_aspect = strcmp(hit_json_text(json, "fillmode"), "preserve-aspect-fit") == 0};
    if (!isfinite(tileset->plain.width + tileset->plain.height + hit_length(tileset->offset)))
        hit_fail(error, HIT_INVALID, "tilewidth, tileheight and tileoffset must be numbers");
    else if (read_tiles(tileset_cache, tileset, path))
        return tileset;
    hit_fail_within(error, "tileset \"%s\": ", *hit_json_text(json, "name") ? hit_json_text(json, "name") : path);
    return NULL;
}

static const hit_tileset *load_tileset(hit_tileset_cache *tileset_cache, const char *path) {
    const json_t *place = json_object_get(tileset_cache->places, path);
    if (place) return tileset_cache->tilesets[json_integer_value(place)];
    const json_t *json = load(tileset_cache, path);
    const hit_tileset *tileset = json ? read_tileset(tileset_cache, json, path) : NULL;
    if (!tileset) return NULL;
    tileset_cache->tilesets = hit_builder_extend(tileset_cache->builder, tileset_cache->tilesets,
                                                 tileset_cache->tileset_count, sizeof(hit_tileset *));
    if (!tileset_cache->tilesets) return NULL;
    tileset_cache->tilesets[tileset_cache->tileset_count] = tileset;
    return keep(&tileset_cache->places, path, json_integer((json_int_t)tileset_cache->tileset_count++),
                tileset_cache->builder->error)
               ? tileset
               : NULL;
}

bool hit_tileset_cache_get(hit_tileset_cache *tileset_cache, const json_t *entry, const char *path,
                           hit_tileset_use *use) {
    if (!hit_cell_from_number(hit_json_number(entry, "firstgid", 1), &use->first_id, tileset_cache->builder->error))
        return hit_fail_within(tileset_cache->builder->error, "firstgid: ");
    const char *source = hit_json_text(entry, "source");
    // Tiled's built-in tiles for automapping have no file, and no shapes.
    if (*source == ':' || strncmp(source, "qrc:", strlen("qrc:")) == 0) {
        static const hit_tileset built_in = {.plain = {.width = 32, .height = 32}, .anchor = {0, 0, 1}};
        use->tileset = &built_in;
    } else if (*source) {
        path = hit_source_resolve(tileset_cache->builder, path, source);
        use->tileset = path ? load_tileset(tileset_cache, path) : NULL;
    } else {
        use->tileset = read_tileset(tileset_cache, entry, path);
    }
    return use->tileset != NULL;
}

bool hit_tileset_cache_complete(hit_tileset_cache *tileset_cache, json_t *object, hit_tileset_use *tileset) {
    if (!*hit_json_text(object, "template")) return true;
    bool own_tile = json_object_get(object, "gid") != NULL;
    const char *path = tileset_cache->builder->path;
    const json_t *template;
    if (!apply_template(tileset_cache, object, &path, &template)) return false;
    const json_t *entry = json_object_get(template, "tileset");
    return own_tile || !entry || hit_tileset_cache_get(tileset_cache, entry, path, tileset);
}

void hit_tileset_cache_free(hit_tileset_cache *tileset_cache) {
    json_decref(tileset_cache->documents);
    json_decref(tileset_cache->places);
}

const hit_tile *hit_tileset_tile(const hit_tileset *tileset, uint32_t id) {
    const hit_tile *tile = tileset->tile_count > 0 ? bsearch(&(hit_tile){.id = id}, tileset->tiles, tileset->tile_count,
                                                             sizeof *tile, compare_tiles)
                                                   : NULL;
    return tile ? tile : &tileset->plain;
}

hit_affine hit_tile_place(const hit_tileset *tileset, const hit_tile *tile, uint32_t flags, hit_vec3 size) {
    hit_vec3 scale = hit_vec(size.x / tile->width, 1, size.z / tile->height);
    if (tileset->keeps_aspect) scale.x = scale.z = hit_min(scale.x, scale.z);
    hit_vec3 middle = hit_vec(size.x / 2 + tileset->offset.x * scale.x, 0, size.z / 2 + tileset->offset.z * scale.z);
    hit_affine place = hit_affine_scaling(scale);
    if (flags & HIT_FLIPPED_DIAGONALLY) {
        // This flip comes first, and leaves the bottom left corner where it was.
        place = (hit_affine){hit_vec(0, 0, scale.x), place.y, hit_vec(scale.z, 0, 0)};
        middle = hit_along(middle, hit_vec(1, 0, 1), (size.z - size.x) / 2);
    }
    hit_vec3 flips = hit_vec(flags & HIT_FLIPPED_ACROSS ? -1 : 1, 1, flags & HIT_FLIPPED_DOWN ? -1 : 1);
    place = hit_affine_multiply(hit_affine_scaling(flips), place);
    place.origin = hit_sub(middle, hit_affine_vector(&place, hit_vec(tile->width / 2, 0, tile->height / 2)));
    return place;
}
