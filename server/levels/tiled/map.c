#include "levels/tiled/map.h"

#include "levels/spawn_names.h"
#include "levels/tiled/cells.h"
#include "levels/tiled/conventions.h"
#include "levels/tiled/tilesets.h"
#include "levels/tiled/walls.h"

#include <stdlib.h>
#include <strings.h>

typedef struct map_reader {
    hit_builder *builder;
    hit_tileset_cache tileset_cache;
    hit_walls walls;
    hit_tileset_use *tilesets; // by ascending first id
    size_t tileset_count;
    hit_vec3 cell_size; // pixels
    hit_affine to_world;
    bool infinite;
    bool *asked_found;      // for each layer that the options name
    hit_buffer layer_names; // for an error
    hit_buffer cells;
    const char *last_property;          // that was warned of
    size_t solid_count, doubtful_count; // tiles and objects that gave walls, and those left out that might have been
} map_reader;

// What a layer has of its own and from its groups.
typedef struct layer_state {
    const char *name;
    const char *nearly_solid; // its name or a group's, if that is nearly one that counts
    hit_vec3 offset;
    hit_surface surface;
    bool solid, collides; // by its name, and by its property
    bool holds_spawns;
} layer_state;

// What became of one layer's tiles or objects.
typedef struct layer_tally {
    size_t cells, left_out;          // the second counts tiles in a tile layer, and plain shapes in an object layer
    bool shaped, collided, has_more; // a tile's shapes counted; the property did; something was left out
} layer_tally;

static hit_tileset_use tileset_of(const map_reader *reader, uint32_t cell) {
    size_t low = 0, high = reader->tileset_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (reader->tilesets[middle].first_id <= (cell & HIT_GLOBAL_ID))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? reader->tilesets[low - 1] : (hit_tileset_use){0};
}

// NULL if no tileset has it, which leaves it a plain tile.
static const hit_tile *tile_of(hit_tileset_use use, uint32_t cell) {
    return use.tileset ? hit_tileset_tile(use.tileset, (cell & HIT_GLOBAL_ID) - use.first_id) : NULL;
}

static bool add_tile_shapes(map_reader *reader, const hit_tile *tile, hit_affine to_layer, const char *name,
                            hit_surface surface) {
    for (const hit_tile_shape *shape = tile->shapes; shape < tile->shapes + tile->shape_count; shape++) {
        hit_surface own = surface;
        if (!hit_tiled_surface(reader->builder, shape->object, &own) ||
            !hit_walls_add(&reader->walls, &shape->outline, to_layer, name, own))
            return false;
    }
    return true;
}

static void warn_of_property(hit_builder *builder, const char *name) {
    if (name && builder->options.solid.count == 0)
        hit_builder_note(builder, HIT_WARNING, "the property \"%s\" makes nothing solid, though \"collides\" would",
                         name);
}

// Counts a tile or an object, and tells whether it gives a wall.
static bool is_wall(map_reader *reader, const layer_state *layer, const hit_tile *tile, const json_t *object,
                    layer_tally *tally) {
    bool has_shapes = tile && tile->shape_count > 0, collides = layer->collides;
    if (tile && tile->has_collides) collides = tile->collides;
    if (object) hit_tiled_collides(object, &collides);
    bool solid = layer->solid || has_shapes || collides;
    tally->shaped |= has_shapes;
    tally->collided |= collides;
    tally->has_more |= !solid;
    reader->solid_count += solid;
    if (!solid && tile && tile->nearly_collides && tile->nearly_collides != reader->last_property)
        warn_of_property(reader->builder, reader->last_property = tile->nearly_collides);
    if (!solid && object) warn_of_property(reader->builder, hit_tiled_nearly_collides(object));
    return solid;
}

