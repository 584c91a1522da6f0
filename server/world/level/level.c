#include "world/level/level_parts.h"

#include "base/extent.h"
#include "world/grid/box_grid.h"
#include "world/grid/height_grid.h"
#include "world/level/validation.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// A failure is left for the arena to remember.
static void *copy_of(hit_level *level, const void *items, size_t count, size_t item_size) {
    void *copy = hit_arena_take(&level->memory, count, item_size);
    return copy && count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

static const char *copy_text(hit_level *level, const char *text) {
    return text ? copy_of(level, text, strlen(text) + 1, 1) : NULL;
}

static void add_face(hit_faces *faces, size_t collider, uint32_t a, uint32_t b, uint32_t c) {
    faces->items[faces->count] = (hit_face){{a, b, c}, (int32_t)collider};
    hit_triangle triangle = hit_face_triangle(faces, (uint32_t)faces->count);
    if (!hit_triangle_is_sliver(&triangle)) faces->count++;
}

static void add_prism(hit_level *level, size_t collider, hit_prism *prism) {
    hit_faces *faces = &level->faces;
    uint32_t base = (uint32_t)faces->vertex_count, count = (uint32_t)prism->point_count;
    for (size_t i = 0; i < count; i++) {
        faces->vertices[faces->vertex_count++] = hit_vec(prism->points[i].x, prism->bottom, prism->points[i].z);
        faces->vertices[faces->vertex_count++] = hit_vec(prism->points[i].x, prism->top, prism->points[i].z);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t here = base + 2 * i, next = base + 2 * ((i + 1) % count);
        add_face(faces, collider, here, next, next + 1);
        add_face(faces, collider, here, next + 1, here + 1);
    }
    prism->points = copy_of(level, prism->points, count, sizeof *prism->points);
}

static void wind_outwards(const hit_mesh *hull, uint32_t *indices) {
    hit_vec3 middle = hit_hull_middle(hull);
    for (size_t i = 0; i < hull->triangle_count; i++) {
        hit_triangle face = hit_mesh_triangle(hull, i);
        if (hit_dot(hit_triangle_normal(&face), hit_sub(face.a, middle)) >= 0) continue;
        indices[3 * i + 1] = hull->indices[3 * i + 2];
        indices[3 * i + 2] = hull->indices[3 * i + 1];
    }
}

static void add_mesh(hit_level *level, size_t collider, hit_shape *shape) {
    hit_faces *faces = &level->faces;
    hit_mesh *mesh = &shape->mesh;
    uint32_t base = (uint32_t)faces->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++) faces->vertices[faces->vertex_count++] = mesh->vertices[i];
    size_t slivers = level->sliver_count;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i += 3) {
        size_t next = faces->count;
        add_face(faces, collider, base + mesh->indices[i], base + mesh->indices[i + 1], base + mesh->indices[i + 2]);
        if (faces->count > next) {
            slivers = level->sliver_count;
            continue;
        }
        uint32_t *longer = hit_arena_extend(&level->memory, level->slivers, level->sliver_count, sizeof *longer);
        if (!longer) return;
        level->slivers = longer;
        level->slivers[level->sliver_count++] = (uint32_t)next;
    }
    level->sliver_count = slivers; // those at its end come before none of its faces

    uint32_t *indices = copy_of(level, mesh->indices, 3 * mesh->triangle_count, sizeof *indices);
    if (indices && shape->kind == HIT_HULL) wind_outwards(mesh, indices);
    mesh->indices = indices;
    mesh->vertices = faces->vertices + base;
}

static void add_field(hit_level *level, hit_heightfield *field) {
    field->heights = copy_of(level, field->heights, (size_t)field->columns * field->rows, sizeof(uint16_t));
    if (field->holes) field->holes = copy_of(level, field->holes, field->hole_count, sizeof *field->holes);
    if (!level->memory.failed) field->index = hit_height_grid_build(field, &level->memory);
}

