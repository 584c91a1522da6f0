#include "levels/meshes/instancing.h"

#include "levels/meshes/flatten.h"

#include <stdlib.h>

// Triangles that flattening would repeat: in a file, before any mesh is shared; and of one variant, before it is.
enum { FILE_REPEATS = 250000, VARIANT_REPEATS = 1000 };
enum { FORM_NUMBERS = 6 };
// Uses whose forms differ by less are of one variant. That is above the noise of float32, and 1 mm in 500 m.
static const double form_step = 1.0 / (1 << 19);
static const double octaves_a_variant = 8; // of scale

// An instance has a pose and one scale. The rest of an object's transform, its stretch, shear and mirroring, is its
// form, and is baked into the shape. So a variant is one mesh in one form.
typedef struct hit_variant {
    double scale;            // at which it is baked; 0 for that of its first use
    bool is_baked;           // by its first use
    const hit_shape *pieces; // instances of its shapes, at the origin
    size_t piece_count;
} hit_variant;

typedef struct use {
    hit_object *object;
    float form[FORM_NUMBERS]; // in steps; the last is the range that its scale lies in
} use;

// What is left of an object's transform without its pose.
static hit_affine unposed(const hit_object *object) {
    const hit_affine *whole = &object->to_world;
    hit_quat turn = hit_affine_rotation(whole);
    return (hit_affine){hit_unrotate(turn, whole->x), hit_unrotate(turn, whole->y), hit_unrotate(turn, whole->z)};
}

static bool may_share(const hit_object *object) {
    const hit_affine *whole = &object->to_world;
    double volume = fabs(hit_dot(hit_cross(whole->x, whole->y), whole->z));
    bool is_wanted = object->role == HIT_AS_TRIANGLES || object->role == HIT_AS_HULL;
    return is_wanted && object->faces && !object->solid && volume > 0 && isfinite(volume + hit_length(whole->origin));
}

static use use_of(hit_object *object) {
    hit_affine form = unposed(object);
    double scale = hit_length(form.x);
    const double numbers[] = {form.y.x, form.y.y, form.z.x, form.z.y, form.z.z};
    use found = {object, .form[FORM_NUMBERS - 1] = (float)rint(log2(scale) / octaves_a_variant)};
    for (int i = 0; i < FORM_NUMBERS - 1; i++)
        found.form[i] = (float)hit_clamp(rint(numbers[i] / scale / form_step), -1e30, 1e30);
    return found;
}

static int compare_sizes(uintptr_t a, uintptr_t b) { return (a > b) - (a < b); }

// Readers give the uses of one mesh the very same vertices and indices.
static int compare_faces(const hit_face_run *a, const hit_face_run *b) {
    for (; a && b && a != b; a = a->next, b = b->next) {
        const uintptr_t pairs[][2] = {{(uintptr_t)a->vertices.bytes, (uintptr_t)b->vertices.bytes},
                                      {a->vertices.stride, b->vertices.stride},
                                      {a->vertices.count, b->vertices.count},
                                      {(uintptr_t)a->indices.bytes, (uintptr_t)b->indices.bytes},
                                      {a->indices.stride, b->indices.stride},
                                      {(uintptr_t)a->starts, (uintptr_t)b->starts},
                                      {a->count, b->count}};
        for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
            if (pairs[i][0] != pairs[i][1]) return compare_sizes(pairs[i][0], pairs[i][1]);
        int order = hit_compare_materials(a->material, b->material);
        if (order) return order;
    }
    return compare_sizes(a != NULL, b != NULL);
}

static int compare_uses(const void *left, const void *right) {
    const use *a = left, *b = right;
    int order = compare_faces(a->object->faces, b->object->faces);
    if (!order) order = compare_sizes(a->object->role, b->object->role);
    if (!order) order = compare_sizes(a->object->in_pieces, b->object->in_pieces);
    for (int i = 0; !order && i < FORM_NUMBERS; i++) order = (a->form[i] > b->form[i]) - (a->form[i] < b->form[i]);
    return order;
}

// How many of the sorted uses are of the first's variant.
static size_t count_alike(const use *uses, size_t count) {
    size_t alike = 1;
    while (alike < count && compare_uses(uses, uses + alike) == 0) alike++;
    return alike;
}