static bool add_cell(map_reader *reader, const layer_state *layer, uint32_t cell, hit_point2 corner,
                     layer_tally *tally) {
    hit_tileset_use use = tileset_of(reader, cell);
    const hit_tile *tile = tile_of(use, cell);
    bool has_shapes = tile && tile->shape_count > 0;
    if (!is_wall(reader, layer, tile, NULL, tally)) {
        bool is_spawn = layer->holds_spawns || (tile && tile->is_spawn);
        tally->left_out += !is_spawn;
        hit_vec3 middle = hit_along(hit_vec(corner.x, 0, corner.z), reader->cell_size, 0.5);
        return !is_spawn ||
               hit_builder_add_spawn(reader->builder, hit_affine_point(&reader->walls.to_world, middle), layer->name);
    }
    hit_surface surface = layer->surface;
    if (tile && !hit_tiled_surface(reader->builder, tile->json, &surface)) return false;
    hit_point2 far = {corner.x + reader->cell_size.x, corner.z + reader->cell_size.z};
    if (!has_shapes) {
        hit_walls_add_rectangle(&reader->walls, corner, far, surface);
        return true;
    }
    // A tile larger than its cell grows up and to the right.
    hit_vec3 size = use.tileset->fits_grid ? reader->cell_size : hit_vec(tile->width, 0, tile->height);
    hit_affine place = hit_tile_place(use.tileset, tile, cell, size);
    place.origin = hit_add(place.origin, hit_vec(corner.x, 0, far.z - size.z));
    return add_tile_shapes(reader, tile, place, layer->name, surface);
}

static bool read_chunk(map_reader *reader, const layer_state *layer, const json_t *json, const json_t *chunk,
                       layer_tally *tally) {
    hit_error *error = reader->builder->error;
    double width = hit_json_number(chunk, "width", NAN), height = hit_json_number(chunk, "height", NAN);
    double left = hit_json_number(chunk, "x", 0), top = hit_json_number(chunk, "y", 0);
    if (!(width >= 0 && height >= 0 && isfinite(left + top)))
        return hit_fail(error, HIT_INVALID, "x, y, width and height must be numbers of tiles");
    if (hit_max(width, 1) * hit_max(height, 1) > HIT_MAX_LAYER_CELLS)
        return hit_fail(error, HIT_TOO_LARGE, "has more than the limit of %d cells", HIT_MAX_LAYER_CELLS);
    size_t columns = (size_t)width, rows = (size_t)height;
    tally->cells += columns * rows;
    reader->cells.size = 0;
    if (!hit_read_cells(json, chunk, columns * rows, &reader->cells, error)) return false;

    const uint32_t *cells = (const uint32_t *)reader->cells.bytes;
    for (size_t row = 0; row < rows; row++) {
        if (chunk == json) hit_builder_progress(reader->builder, "placing tiles", row, rows);
        for (size_t column = 0; column < columns; column++, cells++) {
            double x = left + (double)column, y = top + (double)row;
            hit_point2 corner = {x * reader->cell_size.x, y * reader->cell_size.z};
            if ((*cells & HIT_GLOBAL_ID) && !add_cell(reader, layer, *cells, corner, tally))
                return hit_fail_within(error, "tile at %g, %g: ", x, y);
        }
    }
    return true;
}

static bool read_tile_layer(map_reader *reader, const layer_state *layer, const json_t *json, layer_tally *tally) {
    const json_t *chunks = json_object_get(json, "chunks");
    // An empty layer of an infinite map has a size, but no chunks.
    const char *text = hit_json_text(json, "data");
    bool blank = !json_is_array(json_object_get(json, "data")) && text[strspn(text, " \t\n")] == '\0';
    if (!chunks && !(reader->infinite && blank) && !read_chunk(reader, layer, json, json, tally)) return false;
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        hit_builder_progress(reader->builder, "placing tiles", i, json_array_size(chunks));
        if (!read_chunk(reader, layer, json, json_array_get(chunks, i), tally))
            return hit_fail_within(reader->builder->error, "chunk %zu: ", i);
    }
    return hit_walls_merge(&reader->walls, layer->name);
}

// Makes `outline` the frame in which the object's tile is drawn, with its top left at the origin.
static void frame_tile(const hit_tileset *tileset, const hit_tile *tile, hit_outline *outline) {
    if (tile && outline->width == 0) outline->width = tile->width;
    if (tile && outline->height == 0) outline->height = tile->height;
    hit_vec3 anchor = tileset ? tileset->anchor : hit_vec(0, 0, 1);
    outline->place.origin =
        hit_affine_point(&outline->place, hit_vec(-anchor.x * outline->width, 0, -anchor.z * outline->height));
    outline->kind = HIT_OUTLINE_RECTANGLE;
}

static bool read_outline(hit_builder *builder, const json_t *object, hit_tileset_use use, uint32_t cell,
                         hit_outline *outline) {
    if (!hit_outline_read(builder, object, outline)) return false;
    if (cell) frame_tile(use.tileset, tile_of(use, cell), outline);
    return true;
}

