#include "levels/gltf/primitives.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };
#define DRACO "KHR_draco_mesh_compression"

static const json_t *attribute_of(const json_t *owner, const char *name) {
    return json_object_get(json_object_get(owner, "attributes"), name);
}

// The accessor has no data then, but says how Draco's is meant.
static bool read_draco_attribute(const hit_gltf_primitive *primitive, const json_t *id, const json_t *index,
                                 size_t width, hit_strided *items) {
    hit_gltf *gltf = primitive->gltf;
    size_t count = hit_draco_vertex_count(primitive->draco);
    char *values = hit_gltf_take(gltf, (double)count, width * sizeof(float));
    if (!values) return false;
    double number = json_is_number(id) ? json_number_value(id) : -1;
    bool is_id = number >= 0 && number <= UINT32_MAX;
    int type = is_id ? hit_draco_attribute(primitive->draco, (uint32_t)number, width, values) : 0;
    if (!type) return hit_fail(gltf->builder->error, HIT_INVALID, "is not in its Draco data");
    *items = (hit_strided){values, width * sizeof(float), count};
    bool normalized = json_is_true(json_object_get(hit_gltf_find(gltf, "accessors", index), "normalized"));
    return hit_gltf_convert(gltf, type, normalized, width, items);
}

bool hit_gltf_attribute(const hit_gltf_primitive *primitive, const char *name, size_t width, hit_strided *items) {
    const json_t *index = attribute_of(primitive->json, name);
    const json_t *id = primitive->draco ? attribute_of(hit_gltf_extension(primitive->json, DRACO), name) : NULL;
    bool read = id ? read_draco_attribute(primitive, id, index, width, items)
                   : hit_gltf_floats(primitive->gltf, index, width, items);
    return read || hit_fail_within(primitive->gltf->builder->error, "%s: ", name);
}

// Room for the indices of `count` triangles, which become the primitive's.
static uint32_t *take_triangles(hit_gltf_primitive *primitive, size_t count) {
    uint32_t *indices = hit_gltf_take(primitive->gltf, 3 * (double)count, sizeof *indices);
    primitive->faces.indices = (hit_strided){(const char *)indices, sizeof *indices, 3 * count};
    primitive->faces.count = count;
    return indices;
}

static bool decode_draco(hit_gltf_primitive *primitive, const json_t *draco) {
    hit_bytes packed;
    char cause[HIT_ERROR_TEXT_SIZE];
    if (!hit_gltf_view(primitive->gltf, json_object_get(draco, "bufferView"), &packed)) return false;
    primitive->draco = hit_draco_decode(packed.bytes, packed.size, cause, sizeof cause);
    if (!primitive->draco && strstr(cause, "bad_alloc")) return hit_fail_no_memory(primitive->gltf->builder->error);
    if (!primitive->draco)
        return hit_fail(primitive->gltf->builder->error, HIT_INVALID, "its data is truncated or damaged: %s", cause);
    uint32_t *indices = take_triangles(primitive, hit_draco_triangle_count(primitive->draco));
    if (indices) hit_draco_triangles(primitive->draco, indices);
    return indices != NULL;
}

static bool read_triangles(hit_gltf_primitive *primitive, double mode) {
    const json_t *index = json_object_get(primitive->json, "indices");
    hit_strided given = {.count = primitive->faces.vertices.count};
    if (index && !hit_gltf_indices(primitive->gltf, index, &given))
        return hit_fail_within(primitive->gltf->builder->error, "indices: ");
    primitive->faces.indices = given;
    primitive->faces.count = given.count / 3;
    if (mode == MODE_TRIANGLES || given.count < 3) return true;

    uint32_t *indices = take_triangles(primitive, given.count - 2);
    for (size_t i = 0; indices && i + 2 < given.count; i++) {
        const size_t strip[] = {i, i + 1 + i % 2, i + 2 - i % 2}, fan[] = {0, i + 1, i + 2};
        for (size_t corner = 0; corner < 3; corner++)
            indices[3 * i + corner] = hit_strided_index(&given, (mode == MODE_STRIP ? strip : fan)[corner]);
    }
    return indices != NULL;
}

bool hit_gltf_primitive_open(hit_gltf_primitive *primitive, hit_gltf *gltf, const json_t *json) {
    *primitive = (hit_gltf_primitive){gltf, json};
    double mode = hit_json_number(json, "mode", MODE_TRIANGLES);
    if (!attribute_of(json, "POSITION") || mode < MODE_TRIANGLES) return true;
    if (mode != MODE_TRIANGLES && mode != MODE_STRIP && mode != MODE_FAN)
        return hit_fail(gltf->builder->error, HIT_INVALID, "mode: must be a whole number from 0 to 6");
    const json_t *draco = hit_gltf_extension(json, DRACO);
    if (draco && !decode_draco(primitive, draco)) return hit_fail_within(gltf->builder->error, "Draco: ");
    return hit_gltf_attribute(primitive, "POSITION", 3, &primitive->faces.vertices) &&
           (draco || read_triangles(primitive, mode));
}

void hit_gltf_primitive_close(hit_gltf_primitive *primitive) { hit_draco_free(primitive->draco); }

static bool read_material(hit_gltf_primitive *primitive) {
    hit_builder *builder = primitive->gltf->builder;
    const json_t *material = hit_gltf_find(primitive->gltf, "materials", json_object_get(primitive->json, "material"));
    return hit_builder_keep_name(builder, hit_json_text(material, "name"), &primitive->faces.material) &&
           hit_gltf_read_material(builder, material, &primitive->faces.material);
}

bool hit_gltf_read_material(hit_builder *builder, const json_t *owner, const char **material) {
    const json_t *property = json_object_get(json_object_get(owner, "extras"), "material");
    return !property || hit_builder_read_material(builder, json_string_value(property), material);
}

bool hit_gltf_mesh_faces(hit_gltf *gltf, const json_t *mesh, const hit_face_run **list) {
    const json_t *primitives = json_object_get(mesh, "primitives");
    if (!json_is_array(primitives)) return hit_fail(gltf->builder->error, HIT_INVALID, "has no list of primitives");
    *list = NULL;
    bool read = true;
    for (size_t i = json_array_size(primitives); read && i-- > 0;) {
        hit_gltf_primitive primitive;
        read = hit_gltf_primitive_open(&primitive, gltf, json_array_get(primitives, i)) && read_material(&primitive) &&
               hit_face_run_add(gltf->builder, list, primitive.faces);
        hit_gltf_primitive_close(&primitive);
    }
    return read;
}