static size_t repeats_of(const use *first, size_t alike) {
    size_t triangles = 0;
    for (const hit_face_run *run = first->object->faces; run; run = run->next)
        triangles += hit_face_run_triangle_count(run);
    return (alike - 1) * triangles;
}

static bool assign_variants(hit_builder *builder, const use *uses, size_t count) {
    size_t repeats = 0, variant_count = 0;
    for (size_t i = 0, alike; i < count; i += alike) {
        alike = count_alike(uses + i, count - i);
        repeats += repeats_of(uses + i, alike);
    }
    int mode = builder->options.instances;
    size_t least = mode == HIT_INSTANCES_ALWAYS                            ? 1
                   : mode == HIT_INSTANCES_AUTO && repeats >= FILE_REPEATS ? VARIANT_REPEATS
                                                                           : SIZE_MAX;
    for (size_t i = 0, alike; i < count; i += alike) {
        alike = count_alike(uses + i, count - i);
        // Half of the shapes are kept for entities, which cannot be flattened.
        bool is_worth_it = repeats_of(uses + i, alike) >= least && variant_count < HIT_MAX_SHAPES / 2;
        hit_variant *variant = NULL;
        for (size_t j = i; j < i + alike; j++) {
            if (!is_worth_it && !uses[j].object->entity) continue;
            if (!variant) {
                if (!(variant = hit_builder_take(builder, 1, sizeof *variant))) return false;
                *variant = (hit_variant){uses[j].form[FORM_NUMBERS - 1] == 0};
                variant_count++;
            }
            uses[j].object->variant = variant;
        }
        if (is_worth_it)
            hit_builder_note(builder, HIT_RULE, "meshes that are used many times, as instances of one shape");
    }
    return true;
}

bool hit_find_instances(hit_objects *objects) {
    use *uses = malloc((objects->count + 1) * sizeof *uses);
    if (!uses) return hit_fail_no_memory(objects->builder->error);
    size_t count = 0;
    for (hit_object *object = objects->root.next; object; object = object->next)
        if (may_share(object)) uses[count++] = use_of(object);
    qsort(uses, count, sizeof *uses, compare_uses);
    bool assigned = assign_variants(objects->builder, uses, count);
    free(uses);
    return assigned;
}

// At the mesh's own size; or at that of its first use, where the two are far apart.
static bool bake(hit_gatherer *gatherer, const hit_object *object) {
    hit_builder *builder = gatherer->builder;
    hit_variant *variant = object->variant;
    hit_object original = *object;
    original.to_world = unposed(object);
    double scale = hit_length(original.to_world.x);
    if (variant->scale == 0) variant->scale = scale;
    original.to_world = hit_affine_multiply(hit_affine_scaling(hit_splat(variant->scale / scale)), original.to_world);
    original.material = NULL;
    if (*object->mesh_name) original.name = object->mesh_name;

    size_t first = builder->collider_count;
    if (!hit_flatten(gatherer, &original)) return false;
    size_t count = builder->collider_count - first;
    hit_shape *pieces = hit_builder_take(builder, count, sizeof *pieces);
    for (size_t i = 0; pieces && i < count; i++)
        if (!hit_builder_share(builder, builder->colliders[first + i], &pieces[i])) return false;
    builder->collider_count = first;
    *variant = (hit_variant){variant->scale, true, pieces, count};
    return pieces != NULL;
}

bool hit_place_object(hit_gatherer *gatherer, const hit_object *object) {
    const hit_variant *variant = object->variant;
    if (!variant) return hit_flatten(gatherer, object);
    if (!variant->is_baked && !bake(gatherer, object)) return false;
    for (size_t i = 0; i < variant->piece_count; i++) {
        hit_shape shape = variant->pieces[i];
        shape.instance.pose =
            hit_snap_pose((hit_pose){object->to_world.origin, hit_affine_rotation(&object->to_world)});
        shape.instance.scale = rint(1e9 * hit_length(object->to_world.x) / variant->scale) / 1e9;
        if (!hit_builder_add(gatherer->builder, shape, object->name, (hit_surface){object->layers, object->material}))
            return false;
    }
    return true;
}