// Of an object whose name starts with "spawn". Its size counts only where it would otherwise be a wall.
static bool is_spawn_marker(const map_reader *reader, const layer_state *layer, const char *name,
                            const hit_outline *outline) {
    if (outline->kind == HIT_OUTLINE_NONE) return true;
    hit_vec3 size = layer->solid || layer->collides ? hit_outline_size(outline) : hit_splat(0);
    return hit_marks_spawn(reader->builder, name, hit_affine_vector(&reader->to_world, size));
}

static bool add_object_walls(map_reader *reader, hit_tileset_use use, uint32_t cell, const hit_outline *outline,
                             const char *name, hit_surface surface) {
    const hit_tile *tile = cell ? tile_of(use, cell) : NULL;
    if (!tile || !(tile->width > 0 && tile->height > 0))
        return hit_walls_add(&reader->walls, outline, HIT_NO_TRANSFORM, name, surface);

    hit_vec3 size = hit_vec(outline->width, 0, outline->height);
    hit_affine to_layer = hit_affine_multiply(outline->place, hit_tile_place(use.tileset, tile, cell, size));
    if (tile->shape_count > 0) return add_tile_shapes(reader, tile, to_layer, name, surface);
    hit_outline image = {HIT_OUTLINE_RECTANGLE, HIT_NO_TRANSFORM, tile->width, tile->height};
    return hit_walls_add(&reader->walls, &image, to_layer, name, surface);
}

static bool read_object(map_reader *reader, const layer_state *layer, json_t *object, layer_tally *tally) {
    hit_builder *builder = reader->builder;
    hit_tileset_use use = {0};
    uint32_t cell = 0;
    hit_surface surface = layer->surface;
    if (!hit_tileset_cache_complete(&reader->tileset_cache, object, &use) ||
        !hit_cell_from_number(hit_json_number(object, "gid", 0), &cell, builder->error))
        return false;
    if (!use.tileset && cell) use = tileset_of(reader, cell);
    const hit_tile *tile = cell ? tile_of(use, cell) : NULL;
    bool has_shapes = tile && tile->shape_count > 0;
    const char *own_name = hit_json_text(object, "name"), *name = *own_name ? own_name : layer->name;
    bool is_spawn = hit_says_only_spawn(hit_tiled_class(object, tile ? tile->json : NULL)) ||
                    (layer->holds_spawns && !layer->solid && !has_shapes && !json_object_get(object, "text"));
    bool may_be_spawn = is_spawn || hit_is_spawn_name(own_name);

    hit_outline outline;
    if (may_be_spawn && !read_outline(builder, object, use, cell, &outline)) return false;
    if (may_be_spawn && (is_spawn || is_spawn_marker(reader, layer, own_name, &outline))) {
        hit_affine to_world = hit_affine_multiply(reader->walls.to_world, outline.place);
        return hit_builder_add_spawn(builder, hit_affine_point(&to_world, hit_outline_middle(&outline)), name);
    }
    if (!is_wall(reader, layer, tile, object, tally)) {
        tally->left_out += !cell && (hit_json_number(object, "width", 0) > 0 || json_object_get(object, "polygon") ||
                                     json_object_get(object, "polyline"));
        return true;
    }
    if (!read_outline(builder, object, use, cell, &outline) ||
        (tile && !hit_tiled_surface(builder, tile->json, &surface)) || !hit_tiled_surface(builder, object, &surface))
        return false;
    if (outline.kind == HIT_OUTLINE_NONE)
        hit_builder_note(builder, HIT_LEFT_OUT, "object %.0f, \"%s\": a point or text",
                         hit_json_number(object, "id", 0), name);
    const hit_entity_mark *mark;
    size_t first = builder->collider_count;
    if (!hit_tiled_entity(builder, object, tile ? tile->json : NULL, &mark) ||
        !add_object_walls(reader, use, cell, &outline, name, surface))
        return false;
    hit_pose pose = {hit_affine_point(&reader->walls.to_world, outline.place.origin), HIT_NO_ROTATION};
    return !mark || hit_make_entity(builder, first, name, mark, pose);
}

static bool read_object_layer(map_reader *reader, const layer_state *layer, const json_t *json, layer_tally *tally) {
    size_t i;
    json_t *object;
    json_array_foreach(json_object_get(json, "objects"), i, object) {
        if (!read_object(reader, layer, object, tally))
            return hit_fail_within(reader->builder->error, "object %.0f: ", hit_json_number(object, "id", (double)i));
    }
    return true;
}