static bool copy_contents(hit_level *level, const hit_level_def *def, size_t vertex_count, size_t face_count) {
    level->faces.vertices = hit_arena_take(&level->memory, vertex_count, sizeof(hit_vec3));
    level->faces.items = hit_arena_take(&level->memory, face_count, sizeof(hit_face));
    hit_collider *colliders = copy_of(level, def->colliders, def->collider_count, sizeof *colliders);
    const hit_vec3 *spawns = copy_of(level, def->spawns, def->spawn_count, sizeof *spawns);
    if (!level->faces.vertices || !level->faces.items || !colliders) return false;
    level->contents = (hit_level_def){
        colliders, spawns, def->collider_count, def->spawn_count, level->contents.shapes, level->contents.shape_count};

    for (size_t i = 0; i < def->collider_count; i++) {
        hit_collider *collider = &colliders[i];
        level->layers |= collider->layers;
        if (collider->shape.kind == HIT_MESH || collider->shape.kind >= HIT_INSTANCE)
            level->mesh_layers |= collider->layers;
        collider->name = copy_text(level, collider->name);
        collider->material = copy_text(level, collider->material);
        hit_material_run *runs =
            collider->runs ? copy_of(level, collider->runs, collider->run_count, sizeof *runs) : NULL;
        for (size_t j = 0; runs && j < collider->run_count; j++) runs[j].material = copy_text(level, runs[j].material);
        collider->runs = runs;
        if (collider->shape.kind == HIT_HEIGHTFIELD) add_field(level, &collider->shape.field);
        if (collider->shape.kind == HIT_PRISM) add_prism(level, i, &collider->shape.prism);
        if (collider->shape.kind == HIT_MESH || collider->shape.kind == HIT_HULL) add_mesh(level, i, &collider->shape);
    }
    return !level->memory.failed;
}

static bool index_colliders(hit_level *level, bool terrain) {
    const hit_level_def *contents = &level->contents;
    hit_item *items = malloc((contents->collider_count + 1) * sizeof *items);
    if (!items) return false;
    size_t count = 0;
    for (uint32_t i = 0; i < contents->collider_count; i++) {
        const hit_shape *shape = &contents->colliders[i].shape;
        if (shape->kind != HIT_MESH && (shape->kind == HIT_HEIGHTFIELD) == terrain)
            items[count++] = hit_item_make(hit_shape_bounds(shape), i);
    }
    bool built = hit_box_grid_build(terrain ? &level->terrain_grid : &level->solid_grid, items, count);
    free(items);
    return built;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const hit_shared_shape *)left)->name, ((const hit_shared_shape *)right)->name);
}

bool hit_level_resolve(const hit_level *level, hit_shape *shape, hit_error *error) {
    if (shape->kind != HIT_INSTANCE) return true;
    hit_instance *instance = &shape->instance;
    size_t count = level->contents.shape_count;
    instance->shared =
        count ? bsearch(&(hit_shared_shape){instance->of}, level->shared, count, sizeof *level->shared, by_name) : NULL;
    if (!instance->shared) return hit_fail(error, HIT_INVALID, "of: the level has no shape \"%s\"", instance->of);
    instance->of = instance->shared->name;
    return hit_shape_reach(shape, instance->pose.position) <= 4 * HIT_EXTENT ||
           hit_fail(error, HIT_INVALID, "scale: makes \"%s\" larger than the world", instance->of);
}

// Gives a level its colliders, which are valid. It has its shapes.
static bool fill(hit_level *level, const hit_level_def *def, hit_error *error) {
    size_t vertex_count = 0, face_count = 0;
    for (size_t i = 0; i < def->collider_count; i++) {
        const hit_shape *shape = &def->colliders[i].shape;
        if (shape->kind < HIT_PRISM || shape->kind >= HIT_INSTANCE) continue;
        vertex_count += shape->kind == HIT_PRISM ? 2 * shape->prism.point_count : shape->mesh.vertex_count;
        face_count += shape->kind == HIT_PRISM ? 2 * shape->prism.point_count : shape->mesh.triangle_count;
    }
    if (face_count > HIT_TAG_ID_MASK || vertex_count > UINT32_MAX)
        return hit_fail(error, HIT_TOO_LARGE, "colliders: past the engine's limit of %d triangles", HIT_TAG_ID_MASK);
    if (!copy_contents(level, def, vertex_count, face_count)) return hit_fail_no_memory(error);
    for (size_t i = 0; i < def->collider_count; i++) {
        if (!hit_level_resolve(level, (hit_shape *)&level->contents.colliders[i].shape, error))
            return hit_fail_within(error, "colliders[%zu].", i);
    }
    return (index_colliders(level, true) && index_colliders(level, false) &&
            hit_triangle_grid_build(&level->triangle_grid, &level->faces)) ||
           hit_fail_no_memory(error);
}

