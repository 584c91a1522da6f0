#include "levels/json_level.h"

#include "protocol/json.h"

#include <stdlib.h>

// The builder's lists grow by hit_builder_extend, which expects room up to the next power of two.
static void *with_room(hit_builder *builder, const void *items, size_t count, size_t item_size) {
    size_t room = 8;
    while (room < count) room *= 2;
    void *copy = hit_builder_take(builder, room, item_size);
    return copy && count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const hit_shared_shape *)a)->name, ((const hit_shared_shape *)b)->name);
}

static void resolve(const hit_builder *builder, const hit_shared_shape *shared, hit_shape *shape) {
    if (shape->kind != HIT_INSTANCE) return;
    shape->instance.shared =
        bsearch(&(hit_shared_shape){shape->instance.of}, shared, builder->shape_count, sizeof *shared, compare_names);
}

// The level is valid, so each instance is of something.
static bool resolve_instances(hit_builder *builder) {
    hit_shared_shape *shared = hit_builder_take(builder, builder->shape_count, sizeof *shared);
    if (!shared) return false;
    for (size_t i = 0; i < builder->shape_count; i++) {
        const hit_shape *shape = &builder->shapes[i].collider.shape;
        shared[i] = (hit_shared_shape){builder->shapes[i].name, *shape, hit_shape_bounds(shape)};
    }
    qsort(shared, builder->shape_count, sizeof *shared, compare_names);
    for (size_t i = 0; i < builder->collider_count; i++) resolve(builder, shared, &builder->colliders[i].shape);
    for (size_t i = 0; i < builder->entity_count; i++)
        for (size_t j = 0; j < builder->entities[i].hitbox_count; j++)
            resolve(builder, shared, (hit_shape *)&builder->entities[i].hitboxes[j].shape);
    return true;
}

static void count_parts(hit_builder *builder, const hit_shape *shape) {
    if (shape->kind == HIT_HEIGHTFIELD) builder->sample_count += (size_t)shape->field.columns * shape->field.rows;
    if (shape->kind != HIT_MESH && shape->kind != HIT_HULL) return;
    builder->triangle_count += shape->mesh.triangle_count;
    for (size_t i = 0; i < shape->mesh.triangle_count; i++)
        builder->degenerate_count += hit_is_degenerate(hit_mesh_triangle(&shape->mesh, i));
}

static bool adopt(hit_builder *builder, const hit_level_def *def) {
    builder->colliders = with_room(builder, def->colliders, def->collider_count, sizeof *def->colliders);
    builder->collider_count = def->collider_count;
    builder->spawns = with_room(builder, def->spawns, def->spawn_count, sizeof *def->spawns);
    builder->spawn_count = def->spawn_count;
    // These lie in the builder's own arena, and nothing adds to them.
    builder->shapes = (hit_named_shape *)def->shapes;
    builder->shape_count = def->shape_count;
    builder->entities = (hit_level_entity *)def->entities;
    builder->entity_count = def->entity_count;
    if (!builder->colliders || !builder->spawns || !hit_builder_check(builder) || !resolve_instances(builder))
        return false;

    bool only_meshes = true;
    for (size_t i = 0; i < def->collider_count; i++) {
        count_parts(builder, &def->colliders[i].shape);
        only_meshes &= def->colliders[i].shape.kind == HIT_MESH;
    }
    if (only_meshes && builder->degenerate_count == builder->triangle_count) builder->collider_count = 0;
    for (size_t i = 0; i < def->shape_count; i++) count_parts(builder, &def->shapes[i].collider.shape);
    builder->triangle_count -= builder->degenerate_count;
    builder->is_in_metres = true;
    hit_builder_note(builder, HIT_FORMAT, "JSON level");
    hit_builder_note(builder, HIT_RULE, "every collider that the file lists");
    return true;
}

bool hit_import_json_level(hit_builder *builder, const json_t *json) {
    hit_buffer packed = {0};
    // The level borrows from it.
    char *map = hit_json_pack_value(json, &packed, builder->error) ? hit_builder_take(builder, packed.size, 1) : NULL;
    hit_bytes kept = {map ? memcpy(map, packed.bytes, packed.size) : NULL, packed.size};
    hit_buffer_free(&packed);
    hit_level_def def;
    return map && hit_level_map_read(kept, HIT_MAX_FILE_TRIANGLES, &builder->arena, &def, builder->error) &&
           adopt(builder, &def);
}