static bool is_solid_name(const map_reader *reader, const char *name) {
    hit_list asked = reader->builder->options.solid;
    bool solid = hit_is_solid_layer_name(name);
    for (size_t i = 0; i < asked.count; i++)
        if (strcasecmp(name, ((const char *const *)asked.items)[i]) == 0) solid = reader->asked_found[i] = true;
    return solid;
}

static bool enter_layer(map_reader *reader, const json_t *json, layer_state *layer) {
    layer->name = hit_json_text(json, "name");
    hit_buffer *names = &reader->layer_names;
    const char *const pieces[] = {names->size > 0 ? ", \"" : "\"", layer->name, "\""};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) hit_buffer_append(names, pieces[i], strlen(pieces[i]));
    if (is_solid_name(reader, layer->name)) {
        hit_builder_note(reader->builder, HIT_RULE, "the layer \"%s\", by its name", layer->name);
        layer->solid = true;
    }
    hit_tiled_collides(json, &layer->collides);
    // A tile layer called "spawn" or "spawn area" is more likely a picture of the place.
    bool is_list = strcasestr(layer->name, "spawns") || strcasestr(layer->name, "point");
    layer->holds_spawns |= hit_says_only_spawn(layer->name) && (is_list || json_object_get(json, "objects"));
    if (!layer->solid && !layer->collides) warn_of_property(reader->builder, hit_tiled_nearly_collides(json));
    if (hit_is_nearly_solid_name(layer->name)) layer->nearly_solid = layer->name;
    hit_vec3 offset = hit_vec(hit_json_number(json, "offsetx", 0), 0, hit_json_number(json, "offsety", 0));
    if (!isfinite(hit_length(offset)))
        return hit_fail(reader->builder->error, HIT_INVALID, "its offsets must be numbers");
    layer->offset = hit_add(layer->offset, offset);
    reader->walls.to_world = hit_affine_multiply(reader->to_world, hit_affine_translation(layer->offset));
    return hit_tiled_surface(reader->builder, json, &layer->surface);
}

static void note_layer(map_reader *reader, const layer_state *layer, const layer_tally *tally, bool gave_spawns) {
    hit_builder *builder = reader->builder;
    if (tally->shaped)
        hit_builder_note(builder, HIT_RULE, "the collision shapes of tiles in the layer \"%s\"", layer->name);
    if (tally->collided)
        hit_builder_note(builder, HIT_RULE, "what has the property collides in the layer \"%s\"", layer->name);
    if (tally->shaped || tally->collided || layer->solid) return;
    hit_builder_note(builder, HIT_LEFT_OUT, "the layer \"%s\"%s: not named as solid", layer->name,
                     gave_spawns ? ", but for its spawns" : "");
    if (layer->nearly_solid && tally->left_out > 0 && builder->options.solid.count == 0)
        hit_builder_note(builder, HIT_WARNING,
                         "the layer \"%s\" is not solid, though its name is nearly one that counts: collision, "
                         "collisions, walls or obstacles: see --solid",
                         layer->nearly_solid);
    if (tally->has_more && !gave_spawns && hit_is_nearly_spawn_name(layer->name))
        hit_builder_note(builder, HIT_WARNING, "the layer \"%s\" gives no spawn, though its name is nearly \"spawns\"",
                         layer->name);
}

static bool read_leaf(map_reader *reader, const layer_state *layer, const json_t *json) {
    layer_tally tally = {0};
    size_t spawns_before = reader->builder->spawn_count;
    reader->walls.merging = strcmp(hit_json_text(json, "type"), "tilelayer") == 0;
    if (!(reader->walls.merging ? read_tile_layer(reader, layer, json, &tally)
                                : read_object_layer(reader, layer, json, &tally)))
        return false;
    note_layer(reader, layer, &tally, reader->builder->spawn_count > spawns_before);
    // A layer that fills half of the map is its ground.
    if (!reader->walls.merging || 2 * tally.left_out < tally.cells) reader->doubtful_count += tally.left_out;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the parsers bound the depth
static bool read_layers(map_reader *reader, const json_t *group, const layer_state *outer) {
    const json_t *layers = json_object_get(group, "layers");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *json = json_array_get(layers, i);
        layer_state layer = *outer;
        bool is_group = strcmp(hit_json_text(json, "type"), "group") == 0;
        if (!enter_layer(reader, json, &layer) || (!is_group && !read_leaf(reader, &layer, json)))
            return hit_fail_within(reader->builder->error, "layer \"%s\": ", layer.name);
        if (is_group && !read_layers(reader, json, &layer)) return false;
    }
    return true;
}