static bool share_shapes(hit_level *level, const hit_level_def *def, hit_error *error) {
    if (def->shape_count == 0) return true;
    hit_named_shape *shapes = hit_arena_take(&level->memory, def->shape_count, sizeof *shapes);
    level->shared = hit_arena_take(&level->memory, def->shape_count, sizeof *level->shared);
    if (!shapes || !level->shared) return hit_fail_no_memory(error);
    level->contents.shapes = shapes;
    for (size_t i = 0; i < def->shape_count; i++) {
        const char *name = copy_text(level, def->shapes[i].name);
        hit_level *own = name ? calloc(1, sizeof *own) : NULL;
        if (!own) return hit_fail_no_memory(error);
        level->shared[level->contents.shape_count++].level = own;
        if (!fill(own, &(hit_level_def){&def->shapes[i].collider, .collider_count = 1}, error)) return false;
        const hit_collider *collider = own->contents.colliders;
        assert(collider); // `fill` gave it one
        shapes[i] = (hit_named_shape){name, *collider};
        level->shared[i] = (hit_shared_shape){name, collider->shape, hit_shape_bounds(&collider->shape), own};
    }
    qsort(level->shared, def->shape_count, sizeof *level->shared, by_name);
    return true;
}

static bool copy_entities(hit_level *level, const hit_level_def *def, hit_error *error) {
    hit_level_entity *entities = copy_of(level, def->entities, def->entity_count, sizeof *entities);
    for (size_t i = 0; entities && i < def->entity_count; i++) {
        hit_level_entity *entity = &entities[i];
        size_t count = entity->hitbox_count;
        hit_hitbox *hitboxes = hit_arena_take(&level->memory, count, sizeof *hitboxes);
        char *names = hit_arena_take(&level->memory, hit_hitbox_names_size(entity->hitboxes, count), 1);
        if (!hitboxes || !names) break;
        hit_hitboxes_copy(hitboxes, entity->hitboxes, count, &names);
        for (size_t j = 0; j < count; j++)
            if (!hit_level_resolve(level, &hitboxes[j].shape, error))
                return hit_fail_within(error, "entities[%zu].hitboxes[%zu].", i, j);
        entity->hitboxes = hitboxes;
        entity->name = copy_text(level, entity->name);
        entity->kind = copy_text(level, entity->kind);
    }
    level->contents.entities = entities;
    level->contents.entity_count = def->entity_count;
    return !level->memory.failed || hit_fail_no_memory(error);
}

static void free_parts(hit_level *level) {
    hit_grid_free(&level->terrain_grid);
    hit_grid_free(&level->solid_grid);
    hit_grid_free(&level->triangle_grid);
    hit_arena_free(&level->memory);
    free(level);
}

static void destroy(hit_level *level) {
    for (size_t i = 0; i < level->contents.shape_count; i++) free_parts(level->shared[i].level);
    free_parts(level);
}

hit_level *hit_level_create(const hit_level_def *def, hit_error *error) {
    if (!hit_level_is_valid(def, error)) return NULL;
    hit_level *level = calloc(1, sizeof *level);
    if (!level) {
        hit_fail_no_memory(error);
        return NULL;
    }
    level->refcount = 1;
    if (share_shapes(level, def, error) && fill(level, def, error) && copy_entities(level, def, error)) return level;
    destroy(level);
    return NULL;
}

hit_level *hit_level_hold(hit_level *level) {
    level->refcount++;
    return level;
}

void hit_level_release(hit_level *level) {
    if (level && --level->refcount == 0) destroy(level);
}

const hit_level_def *hit_level_contents(const hit_level *level) { return &level->contents; }

// How many slivers come before the face.
static size_t slivers_before(const hit_level *level, uint32_t face) {
    size_t low = 0, high = level->sliver_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        *(level->slivers[middle] < face ? &low : &high) = middle + (level->slivers[middle] < face);
    }
    return low;
}

size_t hit_level_triangle(const hit_level *level, uint32_t face) {
    const hit_face *faces = level->faces.items;
    uint32_t first = 0;
    for (uint32_t high = faces[0].collider == faces[face].collider ? 0 : face; first < high;) {
        uint32_t middle = first + (high - first) / 2;
        bool is_before = faces[middle].collider < faces[face].collider;
        *(is_before ? &first : &high) = middle + is_before;
    }
    return face - first + slivers_before(level, face + 1) - slivers_before(level, first);
}