static int compare_uses(const void *a, const void *b) {
    uint32_t first = ((const hit_tileset_use *)a)->first_id, second = ((const hit_tileset_use *)b)->first_id;
    return (first > second) - (first < second);
}

static bool read_tilesets(map_reader *reader, const json_t *entries) {
    reader->tileset_count = json_array_size(entries);
    reader->tilesets = hit_builder_take(reader->builder, reader->tileset_count, sizeof *reader->tilesets);
    if (!reader->tilesets) return false;
    for (size_t i = 0; i < reader->tileset_count; i++)
        if (!hit_tileset_cache_get(&reader->tileset_cache, json_array_get(entries, i), reader->builder->path,
                                   &reader->tilesets[i]))
            return false;
    qsort(reader->tilesets, reader->tileset_count, sizeof *reader->tilesets, compare_uses);
    return true;
}

static bool check_outcome(map_reader *reader) {
    hit_builder *builder = reader->builder;
    int size = (int)reader->layer_names.size;
    const char *names = size > 0 ? reader->layer_names.bytes : "";
    hit_list asked = builder->options.solid;
    for (size_t i = 0; i < asked.count; i++)
        if (!reader->asked_found[i])
            return hit_fail(builder->error, HIT_INVALID, "solid: there is no layer \"%s\". Its layers: %.*s",
                            ((const char *const *)asked.items)[i], size, names);
    if (asked.count == 0 && reader->doubtful_count > 4 * reader->solid_count)
        hit_builder_note(builder, HIT_WARNING,
                         "much of the file was left out: %zu tiles and shapes besides the ground are not solid, and "
                         "%zu are: see --solid",
                         reader->doubtful_count, reader->solid_count);
    return builder->collider_count + builder->entity_count + builder->options.terrain.count > 0 ||
           hit_fail(builder->error, HIT_INVALID,
                    "has nothing solid to hit: fill a layer called \"collision\" or \"walls\", or name one with "
                    "the option solid. Its layers: %.*s",
                    size, names);
}

bool hit_import_tiled(hit_builder *builder, json_t *map) {
    const char *orientation = hit_json_text(map, "orientation");
    if (!*orientation && !json_object_get(map, "layers"))
        return hit_fail(builder->error, HIT_INVALID, "is no Tiled map");
    if (*orientation && strcmp(orientation, "orthogonal") != 0)
        return hit_fail(builder->error, HIT_INVALID, "its orientation is %s%s, and only orthogonal maps can be read",
                        strcmp(orientation, "staggered") == 0 ? "isometric " : "", orientation);
    hit_vec3 cell = hit_vec(hit_json_number(map, "tilewidth", NAN), 0, hit_json_number(map, "tileheight", NAN));
    if (!(cell.x > 0 && cell.z > 0))
        return hit_fail(builder->error, HIT_INVALID, "tilewidth and tileheight must be numbers above 0");
    double scale = builder->options.scale > 0 ? builder->options.scale : 1;
    hit_builder_note(builder, HIT_FORMAT, "Tiled map, with %g m to a tile of %g by %g pixels", scale, cell.x, cell.z);
    builder->is_in_metres = true;

    map_reader reader = {builder,
                         {builder},
                         {builder},
                         .cell_size = cell,
                         .infinite =
                             json_is_true(json_object_get(map, "infinite")) || hit_json_number(map, "infinite", 0) == 1,
                         .to_world = hit_affine_scaling(hit_vec(scale / cell.x, 1, scale / cell.z))};
    reader.asked_found = calloc(builder->options.solid.count + 1, sizeof(bool));
    bool read = reader.asked_found
                    ? read_tilesets(&reader, json_object_get(map, "tilesets")) &&
                          read_layers(&reader, map, &(layer_state){.surface.layers = HIT_COLLIDER_LAYERS}) &&
                          check_outcome(&reader)
                    : hit_fail_no_memory(builder->error);
    free(reader.asked_found);
    hit_buffer_free(&reader.layer_names);
    hit_buffer_free(&reader.cells);
    hit_walls_free(&reader.walls);
    hit_tileset_cache_free(&reader.tileset_cache);
    return read;
}
